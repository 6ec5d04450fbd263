"""The labels that out-of-fold predictions contradict most."""

from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import softmax

from ..._base.arrays import Floats, Ints, Mask
from ..._data import Data
from ..._data.loader import Loader
from ..._taxonomy import NONE
from ..._training.experiment import plan
from ..._training.fitting import Fold, Problem
from ..._training.recipes import HEADLINE, STACK


class Suspect(NamedTuple):
    """`probability` is the estimated chance that such a text has another label than this row's."""

    id: str
    task: str
    label: Any
    predicted: Any
    probability: float


def find_suspects(loader: Loader, data: Data, seed: int = 0) -> list[Suspect]:
    """Rank the training rows, at every level, where `best` thinks another label likelier."""
    data, (best,), _ = plan(loader, data, [HEADLINE], cited=False)
    recipe = replace(best, learner=replace(STACK, stops_early=False), drops_repeats=False)
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    taxonomy, codes, everything = data.taxonomy, data.train.codes, np.arange(len(data.train))
    scores = Fold(problem, everything, everything[:0]).fit(recipe, seed).out_of_fold
    assert scores is not None
    ranked = []
    for level, task in enumerate(taxonomy):
        rows = np.flatnonzero((codes[:, level] != NONE) & ~taxonomy.broken(codes, level))
        # The level above is taken as labelled, so that one slip is not listed at every level.
        own = np.where(taxonomy.choices(codes, level), scores[:, taxonomy.columns[level]], -np.inf)
        chances, labels = softmax(own[rows], axis=1), codes[rows, level]
        doubts, likeliest = _doubts(chances, labels), chances.argmax(axis=1)
        for at, (row, label) in enumerate(zip(rows, labels, strict=True)):
            if chances[at, likeliest[at]] > chances[at, label]:
                names = task.labels[label], task.labels[likeliest[at]]
                suspect = Suspect(data.train.ids[row], task.name, *names, doubts[at])
                ranked.append(((-doubts[at], chances[at, label]), suspect))
    return [suspect for _, suspect in sorted(ranked, key=itemgetter(0))]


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
