"""The combiner: a multinomial logistic regression whose inputs are the scores of SVMs.

It is the top layer of the stack in stack.py. scikit-learn's LogisticRegression shrinks every weight
towards zero, which on a few hundred rows or a dozen classes loses to the SVMs beneath it. This one
shrinks towards "trust each label's own score".

With inputs x, labels y and fixed matrices P (the patterns, which say what "own" means), it finds
the multiples t, the free matrix F and the intercepts b that minimise

    - sum over rows i of log softmax(x[i] @ W + b)[y[i]]  +  1/2 |t|^2  +  15/2 |F|^2

    where  W = F + sum over k of (1 + t[k]) * P[k]
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ..basics.types import Floats, Ints
from ..metrics.scores import macro_f1

_FREE_PENALTY = 15.0
_TIED_PENALTY = 1.0
_TIED_GUESS = 1.0
# Stopping short of the optimum lets a CPU's rounding move the weights enough to change labels.
_TO_CONVERGENCE = {"ftol": 1e-15, "gtol": 1e-5, "maxcor": 50}

# An offset starts as a multiple of the label's rarity. The multiple 1 undoes the priors exactly.
_RARITY_FACTORS = np.linspace(0, 1.2, 25)
_USUAL_FACTOR = 0.85
# Smallest first, so that a tie changes nothing.
_STEPS = sorted(np.linspace(-1, 1, 11), key=abs)
_ROUNDS = 2


class _Parameters(NamedTuple):
    """What the optimiser fits. In the module's formula, `tied` is t and `intercepts` is b.

    `free` is the matrix F, flattened.
    """

    tied: Floats
    intercepts: Floats
    free: Floats


class _Objective:
    """The loss in the module's docstring, as a function of one flat vector of parameters."""

    def __init__(self, inputs: Floats, labels: Ints, patterns: Floats) -> None:
        self._n_patterns, self._n_inputs, self._n_labels = patterns.shape
        self._patterns = patterns
        self._inputs_by_rows = np.ascontiguousarray(inputs.T)
        self._is_true_label = np.eye(self._n_labels)[:, labels]

    def start(self) -> Floats:
        """Return the optimiser's starting point: all zeros, so that W is the patterns' sum."""
        return np.zeros(self._n_patterns + self._n_labels + self._n_inputs * self._n_labels)

    def split(self, vector: Floats) -> _Parameters:
        """Cut the flat vector into its three parts: t, b and the flattened F."""
        edges = [self._n_patterns, self._n_patterns + self._n_labels]
        return _Parameters(*np.split(vector, edges))

    def weights(self, parameters: _Parameters) -> Floats:
        """Return the weight matrix W, with a row for each input and a column for each label."""
        from_patterns = np.tensordot(parameters.tied + _TIED_GUESS, self._patterns, 1)
        return parameters.free.reshape(self._n_inputs, self._n_labels) + from_patterns

    def loss_and_gradient(self, vector: Floats) -> tuple[float, Floats]:
        """Return the penalised loss at these parameters, and its gradient."""
        tied, intercepts, free = parameters = self.split(vector)
        scores = self.weights(parameters).T @ self._inputs_by_rows + intercepts[:, None]
        log_probabilities = log_softmax(scores, axis=0)
        penalty = (_TIED_PENALTY * tied @ tied + _FREE_PENALTY * free @ free) / 2
        loss = penalty - (log_probabilities * self._is_true_label).sum()

        errors = np.exp(log_probabilities) - self._is_true_label
        slope_of_weights = self._inputs_by_rows @ errors.T
        gradient = _Parameters(
            tied=np.tensordot(self._patterns, slope_of_weights, 2) + _TIED_PENALTY * tied,
            intercepts=errors.sum(axis=1),
            free=slope_of_weights.ravel() + _FREE_PENALTY * free,
        )
        return float(loss), np.concatenate(gradient)


def fit_combiner(inputs: Floats, labels: Ints, patterns: Floats) -> tuple[Floats, Floats]:
    """Fit the combiner. Return its weights, of shape (n_inputs, n_labels), and its intercepts.

    `inputs` has a row for each text. `patterns`, of shape (n_patterns, n_inputs, n_labels), holds
    fixed guesses at the weights. The weights are a lightly penalised multiple of each pattern, plus
    a heavily penalised free matrix.
    """
    mean = inputs.mean(axis=0)
    objective = _Objective(inputs - mean, labels, patterns)
    optimum = minimize(
        objective.loss_and_gradient,
        objective.start(),
        jac=True,
        method="L-BFGS-B",
        options=_TO_CONVERGENCE,
    )
    parameters = objective.split(optimum.x)
    weights = objective.weights(parameters)
    intercepts = parameters.intercepts - mean @ weights
    # Only differences between labels matter; centred scores are the ones that explain well.
    return weights - weights.mean(axis=1, keepdims=True), intercepts - intercepts.mean()


class _SmoothedMacroF1:
    """Macro-F1 against softened gold labels. Call it with the label chosen for each row.

    A row's truth is half its gold label and half the model's probabilities, the softmax of
    `scores`. That estimates macro-F1 with less noise, which matters for a class of forty rows.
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

    `scores` holds out-of-fold scores, of shape (n_rows, n_labels). `labels` holds the gold labels,
    among which every label must occur. A `shrinkage` from 0 to 1 moves the result towards fixed
    offsets that favour rare labels: `_USUAL_FACTOR` times minus the log of each label's share.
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
    """Return the amount among `_STEPS` to add to one label's scores for the highest `quality`."""
    others = scores.copy()
    others[:, label] = -np.inf
    rival = others.argmax(axis=1)
    lead = scores[:, label] - others.max(axis=1)
    qualities = [quality(np.where(lead + step > 0, label, rival)) for step in _STEPS]
    return float(_STEPS[int(np.argmax(qualities))])
