"""Telling which of a table's columns hold the texts, the ids and the names of splits."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import warn
from ..basics.spelling import key
from .table import Table

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")

# How a spreadsheet writes a long id whose last digits it has lost.
_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+\d\d")

_PART_OF_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# A column with more different values than this is no split, even if "train" is one of them.
_MOST_VALUES = 10


def usual_text_column(table: Table) -> str | None:
    """Return "text", or else the only column that is named as texts are."""
    headings = table.keys
    found = [name for name in TEXT_NAMES if name in headings]
    if "text" in found:
        return "text"
    return found[0] if len(found) == 1 else None


def id_fault(ids: Sequence[str]) -> str | None:
    """Say why these ids do not tell rows apart, if they do not."""
    if "" in ids:
        rows = [place for place, identifier in enumerate(ids, start=1) if not identifier]
        return f"has no id in {counted(len(rows), 'row')} (data row {first_few(rows)})"
    repeated = [repr(identifier) for identifier, uses in Counter(ids).items() if uses > 1]
    if repeated:
        return f"repeats {counted(len(repeated), 'id')}: {first_few(repeated)}"
    return None


def require_joinable(name: str, ids: Sequence[str]) -> None:
    """Refuse empty and repeated ids."""
    fault = id_fault(ids)
    if fault:
        raise InputError(f"{name} {fault}")


def warn_if_rounded(name: str, ids: Iterable[str]) -> bool:
    """Warn of the first id whose last digits a spreadsheet has lost, and say if there was one."""
    for rounded in filter(_ROUNDED.fullmatch, ids):
        warn(
            f"{name} has ids such as {rounded}, which a spreadsheet has rounded. "
            "To keep every digit, import the original file with its ids as text."
        )
        return True
    return False


def likely_id_column(names: Sequence[str]) -> int | None:
    """Return the position of the ids in a table that has no column "id", if its names show it.

    It is the first column if its name ends in "id", or else the only one named like post_id.
    """
    if names and key(names[0]).endswith("id"):
        return 0
    places = [place for place, name in enumerate(names) if re.search(r"[\W_]id$", key(name))]
    return places[0] if len(places) == 1 else None


def part_named(cell: str, where: str) -> str:
    """Return "train", "dev" or "test" for a cell of the split column. `where` starts the error."""
    part = _PART_OF_WORD.get(key(cell))
    if part is None:
        found = f"holds {first_few([repr(cell)])}" if cell.strip() else "is empty"
        raise InputError(
            f"{where} {found}, but a split column needs train, dev or test in each row. Rename "
            "its values in the file, or read all the rows as one set with --split-column none"
        )
    return part


def names_a_part(cell: object) -> bool:
    """Tell whether a cell is a word such as "train" or "validation"."""
    return isinstance(cell, str) and key(cell) in _PART_OF_WORD


def evident_split_column(name: str, columns: Mapping[str, Sequence[object]]) -> str | None:
    """Return the column of the file `name` that marks some rows train, and others dev or test."""
    found = []
    for heading, cells in columns.items():
        values = set(map(str, cells))
        if len(values) <= _MOST_VALUES:
            parts = {_PART_OF_WORD[key(word)] for word in filter(names_a_part, values)}
            if "train" in parts and len(parts) > 1:
                found.append(heading)
    if len(found) > 1:
        raise InputError(
            f"{name} has several split columns ({first_few(found)}). Choose one, as with "
            f"--split-column {shlex.quote(found[0])}, or give --split-column none"
        )
    return found[0] if found else None
