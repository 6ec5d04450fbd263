"""Checking what the page asks."""

import json
from typing import Any, NamedTuple

from .._base.errors import InputError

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
    """

    text: str
    model: int | None
    thresholds: list[float | None]
    second: int | str | None


def read_question(body: bytes, n_models: int, served: str) -> Question:
    """Read a JSON object with the fields of `Question`, of which only the text is required.

    `served` marks this start of the demo. A question that carries another mark is refused.
    """
    fields = _read_fields(body)
    if fields.get("served", served) != served:
        raise OutdatedPageError("The demo was restarted, perhaps with other models.")
    if len(fields["text"]) > MAX_CHARS:
        raise TooLongError(TOO_LONG)

    model, second = fields.get("model"), fields.get("second")
    _check_position("model", model, n_models)
    if second != BLIND:
        _check_position("second", second, n_models)

    thresholds = fields.get("thresholds", [None for _ in range(n_models)])
    _check_thresholds(thresholds, n_models)
    return Question(fields["text"], model, thresholds, second)


def _read_fields(body: bytes) -> dict[str, Any]:
    """Parse the request, which must be a JSON object that holds a text."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise InputError('The request must be a JSON object with a string under "text".')
    return fields


def _check_position(field: str, position: object, n_models: int) -> None:
    """Refuse anything but None or the position of a model."""
    # Not isinstance, which would take true and false for numbers.
    is_position = type(position) is int and 0 <= position < n_models
    if position is not None and not is_position:
        raise InputError(f'"{field}" must be null or a whole number from 0 to {n_models - 1}.')


def _check_thresholds(thresholds: object, n_models: int) -> None:
    """Refuse anything but a list with a threshold, or None, for every model."""
    if not (
        isinstance(thresholds, list)
        and len(thresholds) == n_models
        and all(_is_threshold(threshold) for threshold in thresholds)
    ):
        raise InputError('"thresholds" must list, for each model, null or a number from 0 to 1.')


def _is_threshold(value: Any) -> bool:
    """Tell whether a value is None or a number from 0 to 1."""
    return value is None or (type(value) in (int, float) and 0 <= value <= 1)
