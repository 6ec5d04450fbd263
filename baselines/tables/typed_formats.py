"""Tables whose cells have types: DataFrames, Parquet files and xlsx workbooks."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..basics.errors import MAX_TEXT_CHARS, InputError
from ..basics.notes import note
from .table import (
    HEAD_ROWS,
    STORED_INDEX,
    HeaderScore,
    Table,
    UnusableCell,
    as_cell,
    find_header,
    is_blank,
    trimmed,
    unreadable,
    within_limit,
)

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile


# Opens a file's bytes, for use in a `with` statement.
Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]

_FRAME_ROWS_AT_ONCE = 1000

# A tiny file can repeat one huge text in every row, so only a few rows are unpacked at a time.
_PARQUET_ROWS_AT_ONCE = 16

# Excel writes a control character in a text as its code.
_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F])_")
_UNSAVED = "is a formula with no saved value; open the workbook in a spreadsheet and save it"


def read_frame(frame: "pd.DataFrame") -> Table:
    """Read a DataFrame. Its index becomes a column too, unless it is just unnamed row numbers."""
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
    return Table(header, enumerate(_frame_rows(columns, len(frame))), place="row")


def _frame_rows(columns: list["pd.Series"], n_rows: int) -> Iterator[list[Any]]:
    """Yield the cells of each row, converting a batch at a time, since a frame may be very wide."""
    for start in range(0, n_rows, _FRAME_ROWS_AT_ONCE):
        batch = [
            _frame_cells(column.iloc[start : start + _FRAME_ROWS_AT_ONCE]) for column in columns
        ]
        yield from map(list, zip(*batch, strict=True))


def _frame_cells(column: "pd.Series") -> list[Any]:
    """Return a column's cells. If any value cannot be converted, every cell is marked unusable."""
    try:
        is_missing = column.isna().to_numpy()
        present = column[~is_missing]
        numbers = present.to_numpy()
        # As a Python float, a 32-bit 0.7 would be 0.699999988, and fall under a cut at 0.7.
        values = iter(numbers if numbers.dtype.kind == "f" else present.astype(object))
        return ["" if missing else as_cell(next(values)) for missing in is_missing]
    except Exception as error:  # a cell may hold any object, which may raise anything
        return [unreadable(error)] * len(column)


def read_parquet(name: str, open_file: Opener) -> Table:
    """Read a Parquet file, a few rows at a time. A pandas index that has a name is a column."""
    with opened_parquet(name, open_file) as file:
        header = file.schema_arrow.names
        index_name, index = _range_index(file)
    rows = _parquet_rows(name, open_file)
    if index_name is None and index != range(len(index)):
        index_name = STORED_INDEX
    if index_name is not None and str(index_name) not in header:
        header = [*header, str(index_name)]
        rows = ([*cells, str(label)] for label, cells in zip(index, rows, strict=True))
    return Table(header, enumerate(rows, start=1), "row")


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
    """Return the name and values of a pandas RangeIndex, which Parquet stores only as metadata.

    If the file has no such index, return pandas' default: no name, and the numbers from 0.
    """
    n_rows = file.metadata.num_rows
    with suppress(KeyError, TypeError, ValueError):
        [index] = file.schema_arrow.pandas_metadata["index_columns"]
        values = range(index["start"], index["stop"], index["step"])
        # Another program may have dropped rows, and passed pandas' notes on unchanged.
        if len(values) == n_rows:
            return index["name"], values
    return None, range(n_rows)


def _parquet_rows(name: str, open_file: Opener) -> Iterator[list[Any]]:
    """Yield the cells of each row."""
    with opened_parquet(name, open_file) as file:
        for batch in file.iter_batches(_PARQUET_ROWS_AT_ONCE, use_threads=False):
            columns = [_parquet_cells(column) for column in batch.columns]
            yield from map(list, zip(*columns, strict=True))


def _parquet_cells(column: "pa.Array") -> list[Any]:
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
    """Convert an Arrow scalar to a Python value, or to an `UnusableCell` if that fails.

    A date after the year 9999 fails, for example. If a struct fails, its fields are converted one
    by one.
    """
    try:
        return scalar.as_py()
    except Exception as error:
        if not str(scalar.type).startswith("struct"):
            return unreadable(error)
        # Keep the struct's readable fields, since a dotted path may ask for only those.
        return {field.name: _python_value(scalar[at]) for at, field in enumerate(scalar.type)}


def _without_huge_texts(value: Any) -> Any:
    """Replace each text that is over the limit by an unusable cell, which frees its memory."""
    if isinstance(value, str | bytes):
        return within_limit(as_cell(value))
    if isinstance(value, dict):
        return {field: _without_huge_texts(content) for field, content in value.items()}
    if isinstance(value, list):
        return [_without_huge_texts(part) for part in value]
    return value


def _with_short_floats(value: Any, arrow_type: "pa.DataType") -> Any:
    """Turn each 16-bit or 32-bit float back into that type, so that it prints as it was written.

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


def read_workbook(
    name: str, open_file: Opener, score: HeaderScore, columns: Sequence[str] = ()
) -> Table:
    """Read the table in an xlsx workbook. If it has no header, `columns` gives the column names."""
    with open_file() as stream:
        sheet_rows = _rows_of_table_sheet(name, stream.read(), score)
    head = list(islice(sheet_rows, HEAD_ROWS))
    if columns:
        header = list(columns)
        rows_above = 0
    else:
        header_at = find_header(name, head, score)
        if header_at is None:
            raise InputError(f"the first sheet of {name} is empty")
        header = trimmed(head[header_at])
        rows_above = header_at + 1
    body = enumerate(chain(head[rows_above:], sheet_rows), start=rows_above + 1)
    # A sheet leaves out the empty cells at the end of a row.
    padding = [""] * len(header)
    rows = ((number, cells + padding) for number, cells in body if not is_blank(cells))
    return Table(header, rows, "row")


def _rows_of_table_sheet(name: str, content: bytes, score: HeaderScore) -> Iterator[list[str]]:
    """Yield the rows of the first visible sheet that has a header, or else of the first one."""
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise InputError(f"reading {name} needs openpyxl: pip install openpyxl") from None

    try:
        with warnings.catch_warnings(action="ignore"):
            values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(content), read_only=True, data_only=False)
        sheets = values.worksheets
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets

        def has_header(sheet: Any) -> bool:
            return any(map(score, islice(_shown_rows(sheet, formulas[sheet.title]), HEAD_ROWS)))

        sheet = next(filter(has_header, visible), visible[0])
        if len(sheets) > 1:
            note(f"{name}: reading only the sheet {sheet.title!r}")
        yield from _shown_rows(sheet, formulas[sheet.title])
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} is not a readable xlsx workbook ({error})") from None


def _shown_rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    """Yield a sheet's rows as a spreadsheet program shows them.

    `values` and `formulas` are the same sheet, opened twice: openpyxl gives either the saved values
    or the formulas, never both.
    """
    # Some writers state a wrong size, which would cut the table short.
    values.reset_dimensions()
    formulas.reset_dimensions()
    row_pairs = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    while True:
        # openpyxl warns of a date that is out of range, in any column, and gives #VALUE!.
        with warnings.catch_warnings(action="ignore"):
            row_pair = next(row_pairs, None)
        if row_pair is None:
            return
        yield list(map(_shown_text, *row_pair))


def _shown_text(cell: Any, formula_cell: Any) -> str:
    """Return what a spreadsheet shows in a cell. `formula_cell` is the same cell as typed."""
    if cell.value is None:
        # A formula that gave an empty text is saved with the type of a text, and not as "n".
        is_unsaved = formula_cell.data_type == "f" and cell.data_type == "n"
        return UnusableCell(_UNSAVED, shown=formula_cell.value) if is_unsaved else ""
    # A number format such as "000" shows 7 as 007.
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), str(cell.value))
