"""How each class's F1 differs between two systems."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._base.arrays import Labels
from ._confusion import ClassRule
from ._runs import mean_scores
from ._scores import score


class ClassChange(NamedTuple):
    """One class's F1 under each of two systems. `difference` is first minus second."""

    first: float
    second: float
    difference: float


def class_changes(
    gold: Labels, first: Sequence[Labels], second: Sequence[Labels], classes: ClassRule
) -> dict[Any, ClassChange]:
    """Return the change of each class that either macro-F1 averages, as a mean over the runs."""
    first_f1s, second_f1s = _mean_f1s(gold, first, classes), _mean_f1s(gold, second, classes)
    changes = {}
    for label in dict.fromkeys([*first_f1s, *second_f1s]):
        first_f1, second_f1 = first_f1s.get(label, 0.0), second_f1s.get(label, 0.0)
        changes[label] = ClassChange(first_f1, second_f1, first_f1 - second_f1)
    return changes


def _mean_f1s(gold: Labels, runs: Sequence[Labels], classes: ClassRule) -> dict[Any, float]:
    scores = mean_scores([score(gold, run, classes) for run in runs])
    return {label: figures.f1 for label, figures in scores.per_class.items()}
