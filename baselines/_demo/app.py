"""The page's routes."""

import secrets
from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from .._base.errors import InputError
from .._model import Model
from .answer import analyse, pick_model
from .description import describe, short_names
from .examples import examples_for
from .question import MAX_BYTES, TOO_LONG, OutdatedPageError, TooLongError, read_question
from .twins import Twin

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
}

_Refusal = tuple[dict[str, str], int]


def create_app(named: Mapping[str, Model], twins: Mapping[str, Twin] | None = None) -> Flask:
    """Serve the page for these models, and for the twins of some, by the names that it shows."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    names, models, twins = list(named), list(named.values()), twins or {}
    served = secrets.token_hex(8)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/models")
    def catalogue() -> dict[str, Any]:
        described = zip(map(describe, names, models), short_names(names), strict=True)
        datasets = [model.about.get("dataset", "") for model in models]
        return {
            "served": served,
            "models": [own | {"short_name": short} for own, short in described],
            "has_twins": bool(twins),
            "examples": examples_for({model.language for model in models}, datasets),
        }

    @app.post("/analyse")
    def answer() -> dict[str, Any]:
        text, position, thresholds, second = read_question(request.get_data(), len(models), served)
        if position is None:
            position = pick_model(models, text)
        answered = {"model": position} | analyse(models[position], text, thresholds[position])
        if isinstance(second, int):
            answered["second"] = beside(
                short_names(names)[second], models[second], text, thresholds[second]
            )
        elif second and names[position] in twins:
            twin, name = twins[names[position]].get(), f"{names[position]}, best-blind"
            answered["second"] = beside(name, twin, text, None) if twin else {"is_training": True}
        return answered

    def beside(name: str, model: Model, text: str, threshold: float | None) -> dict[str, Any]:
        return {"about": describe(name, model) | {"thresholds": None}} | analyse(
            model, text, threshold
        )

    @app.errorhandler(InputError)
    def malformed(error: InputError) -> _Refusal:
        return {"error": str(error)}, 409 if isinstance(error, OutdatedPageError) else 400

    @app.errorhandler(TooLongError)
    @app.errorhandler(RequestEntityTooLarge)
    def oversized(error: Exception) -> _Refusal:
        return {"error": TOO_LONG}, 413

    @app.errorhandler(SecurityError)
    def foreign_host(error: SecurityError) -> _Refusal:
        return {"error": "The demo answers only as 127.0.0.1 or localhost."}, 400

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> _Refusal:
        return {"error": error.description or error.name}, error.code or 500

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
