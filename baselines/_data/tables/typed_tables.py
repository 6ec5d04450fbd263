"""Tables whose cells have types: DataFrames and Parquet files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..._base.errors import InputError
from .cells import as_cell
from .cells import leaf_paths as leaf_paths
from .grid import Grid
from .unpacking import Opener

if TYPE_CHECKING:
    import pandas as pd

_PARQUET_BATCH = 1000


def read_frame(frame: "pd.DataFrame") -> Grid:
    """Read a DataFrame. An index that has a name is a column."""
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    with_none_for_missing = frame.astype(object).where(frame.notna(), None)
    values = with_none_for_missing.itertuples(index=False, name=None)
    rows = ([as_cell(value) for value in row] for row in values)
    return Grid([str(name) for name in frame.columns], enumerate(rows), "row")


def read_parquet(name: str, open_file: Opener) -> Grid:
    """Read a Parquet file, a few rows at a time."""
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"reading {name} needs pyarrow: pip install pyarrow") from None

    def header_and_rows() -> Iterator[list[Any]]:
        with open_file() as stream:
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
