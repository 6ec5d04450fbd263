"""One binary SVM or logistic regression: its settings, and the choice of how to solve it."""

import warnings
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from .._base.arrays import Floats, Mask
from .in_parts import fit_in_parts
from .logistic import fit_logistic
from .selection import Selection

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
        if not rows.sizes.any() or positive.all() or not positive.any():
            return np.zeros(rows.n_columns), 0.0
        if self.loss == "svm":
            return self._fit_svm(rows, positive, seed)
        start = np.zeros(rows.n_columns + 1)
        if svm is not None:
            start = _LOG_ODDS_PER_MARGIN * np.append(*svm)
        weights = fit_logistic(rows.matrix(), positive, self._costs(positive), start)
        return weights[:-1], float(weights[-1])

    def _fit_svm(self, rows: Selection, positive: Mask, seed: int) -> Solution:
        # Imported here, since scoring and predicting need none of it and start a second sooner.
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        with warnings.catch_warnings(), config_context(assume_finite=True):
            # The iteration limit is part of the recipe, and no user can act on the warning.
            warnings.simplefilter("ignore", ConvergenceWarning)
            if self.fits_in_parts and rows.is_large:
                return fit_in_parts(rows, positive, self._costs(positive), seed)
            svm = LinearSVC(C=self.C, dual=True, tol=self.tol, random_state=seed)
            svm.class_weight = "balanced" if self.balanced else None
            svm.fit(rows.matrix(), positive)
        return svm.coef_[0], float(svm.intercept_[0])

    def _costs(self, positive: Mask) -> Floats:
        """Return how much each row's loss counts: C, times its class's weight."""
        if not self.balanced:
            return np.full(len(positive), self.C)
        class_sizes = np.where(positive, positive.sum(), (~positive).sum())
        return np.asarray(self.C * len(positive) / (2 * class_sizes))
