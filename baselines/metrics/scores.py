"""Precision, recall, F1 and macro-F1, as the reference recipes compute them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from ..basics.errors import InputError
from ..basics.spelling import key
from ..basics.types import Floats, Ints, Mask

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


@dataclass(frozen=True)
class ClassScores:
    """The figures of one class, or their average; `support` counts gold rows."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    """The figures of one task.

    `per_class` holds the classes that macro-F1 averages, and `weighted` their average by
    support. `confusion[gold][predicted]` counts rows, with None as a key where it occurs.
    """

    n: int
    macro_f1: float
    accuracy: float
    weighted_f1: float
    per_class: dict[Any, ClassScores]
    weighted: ClassScores
    confusion: dict[Any, dict[Any, int]]


def score(gold: Iterable[Any], predicted: Iterable[Any], classes: ClassRule = "gold") -> Scores:
    """Score predictions against gold labels in the same order.

    Parameters
    ----------
    gold, predicted : (rows,) labels
    classes : "gold" or "union"
        Macro-F1 averages over the classes in the gold labels (OLID's rule), or over those in
        the gold or predicted labels (SWSR's rule).

    Examples
    --------
    >>> scores = score(["OFF", "OFF", "NOT", "NOT"], ["OFF", "NOT", "NOT", "NOT"])
    >>> round(scores.macro_f1, 3), scores.per_class["OFF"].recall
    (0.733, 0.5)
    """
    labels, (gold_codes, predicted_codes), _ = encode(classes, gold, predicted)
    # Gold down and predictions across. The last row and column are those of None.
    size = len(labels) + 1
    cells = gold_codes * size + predicted_codes
    matrix = np.bincount(cells, minlength=size * size).reshape(size, size)
    hits = matrix.diagonal()[:-1]
    support = matrix.sum(axis=1)[:-1]
    n_predicted = matrix.sum(axis=0)[:-1]

    precision = ratio(hits, n_predicted)
    recall = ratio(hits, support)
    f1 = ratio(2 * hits, support + n_predicted)
    figures = np.column_stack([precision, recall, f1])
    weighted = _class_scores(support @ figures / support.sum(), support.sum())
    return Scores(
        n=len(gold_codes),
        macro_f1=float(macro_f1(hits, support, n_predicted, classes)),
        accuracy=float(hits.sum() / len(gold_codes)),
        weighted_f1=weighted.f1,
        per_class={
            label: _class_scores(figures[code], support[code])
            for code, label in enumerate(labels)
            if support[code] or classes == "union"
        },
        weighted=weighted,
        confusion=_by_label(matrix, labels),
    )


def _class_scores(figures: Floats, support: int) -> ClassScores:
    """Turn an array of precision, recall and F1 into plain Python numbers."""
    precision, recall, f1 = figures.tolist()
    return ClassScores(precision, recall, f1, int(support))


def _by_label(matrix: Ints, labels: list[Any]) -> dict[Any, dict[Any, int]]:
    """Turn a confusion matrix into nested dicts, without None's row and column if they are 0."""
    if matrix[-1].any() or matrix[:, -1].any():
        labels = [*labels, None]
    counts = matrix[: len(labels), : len(labels)].tolist()
    return {
        gold: dict(zip(labels, row, strict=True)) for gold, row in zip(labels, counts, strict=True)
    }
