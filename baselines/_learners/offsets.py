"""Class offsets that turn calibrated scores into decisions good for macro-F1."""

import numpy as np
from scipy.special import softmax

from .._base.arrays import Floats, Ints
from ..metrics._confusion import macro_f1

_PRIOR_FACTORS = np.linspace(0, 1.2, 25)
_USUAL_FACTOR = 0.85
# Smallest first, so that a tie changes nothing.
_STEPS = sorted(np.linspace(-1, 1, 11), key=abs)


def choose_offsets(scores: Floats, labels: Ints, doubt: float = 0.0) -> Floats:
    """Maximise macro-F1 on out-of-fold scores, in which every label occurs.

    Each row counts half as its gold label and half as its probabilities. That estimates the
    same figure with less noise, which a class of forty rows needs. A `doubt` from 0 to 1 moves
    the result towards offsets that only undo most of the classes' priors.
    """
    n_rows, n_labels = scores.shape
    rows = np.arange(n_rows)
    truth = softmax(scores, axis=1) / 2
    truth[rows, labels] += 0.5
    support = truth.sum(axis=0)

    def quality(chosen: Ints) -> float:
        hits = np.bincount(chosen, truth[rows, chosen], n_labels)
        return float(macro_f1(hits, support, np.bincount(chosen, minlength=n_labels), "gold"))

    rarity = -np.log(np.bincount(labels) / n_rows)
    factor = max(_PRIOR_FACTORS, key=lambda f: quality((scores + f * rarity).argmax(axis=1)))
    offsets: Floats = factor * rarity
    for label in 2 * list(range(n_labels)) if n_labels > 2 else []:
        others = scores + offsets
        own, others[:, label] = others[:, label].copy(), -np.inf
        rival, lead = others.argmax(axis=1), own - others.max(axis=1)
        qualities = [quality(np.where(lead + step > 0, label, rival)) for step in _STEPS]
        offsets[label] += _STEPS[int(np.argmax(qualities))]
    offsets += doubt * (_USUAL_FACTOR * rarity - offsets)
    offsets -= offsets.mean()
    return offsets
