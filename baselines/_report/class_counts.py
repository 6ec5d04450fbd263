"""How many rows each class has. A score can rise when data is lost, so the gate holds these too."""

from collections.abc import Iterator
from typing import TypeAlias

from .._base.spelling import key
from .._data import CROSS_VALIDATED, Rows
from .._data.reading import PARTS
from .._evaluation.systems import Outcome
from .._taxonomy import Taxonomy
from .._taxonomy.labels import YES, listed_label
from .._taxonomy.tasks import rows_per_label

# Rows by the set that they are in, such as "training", then by label column, then by label.
ClassCounts: TypeAlias = dict[str, dict[str, dict[str, int]]]

_MOST_SHARE_LOST = 0.1
_FEWEST_ROWS_LOST = 5


def count_classes(outcome: Outcome) -> ClassCounts:
    """Count the training rows and, unless those were cross-validated, the scored rows."""
    data = outcome.data
    counts = {PARTS["train"]: _by_column(data.taxonomy, data.train)}
    if outcome.split not in CROSS_VALIDATED:
        counts[PARTS[outcome.split]] = _by_column(data.taxonomy, outcome.rows)
    return counts


def _by_column(taxonomy: Taxonomy, rows: Rows) -> dict[str, dict[str, int]]:
    """The classes of a --multi column are the labels that it lists."""
    counts: dict[str, dict[str, int]] = {}
    for task, codes in zip(taxonomy, rows.codes.T, strict=True):
        n_rows = rows_per_label(codes, len(task.labels)).tolist()
        by_label = dict(zip(task.labels, n_rows, strict=True))
        if task.listed_in is not None:
            by_label = {listed_label(task): by_label[YES]}
        counts.setdefault(task.source_column, {}).update(by_label)
    return counts


def has_lost_many(before: float, after: float) -> bool:
    """Tell whether so many rows are gone that the table was probably damaged."""
    lost = before - after
    return lost >= _FEWEST_ROWS_LOST and lost > round(_MOST_SHARE_LOST * before, 8)


def class_changes(before: ClassCounts, after: ClassCounts) -> Iterator[str]:
    """Describe each class that is gone or new, or has lost many rows, in the columns of both."""
    for part, columns in after.items():
        earlier = {key(column): counts for column, counts in before.get(part, {}).items()}
        rows = f"{part} rows" if len(after) > 1 else "rows"
        for column, counts in columns.items():
            if key(column) in earlier:
                for change in _changes(earlier[key(column)], counts):
                    yield f"{column}: {change} {rows}"


def _changes(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    old, new = ({key(label): n for label, n in counts.items()} for counts in (before, after))
    for name, label in {key(label): label for label in (*before, *after)}.items():
        n_before, n_after = old.get(name, 0), new.get(name, 0)
        counts = f"from {n_before:,} to {n_after:,}"
        if n_before and not n_after:
            yield f"{label} is gone, {counts}"
        elif n_after and not n_before:
            yield f"{label} is new, {counts}"
        elif has_lost_many(n_before, n_after):
            yield f"{label} fell {counts}"
