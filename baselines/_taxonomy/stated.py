"""A hierarchy that the user states with --under, in place of the inferred one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

from .._base.errors import InputError, first_few
from .._base.spelling import clean, key
from .tasks import Task

NO_AND_YES = (("0", "1"), ("no", "yes"), ("false", "true"))
NOT_STATED: Mapping[str, str] = MappingProxyType({})


def parse_under(given: str | Iterable[str] | Mapping[Any, Any]) -> dict[str, str]:
    """Read "CHILD=PARENT" or "CHILD=PARENT:LABEL,...", a list of those, or a dict by child."""
    if isinstance(given, Mapping):
        entries = [f"{child}={parent}" for child, parent in given.items()]
    else:
        entries = [given] if isinstance(given, str) else list(map(str, given))
    stated: dict[str, str] = {}
    for entry in entries:
        child, _, parent = map(clean, entry.partition("="))
        if not (child and parent):
            raise InputError(f"--under takes CHILD=PARENT or CHILD=PARENT:LABEL, not {entry!r}")
        if key(stated.setdefault(key(child), parent)) != key(parent):
            raise InputError(
                f"--under is given twice for {child}. A task has one parent; for several of its "
                "labels, write CHILD=PARENT:LABEL,LABEL."
            )
    return stated


@dataclass(frozen=True)
class Under:
    """What --under says of one task.

    `child` is the task's name, or that of the --multi column whose tasks are all meant. `labels`
    is the text after the colon, or None if the child may apply under any label of `parent`.
    """

    child: str
    parent: str
    labels: str | None = None

    def parent_labels(self, parent: Task) -> list[Any]:
        """Return the labels of the parent task that the statement names; none if it names none."""
        if self.labels is None:
            return []
        known = {key(str(label)): label for label in parent.labels}
        # A single label may hold commas.
        names = [self.labels] if key(self.labels) in known else self.labels.split(",")
        unknown = [repr(name.strip()) for name in names if key(name) not in known]
        if unknown:
            raise InputError(
                f"--under: {parent.name} has no label {first_few(unknown)} in the training rows; "
                f"choose from {first_few(parent.labels, 20)}"
            )
        named = set(map(key, names))
        return [label for label_key, label in known.items() if label_key in named]

    def linked(
        self, task: Task, column: Sequence[Any], parent: Task, parent_column: Sequence[Any]
    ) -> Task:
        """Give a task its parent, each label of which allows the labels that occur under it."""
        pairs = set(zip(parent_column, column, strict=True))
        named = self.parent_labels(parent)
        allows = {}
        for parent_label in parent.labels:
            labels = tuple(label for label in task.labels if (parent_label, label) in pairs)
            if labels:
                allows[parent_label] = labels
            elif parent_label in named:
                allows[parent_label] = task.labels
        if not allows:
            raise InputError(f"--under: no training row has both {task.name} and {parent.name}")
        return replace(task, parent=parent.name, allows=allows)


def statements_by_task(stated: Mapping[str, str], column_of: Mapping[str, str]) -> dict[str, Under]:
    """Match what `parse_under` returned to the tasks. `column_of` holds each task's column."""
    children = {key(name): name for name in (*column_of.values(), *column_of)}
    by_child = {}
    for child_key, text in stated.items():
        if child_key not in children:
            raise _no_such_task(child_key, column_of)
        child = children[child_key]
        by_child[child] = Under(child, *_parent_and_labels(text, column_of))
    found = {task: by_child.get(task) or by_child.get(column) for task, column in column_of.items()}
    return {task: under for task, under in found.items() if under is not None}


def _parent_and_labels(text: str, tasks: Iterable[str]) -> tuple[str, str | None]:
    """Part "PARENT:LABEL" after the longest name of a task, since a name may hold a colon too."""
    known = {key(name): name for name in tasks}
    pieces = text.split(":")
    for end in range(len(pieces), 0, -1):
        parent = known.get(key(":".join(pieces[:end])))
        if parent is not None:
            return parent, ":".join(pieces[end:]) if pieces[end:] else None
    raise _no_such_task(pieces[0], known.values())


def _no_such_task(name: str, tasks: Iterable[str]) -> InputError:
    return InputError(
        f"--under: there is no task {name!r}; the tasks are {first_few(list(tasks), 20)}"
    )


def parents_first(tasks: Iterable[str], statements: Mapping[str, Under]) -> list[str]:
    """Keep the tasks in their order, but move a stated parent ahead of its child."""
    ordered: dict[str, None] = {}
    for task in tasks:
        upwards = [task]
        while upwards[-1] in statements:
            parent = statements[upwards[-1]].parent
            if parent in upwards:
                cycle = " under ".join([*upwards[upwards.index(parent) :], parent])
                raise InputError(f"--under makes a cycle: {cycle}")
            upwards.append(parent)
        ordered.update(dict.fromkeys(reversed(upwards)))
    return list(ordered)


def contradicting_labels(task: Task, set_aside: Sequence[Any]) -> set[Any]:
    """Of the labels in rows where a task does not apply, return those that claim that it does.

    In a 0/1 column that is the 1. In any other it is each of the task's labels but the filler:
    the one value, or the empty cell, that most of these rows have. With no filler, it is none.
    """
    pair = no_and_yes(task)
    if pair is not None:
        return {pair[1]}
    for filler, rows in Counter(set_aside).items():
        if rows > len(set_aside) / 2:
            return set(task.labels) - {filler}
    return set()


def no_and_yes(task: Task) -> tuple[Any, Any] | None:
    """Return the task's two labels in that order, if they are 0 and 1 or the like."""
    label_of = {key(str(label)): label for label in task.labels}
    for no, yes in NO_AND_YES:
        if label_of.keys() == {no, yes}:
            return label_of[no], label_of[yes]
    return None
