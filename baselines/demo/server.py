"""The demo's web server, which listens on this machine only."""

import os
import socket
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from ..basics.errors import InputError
from ..basics.notes import note
from ..model.linear import Model
from .catalogue import Catalogue
from .training import DEFAULT_DATASETS, Progress, train_default_models

try:
    from flask import Flask
    from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

    from .app import create_app, create_early_app
except ModuleNotFoundError:
    raise InputError("the demo needs Flask: pip install flask") from None

HOST = "127.0.0.1"
_SECONDS_BETWEEN_LOOKS = 0.05


class _QuietHandler(WSGIRequestHandler):
    def log(self, *args: Any, **kwargs: Any) -> None:
        """Log nothing: every keystroke is a request."""


def listen(port: int) -> socket.socket:
    """Open the port. This is done before training, so that a port in use is reported at once."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}); "
            "name another with --port, or --port 0 for any free one"
        ) from None


def server_on(listener: socket.socket, models: Mapping[str, Model]) -> BaseWSGIServer:
    """Return a server for these models that is ready to `serve_forever`."""
    return _server(listener, create_app(models))


def server_after_training(
    listener: socket.socket, folder: str | None, sample: bool
) -> BaseWSGIServer:
    """Train the default models, and return their server. Meanwhile the page shows the progress."""
    coming: Future[Catalogue] = Future()
    progress = Progress(len(DEFAULT_DATASETS))
    app = create_early_app(coming, progress)
    with _server(listener, app) as early_server, _answering_meanwhile(early_server):
        note(f"The demo trains its models first. {address(early_server)} shows how far it is.")
        models, twins = train_default_models(folder, sample, progress)
        coming.set_result(Catalogue(models, twins))
    return _server(listener, app)


def address(server: BaseWSGIServer) -> str:
    """Return the address to open in a browser."""
    return f"http://{server.host}:{server.port}/"


def _server(listener: socket.socket, app: Flask) -> BaseWSGIServer:
    return make_server(
        HOST,
        listener.getsockname()[1],
        app,
        threaded=True,
        request_handler=_QuietHandler,
        fd=listener.fileno(),
    )


@contextmanager
def _answering_meanwhile(server: BaseWSGIServer) -> Iterator[None]:
    """Serve requests in a background thread during this block. Ctrl+C still stops the block."""
    has_ended = Event()
    server.timeout = _SECONDS_BETWEEN_LOOKS

    def take_requests() -> None:
        while not has_ended.is_set():
            server.handle_request()

    thread = Thread(target=take_requests)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
