"""Cells that may be numbers, lists or objects, as in JSON and Parquet, and paths into them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._base.limits import MAX_TEXT_CHARS
from ..._base.spelling import key
from .grid import Grid, NumberedRow

# How far down a field of JSON, or a dotted path, must first occur.
RECORDS_NAMING_FIELDS = 10_000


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


def with_paths(grid: Grid, names: Iterable[str]) -> Grid:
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


def _rows_with_paths(grid: Grid, paths: Sequence[_Path]) -> Iterator[NumberedRow]:
    """Yield each row with one more cell for each path."""
    width = len(grid.header)
    for number, cells in grid.rows:
        found = [as_cell(path.follow(cells)) for path in paths]
        yield number, [*cells[:width], *found]
