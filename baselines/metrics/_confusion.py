"""Macro-F1 from counts, for one table or for thousands of resampled ones at once."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints
from .._base.errors import InputError

ClassRule: TypeAlias = Literal["gold", "union"]


def encode(classes: str, *columns: Iterable[Any]) -> tuple[list[Any], Ints]:
    """Return the sorted labels and a (columns, rows) array of codes; None is the last code.

    Rows that have no label in any column are left out.
    """
    if classes not in ("gold", "union"):
        raise InputError(f"classes must be 'gold' or 'union', not {classes!r}")
    if any(getattr(column, "ndim", 1) != 1 for column in columns):
        raise InputError("score one task at a time: labels must be a single column")
    lists = [list(column) for column in columns]
    if len(set(map(len, lists))) > 1:
        sizes = " and ".join(f"{len(column):,}" for column in lists)
        raise InputError(f"gold and predicted labels differ in number: {sizes}")
    cells = pd.Series([label for column in lists for label in column], dtype=object)
    codes, labels = pd.factorize(cells, sort=True)
    codes = np.where(codes < 0, len(labels), codes).reshape(len(lists), -1)
    if (codes[0] == len(labels)).all():
        raise InputError("there is no gold label to score")
    return labels.tolist(), codes[:, (codes < len(labels)).any(axis=0)]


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
    one_hot = np.eye(n_labels + 1)[:, :n_labels]
    is_gold, is_predicted = one_hot[gold], one_hot[predicted]
    return macro_f1(
        counts @ (is_gold * is_predicted), counts @ is_gold, counts @ is_predicted, classes
    )
