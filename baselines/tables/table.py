"""The one kind of table that every format is read into: a header, then numbered rows of cells.

A cell is a string, as a text file would hold it. JSON, Parquet and DataFrames may also hold lists
and objects, into which a dotted path leads.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..basics.errors import MAX_TEXT_CHARS, InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import clean, key, unused_name

# How far down a header is looked for, past titles and blank lines.
HEAD_ROWS = 30
# A row with this many known column names is a header. One, such as "comment", may just be data.
SURELY_HEADER = 2
# A JSON field or a dotted path is found only if it occurs within this many records.
RECORDS_NAMING_FIELDS = 10_000

# What Parquet calls the column in which pandas stores an index that has no name.
STORED_INDEX = "__index_level_0__"
# The headings of such an index, and of R's row names.
UNNAMED = ("", STORED_INDEX)

# Added to the error message when a file is not laid out with one post in each row.
OTHER_LAYOUTS = "For votes, tokens, folders and other layouts, see docs/pandas.md."

# Says how much a row of cells looks like the header: the higher, the likelier.
HeaderScore: TypeAlias = Callable[[Sequence[str]], int]
# A row's number in its file, for messages, and its cells.
NumberedRow: TypeAlias = tuple[int, list[Any]]


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


class Table(NamedTuple):
    """A table that is being read. Its rows come lazily, and each is at least as wide as the header.

    `name` and `place` locate a row in messages, as in "posts.csv, line 7". `place` is "line", "row"
    or "record".
    """

    header: list[str]
    rows: Iterator[NumberedRow]
    place: str = "line"
    name: str = ""

    @property
    def keys(self) -> list[str]:
        """The headings, normalised by `key` for comparison."""
        return [key(heading) for heading in self.header]

    def where(self, number: int) -> str:
        """Name a row, as in "posts.csv, line 7"."""
        return f"{self.name}, {self.place} {number}"

    def peek(self, count: int) -> tuple[list[list[Any]], "Table"]:
        """Return the cells of the first rows, and a table that still holds them."""
        head = list(islice(self.rows, count))
        return [cells for _, cells in head], self._replace(rows=chain(head, self.rows))

    def column(self, name: str) -> int:
        """Return the position of the one column with this name."""
        headings = self.keys
        found = headings.count(key(name))
        if found > 1:
            raise InputError(f"{self.name} has {found} columns named {name!r}; rename all but one")
        if not found:
            raise MissingColumnError(f"{self.name} has no column {name!r}. {self.describe()}", name)
        return headings.index(key(name))

    def describe(self) -> str:
        """List the table's columns, for the error message about a missing column."""
        first_row: list[Any] = self.header
        with suppress(InputError):
            _, first_row = next(self.rows, (0, first_row))
        columns = zip(self.header, first_row, strict=False)
        paths = [repr(path) for name, cell in columns for path in _dotted_paths(name, cell)]
        return (
            f"Its columns are {first_few(paths, 12)}. If that is data, put a header row at "
            "the top. Or name the columns with --columns. If the cells are not parted, name the "
            f"separator with --delimiter. {OTHER_LAYOUTS}"
        )

    def by_column(self, rows: Sequence[Sequence[Any]]) -> dict[str, list[str]]:
        """Return these rows' cells by their headings. An index with no name has the heading ""."""
        columns: dict[str, list[str]] = {}
        for place, heading in enumerate(self.header):
            name = unused_name("" if heading == STORED_INDEX else heading, columns)
            columns[name] = [as_flat_cell(cells[place]) for cells in rows]
        return columns

    def text_at(self, row: NumberedRow, place: int) -> str:
        """Return one cell of a row.

        Raise an error unless it is a string within the length limit.
        """
        (number, cells), name = row, self.header[place]
        cell = cells[place]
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
        raise InputError(f"{self.where(number)}: {name!r} {problem}")

    def label_at(self, row: NumberedRow, place: int, is_multi: bool) -> str | tuple[str, ...]:
        """Return the label in one cell of a row.

        A cell may hold a list. With `is_multi`, return all its labels as a tuple. Otherwise, the
        list must hold one label, or be empty for no label.
        """
        (number, cells), name = row, self.header[place]
        cell = cells[place]
        is_list_of_labels = isinstance(cell, list) and all(isinstance(part, str) for part in cell)
        if not is_list_of_labels:
            return clean(self.text_at(row, place))
        if is_multi:
            return tuple(cell)
        if len(set(cell)) > 1:
            raise InputError(
                f"{self.where(number)}: {name!r} holds a list of several labels "
                f"({first_few(cell)}); --multi {name} makes a yes/no task of each. {OTHER_LAYOUTS}"
            )
        return clean(cell[0]) if cell else ""


class UnusableCell(str):
    """A placeholder for a cell that could not be read. It is an error only if its column is used.

    `problem` completes the error message after the column's name, as in "holds lists or objects".
    """

    problem: str

    def __new__(cls, problem: str, shown: str = "") -> "UnusableCell":
        cell = super().__new__(cls, shown)
        cell.problem = problem
        return cell


_NESTED = UnusableCell("holds lists or objects; a dotted path names a part of it")


def as_flat_cell(cell: Any) -> str:
    """Return a string as it is, and a small marker for a list or an object, to save memory."""
    return cell if isinstance(cell, str) else _NESTED


def unreadable(error: Exception) -> UnusableCell:
    """Return the cell for a value that could not be converted, such as a date in year 0."""
    return UnusableCell(f"holds a value that cannot be read ({error})")


def within_limit(text: str) -> str:
    """Return a text as it is, or an unusable cell in place of one that is too long."""
    if len(text) <= MAX_TEXT_CHARS:
        return text
    return UnusableCell(f"is {len(text):,} characters long, and the limit is {MAX_TEXT_CHARS:,}")


def as_cell(value: Any) -> Any:
    """Convert a value to a string as a text file would hold it, and a list to a list of strings.

    Bytes are decoded as UTF-8, which is how Spark and Impala store text in Parquet. Dicts and
    nested lists stay as they are.
    """
    if isinstance(value, str | dict):
        return value if isinstance(value, UnusableCell | dict) else str(value)
    if isinstance(value, bytes):
        try:
            return value.decode("utf-8")
        except UnicodeDecodeError as error:
            return unreadable(error)
    if isinstance(value, list | tuple | np.ndarray):
        parts = [part if isinstance(part, list) else as_cell(part) for part in value]
        # A list of labels must not lose one in silence.
        return next((part for part in parts if isinstance(part, UnusableCell)), parts)
    # Only NaN differs from itself.
    if value is None or value != value:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_blank(cells: Sequence[str]) -> bool:
    """Return True if a row holds nothing but spaces."""
    return not "".join(cells).strip()


def trimmed(cells: Sequence[str]) -> list[str]:
    """Drop the empty cells that spreadsheets leave on the right."""
    kept = list(cells)
    while kept and not kept[-1].strip():
        kept.pop()
    return kept


def score_by_names(names: Iterable[str]) -> HeaderScore:
    """Return a function that counts how many of these column names a row of cells holds.

    `find_header` uses such a function to tell the header from the other rows.
    """
    known_names = set(map(key, names))
    return lambda cells: len(known_names.intersection(map(key, cells)))


def find_header(name: str, rows: Sequence[Sequence[str]], score: HeaderScore) -> int | None:
    """Return the position of the header among a file's first rows, or None if all are blank.

    The header is the first row that holds anything, unless a later row scores higher and the
    rows above that one look like a title.
    """
    widths = [len(trimmed(cells)) for cells in rows]
    filled = [position for position, width in enumerate(widths) if width > 0]
    if not filled:
        return None
    first, likeliest = filled[0], max(filled, key=lambda position: score(rows[position]))
    if likeliest == first:
        return first
    above, width = widths[first:likeliest], widths[likeliest]
    # A table of one column is as narrow as a title, so there only a single line counts as one.
    is_under_title = min(above) < width or (width == 1 and len(above) == 1)
    if not is_under_title and score(rows[likeliest]) < SURELY_HEADER:
        return first
    note(f"{name}: skipped {counted(filled.index(likeliest), 'title line')} above the table")
    return likeliest


def with_paths(table: Table, names: Iterable[str]) -> Table:
    """Add a column for each dotted path, such as `data.text`, that leads into a nested cell."""
    columns = table.keys
    paths = {}
    for name in names:
        column, *steps = map(key, name.split("."))
        if steps and column in columns and key(name) not in columns:
            place = columns.index(column)
            head, table = table.peek(RECORDS_NAMING_FIELDS)
            if any(_follow(cells[place], steps) is not None for cells in head):
                paths[name] = place, steps
    if not paths:
        return table

    def extended(cells: list[Any]) -> list[Any]:
        found = [as_cell(_follow(cells[place], steps)) for place, steps in paths.values()]
        return cells[: len(columns)] + found

    rows = ((number, extended(cells)) for number, cells in table.rows)
    return table._replace(header=[*table.header, *paths], rows=rows)


def _follow(value: Any, steps: Sequence[str]) -> Any:
    """Follow a path of field names and list positions into a value.

    Return None if it ends early.
    """
    for step in steps:
        if isinstance(value, dict):
            value = next((value[field] for field in value if key(str(field)) == step), None)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif not isinstance(value, UnusableCell):
            return None
    return value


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
