"""Adapting the advice in a message to the command or function that the user called.

Messages name options as the command line spells them, such as --map. Not every caller has every
option. So each piece of advice is written as a separate sentence, line or clause, which can be
dropped if the caller lacks its option.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from .errors import InputError

_OPTION = re.compile(r"(?<!\S)--[a-z][a-z-]*")
_CLAUSE_START = re.compile(r"(?<=[.?;])(?= )|(?=\n)")

# Maps each option of the caller to the caller's spelling, such as "--lexicon" to "lexicon=".
_offered: ContextVar[Mapping[str, str] | None] = ContextVar("offered", default=None)


def as_flag(name: str) -> str:
    """Spell an option as the command line does: test_labels is --test-labels."""
    return "--" + name.replace("_", "-")


@contextmanager
def offering(options: Collection[str], *, as_keywords: bool = False) -> Iterator[None]:
    """Within this `with` block, drop advice about any option that is not among `options`.

    With `as_keywords`, messages spell the options as Python arguments, such as `lexicon=`.
    """
    token = _offered.set(
        {as_flag(name): f"{name}=" if as_keywords else as_flag(name) for name in options}
    )
    try:
        yield
    except InputError as error:
        error.args = (for_caller(str(error)),)
        raise
    finally:
        _offered.reset(token)


def for_caller(message: str) -> str:
    """Remove the sentences of a message that name an option which the caller lacks.

    The first sentence gives the cause, so it always stays.

    >>> with offering(["lexicon"], as_keywords=True):
    ...     for_caller("It is no list. Give --encoding. Or give --lexicon again.")
    'It is no list. Or give lexicon= again.'
    """
    offered = _offered.get()
    if offered is None:
        return message
    cause, *others = _CLAUSE_START.split(message)
    for clause in others:
        if offered.keys() >= set(_OPTION.findall(clause)):
            cause += clause
        elif cause.endswith(";"):
            cause = cause.removesuffix(";") + "."
    return _OPTION.sub(lambda option: offered.get(option[0], option[0]), cause)
