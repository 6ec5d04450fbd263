"""A pandas DataFrame as a table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .cells import as_cell, unreadable
from .grid import STORED_INDEX, Grid

if TYPE_CHECKING:
    import pandas as pd

_BATCH_ROWS = 1000


def read_frame(frame: "pd.DataFrame") -> Grid:
    """Read a DataFrame. An index, or a level of one, is a column unless it only counts rows."""
    header, columns = [], []
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            header.append(str(name))
            columns.append(frame.index.get_level_values(level).to_series())
    for name, column in frame.items():
        header.append(str(name))
        columns.append(column)
    if frame.index.names == [None] and frame.index.tolist() != list(range(len(frame))):
        header.append(STORED_INDEX)
        columns.append(frame.index.to_series())
    return Grid(header, enumerate(_rows(columns, len(frame))), place="row")


def _rows(columns: list["pd.Series"], n_rows: int) -> Iterator[list[Any]]:
    """Yield the cells of each row, converting a batch at a time, since a frame may be very wide."""
    for start in range(0, n_rows, _BATCH_ROWS):
        batch = [_cells(column.iloc[start : start + _BATCH_ROWS]) for column in columns]
        yield from map(list, zip(*batch, strict=True))


def _cells(column: "pd.Series") -> list[Any]:
    """Return a column's cells. If a value cannot be converted, none of them is usable."""
    try:
        return _converted(column)
    except Exception as error:  # a cell may hold any object, which may raise anything
        return [unreadable(error) for _ in range(len(column))]


def _converted(column: "pd.Series") -> list[Any]:
    """Return a column's values as cells, with "" for every kind of missing value."""
    is_missing = column.isna().to_numpy()
    present = column[~is_missing]
    numbers = present.to_numpy()
    # As a Python float, a 32-bit 0.7 would be 0.699999988, and fall under a cut at 0.7.
    values = iter(numbers if numbers.dtype.kind == "f" else present.astype(object))
    return ["" if missing else as_cell(next(values)) for missing in is_missing]
