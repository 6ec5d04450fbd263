"""Lining a file's labels up with rows, by id or else by position."""

from collections.abc import Collection, Sequence

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note, warn
from ..._base.spelling import text_key
from ..records import Rows
from .label_files import Answers
from .row_names import are_numbered_from

_IDS_ADVICE = "Otherwise it needs two columns, id and label; --id names a column of ids."


class MismatchError(InputError):
    """A file is not about the rows that it is held against."""


def row_ids(
    answers: Answers, rows: Rows, needed: Sequence[str], *, is_gold_file: bool = False
) -> list[str]:
    """Return the id of the row that each answer is for. The `needed` rows must have an answer.

    `is_gold_file` says that the answers stand beside the gold labels, where no join is in doubt.
    """
    by_row_names = _by_row_names(answers, rows, needed)
    if by_row_names is not None:
        return by_row_names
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
    elif missing and extra and list(ids) == [str(number) for number in range(len(ids))]:
        faults.append("its ids are row numbers, such as pandas writes unless given index=False")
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


def _by_row_names(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str] | None:
    """Join through an unnamed pandas index or R's row names. Return None if they do not fit.

    A file's row names may be gold's ids or gold's row names, and its ids may be gold's row names.
    """
    written = answers.ids or answers.row_names
    if written is None:
        return None
    are_ids_or_numbers = set(written) <= {*_ids_in_file(rows), *rows.aliases}
    are_golds_names = all(name in rows.row_names for name in written)
    gold_is_numbered = are_numbered_from(0, _ids_in_file(rows))
    # Row numbers fit by chance, so gold's row names are better evidence than they are.
    prefers_names = gold_is_numbered and answers.row_names is not None
    if are_golds_names and (prefers_names or not are_ids_or_numbers):
        ids = [rows.row_names[name] for name in written]
        is_doubtful = answers.row_names is not None and are_numbered_from(1, written)
    elif answers.ids is None and not id_faults(written, rows, needed):
        ids, is_doubtful = written, gold_is_numbered
    else:
        return None
    if _first_other_text(answers, rows, ids) is not None:
        return None
    is_in_gold_order = ids in (_ids_in_file(rows), rows.ids, list(needed))
    if is_doubtful and not is_in_gold_order:
        warn(
            f"{answers.name} is joined to gold by its row names, which are in another order. If "
            "its rows are in gold's order, save it without row names or an index."
        )
    return ids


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
    number = _first_other_text(answers, rows, ids)
    if number is not None:
        raise MismatchError(
            f"{answers.name} has no column of ids, and its text in data row {number} is "
            f"not gold's. Keep the rows in gold's order. {_IDS_ADVICE}"
        )


def _first_other_text(answers: Answers, rows: Rows, ids: list[str]) -> int | None:
    """Return the first data row, from 1, whose text differs from that of gold's row with its id."""
    if answers.texts is None:
        return None
    gold_texts = dict(zip(rows.ids, map(text_key, rows.texts), strict=True))
    for number, (identifier, text) in enumerate(zip(ids, answers.texts, strict=True), start=1):
        gold_text = gold_texts.get(identifier)
        if text.strip() and gold_text and gold_text != text_key(text):
            return number
    return None
