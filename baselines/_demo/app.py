"""The page's routes."""

from collections.abc import Mapping
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from .._base.errors import InputError
from .._model import Model
from .answer import analyse, pick_model
from .description import describe
from .examples import examples_for
from .question import MAX_BYTES, TOO_LONG, TooLongError, read_question

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
}

_Refusal = tuple[dict[str, str], int]


def create_app(named: Mapping[str, Model]) -> Flask:
    """Serve the page for these models, by the names that it shows."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    models = list(named.values())

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/models")
    def catalogue() -> dict[str, Any]:
        return {
            "models": [describe(name, model) for name, model in named.items()],
            "examples": examples_for({model.language for model in models}),
        }

    @app.post("/analyse")
    def answer() -> dict[str, Any]:
        text, position, thresholds = read_question(request.get_data(), len(models))
        if position is None:
            position = pick_model(models, text)
        return {"model": position} | analyse(models[position], text, thresholds[position])

    @app.errorhandler(InputError)
    def malformed(error: InputError) -> _Refusal:
        return {"error": str(error)}, 400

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
