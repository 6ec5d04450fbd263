"""CSV and TSV in the dialects that this field's corpora use."""

import csv
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from ..._base.errors import InputError, counted
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from ..._base.spelling import key
from .grid import HEAD_ROWS, BadRows, Grid, HeaderScore, NumberedRow, find_header, is_blank, trimmed


def split_line(line: str, delimiters: str, score: HeaderScore) -> tuple[list[str], str]:
    """Return the likeliest reading of one line as a header, and its delimiter."""
    readings = [(_split(line, delimiter), delimiter) for delimiter in delimiters]
    return max(readings, key=lambda reading: (score(reading[0]), len(reading[0])))


def read_delimited(
    bad: BadRows, lines: Iterator[str], delimiters: str, score: HeaderScore, columns: Sequence[str]
) -> Grid:
    """Read a table. Its header, or `columns`, decides among `delimiters`; the first wins a tie."""
    head = list(islice(lines, HEAD_ROWS))
    readings = [split_line(line, delimiters, score) for line in head]
    position = find_header(
        bad.name, [cells for cells, _ in readings], (lambda _: 0) if columns else score
    )
    if position is None:
        fault = "is empty" if len(head) < HEAD_ROWS else f"starts with {HEAD_ROWS} blank lines"
        raise InputError(f"{bad.name} {fault}")
    if columns:
        cells, position = list(columns), -1
        delimiter = max(
            delimiters, key=lambda d: sum(len(_split(own, d)) == len(cells) for own in head)
        )
    else:
        cells, delimiter = readings[position]
    body: Iterator[str] = chain(head[position + 1 :], lines)
    if not columns and _has_row_names(head[position + 1 :], delimiter, len(cells)):
        note(f"{bad.name}: the header is one cell short, so each row starts with R's row name")
        cells = ["" if "id" in map(key, cells) else "id", *cells]
        escaped_quote = re.compile(rf'\\"(?!{re.escape(delimiter)}"|$)')
        body = (escaped_quote.sub('""', line) for line in body)
    header = trimmed(cells)
    read = _quoted if delimiter in ",;" else partial(_quoted_if_sound, width=len(header))
    return Grid(
        header, _checked(bad, read(bad, body, position + 2, delimiter), len(header), len(cells))
    )


def _split(line: str, delimiter: str) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _has_row_names(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """R's write.table starts each row with a name, quoted or a number, that has no heading."""
    start = re.compile(rf'("[^"\s]+"|\d+){re.escape(delimiter)}')
    if not lines or not start.match(lines[0]):
        return False
    unescaped = (line.replace('\\"', "") for line in lines)
    rows = [cells for cells in csv.reader(unescaped, delimiter=delimiter) if cells]
    # The head may end inside a text of several lines.
    is_wider = all(
        len(cells) == width + 1 for cells in (rows if len(lines) < HEAD_ROWS - 1 else rows[:-1])
    )
    return (
        is_wider
        and len({cells[0] for cells in rows}) == len(rows) > 1
        and any(cells[-1].strip() for cells in rows)
    )


def _quoted(
    bad: BadRows, lines: Iterator[str], start: int, delimiter: str
) -> Iterator[NumberedRow]:
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
            ):
                yield start, cells
                start += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            bad.reject(
                start,
                f"a quoted text is not closed properly ({error}). Put double quotes around the "
                'whole text, and write each quote inside it as "".',
            )
            # The open quote has swallowed sound lines.
            again.extendleft(reversed(taken[1:]))
            start += 1
            taken.clear()


def _quoted_if_sound(
    bad: BadRows, lines: Iterator[str], start: int, delimiter: str, width: int
) -> Iterator[NumberedRow]:
    """Read a table with tabs or the like, whose quotes may be CSV's or part of the texts."""
    for number, line in enumerate(lines, start):
        if line.startswith('"') or f'{delimiter}"' in line:
            break
        yield number, _literal(line, delimiter)
    else:
        return
    # Which they are depends on the whole file, which may be a pipe: keep a copy.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass") as copy:
        for own in chain([line], lines):
            copy.write(own)
        copy.seek(0)
        stray = _first_stray_quote(copy, number, delimiter, width)
        copy.seek(0)
        if stray is None:
            yield from _quoted(bad, copy, number, delimiter)
        else:
            note(f"{bad.name}: line {stray} is not CSV-quoted, so every quote is part of its text")
            yield from enumerate((_literal(own, delimiter) for own in copy), number)


def _literal(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\n").split(delimiter) if line.strip() else []


def _first_stray_quote(lines: Iterable[str], start: int, delimiter: str, width: int) -> int | None:
    """Return the first line that CSV quoting would refuse or misread."""
    whole_rows = 0

    def measured(line: str) -> str:
        nonlocal whole_rows
        whole_rows += line.count(delimiter) + 1 >= width
        return line

    reader = csv.reader(map(measured, lines), delimiter=delimiter, strict=True)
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
    bad: BadRows, rows: Iterator[NumberedRow], named: int, width: int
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
        elif len(cells) > width and is_blank(cells[width:]) and not may_end_empty:
            padded = padded or (number, cells)
        else:
            bad.reject(number, _wrong_width(cells, width))
            continue
        # A spare empty cell is harmless unless it may be the last column's, pushed along.
        if padded and may_end_empty:
            raise InputError(f"{bad.name}, line {padded[0]}: {_wrong_width(padded[1], width)}")
        yield number, cells


def _wrong_width(cells: Sequence[str], width: int) -> str:
    return (
        f"{counted(len(cells), 'cell')} where the table has {width}. Every row needs every cell, "
        "and a text that holds the delimiter or a line break needs double quotes around it. "
        "--delimiter names another separator, and --columns the columns of a table with no header."
    )
