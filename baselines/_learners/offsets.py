"""Class offsets that turn calibrated scores into decisions good for macro-F1."""

import numpy as np
from scipy.special import softmax

from .._base.arrays import Floats, Ints
from ..metrics._confusion import macro_f1

# An offset starts as a multiple of the label's rarity. The multiple 1 undoes the priors exactly.
_RARITY_FACTORS = np.linspace(0, 1.2, 25)
_USUAL_FACTOR = 0.85
# Smallest first, so that a tie changes nothing.
_STEPS = sorted(np.linspace(-1, 1, 11), key=abs)
_ROUNDS = 2


class _SmoothedMacroF1:
    """Macro-F1 where each row counts half as its gold label and half as its probabilities.

    That estimates the same figure with less noise, which a class of forty rows needs.
    """

    def __init__(self, scores: Floats, labels: Ints) -> None:
        self._rows = np.arange(len(labels))
        self._truth = softmax(scores, axis=1) / 2
        self._truth[self._rows, labels] += 0.5
        self._support = self._truth.sum(axis=0)

    def __call__(self, chosen: Ints) -> float:
        n_labels = len(self._support)
        hits = np.bincount(chosen, self._truth[self._rows, chosen], n_labels)
        n_chosen = np.bincount(chosen, minlength=n_labels)
        return float(macro_f1(hits, self._support, n_chosen, classes="gold"))


def choose_offsets(scores: Floats, labels: Ints, shrinkage: float = 0.0) -> Floats:
    """Return a number to add to each label's score, so that the top label has a high macro-F1.

    `scores` is rows by labels, out of fold, and every label must occur in `labels`. A `shrinkage`
    from 0 to 1 moves the result towards offsets that only undo most of the classes' priors.
    """
    n_rows, n_labels = scores.shape
    quality = _SmoothedMacroF1(scores, labels)
    rarity = -np.log(np.bincount(labels) / n_rows)
    qualities = [quality((scores + factor * rarity).argmax(axis=1)) for factor in _RARITY_FACTORS]
    offsets: Floats = _RARITY_FACTORS[np.argmax(qualities)] * rarity
    # With two labels the factor alone sets the threshold. Equally common ones keep it at a half.
    if n_labels > 2:
        for _ in range(_ROUNDS):
            for label in range(n_labels):
                offsets[label] += _best_step(scores + offsets, label, quality)
    offsets += shrinkage * (_USUAL_FACTOR * rarity - offsets)
    offsets -= offsets.mean()
    return offsets


def _best_step(scores: Floats, label: int, quality: _SmoothedMacroF1) -> float:
    """Return the change to one label's score that gives the best decisions."""
    others = scores.copy()
    others[:, label] = -np.inf
    rival = others.argmax(axis=1)
    lead = scores[:, label] - others.max(axis=1)
    qualities = [quality(np.where(lead + step > 0, label, rival)) for step in _STEPS]
    return float(_STEPS[int(np.argmax(qualities))])
