"""The factors by which the views of `best` stretch the features."""

from statistics import NormalDist

import numpy as np
import pytest

from baselines.learners.views import NaiveBayes, Separation, Side

# One feature speaks for the label, one as strongly against it, and one says nothing.
INSIDE = Side(10, np.array([8, 2, 5]))
OUTSIDE = Side(10, np.array([2, 8, 5]))


def test_naive_bayes_takes_a_power_of_the_log_ratio():
    root = np.log(9 / 3) ** 0.5
    assert NaiveBayes(0.5).factors(INSIDE, OUTSIDE) == pytest.approx([root, root, 0])


def test_separation_is_the_distance_between_normal_quantiles():
    factors = Separation(1, 1).factors(Side(10, np.array([8, 4])), Side(10, np.array([2, 0])))
    quantile = NormalDist().inv_cdf
    distances = quantile(9 / 12) - quantile(3 / 12), quantile(5 / 12) - quantile(1 / 12)
    assert factors[0] / factors[1] == pytest.approx(distances[0] / distances[1])
    assert np.average(factors**2, weights=[10, 4]) == pytest.approx(1)


def test_separation_weighs_the_two_directions():
    speaks_for, speaks_against, silent = Separation(1, 0.4).factors(INSIDE, OUTSIDE)
    assert (speaks_against / speaks_for, silent) == pytest.approx((0.4, 0))


def test_it_does_not_matter_which_of_two_labels_comes_first():
    few, many = Side(3, np.array([3, 0, 1])), Side(40, np.array([1, 9, 40]))
    assert Separation(1, 0.4).factors(few, many) == pytest.approx(
        Separation(0.4, 1).factors(many, few)
    )


def test_equal_sides_leave_the_features_as_they_are():
    assert Separation(1, 0.4).factors(INSIDE, INSIDE).tolist() == [1, 1, 1]
