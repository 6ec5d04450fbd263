"""The table in an xlsx workbook."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..._base.errors import InputError
from ..._base.notes import note
from .grid import HEAD_ROWS, Grid, HeaderScore, find_header, is_blank, trimmed

# Excel writes a control character in a text as its code.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(path: Path, score: HeaderScore) -> Grid:
    """Read the first sheet that has a header, or else the first sheet."""
    sheet = _sheet_rows(path, score)
    head = list(islice(sheet, HEAD_ROWS))
    position = find_header(str(path), head, score)
    if position is None:
        raise InputError(f"the first sheet of {path} is empty")
    header = trimmed(head[position])
    body = enumerate(chain(head[position + 1 :], sheet), start=position + 2)
    padding = [""] * len(header)
    return Grid(header, ((n, cells + padding) for n, cells in body if not is_blank(cells)), "row")


def _sheet_rows(path: Path, score: HeaderScore) -> Iterator[list[str]]:
    try:
        import openpyxl
    except ImportError:
        raise InputError(f"reading {path} needs openpyxl: pip install openpyxl") from None

    with path.open("rb") as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = book.worksheets
            tables = (own for own in sheets if any(map(score, islice(_rows(own), HEAD_ROWS))))
            sheet = next(tables, sheets[0])
            if len(sheets) > 1:
                note(f"{path}: reading only the sheet {sheet.title!r}")
            yield from _rows(sheet)
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
            raise InputError(f"{path} is not a readable xlsx workbook ({error})") from None


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some writers state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    return ([_shown(cell) for cell in row] for row in sheet.iter_rows())


def _shown(cell: Any) -> str:
    if cell.value is None:
        return ""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(cell.value))
