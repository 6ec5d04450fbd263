"""The top of the stack: a multinomial logistic regression that starts from a sensible guess.

scikit-learn's shrinks every weight towards zero, which on a few hundred rows or a dozen
classes loses to the SVMs beneath it. This one shrinks towards "trust each label's own score".

With inputs x, labels y and fixed matrices P (the patterns, which say what "own" means), it finds
the multiples t, the free matrix F and the intercepts b that minimise

    - sum over rows i of log softmax(x[i] @ W + b)[y[i]]  +  1/2 |t|^2  +  15/2 |F|^2

    where  W = F + sum over k of (1 + t[k]) * P[k]
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from .._base.arrays import Floats, Ints

_FREE_PENALTY = 15.0
_TIED_PENALTY = 1.0
_TIED_GUESS = 1.0
# Stopping short of the optimum lets a CPU's rounding move the weights enough to change labels.
_TO_CONVERGENCE = {"ftol": 1e-15, "gtol": 1e-5, "maxcor": 50}


class _Parameters(NamedTuple):
    """What the optimiser moves: t, b and the flattened F of the formula above."""

    tied: Floats
    intercepts: Floats
    free: Floats


class _Objective:
    """The formula above, as a function of one flat vector that holds all the parameters."""

    def __init__(self, inputs: Floats, labels: Ints, patterns: Floats) -> None:
        self._n_patterns, self._n_inputs, self._n_labels = patterns.shape
        self._patterns = patterns
        self._inputs_by_rows = np.ascontiguousarray(inputs.T)
        self._is_true_label = np.eye(self._n_labels)[:, labels]

    def start(self) -> Floats:
        """Return the first guess: each pattern once, and nothing else."""
        return np.zeros(self._n_patterns + self._n_labels + self._n_inputs * self._n_labels)

    def split(self, vector: Floats) -> _Parameters:
        """Name the parts of the flat vector."""
        edges = [self._n_patterns, self._n_patterns + self._n_labels]
        return _Parameters(*np.split(vector, edges))

    def weights(self, parameters: _Parameters) -> Floats:
        """Return W, which is inputs by labels."""
        from_patterns = np.tensordot(parameters.tied + _TIED_GUESS, self._patterns, 1)
        return parameters.free.reshape(self._n_inputs, self._n_labels) + from_patterns

    def loss_and_gradient(self, vector: Floats) -> tuple[float, Floats]:
        """Return the formula's value, and its slope along each entry of the vector."""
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
    """Return inputs-by-labels weights, and intercepts.

    The weights are a lightly penalised multiple of each of `patterns` (patterns by inputs by
    labels), plus a heavily penalised free matrix.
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
