"""CSV and TSV in the dialects that this field's corpora use."""

import csv
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..._base.errors import InputError, counted
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from ..._base.spelling import key
from .grid import HEAD_ROWS, BadRows, Grid, HeaderScore, NumberedRow, find_header, is_blank, trimmed
from .r_tables import has_row_names, with_doubled_quotes


class SplitLine(NamedTuple):
    """The cells of one line, and the delimiter that parted them."""

    cells: list[str]
    delimiter: str


def split_line(line: str, delimiters: str, score: HeaderScore) -> SplitLine:
    """Split a line at the delimiter that makes it most like a header, or gives the most cells."""
    candidates = [SplitLine(_split(line, delimiter), delimiter) for delimiter in delimiters]
    return max(candidates, key=lambda split: (score(split.cells), len(split.cells)))


def read_delimited(
    bad_rows: BadRows,
    lines: Iterator[str],
    delimiters: str,
    score: HeaderScore,
    columns: Sequence[str],
) -> Grid:
    """Read a table whose cells are parted by one of `delimiters`; the first wins a tie.

    Its header shows which it is. A table with no header has the names of its `columns` given.
    """
    head = list(islice(lines, HEAD_ROWS))
    split_head = [split_line(line, delimiters, score) for line in head]
    _require_content(bad_rows.name, split_head)
    if columns:
        names = list(columns)
        delimiter = _delimiter_for_width(head, delimiters, len(columns))
        lines_above = 0
    else:
        header_at = find_header(bad_rows.name, [split.cells for split in split_head], score) or 0
        names, delimiter = split_head[header_at]
        lines_above = header_at + 1

    first_rows = head[lines_above:]
    body: Iterator[str] = chain(first_rows, lines)
    if not columns and has_row_names(first_rows, delimiter, len(names)):
        note(f"{bad_rows.name}: the header is one cell short, so each row starts with R's row name")
        has_ids = "id" in map(key, names)
        names = ["" if has_ids else "id", *names]
        body = (with_doubled_quotes(line, delimiter) for line in body)

    header = trimmed(names)
    if delimiter in ",;":
        rows = _csv_rows(bad_rows, body, lines_above + 1, delimiter)
    else:
        rows = _csv_or_literal_rows(bad_rows, body, lines_above + 1, delimiter, len(header))
    return Grid(header, _rows_that_fit(bad_rows, rows, len(header), len(names)))


def _split(line: str, delimiter: str) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _require_content(name: str, head: Sequence[SplitLine]) -> None:
    """Refuse a file whose first lines are all blank."""
    if not all(is_blank(split.cells) for split in head):
        return
    if len(head) < HEAD_ROWS:
        raise InputError(f"{name} is empty")
    raise InputError(f"{name} starts with {HEAD_ROWS} blank lines")


def _delimiter_for_width(lines: Sequence[str], delimiters: str, width: int) -> str:
    """Return the delimiter that splits the most lines into `width` cells."""

    def fit(delimiter: str) -> tuple[int, int, int]:
        rows = [_split(line, delimiter) for line in lines]
        # A line that ends in a delimiter has a spare, empty cell.
        fitting = sum(len(cells) >= width and is_blank(cells[width:]) for cells in rows)
        fitting_exactly = sum(len(cells) == width for cells in rows)
        # If none fits, the error should count the cells that the file really has.
        split_at_all = sum(len(cells) > 1 for cells in rows)
        return fitting, fitting_exactly, split_at_all

    return max(delimiters, key=fit)


def _csv_rows(
    bad_rows: BadRows, lines: Iterator[str], first_number: int, delimiter: str
) -> Iterator[NumberedRow]:
    """Read rows by CSV's rules for quotes, or by R's once a row turns out to need them.

    After a quote that is not closed, reading goes on at the next line, if rows may be skipped.
    """
    number = first_number
    lines_of_row: list[str] = []
    lines_to_reread: deque[str] = deque()
    has_backslashes = False

    def remembered_lines() -> Iterator[str]:
        while True:
            line = lines_to_reread.popleft() if lines_to_reread else next(lines, "")
            if not line:
                return
            lines_of_row.append(line)
            yield with_doubled_quotes(line, delimiter) if has_backslashes else line

    while True:
        reader = csv.reader(
            remembered_lines(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
        )
        try:
            for cells in reader:
                yield number, cells
                number += len(lines_of_row)
                lines_of_row.clear()
            return
        except csv.Error as error:
            if not has_backslashes and _is_row_by_r(lines_of_row, delimiter):
                _note_backslashes(bad_rows.name, number)
                has_backslashes = True
            else:
                bad_rows.reject(number, _unclosed_quote(error))
                # The open quote has swallowed the lines after its own, and they may be sound.
                del lines_of_row[0]
                number += 1
            lines_to_reread.extendleft(reversed(lines_of_row))
            lines_of_row.clear()


def _is_row_by_r(lines: list[str], delimiter: str) -> bool:
    """Tell whether lines that CSV's rules refuse start with a sound row in R's form."""
    rewritten = [with_doubled_quotes(line, delimiter) for line in lines]
    reader = csv.reader(rewritten, delimiter=delimiter, strict=True)
    try:
        next(reader)
    except csv.Error:
        return False
    return rewritten[: reader.line_num] != lines[: reader.line_num]


def _note_backslashes(name: str, number: int) -> None:
    note(f'{name}: reading \\" as a quote inside a text, as R writes it (line {number})')


def _unclosed_quote(error: csv.Error) -> str:
    """Return the message for a row whose quotes break CSV's rules."""
    return (
        f"a quoted text is not closed properly ({error}). Put double quotes around the whole "
        'text, and write each quote inside it as "".'
    )


def _csv_or_literal_rows(
    bad_rows: BadRows, lines: Iterator[str], first_number: int, delimiter: str, width: int
) -> Iterator[NumberedRow]:
    """Read a table with tabs or the like, whose quotes may be CSV's or part of the texts."""
    # The two readings agree until a cell starts with a quote.
    for number, line in enumerate(lines, first_number):
        if line.startswith('"') or f'{delimiter}"' in line:
            yield from _rows_with_quotes(bad_rows, chain([line], lines), number, delimiter, width)
            return
        yield number, _literal_cells(line, delimiter)


def _rows_with_quotes(
    bad_rows: BadRows, lines: Iterator[str], first_number: int, delimiter: str, width: int
) -> Iterator[NumberedRow]:
    """Read the quotes as CSV's or R's if that works on every line, or else as part of the texts."""
    # The lines are read again, and they may come from a pipe, so keep a copy.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass") as copy:
        for line in lines:
            copy.write(line)

        def reread(*, as_r: bool = False) -> Iterator[str]:
            copy.seek(0)
            return (with_doubled_quotes(line, delimiter) if as_r else line for line in copy)

        stray_at = _first_stray_quote(reread(), first_number, delimiter, width)
        if stray_at is None:
            yield from _csv_rows(bad_rows, reread(), first_number, delimiter)
        elif _first_stray_quote(reread(as_r=True), first_number, delimiter, width) is None:
            _note_backslashes(bad_rows.name, stray_at)
            yield from _csv_rows(bad_rows, reread(as_r=True), first_number, delimiter)
        else:
            note(
                f"{bad_rows.name}: line {stray_at} is not CSV-quoted, so every quote is part of "
                "its text"
            )
            for number, line in enumerate(reread(), first_number):
                yield number, _literal_cells(line, delimiter)


def _literal_cells(line: str, delimiter: str) -> list[str]:
    """Split a line at every delimiter, taking no notice of quotes."""
    if not line.strip():
        return []
    return line.rstrip("\n").split(delimiter)


def _first_stray_quote(
    lines: Iterable[str], first_number: int, delimiter: str, width: int
) -> int | None:
    """Return the number of the first line that CSV's rules would refuse or misread, if any."""
    # How many of the lines that make the present row have delimiters enough for a row of their own.
    full_lines = 0

    def counted_lines() -> Iterator[str]:
        nonlocal full_lines
        for line in lines:
            if line.count(delimiter) + 1 >= width:
                full_lines += 1
            yield line

    reader = csv.reader(counted_lines(), delimiter=delimiter, strict=True)
    number = first_number
    try:
        for cells in reader:
            # Two stray quotes can parse as one cell, which swallows whatever stands between them.
            swallowed_rows = full_lines > 1
            swallowed_cells = full_lines == 1 and len(cells) < width and not is_blank(cells)
            if swallowed_rows or swallowed_cells:
                return number
            number = first_number + reader.line_num
            full_lines = 0
    except csv.Error:
        return number
    return None


def _rows_that_fit(
    bad_rows: BadRows, rows: Iterator[NumberedRow], named_width: int, width: int
) -> Iterator[NumberedRow]:
    """Skip blank rows, and refuse those whose cells may stand in the wrong columns.

    The header has `width` cells, of which any after the first `named_width` are empty.
    """
    first_padded_row: NumberedRow | None = None
    some_row_ends_empty = False
    for number, cells in rows:
        # In a table of one column, "" is an empty text and not a blank row.
        is_empty_text = named_width == 1 and cells == [""]
        if is_blank(cells) and not is_empty_text:
            continue
        if named_width <= len(cells) <= width:
            some_row_ends_empty = some_row_ends_empty or not cells[-1]
        elif len(cells) > width and is_blank(cells[width:]) and not some_row_ends_empty:
            first_padded_row = first_padded_row or (number, cells)
        else:
            bad_rows.reject(number, _wrong_width(cells, width))
            continue
        # A spare empty cell is harmless, unless it may be an empty last cell that was pushed along.
        if first_padded_row and some_row_ends_empty:
            padded_number, padded_cells = first_padded_row
            problem = _wrong_width(padded_cells, width)
            raise InputError(f"{bad_rows.name}, line {padded_number}: {problem}")
        yield number, cells


def _wrong_width(cells: Sequence[str], width: int) -> str:
    """Return the message for a row with too few or too many cells."""
    return (
        f"{counted(len(cells), 'cell')} where the table has {width}. Every row needs every cell, "
        "and a text that holds the delimiter or a line break needs double quotes around it. "
        "--delimiter names another separator, and --columns the columns of a table with no header."
    )
