"""Scores do not depend on the processor. OpenBLAS can be told to act as on another one."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

# They add numbers in different orders, and almost any x86-64 processor runs both.
KERNELS = ("Nehalem", "Haswell")

# Made-up words of Zipfian frequency, and three noisy classes of unequal size.
FIT_AND_SCORE = """
import pickle, sys
import numpy as np
from threadpoolctl import threadpool_info
from baselines import make_model

random = np.random.RandomState(0)
words = ["".join(random.choice(list("abcdefghijkl"), 5)) for _ in range(3000)]
drawn = random.zipf(1.2, (3000, 12)) % len(words)
texts = [" ".join(words[word] for word in row) for row in drawn]
leanings = random.normal(size=(len(words), 3))[drawn].sum(axis=1)
labels = np.array(["none", "mild", "rude"])[random.normal(leanings + [4, 2, 0], 4).argmax(axis=1)]

scores = {}
for recipe in ("word-lr", "char-lr", "char-svm", "best"):
    model = make_model(recipe, "en", lexicon=[]).fit(texts[:2000], labels[:2000])
    scores[recipe] = model.decision_function(texts[2000:])
kernels = {pool.get("architecture") for pool in threadpool_info()}
pickle.dump((kernels, scores), sys.stdout.buffer)
"""


def scores_with(kernel):
    environment = os.environ | {"OPENBLAS_CORETYPE": kernel}
    command = [sys.executable, "-c", FIT_AND_SCORE]
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    kernels, scores = pickle.loads(output)
    if kernel not in kernels:
        pytest.skip(f"needs OpenBLAS with its {kernel} kernel")
    return scores


@pytest.fixture(scope="module")
def both_scores():
    return [scores_with(kernel) for kernel in KERNELS]


@pytest.mark.parametrize("recipe", ["word-lr", "char-lr", "char-svm", "best"])
def test_two_kernels_give_the_same_scores(both_scores, recipe):
    first, second = (scores[recipe] for scores in both_scores)
    # With LR in 32 bits, char-lr differed by .01. The stack has a solver of its own on top.
    np.testing.assert_allclose(first, second, rtol=0, atol=1e-5)
