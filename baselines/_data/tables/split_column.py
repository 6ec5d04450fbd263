"""A column that puts each row in the training, the development or the test set."""

import shlex
from collections.abc import Mapping, Sequence

from ..._base.errors import InputError, first_few
from ..._base.spelling import key

_PART_OF_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# A column with more different values than this is no split, even if "train" is one of them.
_MOST_VALUES = 10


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
