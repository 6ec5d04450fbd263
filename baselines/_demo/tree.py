"""The part of the label tree that the page draws for one text.

A label travels as its code, which is its position among the labels of its level.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from .._base.arrays import Floats, Ints
from .._model import Model
from .._taxonomy import NONE


@dataclass(frozen=True)
class Fork:
    """The labels of one level that are open `under` one label of its parent, all as codes.

    `values` are probabilities given that parent label, or an SVM's scores. A fork that the
    text has not `reached` is still drawn, with what it would have `chosen`. `overall` is the
    probability of arriving at the chosen label from the top.
    """

    level: int
    under: int | None
    labels: list[int]
    values: list[float]
    chosen: int
    reached: bool
    overall: float | None
    scores: list[float]
    offsets: list[float]


def forks(model: Model, scores: Floats, codes: Ints) -> dict[int, Fork]:
    """Return each level's fork, given one text's scores and the labels that its cascade chose.

    A level is left out if none of the labels drawn above it leads there.
    """
    drawn: dict[int, Fork] = {}
    for level, parent in enumerate(model.taxonomy.parents):
        if parent is None:
            drawn[level] = _fork(model, scores, level, None, int(codes[level]))
        elif parent not in drawn:
            continue
        elif drawn[parent].reached and _is_a_real_choice(model, codes, level, parent):
            drawn[level] = _fork(model, scores, level, int(codes[parent]), int(codes[level]))
        else:
            under = _likeliest_way_to(model, level, drawn[parent])
            if under is not None:
                drawn[level] = _fork(model, scores, level, under, None)
    return drawn


def _open_label_counts(model: Model, level: int) -> Ints:
    """Return how many of a level's labels each label of its parent allows."""
    return np.asarray(model.taxonomy.allowed[level].sum(axis=1))


def _is_a_real_choice(model: Model, codes: Ints, level: int, parent: int) -> bool:
    """Tell whether the cascade gave this level a label that says something new.

    Some datasets label a harmless text at every level, as with "non-sexist". Such a label is the
    only one open there, and just repeats the harmless label above it.
    """
    if codes[level] == NONE:
        return False
    open_counts = _open_label_counts(model, level)
    is_forced = open_counts[codes[parent]] == 1 and open_counts.max() > 1
    is_harmless = codes[0] == model.harmless
    return not (is_harmless and is_forced)


def _likeliest_way_to(model: Model, level: int, above: Fork) -> int | None:
    """Return the label above to draw an unreached level under, or None if none leads there.

    Labels that leave a choice come first, and among them the one with the highest score.
    """
    open_counts = _open_label_counts(model, level)
    ways = []
    for code, score, offset in zip(above.labels, above.scores, above.offsets, strict=True):
        if open_counts[code] > 0:
            leaves_a_choice = open_counts[code] > 1
            ways.append((leaves_a_choice, score + offset, code))
    if not ways:
        return None
    _, _, best_code = max(ways)
    return best_code


def _fork(model: Model, scores: Floats, level: int, under: int | None, chosen: int | None) -> Fork:
    """Describe one level under one parent label. `chosen` is None if the text does not reach it."""
    taxonomy = model.taxonomy
    labels = np.flatnonzero(taxonomy.allowed[level][NONE if under is None else under])
    label_scores = scores[taxonomy.columns[level]][labels]
    offsets = model.weights.offsets[taxonomy.columns[level]][labels]

    reached = chosen is not None
    if chosen is None:
        chosen = int(labels[(label_scores + offsets).argmax()])

    if model.weights.probabilistic:
        values = softmax(label_scores)
        from_the_top = taxonomy.probabilities(scores[np.newaxis])[level][0]
        overall = float(from_the_top[chosen])
    else:
        values, overall = label_scores, None

    return Fork(
        level=level,
        under=under,
        labels=labels.tolist(),
        values=values.tolist(),
        chosen=chosen,
        reached=reached,
        overall=overall,
        scores=label_scores.tolist(),
        offsets=offsets.tolist(),
    )
