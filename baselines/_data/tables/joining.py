"""Joining predictions to gold by id."""

from collections.abc import Sequence

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note
from ..._base.spelling import means_none
from ..._taxonomy import Task
from ..._taxonomy.labels import unify_labels
from .label_files import Answers


def join(
    answers: Answers, ids: Sequence[str], gold: Sequence[str | None], task: Task
) -> tuple[list[str | None], bool]:
    """Return the predictions in gold's order, and whether they are a cascade's.

    Only a column named as the task, as `predict` writes it, may say "does not apply".
    """
    label_of = dict(zip(answers.ids, unify_labels(answers.cells, task.labels), strict=True))
    is_lower_level = task.parent is not None or None in gold
    is_cascade = (
        is_lower_level and answers.by_task and (answers.from_predict or None in label_of.values())
    )
    needed = [i for i, label in zip(ids, gold, strict=True) if is_cascade or label is not None]
    valid, all_ids = {*task.labels, *([None] if is_cascade else [])}, set(ids)
    cell_of = dict(zip(answers.ids, answers.cells, strict=True))
    missing = [i for i in needed if i not in label_of]
    extra = [i for i in label_of if i not in all_ids]
    unknown = [i for i in needed if i in label_of and label_of[i] not in valid]
    faults = {
        "missing id": missing,
        "extra id": extra,
        "unknown label": [f"{cell_of[i]!r} for id {i}" for i in unknown],
    }
    lines = [
        f"{counted(len(rows), kind)}: {first_few(rows)}" for kind, rows in faults.items() if rows
    ]
    if unknown:
        lines.append(f"the labels are {first_few(task.labels, 20)}")
    if any(means_none(cell_of[i]) for i in unknown):
        lines.append("an empty, NULL or none cell is no label; if it is a class, rename it")
    if {i.lstrip("0") for i in missing} & {i.lstrip("0") for i in extra}:
        lines.append("some ids differ only in leading zeros, which spreadsheets drop")
    elif missing and is_cascade:
        lines.append("a cascade is scored on every row; `predict --task` labels one level alone")
    if lines:
        raise InputError("\n  ".join([f"{answers.name} does not match the gold labels", *lines]))
    if ignored := len(ids) - len(needed):
        note(f"not scoring {counted(ignored, 'row')} where task {task.name} has no gold label")
    scored = set(needed)
    return [label_of[i] if i in scored else None for i in ids], is_cascade
