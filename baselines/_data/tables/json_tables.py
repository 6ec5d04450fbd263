"""JSON Lines, and a JSON list."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from ..._base.errors import InputError
from ..._base.spelling import key
from .cells import RECORDS_NAMING_FIELDS, as_cell
from .grid import BadRows, Grid

# Numbers stay as written, so that long ids keep every digit. NaN and Infinity are missing values.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

# The number of a line or of a list's entry, and the JSON value there.
_NumberedValue: TypeAlias = tuple[int, Any]


def read_json_lines(bad_rows: BadRows, lines: Iterator[str]) -> Grid:
    """Read a file with one record a line."""
    return _grid_of_records(bad_rows, _decoded_lines(bad_rows, lines), "line")


def read_json_list(bad_rows: BadRows, text: str) -> Grid:
    """Read a document that is a list of records."""
    values = parse_json(bad_rows.name, text)
    return _grid_of_records(bad_rows, enumerate(values, start=1), "record")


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
        "For plain text, `predict` has --lines."
    )


def _grid_of_records(bad_rows: BadRows, values: Iterable[_NumberedValue], place: str) -> Grid:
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
    return Grid(header, rows, place)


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
