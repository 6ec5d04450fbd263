"""Resampling by counts, which equals resampling the rows and is far quicker.

A *cell* is all the rows with the same gold label and answers. A *unit* is what is drawn or swapped
as one: a family of copies, or a row that has no copy. Two units are of the same *kind* if they have
the same number of rows in every cell. A *sample* is one resampling of the rows, stored as the
number of its rows in each cell.

The plain bootstrap fails for a rare class: if both of its rows are missed, so is every resampled
one. There we use the Bayesian bootstrap (Rubin 1981), which gives each unit a random weight, with
a prior of one imaginary row for each class. How often those rows are right has a uniform prior.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..basics.types import Floats, Ints, Sparse
from .coding import encode
from .scores import ClassRule, macro_f1, require_class_rule

ROUNDS = 2000
BATCH = 500
# A class with fewer gold rows than this is rare.
RARE_ROWS = 10
_MANY_KINDS = 1500

# One system's labels for the same rows, once for each run.
Runs: TypeAlias = Sequence[Iterable[Any]]


class Resampler:
    """Gold and some systems' answers, ready to be resampled.

    `gold[cell]` is the code of a cell's gold label, `answers[run][cell]` is the code of a run's
    answer, and `counts[cell]` is the cell's number of rows. `families` has a number for each row,
    which is equal for copies.
    """

    def __init__(
        self, classes: ClassRule, gold: Iterable[Any], *systems: Runs, families: Ints | None = None
    ) -> None:
        require_class_rule(classes)
        labels, codes, has_label = encode(gold, *chain(*systems))
        self._n_labels, self._classes = len(labels), classes
        cell_of_row = np.zeros(codes.shape[1], dtype=np.int64)
        for column in codes:
            _, cell_of_row = np.unique(
                cell_of_row * (len(labels) + 1) + column, return_inverse=True
            )
        _, first_rows, counts = np.unique(cell_of_row, return_index=True, return_counts=True)
        support = np.bincount(codes[0], minlength=len(labels))[: len(labels)]
        imaginary = _imaginary_cells(support, list(map(len, systems)))
        self._n_imaginary, self._n_outcomes = imaginary.shape[1], 2 ** len(systems)
        self.gold, *self.answers = np.hstack([codes[:, first_rows], imaginary])
        self.counts = np.pad(counts, (0, self._n_imaginary))
        unit_of_row = np.arange(len(cell_of_row)) if families is None else families[has_label]
        self._rows_of_kind, self._units_of_kind = _kinds(cell_of_row, unit_of_row, len(self.counts))

    def macro_f1(self, counts: Any, *answers: Ints) -> Floats:
        """Return macro-F1 for each of many samples of the rows.

        `counts[sample, cell]` is the number of a sample's rows that lie in a cell. Each of
        `answers` holds one run's answer for each cell. With two runs, `counts` has twice the
        columns: first for the rows that get the first run's answer, then for those that get the
        second's.
        """
        gold, predicted = np.tile(self.gold, len(answers)), np.concatenate(answers)
        # One product sums the cells into each label's hits, gold rows and predicted rows. The code
        # after the last label's is for no label, and is dropped.
        size = self._n_labels + 1
        sums = [np.where(gold == predicted, gold, size - 1), size + gold, 2 * size + predicted]
        entries = np.ones(3 * len(gold)), np.ravel(sums, "F"), np.arange(0, 3 * len(gold) + 1, 3)
        totals = csc_array(entries, (3 * size, len(gold))) @ np.transpose(counts)
        hits, support, n_predicted = (part[:-1].T for part in np.split(totals, 3))
        return macro_f1(hits, support, n_predicted, self._classes)

    def resampled(self, random: np.random.RandomState) -> Iterator[Any]:
        """Yield bootstrap samples, `BATCH` at a time and `ROUNDS` in all.

        Each array has a row for each sample and a column for each cell. An entry says how many rows
        of that cell the sample holds, which in the Bayesian bootstrap need not be a whole number.
        """
        units = self._units_of_kind
        for _ in range(ROUNDS // BATCH):
            if self._n_imaginary:
                samples = random.gamma(units, size=(BATCH, len(units))) @ self._rows_of_kind
                # Nobody knows how often an imaginary row is right, so each round draws that too.
                outcomes = random.dirichlet(np.ones(self._n_outcomes), BATCH)
                samples[:, -self._n_imaginary :] = random.gamma(np.tile(outcomes, self._n_labels))
                yield samples
            elif len(units) > _MANY_KINDS:
                # Giving each unit the weight 0 or 2 is as good here, and several times as fast.
                yield 2 * self.halves(random)
            else:
                drawn = random.multinomial(units.sum(), units / units.sum(), size=BATCH)
                yield drawn @ self._rows_of_kind

    def halves(self, random: np.random.RandomState) -> Ints:
        """Return `BATCH` random samples, each of which takes every unit with probability 1/2.

        The array has a row for each sample and a column for each cell, and counts the rows taken.
        """
        units = self._units_of_kind[:, None]
        if len(units) <= _MANY_KINDS:
            return np.asarray(
                random.binomial(units.T, 0.5, (BATCH, len(units))) @ self._rows_of_kind
            )
        # Most kinds then have a few units, and one random byte has a coin for each of eight.
        coins = random.randint(256, size=(len(units), BATCH), dtype=np.uint8)
        taken = np.bitwise_count(coins >> (8 - np.minimum(units, 8)).astype(np.uint8)).astype(int)
        is_large = self._units_of_kind > 8
        taken[is_large] = random.binomial(units[is_large], 0.5, (is_large.sum(), BATCH))
        return np.asarray(taken.T @ self._rows_of_kind)


def has_rare_class(support: Iterable[int]) -> bool:
    """Tell from each class's number of gold rows whether the Bayesian bootstrap is used."""
    return any(0 < n_rows < RARE_ROWS for n_rows in support)


def _imaginary_cells(support: Ints, runs_per_system: list[int]) -> Ints:
    """Return the cells for the imaginary rows of the prior. There are none if no class is rare.

    The array holds label codes, with a column for each cell. Its first row is gold, and each
    further row is one run's answers. `support` holds each class's number of gold rows.

    Each class gets a cell for each way in which the systems can be right or wrong. A wrong answer
    is the commonest other class.
    """
    cells = []
    if has_rare_class(support):
        # The code after the last label's is "no answer", in case gold has only one class.
        commonest, second, *_ = np.argsort(-np.append(support, 0.5), kind="stable")
        for label in range(len(support)):
            wrong = second if label == commonest else commonest
            for answers in product([label, wrong], repeat=len(runs_per_system)):
                cells.append([label, *np.repeat(answers, runs_per_system)])
    return np.array(cells, dtype=np.int64).reshape(-1, 1 + sum(runs_per_system)).T


def _kinds(cell_of_row: Ints, unit_of_row: Ints, n_cells: int) -> tuple[Sparse, Ints]:
    """Sort the units into kinds. Return what each kind holds, and its number of units.

    The first result has a row for each kind and a column for each cell. An entry says how many rows
    a single unit of that kind has in that cell.
    """
    is_alone = np.bincount(unit_of_row)[unit_of_row] == 1
    lone_cells, n_lone = np.unique(cell_of_row[is_alone], return_counts=True)
    units_of: Counter[tuple[int, ...]] = Counter()
    for cell, n_rows in zip(lone_cells.tolist(), n_lone, strict=True):
        units_of[cell,] = n_rows
    cells_of_family: dict[int, list[int]] = {}
    for family, cell in zip(unit_of_row[~is_alone], cell_of_row[~is_alone].tolist(), strict=True):
        cells_of_family.setdefault(family, []).append(cell)
    units_of.update(tuple(sorted(cells)) for cells in cells_of_family.values())

    kinds = sorted(units_of)
    cells = np.array([cell for kind in kinds for cell in kind])
    starts = np.cumsum([0, *map(len, kinds)])
    entries = np.ones(len(cells), dtype=np.int64), cells, starts
    return csr_array(entries, (len(kinds), n_cells)), np.array([units_of[kind] for kind in kinds])
