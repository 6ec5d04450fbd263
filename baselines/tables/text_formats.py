"""Tables that are text: CSV and TSV in their dialects, JSON, fastText, and one post a line.

The cells come from `csv` and `json`. pandas is not used, since it pads a short row in silence, and
merges the rows of a TSV file that stand between two stray quotes.
"""

import csv
import json
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

from ..basics.errors import MAX_LINE_CHARS, InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import key
from .table import (
    HEAD_ROWS,
    OTHER_LAYOUTS,
    RECORDS_NAMING_FIELDS,
    SURELY_HEADER,
    HeaderScore,
    NumberedRow,
    Table,
    as_cell,
    find_header,
    is_blank,
    trimmed,
)

_LABEL_PREFIX = "__label__"
FASTTEXT_LABEL = re.compile(rf"(?<!\S){_LABEL_PREFIX}\S+")
# In prose a space follows a comma. In a table the next cell does.
_FIRST_CELL = re.compile(r"^([^,;|]+)[,;|]\S")
_LAST_CELL = re.compile(r"[,;|]([^\s,;|][^,;|]*)$")
# A spreadsheet that writes decimal commas separates cells with ";" or a tab, as in "fool;0,5".
_DECIMAL_COMMA = re.compile(r"^([^,]*[;\t]-?\d+),(\d+)$")

# Numbers stay as written, so that long ids keep every digit. NaN and Infinity are missing values.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
# Keys that show a JSON object to be a wrapper and not a row, as in {"ok": 1, "data": [...]}.
_WRAPPER_NAMES = ("data", "rows", "records", "examples", "items", "posts")


class BadRows:
    """Refuses a file at its first malformed row or, with `skip`, keeps a list of such rows."""

    def __init__(self, name: str, *, skip: bool) -> None:
        self.name = name
        self._may_skip = skip
        self._skipped: list[int] = []

    def reject(self, number: int, problem: str, place: str = "line") -> None:
        """Raise an error about this row or, if rows may be skipped, remember its number."""
        if not self._may_skip:
            raise InputError(
                f"{self.name}, {place} {number}: {problem} --skip-bad-rows leaves such rows out."
            )
        self._skipped.append(number)

    def reported_after(self, table: Table) -> Iterator[NumberedRow]:
        """Yield a table's rows, and afterwards warn about any that were skipped."""
        yield from table.rows
        if self._skipped:
            rows = counted(len(self._skipped), "malformed row")
            warn(f"{self.name}: skipped {rows} ({table.place} {first_few(self._skipped, 10)})")


def read_delimited(
    bad_rows: BadRows,
    lines: Iterator[str],
    delimiters: str,
    score: HeaderScore,
    columns: Sequence[str],
) -> Table:
    """Read a CSV-like table, and detect which of the `delimiters` it uses from its header.

    The earlier delimiter wins a tie. For a table with no header, `columns` gives the column names.
    """
    head = list(islice(lines, HEAD_ROWS))
    head_delimiters = [_likeliest_delimiter(line, delimiters, score) for line in head]
    head_rows = list(map(_split, head, head_delimiters))
    if all(map(is_blank, head_rows)):
        problem = "is empty" if len(head) < HEAD_ROWS else f"starts with {HEAD_ROWS} blank lines"
        raise InputError(f"{bad_rows.name} {problem}")
    # --columns covers all of a command's files, and one of them may have a header.
    if any(score(cells) >= SURELY_HEADER for cells in head_rows):
        columns = ()
    if columns:
        names, delimiter = list(columns), _delimiter_for_width(head, delimiters, len(columns))
        lines_above = 0
    else:
        header_at = find_header(bad_rows.name, head_rows, score) or 0
        names, delimiter = head_rows[header_at], head_delimiters[header_at]
        lines_above = header_at + 1

    first_rows = head[lines_above:]
    body: Iterator[str] = chain(first_rows, lines)
    if not columns and _has_row_names(first_rows, delimiter, len(names)):
        note(f"{bad_rows.name}: the header is one cell short, so each row starts with R's row name")
        has_ids = "id" in map(key, names)
        names = ["" if has_ids else "id", *names]
        body = (_with_doubled_quotes(line, delimiter) for line in body)

    header = trimmed(names)
    if delimiter in ",;":
        rows = _csv_rows(bad_rows, body, lines_above + 1, delimiter)
    else:
        rows = _csv_or_literal_rows(bad_rows, body, lines_above + 1, delimiter, len(header))
    return Table(header, _rows_that_fit(bad_rows, rows, len(header), len(names)))


def _split(line: str, delimiter: str) -> list[str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _likeliest_delimiter(line: str, delimiters: str, score: HeaderScore) -> str:
    """Return the delimiter that makes a line most like a header, or else gives the most cells."""
    line = _DECIMAL_COMMA.sub(r"\1.\2", line)
    cells = {delimiter: _split(line, delimiter) for delimiter in delimiters}
    return max(cells, key=lambda delimiter: (score(cells[delimiter]), len(cells[delimiter])))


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
        # An extra empty cell is harmless, unless other rows end in an empty cell. Then a stray
        # delimiter may have shifted this row's cells to the right.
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


def _csv_rows(
    bad_rows: BadRows, lines: Iterator[str], first_number: int, delimiter: str
) -> Iterator[NumberedRow]:
    """Read rows with CSV quoting, and switch to R's backslash quoting if a row needs it.

    With --skip-bad-rows, a line with an unclosed quote is skipped, and reading resumes at the next.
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
            yield _with_doubled_quotes(line, delimiter) if has_backslashes else line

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
                bad_rows.reject(
                    number,
                    f"a quoted text is not closed properly ({error}). Put double quotes around the "
                    'whole text, and write each quote inside it as "".',
                )
                # The open quote has swallowed the lines after its own, and they may be sound.
                del lines_of_row[0]
                number += 1
            lines_to_reread.extendleft(reversed(lines_of_row))
            lines_of_row.clear()


def _is_row_by_r(lines: list[str], delimiter: str) -> bool:
    """Return True if these lines make a valid row when a backslash escapes a quote, as in R."""
    rewritten = [_with_doubled_quotes(line, delimiter) for line in lines]
    reader = csv.reader(rewritten, delimiter=delimiter, strict=True)
    try:
        next(reader)
    except csv.Error:
        return False
    return rewritten[: reader.line_num] != lines[: reader.line_num]


def _note_backslashes(name: str, number: int) -> None:
    note(f'{name}: reading \\" as a quote inside a text, as R writes it (line {number})')


def _with_doubled_quotes(line: str, delimiter: str) -> str:
    """Rewrite the quotes inside a text from R's form, after a backslash, to CSV's doubled form."""
    if '\\"' not in line:
        return line
    # R does not escape a backslash, so one may end a text, just before the closing quote. Then
    # the line ends, or the next cell starts: with a quote of its own, or as a number or NA.
    sign = re.escape(delimiter)
    next_cell = rf'{sign}("(?!{sign}|$)|(-?[\d.]+|NA|TRUE|FALSE)({sign}|$))'
    return re.sub(rf'\\"(?!{next_cell}|$)', '""', line)


def _has_row_names(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Return True if the rows look as though they start with row names.

    R's `write.table` writes such files. Each row then has one more cell than the header.
    """
    quoted_name_or_number = rf'("[^"\s]+"|\d+){re.escape(delimiter)}'
    if not lines or not re.match(quoted_name_or_number, lines[0]):
        return False
    without_escapes = (line.replace('\\"', "") for line in lines)
    rows = [cells for cells in csv.reader(without_escapes, delimiter=delimiter) if cells]
    # If the file goes on, these lines may end inside a text of several lines.
    is_whole_file = len(lines) < HEAD_ROWS - 1
    whole_rows = rows if is_whole_file else rows[:-1]
    if len(rows) < 2 or any(len(cells) != width + 1 for cells in whole_rows):
        return False
    names_differ = len({cells[0] for cells in rows}) == len(rows)
    # Rows that merely end in a delimiter are one cell too wide as well.
    last_column_is_used = any(cells[-1].strip() for cells in rows)
    return names_differ and last_column_is_used


def _csv_or_literal_rows(
    bad_rows: BadRows, lines: Iterator[str], first_number: int, delimiter: str, width: int
) -> Iterator[NumberedRow]:
    """Read a TSV-like table, in which quotes may be CSV quoting or just part of the texts."""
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
        copy.writelines(lines)

        def reread(*, as_r: bool = False) -> Iterator[str]:
            copy.seek(0)
            return (_with_doubled_quotes(line, delimiter) if as_r else line for line in copy)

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
    return line.rstrip("\n").split(delimiter) if line.strip() else []


def _first_stray_quote(
    lines: Iterable[str], first_number: int, delimiter: str, width: int
) -> int | None:
    """Return the number of the first line that CSV's rules would refuse or misread, if any."""
    # How many of the current row's lines have enough delimiters to be a whole row by themselves.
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


def read_json(bad_rows: BadRows, lines: Iterator[str], *, is_document: bool) -> Table:
    """Read a list of records, one record a line, or a single record on several lines.

    With `is_document`, the file is named .json, so a first line that is not JSON by itself is the
    start of a longer value, and not a malformed row.
    """
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    lines, start = chain(head, lines), "".join(head).strip()
    is_one_value = start.startswith("[") or start == "{"
    if is_document and start.startswith("{"):
        try:
            _decode(bad_rows.name, start)
        except json.JSONDecodeError:
            is_one_value = True
    if not is_one_value:
        return _table_of_records(bad_rows, _decoded_lines(bad_rows, lines), "line")
    try:
        value = _decode(bad_rows.name, "".join(lines))
    except json.JSONDecodeError as error:
        raise InputError(f"{bad_rows.name}, line {error.lineno}: {_not_json(error)}") from None
    if isinstance(value, list):
        return _table_of_records(bad_rows, enumerate(value, start=1), "record")
    return _table_of_records(bad_rows, [(len(head), value)], "line")


def _decoded_lines(bad_rows: BadRows, lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Decode each line that is not blank."""
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            yield number, _decode(bad_rows.name, line)
        except json.JSONDecodeError as error:
            bad_rows.reject(number, _not_json(error))


def _decode(name: str, text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply") from None


def _not_json(error: json.JSONDecodeError) -> str:
    """Return the message for text that could not be decoded."""
    return (
        f"not valid JSON ({error.msg}). Expected a list of objects, or one object a line. "
        "For plain text with a post on each line, give --lines."
    )


def _table_of_records(bad_rows: BadRows, values: Iterable[tuple[int, Any]], place: str) -> Table:
    """Make a column of each field that the first records have. A bare string is a text."""

    def objects() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in values:
            if isinstance(value, dict | str):
                yield number, value if isinstance(value, dict) else {"text": value}
            else:
                bad_rows.reject(number, "expected an object or a string.", place)

    records = objects()
    head = list(islice(records, RECORDS_NAMING_FIELDS))
    # Records may spell a field in several ways. The keys of a lone object may be a list's terms.
    column_of = cache(key) if len(head) > 1 else str
    header = list(dict.fromkeys(column_of(field) for _, record in head for field in record))
    if not header:
        raise InputError(f"{bad_rows.name} is empty")
    lone_object = head[0][1] if len(head) == 1 and place == "line" else {}
    for field, value in lone_object.items():
        if key(field) in _WRAPPER_NAMES and isinstance(value, list):
            raise InputError(
                f"{bad_rows.name} is one JSON object with a list under {field!r}. A table is a "
                f"list of objects, or one object a line. {OTHER_LAYOUTS}"
            )

    def cells(record: dict[str, Any]) -> list[Any]:
        value_of: dict[str, Any] = {}
        for field, value in record.items():
            column = column_of(field)
            # Two fields such as "Text" and "text" make an object, which is refused if it is used.
            value_of[column] = {field: value} if column in value_of else value
        return [as_cell(value_of.get(column)) for column in header]

    rows = ((number, cells(record)) for number, record in chain(head, records))
    return Table(header, rows, place)


def read_fasttext(lines: Iterator[str]) -> Table:
    """Read lines such as `__label__NAME the post` as the columns text and label."""
    rows = (
        (number, [FASTTEXT_LABEL.sub("", line).strip(), _fasttext_labels(line)])
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    return Table(["text", "label"], rows)


def _fasttext_labels(line: str) -> list[str]:
    """Return a line's labels, without the commas that some files put between them."""
    parts = "".join(FASTTEXT_LABEL.findall(line)).split(_LABEL_PREFIX)
    return [part.rstrip(",;") or part for part in parts if part]


def read_lines(lines: Iterator[str]) -> Table:
    """Read one post a line, as a table with the one column "text"."""
    return Table(["text"], _numbered_posts(lines))


def _numbered_posts(lines: Iterator[str]) -> Iterator[NumberedRow]:
    """Yield each line as a post. A blank line is an empty post, unless it is at the very end."""
    last_post_at = 0
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        for blank_at in range(last_post_at + 1, number):
            yield blank_at, [""]
        yield number, [line.rstrip("\n")]
        last_post_at = number


def has_header(head: Sequence[str], score: HeaderScore) -> bool:
    """Return True if a file's first lines are a table with a header, and not posts.

    One known column name is not enough, since the first post may well read "nice, comment".
    """
    rows = [_split(line, _likeliest_delimiter(line, "\t,;", score)) for line in head]
    if any(score(cells) >= SURELY_HEADER for cells in rows):
        return True
    first_row, *later_rows = rows
    rows_as_wide = sum(len(cells) == len(first_row) for cells in later_rows)
    return len(first_row) > 1 and score(first_row) > 0 and rows_as_wide > len(later_rows) / 2


def seems_to_have_columns(head: Sequence[str]) -> bool:
    """Return True if plain lines look like a table with no header.

    That is so if every line has a tab, or if a few values, like labels, keep coming at the start or
    the end of the lines.
    """
    lines = [line.strip() for line in head]
    for end_cell in (_FIRST_CELL, _LAST_CELL):
        cells = [match[1] for match in map(end_cell.search, lines) if match]
        if len(cells) == len(lines) and len(set(cells)) <= len(lines) / 2:
            return True
    return len(lines) > 1 and all("\t" in line for line in lines)
