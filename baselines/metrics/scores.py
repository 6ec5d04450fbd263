"""Precision, recall, F1 and macro-F1, as the reference recipes compute them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from ..basics.display import Displayed, Piece
from ..basics.errors import InputError
from ..basics.types import Floats, Ints
from .coding import encode, of_one_kind
from .wording import pieces_of_scores

ClassRule: TypeAlias = Literal["gold", "union"]


def require_class_rule(classes: object) -> None:
    """Refuse anything but the name of a rule for which classes macro-F1 averages over."""
    if classes not in get_args(ClassRule):
        raise InputError(f"classes must be 'gold' or 'union', not {classes!r}")


def ratio(part: Any, whole: Any) -> Floats:
    """Return `part / whole`, but divide by 1 where `whole` is 0, so that 0 / 0 gives 0."""
    return np.asarray(part / np.where(whole > 0, whole, 1))


def macro_f1(hits: Any, support: Any, predicted: Any, classes: ClassRule) -> Floats:
    """Average F1 over the classes, which lie along the last axis.

    For each class, `hits` counts the right answers, `support` the gold rows, and `predicted`
    the rows that were given the class. `classes` is the rule for which classes count.
    """
    is_averaged = support > 0 if classes == "gold" else support + predicted > 0
    f1 = ratio(2 * hits, support + predicted)
    return ratio(np.where(is_averaged, f1, 0).sum(axis=-1), is_averaged.sum(axis=-1))


@dataclass(frozen=True)
class ClassScores:
    """The figures of one class, or their average; `support` counts gold rows."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores(Displayed):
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

    def _pieces(self) -> list[Piece]:
        return pieces_of_scores(self)


def score(gold: Iterable[Any], predicted: Iterable[Any], classes: ClassRule = "gold") -> Scores:
    """Score predictions against gold labels in the same order.

    Parameters
    ----------
    gold, predicted : lists or arrays with a label for each row
    classes : "gold" or "union"
        Macro-F1 averages over the classes in the gold labels (OLID's rule), or over those in
        the gold or predicted labels (SWSR's rule).

    Examples
    --------
    >>> scores = score(["OFF", "OFF", "NOT", "NOT"], ["OFF", "NOT", "NOT", "NOT"])
    >>> round(scores.macro_f1, 3), scores.per_class["OFF"].recall
    (0.733, 0.5)
    """
    gold, predicted = of_one_kind(gold, predicted)
    return score_run(gold, predicted, classes)


def score_run(gold: Iterable[Any], predicted: Iterable[Any], classes: ClassRule = "gold") -> Scores:
    """Score answers that are already known to be labels of gold's task."""
    require_class_rule(classes)
    labels, (gold_codes, predicted_codes), _ = encode(gold, predicted)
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
