from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from baselines._data.datasets import DATASETS
from baselines._taxonomy import NONE


def scores_for(taxonomy):
    return arrays(float, (3, taxonomy.n_labels), elements=st.floats(-60, 60))


@pytest.mark.parametrize("name", DATASETS)
@given(data=st.data())
def test_the_cascade_never_breaks_the_hierarchy(name, data):
    taxonomy = DATASETS[name].taxonomy
    codes = taxonomy.cascade(data.draw(scores_for(taxonomy)))
    assert not any(taxonomy.broken(codes, level).any() for level in range(len(taxonomy)))
    assert (codes[:, 0] != NONE).all()


@pytest.mark.parametrize("name", DATASETS)
@given(data=st.data())
def test_labels_and_ways_of_stopping_above_sum_to_one(name, data):
    taxonomy = DATASETS[name].taxonomy
    probabilities = taxonomy.probabilities(data.draw(scores_for(taxonomy)))
    for level in range(len(taxonomy)):
        total = probabilities[level].sum(axis=1)
        for parent, child in pairwise(taxonomy.path(level)):
            stops = ~taxonomy.allowed[child][:-1].any(axis=1)
            total += probabilities[parent][:, stops].sum(axis=1)
        np.testing.assert_allclose(total, 1)


def test_a_predicted_parent_masks_labels_that_independent_scoring_keeps():
    taxonomy = DATASETS["swsr"].taxonomy
    # binary: non-sexist, sexist | non-sexist, SA, SCB, MA, SO | non-sexist, generic, individual
    scores = np.array([[0, 1, 9, 0, 2, 1, 0, 9, 0, 1], [1, 0, 0, 9, 0, 0, 0, 0, 9, 0]], float)
    assert taxonomy.decode(taxonomy.cascade(scores)).tolist() == [
        ["sexist", "SCB", "individual"],
        ["non-sexist", "non-sexist", "non-sexist"],
    ]
    assert taxonomy.decode(taxonomy.independent(scores)).tolist() == [
        ["sexist", "non-sexist", "non-sexist"],
        ["non-sexist", "SA", "generic"],
    ]
