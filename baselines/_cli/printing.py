"""Printing that keeps users' text from steering the terminal."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from .._base.spelling import printable

FAILED = 1


def say(text: str = "", *, err: bool = False) -> None:
    """Print a result, or with `err` a note."""
    with until_closed(err=err):
        click.echo(printable(text), err=err)


@contextmanager
def until_closed(*, err: bool = False) -> Iterator[None]:
    """Go on in silence once a reader such as `head` has left, so that the exit status is kept."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table, after a blank line."""
    from .._base.layout import plain_table

    say("\n" + plain_table(header, [[printable(str(cell)) for cell in row] for row in rows]))


def say_json(document: Any) -> None:
    """Print a result for programs."""
    say(json.dumps(document, indent=2))
