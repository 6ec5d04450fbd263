"""Printing that keeps users' text from steering the terminal."""

import json
from collections.abc import Sequence
from typing import Any

import click

from .._base.spelling import printable

FAILED = 1


def say(text: str = "", *, err: bool = False) -> None:
    """Print a result, or with `err` a note."""
    click.echo(printable(text), err=err)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table, after a blank line."""
    from .._report.markup import plain_table

    say("\n" + plain_table(header, [[printable(str(cell)) for cell in row] for row in rows]))


def say_json(document: Any) -> None:
    """Print a result for programs."""
    click.echo(json.dumps(document, indent=2))
