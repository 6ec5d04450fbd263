"""Lining a file's labels up with rows, by id or else by position."""

from collections.abc import Collection, Sequence

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note, warn
from ..._base.spelling import text_key
from ..records import Rows
from .label_files import Answers

_IDS_ADVICE = "Otherwise it needs two columns, id and label; --id names a column of ids."


class MismatchError(InputError):
    """A file is not about the rows that it is held against."""


def row_ids(
    answers: Answers, rows: Rows, needed: Sequence[str], *, is_gold_file: bool = False
) -> list[str]:
    """Return the id of the row that each answer is for. The `needed` rows must have an answer.

    `is_gold_file` says that the answers stand beside the gold labels, where no join is in doubt.
    """
    if answers.ids is None:
        ids = _by_position(answers, rows, needed)
        if not is_gold_file:
            note(f"{answers.name} has no ids, so its labels are joined to the rows by position")
        return ids
    if all(identifier in rows.aliases for identifier in answers.ids):
        return _as_ids_or_row_numbers(answers.name, answers.ids, rows, needed)
    return answers.ids


def id_faults(ids: Collection[str], rows: Rows, needed: Sequence[str]) -> list[str]:
    """Describe the needed rows that these ids lack, and the ids that belong to no row."""
    given, known = set(ids), set(_ids_in_file(rows))
    missing = [identifier for identifier in needed if identifier not in given]
    extra = [identifier for identifier in ids if identifier not in known]
    faults = []
    if missing:
        faults.append(f"{counted(len(missing), 'missing id')}: {first_few(missing)}")
    if extra:
        faults.append(f"{counted(len(extra), 'extra id')}: {first_few(extra)}")
    if _without_leading_zeros(missing) & _without_leading_zeros(extra):
        faults.append("some ids differ only in leading zeros, which spreadsheets drop")
    return faults


def _ids_in_file(rows: Rows) -> list[str]:
    """Return every id of the gold file, those of the rows that have no label included."""
    return rows.listed or rows.ids


def _without_leading_zeros(ids: Sequence[str]) -> set[str]:
    return {identifier.lstrip("0") for identifier in ids}


def _as_ids_or_row_numbers(
    file_name: str, written: list[str], rows: Rows, needed: Sequence[str]
) -> list[str]:
    """Read numbers that may be ids from a column such as post_id, or else row numbers from 0."""
    of_row_numbers = [rows.aliases[number] for number in written]
    if id_faults(written, rows, needed):
        return of_row_numbers
    is_in_gold_order = written in (_ids_in_file(rows), list(needed))
    if is_in_gold_order or written == of_row_numbers or id_faults(of_row_numbers, rows, needed):
        return written
    warn(
        f"{file_name}: its ids could be gold's ids or its row numbers, and are read as row "
        "numbers. If they are gold's ids, name their column with --id."
    )
    return of_row_numbers


def _by_position(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str]:
    """Match the answers with all of the file's rows, the labelled ones or the needed ones."""
    choices = [_ids_in_file(rows), rows.ids, list(needed)]
    for ids in choices:
        if len(ids) == len(answers.cells):
            _require_same_texts(answers, rows, ids)
            return ids
    sizes = " or ".join(dict.fromkeys(f"{len(ids):,}" for ids in choices))
    raise MismatchError(
        f"{answers.name} has no column of ids and {counted(len(answers.cells), 'label')}, but "
        f"joining by position needs one for each of {sizes} rows. {_IDS_ADVICE}"
    )


def _require_same_texts(answers: Answers, rows: Rows, ids: list[str]) -> None:
    """Refuse a file whose texts show that its rows are in another order than gold's."""
    if answers.texts is None:
        return
    gold_texts = dict(zip(rows.ids, map(text_key, rows.texts), strict=True))
    for number, (identifier, text) in enumerate(zip(ids, answers.texts, strict=True), start=1):
        gold_text = gold_texts.get(identifier)
        if text.strip() and gold_text and gold_text != text_key(text):
            raise MismatchError(
                f"{answers.name} has no column of ids, and its text in data row {number} is "
                f"not gold's. Keep the rows in gold's order. {_IDS_ADVICE}"
            )
