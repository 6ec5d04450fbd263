"""The part of the label tree that the page draws for one text."""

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
    """Return each level's fork, given one text's scores and cascade codes.

    A level is left out if none of the labels drawn above it leads there.
    """
    taxonomy, probabilistic = model.taxonomy, model.weights.probabilistic
    decided = scores + model.weights.offsets
    joint = taxonomy.probabilities(scores[None])
    drawn: dict[int, Fork] = {}
    for level, parent in enumerate(taxonomy.parents):
        allowed, columns = taxonomy.allowed[level], taxonomy.columns[level]
        under, reached = None, True
        if parent is not None:
            widths = allowed.sum(axis=1)
            ways = (
                [code for code in drawn[parent].labels if widths[code]] if parent in drawn else []
            )
            if not ways:
                continue
            # An outside label such as "non-sexist" only repeats the harmless label above it.
            is_outside = codes[0] == model.harmless and widths[codes[parent]] == 1 < widths.max()
            reached = bool(drawn[parent].reached and codes[level] != NONE and not is_outside)
            above = decided[taxonomy.columns[parent]]
            runner_up = max((widths[code] > 1, above[code], code) for code in ways)[-1]
            under = int(codes[parent]) if reached else runner_up
        labels = np.flatnonzero(allowed[NONE if under is None else under])
        chosen = int(codes[level] if reached else labels[decided[columns][labels].argmax()])
        own = scores[columns][labels]
        drawn[level] = Fork(
            level=level,
            under=under,
            labels=labels.tolist(),
            values=(softmax(own) if probabilistic else own).tolist(),
            chosen=chosen,
            reached=reached,
            overall=float(joint[level][0, chosen]) if probabilistic else None,
            scores=own.tolist(),
            offsets=model.weights.offsets[columns][labels].tolist(),
        )
    return drawn
