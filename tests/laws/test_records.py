"""Records: what a run says of itself is taken from what ran, and its counts add up."""

import re
from pathlib import Path

import pandas as pd
import pytest
from drawing import draw_texts

from baselines import run_benchmark
from baselines.learners import solving


@pytest.fixture
def fitted_cs(monkeypatch):
    """Note the C of each SVM that the solver is asked for."""
    found, fit_svm = [], solving.fit_svm

    def noting(features, is_positive, solver, seed):
        found.append(solver.C)
        return fit_svm(features, is_positive, solver, seed)

    monkeypatch.setattr(solving, "fit_svm", noting)
    return found


def methods_of(train, test, **options):
    run_benchmark(train, test=test, jobs=1, out="out", **options)
    return Path("out/methods.md").read_text(encoding="utf-8")


def table(rng, labels):
    return pd.DataFrame({"text": draw_texts(rng, len(labels)), "label": labels})


def test_the_methods_state_the_svms_and_folds_that_were_fitted(rng, fitted_cs):
    classes = [f"kind{number}" for number in range(rng.choice([2, 2, 3, 3, 4, 21]))]
    train, n_groups = table(rng, classes * 10), rng.choice([2, 4, 9])
    train["thread"] = [row // len(classes) % n_groups for row in range(len(train))]
    test, language = table(rng, classes).assign(thread=0), rng.choice(["en", "de"])
    options = {"recipes": "best", "language": language, "lexicon": [], "group": "thread"}
    said = methods_of(train, test, **options)

    stated_cs = [float(C) for C in re.findall(r"C = ([\d.]+\d)", said)]
    n_folds = int(re.findall(r"from (\d) inner folds", said)[0])
    n_models = 1 if len(classes) == 2 else len(classes)
    assert sorted(fitted_cs) == sorted(stated_cs * n_models * (n_folds + 1))
    assert "repeated text" not in said
    assert "should" not in said


def test_the_rows_of_the_corpus_add_up(rng):
    n_blank, n_copies = rng.randrange(1, 4), rng.randrange(2, 6)
    test = table(rng, ["fine", "rude"] * 6 + [""] * n_blank)
    train = pd.concat([table(rng, ["fine", "rude"] * 10 + [""] * 2), test[:n_copies]])
    said = methods_of(train, test, recipes="majority", language="en")
    assert f"has {len(train) + len(test)} rows: {len(train)} in the training set" in said
    assert re.search(rf"left out 2 rows with no label and {n_copies} train[^.]* leaves 20\.", said)
    assert re.search(rf"test set, we left out {n_blank} rows? with no label, which leaves 12", said)
