"""Intervals and tests for the mean of several runs, which vary with both the rows and the run.

The variance of a mean macro-F1 over k runs is taken as

    its variance when the rows are resampled, the same rows for every run  +  s^2 / k

where s is the runs' standard deviation. A few runs say little about s, so the quantile is
Student's, with Welch and Satterthwaite's degrees of freedom. Those take s at its upper quartile:
runs that agree by luck would otherwise make the interval too narrow twice over.

`families` says which rows are copies, and so are resampled as one; see _units.py.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from .._base.arrays import Floats, Ints, Labels
from ._confusion import ClassRule, macro_f1_of_cells
from ._scores import ClassScores, Scores
from ._significance import ALPHA, Comparison, Pair, interval_of_units
from ._units import Units

# With so many degrees of freedom, Student's distribution is the normal one.
_AS_GOOD_AS_NORMAL = 1e6


class _Estimate(NamedTuple):
    """Each system's mean macro-F1, and how sure one system's mean, or two systems' gap, is."""

    means: list[float]
    standard_error: float
    degrees_of_freedom: float

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(stdtrit(self.degrees_of_freedom, 1 - ALPHA / 2) * self.standard_error)


class _RunVariance(NamedTuple):
    """What the runs of one system add to the variance of their mean: s^2 / k, with k - 1."""

    variance: float
    degrees_of_freedom: int

    @property
    def upper_quartile(self) -> float:
        """A value that the true variance stays under three times in four."""
        freedom = self.degrees_of_freedom
        return float(self.variance * freedom / chdtri(freedom, 0.75))


def mean_scores(runs: Sequence[Scores]) -> Scores:
    """Average every figure over the runs. The confusion matrix is the first run's."""
    labels = dict.fromkeys(label for run in runs for label in run.per_class)
    per_class = {
        label: _mean_of_class([run.per_class[label] for run in runs if label in run.per_class])
        for label in labels
    }
    return Scores(
        n=round(fmean(run.n for run in runs)),
        macro_f1=fmean(run.macro_f1 for run in runs),
        accuracy=fmean(run.accuracy for run in runs),
        weighted_f1=fmean(run.weighted_f1 for run in runs),
        per_class=per_class,
        weighted=_mean_of_class([run.weighted for run in runs]),
        confusion=runs[0].confusion,
    )


def _mean_of_class(runs: Sequence[ClassScores]) -> ClassScores:
    return ClassScores(
        precision=fmean(run.precision for run in runs),
        recall=fmean(run.recall for run in runs),
        f1=fmean(run.f1 for run in runs),
        support=runs[0].support,
    )


def interval_of_runs(
    gold: Labels,
    runs: Sequence[Labels],
    classes: ClassRule,
    seed: int,
    families: Ints | None = None,
) -> tuple[float, float]:
    """Return the 95% interval of the runs' mean macro-F1."""
    if _are_equal(runs):
        return interval_of_units(Units(classes, gold, runs[0], families=families), classes, seed)
    estimate = _estimate(gold, [runs], classes, seed, families)
    (mean,) = estimate.means
    return max(mean - estimate.margin, 0), min(mean + estimate.margin, 1)


def compare_runs(
    gold: Labels,
    first: Sequence[Labels],
    second: Sequence[Labels],
    classes: ClassRule,
    seed: int,
    families: Ints | None = None,
) -> Comparison:
    """Test the difference between two systems' means. Rows are counted in their first runs."""
    if _are_equal(first) and _are_equal(second):
        return Pair(gold, first[0], second[0], classes, families).compare(seed)
    estimate = _estimate(gold, [first, second], classes, seed, families)
    first_mean, second_mean = estimate.means
    difference = first_mean - second_mean
    t_statistic = abs(difference) / max(estimate.standard_error, 1e-12)
    p_value = float(2 * stdtr(estimate.degrees_of_freedom, -t_statistic))
    low, high = difference - estimate.margin, difference + estimate.margin
    right_alone = Pair(gold, first[0], second[0], classes).right_alone()
    return Comparison(first_mean, second_mean, difference, low, high, p_value, *right_alone)


def are_tied(
    gold: Labels,
    first: Sequence[Labels],
    second: Sequence[Labels],
    classes: ClassRule,
    seed: int,
    families: Ints | None = None,
) -> bool:
    """Say whether `compare_runs` cannot tell two systems apart."""
    if len(first) == len(second) == 1:
        return not Pair(gold, first[0], second[0], classes, families).is_significant(seed)
    return compare_runs(gold, first, second, classes, seed, families).p_value >= ALPHA


def _are_equal(runs: Sequence[Labels]) -> bool:
    """Say whether all the runs gave the same answers, so that they count as one."""
    return all(np.array_equal(run, runs[0]) for run in runs[1:])


def _estimate(
    gold: Labels,
    systems: list[Sequence[Labels]],
    classes: ClassRule,
    seed: int,
    families: Ints | None = None,
) -> _Estimate:
    """Apply the formula at the top of this file to the runs of one system, or of two."""
    all_runs = [run for runs in systems for run in runs]
    scores = _resampled_scores(Units(classes, gold, *all_runs, families=families), classes, seed)
    scores_by_system = np.split(scores, np.cumsum([len(runs) for runs in systems])[:-1])
    means = [system_scores.mean(axis=0) for system_scores in scores_by_system]

    estimated = means[0] if len(means) == 1 else means[0] - means[1]
    row_variance = estimated[1:].var()
    run_variances = [
        _RunVariance(runs[:, 0].var(ddof=1) / len(runs), len(runs) - 1)
        for runs in scores_by_system
        if len(runs) > 1
    ]
    variance = row_variance + sum(runs.variance for runs in run_variances)
    return _Estimate(
        [float(mean[0]) for mean in means],
        float(np.sqrt(variance)),
        _degrees_of_freedom(row_variance, run_variances),
    )


def _resampled_scores(units: Units, classes: ClassRule, seed: int) -> Floats:
    """Return macro-F1 as runs by samples. The first sample is the rows as they are."""
    gold_codes, *run_codes = units.codes
    scores = []
    for batch in [units.counts[None], *units.resampled(np.random.RandomState(seed))]:
        samples = batch.astype(np.float64)
        scores.append(
            [
                macro_f1_of_cells(samples, gold_codes, run, units.n_labels, classes)
                for run in run_codes
            ]
        )
    return np.hstack(scores)


def _degrees_of_freedom(row_variance: float, run_variances: list[_RunVariance]) -> float:
    """Welch and Satterthwaite's formula, in which the variance over the rows counts as known."""
    total = row_variance + sum(runs.upper_quartile for runs in run_variances)
    uncertainty = sum(runs.upper_quartile**2 / runs.degrees_of_freedom for runs in run_variances)
    if not uncertainty:
        return _AS_GOOD_AS_NORMAL
    return min(total**2 / uncertainty, _AS_GOOD_AS_NORMAL)
