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
# doccano joins labels with #. At the start or the end of a word, as in #metoo, it is part of it.
_HASH_BETWEEN_WORDS = re.compile(r"(?<=[^\s#])#(?=[^\s#])")
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")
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
    """Refuse annotators' shares or probabilities as classes, and warn of other fractions."""
    number_of = {label: as_number(str(label)) for label in labels}
    if any(math.isnan(number) for number in number_of.values()):
        return
    fractions = [label for label, number in number_of.items() if 0 < number % 1 < 1]
    if not fractions:
        return
    found = f"the label column {name!r} holds fractions ({first_few(sorted(fractions), 4)})"
    way_out = "--cut 0.5 makes two classes of them: 1 from 0.5 up, and 0 below"
    are_from_0_to_1 = all(0 <= number <= 1 for number in number_of.values())
    if are_from_0_to_1 and len(fractions) >= _SURELY_SHARES:
        raise InputError(f"{found}, each of which would be a class; {way_out}")
    # "1,3" may be a list of two labels, and no number with a decimal comma.
    if not _combinations(labels):
        warn(f"{found}, and each is read as a class. If they are ratings, {way_out}.")


def note_doubtful(name: str, column: Sequence[Any], stated: Collection[str]) -> None:
    """Point out labels that may be slips: NA, errors, several in one cell, and lone labels.

    An NA that is among the labels which --map has `stated` is meant as a class.
    """
    rows_of = Counter(label for label in column if label is not None)
    doubtful_names = NA_NAMES - set(stated)
    like_missing = [label for label in rows_of if key(str(label)) in doubtful_names]
    if like_missing:
        note(
            f"{name}: reading {_quoted(like_missing)} as a class. If it means no label, give "
            f"--map {like_missing[0]}="
        )
    errors = [label for label in rows_of if _SPREADSHEET_ERROR.fullmatch(str(label))]
    if errors:
        warn(
            f"{name}: reading the spreadsheet error {_quoted(errors)} as a class. Mend its "
            f"formula, or leave such rows out with --map '{errors[0]}='"
        )
    combinations = _combinations(rows_of)
    if combinations:
        warn(
            f"{name}: reading {_quoted(combinations, 3)} as one class. If a cell may list several "
            f"labels, --multi {name} makes a yes/no task of each."
        )
    lone = [label for label, rows in rows_of.items() if rows == 1]
    if len(rows_of) == 1:
        note(f"{name}: every labelled row is {first_few(rows_of)}, so its scores mean little")
    elif lone:
        note(f"{name}: {counted(len(lone), 'label')} with only one row: {_quoted(lone)}")


def _quoted(labels: Sequence[Any], shown: int = 5) -> str:
    """List the first labels for a message, each in quotes."""
    return first_few([repr(label) for label in labels], shown)


def _combinations(labels: Collection[Any]) -> list[Any]:
    """Return the labels that have several parts, all of which occur in other labels too."""
    parts_of = {label: {key(part) for part in listed_labels(label)} for label in labels}
    uses = Counter(part for parts in parts_of.values() for part in parts)
    return [
        label
        for label, parts in parts_of.items()
        if len(parts) > 1 and all(uses[part] > 1 for part in parts)
    ]
