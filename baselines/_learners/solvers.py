"""Where SVMs and logistic regressions are fitted: the calls to scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from .._base.arrays import Floats, Mask, Sparse


@dataclass(frozen=True)
class Solver:
    """A binary linear SVM or logistic regression."""

    loss: Literal["lr", "svm"]
    C: float
    balanced: bool = True
    # liblinear's own default for its dual solvers; scikit-learn's 1e-4 triples the time.
    tol: float = 0.1

    def separate(self, features: Sparse, positive: Mask, seed: int) -> tuple[Floats, float]:
        """Return the weights and intercept that tell the positive rows from the rest."""
        if not features.nnz or positive.all() or not positive.any():
            return np.zeros(features.shape[1]), 0.0
        settings = {
            "C": self.C,
            "class_weight": "balanced" if self.balanced else None,
            "dual": True,
            "tol": self.tol,
            "random_state": seed,
        }
        estimator = (
            LinearSVC(**settings)
            if self.loss == "svm"
            else LogisticRegression(solver="liblinear", **settings)
        )
        with warnings.catch_warnings(), config_context(assume_finite=True):
            # The iteration limit is part of the recipe, and no user can act on the warning.
            warnings.simplefilter("ignore", ConvergenceWarning)
            # liblinear LR is deprecated, and setup.cfg allows only the versions that have it.
            warnings.filterwarnings("ignore", r".* deprecated in version 1\.10", FutureWarning)
            estimator.fit(features, positive)
        return estimator.coef_[0], float(estimator.intercept_[0])
