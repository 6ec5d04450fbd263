"""Intervals and paired tests."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arrays import Floats, Ints
from ._confusion import ClassRule, macro_f1_of_cells
from ._units import BATCH, ROUNDS, Units

ALPHA = 0.05
# How many swaps of one batch may be as extreme as the real gap for the verdict to stay open.
# If the p-value is .05, the count falls outside this range three times in a million.
_CLOSE_CALL = range(1, 33)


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

    def is_significant(self, seed: int) -> bool:
        """Give the verdict of `compare`, from one batch of swaps unless it is a close call."""
        as_extreme = self.swaps_as_extreme(np.random.RandomState(seed))
        if as_extreme in _CLOSE_CALL:
            return self.compare(seed).p_value < ALPHA
        return as_extreme == 0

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
