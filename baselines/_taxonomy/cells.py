"""What a label cell may hold besides one label: a missing value, a list or a share."""

import re
from collections.abc import Collection
from typing import Any

from .._base.errors import InputError, first_few
from .._base.spelling import as_number, clean

# What R, pandas and spreadsheets write for a missing value; but each may be a class's name.
NA_NAMES = frozenset(["na", "n/a", "#n/a", "nan", "<na>", "-", "\\n"])

_SEPARATOR = re.compile("[,;|，；、]")
# doccano joins labels with #. At the start or the end of a word, as in #metoo, it is part of it.
_HASH_BETWEEN_WORDS = re.compile(r"(?<=[^\s#])#(?=[^\s#])")
_FLAG = re.compile(r"[01]\.?0*|true|false")
_AROUND_A_LABEL = "[]{}'\" "
# So many different fractions between 0 and 1 cannot be meant as classes.
_SURELY_SHARES = 3


def listed_labels(cell: Any) -> list[str]:
    """Return the labels of a list, or of a cell such as "1,3", "a#b" or "['a', 'b']"."""
    if cell is None:
        return []
    if isinstance(cell, tuple):
        return [clean(label) for label in cell]
    parts = [part.strip(_AROUND_A_LABEL) for part in _SEPARATOR.split(str(cell))]
    labels = [label for part in parts for label in _HASH_BETWEEN_WORDS.split(part)]
    return [clean(label) for label in labels if label]


def refuse_shares(name: str, labels: Collection[Any]) -> None:
    """Refuse annotators' shares or probabilities as classes."""
    numbers = {label: as_number(str(label)) for label in labels}
    fractions = [label for label, number in numbers.items() if 0 < number < 1]
    if len(fractions) >= _SURELY_SHARES and all(0 <= number <= 1 for number in numbers.values()):
        raise InputError(
            f"the label column {name!r} holds fractions ({first_few(sorted(fractions), 4)}), each "
            "of which would be a class; --cut 0.5 makes two classes of them: 1 from 0.5 up, and 0 "
            "below"
        )


def refuse_flags(name: str, cells: Collection[Any]) -> None:
    """Refuse lists such as [0, 1, 0] under --multi, which would make tasks named 0 and 1."""
    lists = [" ".join(listed_labels(cell)).casefold().split() for cell in set(cells)]
    lengths = {len(flags) for flags in lists} - {0}
    are_flags = all(_FLAG.fullmatch(flag) for flags in lists for flag in flags)
    if are_flags and len(lengths) == 1 and lengths != {1}:
        raise InputError(
            f"the cells of {name!r} hold a 0 or 1 for each label, but --multi needs the labels' "
            "names. Make a column of each, as for one-hot labels: docs/pandas.md#one-hot-columns"
        )
