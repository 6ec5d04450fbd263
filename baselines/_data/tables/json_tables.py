"""JSON Lines, and a JSON list."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from ..._base.errors import InputError
from ..._base.spelling import key
from .grid import BadRows, Grid
from .typed_tables import RECORDS_NAMING_FIELDS, as_cell

# Numbers stay as written, so that long ids keep every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_json_lines(bad: BadRows, lines: Iterator[str]) -> Grid:
    """Read one record a line."""

    def values() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield number, _decode(bad.name, line)
            except json.JSONDecodeError as error:
                bad.reject(number, _not_json(error))

    return _grid(bad, values(), "line")


def read_json_list(bad: BadRows, text: str) -> Grid:
    """Read a list of records."""
    return _grid(bad, enumerate(parse_json(bad.name, text), start=1), "record")


def parse_json(name: str, text: str) -> Any:
    """Read a whole document."""
    try:
        return _decode(name, text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: {_not_json(error)}") from None


def _decode(name: str, text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply") from None


def _not_json(error: json.JSONDecodeError) -> str:
    return (
        f"not valid JSON ({error.msg}). Expected a list of objects, or one object a line. "
        "For plain text, `predict` has --lines."
    )


def _grid(bad: BadRows, values: Iterator[tuple[int, Any]], place: str) -> Grid:
    keys: dict[str, str] = {}

    def record(number: int, value: Any) -> dict[str, Any] | None:
        if isinstance(value, str):
            value = {"text": value}
        if not isinstance(value, dict):
            bad.reject(number, "expected an object or a string.", place)
            return None
        for field in value.keys() - keys.keys():
            keys[field] = key(field)
        fields: dict[str, Any] = {}
        for field, cell in value.items():
            # Names that differ only in spelling make an object, which is refused if it is used.
            fields[keys[field]] = {field: cell} if keys[field] in fields else cell
        return fields

    records = ((n, fields) for n, value in values if (fields := record(n, value)) is not None)
    head = list(islice(records, RECORDS_NAMING_FIELDS))
    header = list(dict.fromkeys(field for _, fields in head for field in fields))
    if not header:
        raise InputError(f"{bad.name} is empty")
    rows = (
        (n, [as_cell(fields.get(field)) for field in header]) for n, fields in chain(head, records)
    )
    return Grid(header, rows, place)
