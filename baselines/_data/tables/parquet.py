"""Parquet files, as pandas and Hugging Face write them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.errors import InputError
from ..._base.limits import MAX_TEXT_CHARS
from .cells import UnusableCell, as_cell, length_problem, unreadable
from .grid import STORED_INDEX, Grid
from .unpacking import Opener

if TYPE_CHECKING:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

# A tiny file can repeat one huge text in every row, so only a few rows are unpacked at a time.
_BATCH_ROWS = 16


def read_parquet(name: str, open_file: Opener) -> Grid:
    """Read a Parquet file, a few rows at a time. A pandas index that has a name is a column."""
    with opened_parquet(name, open_file) as file:
        header = file.schema_arrow.names
        index_name, index = _range_index(file)
    rows = _rows(name, open_file)
    if index_name is None and index != range(len(index)):
        index_name = STORED_INDEX
    if index_name is not None and str(index_name) not in header:
        header = [*header, str(index_name)]
        rows = ([*cells, str(label)] for label, cells in zip(index, rows, strict=True))
    return Grid(header, enumerate(rows, start=1), "row")


@contextmanager
def opened_parquet(name: str, open_file: Opener) -> Iterator["ParquetFile"]:
    """Open the file, and turn any fault in it into one message that names it."""
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"reading {name} needs pyarrow: pip install pyarrow") from None

    with open_file() as stream:
        try:
            yield ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise InputError(f"{name} is not a readable Parquet file ({error})") from None


def _range_index(file: "ParquetFile") -> tuple[Any, range]:
    """Return the name and the values of a pandas index that counts in even steps.

    pandas stores no column for such an index, but only its start, stop and step. A file without
    one gives what pandas would make: no name, and the numbers from 0.
    """
    n_rows = file.metadata.num_rows
    with suppress(KeyError, TypeError, ValueError):
        [index] = file.schema_arrow.pandas_metadata["index_columns"]
        values = range(index["start"], index["stop"], index["step"])
        # Another program may have dropped rows, and passed pandas' notes on unchanged.
        if len(values) == n_rows:
            return index["name"], values
    return None, range(n_rows)


def _rows(name: str, open_file: Opener) -> Iterator[list[Any]]:
    """Yield the cells of each row."""
    with opened_parquet(name, open_file) as file:
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            columns = [_cells(column) for column in batch.columns]
            yield from map(list, zip(*columns, strict=True))


def _cells(column: "pa.Array") -> list[Any]:
    """Return the cells of one column in a batch of rows."""
    try:
        values = column.to_pylist()
    except Exception:  # each of Arrow's types fails in a way of its own
        values = [_python_value(scalar) for scalar in column]
    # Arrow's short floats are called "float" and "halffloat", and its usual one "double".
    if "float" in str(column.type):
        values = [_with_short_floats(value, column.type) for value in values]
    if column.get_total_buffer_size() > MAX_TEXT_CHARS:
        values = [_without_huge_texts(value) for value in values]
    return [as_cell(value) for value in values]


def _python_value(scalar: "pa.Scalar") -> Any:
    """Convert one of Arrow's values, which fails for a date past the year 9999, for example."""
    try:
        return scalar.as_py()
    except Exception as error:
        if not str(scalar.type).startswith("struct"):
            return unreadable(error)
        # A dotted path may ask for one of its other fields.
        return {field.name: _python_value(scalar[at]) for at, field in enumerate(scalar.type)}


def _without_huge_texts(value: Any) -> Any:
    """Replace each text that is over the limit by an unusable cell, which frees its memory."""
    if isinstance(value, str | bytes):
        return value if len(value) <= MAX_TEXT_CHARS else UnusableCell(length_problem(value))
    if isinstance(value, dict):
        return {field: _without_huge_texts(content) for field, content in value.items()}
    if isinstance(value, list):
        return [_without_huge_texts(part) for part in value]
    return value


def _with_short_floats(value: Any, arrow_type: "pa.DataType") -> Any:
    """Give each 16-bit or 32-bit float in a value its own width again.

    Arrow widens a 32-bit 0.7 to 0.699999988, which would fall under a cut at 0.7.
    """
    if value is None or isinstance(value, UnusableCell):
        return value
    if arrow_type == "float32":
        return np.float32(value)
    if arrow_type == "float16":
        return np.float16(value)
    if isinstance(value, list) and hasattr(arrow_type, "value_type"):
        return [_with_short_floats(part, arrow_type.value_type) for part in value]
    if isinstance(value, dict) and arrow_type.num_fields:
        return {part.name: _with_short_floats(value[part.name], part.type) for part in arrow_type}
    return value
