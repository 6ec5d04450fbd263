"""Fitting one binary model within the memory at hand.

liblinear makes its own copy of all that it is given, at 16 bytes for each non-zero feature. So for
an SVM with a small C, the rows of a large matrix are split into parts. The weights are a sum of
vectors, one for each part. Each vector is fitted in turn, while the others stay fixed. This is
block coordinate descent on the SVM's dual.

liblinear cannot be told about the other vectors, so the rows are rescaled instead. Let w be their
sum. A row x, whose label y is 1 or -1, then falls short of the margin by s = 1 - y w.x. If s > 0,
the row's loss under this part's vector v is

    max(0, s - y v.x) ** 2   =   s ** 2  *  max(0, 1 - y v.(x / s)) ** 2

which is the usual loss of the row x / s, with the sample weight s ** 2.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, hstack

from ..basics.types import Floats, Ints, Mask, Sparse
from ..features.slices import document_frequency, row_sizes, row_slices, stack_rows
from .linear import Solution, Solver, fit_lr, fit_svm

# Non-zero features: some 35,000 paragraphs or 100,000 tweets. The largest dataset has 5 million.
LARGE = 32_000_000

_PARTS = 8
_RARE_SHARE = 0.05
_PASSES = 2
_EPOCHS_PER_PART = 3
# The formula needs s > 0. A row that is past the margin is only asked not to fall back.
_LEAST_SHORTFALL = 0.01
# With a larger C, an SVM that is fitted in parts would stop too far from its optimum.
_LARGEST_C_IN_PARTS = 0.5


@dataclass(frozen=True)
class RowSelection:
    """The `rows` of a feature matrix, given by their positions in rising order.

    If `factors` is given, each column is multiplied by its factor when `matrix` is called.
    """

    features: Sparse
    rows: Ints
    factors: Floats | None = None

    @classmethod
    def of(cls, features: Sparse, rows: Ints) -> "RowSelection":
        """Select rows. A small selection is copied now, so that all fits on it share the copy."""
        selection = cls(features, rows)
        if selection.is_large:
            return selection
        return cls(selection.matrix(), np.arange(len(rows)))

    @property
    def n_columns(self) -> int:
        """The number of features."""
        return int(self.features.shape[1])

    @property
    def sizes(self) -> Ints:
        """How many non-zero features each row has."""
        return row_sizes(self.features)[self.rows]

    @property
    def is_large(self) -> bool:
        """Whether the rows hold over `LARGE` non-zero values, which is too many to duplicate."""
        return bool(self.sizes.sum() > LARGE)

    def __getitem__(self, places: Ints | Mask | slice) -> "RowSelection":
        return replace(self, rows=self.rows[places])

    def scaled(self, factors: Floats) -> "RowSelection":
        """Return the same rows, with each column times its factor."""
        return replace(self, factors=factors)

    def frequency(self) -> Ints:
        """Return how many of the rows hold each feature."""
        return document_frequency(self.features, None if self._is_whole else self.rows)

    def matrix(self) -> Sparse:
        """Return the rows as a matrix, which may share memory with the features."""
        rows = self.features if self._is_whole else self.features[self.rows]
        if self.factors is None:
            return rows
        values = self.factors.take(rows.indices)
        values *= rows.data
        return csr_array((values, rows.indices, rows.indptr), shape=rows.shape)

    @property
    def _is_whole(self) -> bool:
        return bool(len(self.rows) == self.features.shape[0])


def solve(
    solver: Solver, rows: RowSelection, positive: Mask, seed: int, start: Solution | None = None
) -> Solution:
    """Fit an SVM or a logistic regression that tells the `positive` rows from the rest.

    Return its weights and its intercept. `start` may hold an SVM's solution, from which a logistic
    regression converges sooner.
    """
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
        if solver.loss == "lr":
            # In 32 bits it would be quicker, but the order in which a processor adds numbers would
            # then move the scores enough to change some labels.
            return fit_lr(rows.matrix(), positive, solver, start)
        if rows.is_large and fits_in_parts(solver):
            return _fit_in_parts(rows, positive, solver, seed)
        return fit_svm(rows.matrix(), positive, solver, seed)


def fits_in_parts(solver: Solver) -> bool:
    """Return True if this solver can fit a large table one part of its rows at a time."""
    return solver.loss == "svm" and solver.C <= _LARGEST_C_IN_PARTS


def _fit_in_parts(selection: RowSelection, positive: Mask, solver: Solver, seed: int) -> Solution:
    from sklearn.utils.class_weight import compute_sample_weight

    costs = solver.C * compute_sample_weight("balanced" if solver.balanced else None, positive)
    parts = _deal(positive)
    # A row that is in several parts shares its cost among them.
    costs = costs / np.bincount(np.concatenate(parts))
    signs = np.where(positive, 1.0, -1.0)

    # The intercept is the weight of one more feature, as in liblinear itself.
    weights = np.zeros(selection.n_columns + 1)
    terms = np.zeros((len(parts), len(weights)), dtype=np.float32)
    for _ in range(_PASSES):
        mean_weights = np.zeros_like(weights)
        for part, term in zip(parts, terms, strict=True):
            weights -= term
            term[:] = _fit_term(selection[part], signs[part], costs[part], weights, seed)
            weights += term
            # The weights lean towards the latest part. Their mean over a pass does not.
            mean_weights += weights / len(parts)
    return mean_weights[:-1], float(mean_weights[-1])


def _deal(positive: Mask) -> list[Ints]:
    """Deal each class's rows like cards, so that every part is a fair sample of the table.

    A rare class goes whole into every part: spread thin, it would take many more passes.
    """
    rarer, commoner = sorted([np.flatnonzero(positive), np.flatnonzero(~positive)], key=len)
    n_parts = min(_PARTS, len(commoner))
    is_rare = len(rarer) < max(_RARE_SHARE * len(positive), n_parts)
    parts = []
    for first in range(n_parts):
        of_rarer = rarer if is_rare else rarer[first::n_parts]
        parts.append(np.sort(np.concatenate([of_rarer, commoner[first::n_parts]])))
    return parts


def _fit_term(
    part: RowSelection, signs: Floats, costs: Floats, others: Floats, seed: int
) -> Floats:
    """Return what to add to the weights `others`, so that they suit this part's rows too.

    `signs` holds each row's label as 1 or -1, and `costs` the weight of each row's loss.
    """
    from sklearn.svm import LinearSVC

    sizes = part.sizes + 1
    shortfalls = np.zeros(len(sizes))

    def folded_rows(some: slice) -> Sparse:
        """Return some rows, with a last column of ones, each divided by its shortfall.

        The shortfall is s in the module's formula. It is also stored in `shortfalls`.
        """
        ones = csr_array(np.ones((len(sizes[some]), 1)))
        rows = hstack([part[some].matrix(), ones], format="csr")
        shortfalls[some] = np.maximum(1 - signs[some] * (rows @ others), _LEAST_SHORTFALL)
        rows.data *= np.repeat(1 / shortfalls[some], sizes[some])
        return rows

    folded = stack_rows(map(folded_rows, row_slices(sizes)), int(sizes.sum()), np.float64)
    svm = LinearSVC(dual=True, fit_intercept=False, max_iter=_EPOCHS_PER_PART, random_state=seed)
    return np.asarray(svm.fit(folded, signs, sample_weight=costs * shortfalls**2).coef_[0])
