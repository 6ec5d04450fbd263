"""Cells to labels. Tables, gold files and `fit` all come this way, so they cannot disagree."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

from .._base.arrays import Ints
from .._base.errors import InputError, first_few
from .._base.notes import warn
from .._base.spelling import key
from .doubts import NA_NAMES, listed_labels, note_doubtful, refuse_shares
from .inference import infer_task, require_few_classes
from .relabelling import Relabelling
from .tasks import Task, Taxonomy

Cells: TypeAlias = Mapping[str, Sequence[Any]]

# At the top nothing can have stopped a row, so "none" is a class like any other.
BLANK_AT_TOP = frozenset(["", "null"])
BLANK_BELOW = BLANK_AT_TOP | {"none"}
NO, YES = "no", "yes"
_AS_WRITTEN = Relabelling()
# This share of a column's NA cells may stand where the level above does not stop.
_STRAY_NAS = 0.05


def read_column(
    name: str,
    cells: Sequence[Any],
    rules: Relabelling,
    blanks: Collection[str] = BLANK_AT_TOP,
    known: Sequence[Any] = (),
) -> list[Any]:
    """Give each label its known or else its commonest spelling, and None for "no label".

    What --map names, or `known` holds, is a label even if it is among the `blanks`.
    """
    uses = Counter(cell for cell in cells if cell is not None)
    changed = rules.changes(name, uses)
    by_use = sorted(uses, key=lambda cell: (-uses[cell], str(cell)))
    plain = [cell for cell in by_use if cell not in changed and key(str(cell)) not in blanks]
    preferred = [*known, *filter(None, map(changed.get, by_use)), *plain]
    spelling_of = {key(str(label)): label for label in reversed(preferred)}
    label_of = {cell: spelling_of.get(key(str(changed.get(cell, cell)))) for cell in uses}
    return [label_of.get(cell) for cell in cells]


def read_for(task: Task, cells: Sequence[Any], rules: Relabelling, *, is_top: bool) -> list[Any]:
    """Read test labels or predictions for a task that is already known."""
    blanks = BLANK_AT_TOP if is_top else BLANK_BELOW | NA_NAMES
    return read_column(task.name, cells, rules, blanks, task.labels)


def read_listed(task: Task, cells: Sequence[Any], rules: Relabelling) -> list[str]:
    """Say of each cell of several labels whether it lists the label of this yes/no task."""
    column = str(task.listed_in)
    label = task.name.removeprefix(f"{column}:")
    return [YES if label in own else NO for own in _lists(column, cells, rules, [label])]


def learn_labels(
    cells: Cells, rules: Relabelling = _AS_WRITTEN, multi: Collection[str] = ()
) -> tuple[Taxonomy, Ints]:
    """Return the taxonomy of some label columns, from coarse to fine, and their codes."""
    tasks: list[Task] = []
    columns: dict[str, list[Any]] = {}
    for name, own in cells.items():
        if name in multi:
            for task in _yes_no_tasks(name, _lists(name, own, rules), tasks, columns, [*cells]):
                tasks.append(task)
                columns[task.name] = _where_reached(task, read_listed(task, own, rules), columns)
            continue
        columns[name] = read_column(name, own, rules, BLANK_BELOW if tasks else BLANK_AT_TOP)
        if tasks:
            without_na = read_column(name, own, rules, BLANK_BELOW | NA_NAMES)
            if _stop_with_parent(name, without_na, tasks, columns):
                columns[name] = without_na
        refuse_shares(name, {label for label in columns[name] if label is not None})
        tasks.append(infer_task(name, tasks, columns))
        note_doubtful(name, columns[name], stated=list(map(key, rules.pairs.values())))
    taxonomy = Taxonomy(*tasks)
    return taxonomy, taxonomy.encode(list(columns.values()))


def match_labels(
    cells: Cells, known: Taxonomy, name: str, rules: Relabelling = _AS_WRITTEN
) -> tuple[Taxonomy, Ints]:
    """Read test labels. Those that only the test rows have are added: they can only be missed."""
    tasks: list[Task] = []
    columns: dict[str, list[Any]] = {}
    for task in known:
        if task.listed_in is None:
            column = read_for(task, cells[task.name], rules, is_top=not tasks)
        else:
            column = _where_reached(task, read_listed(task, cells[task.listed_in], rules), columns)
        if new := sorted({label for label in column if label is not None} - set(task.labels)):
            require_few_classes(task.name, [*task.labels, *new])
            warn(
                f"{name}: in {task.name}, no training row has {first_few(new)}, so no recipe can "
                f"get it right. If it marks rows that are not scored, give --map {new[0]}="
            )
        tasks.append(replace(task, labels=(*task.labels, *new)))
        columns[task.name] = column
    taxonomy = Taxonomy(*tasks)
    return taxonomy, taxonomy.encode(list(columns.values()))


def _stop_with_parent(name: str, without_na: list[Any], tasks: list[Task], columns: Cells) -> bool:
    """Tell whether a column's NA cells stand just where a parent stops."""
    nas = [row for row, label in enumerate(columns[name]) if label != without_na[row]]
    if not nas or all(label is None for label in without_na):
        return False
    task = infer_task(name, tasks, {**columns, name: without_na})
    if task.parent is None:
        return False
    return sum(columns[task.parent][row] in task.allows for row in nas) <= _STRAY_NAS * len(nas)


def _lists(
    name: str, cells: Sequence[Any], rules: Relabelling, known: Sequence[str] = ()
) -> list[set[str]]:
    parts = {cell: listed_labels(cell) for cell in cells}
    flat = list(chain.from_iterable(parts.values()))
    labels = read_column(name, flat, replace(rules, cuts={}), BLANK_BELOW | NA_NAMES, known)
    label_of = dict(zip(flat, labels, strict=True))
    sets = {cell: set(filter(None, map(label_of.get, own))) for cell, own in parts.items()}
    return [sets[cell] for cell in cells]


def _yes_no_tasks(
    name: str, lists: list[set[str]], tasks: list[Task], columns: Cells, headings: list[str]
) -> list[Task]:
    """Make a task of each listed label. They share the parent of the column as a whole."""
    labels = sorted(set().union(*lists))
    if not labels:
        raise InputError(f"the label column {name!r} holds no label")
    require_few_classes(name, labels)
    whole = infer_task(name, tasks, {**columns, name: [YES if own else None for own in lists]})
    allows = {above: (NO, YES) for above, below in whole.allows.items() if below}
    taken = set(map(key, [*headings, *columns]))
    names = [f"{name}:{label}" if key(label) in taken else label for label in labels]
    return [Task(own, (NO, YES), whole.parent, allows, listed_in=name) for own in names]


def _where_reached(task: Task, answers: list[str], columns: Cells) -> list[Any]:
    if task.parent is None:
        return answers
    pairs = zip(answers, columns[task.parent], strict=True)
    return [own if own == YES or above in task.allows else None for own, above in pairs]
