"""Where SVMs and logistic regressions are fitted: the calls to scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from .._base.arrays import Floats, Mask
from .in_parts import fit_in_parts
from .selection import Selection

# Scores end within about .001 of the optimum's, so how a version gets there hardly matters.
_LR_TOLERANCE = 1e-5
# Roughly. It moves where the search starts, and not the optimum.
_LOG_ODDS_PER_MARGIN = 2.7
# With a larger C, an SVM that is fitted in parts would stop too far from its optimum.
_LARGEST_C_IN_PARTS = 0.5
# The weights of one binary model, and its intercept.
Solution: TypeAlias = tuple[Floats, float]


@dataclass(frozen=True)
class Solver:
    """The settings of a binary linear SVM or logistic regression (LR).

    `balanced` gives both classes the same total weight. `tol` says when the SVM stops.
    """

    loss: Literal["lr", "svm"]
    C: float
    balanced: bool = True
    # liblinear's own default for its dual solvers; scikit-learn's 1e-4 triples the time.
    tol: float = 0.1

    @property
    def fits_in_parts(self) -> bool:
        """Whether a large table is fitted on a part of its rows at a time."""
        return self.loss == "svm" and self.C <= _LARGEST_C_IN_PARTS

    def separate(
        self, rows: Selection, positive: Mask, seed: int, svm: Solution | None = None
    ) -> Solution:
        """Tell the positive rows from the rest. LR gets there sooner from an SVM's solution."""
        # Imported here, since scoring and predicting need none of it and start a second sooner.
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        if not rows.sizes.any() or positive.all() or not positive.any():
            return np.zeros(rows.n_columns), 0.0
        with warnings.catch_warnings(), config_context(assume_finite=True):
            # The iteration limit is part of the recipe, and no user can act on the warning.
            warnings.simplefilter("ignore", ConvergenceWarning)
            # At the optimum, rounding may leave no step that lowers the loss.
            warnings.filterwarnings("ignore", "(the )?line search")
            if self.fits_in_parts and rows.is_large:
                return fit_in_parts(rows, positive, self._costs(positive), seed)
            estimator = self._svm(seed) if self.loss == "svm" else self._logistic_regression(svm)
            estimator.class_weight = "balanced" if self.balanced else None
            estimator.fit(rows.matrix(), positive)
        return estimator.coef_[0], float(estimator.intercept_[0])

    def _costs(self, positive: Mask) -> Floats:
        """Return how much each row's loss counts."""
        from sklearn.utils.class_weight import compute_sample_weight

        weights = compute_sample_weight("balanced" if self.balanced else None, positive)
        return np.asarray(self.C * weights)

    def _svm(self, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=self.C, dual=True, tol=self.tol, random_state=seed)

    def _logistic_regression(self, svm: Solution | None) -> Any:
        from sklearn.linear_model import LogisticRegression

        # It is given 64-bit features. In 32 bits it is quicker, but the order in which a
        # processor adds numbers then moves the scores enough to change some labels.
        estimator = LogisticRegression(solver="newton-cg", tol=_LR_TOLERANCE, warm_start=True)
        if svm is not None:
            slope, intercept = svm
            estimator.coef_ = _LOG_ODDS_PER_MARGIN * np.array([slope])
            estimator.intercept_ = _LOG_ODDS_PER_MARGIN * np.array([intercept])
        # scikit-learn 1.10 replaces C with its inverse.
        strength = {"alpha": 1 / self.C} if hasattr(estimator, "alpha") else {"C": self.C}
        return estimator.set_params(**strength)
