"""Intervals and paired tests. Both resample confusion counts, which equals resampling rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arrays import Floats, Ints
from ._confusion import ClassRule, encode, macro_f1_of_cells

ROUNDS = 2000
ALPHA = 0.05
_BATCH = 250


@dataclass(frozen=True)
class Comparison:
    """Two systems on the same items. `low` and `high` bound `difference`, first minus second."""

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float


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
    (truth, guess), counts = _cells(codes, len(labels))
    return _percentiles(
        macro_f1_of_cells(batch, truth, guess, len(labels), classes)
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
    """
    labels, codes = encode(classes, gold, first, second)
    (truth, one, other), counts = _cells(codes, len(labels))
    # RandomState, unlike Generator, promises the same stream in every numpy release.
    random = np.random.RandomState(seed)

    def f1(weights: Ints, *answers: Ints) -> Floats:
        truths = np.tile(truth, len(answers))
        return macro_f1_of_cells(weights, truths, np.concatenate(answers), len(labels), classes)

    scores = float(f1(counts, one)), float(f1(counts, other))
    difference = scores[0] - scores[1]
    low, high = _percentiles(
        f1(batch, one) - f1(batch, other) for batch in resampled(counts, random)
    )
    as_extreme = 0
    for _ in range(ROUNDS // _BATCH):
        swapped = random.binomial(counts, 0.5, size=(_BATCH, len(counts)))
        split = np.hstack([counts - swapped, swapped])
        by_chance = f1(split, one, other) - f1(split, other, one)
        as_extreme += int((np.abs(by_chance) >= abs(difference) - 1e-12).sum())
    return Comparison(*scores, difference, low, high, (as_extreme + 1) / (ROUNDS + 1))


def _cells(codes: Ints, n_labels: int) -> tuple[tuple[Ints, ...], Ints]:
    shape = (n_labels + 1,) * len(codes)
    cells, counts = np.unique(np.ravel_multi_index(tuple(codes), shape), return_counts=True)
    return np.unravel_index(cells, shape), counts


def resampled(counts: Ints, random: np.random.RandomState) -> Iterator[Ints]:
    """Yield batches of counts, as if the rows were drawn again with replacement."""
    for _ in range(ROUNDS // _BATCH):
        yield random.multinomial(counts.sum(), counts / counts.sum(), size=_BATCH)


def _percentiles(batches: Iterable[Floats]) -> tuple[float, float]:
    low, high = np.quantile(np.concatenate(list(batches)), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)
