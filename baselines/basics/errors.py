"""Errors that the user can mend, the limits on input, and the wording of lists in messages."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

MAX_TEXT_CHARS = 1_000_000
MAX_LINE_CHARS = 10_000_000
MAX_CLASSES = 100
MAX_SLICES = 100
MAX_TERM_CHARS = 100
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_MODEL_BYTES = 500_000_000

_LONGEST_NAME = 60


class InputError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the way out."""


class MissingDataError(InputError):
    """A dataset or lexicon is not in the data folder and could not be downloaded."""


def first_few(values: Collection[object], shown: int = 5) -> str:
    """List the first values for a message, and say how many more there are."""
    joined = ", ".join(_shortened(str(value)) for value in islice(values, shown))
    if len(values) > shown:
        return f"{joined} and {len(values) - shown:,} more"
    return joined


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def listed(words: Iterable[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


@contextmanager
def naming(subject: str, *kinds: type[Exception]) -> Iterator[None]:
    """Start the message of an InputError in this block with a file's or an option's name.

    Errors of the other `kinds` are turned into an InputError in the same way.
    """
    caught: tuple[type[Exception], ...] = (InputError, *kinds)
    try:
        yield
    except caught as error:
        raise InputError(f"{subject}: {error}") from None
