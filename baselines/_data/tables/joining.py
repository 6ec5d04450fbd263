"""Lining a file's labels up with rows, by id or else by position."""

from collections.abc import Sequence
from typing import NamedTuple

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note, warn
from ..._base.spelling import key, text_key
from ..._taxonomy import Task
from ..._taxonomy.labels import BLANK_BELOW
from ..records import Rows
from .label_files import Answers


class MismatchError(InputError):
    """A file is not about the rows that it is held against."""


class Joined(NamedTuple):
    """A label for each row, None where the file has no valid one, and whether it had them all."""

    labels: list[str | None]
    is_complete: bool


def row_ids(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str]:
    """Say which row each answer is for. The `needed` rows are those that must have one."""
    if answers.ids is None:
        return _by_position(answers, rows, needed)
    own, listed = answers.ids, set(rows.listed or rows.ids)
    if not all(identifier in rows.aliases for identifier in own):
        return own
    aliased = [rows.aliases[identifier] for identifier in own]
    if own == aliased or own == list(rows.aliases) or not set(needed) <= set(own) <= listed:
        return aliased
    if set(needed) <= set(aliased):
        warn(f"{answers.name}: its ids are read as row numbers; --id names gold's column of ids")
    return own


def _by_position(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str]:
    choices = [rows.listed or rows.ids, rows.ids, list(needed)]
    ids = next((own for own in choices if len(own) == len(answers.cells)), None)
    way_out = "Otherwise it needs two columns, id and label; --id names a column of ids."
    if ids is None:
        sizes = " or ".join(dict.fromkeys(f"{len(own):,}" for own in choices))
        raise MismatchError(
            f"{answers.name} has no column of ids and {counted(len(answers.cells), 'label')}, but "
            f"joining by position needs one for each of {sizes} rows. {way_out}"
        )
    text_of = dict(zip(rows.ids, map(text_key, rows.texts), strict=True))
    for place, text in enumerate(answers.texts or ()):
        if text.strip() and text_of.get(ids[place]) and text_of[ids[place]] != text_key(text):
            raise MismatchError(
                f"{answers.name} has no column of ids, and its text in data row {place + 1} is "
                f"not gold's. Keep the rows in gold's order. {way_out}"
            )
    note(f"{answers.name} has no ids, so its labels are joined to the rows by position")
    return ids


def join(
    answers: Answers,
    labels: Sequence[str | None],
    rows: Rows,
    needed: Sequence[str],
    task: Task,
    *,
    may_stop: bool,
) -> Joined:
    """Put `labels`, which were read from the answers' cells, into the order of the rows."""
    ids = row_ids(answers, rows, needed)
    label_of, cell_of = (
        dict(zip(ids, labels, strict=True)),
        dict(zip(ids, answers.cells, strict=True)),
    )
    valid, listed = {*task.labels, *([None] if may_stop else [])}, set(rows.listed or rows.ids)
    missing = [i for i in needed if i not in label_of]
    extra = [i for i in label_of if i not in listed]
    unknown = [i for i in needed if i in label_of and label_of[i] not in valid]
    faults = {
        "missing id": missing,
        "extra id": extra,
        "unknown label": [f"{cell_of[i]!r} for id {i}" for i in unknown],
    }
    lines = [f"{counted(len(own), kind)}: {first_few(own)}" for kind, own in faults.items() if own]
    if unknown:
        lines += [
            f"the labels are {first_few(task.labels, 20)}",
            _remedy(cell_of[unknown[0]], task),
        ]
    if {i.lstrip("0") for i in missing} & {i.lstrip("0") for i in extra}:
        lines.append("some ids differ only in leading zeros, which spreadsheets drop")
    elif missing and may_stop:
        lines.append("a cascade is scored on every row; `predict --task` labels one level alone")
    if lines:
        error = MismatchError if missing or extra else InputError
        raise error("\n  ".join([f"{answers.name} does not match the gold labels", *lines]))
    usable = {i: label for i, label in label_of.items() if label in valid}
    return Joined([usable.get(i) for i in rows.ids], all(i in usable for i in rows.ids))


def _remedy(cell: object, task: Task) -> str:
    if key(str(cell)) in BLANK_BELOW:
        return f"an empty or NULL cell is no label; --map {cell}=LABEL gives it one"
    example = ",".join(f"{n}={label}" for n, label in enumerate(task.labels[:3]))
    return (
        f"--map OLD=NEW renames labels, as in --map '{example}', and --cut 0.5 turns "
        "probabilities into 0 and 1 first"
    )
