"""The labels that out-of-fold predictions contradict most."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ..._data import Data
from ..._data.loader import Loader
from ..._taxonomy import NONE
from ..._training.experiment import plan
from ..._training.fitting import Fold, Problem
from ..._training.recipes import HEADLINE, STACK


class Suspect(NamedTuple):
    """`probability` is what the model gives to all other labels than the row's own."""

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
    suspects = []
    for level, task in enumerate(taxonomy):
        rows = np.flatnonzero((codes[:, level] != NONE) & ~taxonomy.broken(codes, level))
        # The level above is taken as labelled, so that one slip is not listed at every level.
        own = np.where(taxonomy.choices(codes, level), scores[:, taxonomy.columns[level]], -np.inf)
        for row, chances in zip(rows, softmax(own[rows], axis=1), strict=True):
            label, likeliest = codes[row, level], chances.argmax()
            if chances[likeliest] > chances[label]:
                labels = task.labels[label], task.labels[likeliest]
                suspects.append(
                    Suspect(data.train.ids[row], task.name, *labels, 1 - chances[label])
                )
    return sorted(suspects, key=lambda suspect: -suspect.probability)
