"""Where SVMs and logistic regressions are fitted: the calls to scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .._base.arrays import Floats, Mask, Sparse

# Close enough to the optimum that how a version of the solver gets there changes no label.
_LR_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Solver:
    """A binary linear SVM or logistic regression. `tol` is the SVM's."""

    loss: Literal["lr", "svm"]
    C: float
    balanced: bool = True
    # liblinear's own default for its dual solvers; scikit-learn's 1e-4 triples the time.
    tol: float = 0.1

    def separate(self, features: Sparse, positive: Mask, seed: int) -> tuple[Floats, float]:
        """Return the weights and intercept that tell the positive rows from the rest."""
        # Imported here, since scoring and predicting need none of it and start a second sooner.
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        if not features.nnz or positive.all() or not positive.any():
            return np.zeros(features.shape[1]), 0.0
        estimator = self._svm(seed) if self.loss == "svm" else self._logistic_regression()
        estimator.class_weight = "balanced" if self.balanced else None
        with warnings.catch_warnings(), config_context(assume_finite=True):
            # The iteration limit is part of the recipe, and no user can act on the warning.
            warnings.simplefilter("ignore", ConvergenceWarning)
            estimator.fit(features, positive)
        return estimator.coef_[0], float(estimator.intercept_[0])

    def _svm(self, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=self.C, dual=True, tol=self.tol, random_state=seed)

    def _logistic_regression(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        estimator = LogisticRegression(solver="newton-cg", tol=_LR_TOLERANCE)
        # scikit-learn 1.10 replaces C with its inverse.
        strength = {"alpha": 1 / self.C} if hasattr(estimator, "alpha") else {"C": self.C}
        return estimator.set_params(**strength)
