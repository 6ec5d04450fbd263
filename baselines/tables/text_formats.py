"""Tables that are text: CSV and TSV in their dialects, JSON, and one post a line."""

import csv
import json
import re
import tempfile
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

from ..basics.errors import MAX_LINE_CHARS, InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import key
from .table import (
    HEAD_ROWS,
    KEYED_BY_ID,
    RECORDS_NAMING_FIELDS,
    SURELY_HEADER,
    BadRows,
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

# Numbers stay as written, so that long ids keep every digit. NaN and Infinity are missing values.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

_WRAPPER_NAMES = ("data", "rows", "records", "examples", "items", "posts")

# The number of a line or of a list's entry, and the JSON value there.
_NumberedValue: TypeAlias = tuple[int, Any]


def has_row_names(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Tell whether each of the first rows starts with a name, and so is wider than the header."""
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


def with_doubled_quotes(line: str, delimiter: str) -> str:
    """Rewrite the quotes inside a text from R's form, after a backslash, to CSV's doubled form."""
    if '\\"' not in line:
        return line
    # R does not escape a backslash, so one may end a text, just before the closing quote. Then
    # the line ends, or the next cell starts: with a quote of its own, or as a number or NA.
    sign = re.escape(delimiter)
    next_cell = rf'{sign}("(?!{sign}|$)|(-?[\d.]+|NA|TRUE|FALSE)({sign}|$))'
    return re.sub(rf'\\"(?!{next_cell}|$)', '""', line)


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
) -> Table:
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
    return Table(header, _rows_that_fit(bad_rows, rows, len(header), len(names)))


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


def read_lines(lines: Iterator[str]) -> Table:
    """Read one post a line, as a table with the one column "text"."""
    return Table(["text"], _numbered_posts(lines))


def _numbered_posts(lines: Iterator[str]) -> Iterator[NumberedRow]:
    """Keep blank lines as empty posts, so that the output lines up, except at the very end."""
    last_post_at = 0
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        for blank_at in range(last_post_at + 1, number):
            yield blank_at, [""]
        yield number, [line.rstrip("\n")]
        last_post_at = number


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


def has_header(head: Sequence[str], score: HeaderScore) -> bool:
    """Tell whether a file's first lines are a table with a header, and not posts.

    One known column name is not enough, since the first post may well read "nice, comment".
    """
    rows = [split_line(line, "\t,;", score).cells for line in head]
    if any(score(cells) >= SURELY_HEADER for cells in rows):
        return True
    first_row, *later_rows = rows
    rows_as_wide = sum(len(cells) == len(first_row) for cells in later_rows)
    return len(first_row) > 1 and score(first_row) > 0 and rows_as_wide > len(later_rows) / 2


def has_columns(head: Sequence[str]) -> bool:
    """Tell whether every line has a tab, or something like a label stands at one end of them."""
    lines = [line.strip() for line in head]
    if _finds_labels(_FIRST_CELL, lines) or _finds_labels(_LAST_CELL, lines):
        return True
    return len(lines) > 1 and all("\t" in line for line in lines)


def _finds_labels(cell_pattern: re.Pattern[str], lines: Sequence[str]) -> bool:
    """Tell whether the pattern finds a cell in every line, and a few values keep recurring."""
    matches = [cell_pattern.search(line) for line in lines]
    cells = [match[1] for match in matches if match]
    return len(cells) == len(lines) and len(set(cells)) <= len(lines) / 2


def read_json(
    bad_rows: BadRows, lines: Iterator[str], paths: Collection[str], *, may_be_one_object: bool
) -> Table:
    """Read a list of records, one record a line, or a single record on several lines.

    `paths` are the names that the user gave to fields. With `may_be_one_object`, a first line that
    is not JSON by itself makes it worth reading the whole file as one document.
    """
    head = _up_to_first_content(lines)
    lines = chain(head, lines)
    first_line = "".join(head).strip()
    if first_line.startswith("["):
        values = parse_json(bad_rows.name, "".join(lines))
        return _grid_of_records(bad_rows, enumerate(values, start=1), "record")
    if first_line == "{":
        return _one_object(bad_rows, parse_json(bad_rows.name, "".join(lines)), paths)
    if may_be_one_object and first_line.startswith("{") and _decoded(first_line) is None:
        all_lines = list(lines)
        document = _decoded("".join(all_lines))
        if document is not None:
            return _one_object(bad_rows, document, paths)
        lines = iter(all_lines)
    numbered_values = _decoded_lines(bad_rows, lines)
    first_two = list(islice(numbered_values, 2))
    if len(first_two) == 1:
        [(_, only_value)] = first_two
        _refuse_table_in_object(bad_rows.name, only_value, paths)
    return _grid_of_records(bad_rows, chain(first_two, numbered_values), "line")


def _up_to_first_content(lines: Iterator[str]) -> list[str]:
    """Take any blank lines at the start, and the first line that is not blank."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    return head


def _decoded(text: str) -> Any:
    """Return the value that a text holds, or None if it is not JSON."""
    try:
        return _DECODER.decode(text)
    except (json.JSONDecodeError, RecursionError):
        return None


def _one_object(bad_rows: BadRows, document: Any, paths: Collection[str]) -> Table:
    """Read a file that is one object as a table of a single row."""
    _refuse_table_in_object(bad_rows.name, document, paths)
    return _grid_of_records(bad_rows, [(1, document)], "record")


def _refuse_table_in_object(name: str, value: Any, paths: Collection[str]) -> None:
    """Refuse a file's only object if it holds many records, and is not one record itself.

    It does if its keys look like ids, or if lists and objects are all that it holds.
    """
    if not isinstance(value, dict) or not value:
        return
    fields_in_use = {key(path.partition(".")[0]) for path in paths if "." in path}
    if fields_in_use & {key(field) for field in value}:
        return
    keys_are_ids = len(value) > 1 and all(re.search(r"\d", field) for field in value)
    only_nests = all(isinstance(content, dict | list) for content in value.values())
    if keys_are_ids or only_nests or _wraps_records(value):
        raise InputError(
            f"{name} holds one JSON object, with the keys {first_few(value)}. A table is a list "
            "of objects, or one object a line. For records under their ids, or under one key, "
            f"see {KEYED_BY_ID}"
        )


def _wraps_records(document: dict[str, Any]) -> bool:
    """Tell whether an object is like {"version": 1, "data": [records]}."""
    return any(
        key(field) in _WRAPPER_NAMES and isinstance(content, list)
        for field, content in document.items()
    )


def parse_json(name: str, text: str) -> Any:
    """Decode a whole document. `name` is the file's, for the error if it is not JSON."""
    try:
        return _decode(name, text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: {_not_json(error)}") from None


def _decoded_lines(bad_rows: BadRows, lines: Iterator[str]) -> Iterator[_NumberedValue]:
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


def _grid_of_records(bad_rows: BadRows, values: Iterable[_NumberedValue], place: str) -> Table:
    """Make a column of each field that the first records have."""
    records = _records(bad_rows, values, place)
    head = list(islice(records, RECORDS_NAMING_FIELDS))
    header = list(dict.fromkeys(field for _, record in head for field in record))
    if not header:
        raise InputError(f"{bad_rows.name} is empty")
    rows = (
        (number, [as_cell(record.get(field)) for field in header])
        for number, record in chain(head, records)
    )
    return Table(header, rows, place)


def _records(
    bad_rows: BadRows, values: Iterable[_NumberedValue], place: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with one spelling for its fields' names. A bare string is a text."""
    spelling_of: dict[str, str] = {}
    for number, value in values:
        fields = {"text": value} if isinstance(value, str) else value
        if not isinstance(fields, dict):
            bad_rows.reject(number, "expected an object or a string.", place)
            continue
        record: dict[str, Any] = {}
        for field, content in fields.items():
            if field not in spelling_of:
                spelling_of[field] = key(field)
            name = spelling_of[field]
            # Two fields such as "Text" and "text" make an object, which is refused if it is used.
            record[name] = {field: content} if name in record else content
        yield number, record
