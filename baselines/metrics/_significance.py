"""Intervals and paired tests. Both resample confusion counts, which equals resampling rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arrays import Floats, Ints, Labels
from ._confusion import ClassRule, encode, macro_f1_of_cells

ROUNDS = 2000
ALPHA = 0.05
_BATCH = 250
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
    labels, codes = encode(classes, gold, predicted)
    (gold_codes, predicted_codes), counts = _cells(codes, len(labels))
    return _percentiles(
        macro_f1_of_cells(batch, gold_codes, predicted_codes, len(labels), classes)
        for batch in resampled(counts, np.random.RandomState(seed))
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
    pair = _Pair(gold, first, second, classes)
    # RandomState, unlike Generator, promises the same stream in every numpy release.
    random = np.random.RandomState(seed)
    low, high = _percentiles(map(pair.difference, resampled(pair.counts, random)))
    as_extreme = sum(pair.swaps_as_extreme(random) for _ in range(ROUNDS // _BATCH))
    p_value = (as_extreme + 1) / (ROUNDS + 1)
    first_f1 = float(pair.macro_f1(pair.counts, pair.first))
    second_f1 = float(pair.macro_f1(pair.counts, pair.second))
    difference = first_f1 - second_f1
    return Comparison(first_f1, second_f1, difference, low, high, p_value, *pair.right_alone())


def count_right_alone(gold: Labels, first: Labels, second: Labels) -> tuple[int, int]:
    """Count the rows that only the first system gets right, and those that only the second does."""
    return _Pair(gold, first, second, "gold").right_alone()


def is_significant(
    gold: Labels, first: Labels, second: Labels, classes: ClassRule, seed: int
) -> bool:
    """Give the verdict of `compare`, from one batch of swaps unless it is a close call."""
    as_extreme = _Pair(gold, first, second, classes).swaps_as_extreme(np.random.RandomState(seed))
    if as_extreme in _CLOSE_CALL:
        return compare(gold, first, second, classes, seed=seed).p_value < ALPHA
    return as_extreme == 0


class _Pair:
    """Two systems' answers, as cells: the rows that share a gold, a first and a second label.

    `first` and `second` hold each cell's answers, and `counts` its number of rows.
    """

    def __init__(
        self, gold: Iterable[Any], first: Iterable[Any], second: Iterable[Any], classes: ClassRule
    ) -> None:
        labels, codes = encode(classes, gold, first, second)
        (self._gold, self.first, self.second), self.counts = _cells(codes, len(labels))
        self._n_labels, self._classes = len(labels), classes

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
        """Swap the answers on random rows, a batch of times; count the gaps as wide as the real."""
        swapped = random.binomial(self.counts, 0.5, size=(_BATCH, len(self.counts)))
        kept_and_swapped = np.hstack([self.counts - swapped, swapped])
        first_f1 = self.macro_f1(kept_and_swapped, self.first, self.second)
        second_f1 = self.macro_f1(kept_and_swapped, self.second, self.first)
        real_gap = abs(self.difference(self.counts))
        return int((np.abs(first_f1 - second_f1) >= real_gap - 1e-12).sum())


def _cells(codes: Ints, n_labels: int) -> tuple[tuple[Ints, ...], Ints]:
    """Group the rows that have the same codes. Return the groups' codes, and their sizes."""
    shape = tuple(n_labels + 1 for _ in codes)
    cells, counts = np.unique(np.ravel_multi_index(tuple(codes), shape), return_counts=True)
    return np.unravel_index(cells, shape), counts


def resampled(counts: Ints, random: np.random.RandomState) -> Iterator[Ints]:
    """Yield batches of counts, as if the rows were drawn again with replacement."""
    for _ in range(ROUNDS // _BATCH):
        yield random.multinomial(counts.sum(), counts / counts.sum(), size=_BATCH)


def _percentiles(batches: Iterable[Floats]) -> tuple[float, float]:
    """Return the bounds of the middle 95% of all the batches' values."""
    low, high = np.quantile(np.concatenate(list(batches)), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)
