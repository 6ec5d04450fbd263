"""The table in an xlsx workbook."""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from typing import Any

from ..._base.errors import InputError
from ..._base.notes import note
from .grid import HEAD_ROWS, Grid, HeaderScore, find_header, is_blank, trimmed

# Excel writes a control character in a text as its code.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


class UnsavedFormula(str):
    """A formula that no spreadsheet has worked out yet. It is refused if its column is used."""


def read_workbook(
    name: str,
    opened: Callable[[], AbstractContextManager[Any]],
    score: HeaderScore,
    columns: Sequence[str] = (),
) -> Grid:
    """Read the first visible sheet that has a header, or else the first visible sheet."""
    with opened() as stream:
        sheet = _sheet_rows(name, stream.read(), score)
    head = list(islice(sheet, HEAD_ROWS))
    position = -1 if columns else find_header(name, head, score)
    if position is None:
        raise InputError(f"the first sheet of {name} is empty")
    header = list(columns) or trimmed(head[position])
    body = enumerate(chain(head[position + 1 :], sheet), start=position + 2)
    padding = [""] * len(header)
    return Grid(header, ((n, cells + padding) for n, cells in body if not is_blank(cells)), "row")


def _sheet_rows(name: str, content: bytes, score: HeaderScore) -> Iterator[list[str]]:
    try:
        import openpyxl
    except ImportError:
        raise InputError(f"reading {name} needs openpyxl: pip install openpyxl") from None

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # openpyxl gives either the saved values or the formulas.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=is_saved)
                for is_saved in (True, False)
            )
        sheets = [(own, formulas[own.title]) for own in values.worksheets]
        sheets = [pair for pair in sheets if pair[0].sheet_state == "visible"] or sheets
        tables = (pair for pair in sheets if any(map(score, islice(_rows(*pair), HEAD_ROWS))))
        sheet = next(tables, sheets[0])
        if len(values.worksheets) > 1:
            note(f"{name}: reading only the sheet {sheet[0].title!r}")
        yield from _rows(*sheet)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} is not a readable xlsx workbook ({error})") from None


def _rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    # Some writers state a wrong size, which would cut the table short.
    values.reset_dimensions()
    formulas.reset_dimensions()
    pairs = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    return (list(map(_shown, *rows)) for rows in pairs)


def _shown(cell: Any, written: Any) -> str:
    if cell.value is None:
        # A formula that gave an empty text is saved with the type of a text.
        is_unsaved = written.data_type == "f" and cell.data_type == "n"
        return UnsavedFormula(written.value) if is_unsaved else ""
    if type(cell.value) is int and set(cell.number_format) == {"0"}:
        return str(cell.value).zfill(len(cell.number_format))
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(cell.value))
