"""Training rows that copy a development or test row. They reward a model for remembering."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._base.arrays import Mask
from .._base.errors import InputError, counted, first_few
from .._base.notes import note, warn
from .._taxonomy import NONE, Taxonomy
from .._text.copies import find_families
from .records import CROSS_VALIDATED, Data, Rows

NARROWED = (
    "So many texts are alike that one family of copies would hold over a tenth of the rows. Among "
    "those, only closer or exact copies count."
)


def copies_across(first: Sequence[str], second: Sequence[str]) -> tuple[Mask, Mask]:
    """Mark the texts of each set that have a copy in the other."""
    of_first, of_second = np.split(find_families([*first, *second]).family, [len(first)])
    return np.isin(of_first, of_second), np.isin(of_second, of_first)


def without_leaks(data: Data, split: str = "train") -> Data:
    """Leave out the training rows that copy a held-out row, unless --keep-copies was given.

    Cross-validation scores the training rows themselves, so it keeps them all.
    """
    if not data.held_out_texts or split in CROSS_VALIDATED:
        return data
    leaks, _ = copies_across(data.train.texts, data.held_out_texts)
    if not leaks.any():
        return data
    left_out, kept = data.train.select(leaks), data.train.select(~leaks)
    if data.reading.keep_copies:
        warn(
            f"{data.name}: --keep-copies trains on {describe_leaks(left_out, data.taxonomy)}, "
            "which flatters the scores"
        )
        return data
    _require_every_class(data, kept)
    note(f"{data.name}: leaving out {describe_leaks(left_out, data.taxonomy)}")
    return replace(data, train=kept, left_out=left_out)


def describe_leaks(rows: Rows, taxonomy: Taxonomy) -> str:
    """Count such rows, in all and for each task."""
    labelled = (rows.codes != NONE).sum(axis=0)
    by_task = [f"{n:,} in task {task}" for task, n in zip(taxonomy.names, labelled, strict=True)]
    return (
        f"{counted(len(rows), 'training row')} with a copy among the development or test rows "
        f"({', '.join(by_task)})"
    )


def _require_every_class(data: Data, kept: Rows) -> None:
    for task, before, after in zip(data.taxonomy, data.train.codes.T, kept.codes.T, strict=True):
        lost = [repr(task.labels[code]) for code in np.setdiff1d(before, [*after, NONE])]
        if lost:
            raise InputError(
                f"{data.name}: in {task.name}, every training row of {first_few(lost)} copies a "
                "development or test row, so nothing of it is left to train on. --keep-copies "
                "trains on them all the same, which flatters the scores."
            )


def note_copies(data: Data) -> None:
    """Tell the user of the copies among the training rows."""
    families = data.train.families
    if families.n_copies:
        note(
            f"{data.name}: found {counted(families.n_copies, 'row')} with the text of an earlier "
            "row, or nearly; copies are kept in one fold"
        )
    if families.is_narrowed:
        note(f"{data.name}: {NARROWED}")
