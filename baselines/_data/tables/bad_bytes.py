"""Bytes that are not text in a file's encoding. They stop a table only where its cells are used."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from ..._base.errors import InputError
from .cells import UnusableCell
from .grid import BadRows, Grid, NumberedRow

ENCODING_HELP = (
    "Save it as UTF-8, or name the encoding of all your files with --encoding: gb18030 is usual "
    "for Chinese files, utf-16 for Excel's Unicode text, and cp1252 for Western ones."
)
_SKIPPING_HELP = "If only a few rows of a table are damaged, --skip-bad-rows leaves them out."
# No decoder gives a lone surrogate, so this one can mark a bad byte until its place is known.
BAD_BYTE = "\udfff"
MARKING = "offlang-mark"


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """Tell a decoder to write the mark in place of bytes that it cannot read, and to go on."""
    return BAD_BYTE, cast(UnicodeDecodeError, error).end


codecs.register_error(MARKING, _mark_bad_bytes)


def bad_byte_error(name: str, number: int, encoding: str) -> InputError:
    """Return the error for a line that holds a bad byte."""
    return InputError(
        f"{name}, line {number} is not {encoding} text. {ENCODING_HELP} {_SKIPPING_HELP}"
    )


class BadBytes:
    """Watches a table's lines for bad bytes, and then finds the cells that hold them."""

    def __init__(self, name: str, encoding: str) -> None:
        self._name = name
        self._encoding = encoding
        self._first_bad_line: int | None = None

    def watch(self, lines: Iterator[str]) -> Iterator[str]:
        """Pass the lines on, and remember the first that holds a bad byte."""
        for number, line in enumerate(lines, start=1):
            if self._first_bad_line is None and BAD_BYTE in line:
                self._first_bad_line = number
            yield line

    @contextmanager
    def blamed_for_errors(self) -> Iterator[None]:
        """Report a bad byte in place of any later fault, which a wrong encoding may have caused."""
        try:
            yield
        except InputError:
            if self._first_bad_line is None:
                raise
            raise bad_byte_error(self._name, self._first_bad_line, self._encoding) from None

    def mark_cells(self, grid: Grid) -> Grid:
        """Make each cell that holds a bad byte unusable. One in the header is an error at once."""
        if self._first_bad_line is not None and _holds_bad_byte(grid.header):
            raise bad_byte_error(self._name, self._first_bad_line, self._encoding)
        return grid._replace(rows=self._marked_rows(grid))

    def _marked_rows(self, grid: Grid) -> Iterator[NumberedRow]:
        problem = f"is not {self._encoding} text. {ENCODING_HELP} {_SKIPPING_HELP}"
        with self.blamed_for_errors():
            for number, cells in grid.rows:
                if self._first_bad_line is None:
                    yield number, cells
                else:
                    yield number, [_marked(cell, problem) for cell in cells]


def _marked(cell: Any, problem: str) -> Any:
    """Return a sound cell as it is, and otherwise one that is refused if it is used."""
    if not _holds_bad_byte(cell):
        return cell
    return UnusableCell(problem, shown=str(cell).replace(BAD_BYTE, "\N{REPLACEMENT CHARACTER}"))


def _holds_bad_byte(cell: Any) -> bool:
    """Look for the mark in a string, or anywhere inside a list or an object of JSON."""
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return BAD_BYTE in text


def without_bad_bytes(grid: Grid, bad_rows: BadRows) -> Iterator[NumberedRow]:
    """Leave out the rows that hold a bad byte, and at the end name every row that was left out."""
    for number, cells in grid.rows:
        if any(isinstance(cell, str) and BAD_BYTE in cell for cell in cells):
            bad_rows.reject(number, "it holds a bad byte.")
        else:
            yield number, cells
    bad_rows.report(grid.place)
