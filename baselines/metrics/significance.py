"""Intervals and paired tests, for single runs and for the means of several.

A mean varies with both the rows and the run. Its variance over k runs is taken as

    its variance when the rows are resampled, the same rows for every run  +  s^2 / k

where s is the runs' standard deviation. A few runs say little about s, so the quantile is
Student's, with Welch and Satterthwaite's degrees of freedom. Those take s at its upper quartile:
runs that agree by luck would otherwise make the interval too narrow twice over.

`families` says which rows are copies, and so are resampled as one; see resampling.py.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from ..basics.types import Floats, Ints, Labels
from .resampling import BATCH, ROUNDS, Units, macro_f1_of_cells
from .scores import ClassRule, ClassScores, Scores, score

ALPHA = 0.05

# With so many degrees of freedom, Student's distribution is the normal one.
_AS_GOOD_AS_NORMAL = 1e6


@dataclass(frozen=True)
class Comparison:
    """Two systems on the same rows. `low` and `high` bound `difference`, first minus second.

    `only_first_right` and `only_second_right` count the rows that just one of them gets right.
    """

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float
    only_first_right: int = 0
    only_second_right: int = 0


def methods_disagree(comparison: Comparison) -> bool:
    """Tell whether the interval and the p-value lead to opposite verdicts."""
    return (comparison.p_value < ALPHA) == (comparison.low <= 0 <= comparison.high)


def interval(
    gold: Iterable[Any], predicted: Iterable[Any], classes: ClassRule = "gold", *, seed: int = 0
) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of macro-F1.

    The arguments are those of `score`, and `seed` moves the resampling.

    >>> low, high = interval(50 * ["OFF", "NOT"], 45 * ["OFF", "NOT"] + 10 * ["NOT"])
    >>> round(low, 2), round(high, 2)
    (0.9, 0.99)
    """
    return interval_of_units(Units(classes, gold, predicted), classes, seed)


def interval_of_units(units: Units, classes: ClassRule, seed: int) -> tuple[float, float]:
    """Return `interval` for gold and one system's answers."""
    gold, predicted = units.codes
    return _percentiles(
        macro_f1_of_cells(batch, gold, predicted, units.n_labels, classes)
        for batch in units.resampled(np.random.RandomState(seed))
    )


def compare(
    gold: Iterable[Any],
    first: Iterable[Any],
    second: Iterable[Any],
    classes: ClassRule = "gold",
    *,
    seed: int = 0,
) -> Comparison:
    """Test the difference in macro-F1 between two systems' (rows,) labels for the same rows.

    The 95% interval is a paired bootstrap. The two-sided p-value is a permutation test, which
    swaps the two systems' answers on random rows. The other arguments are those of `interval`.

    >>> gold = 50 * ["OFF", "NOT"]
    >>> result = compare(gold, gold, 100 * ["NOT"])
    >>> round(result.difference, 3), result.p_value < 0.05
    (0.667, True)
    >>> result.only_first_right, result.only_second_right
    (50, 0)
    """
    return Pair(gold, first, second, classes).compare(seed)


class Pair:
    """Two systems' answers for the same rows. `first` and `second` hold each cell's; see Units."""

    def __init__(
        self,
        gold: Iterable[Any],
        first: Iterable[Any],
        second: Iterable[Any],
        classes: ClassRule,
        families: Ints | None = None,
    ) -> None:
        self._units = Units(classes, gold, first, second, families=families)
        (self._gold, self.first, self.second), self.counts = self._units.codes, self._units.counts
        self._n_labels, self._classes = self._units.n_labels, classes

    def compare(self, seed: int) -> Comparison:
        """Bootstrap the difference, and test it by swapping the answers."""
        # RandomState, unlike Generator, promises the same stream in every numpy release.
        random = np.random.RandomState(seed)
        low, high = _percentiles(map(self.difference, self._units.resampled(random)))
        as_extreme = sum(self.swaps_as_extreme(random) for _ in range(ROUNDS // BATCH))
        p_value = (as_extreme + 1) / (ROUNDS + 1)
        first_f1 = float(self.macro_f1(self.counts, self.first))
        second_f1 = float(self.macro_f1(self.counts, self.second))
        difference = first_f1 - second_f1
        return Comparison(first_f1, second_f1, difference, low, high, p_value, *self.right_alone())

    def macro_f1(self, counts: Ints, *answers: Ints) -> Floats:
        """Score each sample of the rows. `counts` lists the cells once for each of `answers`."""
        gold = np.tile(self._gold, len(answers))
        return macro_f1_of_cells(
            counts, gold, np.concatenate(answers), self._n_labels, self._classes
        )

    def difference(self, counts: Ints) -> Floats:
        """Return the first system's macro-F1 minus the second's, for each sample of the rows."""
        return self.macro_f1(counts, self.first) - self.macro_f1(counts, self.second)

    def right_alone(self) -> tuple[int, int]:
        """Count the rows that only the first gets right, and those that only the second does."""
        is_first_right, is_second_right = self.first == self._gold, self.second == self._gold
        only_first = self.counts[is_first_right & ~is_second_right].sum()
        only_second = self.counts[is_second_right & ~is_first_right].sum()
        return int(only_first), int(only_second)

    def swaps_as_extreme(self, random: np.random.RandomState) -> int:
        """Swap the answers of random units, a batch of times; count gaps as wide as the real."""
        swapped = self._units.halves(random)
        kept_and_swapped = np.hstack([self.counts - swapped, swapped])
        first_f1 = self.macro_f1(kept_and_swapped, self.first, self.second)
        second_f1 = self.macro_f1(kept_and_swapped, self.second, self.first)
        real_gap = abs(self.difference(self.counts))
        return int((np.abs(first_f1 - second_f1) >= real_gap - 1e-12).sum())


def _percentiles(batches: Iterable[Floats]) -> tuple[float, float]:
    """Return the bounds of the middle 95% of all the batches' values."""
    low, high = np.quantile(np.concatenate(list(batches)), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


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


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct a family of p-values for their number, by Holm's step-down method.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        corrected[place] = min(highest, 1.0)
    return corrected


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


class ClassChange(NamedTuple):
    """One class's F1 under each of two systems. `difference` is first minus second."""

    first: float
    second: float
    difference: float


def class_changes(
    gold: Labels, first: Sequence[Labels], second: Sequence[Labels], classes: ClassRule
) -> dict[Any, ClassChange]:
    """Return the change of each class that either macro-F1 averages, as a mean over the runs."""
    first_f1s, second_f1s = _mean_f1s(gold, first, classes), _mean_f1s(gold, second, classes)
    changes = {}
    for label in dict.fromkeys([*first_f1s, *second_f1s]):
        first_f1, second_f1 = first_f1s.get(label, 0.0), second_f1s.get(label, 0.0)
        changes[label] = ClassChange(first_f1, second_f1, first_f1 - second_f1)
    return changes


def _mean_f1s(gold: Labels, runs: Sequence[Labels], classes: ClassRule) -> dict[Any, float]:
    scores = mean_scores([score(gold, run, classes) for run in runs])
    return {label: figures.f1 for label, figures in scores.per_class.items()}
