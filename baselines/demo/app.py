"""The demo's Flask routes, and the validation of their requests."""

import json
from collections.abc import Mapping
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import (
    BadRequest,
    Conflict,
    HTTPException,
    RequestEntityTooLarge,
    SecurityError,
)

from ..model.linear import Model
from .catalogue import BLIND, Catalogue, Question
from .training import Progress

_MAX_CHARS = 5_000
# JSON may spell one character in twelve bytes.
_MAX_BYTES = 20 * _MAX_CHARS
# The page may load nothing from elsewhere, and may not turn a string into markup.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
}
# Flask raises these too, in words that would not help the page's reader.
_REASONS: dict[type[HTTPException], str] = {
    RequestEntityTooLarge: f"The text is too long: the demo reads up to {_MAX_CHARS:,} characters.",
    SecurityError: "The demo answers only as 127.0.0.1 or localhost.",
}


def create_app(named: Mapping[str, Model]) -> Flask:
    """Serve the page for these models, by the names that it shows."""
    catalogue: Future[Catalogue] = Future()
    catalogue.set_result(Catalogue(named, twins={}))
    return create_early_app(catalogue, Progress())


def create_early_app(coming: Future[Catalogue], progress: Progress) -> Flask:
    """Serve the page for models that may still be in training.

    Until the models are ready, /progress reports on the training, and the routes that need a model
    wait.
    """
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=_MAX_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/progress")
    def how_far() -> dict[str, Any]:
        if coming.done():
            return {"is_training": False}
        return {"is_training": True, **progress.describe()}

    @app.get("/models")
    def list_models() -> dict[str, Any]:
        return coming.result().describe()

    @app.post("/analyse")
    def answer() -> dict[str, Any]:
        fields = _read_fields(request.get_data())
        # Check this before waiting for the models, so that a page left open across a restart
        # switches to /progress at once.
        served = coming.result().served if coming.done() else None
        if fields.get("served", served) != served:
            raise Conflict("The demo was restarted, perhaps with other models.")
        catalogue = coming.result()
        return catalogue.answer(_read_question(fields, len(catalogue.models)))

    @app.errorhandler(HTTPException)
    def explain_refusal(error: HTTPException) -> tuple[dict[str, str], int]:
        reason = _REASONS.get(type(error)) or error.description or error.name
        return {"error": reason}, error.code or HTTPStatus.INTERNAL_SERVER_ERROR

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _read_fields(body: bytes) -> dict[str, Any]:
    """Parse a request, which must be a JSON object that holds a text."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise BadRequest("The request is not valid JSON.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
        raise BadRequest('The request must be a JSON object with a string under "text".')
    return fields


def _read_question(fields: dict[str, Any], n_models: int) -> Question:
    """Check the fields of a request, of which only the text is required."""
    if len(fields["text"]) > _MAX_CHARS:
        raise RequestEntityTooLarge
    asks_for_twin = fields.get("second") == BLIND
    return Question(
        text=fields["text"],
        model=_read_position(fields, "model", n_models),
        present=_read_position(fields, "present", n_models),
        second=BLIND if asks_for_twin else _read_position(fields, "second", n_models),
        thresholds=_read_thresholds(fields, "thresholds", n_models),
        twin_thresholds=_read_thresholds(fields, "twin_thresholds", n_models),
    )


def _read_position(fields: dict[str, Any], field: str, n_models: int) -> int | None:
    """Return a field that holds the position of a model, or None."""
    position = fields.get(field)
    # Not isinstance, which would take true and false for numbers.
    if position is None or (type(position) is int and 0 <= position < n_models):
        return position
    raise BadRequest(f'"{field}" must be null or a whole number from 0 to {n_models - 1}.')


def _read_thresholds(fields: dict[str, Any], field: str, n_models: int) -> list[float | None]:
    """Return a field that lists a threshold, or None, for every model. Left out, all are None."""
    thresholds = fields.get(field, [None for _ in range(n_models)])
    if isinstance(thresholds, list) and len(thresholds) == n_models:
        given = [threshold for threshold in thresholds if threshold is not None]
        if all(type(threshold) in (int, float) and 0 <= threshold <= 1 for threshold in given):
            return thresholds
    raise BadRequest(f'"{field}" must list, for each model, null or a number from 0 to 1.')
