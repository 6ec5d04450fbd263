"""Turning a table's cells into labels. Tables, gold files and `fit` all use these functions."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

from ..basics.errors import InputError, first_few
from ..basics.spelling import BLANK_AT_TOP, BLANK_BELOW, NA_NAMES, as_number, clean, key
from ..basics.types import Ints
from ..hierarchy import NO, NONE, YES, Hierarchy, Task
from .parents import (
    NOT_STATED,
    Levels,
    contradicting_labels,
    infer_task,
    parents_first,
    require_few_classes,
    statements_by_task,
)
from .relabelling import Relabelling

_SEPARATOR = re.compile("[,;|，；、]")
# doccano joins labels with #. At the start or the end of a word, as in #metoo, it is part of it.
_HASH_BETWEEN_WORDS = re.compile(r"(?<=[^\s#])#(?=[^\s#])")
_FLAG = re.compile(r"[01]\.?0*|true|false")
_AROUND_A_LABEL = "[]{}'\" "
# A column with at least this many different fractions holds shares or probabilities, not classes.
_SURELY_SHARES = 3

# The cells, or the labels, of each column by its name.
Cells: TypeAlias = Mapping[str, Sequence[Any]]

AS_WRITTEN = Relabelling()
# "NA" is read as no label if at most this share of the NA cells is in rows where the task applies.
_STRAY_NAS = 0.05


def listed_labels(cell: Any) -> list[str]:
    """Return the labels of a list, or of a cell such as "1,3", "a#b" or "['a', 'b']"."""
    if cell is None:
        return []
    if isinstance(cell, tuple):
        return [clean(label) for label in cell]
    parts = [part.strip(_AROUND_A_LABEL) for part in _SEPARATOR.split(str(cell))]
    labels = [label for part in parts for label in _HASH_BETWEEN_WORDS.split(part)]
    return [clean(label) for label in labels if label]


def read_column(
    name: str,
    cells: Sequence[Any],
    rules: Relabelling,
    blanks: Collection[str] = BLANK_AT_TOP,
    known: Sequence[Any] = (),
) -> list[Any]:
    """Return each cell's label, or None for a blank one.

    Labels that differ only in letter case get one spelling: the spelling in `known`, or else the
    commonest. A value in `blanks`, such as "null", still counts as a label if it is in `known` or
    --map gives it a name.
    """
    uses = Counter(cell for cell in cells if cell is not None)
    changed = rules.changes(name, uses)
    # Cells from a file are stripped already. Those from Python must choose the same spelling.
    stripped = {cell: str(cell).strip() for cell in uses}
    n_spelled = Counter(stripped[cell] for cell in uses.elements())
    commonest_first = sorted(
        uses, key=lambda cell: (-n_spelled[stripped[cell]], stripped[cell], len(str(cell)))
    )
    new_names = [changed[cell] for cell in commonest_first if changed.get(cell)]
    unchanged = [
        cell for cell in commonest_first if cell not in changed and key(str(cell)) not in blanks
    ]
    spelling_of: dict[str, Any] = {}
    for label in (*known, *new_names, *unchanged):
        spelling_of.setdefault(key(str(label)), label)
    label_of = {cell: spelling_of.get(key(str(changed.get(cell, cell)))) for cell in uses}
    return [label_of.get(cell) for cell in cells]


def read_for(task: Task, cells: Sequence[Any], rules: Relabelling, *, is_top: bool) -> list[Any]:
    """Read test labels or predictions for a task that is already known."""
    blanks = BLANK_AT_TOP if is_top else BLANK_BELOW | NA_NAMES
    return read_column(task.name, cells, rules, blanks, task.labels)


def read_lists(
    name: str, cells: Sequence[Any], rules: Relabelling, known: Sequence[str] = ()
) -> list[set[str]]:
    """Return the set of labels that each cell of a --multi column lists."""
    parts_of = {cell: listed_labels(cell) for cell in cells}
    parts = list(chain.from_iterable(parts_of.values()))
    labels = read_column(name, parts, replace(rules, cuts={}), BLANK_BELOW | NA_NAMES, known)
    label_of = dict(zip(parts, labels, strict=True))
    lists = {cell: {label_of[part] for part in parts_of[cell]} - {None} for cell in parts_of}
    return [lists[cell] for cell in cells]


def rules_met_in(name: str, cells: Sequence[Any], rules: Relabelling, *, is_list: bool) -> set[str]:
    """Return the rules of --map and --cut that apply to a column.

    With `is_list`, each cell is a list of labels, and only --map applies.
    """
    distinct = set(cells) - {None}
    if not is_list:
        return rules.rules_met(name, distinct)
    labels = {label for cell in distinct for label in listed_labels(cell)}
    return replace(rules, cuts={}).rules_met(name, labels)


def read_listed(task: Task, cells: Sequence[Any], rules: Relabelling) -> list[str]:
    """Return "yes" for each cell of a --multi column that lists the task's label, else "no"."""
    label = listed_label(task)
    lists = read_lists(str(task.listed_in), cells, rules, [label])
    return [YES if label in listed else NO for listed in lists]


def listed_label(task: Task) -> str:
    """Return the label of a --multi column that this yes/no task asks about."""
    return task.name.removeprefix(f"{task.listed_in}:")


def labels_listed_in(column: str | None, hierarchy: Hierarchy) -> list[str]:
    """Return every label that a --multi column is known to list."""
    return [listed_label(task) for task in hierarchy if column and task.listed_in == column]


def learn_labels(
    cells: Cells,
    rules: Relabelling = AS_WRITTEN,
    multi: Collection[str] = (),
    under: Mapping[str, str] = NOT_STATED,
) -> tuple[Hierarchy, Ints]:
    """Return the hierarchy of some label columns, from coarse to fine, and their codes.

    A task's parent is inferred, unless `under`, which comes from --under, states it.
    """
    for name in multi:
        _refuse_flags(name, cells[name])
    lists = {name: read_lists(name, cells[name], rules) for name in cells if name in multi}
    column_of = _columns_of_tasks(list(cells), lists)
    levels = Levels(statements_by_task(under, column_of))
    for name in parents_first(column_of, levels.stated):
        column = column_of[name]
        if column in lists:
            task = _yes_no_task(name, column, lists[column], levels)
            answers = _yes_no_column(task, lists[column], levels.columns)
            levels.add(task, levels.where_it_applies(name, answers))
        else:
            applying = levels.where_it_applies(name, cells[name])
            rules.require_both_sides(name, applying)
            labels = _read_new_column(name, applying, rules, levels)
            _refuse_shares(name, set(labels) - {None})
            levels.add(levels.placed(name, labels), labels)
    return levels.encoded()


def match_labels(
    cells: Cells,
    known: Hierarchy,
    rules: Relabelling = AS_WRITTEN,
    under: Mapping[str, str] = NOT_STATED,
) -> tuple[Hierarchy, Ints]:
    """Read the labels of held-out rows, for the `known` tasks of the training rows.

    A label that never occurs in training is added to its task, although no model will predict it.
    """
    lists = {
        column: read_lists(column, cells[column], rules, labels_listed_in(column, known))
        for column in dict.fromkeys(task.listed_in for task in known)
        if column is not None
    }
    levels = Levels.stated_for(known, under)
    for task in known:
        if task.listed_in is None:
            applying = levels.where_it_applies(task.name, cells[task.name])
            labels = read_for(task, applying, rules, is_top=task.parent is None)
        else:
            answers = _yes_no_column(task, lists[task.listed_in], levels.columns)
            labels = levels.where_it_applies(task.name, answers)
        all_labels = (*task.labels, *sorted(set(labels) - {*task.labels, None}))
        require_few_classes(task.name, all_labels)
        levels.add(replace(task, labels=all_labels), labels)
    return levels.encoded()


def overruled_rows(
    cells: Cells, hierarchy: Hierarchy, codes: Ints, rules: Relabelling, under: Mapping[str, str]
) -> dict[str, list[int]]:
    """Return, by task, the rows that have a label although --under says the task does not apply.

    Such labels were dropped when `codes` was made, so `Hierarchy.broken` cannot find these rows.
    """
    overruled = {}
    for name in Levels.stated_for(hierarchy, under).stated:
        level = hierarchy.names.index(name)
        task = hierarchy.tasks[level]
        if task.listed_in is None:
            labels = read_for(task, cells[name], rules, is_top=False)
        else:
            labels = read_listed(task, cells[task.listed_in], rules)
        stops = ~hierarchy.choices(codes, level).any(axis=1) & (codes[:, level] == NONE)
        set_aside = {row: labels[row] for row in stops.nonzero()[0].tolist()}
        contradicting = contradicting_labels(task, list(set_aside.values()))
        overruled[name] = [row for row, label in set_aside.items() if label in contradicting]
    return overruled


def _read_new_column(
    name: str, cells: Sequence[Any], rules: Relabelling, levels: Levels
) -> list[Any]:
    """Read a column of training labels, and decide whether "none" and "NA" are classes.

    "none" means no label if the task has a parent. "NA" means no label if it occurs almost only in
    rows where the parent's label rules the task out.
    """
    earlier, columns = levels.possible_parents(name), levels.columns
    at_top = read_column(name, cells, rules, BLANK_AT_TOP)
    if not earlier:
        return at_top
    with_na = read_column(name, cells, rules, BLANK_BELOW)
    without_na = read_column(name, cells, rules, BLANK_BELOW | NA_NAMES)
    na_rows = [row for row, label in enumerate(with_na) if label != without_na[row]]
    if at_top == without_na or set(without_na) == {None}:
        return with_na
    task = infer_task(name, earlier, {**columns, name: without_na})
    if task.parent is None:
        return with_na if name in levels.stated else at_top
    strays = sum(columns[task.parent][row] in task.allows for row in na_rows)
    return without_na if strays <= _STRAY_NAS * len(na_rows) else with_na


def _columns_of_tasks(names: list[str], lists: Mapping[str, list[set[str]]]) -> dict[str, str]:
    """Map each task's name to its column's name. A --multi column has a task for each label."""
    column_of: dict[str, str] = {}
    for name in names:
        if name not in lists:
            column_of[name] = name
            continue
        labels = sorted(set().union(*lists[name]))
        if not labels:
            raise InputError(f"the label column {name!r} holds no label")
        require_few_classes(name, labels)
        taken = set(map(key, [*names, *column_of]))
        for label in labels:
            column_of[f"{name}:{label}" if key(label) in taken else label] = name
    return column_of


def _yes_no_task(name: str, column: str, lists: list[set[str]], levels: Levels) -> Task:
    """Build the yes/no task for one label of a --multi column.

    All the tasks of a column share a parent, which is found from the rows that list any label. The
    exception is a task that --under names by itself: only the rows with that task's label count.
    """
    task = Task(name, (NO, YES), listed_in=column)
    under = levels.stated.get(name)
    for sibling in levels.tasks.values():
        if sibling.listed_in == column and levels.stated.get(sibling.name) == under:
            return replace(sibling, name=name)
    if under is not None and under.child == name:
        is_listed = [listed_label(task) in listed for listed in lists]
    else:
        is_listed = [bool(listed) for listed in lists]
    marks = levels.where_it_applies(name, [YES if flag else None for flag in is_listed])
    whole = levels.placed(name, marks, not_under=column)
    allows = {above: (NO, YES) for above, below in whole.allows.items() if below}
    return replace(task, parent=whole.parent, allows=allows)


def _yes_no_column(task: Task, lists: list[set[str]], columns: Cells) -> list[Any]:
    """Return "yes" for each row that lists the task's label, and "no" for the others.

    A row gets None if its parent label rules the task out.
    """
    label = listed_label(task)
    answers: list[str | None] = []
    for row, listed in enumerate(lists):
        if label in listed:
            answers.append(YES)
        elif task.parent is None or columns[task.parent][row] in task.allows:
            answers.append(NO)
        else:
            answers.append(None)
    return answers


def _refuse_shares(name: str, labels: Collection[Any]) -> None:
    """Raise an error if the labels are fractions, such as annotators' shares or probabilities."""
    numbers = {label: as_number(str(label)) for label in labels}
    fractions = [label for label, number in numbers.items() if 0 < number < 1]
    if len(fractions) >= _SURELY_SHARES and all(0 <= number <= 1 for number in numbers.values()):
        raise InputError(
            f"the label column {name!r} holds fractions ({first_few(sorted(fractions), 4)}), each "
            "of which would be a class; --cut 0.5 makes two classes of them: 1 from 0.5 up, and 0 "
            "below"
        )


def _refuse_flags(name: str, cells: Collection[Any]) -> None:
    """Refuse lists such as [0, 1, 0] under --multi, which would make tasks named 0 and 1."""
    lists = [" ".join(listed_labels(cell)).casefold().split() for cell in set(cells)]
    lengths = {len(flags) for flags in lists} - {0}
    are_flags = all(_FLAG.fullmatch(flag) for flags in lists for flag in flags)
    if are_flags and len(lengths) == 1 and lengths != {1}:
        raise InputError(
            f"the cells of {name!r} hold a 0 or 1 for each label, but --multi needs the labels' "
            "names. Make a column of each, as for one-hot labels: docs/pandas.md#one-hot-columns"
        )
