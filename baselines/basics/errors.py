"""Errors that the user can mend, the limits on input, and the wording of lists in messages."""

import re
from collections import Counter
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

_LONGEST_NAME = 60


class InputError(ValueError):
    """Bad input or usage. The message names the cause and, where there is one, the way out."""


class MissingDataError(InputError):
    """A dataset or lexicon is not in the data folder and could not be downloaded."""


def as_seed(seed: object) -> int:
    """Return a seed as a plain number, refusing what NumPy's generator would not take."""
    if not (isinstance(seed, Integral) and 0 <= int(seed) <= HIGHEST_SEED):
        raise InputError(f"seeds must be whole numbers from 0 to {HIGHEST_SEED}, not {seed!r}")
    return int(seed)


def first_few(values: Collection[object], shown: int = 5) -> str:
    """List the first values for a message, and say how many more there are."""
    names = [str(value) for value in islice(values, shown)]
    brief = shortened(names, _LONGEST_NAME, "...")
    joined = ", ".join(brief[name] for name in names)
    if len(values) > shown:
        return f"{joined} and {len(values) - shown:,} more"
    return joined


def shortened(names: Iterable[str], length: int, gap: str = "…") -> dict[str, str]:
    """Map each name to a form of at most this length, or to itself if no such form tells it apart.

    >>> list(shortened(["roberta_large_with_weights", "roberta_large_with_noise"], 18).values())
    ['robert…weights', 'robert…noise']
    """

    def cut(text: str) -> str:
        return text if len(text) <= length else text[: length - len(gap)] + gap

    starts = {name: cut(name) for name in names}
    brief = dict(starts)
    for name, start in starts.items():
        alike = [other for other in starts if starts[other] == start]
        if len(alike) > 1:
            shared = name
            while not all(other.startswith(shared) for other in alike):
                shared = shared[:-1]
            third = length // 3
            # Go on from the start of the word in which they part, if that is near.
            word = re.split(r"[\W_]", shared)[-1][-third:]
            brief[name] = cut(name[:third] + gap + word + name.removeprefix(shared))
    uses = Counter(brief.values())
    return {name: form if uses[form] == 1 else name for name, form in brief.items()}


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
    """Start the message of an InputError in this block with a file's or an option's name.

    Errors of the other `kinds` are turned into an InputError in the same way.
    """
    caught: tuple[type[Exception], ...] = (InputError, *kinds)
    try:
        yield
    except caught as error:
        raise InputError(f"{subject}: {error}") from None
