"""Notes for the user. The command line prints them; in Python they are log records.

A run also keeps those that bear on its scores, and puts them under its tables.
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


def warn(message: str, *, under_table: bool = True) -> None:
    """Note something that may make a result wrong. Python shows it even with no logging set up.

    Give `under_table=False` if a reader of a run's table has no need of it.
    """
    LOGGER.warning("warning: %s", for_caller(message))
    if under_table:
        _keep(message)


def note_under_table(message: str) -> None:
    """Note something that is no fault, but that a reader of a run's table needs to know."""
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
