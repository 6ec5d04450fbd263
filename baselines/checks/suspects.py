"""`check --suspects`: the labels that a model most doubts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression

from ..basics.types import Floats, Ints
from ..benchmark.planning import plan_experiment
from ..datasets.fetch import DataFolder
from ..hierarchy import NONE
from ..learners.stack import Stack
from ..recipes import HEADLINE
from ..tables.dataset import Dataset
from ..training import CountedCorpus, FoldTrainer


class Suspect(NamedTuple):
    """A label that may be wrong. `probability` is the estimated chance that it is wrong."""

    id: str
    task: str
    label: Any
    predicted: Any
    probability: float


def find_suspects(folder: DataFolder, data: Dataset, seed: int = 0) -> list[Suspect]:
    """Return the labels, at every level, for which `best` predicts another label out of fold.

    The most doubtful come first. Among equals, the label that the model finds less likely leads.
    """
    scores = _out_of_fold_scores(folder, data, seed)
    found: list[tuple[Suspect, float]] = []
    for level in range(len(data.hierarchy)):
        found += _suspects_at(level, data, scores)
    found.sort(key=lambda pair: (-pair[0].probability, pair[1]))
    return [suspect for suspect, _ in found]


def _out_of_fold_scores(folder: DataFolder, data: Dataset, seed: int) -> Floats:
    """Score each training row with a model of `best` that was not trained on it."""
    experiment = plan_experiment(folder, replace(data, doubtful_labels=()), [HEADLINE], cited=False)
    (best,) = experiment.plan.recipes
    assert isinstance(best.learner, Stack)
    recipe = replace(best, learner=replace(best.learner, stops_early=False), drops_repeats=False)
    corpus, all_rows = (
        CountedCorpus.count(experiment.training, [recipe]),
        np.arange(len(data.train)),
    )
    scores = FoldTrainer(corpus, all_rows, all_rows[:0]).fit(recipe, seed).out_of_fold
    assert scores is not None
    return scores


def _suspects_at(level: int, data: Dataset, scores: Floats) -> Iterator[tuple[Suspect, float]]:
    """Yield one level's suspects, each with the probability that the model gives its gold label."""
    hierarchy, codes = data.hierarchy, data.train.codes
    task = hierarchy.tasks[level]
    rows = np.flatnonzero((codes[:, level] != NONE) & ~hierarchy.broken(codes, level))
    # Assume that the parent's gold label is right, so that one error is not listed at every level.
    allowed = np.where(
        hierarchy.choices(codes, level), scores[:, hierarchy.columns[level]], -np.inf
    )
    chances, labels = softmax(allowed[rows], axis=1), codes[rows, level]
    doubts = _doubts(chances, labels)
    for row, label, row_chances, doubt in zip(rows, labels, chances, doubts, strict=True):
        likeliest = row_chances.argmax()
        if row_chances[likeliest] > row_chances[label]:
            given, predicted = task.labels[label], task.labels[likeliest]
            suspect = Suspect(data.train.ids[row], task.name, given, predicted, doubt)
            yield suspect, row_chances[label]


def _doubts(chances: Floats, labels: Ints) -> Floats:
    """Return for each row the estimated chance that its label is wrong.

    The model's own probabilities are too extreme at the ends, which is where suspects lie: posts
    that swear are often harmless, however high they score. Isotonic regression corrects that.
    """
    doubts = np.zeros(len(labels))
    for label in np.unique(labels):
        has_label = labels == label
        calibrated = IsotonicRegression().fit_transform(chances[:, label], has_label)
        doubts[has_label] = 1 - calibrated[has_label]
    return doubts
