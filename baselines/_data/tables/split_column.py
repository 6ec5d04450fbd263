"""A column that puts each row in the training, the development or the test set."""

import shlex
from collections.abc import Collection, Iterable, Iterator

from ..._base.errors import InputError, first_few
from ..._base.notes import warn
from ..._base.spelling import key
from .grid import HEAD_ROWS, Grid, NumberedRow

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
            f"{where} {found}, but --split-column needs train, dev or test in each row; "
            "rename its values in the file"
        )
    return part


def watch_for_splits(name: str, grid: Grid, used: Collection[int | None]) -> Grid:
    """Return the same grid, which warns after its last row of a column that looks like a split.

    `name` is the file's, and `used` holds the positions of the columns that have another role.
    """
    first_rows, grid = grid.peek(HEAD_ROWS)
    candidates = [
        place
        for place in range(len(grid.header))
        if place not in used and any(_is_split_word(cells[place]) for cells in first_rows)
    ]
    return grid._replace(rows=_watched_rows(name, grid, candidates)) if candidates else grid


def _is_split_word(cell: object) -> bool:
    return isinstance(cell, str) and key(cell) in _PART_OF_WORD


def _watched_rows(name: str, grid: Grid, candidates: list[int]) -> Iterator[NumberedRow]:
    # Every row counts, since the test rows usually come last.
    values: dict[int, set[str]] = {place: set() for place in candidates}
    for number, cells in grid.rows:
        for place, seen in values.items():
            if len(seen) <= _MOST_VALUES:
                seen.add(str(cells[place]))
        yield number, cells
    for place, seen in values.items():
        warn_if_split(name, grid.header[place], seen)


def warn_if_split(name: str, column: str, cells: Iterable[object]) -> None:
    """Warn if a column of the file `name` marks some rows as train and others as dev or test."""
    values = set(map(str, cells))
    if len(values) > _MOST_VALUES:
        return
    words = sorted(filter(_is_split_word, values))
    parts = {_PART_OF_WORD[key(word)] for word in words}
    if "train" in parts and len(parts) > 1:
        warn(
            f"{name}: the column {column!r} looks like a split ({first_few(words)}), but all rows "
            f"are read as one set. To follow it, give --split-column {shlex.quote(column)}"
        )
