"""Binary logistic regression by Newton's method, with conjugate gradients for each step.

With rows x, labels y of 1 or -1, and a cost c for each row, it finds the w and b that minimise

    1/2 |w|^2  +  sum over rows i of  c[i] * log(1 + exp(-y[i] * (x[i] @ w + b)))

It takes the steps of scikit-learn's LogisticRegression(solver="newton-cg") and stops where that
does. But that one copies the features at every step, which doubles its time and memory.

Everything is in 64-bit floats. In 32 bits, the order in which a processor adds numbers moves the
scores enough to change some labels.
"""

import numpy as np
from scipy.special import expit, log_expit

from .._base.arrays import Floats, Mask, Sparse

# For the largest slope of the loss. Scores then end within about .001 of the optimum's.
_TOLERANCE = 1e-5
_MOST_NEWTON_STEPS = 100
_MOST_INNER_STEPS = 200
_STEP_LENGTHS = 0.5 ** np.arange(30)


class _Loss:
    """The formula above, divided by the total cost. `weights` is w, with b as its last entry."""

    def __init__(self, features: Sparse, positive: Mask, costs: Floats) -> None:
        self._features = features
        self._transposed = features.T
        self._signs = np.where(positive, 1.0, -1.0)
        self._shares = costs / costs.sum()
        self._penalty = 1 / costs.sum()

    def scores(self, weights: Floats) -> Floats:
        """Return x @ w + b for each row. The methods below take it, to save computing it again."""
        return np.asarray(self._features @ weights[:-1] + weights[-1])

    def value(self, weights: Floats, scores: Floats) -> float:
        """Return the loss."""
        penalty = self._penalty * (weights[:-1] @ weights[:-1]) / 2
        return float(penalty - self._shares @ log_expit(self._signs * scores))

    def gradient(self, weights: Floats, scores: Floats) -> Floats:
        """Return the loss's slope along each weight."""
        errors = -self._signs * expit(-self._signs * scores)
        return self._spread(self._shares * errors, weights)

    def curvatures(self, scores: Floats) -> Floats:
        """Return the second derivative of each row's loss by its score."""
        return np.asarray(self._shares * expit(scores) * expit(-scores))

    def hessian_times(self, direction: Floats, curvatures: Floats) -> Floats:
        """Return how the gradient changes along a direction."""
        return self._spread(curvatures * self.scores(direction), direction)

    def _spread(self, by_row: Floats, penalised: Floats) -> Floats:
        """Give each weight its rows' amounts, plus its penalty. The intercept has no penalty."""
        by_feature = self._transposed @ by_row + self._penalty * penalised[:-1]
        return np.append(by_feature, by_row.sum())


def fit_logistic(features: Sparse, positive: Mask, costs: Floats, start: Floats) -> Floats:
    """Return the weights, with the intercept last. The search begins at `start`."""
    loss = _Loss(features, positive, costs)
    weights, scores = start, loss.scores(start)
    for _ in range(_MOST_NEWTON_STEPS):
        gradient = loss.gradient(weights, scores)
        if np.abs(gradient).max() <= _TOLERANCE:
            break
        step = _newton_step(loss, gradient, loss.curvatures(scores))
        step_of_scores = loss.scores(step)
        # Far from the optimum a whole step may overshoot, so it is halved until the loss falls.
        before = loss.value(weights, scores)
        for length in _STEP_LENGTHS:
            if loss.value(weights + length * step, scores + length * step_of_scores) < before:
                break
        weights, scores = weights + length * step, scores + length * step_of_scores
    return weights


def _newton_step(loss: _Loss, gradient: Floats, curvatures: Floats) -> Floats:
    """Solve hessian @ step = -gradient by conjugate gradients, more exactly near the optimum."""
    size = np.abs(gradient).sum()
    small_enough = min(0.5, np.sqrt(size)) * size
    step = np.zeros_like(gradient)
    residual = direction = -gradient
    squared_residual = residual @ residual
    for _ in range(_MOST_INNER_STEPS):
        if np.abs(residual).sum() <= small_enough:
            break
        change = loss.hessian_times(direction, curvatures)
        length = squared_residual / (direction @ change)
        step += length * direction
        residual = residual - length * change
        previous, squared_residual = squared_residual, residual @ residual
        direction = residual + squared_residual / previous * direction
    return step
