"""Tables whose cells may be numbers, lists or objects: DataFrames, Parquet, and paths into them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from ..._base.errors import InputError
from ..._base.spelling import key
from .grid import Grid

# How far down a field of JSON, or a dotted path, must first occur.
RECORDS_NAMING_FIELDS = 10_000
_PARQUET_BATCH = 1000


def as_cell(value: Any) -> Any:
    """Return a single value as a text file would hold it, and a list as a list of those."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple | np.ndarray):
        return [own if isinstance(own, dict | list) else as_cell(own) for own in value]
    if isinstance(value, dict | bytes):
        return value
    # NaN differs from itself.
    return "" if value is None or value != value else str(value)


def read_frame(frame: Any) -> Grid:
    """Read a DataFrame. An index that has a name is a column."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    values = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    rows = (list(map(as_cell, row)) for row in values)
    return Grid(list(map(str, frame.columns)), enumerate(rows), "row")


def read_parquet(name: str, opened: Callable[[], AbstractContextManager[Any]]) -> Grid:
    """Read a few rows at a time."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"reading {name} needs pyarrow: pip install pyarrow") from None

    def header_and_rows() -> Iterator[list[Any]]:
        with opened() as stream:
            try:
                file = ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
                yield file.schema_arrow.names
                for batch in file.iter_batches(_PARQUET_BATCH, use_threads=False):
                    columns = (map(as_cell, column.to_pylist()) for column in batch.columns)
                    yield from map(list, zip(*columns, strict=True))
            except (pyarrow.ArrowException, OSError, ValueError) as error:
                raise InputError(f"{name} is not a readable Parquet file ({error})") from None

    rows = header_and_rows()
    return Grid(next(rows), enumerate(rows, start=1), "row")


def with_paths(grid: Grid, names: Iterable[str]) -> Grid:
    """Add a column for each name, such as `data.text`, that leads into a nested cell."""
    keys, width = list(map(key, grid.header)), len(grid.header)
    paths = {}
    for name in names:
        first, *steps = map(key, name.split("."))
        if steps and key(name) not in keys and first in keys:
            head, grid = grid.peek(RECORDS_NAMING_FIELDS)
            if any(_follow(cells[keys.index(first)], steps) is not None for cells in head):
                paths[name] = keys.index(first), steps
    if not paths:
        return grid
    rows = (
        (n, [*cells[:width], *(as_cell(_follow(cells[at], steps)) for at, steps in paths.values())])
        for n, cells in grid.rows
    )
    return Grid([*grid.header, *paths], rows, grid.place)


def leaf_paths(name: str, value: Any, depth: int = 8) -> list[str]:
    """Return the dotted paths to the values inside a cell, for a message."""
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        value = {"0": value[0]}
    if not isinstance(value, dict) or not depth:
        return [name]
    return [own for step in value for own in leaf_paths(f"{name}.{step}", value[step], depth - 1)]


def _follow(value: Any, steps: list[str]) -> Any:
    for step in steps:
        if isinstance(value, dict):
            value = next((own for field, own in value.items() if key(str(field)) == step), None)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value
