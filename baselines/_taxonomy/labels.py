"""Cells to labels. Tables, gold files and `fit` all come this way, so they cannot disagree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._base.arrays import Ints
from .._base.errors import counted, first_few
from .._base.notes import note
from .._base.spelling import key, means_none
from . import Taxonomy
from .inference import infer_taxonomy, require_few_classes

# What R, pandas and spreadsheets write for a missing value; but each may be a class's name.
_OTHER_NONES = ("na", "n/a", "#n/a", "nan", "<na>", "-")


def unify_labels(
    cells: Sequence[Any], known: Sequence[Any] = (), *, is_top: bool = False
) -> list[Any]:
    """Give each label its known or else its commonest spelling, and None for "does not apply"."""
    uses = Counter(cell for cell in cells if cell is not None)
    by_preference = [*known, *sorted(uses, key=lambda cell: (-uses[cell], str(cell)))]
    spelling_of = {key(str(label)): label for label in reversed(by_preference)}
    label_of = {
        cell: spelling_of[key(str(cell))] for cell in uses if is_top or not means_none(str(cell))
    }
    return [label_of.get(cell) for cell in cells]


def learn_labels(
    cells: Mapping[str, Sequence[Any]], *, keeps_none: bool = False
) -> tuple[Taxonomy, Ints]:
    """Return the taxonomy of some label columns, and their codes."""
    columns = {
        name: unify_labels(own, is_top=keeps_none and not level)
        for level, (name, own) in enumerate(cells.items())
    }
    taxonomy = infer_taxonomy(columns)
    _note_doubtful(columns)
    return taxonomy, taxonomy.encode(list(columns.values()))


def match_labels(
    cells: Sequence[Sequence[Any]], known: Taxonomy, name: str
) -> tuple[Taxonomy, Ints]:
    """Read test labels. Those that only the test rows have are added: they can only be missed."""
    columns = [unify_labels(own, task.labels) for task, own in zip(known, cells, strict=True)]
    tasks = []
    for task, column in zip(known, columns, strict=True):
        if new := sorted({label for label in column if label is not None} - set(task.labels)):
            require_few_classes(task.name, [*task.labels, *new])
            note(f"{name}: in {task.name}, no training row has {first_few(new)}")
        tasks.append(replace(task, labels=(*task.labels, *new)))
    taxonomy = Taxonomy(*tasks)
    return taxonomy, taxonomy.encode(columns)


def _note_doubtful(columns: Mapping[str, Sequence[Any]]) -> None:
    """Point out labels that may be slips: each one counts in macro-F1 as a whole class."""
    for name, column in columns.items():
        uses = Counter(label for label in column if label is not None)
        if nones := [repr(label) for label in uses if key(str(label)) in _OTHER_NONES]:
            note(
                f"{name}: reading {first_few(nones)} as a class. If it means that the level does "
                "not apply, leave those cells empty."
            )
        if len(uses) == 1:
            note(f"{name}: every labelled row is {first_few(uses)}, so its scores mean little")
        elif lone := [repr(label) for label, rows in uses.items() if rows == 1]:
            note(f"{name}: {counted(len(lone), 'label')} with only one row: {first_few(lone)}")
