"""JSON Lines, and a JSON list."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..._base.errors import InputError
from ..._base.spelling import key
from .grid import Grid

_RECORDS_NAMING_FIELDS = 10_000
# Numbers stay as written, so that long ids keep every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json_lines(name: str, lines: Iterator[str]) -> Grid:
    """Read one record a line."""
    values = (
        (number, _parse(name, line, number))
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    return _grid(name, values, "line")


def read_json_list(name: str, text: str) -> Grid:
    """Read a list of records."""
    return _grid(name, enumerate(_parse(name, text), start=1), "record")


def _parse(name: str, text: str, line: int | None = None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line or error.lineno}: not valid JSON ({error.msg}). "
            "Expected a list of objects, or one object a line. "
            "For plain text, `predict` has --lines."
        ) from None
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply") from None


def _grid(name: str, values: Iterator[tuple[int, Any]], place: str) -> Grid:
    keys: dict[str, str] = {}

    def record(number: int, value: Any) -> dict[str, Any]:
        if isinstance(value, str):
            value = {"text": value}
        if not isinstance(value, dict):
            raise InputError(f"{name}, {place} {number}: expected an object or a string")
        for field in value.keys() - keys.keys():
            keys[field] = key(field)
        fields: dict[str, Any] = {}
        for field, cell in value.items():
            # Names that differ only in spelling make a list, which is refused if it is used.
            fields[keys[field]] = [cell] if keys[field] in fields else cell
        return fields

    records = ((number, record(number, value)) for number, value in values)
    head = list(islice(records, _RECORDS_NAMING_FIELDS))
    header = list(dict.fromkeys(field for _, fields in head for field in fields))
    if not header:
        raise InputError(f"{name} is empty")
    rows = (
        (n, [_cell(fields.get(field)) for field in header]) for n, fields in chain(head, records)
    )
    return Grid(header, rows, place)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else value
