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
    """Read a JSON object with the fields of `Question`, of which only the text is required."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON.") from None
    if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str):
        raise InputError('The request must be a JSON object with a string under "text".')
    if fields.get("served", served) != served:
        raise OutdatedPageError("The demo was restarted, perhaps with other models.")
    if len(text) > MAX_CHARS:
        raise TooLongError(TOO_LONG)
    model, second = fields.get("model"), fields.get("second")
    for name, own in {"model": model, "second": None if second == BLIND else second}.items():
        if own is not None and not (type(own) is int and 0 <= own < n_models):
            raise InputError(f'"{name}" must be null or a whole number from 0 to {n_models - 1}.')
    thresholds = fields.get("thresholds", [None] * n_models)
    if not (
        isinstance(thresholds, list)
        and len(thresholds) == n_models
        and all(map(_is_threshold, thresholds))
    ):
        raise InputError('"thresholds" must list, for each model, null or a number from 0 to 1.')
    return Question(text, model, thresholds, second)


def _is_threshold(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value <= 1)
