"""Checking what the page asks."""

import json
from typing import Any, NamedTuple

from ..basics.errors import InputError

MAX_CHARS = 5_000
# JSON may spell one character in twelve bytes.
MAX_BYTES = 20 * MAX_CHARS
BLIND = "blind"
TOO_LONG = f"The text is too long: the demo reads up to {MAX_CHARS:,} characters."


class TooLongError(InputError):
    """The text is longer than the page can show."""


class OutdatedPageError(InputError):
    """The page got its list of models from an earlier server."""


class Question(NamedTuple):
    """A text, the position of the model to ask, and a threshold for each model.

    None leaves the choice of model to the text's language, and a threshold to its model. `second`
    is another model's position, or "blind" for the first one's twin that ignores groups' names.
    `twin_thresholds` holds a threshold for each model's twin.
    """

    text: str
    model: int | None
    thresholds: list[float | None]
    second: int | str | None
    twin_thresholds: list[float | None]


def read_fields(body: bytes) -> dict[str, Any]:
    """Parse a request, which must be a JSON object that holds a text."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise InputError('The request must be a JSON object with a string under "text".')
    return fields


def refuse_if_outdated(fields: dict[str, Any], served: str | None) -> None:
    """Refuse a request that carries the mark of another start of the demo.

    `served` is the mark of this start, or None while it has handed out none.
    """
    if "served" in fields and fields["served"] != served:
        raise OutdatedPageError("The demo was restarted, perhaps with other models.")


def read_question(fields: dict[str, Any], n_models: int) -> Question:
    """Check the fields of a request, of which only the text is required."""
    if len(fields["text"]) > MAX_CHARS:
        raise TooLongError(TOO_LONG)

    model, second = fields.get("model"), fields.get("second")
    _check_position("model", model, n_models)
    if second != BLIND:
        _check_position("second", second, n_models)

    thresholds = _read_thresholds(fields, "thresholds", n_models)
    twin_thresholds = _read_thresholds(fields, "twin_thresholds", n_models)
    return Question(fields["text"], model, thresholds, second, twin_thresholds)


def _check_position(field: str, position: object, n_models: int) -> None:
    """Refuse anything but None or the position of a model."""
    # Not isinstance, which would take true and false for numbers.
    is_position = type(position) is int and 0 <= position < n_models
    if position is not None and not is_position:
        raise InputError(f'"{field}" must be null or a whole number from 0 to {n_models - 1}.')


def _read_thresholds(fields: dict[str, Any], field: str, n_models: int) -> list[float | None]:
    """Return a field that lists a threshold, or None, for every model. Left out, all are None."""
    thresholds = fields.get(field, [None for _ in range(n_models)])
    if not (
        isinstance(thresholds, list)
        and len(thresholds) == n_models
        and all(_is_threshold(threshold) for threshold in thresholds)
    ):
        raise InputError(f'"{field}" must list, for each model, null or a number from 0 to 1.')
    return thresholds


def _is_threshold(value: Any) -> bool:
    """Tell whether a value is None or a number from 0 to 1."""
    return value is None or (type(value) in (int, float) and 0 <= value <= 1)
