"""Intervals and tests for the mean of several runs, which vary with both the rows and the run.

The variance of a mean macro-F1 over k runs is taken as

    its variance when the rows are resampled, the same rows for every run  +  s^2 / k

where s is the runs' standard deviation. A few runs say little about s, so the quantile is
Student's, with Welch and Satterthwaite's degrees of freedom. Those take s at its upper quartile:
runs that agree by luck would otherwise make the interval too narrow twice over.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from .._base.arrays import Floats, Labels
from ._confusion import ClassRule, encode, macro_f1_of_cells
from ._significance import ALPHA, Comparison, compare, interval, is_significant, resampled


class _Mean(NamedTuple):
    """Each system's mean, and the spread of the first one's, or of their difference."""

    means: list[float]
    error: float
    freedom: float

    @property
    def margin(self) -> float:
        return float(stdtrit(self.freedom, 1 - ALPHA / 2) * self.error)


def interval_of_runs(
    gold: Labels, runs: Sequence[Labels], classes: ClassRule, seed: int
) -> tuple[float, float]:
    """Return the 95% interval of the runs' mean macro-F1."""
    if _are_equal(runs):
        return interval(gold, runs[0], classes, seed=seed)
    own = _mean(gold, [runs], classes, seed)
    return max(own.means[0] - own.margin, 0), min(own.means[0] + own.margin, 1)


def compare_runs(
    gold: Labels, first: Sequence[Labels], second: Sequence[Labels], classes: ClassRule, seed: int
) -> Comparison:
    """Test the difference between two systems' means, on the same rows."""
    if _are_equal(first) and _are_equal(second):
        return compare(gold, first[0], second[0], classes, seed=seed)
    own = _mean(gold, [first, second], classes, seed)
    one, other = own.means
    difference = one - other
    p_value = float(2 * stdtr(own.freedom, -abs(difference) / max(own.error, 1e-12)))
    return Comparison(
        one, other, difference, difference - own.margin, difference + own.margin, p_value
    )


def are_tied(
    gold: Labels, first: Sequence[Labels], second: Sequence[Labels], classes: ClassRule, seed: int
) -> bool:
    """Say whether `compare_runs` cannot tell two systems apart."""
    if len(first) == len(second) == 1:
        return not is_significant(gold, first[0], second[0], classes, seed)
    return compare_runs(gold, first, second, classes, seed).p_value >= ALPHA


def _are_equal(runs: Sequence[Labels]) -> bool:
    return all(np.array_equal(run, runs[0]) for run in runs[1:])


def _mean(gold: Labels, systems: list[Sequence[Labels]], classes: ClassRule, seed: int) -> _Mean:
    labels, codes = encode(classes, gold, *(run for runs in systems for run in runs))
    (truth, *answers), counts = np.unique(codes, axis=1, return_counts=True)
    weights = [counts[None], *resampled(counts, np.random.RandomState(seed))]
    # Runs by samples, the first of which is the rows as they are.
    scores: Floats = np.hstack(
        [
            [macro_f1_of_cells(batch, truth, own, len(labels), classes) for own in answers]
            for batch in (own.astype(np.float64) for own in weights)
        ]
    )
    parts = np.split(scores, np.cumsum([len(runs) for runs in systems])[:-1])
    means = [part.mean(axis=0) for part in parts]
    of_rows = (means[0] - sum(means[1:]))[1:].var()
    of_runs = [
        (part[:, 0].var(ddof=1) / len(part), len(part) - 1) for part in parts if len(part) > 1
    ]
    variance = of_rows + sum(own for own, _ in of_runs)
    at_most = [(own * freedom / chdtri(freedom, 0.75), freedom) for own, freedom in of_runs]
    doubt = sum(own**2 / freedom for own, freedom in at_most)
    freedom = (of_rows + sum(own for own, _ in at_most)) ** 2 / doubt if doubt else np.inf
    return _Mean([float(mean[0]) for mean in means], float(np.sqrt(variance)), min(freedom, 1e6))
