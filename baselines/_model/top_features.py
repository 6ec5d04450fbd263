"""The n-grams that speak most for each label."""

from typing import Any, TypeAlias

import numpy as np

from .._base.arrays import Floats, Ints
from .linear_model import Model

_SHOWN = 12
_KIND_OF_UNIT = {"word": "words", "piece": "words", "char": "characters"}

# By label, then by kind of feature.
TopFeatures: TypeAlias = dict[Any, dict[str, list[str]]]


def top_features(model: Model, level: int) -> TopFeatures:
    """Return the n-grams with the highest weights at one level."""
    labels = model.taxonomy.tasks[level].labels
    found: TopFeatures = {label: {} for label in labels}
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        if block.weighting == "totals" or not block.width:
            continue
        kind = "lexicon" if block.is_lexicon else _KIND_OF_UNIT[block.vocabulary.unit]
        level_weights = weights[:, model.taxonomy.columns[level]]
        for label, label_weights in zip(labels, level_weights.T, strict=True):
            names = block.vocabulary.select(_highest(label_weights)).names()
            if names:
                found[label][kind] = names
    return {label: kinds for label, kinds in found.items() if kinds}


def _highest(weights: Floats) -> Ints:
    """Return the places of the few highest positive weights, the highest first."""
    lowest_shown = np.sort(weights)[-_SHOWN:][0]
    candidates = np.flatnonzero((weights > 0) & (weights >= lowest_shown))
    return candidates[np.argsort(-weights[candidates], kind="stable")[:_SHOWN]]
