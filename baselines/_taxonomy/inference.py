"""Reading a hierarchy off label columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .._base.errors import InputError, first_few
from .._base.limits import MAX_CLASSES
from .tasks import Task

# Real tables have slips. This share of all rows may contradict a parent that still counts.
_SLIPS = 0.15
# This share of a parent label's rows may have a label that belongs under another parent label.
_STRAYS = 0.05


class _Link(NamedTuple):
    """A column that could be a task's parent, and how many rows contradict that.

    `only_relays` says that every label of that column allows every label of the task. The task
    then stops only where that column is empty, so the column's own parent is the better choice.
    """

    parent: str
    allows: dict[Any, tuple[Any, ...]]
    slips: int
    only_relays: bool


class _Crosstab:
    """Counts of rows by the label of a possible parent and that of a child. None is no label."""

    def __init__(self, parent_column: Sequence[Any], child_column: Sequence[Any]) -> None:
        self.pairs = Counter(zip(parent_column, child_column, strict=True))
        # By parent label: the rows in which the child has a label, and those in which it has none.
        self.filled: Counter[Any] = Counter()
        self.empty: Counter[Any] = Counter()
        for (parent_label, label), rows in self.pairs.items():
            if label is None:
                self.empty[parent_label] += rows
            else:
                self.filled[parent_label] += rows

    def commonest_parent(self, label: Any, parent_labels: Sequence[Any]) -> Any:
        """Return the parent label under which this label of the child occurs most often."""
        return max(parent_labels, key=lambda parent_label: self.pairs[parent_label, label])


def infer_task(name: str, earlier: Sequence[Task], columns: Mapping[str, Sequence[Any]]) -> Task:
    """Build the task of the column `name`, in which None is no label.

    Its parent is the earlier task that the fewest rows contradict, and among equals the nearest.
    It has none if no earlier task decides where it applies.
    """
    task = Task(name, _labels(name, columns[name]))
    links = []
    for parent in reversed(earlier):
        link = _link(parent, task, _Crosstab(columns[parent.name], columns[name]))
        if link is not None:
            links.append(link)
    if not links:
        return task
    likeliest = min(links, key=lambda link: (link.slips, link.only_relays))
    return replace(task, parent=likeliest.parent, allows=likeliest.allows)


def require_few_classes(name: str, labels: Collection[Any]) -> None:
    """Refuse a column with more different labels than a task may have."""
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"the label column {name!r} has too many different values ({first_few(labels, 3)}); "
            f"the limit is {MAX_CLASSES} classes. Is it a column of ids or texts? For shares or "
            "ratings there is --cut, and for cells that list several labels --multi."
        )


def _labels(name: str, column: Sequence[Any]) -> tuple[Any, ...]:
    """Return the column's different labels, sorted."""
    labels = [label for label in dict.fromkeys(column) if label is not None]
    if not labels:
        raise InputError(f"the label column {name!r} holds no label")
    require_few_classes(name, labels)
    try:
        return tuple(sorted(labels))
    except TypeError:
        raise InputError(f"the label column {name!r} mixes text and numbers") from None


def _link(parent: Task, task: Task, counts: _Crosstab) -> _Link | None:
    """Return what each label of `parent` allows, or None if it is no parent of the task."""
    # A parent label passes its rows on if most of them have a child label. Any other stops them.
    passing = [label for label in parent.labels if counts.filled[label] > counts.empty[label]]
    wrongly_empty = sum(counts.empty[label] for label in passing)
    wrongly_filled = counts.filled.total() - sum(counts.filled[label] for label in passing)
    slips = wrongly_empty + wrongly_filled
    if not passing or slips > _SLIPS * counts.pairs.total():
        return None

    nested = _nested_labels(passing, task, counts)
    if nested is not None:
        # Nesting says so much that a few slips must not hand the task to a coarser column.
        is_clear = slips <= _STRAYS * counts.filled.total()
        return _Link(parent.name, nested, 0 if is_clear else slips, only_relays=False)

    rightly_empty = counts.empty.total() - wrongly_empty
    # A parent must explain more of the empty cells than it gets wrong.
    if rightly_empty <= slips:
        return None
    only_relays = len(passing) == len(parent.labels)
    return _Link(parent.name, dict.fromkeys(passing, task.labels), slips, only_relays)


def _nested_labels(
    parent_labels: Sequence[Any], task: Task, counts: _Crosstab
) -> dict[Any, tuple[Any, ...]] | None:
    """Share the task's labels out among the parent labels, if each belongs to just one of them.

    EDOS's vectors belong to its categories in this way. Return None if too many rows stray.
    """
    if len(parent_labels) < 2:
        return None
    home = {label: counts.commonest_parent(label, parent_labels) for label in task.labels}
    nested = {}
    for parent_label in parent_labels:
        labels = tuple(label for label in task.labels if home[label] == parent_label)
        rows = counts.filled[parent_label]
        strays = rows - sum(counts.pairs[parent_label, label] for label in labels)
        if strays > _STRAYS * rows:
            return None
        nested[parent_label] = labels
    return nested
