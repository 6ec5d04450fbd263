from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from baselines.datasets.known import DATASETS
from baselines.hierarchy import NONE


def scores_for(hierarchy):
    return arrays(float, (3, hierarchy.n_labels), elements=st.floats(-60, 60))


@pytest.mark.parametrize("name", DATASETS)
@given(data=st.data())
def test_the_cascade_never_breaks_the_hierarchy(name, data):
    hierarchy = DATASETS[name].hierarchy
    codes = hierarchy.cascade(data.draw(scores_for(hierarchy)))
    assert not any(hierarchy.broken(codes, level).any() for level in range(len(hierarchy)))
    assert (codes[:, 0] != NONE).all()


@pytest.mark.parametrize("name", DATASETS)
@given(data=st.data())
def test_labels_and_ways_of_stopping_above_sum_to_one(name, data):
    hierarchy = DATASETS[name].hierarchy
    probabilities = hierarchy.probabilities(data.draw(scores_for(hierarchy)))
    for level in range(len(hierarchy)):
        total = probabilities[level].sum(axis=1)
        for parent, child in pairwise(hierarchy.path(level)):
            stops = ~hierarchy.allowed[child][:-1].any(axis=1)
            total += probabilities[parent][:, stops].sum(axis=1)
        np.testing.assert_allclose(total, 1)


def test_a_predicted_parent_masks_labels_that_independent_scoring_keeps():
    hierarchy = DATASETS["swsr"].hierarchy
    # binary: non-sexist, sexist | non-sexist, SA, SCB, MA, SO | non-sexist, generic, individual
    scores = np.array([[0, 1, 9, 0, 2, 1, 0, 9, 0, 1], [1, 0, 0, 9, 0, 0, 0, 0, 9, 0]], float)
    assert hierarchy.decode(hierarchy.cascade(scores)).tolist() == [
        ["sexist", "SCB", "individual"],
        ["non-sexist", "non-sexist", "non-sexist"],
    ]
    assert hierarchy.decode(hierarchy.independent(scores)).tolist() == [
        ["sexist", "non-sexist", "non-sexist"],
        ["non-sexist", "SA", "generic"],
    ]
