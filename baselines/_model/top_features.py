"""The n-grams that speak most for each label."""

from typing import Any, TypeAlias

import numpy as np

from .linear_model import Model

_SHOWN = 12

# By label, then by kind of feature.
TopFeatures: TypeAlias = dict[Any, dict[str, list[str]]]


def top_features(model: Model, level: int) -> TopFeatures:
    """Return the n-grams with the highest weights at one level."""
    labels = model.taxonomy.tasks[level].labels
    found: TopFeatures = {label: {} for label in labels}
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        if block.weighting == "totals" or not block.width:
            continue
        kind = {"word": "words", "char": "characters"}[block.vocabulary.unit]
        for label, own in zip(labels, weights[:, model.taxonomy.columns[level]].T, strict=True):
            top = np.flatnonzero((own > 0) & (own >= np.sort(own)[-_SHOWN:][0]))
            top = top[np.argsort(-own[top], kind="stable")[:_SHOWN]]
            if names := block.vocabulary.select(top).names():
                found[label]["lexicon" if block.is_lexicon else kind] = names
    return {label: kinds for label, kinds in found.items() if kinds}
