"""Macro-F1 from counts, for one table or for thousands of resampled ones at once."""

import warnings
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints
from .._base.errors import InputError
from .._base.spelling import key

ClassRule: TypeAlias = Literal["gold", "union"]


def encode(classes: str, *columns: Iterable[Any]) -> tuple[list[Any], Ints]:
    """Return the sorted labels and a (columns, rows) array of codes; None is the last code.

    Rows that have no label in any column are left out.
    """
    if classes not in ("gold", "union"):
        raise InputError(f"classes must be 'gold' or 'union', not {classes!r}")
    if any(getattr(column, "ndim", 1) != 1 for column in columns):
        raise InputError("score one task at a time: labels must be a single column")
    lists = [own.to_pylist() if hasattr(own, "to_pylist") else list(own) for own in columns]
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
    return labels.tolist(), codes[:, (codes < len(labels)).any(axis=0)]


def _as_gold_spells(cells: Any, n_gold: int) -> Any:
    """Read a predicted "off" as OFF and "1" as 1, as the command line does."""
    gold = cells[:n_gold].dropna().unique()
    strange = set(cells[n_gold:].dropna().unique()).difference(gold)
    spelling_of = {key(str(label)): label for label in gold}
    if any(isinstance(own, float | np.floating) and own % 1 for own in strange):
        warnings.warn(
            "the predictions hold fractions that are no gold label, and each counts as wrong; "
            "turn probabilities into labels first",
            stacklevel=4,
        )
    respelled = {own: spelling_of.get(key(str(own)), own) for own in strange}
    if all(old is new for old, new in respelled.items()):
        return cells
    return pd.Series([respelled.get(own, own) for own in cells], dtype=object)


def ratio(part: Any, whole: Any) -> Floats:
    """Divide, with 0 where there is nothing to divide by, as both evaluation cards do."""
    return np.asarray(part / np.where(whole > 0, whole, 1))


def macro_f1(hits: Any, support: Any, predicted: Any, classes: ClassRule) -> Floats:
    """Average F1 over the last axis, given each class's true positives and its two totals."""
    averaged = (support if classes == "gold" else support + predicted) > 0
    f1 = ratio(2 * hits, support + predicted)
    return ratio((f1 * averaged).sum(axis=-1), averaged.sum(axis=-1))


def macro_f1_of_cells(
    counts: Any, gold: Ints, predicted: Ints, n_labels: int, classes: ClassRule
) -> Floats:
    """Return macro-F1 for each row of counts, whose columns are (gold, predicted) cells."""
    is_gold, is_predicted = (np.arange(n_labels)[:, None] == own for own in (gold, predicted))
    adds_to = np.vstack([is_gold & is_predicted, is_gold, is_predicted]).astype(np.float64)
    totals = adds_to @ np.asarray(counts, np.float64).T
    hits, support, said = np.split(totals.T, 3, axis=-1)
    return macro_f1(hits, support, said, classes)
