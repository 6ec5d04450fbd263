"""Reading a hierarchy off label columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .._base.errors import InputError, first_few
from .._base.limits import MAX_CLASSES
from .tasks import Task

# Real tables have slips: this share of the rows may contradict a parent that still counts,
_SLIPS = 0.15
# and this share of a parent label's rows may carry a label nested under another.
_STRAYS = 0.05


class _Link(NamedTuple):
    """A possible parent. One whose labels all allow everything only relays its own parent."""

    parent: str
    allows: dict[Any, tuple[Any, ...]]
    slips: int
    only_relays: bool


def infer_task(name: str, earlier: Sequence[Task], columns: Mapping[str, Sequence[Any]]) -> Task:
    """Build the task of one label column, None meaning no label, under the likeliest parent."""
    task, column = Task(name, _labels(name, columns[name])), columns[name]
    links = [_link(above, columns[above.name], task, column) for above in reversed(earlier)]
    if found := [link for link in links if link is not None]:
        nearest = min(found, key=lambda link: (link.slips, link.only_relays))
        return replace(task, parent=nearest.parent, allows=nearest.allows)
    return task


def require_few_classes(name: str, labels: Collection[Any]) -> None:
    """Refuse a column with more different labels than a task may have."""
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"the label column {name!r} has too many different values ({first_few(labels, 3)}); "
            f"the limit is {MAX_CLASSES} classes. Is it a column of ids or texts? For shares or "
            "ratings there is --cut, and for cells that list several labels --multi."
        )


def _labels(name: str, column: Sequence[Any]) -> tuple[Any, ...]:
    labels = [label for label in dict.fromkeys(column) if label is not None]
    if not labels:
        raise InputError(f"the label column {name!r} holds no label")
    require_few_classes(name, labels)
    try:
        return tuple(sorted(labels))
    except TypeError:
        raise InputError(f"the label column {name!r} mixes text and numbers") from None


def _link(parent: Task, above: Sequence[Any], task: Task, column: Sequence[Any]) -> _Link | None:
    """Return what each label above allows, or None if that column is no parent."""
    pairs = Counter(zip(above, column, strict=True))
    labelled: Counter[Any] = Counter()
    unlabelled: Counter[Any] = Counter()
    parents_of: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    for (parent_label, label), rows in pairs.items():
        (unlabelled if label is None else labelled)[parent_label] += rows
        parents_of[label][parent_label] += rows

    passing = [label for label in parent.labels if labelled[label] > unlabelled[label]]
    slips = sum((unlabelled if label in passing else labelled)[label] for label in set(above))
    if not passing or slips > _SLIPS * len(column):
        return None

    # Nested labels each belong to one parent label, as EDOS's vectors do to its categories.
    home = {label: max(passing, key=parents_of[label].__getitem__) for label in task.labels}
    strays = {
        parent_label: labelled[parent_label]
        - sum(pairs[parent_label, label] for label in task.labels if home[label] == parent_label)
        for parent_label in passing
    }
    stopped = sum(unlabelled[label] for label in set(above) if label not in passing)
    if len(passing) > 1 and all(strays[label] <= _STRAYS * labelled[label] for label in passing):
        nested = {up: tuple(label for label in task.labels if home[label] == up) for up in passing}
        # Nesting says so much that a few slips must not hand the task to a coarser column.
        is_clear = slips <= _STRAYS * labelled.total()
        return _Link(parent.name, nested, 0 if is_clear else slips, only_relays=False)
    if stopped <= slips:
        return None
    only_relays = len(passing) == len(parent.labels)
    return _Link(parent.name, dict.fromkeys(passing, task.labels), slips, only_relays)
