"""Errors that the user can mend, the limits on input, and the wording of lists in messages."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from numbers import Integral

MAX_TEXT_CHARS = 1_000_000
MAX_LINE_CHARS = 10_000_000
MAX_CLASSES = 100
MAX_SLICES = 100
MAX_TERM_CHARS = 100
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_MODEL_BYTES = 500_000_000
HIGHEST_SEED = 2**32 - 1

# Messages cut longer values short. This fits any name, but not a cell that holds a document.
_LONGEST_VALUE = 120


class InputError(ValueError):
    """Bad input or usage. The message gives the cause and, if possible, how to fix it."""


class MissingDataError(InputError):
    """A dataset or lexicon is not in the data folder and could not be downloaded."""


def as_seed(seed: object) -> int:
    """Return a seed as a plain number, refusing what NumPy's generator would not take."""
    if not (isinstance(seed, Integral) and 0 <= int(seed) <= HIGHEST_SEED):
        raise InputError(f"seeds must be whole numbers from 0 to {HIGHEST_SEED}, not {seed!r}")
    return int(seed)


def first_few(values: Collection[object], shown: int = 5) -> str:
    """List the first values for a message, and say how many more there are."""
    texts = map(str, islice(values, shown))
    joined = ", ".join(
        text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..." for text in texts
    )
    if len(values) > shown:
        return f"{joined} and {len(values) - shown:,} more"
    return joined


def listed(words: Iterable[str]) -> str:
    """Join words as a sentence does: "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def counted(number: float, noun: str) -> str:
    """Return "1 row", "2 rows" or "2.5 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,.15g} {noun}s"


def as_sentence(text: str) -> str:
    """End a text with a full stop, unless it has ended already."""
    return text if re.search(r"[.!?…。！？؟][\"'”’]?\s*$", text) else f"{text}."


@contextmanager
def error_prefix(subject: str, *kinds: type[Exception]) -> Iterator[None]:
    """Put `subject`, such as a file's name, before the message of any InputError in this block.

    Exceptions of the types in `kinds` get the same prefix, and are raised again as InputError.
    """
    caught: tuple[type[Exception], ...] = (InputError, *kinds)
    try:
        yield
    except caught as error:
        raise InputError(f"{subject}: {error}") from None
