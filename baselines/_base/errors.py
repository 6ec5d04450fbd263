"""Errors that the user can mend, and the wording of the lists in them."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice


class InputError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the way out."""


class MissingDataError(InputError):
    """A dataset or lexicon is not in the data folder and could not be downloaded."""


def first_few(items: Collection[object], shown: int = 5) -> str:
    """List the first items for a message, and say how many more there are."""
    names = [str(item) for item in islice(items, shown)]
    listed = ", ".join(name if len(name) <= 60 else name[:57] + "..." for name in names)
    return listed + (f" and {len(items) - shown:,} more" if len(items) > shown else "")


def counted(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def naming(subject: str, *kinds: type[Exception]) -> Iterator[None]:
    """Put a file's or an option's name before an InputError, or one of these other kinds."""
    caught: tuple[type[Exception], ...] = (InputError, *kinds)
    try:
        yield
    except caught as error:
        raise InputError(f"{subject}: {error}") from None
