"""Row names: pandas' index when it has no name, and what R writes before each row.

They may be ids, or only what is left of an earlier table's numbering. So they join two files only
where they fit, and they never become the ids of a run.
"""

from collections.abc import Sequence
from typing import Any

from ..._base.spelling import clean
from .grid import Grid

# What Parquet calls the column in which pandas stores an index that has no name.
STORED_INDEX = "__index_level_0__"


def row_name_column(header: Sequence[str]) -> int | None:
    """Return the position of the column of row names: the first, if it has no heading."""
    if len(header) > 1 and not header[0].strip():
        return 0
    return header.index(STORED_INDEX) if STORED_INDEX in header else None


def row_name(grid: Grid, place: int | None, number: int, cells: Sequence[Any]) -> str | None:
    """Return a row's name, from its cell at `place` or else from the table's index, if any."""
    if place is not None:
        return clean(str(cells[place]))
    if grid.index_entry is not None:
        return clean(grid.index_entry(number))
    return None


def usable_row_names(names: Sequence[str | None]) -> list[str] | None:
    """Return the names if they tell the rows apart, and say more than the row numbers from 0 do."""
    filled = [name for name in names if name]
    if len(set(filled)) < len(names) or are_numbered_from(0, filled):
        return None
    return filled


def are_numbered_from(start: int, names: Sequence[str]) -> bool:
    """Tell whether the names merely count the rows, as pandas does from 0 and R from 1."""
    return all(name == str(number) for number, name in enumerate(names, start))
