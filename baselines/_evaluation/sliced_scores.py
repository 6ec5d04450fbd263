"""The figures again for each value of a column of the gold table, as --by asks for them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Labels, Mask
from .._base.errors import InputError, first_few, naming
from .._base.limits import MAX_SLICES
from .._base.spelling import clean, key
from .._data.gold import Gold
from .._data.tables.cells import UnusableCell
from .._taxonomy.labels import AS_WRITTEN, read_column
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
    gold: Gold, truth: Labels, runs: Mapping[str, Labels], seed: int
) -> list[ScoredSlice]:
    """Score each slice of each column of --by, the lowest macro-F1 first.

    `truth` holds one task's gold labels, and `runs` each run's labels for the same rows.
    """
    ranked = []
    for slices in _slices_by_column(gold, truth, list(runs.values())):
        scored = []
        for part in slices:
            labels = {name: run[part.rows] for name, run in runs.items()}
            entry = None
            if part.n_gold_labels:
                families = gold.rows.families.family[part.rows]
                entry = Entry.of(truth[part.rows], labels, gold.classes, seed, families)
            scored.append(ScoredSlice(part, entry))
        ranked += sorted(scored, key=_macro_f1)
    return ranked


def compare_slices(
    gold: Gold, truth: Labels, first: Sequence[Labels], second: Sequence[Labels], seed: int
) -> list[ComparedSlice]:
    """Compare on each slice of each column of --by, starting where the first system trails most."""
    ranked = []
    for slices in _slices_by_column(gold, truth, [*first, *second]):
        compared = []
        for part in slices:
            first_runs = [run[part.rows] for run in first]
            second_runs = [run[part.rows] for run in second]
            result = None
            if part.n_gold_labels:
                families = gold.rows.families.family[part.rows]
                result = compare_runs(
                    truth[part.rows], first_runs, second_runs, gold.classes, seed, families
                )
            compared.append(ComparedSlice(part, result))
        ranked += sorted(compared, key=_difference)
    return ranked


def rows_in_play(truth: Labels, runs: Sequence[Labels]) -> Mask:
    """Mark the rows that have a label in gold or in any run. The others are in no figure."""
    has_label: Mask = pd.notna(np.vstack([truth, *runs])).any(axis=0)
    return has_label


def slicing_columns(gold: Gold) -> dict[str, Labels]:
    """Return each gold row's value in each column of --by, refusing a column that cannot serve."""
    heading_of = {key(heading): heading for heading in gold.rows.columns}
    columns = {}
    for name in gold.reading.by:
        if key(name) not in heading_of:
            headings = [heading for heading in gold.rows.columns if heading and heading != name]
            choices = f"choose from {first_few(headings, 20)}" if headings else "it has no header"
            raise InputError(f"--by {name}: {gold.name} has no such column; {choices}")
        heading = heading_of[key(name)]
        with naming(f"--by {name}"):
            columns[heading] = _values(gold.rows.columns[heading])
    return columns


def _slices_by_column(gold: Gold, truth: Labels, runs: Sequence[Labels]) -> Iterator[list[Slice]]:
    in_play = rows_in_play(truth, runs)
    for name, values in slicing_columns(gold).items():
        slices = []
        for value in sorted(set(values[in_play])):
            rows = in_play & (values == value)
            n_gold_labels = len(set(truth[rows]) - {None})
            slices.append(Slice(name, value, int(rows.sum()), rows, n_gold_labels))
        yield slices


def _values(cells: Sequence[Any]) -> Labels:
    """Read cells as labels are read: values that differ only in case or spacing are one."""
    for cell in cells:
        if isinstance(cell, UnusableCell):
            raise InputError(f"the column {cell.problem}")
        if not isinstance(cell, str):
            raise InputError("the column holds lists or objects; a dotted path names a part of it")
    spelled = read_column("", list(map(clean, cells)), AS_WRITTEN, blanks=())
    n_values = len(set(spelled))
    if n_values > MAX_SLICES:
        raise InputError(
            f"the column has {n_values:,} different values, and at most {MAX_SLICES} can be "
            "shown. Group them in a column of their own first."
        )
    return np.array(spelled, dtype=object)


def _macro_f1(scored: ScoredSlice) -> float:
    return np.inf if scored.entry is None else scored.entry.scores.macro_f1


def _difference(compared: ComparedSlice) -> float:
    return np.inf if compared.comparison is None else compared.comparison.difference
