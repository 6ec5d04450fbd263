"""Notes for the user. The command line prints them; in Python they are log records.

A run also collects the notes that affect its scores, and shows them under its results tables.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .advice import for_caller

LOGGER = logging.getLogger("baselines")

_kept: ContextVar[list[str] | None] = ContextVar("kept", default=None)


def note(message: str) -> None:
    """Tell the user how their input was understood. Python shows it only if logging is set up."""
    LOGGER.info(for_caller(message))


def notes_are_shown() -> bool:
    """Return True if notes reach the user. Otherwise a costly note is not worth preparing."""
    return LOGGER.isEnabledFor(logging.INFO)


def warn(message: str, *, under_table: bool = True) -> None:
    """Warn of something that may make a result wrong. Python shows this even without logging.

    By default, the warning is also shown under a run's results table. `under_table=False` turns
    that off.
    """
    LOGGER.warning("warning: %s", for_caller(message))
    if under_table:
        _keep(message)


def note_under_table(message: str) -> None:
    """Log a note, and also show it under the run's results table."""
    note(message)
    _keep(message)


@contextmanager
def keeping_warnings(messages: list[str]) -> Iterator[None]:
    """Collect in `messages` the warnings of this block that belong under a table of results."""
    token = _kept.set(messages)
    try:
        yield
    finally:
        _kept.reset(token)


def _keep(message: str) -> None:
    messages = _kept.get()
    if messages is not None:
        messages.append(message)
