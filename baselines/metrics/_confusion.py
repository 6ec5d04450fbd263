"""Macro-F1 from counts, for one table or for thousands of resampled ones at once."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from .._base.arrays import Floats, Ints, Mask
from .._base.errors import InputError
from .._base.spelling import key

ClassRule: TypeAlias = Literal["gold", "union"]


def require_class_rule(classes: object) -> None:
    """Refuse anything but the name of a rule for which classes macro-F1 averages over."""
    if classes not in get_args(ClassRule):
        raise InputError(f"classes must be 'gold' or 'union', not {classes!r}")


def encode(classes: str, *columns: Iterable[Any]) -> tuple[list[Any], Ints, Mask]:
    """Return the sorted labels and a (columns, rows) array of codes; None is the last code.

    The first column is gold. Only the rows that the mask marks, with some label, are kept.
    """
    require_class_rule(classes)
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


def ratio(part: Any, whole: Any) -> Floats:
    """Divide, with 0 where there is nothing to divide by."""
    return np.asarray(part / np.where(whole > 0, whole, 1))


def macro_f1(hits: Any, support: Any, predicted: Any, classes: ClassRule) -> Floats:
    """Average F1 over the classes, which lie along the last axis.

    For each class, `hits` counts the right answers, `support` the gold rows, and `predicted`
    the rows that were given the class.
    """
    is_averaged = support > 0 if classes == "gold" else support + predicted > 0
    f1 = ratio(2 * hits, support + predicted)
    return ratio(np.where(is_averaged, f1, 0).sum(axis=-1), is_averaged.sum(axis=-1))


def macro_f1_of_cells(
    counts: Any, gold: Ints, predicted: Ints, n_labels: int, classes: ClassRule
) -> Floats:
    """Return macro-F1 for each of many samples of the rows.

    A cell stands for all the rows with the same labels. `gold` and `predicted` hold each cell's
    codes, and `counts` is samples by cells: how many rows of a sample lie in a cell.
    """
    label_codes = np.arange(n_labels)[:, None]
    is_gold, is_predicted = label_codes == gold, label_codes == predicted
    # One product sums the cells into each label's hits, gold rows and predicted rows.
    adds_to = np.vstack([is_gold & is_predicted, is_gold, is_predicted]).astype(np.float64)
    totals = adds_to @ np.asarray(counts, np.float64).T
    hits, support, n_predicted = np.split(totals.T, 3, axis=-1)
    return macro_f1(hits, support, n_predicted, classes)
