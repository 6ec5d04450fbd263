"""JSON Lines, and a JSON list. One object that holds a whole table is refused."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

from ..._base.errors import InputError, first_few
from ..._base.spelling import key
from . import pandas_recipes
from .cells import RECORDS_NAMING_FIELDS, as_cell
from .grid import BadRows, Grid

# Numbers stay as written, so that long ids keep every digit. NaN and Infinity are missing values.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)

_WRAPPER_NAMES = ("data", "rows", "records", "examples", "items", "posts")

# The number of a line or of a list's entry, and the JSON value there.
_NumberedValue: TypeAlias = tuple[int, Any]


def read_json(
    bad_rows: BadRows, lines: Iterator[str], paths: Collection[str], *, may_be_one_object: bool
) -> Grid:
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


def _one_object(bad_rows: BadRows, document: Any, paths: Collection[str]) -> Grid:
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
            f"see {pandas_recipes.KEYED_BY_ID}"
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
