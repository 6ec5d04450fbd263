"""Finding labels that are probably mistakes. As extra classes, they would lower macro-F1."""

import math
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import warn
from ..basics.spelling import NA_NAMES, as_number, key
from ..hierarchy import NONE, YES, Hierarchy, Task, rows_per_label
from ..labels.cells import Cells, listed_label, listed_labels
from ..labels.relabelling import Relabelling, numbers_among
from ..text.copies import first_with_same_text, repeats
from .dataset import Dataset, DoubtfulLabel, Rows

_CELL_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")
# A table probably has a row per annotator if at least these shares of its rows are copies, and are
# copies with conflicting labels. Ordinary corpora have far fewer of both.
_SHARE_OF_COPIES, _SHARE_IN_DISPUTE = 0.2, 0.02


def refuse_missing_values(hierarchy: Hierarchy, parts: list[Rows], rules: Relabelling) -> None:
    """Raise an error for a label such as #REF! or NA, even if it is only to be scored."""
    problems = [
        {label: "may mean no label" for label in task.labels if key(str(label)) in NA_NAMES}
        | {
            label: "is a spreadsheet's error"
            for label in task.labels
            if _CELL_ERROR.fullmatch(str(label))
        }
        for task in hierarchy
    ]
    refuse_doubtful_labels([*_located(problems, hierarchy, parts, rules)])


def find_unlearnable(
    hierarchy: Hierarchy, parts: list[Rows], rules: Relabelling, *, fewest_rows: int = 2
) -> list[DoubtfulLabel]:
    """List the labels that cannot be trained on. `parts` starts with the training rows."""
    problems = [
        _unlearnable(task, rows_per_label(codes, len(task.labels)).tolist(), fewest_rows)
        for task, codes in zip(hierarchy, parts[0].codes.T, strict=True)
    ]
    return [*_located(problems, hierarchy, parts, rules)]


def find_minus_ones(
    cells: Cells, hierarchy: Hierarchy, rows: Rows, rules: Relabelling
) -> dict[str, DoubtfulLabel]:
    """Find each task's first label -1, if it may mean "not scored" and --map does not rename it.

    -1 is taken as a real label if the column has other negative numbers, or only two values.
    """
    found = {}
    for task, codes in zip(hierarchy, rows.codes.T, strict=True):
        labels = list(compress(cells[task.source_column], codes != NONE))
        negative = [cell for cell, number in numbers_among(set(labels)).items() if number < 0]
        is_doubtful = negative == ["-1"] and len(set(labels)) > 2 and task.listed_in is None
        if is_doubtful and rules.new_name(task.name, "-1") is None:
            place = list(compress(rows.places, codes != NONE))[labels.index("-1")]
            found[task.name] = DoubtfulLabel(task.name, "-1", place, 'may mean "not scored"')
    return found


def _located(
    problems: list[dict[Any, str]], hierarchy: Hierarchy, parts: list[Rows], rules: Relabelling
) -> Iterator[DoubtfulLabel]:
    """Yield each doubtful label with its first row, but skip any that --map declares a class."""
    places = [place for rows in parts for place in rows.places]
    codes = np.vstack([rows.codes for rows in parts])
    for task, of_task, task_codes in zip(hierarchy, problems, codes.T, strict=True):
        for label, problem in of_task.items():
            written = listed_label(task) if task.listed_in else label
            rows = np.flatnonzero(task_codes == task.labels.index(label))
            if len(rows) and not rules.states(written):
                yield DoubtfulLabel(task.source_column, written, places[rows[0]], problem)


def refuse_doubtful_labels(doubtful_labels: Sequence[DoubtfulLabel]) -> None:
    """Raise an error that names the first doubtful label, and says how to keep it or drop it."""
    if not doubtful_labels:
        return
    first, *others = doubtful_labels
    message = (
        f"{first}. Mend it. Or leave such rows out with --map {shlex.quote(f'{first.label}=')}, or "
        f"say that it is a class with --map {shlex.quote(f'{first.label}={first.label}')}."
    )
    if others:
        message += f" So too for {first_few([repr(stray.label) for stray in others], 20)}."
    raise InputError(message)


def _unlearnable(task: Task, rows_in_training: list[int], fewest_rows: int) -> dict[Any, str]:
    """Return what is wrong with each label that is too rare, is a fraction, or is a list."""
    problems = {}
    for label, n_rows in zip(task.labels, rows_in_training, strict=True):
        if n_rows < fewest_rows and (task.listed_in is None or label == YES):
            problems[label] = "has only this row" if n_rows else "is in no training row"
    numbers = {label: as_number(str(label)) for label in task.labels}
    if not any(map(math.isnan, numbers.values())):
        fractions = [label for label, number in numbers.items() if number % 1]
        problems |= dict.fromkeys(fractions, "is a fraction; for ratings there is --cut")
    several = f"may be several labels; --multi {task.name} makes a yes/no task of each"
    return problems | dict.fromkeys(_combinations(task.labels), several)


def _combinations(labels: Collection[Any]) -> list[Any]:
    """Return the labels that look like lists of other labels, such as "insult,threat"."""
    parts_of = {label: {key(part) for part in listed_labels(label)} for label in labels}
    uses = Counter(part for parts in parts_of.values() for part in parts)
    return [
        label
        for label, parts in parts_of.items()
        if len(parts) > 1 and all(uses[part] > 1 for part in parts)
    ]


def warn_of_votes(data: Dataset) -> None:
    """Warn if texts come several times with differing labels, as with a row for each annotator."""
    rows = data.train
    copied = repeats(first_with_same_text(rows.texts))
    disputed = [places for places in copied if (rows.codes[places] != rows.codes[places[0]]).any()]
    share_copied, share_disputed = (sum(map(len, some)) / len(rows) for some in (copied, disputed))
    if share_copied >= _SHARE_OF_COPIES and share_disputed >= _SHARE_IN_DISPUTE:
        warn(
            f"{data.name}: the copies of {counted(len(disputed), 'text')} disagree on the label, "
            "and each row is scored as a post of its own. If a row is one annotator's vote, take "
            "the majority first: see docs/pandas.md#a-row-for-each-annotator"
        )
