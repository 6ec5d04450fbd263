"""Finding each task's parent task, from --under or else from the label columns.

`Under` holds one --under option, and `infer_task` infers a parent from the rows. `Levels` uses both
to build a hierarchy, one task at a time.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple

from ..basics.errors import MAX_CLASSES, InputError, first_few
from ..basics.spelling import clean, key
from ..basics.types import Ints
from ..hierarchy import Hierarchy, Task

NO_AND_YES = (("0", "1"), ("no", "yes"), ("false", "true"))
NOT_STATED: Mapping[str, str] = MappingProxyType({})

# Real tables have labelling errors, so up to this share of the rows may contradict a parent.
_SLIPS = 0.15
# This share of a parent label's rows may have a label that belongs under another parent label.
_STRAYS = 0.05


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
    """One --under option, written CHILD=PARENT or CHILD=PARENT:LABELS.

    - `child` is a task's name, or the name of a --multi column, which stands for all its tasks.
    - `parent` is the parent task's name.
    - `labels` is the LABELS part, such as "insult,threat" in `target=kind:insult,threat`. It is
      None if the child may apply under any parent label.
    """

    child: str
    parent: str
    labels: str | None = None

    def parent_labels(self, parent: Task) -> list[Any]:
        """Return the labels of `parent` under which this option says that the child applies.

        For `--under target=kind:insult,threat` they are "insult" and "threat". For
        `--under target=kind`, which names no label, the result is []. An unknown label is an error.
        """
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
        """Return the task with its `parent` and `allows` filled in.

        Each parent label allows the child labels that occur in the same rows.
        """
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
    """Return the --under statement for each task that has one.

    `column_of` has each task's column.
    """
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
    """Split "PARENT:LABEL" in two. A task's name may hold a colon, so the longest name is taken."""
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
    """Return the labels that contradict --under if they occur where the task does not apply.

    `set_aside` holds the cells of the rows where the task does not apply.

    - In a 0/1 or no/yes column, the contradicting label is the 1 or the yes.
    - If most of these cells hold one filler, such as "none", every other label contradicts --under.
    - Otherwise the result is empty.
    """
    label_of = {key(str(label)): label for label in task.labels}
    for no, yes in NO_AND_YES:
        if label_of.keys() == {no, yes}:
            return {label_of[yes]}
    for filler, rows in Counter(set_aside).items():
        if rows > len(set_aside) / 2:
            return set(task.labels) - {filler}
    return set()


class _Link(NamedTuple):
    """A column that could be a task's parent, and how many rows contradict that."""

    parent: str
    allows: dict[Any, tuple[Any, ...]]
    slips: int


def infer_task(name: str, earlier: Sequence[Task], columns: Mapping[str, Sequence[Any]]) -> Task:
    """Build the task for the column `name`, and infer its parent. A cell of None has no label.

    The parent is the `earlier` task that the fewest rows contradict. The nearest column wins a tie.
    There is no parent if no earlier task decides where this task applies.
    """
    labels = [label for label in dict.fromkeys(columns[name]) if label is not None]
    if not labels:
        raise InputError(f"the label column {name!r} holds no label")
    require_few_classes(name, labels)
    try:
        task = Task(name, tuple(sorted(labels, key=_without_padding)))
    except TypeError:
        raise InputError(f"the label column {name!r} mixes text and numbers") from None
    tried = (_link(parent, task, columns) for parent in reversed(earlier))
    links = [link for link in tried if link is not None]
    if not links:
        return task
    likeliest = min(links, key=lambda link: link.slips)
    return replace(task, parent=likeliest.parent, allows=likeliest.allows)


def require_few_classes(name: str, labels: Collection[Any]) -> None:
    """Refuse a column with more different labels than a task may have."""
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"the label column {name!r} has too many different values ({first_few(labels, 3)}); "
            f"the limit is {MAX_CLASSES} classes. Is it a column of ids or texts? For shares or "
            "ratings there is --cut, and for cells that list several labels --multi."
        )


def _link(parent: Task, task: Task, columns: Mapping[str, Sequence[Any]]) -> _Link | None:
    """Return what each label of `parent` allows, or None if it is no parent of the task."""
    pairs = list(zip(columns[parent.name], columns[task.name], strict=True))
    # By parent label: the rows in which the task has a label, and those in which it has none.
    filled = Counter(above for above, label in pairs if label is not None)
    empty = Counter(above for above, label in pairs if label is None)
    # The task applies under a parent label if most rows with that label have a child label.
    passing = [above for above in parent.labels if filled[above] > empty[above]]
    wrongly_empty = sum(empty[above] for above in passing)
    wrongly_filled = filled.total() - sum(filled[above] for above in passing)
    slips = wrongly_empty + wrongly_filled
    if not passing or slips > _SLIPS * len(pairs):
        return None

    # Each label may belong to just one parent label, as EDOS's vectors do to its categories.
    rows = Counter(pairs)
    home = {label: max(passing, key=lambda above: rows[above, label]) for label in task.labels}
    nested = {above: tuple(label for label in home if home[label] == above) for above in passing}
    if len(passing) > 1 and all(
        filled[above] - sum(rows[above, label] for label in labels) <= _STRAYS * filled[above]
        for above, labels in nested.items()
    ):
        # Nested labels are strong evidence, so ignore a few errors, or a coarser column could win.
        is_clear = slips <= _STRAYS * filled.total()
        return _Link(parent.name, nested, 0 if is_clear else slips)

    # Some parent label must rule the task out, and explain more empty cells than there are errors.
    has_stopping_label = any(empty[above] for above in parent.labels if above not in passing)
    if not has_stopping_label or empty.total() - wrongly_empty <= slips:
        return None
    return _Link(parent.name, dict.fromkeys(passing, task.labels), slips)


@dataclass(frozen=True)
class Levels:
    """A hierarchy that is being built, one task at a time.

    - `stated` holds the --under option of each task that has one, even if not yet added.
    - `tasks` holds the tasks added so far, by name.
    - `columns` holds each added task's labels, with None for a row that has no label.
    """

    stated: Mapping[str, Under]
    tasks: dict[str, Task] = field(default_factory=dict)
    columns: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def stated_for(cls, hierarchy: Hierarchy, under: Mapping[str, str]) -> "Levels":
        """Return `Levels` with no task added yet, to read more rows of an existing hierarchy."""
        column_of = {task.name: task.source_column for task in hierarchy}
        return cls(statements_by_task(under, column_of))

    def add(self, task: Task, labels: list[Any]) -> None:
        """Add the next task, with each row's label."""
        self.tasks[task.name] = task
        self.columns[task.name] = labels

    def encoded(self) -> tuple[Hierarchy, Ints]:
        """Return the hierarchy of all the tasks, and the rows' codes in it."""
        hierarchy = Hierarchy(*self.tasks.values())
        return hierarchy, hierarchy.encode(list(self.columns.values()))

    def where_it_applies(self, name: str, cells: Sequence[Any]) -> list[Any]:
        """Return a task's cells, with None where --under CHILD=PARENT:LABEL leaves a row out."""
        under = self.stated.get(name)
        if under is None or under.labels is None:
            return list(cells)
        named = under.parent_labels(self.tasks[under.parent])
        rows = zip(cells, self.columns[under.parent], strict=True)
        return [cell if parent_label in named else None for cell, parent_label in rows]

    def possible_parents(self, name: str) -> list[Task]:
        """Return the task's stated parent, or else every task so far."""
        if name in self.stated:
            return [self.tasks[self.stated[name].parent]]
        return list(self.tasks.values())

    def placed(self, name: str, labels: Sequence[Any], not_under: str | None = None) -> Task:
        """Build the task that has these labels, with the parent from --under or an inferred one.

        `not_under` names a --multi column whose tasks may not be inferred as the parent.
        """
        columns = {**self.columns, name: labels}
        under = self.stated.get(name)
        if under is not None:
            task = infer_task(name, [], columns)
            return under.linked(task, labels, self.tasks[under.parent], columns[under.parent])
        earlier = list(self.tasks.values())
        if not_under is not None:
            earlier = [task for task in earlier if task.listed_in != not_under]
        return infer_task(name, earlier, columns)


def _without_padding(label: Any) -> Any:
    """Strip a label from Python, so that it sorts as it would if it came from a file."""
    return label.strip() if isinstance(label, str) else label
