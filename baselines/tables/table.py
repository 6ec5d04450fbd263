"""What every file format is read into: a header, then numbered rows of cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..basics.errors import MAX_TEXT_CHARS, InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import key

_PAGE = "docs/pandas.md"

VOTES_IN_ROWS = f"{_PAGE}#a-row-for-each-annotator"
VOTES_IN_A_LIST = f"{_PAGE}#a-list-of-votes"
ONE_HOT = f"{_PAGE}#one-hot-columns"
KEYED_BY_ID = f"{_PAGE}#json-keyed-by-id"
TOKENS = f"{_PAGE}#lists-of-tokens"
FOLDER = f"{_PAGE}#a-folder-of-text-files"
SEVERAL_TABLES = f"{_PAGE}#a-zip-of-several-tables"

# How far down a header is looked for, past titles and blank lines.
HEAD_ROWS = 30
# One known name may be a cell of data, such as the word "comment". Two are a header.
SURELY_HEADER = 2

# Says how much a row of cells looks like the header: the higher, the likelier.
HeaderScore: TypeAlias = Callable[[Sequence[str]], int]
# A row's number in its file, for messages, and its cells.
NumberedRow: TypeAlias = tuple[int, list[Any]]

# What Parquet calls the column in which pandas stores an index that has no name.
STORED_INDEX = "__index_level_0__"
# The headings of such an index, and of R's row names.
UNNAMED = ("", STORED_INDEX)

# How far down a field of JSON, or a dotted path, must first occur.
RECORDS_NAMING_FIELDS = 10_000


class Table(NamedTuple):
    """A table that is being read. Its rows come lazily, and each is at least as wide as the header.

    `place` is the word that messages put before a row's number: "line", "row" or "record".
    """

    header: list[str]
    rows: Iterator[NumberedRow]
    place: str = "line"

    def peek(self, count: int) -> tuple[list[list[Any]], "Table"]:
        """Return the cells of the first rows, and a grid that still holds them."""
        head = list(islice(self.rows, count))
        return [cells for _, cells in head], self._replace(rows=chain(head, self.rows))


class BadRows:
    """Refuses a file at its first malformed row or, with `skip`, keeps a list of such rows."""

    def __init__(self, name: str, *, skip: bool) -> None:
        self.name = name
        self._may_skip = skip
        self._skipped: list[int] = []

    def reject(self, number: int, problem: str, place: str = "line") -> None:
        """Raise an error about this row or, if rows may be skipped, remember its number."""
        if not self._may_skip:
            raise InputError(
                f"{self.name}, {place} {number}: {problem} --skip-bad-rows leaves such rows out."
            )
        self._skipped.append(number)

    def reported_after(self, grid: Table) -> Iterator[NumberedRow]:
        """Pass a grid's rows on, and then warn of those that were skipped, if there were any."""
        yield from grid.rows
        if self._skipped:
            rows = counted(len(self._skipped), "malformed row")
            warn(f"{self.name}: skipped {rows} ({grid.place} {first_few(self._skipped, 10)})")


def score_by_names(names: Iterable[str]) -> HeaderScore:
    """Return a header score that counts how many of these column names a row holds."""
    known_names = {key(name) for name in names}

    def count_known_names(cells: Sequence[str]) -> int:
        return len(known_names & {key(cell) for cell in cells})

    return count_known_names


def is_blank(cells: Sequence[str]) -> bool:
    """Tell whether a row holds nothing but spaces."""
    return not "".join(cells).strip()


def trimmed(cells: Sequence[str]) -> list[str]:
    """Drop the empty cells that spreadsheets leave on the right."""
    kept = list(cells)
    while kept and not kept[-1].strip():
        kept.pop()
    return kept


def find_header(name: str, rows: Sequence[Sequence[str]], score: HeaderScore) -> int | None:
    """Return the position of the header among a file's first rows, or None if all are blank.

    The header is the first row that holds anything, unless a later row scores higher and the
    rows above that one look like a title.
    """
    widths = [len(trimmed(cells)) for cells in rows]
    filled = [position for position, width in enumerate(widths) if width > 0]
    if not filled:
        return None
    first = filled[0]
    likeliest = max(filled, key=lambda position: score(rows[position]))
    if likeliest == first:
        return first
    is_sure = score(rows[likeliest]) >= SURELY_HEADER
    if not is_sure and not _look_like_title(widths[first:likeliest], widths[likeliest]):
        return first
    note(f"{name}: skipped {counted(filled.index(likeliest), 'title line')} above the table")
    return likeliest


def _look_like_title(widths_above: Sequence[int], table_width: int) -> bool:
    """Tell whether rows of these widths are a title, and not the first rows of the table."""
    if min(widths_above) < table_width:
        return True
    # A table of one column is as narrow as a title, so there only a single line counts as one.
    return table_width == 1 and len(widths_above) == 1


class UnusableCell(str):
    """Stands for a cell that could not be read. It stops a file only if its column is used.

    `problem` ends the sentence of that error, which starts with the column's name.
    """

    problem: str

    def __new__(cls, problem: str, shown: str = "") -> "UnusableCell":
        cell = super().__new__(cls, shown)
        cell.problem = problem
        return cell


def unreadable(error: Exception) -> UnusableCell:
    """Return the cell for a value that a library failed to convert, such as a date in year 0."""
    return UnusableCell(f"holds a value that cannot be read ({error})")


def length_problem(text: str | bytes) -> str:
    """Say how far a text is over the limit."""
    return f"is {len(text):,} characters long, and the limit is {MAX_TEXT_CHARS:,}"


def as_cell(value: Any) -> Any:
    """Return a single value as a text file would hold it, and a list as a list of those.

    Objects, bytes and lists inside lists stay as they are.
    """
    if isinstance(value, str):
        return value if isinstance(value, UnusableCell) else str(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple | np.ndarray):
        parts = [part if isinstance(part, dict | list) else as_cell(part) for part in value]
        # A list of labels must not lose one in silence.
        return next((part for part in parts if isinstance(part, UnusableCell)), parts)
    if isinstance(value, dict | bytes):
        return value
    # Only NaN differs from itself.
    is_missing = value is None or value != value
    return "" if is_missing else str(value)


class _Path(NamedTuple):
    """A dotted path: the position of its column, and the fields or list places inside the cell."""

    column: int
    steps: list[str]

    def follow(self, cells: Sequence[Any]) -> Any:
        """Return the value that the path leads to in this row, or None if it leads nowhere."""
        value = cells[self.column]
        for step in self.steps:
            value = _part_of(value, step)
        return value


def _part_of(value: Any, step: str) -> Any:
    """Return an object's field of this name, or a list's entry of this number, or else None."""
    if isinstance(value, UnusableCell):
        return value
    if isinstance(value, dict):
        for field, content in value.items():
            if key(str(field)) == step:
                return content
    if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        return value[int(step)]
    return None


def with_paths(grid: Table, names: Iterable[str]) -> Table:
    """Add a column for each name, such as `data.text`, that leads into a nested cell."""
    columns = [key(name) for name in grid.header]
    paths = {}
    for name in names:
        column, *steps = map(key, name.split("."))
        if not steps or key(name) in columns or column not in columns:
            continue
        path = _Path(columns.index(column), steps)
        head, grid = grid.peek(RECORDS_NAMING_FIELDS)
        if any(path.follow(cells) is not None for cells in head):
            paths[name] = path
    if not paths:
        return grid
    rows = _rows_with_paths(grid, list(paths.values()))
    return grid._replace(header=[*grid.header, *paths], rows=rows)


def _rows_with_paths(grid: Table, paths: Sequence[_Path]) -> Iterator[NumberedRow]:
    """Yield each row with one more cell for each path."""
    width = len(grid.header)
    for number, cells in grid.rows:
        found = [as_cell(path.follow(cells)) for path in paths]
        yield number, [*cells[:width], *found]
