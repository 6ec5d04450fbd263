"""The table in an xlsx workbook."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ..._base.errors import InputError
from ..._base.notes import note
from .cells import UnusableCell
from .grid import HEAD_ROWS, Grid, HeaderScore, find_header, is_blank, trimmed
from .unpacking import Opener

# Excel writes a control character in a text as its code.
_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F])_")
_UNSAVED = "is a formula with no saved value; open the workbook in a spreadsheet and save it"


class _Sheet(NamedTuple):
    """One sheet, opened twice, since openpyxl gives either the saved values or the formulas."""

    values: Any
    formulas: Any

    def rows(self) -> Iterator[list[str]]:
        """Yield each row's cells as the spreadsheet shows them."""
        # Some writers state a wrong size, which would cut the table short.
        self.values.reset_dimensions()
        self.formulas.reset_dimensions()
        row_pairs = zip(self.values.iter_rows(), self.formulas.iter_rows(), strict=True)
        while True:
            # openpyxl warns of a date that is out of range, in any column, and gives #VALUE!.
            with warnings.catch_warnings(action="ignore"):
                row_pair = next(row_pairs, None)
            if row_pair is None:
                return
            value_cells, formula_cells = row_pair
            yield list(map(_shown_text, value_cells, formula_cells))


def read_workbook(
    name: str, open_file: Opener, score: HeaderScore, columns: Sequence[str] = ()
) -> Grid:
    """Read the table in a workbook. One with no header has the names of its `columns` given."""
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
    return Grid(header, rows, "row")


def _rows_of_table_sheet(name: str, content: bytes, score: HeaderScore) -> Iterator[list[str]]:
    """Open a workbook, and yield the rows of the sheet that holds the table."""
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise InputError(f"reading {name} needs openpyxl: pip install openpyxl") from None

    try:
        with warnings.catch_warnings(action="ignore"):
            values = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(content), read_only=True, data_only=False)
        sheets = [_Sheet(sheet, formulas[sheet.title]) for sheet in values.worksheets]
        table_sheet = _table_sheet(sheets, score)
        if len(sheets) > 1:
            note(f"{name}: reading only the sheet {table_sheet.values.title!r}")
        yield from table_sheet.rows()
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} is not a readable xlsx workbook ({error})") from None


def _table_sheet(sheets: list[_Sheet], score: HeaderScore) -> _Sheet:
    """Return the first visible sheet that has a header, or else the first visible sheet."""
    visible = [sheet for sheet in sheets if sheet.values.sheet_state == "visible"]
    candidates = visible or sheets
    for sheet in candidates:
        if any(score(cells) for cells in islice(sheet.rows(), HEAD_ROWS)):
            return sheet
    return candidates[0]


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
