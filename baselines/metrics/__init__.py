"""Scores from labels, for this project's predictions and anyone else's.

A label of None means that the task does not apply to the row. It is never a class: a gold
label against None is a miss, None against a predicted label is a false alarm, and None
against None is left out. So the same calls give independent and cascade scores.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _confusion
from ._significance import Comparison, compare, interval

__all__ = ["ClassScores", "Comparison", "Scores", "compare", "interval", "score"]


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


def score(
    gold: Iterable[Any], predicted: Iterable[Any], classes: _confusion.ClassRule = "gold"
) -> Scores:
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
    labels, (truth, guess) = _confusion.encode(classes, gold, predicted)
    size = len(labels) + 1
    matrix = np.bincount(truth * size + guess, minlength=size * size).reshape(size, size)
    hits, support, chosen = matrix.diagonal()[:-1], matrix.sum(axis=1)[:-1], matrix.sum(axis=0)[:-1]
    figures = np.column_stack(
        [
            _confusion.ratio(hits, chosen),
            _confusion.ratio(hits, support),
            _confusion.ratio(2 * hits, support + chosen),
        ]
    )

    def summary(values: Any, rows: Any) -> ClassScores:
        precision, recall, f1 = values.tolist()
        return ClassScores(precision, recall, f1, int(rows))

    weighted = summary(support @ figures / support.sum(), support.sum())
    keys = [*labels, None] if matrix[-1].any() or matrix[:, -1].any() else labels
    return Scores(
        n=len(truth),
        macro_f1=float(_confusion.macro_f1(hits, support, chosen, classes)),
        accuracy=float(hits.sum() / len(truth)),
        weighted_f1=weighted.f1,
        per_class={
            label: summary(figures[code], support[code])
            for code, label in enumerate(labels)
            if support[code] or classes == "union"
        },
        weighted=weighted,
        confusion={
            key: dict(zip(keys, row, strict=False))
            for key, row in zip(keys, matrix.tolist(), strict=False)
        },
    )
