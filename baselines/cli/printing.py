"""Printing for the commands. Control characters in users' text are printed as escapes."""

import errno
import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..basics.notes import LOGGER
from ..basics.spelling import printable

# The exit status of a check or threshold that failed.
FAILED = 1


def say(text: str = "", *, err: bool = False) -> None:
    """Print a result, or with `err` a note."""
    with until_closed(err=err), _closed_as_broken_pipe():
        click.echo(printable(text), err=err)


@contextmanager
def warnings_last() -> Iterator[None]:
    """Hold back this block's warnings until it ends, and drop any message that is repeated."""
    is_warning: dict[str, bool] = {}

    def is_due_now(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        is_new = message not in is_warning
        is_warning[message] = record.levelno >= logging.WARNING
        return is_new and not is_warning[message]

    LOGGER.addFilter(is_due_now)
    try:
        yield
    finally:
        LOGGER.removeFilter(is_due_now)
        for message in filter(is_warning.get, is_warning):
            LOGGER.warning(message)


class StandardOutput(io.TextIOBase):
    """Standard output for long results. It raises BrokenPipeError once the pipe is closed."""

    def write(self, text: str) -> int:
        """Pass some text on at once."""
        with _closed_as_broken_pipe():
            sys.stdout.write(text)
            sys.stdout.flush()
        return len(text)


@contextmanager
def until_closed(*, err: bool = False) -> Iterator[None]:
    """Ignore a broken pipe, as when the output goes to `head`, so that the exit status is kept."""
    try:
        yield
    except BrokenPipeError:
        stream = sys.stderr if err else sys.stdout
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _closed_as_broken_pipe() -> Iterator[None]:
    """Read EINVAL as a closed pipe, which is how Windows reports one.

    Only a write to a standard stream may stand in this block. For a file, EINVAL is a real error.
    """
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, "the reader has left") from error
        raise


def say_json(document: Any) -> None:
    """Print a result for programs."""
    say(json.dumps(document, indent=2))
