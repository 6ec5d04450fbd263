"""CSV and TSV in the dialects that this field's corpora use."""

import csv
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..._base.errors import InputError, counted
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from .grid import HEAD_ROWS, Grid, HeaderScore, NumberedRow, find_header, is_blank, trimmed


def split_line(line: str, delimiters: str, score: HeaderScore) -> tuple[list[str], str]:
    """Return the likeliest reading of one line as a header, and its delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    readings = [
        (next(csv.reader([line], delimiter=d, skipinitialspace=True)), d) for d in delimiters
    ]
    return max(readings, key=lambda reading: (score(reading[0]), len(reading[0])))


def read_delimited(name: str, lines: Iterator[str], delimiters: str, score: HeaderScore) -> Grid:
    """Read a table whose header decides among `delimiters`; the first wins a tie."""
    head = list(islice(lines, HEAD_ROWS))
    readings = [split_line(line, delimiters, score) for line in head]
    position = find_header(name, [cells for cells, _ in readings], score)
    if position is None:
        fault = "is empty" if len(head) < HEAD_ROWS else f"starts with {HEAD_ROWS} blank lines"
        raise InputError(f"{name} {fault}")
    cells, delimiter = readings[position]
    header, start = trimmed(cells), position + 2
    body = chain(head[position + 1 :], lines)
    if delimiter == "\t":
        rows = _tab_separated(name, body, start, len(header))
    else:
        rows = _quoted(name, body, start, delimiter)
    return Grid(header, _checked(name, rows, len(header), len(cells)))


def _quoted(name: str, lines: Iterable[str], start: int, delimiter: str) -> Iterator[NumberedRow]:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
    number = start
    try:
        for cells in reader:
            yield number, cells
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{name}, line {number}: a quoted text is not closed properly ({error}). "
            'Put double quotes around the whole text, and write each quote inside it as "".'
        ) from None


def _tab_separated(
    name: str, lines: Iterator[str], start: int, width: int
) -> Iterator[NumberedRow]:
    for number, line in enumerate(lines, start):
        if line.startswith('"') or '\t"' in line:
            yield from _from_first_quote(name, chain([line], lines), number, width)
            return
        yield number, _literal(line)


def _from_first_quote(
    name: str, lines: Iterator[str], start: int, width: int
) -> Iterator[NumberedRow]:
    # Whether quotes are literal depends on the whole file, which may be a pipe: keep a copy.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass") as copy:
        for line in lines:
            copy.write(line)
        copy.seek(0)
        stray = _first_stray_quote(copy, start, width)
        copy.seek(0)
        if stray is None:
            yield from _quoted(name, copy, start, "\t")
        else:
            note(f"{name}: line {stray} is not CSV-quoted, so every quote is part of its text")
            yield from enumerate(map(_literal, copy), start)


def _literal(line: str) -> list[str]:
    return line.rstrip("\n").split("\t") if line.strip() else []


def _first_stray_quote(lines: Iterable[str], start: int, width: int) -> int | None:
    """Return the first line that CSV quoting would refuse or misread."""
    whole_rows = 0

    def measured(line: str) -> str:
        nonlocal whole_rows
        whole_rows += line.count("\t") + 1 >= width
        return line

    reader = csv.reader(map(measured, lines), delimiter="\t", strict=True)
    number = start
    try:
        for cells in reader:
            # Two stray quotes can parse as one cell, swallowing the cells or rows between them.
            if whole_rows > 1 or (whole_rows and len(cells) < width and not is_blank(cells)):
                return number
            number, whole_rows = start + reader.line_num, 0
    except csv.Error:
        return number
    return None


def _checked(
    name: str, rows: Iterator[NumberedRow], named: int, width: int
) -> Iterator[NumberedRow]:
    """Skip blank rows, and refuse those whose cells may stand in the wrong columns."""
    padded: NumberedRow | None = None
    may_end_empty = False
    for number, cells in rows:
        # In a table of one column, "" is an empty text and not a blank row.
        if is_blank(cells) and not (named == 1 and cells == [""]):
            continue
        if named <= len(cells) <= width:
            may_end_empty = may_end_empty or not cells[-1]
        elif len(cells) > width and is_blank(cells[width:]):
            padded = padded or (number, cells)
        else:
            raise _wrong_width(name, (number, cells), width)
        # A spare empty cell is harmless unless it may be the last column's, pushed along.
        if padded and may_end_empty:
            raise _wrong_width(name, padded, width)
        yield number, cells


def _wrong_width(name: str, row: NumberedRow, width: int) -> InputError:
    number, cells = row
    return InputError(
        f"{name}, line {number}: {counted(len(cells), 'cell')} where the table has {width}. "
        "Every row needs every cell, and a text that holds the delimiter or a line break needs "
        "double quotes around it. Remove any line that is not a row of the table."
    )
