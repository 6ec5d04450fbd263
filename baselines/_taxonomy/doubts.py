"""Label columns that are probably not what their owner means: each label counts as a class."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from .._base.errors import InputError, counted, first_few
from .._base.notes import note, warn
from .._base.spelling import as_number, clean, key

# What R, pandas and spreadsheets write for a missing value; but each may be a class's name.
NA_NAMES = frozenset(["na", "n/a", "#n/a", "nan", "<na>", "-", "\\n"])

_SEPARATOR = re.compile("[,;|，；、]")
_SURELY_SHARES = 3


def listed_labels(cell: Any) -> list[str]:
    """Return the labels of a list, or of a cell such as "1,3" or "['a', 'b']"."""
    if isinstance(cell, tuple):
        return [clean(part) for part in cell]
    parts = _SEPARATOR.split("" if cell is None else str(cell))
    return [clean(label) for part in parts if (label := part.strip("[]{}'\" "))]


def refuse_shares(name: str, labels: Collection[Any]) -> None:
    """Refuse annotators' shares or probabilities as classes, and warn of other fractions."""
    numbers = {label: as_number(str(label)) for label in labels}
    fractions = [label for label, number in numbers.items() if 0 < number % 1 < 1]
    if not fractions or any(map(math.isnan, numbers.values())):
        return
    found = f"the label column {name!r} holds fractions ({first_few(sorted(fractions), 4)})"
    way_out = "--cut 0.5 makes two classes of them: 1 from 0.5 up, and 0 below"
    if len(fractions) >= _SURELY_SHARES and all(0 <= own <= 1 for own in numbers.values()):
        raise InputError(f"{found}, each of which would be a class; {way_out}")
    if not _combinations(labels):
        warn(f"{found}, and each is read as a class. If they are ratings, {way_out}.")


def note_doubtful(name: str, column: Sequence[Any], stated: Collection[str]) -> None:
    """Point out labels that may be slips, except those that --map has `stated`."""
    uses = Counter(label for label in column if label is not None)
    if nones := [label for label in uses if key(str(label)) in NA_NAMES - set(stated)]:
        note(
            f"{name}: reading {first_few(list(map(repr, nones)))} as a class. If it means no "
            f"label, give --map {nones[0]}="
        )
    if combined := _combinations(uses):
        warn(
            f"{name}: reading {first_few(combined, 3)} as one class. If a cell may list several "
            f"labels, --multi {name} makes a yes/no task of each."
        )
    if len(uses) == 1:
        note(f"{name}: every labelled row is {first_few(uses)}, so its scores mean little")
    elif lone := [repr(label) for label, rows in uses.items() if rows == 1]:
        note(f"{name}: {counted(len(lone), 'label')} with only one row: {first_few(lone)}")


def _combinations(labels: Collection[Any]) -> list[str]:
    """Return the labels that have several parts, all of which occur in other labels too."""
    parts = {label: set(map(key, listed_labels(label))) for label in labels}
    uses = Counter(part for own in parts.values() for part in own)
    return [
        repr(label)
        for label, own in parts.items()
        if len(own) > 1 and min(map(uses.__getitem__, own)) > 1
    ]
