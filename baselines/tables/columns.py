"""Finding a table's columns of texts, labels, ids and splits, and reading their cells."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import warn
from ..basics.spelling import clean, key
from .table import OTHER_LAYOUTS, Table, UnusableCell, within_limit
from .table_file import TableFile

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


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


def find_column(file: TableFile, table: Table, name: str) -> int:
    """Return the position of the one column with this name."""
    places = [place for place, cell in enumerate(table.header) if key(cell) == key(name)]
    if len(places) > 1:
        raise InputError(
            f"{file.name} has {len(places)} columns named {name!r}; rename all but one"
        )
    if not places:
        raise MissingColumnError(
            f"{file.name} has no column {name!r}. {found_columns(table)}", name
        )
    return places[0]


def found_columns(table: Table) -> str:
    """Show what a table does have, for the message about a column that it lacks."""
    first_row: list[Any] = table.header
    with suppress(InputError):
        _, first_row = next(table.rows, (0, first_row))
    columns = zip(table.header, first_row, strict=False)
    paths = [repr(path) for name, cell in columns for path in _dotted_paths(name, cell)]
    return (
        f"Its columns are {first_few(paths, 12)}. If that is data, name the columns with "
        "--columns, or put a header row at the top. If the cells are not parted, name the "
        f"separator with --delimiter. {OTHER_LAYOUTS}"
    )


def _dotted_paths(name: str, value: Any, depth: int = 8) -> list[str]:
    """Return the paths to the values inside a cell of the column `name`."""
    # A path into a longer list, such as one of votes, would read only its first entry.
    if isinstance(value, list) and len(value) == 1 and not isinstance(value[0], str):
        value = {"0": value[0]}
    if not isinstance(value, dict) or not value or depth == 0:
        return [name]
    return [
        path
        for field, content in value.items()
        for path in _dotted_paths(f"{name}.{field}", content, depth - 1)
    ]


def usual_text_column(table: Table) -> str | None:
    """Return "text", or else the only column that is named as texts are."""
    found = [name for name in TEXT_NAMES if name in map(key, table.header)]
    if "text" in found:
        return "text"
    return found[0] if len(found) == 1 else None


def plain_cell(file: TableFile, table: Table, number: int, cells: list[Any], place: int) -> str:
    """Return the cell at `place` in row `number`, refusing all but a string of a sane length."""
    cell, name = cells[place], table.header[place]
    if isinstance(cell, str):
        cell = within_limit(cell)
        if not isinstance(cell, UnusableCell):
            return cell
        problem = cell.problem
    else:
        paths = _dotted_paths(name, cell)
        problem = "holds a list, an object or several values, not one value"
        if paths != [name]:
            problem += f"; a dotted path names a part of it: {first_few(paths)}"
        problem += f". {OTHER_LAYOUTS}"
    raise InputError(f"{file.name}, {table.place} {number}: {name!r} {problem}")


def label_cell(
    file: TableFile, table: Table, number: int, cells: list[Any], place: int, is_multi: bool
) -> str | tuple[str, ...]:
    """Return the label at `place` in row `number`, or with `is_multi` all that a list holds.

    Otherwise a list of one label is that label, and an empty list is no label.
    """
    cell = cells[place]
    is_list_of_labels = isinstance(cell, list) and all(isinstance(label, str) for label in cell)
    if not is_list_of_labels:
        return clean(plain_cell(file, table, number, cells, place))
    if is_multi:
        return tuple(cell)
    if len(set(cell)) > 1:
        name = table.header[place]
        raise InputError(
            f"{file.name}, {table.place} {number}: {name!r} holds a list of several labels "
            f"({first_few(cell)}); --multi {name} makes a yes/no task of each. {OTHER_LAYOUTS}"
        )
    return clean(cell[0]) if cell else ""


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
