"""Intervals and paired tests, for single runs and for the means of several.

A mean varies with both the rows and the run. Its variance over k runs is taken as

    its variance when the rows are resampled, the same rows for every run  +  s^2 / k

where s is the runs' standard deviation. A few runs say little about s, so the quantile is
Student's, with Welch and Satterthwaite's degrees of freedom. The degrees of freedom are computed
with s raised to its 75% upper confidence bound. Otherwise runs that agree by luck would shrink both
the variance and the quantile.

`families` says which rows are copies, and so are resampled as one; see resampling.py.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

# SciPy loads its submodules on first use, and a single run needs none.
import scipy

from ..basics.display import Displayed, Piece
from ..basics.errors import as_seed
from ..basics.types import Floats, Ints
from .coding import of_one_kind
from .resampling import BATCH, ROUNDS, Resampler, Runs
from .scores import ClassRule, ClassScores, Scores
from .wording import ALPHA, table_of_systems, verdict_on

# With so many degrees of freedom, Student's distribution is the normal one.
_AS_GOOD_AS_NORMAL = 1e6


@dataclass(frozen=True)
class Comparison(Displayed):
    """Two systems' macro-F1 on the same rows, and a test of the difference.

    `difference` is `first` minus `second`, and `low` and `high` are the ends of its 95% interval.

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

    def _pieces(self) -> list[Piece]:
        names = "first", "second"
        return [table_of_systems(self, names), *verdict_on(self, *names)]


def interval(
    gold: Iterable[Any], predicted: Iterable[Any], classes: ClassRule = "gold", *, seed: int = 0
) -> tuple[float, float]:
    """Return the 95% bootstrap interval of macro-F1.

    The arguments are those of `score`, and `seed` moves the resampling.

    >>> low, high = interval(50 * ["OFF", "NOT"], 45 * ["OFF", "NOT"] + 10 * ["NOT"])
    >>> round(low, 2), round(high, 2)
    (0.9, 0.99)
    """
    gold, predicted = of_one_kind(gold, predicted)
    return interval_of_runs(gold, [predicted], classes, as_seed(seed))


def compare(
    gold: Iterable[Any],
    first: Iterable[Any],
    second: Iterable[Any],
    classes: ClassRule = "gold",
    *,
    seed: int = 0,
) -> Comparison:
    """Test the difference in macro-F1 between two systems, which each give a label for every row.

    The 95% interval is a paired bootstrap. The two-sided p-value is a permutation test, which
    swaps the two systems' answers on random rows. The other arguments are those of `interval`.

    >>> gold = 50 * ["OFF", "NOT"]
    >>> result = compare(gold, gold, 100 * ["NOT"])
    >>> round(result.difference, 3), result.p_value < 0.05
    (0.667, True)
    >>> result.only_first_right, result.only_second_right
    (50, 0)
    """
    gold, first, second = of_one_kind(gold, first, second)
    return compare_runs(gold, [first], [second], classes, as_seed(seed))


def interval_of_runs(
    gold: Iterable[Any], runs: Runs, classes: ClassRule, seed: int, families: Ints | None = None
) -> tuple[float, float]:
    """Return the 95% interval of the runs' mean macro-F1."""
    if are_equal(runs):
        units = Resampler(classes, gold, runs[:1], families=families)
        batches = units.resampled(np.random.RandomState(seed))
        samples = (units.macro_f1(batch, *units.answers) for batch in batches)
        return _percentiles(samples, float(units.macro_f1(units.counts, *units.answers)))
    estimate = _estimate(Resampler(classes, gold, runs, families=families), [len(runs)], seed)
    (mean,) = estimate.means
    return max(mean - estimate.margin, 0), min(mean + estimate.margin, 1)


def compare_runs(
    gold: Iterable[Any],
    first: Runs,
    second: Runs,
    classes: ClassRule,
    seed: int,
    families: Ints | None = None,
) -> Comparison:
    """Test the difference between two systems' mean macro-F1 over their runs.

    `only_first_right` and `only_second_right` in the result compare just the first run of each.
    """
    pair = Resampler(classes, gold, first[:1], second[:1], families=families)
    if are_equal(first) and are_equal(second):
        return _compare_pair(pair, seed)
    units = Resampler(classes, gold, first, second, families=families)
    estimate = _estimate(units, [len(first), len(second)], seed)
    first_mean, second_mean = estimate.means
    difference = first_mean - second_mean
    t_statistic = abs(difference) / max(estimate.standard_error, 1e-12)
    p_value = float(2 * scipy.special.stdtr(estimate.degrees_of_freedom, -t_statistic))
    low, high = difference - estimate.margin, difference + estimate.margin
    return Comparison(first_mean, second_mean, difference, low, high, p_value, *_right_alone(pair))


def are_equal(runs: Sequence[Any]) -> bool:
    """Say whether all the runs gave the same answers, so that they count as one."""
    return all(np.array_equal(run, runs[0]) for run in runs[1:])


def _compare_pair(pair: Resampler, seed: int) -> Comparison:
    """Bootstrap the difference between two single runs, and test it by swapping their answers."""
    first, second = pair.answers
    first_f1, second_f1 = (float(pair.macro_f1(pair.counts, one)) for one in pair.answers)
    if not pair.counts[first != second].any():
        return Comparison(first_f1, second_f1, difference=0.0, low=0.0, high=0.0, p_value=1.0)
    difference = first_f1 - second_f1
    # RandomState, unlike Generator, promises the same stream in every numpy release.
    random = np.random.RandomState(seed)
    batches = pair.resampled(random)
    samples = (pair.macro_f1(batch, first) - pair.macro_f1(batch, second) for batch in batches)
    low, high = _percentiles(samples, difference)
    as_extreme = 0
    for _ in range(ROUNDS // BATCH):
        swapped = pair.halves(random)
        counts = np.hstack([pair.counts - swapped, swapped])
        gaps = pair.macro_f1(counts, first, second) - pair.macro_f1(counts, second, first)
        as_extreme += int((np.abs(gaps) >= abs(difference) - 1e-12).sum())
    p_value = (as_extreme + 1) / (ROUNDS + 1)
    return Comparison(first_f1, second_f1, difference, low, high, p_value, *_right_alone(pair))


def _right_alone(pair: Resampler) -> tuple[int, int]:
    """Count the rows that only the first system gets right, and those that only the second does."""
    is_first_right, is_second_right = (answers == pair.gold for answers in pair.answers)
    only_first = pair.counts[is_first_right & ~is_second_right].sum()
    only_second = pair.counts[is_second_right & ~is_first_right].sum()
    return int(only_first), int(only_second)


def _percentiles(batches: Iterable[Floats], observed: float) -> tuple[float, float]:
    """Return the 2.5th and 97.5th percentiles of the resampled values in all the batches.

    The interval is widened if need be to hold `observed`, the value on the real rows. The prior
    that is used for rare classes could otherwise leave a score of 0 or 1 outside its own interval.
    """
    low, high = np.quantile(np.concatenate(list(batches)), [ALPHA / 2, 1 - ALPHA / 2])
    return min(float(low), observed), max(float(high), observed)


class _Estimate(NamedTuple):
    """The mean macro-F1 of one system or of two, with its uncertainty.

    With two systems, `standard_error` and `degrees_of_freedom` are those of their difference.
    """

    means: list[float]
    standard_error: float
    degrees_of_freedom: float

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(
            scipy.special.stdtrit(self.degrees_of_freedom, 1 - ALPHA / 2) * self.standard_error
        )


def _estimate(units: Resampler, runs_per_system: list[int], seed: int) -> _Estimate:
    """Return the mean macro-F1 of one system or two, and the standard error of the mean or gap.

    The variance is that from resampling the rows plus that between the runs, as in the module's
    docstring.
    """
    # The first sample is the rows as they are.
    batches = [units.counts[None], *units.resampled(np.random.RandomState(seed))]
    samples = (batch.astype(np.float64) for batch in batches)
    scores = np.hstack([[units.macro_f1(some, run) for run in units.answers] for some in samples])
    scores_by_system = np.split(scores, np.cumsum(runs_per_system)[:-1])
    means = [runs.mean(axis=0) for runs in scores_by_system]
    estimated = means[0] if len(means) == 1 else means[0] - means[1]
    row_variance = estimated[1:].var()

    several = [runs[:, 0] for runs in scores_by_system if len(runs) > 1]
    run_variances = np.array([runs.var(ddof=1) / len(runs) for runs in several])
    freedoms = np.array([len(runs) - 1 for runs in several])
    # The true variance stays under this three times in four. That over the rows counts as known.
    upper = run_variances * freedoms / scipy.special.chdtri(freedoms, 0.75)
    uncertainty = (upper**2 / freedoms).sum()
    freedom = (row_variance + upper.sum()) ** 2 / uncertainty if uncertainty else np.inf
    return _Estimate(
        [float(mean[0]) for mean in means],
        float(np.sqrt(row_variance + run_variances.sum())),
        min(freedom, _AS_GOOD_AS_NORMAL),
    )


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


class ClassChange(NamedTuple):
    """One class's F1 under each of two systems. `difference` is first minus second."""

    first: float
    second: float
    difference: float


def class_changes(first: Scores, second: Scores) -> dict[Any, ClassChange]:
    """Return each class's F1 under both systems, and the difference.

    A class that only one system's `per_class` holds has an F1 of 0 under the other.
    """
    changes = {}
    for label in first.per_class | second.per_class:
        first_f1, second_f1 = (
            scores.per_class[label].f1 if label in scores.per_class else 0.0
            for scores in (first, second)
        )
        changes[label] = ClassChange(first_f1, second_f1, first_f1 - second_f1)
    return changes
