"""Listening on this machine only, quietly."""

import os
import socket
from collections.abc import Mapping
from typing import Any

from .._base.errors import InputError
from .._model import Model
from .answer import analyse
from .twins import Twin

try:
    from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

    from .app import create_app
except ModuleNotFoundError:
    raise InputError(
        "the demo needs Flask; install the demo extra, from a clone: pip install '.[demo]'"
    ) from None

HOST = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log(self, *args: Any, **kwargs: Any) -> None:
        """Log nothing: every keystroke is a request."""


def listen(port: int) -> socket.socket:
    """Take the port. This comes before training, so that a taken one is found at once."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}); "
            "name another with --port, or --port 0 for any free one"
        ) from None


def server_on(
    listener: socket.socket, models: Mapping[str, Model], twins: Mapping[str, Twin] | None = None
) -> BaseWSGIServer:
    """Return a server that is ready to `serve_forever`."""
    for model in models.values():
        # Otherwise the first keystroke would wait for jieba's dictionary.
        analyse(model, "ready", None)
    return make_server(
        HOST,
        listener.getsockname()[1],
        create_app(models, twins),
        threaded=True,
        request_handler=_QuietHandler,
        fd=listener.fileno(),
    )
