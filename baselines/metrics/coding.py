"""Columns of labels, from any library and in any spelling, as the numbers that are scored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..basics.errors import InputError
from ..basics.spelling import key
from ..basics.types import Ints, Mask


def encode(*columns: Iterable[Any]) -> tuple[list[Any], Ints, Mask]:
    """Return the sorted labels and a (columns, rows) array of codes; None is the last code.

    The first column is gold. Only the rows that the mask marks, with some label, are kept.
    """
    if any(getattr(column, "ndim", 1) != 1 for column in columns):
        raise InputError("score one task at a time: labels must be a single column")
    lists = [_as_list(column) for column in columns]
    if len(set(map(len, lists))) > 1:
        sizes = " and ".join(f"{len(column):,}" for column in lists)
        raise InputError(f"gold and predicted labels differ in number: {sizes}")
    cells = pd.Series([label for column in lists for label in column], dtype=object)
    try:
        codes, labels = pd.factorize(_as_gold_spells(cells, len(lists[0])), sort=True)
    except TypeError:
        raise InputError(
            "each label must be one value, not a list; score one task at a time"
        ) from None
    codes = np.where(codes < 0, len(labels), codes).reshape(len(lists), -1)
    if (codes[0] == len(labels)).all():
        raise InputError("there is no gold label to score")
    has_label = np.asarray((codes < len(labels)).any(axis=0))
    return labels.tolist(), codes[:, has_label], has_label


def _as_list(column: Iterable[Any]) -> list[Any]:
    """Return a column's labels as Python values. Iterating over pyarrow's gives wrappers."""
    return list(column.to_pylist() if hasattr(column, "to_pylist") else column)


def _as_gold_spells(cells: pd.Series, n_gold: int) -> pd.Series:
    """Read a predicted "off" as OFF and "1" as 1, as the command line does.

    The first `n_gold` cells are the gold labels, and the rest are predictions.
    """
    gold = cells[:n_gold].dropna().unique()
    unknown = set(cells[n_gold:].dropna().unique()).difference(gold)
    if any(_is_fraction(label) for label in unknown):
        raise InputError(
            "the predictions hold fractions that are no gold label; turn probabilities into labels "
            "first"
        )
    gold_by_key = {key(str(label)): label for label in gold}
    respelled = {label: gold_by_key.get(key(str(label)), label) for label in unknown}
    if all(old is new for old, new in respelled.items()):
        return cells
    return pd.Series([respelled.get(label, label) for label in cells], dtype=object)


def _is_fraction(label: Any) -> bool:
    return isinstance(label, float | np.floating) and bool(label % 1 != 0)
