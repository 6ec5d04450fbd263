"""The top of the stack: a multinomial logistic regression that starts from a sensible guess.

scikit-learn's shrinks every weight towards zero, which on a few hundred rows or a dozen
classes loses to the SVMs beneath it. This one shrinks towards "trust each label's own score".

With inputs x, labels y and fixed matrices P (the patterns, which say what "own" means), it finds
the multiples t, the free matrix F and the intercepts b that minimise

    - sum over rows i of log softmax(x[i] @ W + b)[y[i]]  +  1/2 |t|^2  +  15/2 |F|^2

    where  W = F + sum over k of (1 + t[k]) * P[k]
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from .._base.arrays import Floats, Ints

_FREE_PENALTY = 15.0
_TIED_PENALTY = 1.0
_TIED_GUESS = 1.0
# Stopping short of the optimum lets a CPU's rounding move the weights enough to change labels.
_TO_CONVERGENCE = {"ftol": 1e-15, "gtol": 1e-5, "maxcor": 50}


def fit_combiner(inputs: Floats, labels: Ints, patterns: Floats) -> tuple[Floats, Floats]:
    """Return inputs-by-labels weights, and intercepts.

    The weights are a lightly penalised multiple of each of `patterns` (patterns by inputs by
    labels), plus a heavily penalised free matrix.
    """
    n_patterns, n_inputs, n_labels = patterns.shape
    mean = inputs.mean(axis=0)
    centred = np.ascontiguousarray((inputs - mean).T)
    truth = np.eye(n_labels)[:, labels]

    def unpack(vector: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        tied, intercepts, free = np.split(vector, [n_patterns, n_patterns + n_labels])
        weights = free.reshape(n_inputs, n_labels) + np.tensordot(tied + _TIED_GUESS, patterns, 1)
        return tied, intercepts, free, weights

    def loss_and_gradient(vector: Floats) -> tuple[float, Floats]:
        tied, intercepts, free, weights = unpack(vector)
        log_p = log_softmax(weights.T @ centred + intercepts[:, None], axis=0)
        errors = np.exp(log_p) - truth
        slope = centred @ errors.T
        penalty = (_TIED_PENALTY * tied @ tied + _FREE_PENALTY * free @ free) / 2
        return float(penalty - (log_p * truth).sum()), np.concatenate(
            [
                np.tensordot(patterns, slope, 2) + _TIED_PENALTY * tied,
                errors.sum(axis=1),
                slope.ravel() + _FREE_PENALTY * free,
            ]
        )

    start = np.zeros(n_patterns + n_labels + n_inputs * n_labels)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=_TO_CONVERGENCE)
    _, intercepts, _, weights = unpack(best.x)
    intercepts = intercepts - mean @ weights
    # Only differences between labels matter; centred scores are the ones that explain well.
    return weights - weights.mean(axis=1, keepdims=True), intercepts - intercepts.mean()
