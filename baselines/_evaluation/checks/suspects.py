"""The labels that out-of-fold predictions contradict most."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Mask
from ..._data import Data
from ..._data.loader import Loader
from ..._learners.stack import Stack
from ..._taxonomy import NONE
from ..._training.experiment import plan
from ..._training.fitting import Fold, Problem
from ..._training.recipes import HEADLINE


class Suspect(NamedTuple):
    """A doubted label. `probability` is the estimated chance that such a text has another."""

    id: str
    task: str
    label: Any
    predicted: Any
    probability: float


def find_suspects(loader: Loader, data: Data, seed: int = 0) -> list[Suspect]:
    """Return the labels, at every level, where `best` thinks another one likelier.

    The most doubtful come first. Among equals, the label that the model finds less likely leads.
    """
    scores = _out_of_fold_scores(loader, data, seed)
    found: list[tuple[Suspect, float]] = []
    for level in range(len(data.taxonomy)):
        found += _suspects_at(level, data, scores)
    found.sort(key=lambda pair: (-pair[0].probability, pair[1]))
    return [suspect for suspect, _ in found]


def _out_of_fold_scores(loader: Loader, data: Data, seed: int) -> Floats:
    """Score each training row with a model of `best` that was not trained on it."""
    data, (best,), _ = plan(loader, replace(data, strays=()), [HEADLINE], cited=False)
    assert isinstance(best.learner, Stack)
    recipe = replace(best, learner=replace(best.learner, stops_early=False), drops_repeats=False)
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    all_rows, no_rows = np.arange(len(data.train)), np.arange(0)
    scores = Fold(problem, all_rows, no_rows).fit(recipe, seed).out_of_fold
    assert scores is not None
    return scores


def _suspects_at(level: int, data: Data, scores: Floats) -> Iterator[tuple[Suspect, float]]:
    """Yield one level's suspects, each with the model's own probability of its label."""
    taxonomy, codes = data.taxonomy, data.train.codes
    task = taxonomy.tasks[level]
    rows = np.flatnonzero((codes[:, level] != NONE) & ~taxonomy.broken(codes, level))
    # The level above is taken as labelled, so that one slip is not listed at every level.
    allowed = np.where(taxonomy.choices(codes, level), scores[:, taxonomy.columns[level]], -np.inf)
    chances, labels = softmax(allowed[rows], axis=1), codes[rows, level]
    doubts = _doubts(chances, labels)
    for row, label, row_chances, doubt in zip(rows, labels, chances, doubts, strict=True):
        likeliest = row_chances.argmax()
        if row_chances[likeliest] > row_chances[label]:
            given, predicted = task.labels[label], task.labels[likeliest]
            suspect = Suspect(data.train.ids[row], task.name, given, predicted, doubt)
            yield suspect, row_chances[label]


def _doubts(chances: Floats, labels: Ints) -> Floats:
    """Return, for each row, the share of other labels among the rows that score like it.

    The model's own probabilities are too extreme at the ends, which is where suspects lie: posts
    that swear are often harmless, however high they score. Isotonic regression corrects that.
    """
    doubts = np.zeros(len(labels))
    for label in np.unique(labels):
        has_label = labels == label
        doubts[has_label] = 1 - _calibrated(chances[:, label], has_label)[has_label]
    return doubts


def _calibrated(scores: Floats, has_label: Mask) -> Floats:
    """Return each row's chance of having the label, as a rising function of its score.

    Rows with the same score are fitted as one point, so their order cannot tell them apart.
    """
    _, point_of_row, rows_at_point = np.unique(scores, return_inverse=True, return_counts=True)
    share_with_label = np.bincount(point_of_row, weights=has_label) / rows_at_point
    fitted = isotonic_regression(share_with_label, weights=rows_at_point).x
    return np.asarray(fitted[point_of_row])
