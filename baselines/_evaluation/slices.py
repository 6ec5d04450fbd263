"""The figures again for each value of a column of the gold table, as --by asks for them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Labels, Mask
from .._base.errors import InputError
from .._base.limits import MAX_SLICES
from .._base.spelling import key
from .._data.gold import Gold
from .._taxonomy.scored_rows import Column
from ..metrics import Comparison
from ..metrics._runs import compare_runs
from .scoreboard import Entry

# With fewer rows than this, a score and even its interval are mostly chance.
ENOUGH_ROWS = 30


class Slice(NamedTuple):
    """The `n` scored rows that have one `value` in a `column`. An empty cell has the value ""."""

    column: str
    value: str
    n: int
    rows: Mask
    n_gold_labels: int

    @property
    def is_too_small(self) -> bool:
        """Whether it has too few rows to tell anything."""
        return self.n < ENOUGH_ROWS


class ScoredSlice(NamedTuple):
    """One system on a slice. A cascade's slice with false alarms alone has no `entry`."""

    slice: Slice
    entry: Entry | None


class ComparedSlice(NamedTuple):
    """Two systems on a slice. A cascade's slice with false alarms alone has no `comparison`."""

    slice: Slice
    comparison: Comparison | None


def score_slices(
    gold: Gold, column: Column, runs: Mapping[str, Labels], seed: int
) -> list[ScoredSlice]:
    """Score each slice of each column of --by, the lowest macro-F1 first."""
    truth, ranked = gold.labels(column[0]), []
    for slices in _slices_by_column(gold, truth, list(runs.values())):
        scored = []
        for part in slices:
            labels = {name: run[part.rows] for name, run in runs.items()}
            entry = None
            if part.n_gold_labels:
                entry = Entry.of(truth[part.rows], labels, gold.classes, seed)
            scored.append(ScoredSlice(part, entry))
        ranked += sorted(scored, key=_macro_f1)
    return ranked


def compare_slices(
    gold: Gold, column: Column, first: Sequence[Labels], second: Sequence[Labels], seed: int
) -> list[ComparedSlice]:
    """Compare on each slice of each column of --by, starting where the first system trails most."""
    truth, ranked = gold.labels(column[0]), []
    for slices in _slices_by_column(gold, truth, [*first, *second]):
        compared = []
        for part in slices:
            first_runs = [run[part.rows] for run in first]
            second_runs = [run[part.rows] for run in second]
            result = None
            if part.n_gold_labels:
                result = compare_runs(truth[part.rows], first_runs, second_runs, gold.classes, seed)
            compared.append(ComparedSlice(part, result))
        ranked += sorted(compared, key=_difference)
    return ranked


def rows_in_play(truth: Labels, runs: Sequence[Labels]) -> Mask:
    """Mark the rows that have a label in gold or in any run. The others are in no figure."""
    has_label: Mask = pd.notna(np.vstack([truth, *runs])).any(axis=0)
    return has_label


def require_few_values(gold: Gold) -> None:
    """Refuse a column of --by that holds ids, dates or texts, before any work is done."""
    for name, cells in gold.by_columns.items():
        n_values = len(set(map(key, set(cells))))
        if n_values > MAX_SLICES:
            raise InputError(
                f"--by {name}: the column has {n_values:,} different values, and at most "
                f"{MAX_SLICES} can be shown. Group them in a column of their own first."
            )


def _slices_by_column(gold: Gold, truth: Labels, runs: Sequence[Labels]) -> Iterator[list[Slice]]:
    in_play = rows_in_play(truth, runs)
    for name, cells in gold.by_columns.items():
        values, slices = _in_one_spelling(cells), []
        for value in sorted(set(values[in_play])):
            rows = in_play & (values == value)
            n_gold_labels = len(set(truth[rows]) - {None})
            slices.append(Slice(name, value, int(rows.sum()), rows, n_gold_labels))
        yield slices


def _in_one_spelling(cells: Sequence[str]) -> Labels:
    """Spell values that differ only in case or spacing in their commonest way, as labels are."""
    uses, spelling_of = Counter(cells), dict[str, str]()
    for cell, _ in uses.most_common():
        spelling_of.setdefault(key(cell), cell)
    value_of = {cell: spelling_of[key(cell)] for cell in uses}
    return np.array([value_of[cell] for cell in cells], dtype=object)


def _macro_f1(scored: ScoredSlice) -> float:
    return np.inf if scored.entry is None else scored.entry.scores.macro_f1


def _difference(compared: ComparedSlice) -> float:
    return np.inf if compared.comparison is None else compared.comparison.difference
