"""Lining a file's labels up with rows: by id if both sides have ids, and otherwise by position."""

from collections.abc import Collection, Sequence

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note
from ..._base.spelling import clean
from ..fingerprints import fingerprint
from ..records import Rows
from .grid import UNNAMED
from .label_files import Answers

_IDS_ADVICE = "Otherwise both files need ids; --id names their column."


class MismatchError(InputError):
    """A file is not about the rows that it is held against."""


def row_ids(
    answers: Answers, rows: Rows, needed: Sequence[str], *, is_gold_file: bool = False
) -> list[str]:
    """Return the id of the row that each answer is for. The `needed` rows must have an answer.

    `is_gold_file` says that the answers stand beside the gold labels, where no join is in doubt.
    """
    if answers.ids is not None and _both_have_ids(answers, answers.ids, rows):
        ids = answers.ids
    else:
        ids = _by_position(answers, rows, needed)
        if not is_gold_file:
            _refuse_contrary_index(answers, rows, ids)
            note(f"{answers.name}: its labels are joined to the rows by position, for want of ids")
    _require_same_texts(answers, rows, ids)
    return ids


def id_faults(ids: Collection[str], rows: Rows, needed: Sequence[str]) -> list[str]:
    """Describe the needed rows that these ids lack, and the ids that belong to no row."""
    given, known = set(ids), set(rows.ids_in_file)
    missing = [identifier for identifier in needed if identifier not in given]
    extra = [identifier for identifier in ids if identifier not in known]
    faults = []
    if missing:
        faults.append(f"{counted(len(missing), 'missing id')}: {first_few(missing)}")
    if extra:
        faults.append(f"{counted(len(extra), 'extra id')}: {first_few(extra)}")
    if _without_leading_zeros(missing) & _without_leading_zeros(extra):
        faults.append("some ids differ only in leading zeros, which spreadsheets drop")
    elif missing and extra and _count_from(0, list(ids)):
        faults.append("its ids are row numbers; without them, it is joined by position")
    return faults


def _both_have_ids(answers: Answers, ids: list[str], rows: Rows) -> bool:
    """A table with no ids has its row numbers from 0 instead, as `folds` and `predict` write."""
    if rows.has_ids:
        # `predict` writes fingerprints beside the numbers that it makes up.
        return not (answers.is_from_table_without_ids and _count_from(0, ids))
    return not _count_from(1, ids) and not set(ids).isdisjoint(rows.ids_in_file)


def _count_from(start: int, ids: Sequence[str]) -> bool:
    return all(identifier == str(number) for number, identifier in enumerate(ids, start))


def _without_leading_zeros(ids: Sequence[str]) -> set[str]:
    return {identifier.lstrip("0") for identifier in ids}


def _by_position(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str]:
    """Match the answers with all of the file's rows, the labelled ones or the needed ones."""
    choices = [rows.ids_in_file, rows.ids, list(needed)]
    for ids in choices:
        if len(ids) == len(answers.cells):
            return ids
    sizes = " or ".join(dict.fromkeys(f"{len(ids):,}" for ids in choices))
    raise MismatchError(
        f"{answers.name} has {counted(len(answers.cells), 'label')}, but joining by position "
        f"needs one for each of {sizes} rows. {_IDS_ADVICE}"
    )


def _refuse_contrary_index(answers: Answers, rows: Rows, ids: list[str]) -> None:
    """Refuse a column with no heading that holds gold's index, or its ids, in another order."""
    index = answers.index or answers.ids
    if not index or answers.fingerprints or _count_from(0, index) or _count_from(1, index):
        return
    in_gold = [ids]
    for heading in rows.columns.keys() & UNNAMED:
        entry_of = dict(zip(rows.ids, rows.columns[heading], strict=True))
        # A row with no label was left out, and its entry with it.
        pairs = zip(ids, index, strict=True)
        in_gold.append([clean(str(entry_of.get(row_id, entry))) for row_id, entry in pairs])
    if index not in in_gold and any(set(index) >= set(entries) for entries in in_gold):
        raise MismatchError(
            f"{answers.name} has gold's ids or index in another order, but in one of the files "
            "that column has no heading. To join by it, head it `id`; to join by position, "
            "remove it."
        )


def _require_same_texts(answers: Answers, rows: Rows, ids: list[str]) -> None:
    """Refuse a file whose texts, or their fingerprints, are not those of the rows that it joins."""
    if answers.fingerprints is None:
        return
    text_of = dict(zip(rows.ids, rows.texts, strict=True))
    for number, (identifier, found) in enumerate(zip(ids, answers.fingerprints, strict=True), 1):
        expected = fingerprint(text_of.get(identifier, ""))
        if found and expected and found != expected:
            raise MismatchError(
                f"{answers.name}: its text in data row {number} is not that of gold's row with "
                f"the id {identifier}. Keep the rows in gold's order. {_IDS_ADVICE} If the texts "
                "were changed on purpose, remove their column."
            )
