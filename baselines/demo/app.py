"""The page's routes."""

from collections.abc import Mapping
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from ..basics.errors import InputError
from ..model.linear import Model
from .catalogue import Catalogue
from .question import (
    MAX_BYTES,
    TOO_LONG,
    OutdatedPageError,
    TooLongError,
    read_fields,
    read_question,
    refuse_if_outdated,
)
from .training import Progress, Twin

# The page may load nothing from elsewhere, and may not turn a string into markup.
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
    catalogue: Future[Catalogue] = Future()
    catalogue.set_result(Catalogue(named, twins or {}))
    return create_early_app(catalogue, Progress())


def create_early_app(coming: Future[Catalogue], progress: Progress) -> Flask:
    """Serve the page for models that may still be in training.

    Until they come, /progress says how far they are, and the routes that need them wait.
    """
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    app.after_request(_with_security_headers)
    _explain_refusals(app)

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
        fields = read_fields(request.get_data())
        # This comes before the wait, so that a page of an earlier start turns to /progress at once.
        refuse_if_outdated(fields, coming.result().served if coming.done() else None)
        catalogue = coming.result()
        return catalogue.answer(read_question(fields, len(catalogue.models)))

    return app


def _explain_refusals(app: Flask) -> None:
    """Make every refusal a JSON object, with a sentence for the page to show under "error"."""

    @app.errorhandler(InputError)
    def malformed(error: InputError) -> _Refusal:
        return {"error": str(error)}, HTTPStatus.BAD_REQUEST

    @app.errorhandler(OutdatedPageError)
    def outdated(error: OutdatedPageError) -> _Refusal:
        return {"error": str(error)}, HTTPStatus.CONFLICT

    @app.errorhandler(TooLongError)
    @app.errorhandler(RequestEntityTooLarge)
    def oversized(error: Exception) -> _Refusal:
        return {"error": TOO_LONG}, HTTPStatus.REQUEST_ENTITY_TOO_LARGE

    @app.errorhandler(SecurityError)
    def foreign_host(error: SecurityError) -> _Refusal:
        return {"error": "The demo answers only as 127.0.0.1 or localhost."}, HTTPStatus.BAD_REQUEST

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> _Refusal:
        status = error.code or HTTPStatus.INTERNAL_SERVER_ERROR
        return {"error": error.description or error.name}, status


def _with_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
