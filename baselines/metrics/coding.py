"""Columns of labels, from any library and in any spelling, as the numbers that are scored."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..basics.errors import InputError, first_few
from ..basics.spelling import BLANK_AT_TOP, BLANK_BELOW, NA_NAMES, as_label, as_number, key
from ..basics.types import Ints, Mask


def encode(*columns: Iterable[Any]) -> tuple[list[Any], Ints, Mask]:
    """Turn columns of labels into integer codes. The first column is gold.

    Return three things:

    - The sorted labels. A label's code is its position here, and None gets `len(labels)`.
    - The codes, in an array of shape (n_columns, n_kept_rows).
    - A mask of the rows that were kept, which are those with a label in at least one column.
    """
    _refuse_different_orders([column.index for column in columns if isinstance(column, pd.Series)])
    lists = [_as_list(column) for column in columns]
    if len(set(map(len, lists))) > 1:
        sizes = " and ".join(f"{len(column):,}" for column in lists)
        raise InputError(f"gold and predicted labels differ in number: {sizes}")
    cells = pd.Series([label for column in lists for label in column], dtype=object)
    try:
        cell_codes, spellings = pd.factorize(cells)
    except TypeError:
        raise InputError(
            "each label must be one value, not a list; score one task at a time"
        ) from None
    gold_codes = cell_codes[: len(lists[0])]
    uses_in_gold = np.bincount(gold_codes[gold_codes >= 0], minlength=len(spellings))
    matched = _as_gold_spells(
        spellings.tolist(), uses_in_gold, has_gaps=bool((gold_codes < 0).any())
    )
    label_codes, labels = pd.factorize(pd.Series([*matched, None], dtype=object), sort=True)
    codes = label_codes[cell_codes]
    codes = np.where(codes < 0, len(labels), codes).reshape(len(lists), -1)
    if (codes[0] == len(labels)).all():
        raise InputError("there is no gold label to score")
    has_label = np.asarray((codes < len(labels)).any(axis=0))
    return labels.tolist(), codes[:, has_label], has_label


def _refuse_different_orders(indexes: list[pd.Index]) -> None:
    """Refuse Series that are indexed by the same named key, in different orders."""
    for first, second in pairwise(indexes):
        if first.name is not None and first.name == second.name and not first.equals(second):
            raise InputError(f"the labels differ in their index {first.name!r}; reindex them first")


def of_one_kind(*columns: Iterable[Any]) -> list[Iterable[Any]]:
    """Return the columns, unless gold has names and some answers have numbers, or the reverse.

    All those answers would count as wrong. Only the public functions check this. The commands know
    the task's labels, and score slices whose few labels may differ in kind by chance.
    """
    rereadable = [list(column) if isinstance(column, Iterator) else column for column in columns]
    labels, codes, _ = encode(*rereadable)
    gold, *systems = ([labels[code] for code in np.setdiff1d(row, len(labels))] for row in codes)
    for answers in systems:
        if len(gold) > 1 and answers and _kinds(gold).isdisjoint(_kinds(answers)):
            raise InputError(
                f"the gold labels are {first_few(gold)}, but the answers are {first_few(answers)}; "
                "give both the same labels"
            )
    return rereadable


def _kinds(labels: list[Any]) -> set[str]:
    return {"number" if np.isfinite(as_number(str(label))) else "name" for label in labels}


def _as_list(column: Iterable[Any]) -> list[Any]:
    """Return a column's labels as Python values. Iterating over pyarrow's gives wrappers."""
    if isinstance(column, str | Mapping | Set) or not isinstance(column, Iterable):
        raise InputError(
            f"labels must be a list, an array or a Series, not {type(column).__name__}"
        )
    if getattr(column, "ndim", 1) != 1:
        raise InputError(
            'score one task at a time: labels must be a single column, like frame["a"]'
        )
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column)


def _as_gold_spells(spellings: list[Any], uses_in_gold: Ints, *, has_gaps: bool) -> list[Any]:
    """Return the label that each spelling stands for, written as in gold, or None for no label.

    As on the command line, "off", "Off." and "OFF" are one label, as are "1" and 1, and an empty
    cell is no label. `uses_in_gold` counts each spelling's gold rows. `has_gaps` says that some
    gold labels are missing. Words such as "NA" then mean no label too, unless gold uses them.
    """
    gold = [
        spellings[place] for place in np.argsort(-uses_in_gold)[: np.count_nonzero(uses_in_gold)]
    ]
    answers = [spelling for spelling, uses in zip(spellings, uses_in_gold, strict=True) if not uses]
    if any(map(_is_fraction, answers)):
        raise InputError(
            "the predictions hold fractions that are no gold label; turn probabilities into labels "
            "first"
        )
    label_of = {key(str(label)): label for label in reversed(gold)} | dict.fromkeys(BLANK_AT_TOP)
    if has_gaps:
        label_of = dict.fromkeys(BLANK_BELOW | NA_NAMES) | label_of
    names = [key(as_label(str(spelling), label_of)) for spelling in spellings]
    return [
        label_of.setdefault(name, spelling) for name, spelling in zip(names, spellings, strict=True)
    ]


def _is_fraction(label: Any) -> bool:
    return isinstance(label, float | np.floating) and bool(label % 1 != 0)
