"""The top of the stack."""

import numpy as np

from baselines.learners.combiner import fit_combiner


def test_rounding_does_not_move_the_weights():
    random = np.random.default_rng(0)
    labels = random.integers(6, size=2000)
    # Like real views, these are nearly copies of each other, on different scales.
    signal = np.eye(6)[labels] + random.normal(size=(2000, 6)) + random.normal(size=(2000, 1))
    views = np.hstack([scale * random.normal(signal, 0.1) for scale in (1, 3, 10)])
    patterns = np.tile(np.eye(6), (3, 1))[None] / 3

    # Summing the rows in another order rounds differently, as another CPU would.
    forwards, _ = fit_combiner(views, labels, patterns)
    backwards, _ = fit_combiner(views[::-1], labels[::-1], patterns)
    # Converged weights differ by up to 2e-6; stopping early leaves 2e-4 or more.
    np.testing.assert_allclose(forwards, backwards, rtol=0, atol=2e-5)
