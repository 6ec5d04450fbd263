"""A linear SVM on a large table, fitted on a part of the rows at a time.

liblinear makes its own copy of all that it is given, at 16 bytes for each non-zero feature. So a
large table is dealt into parts. The weights are a sum with one term for each part, and each term
is fitted in turn while the others stay fixed. This is block coordinate descent on the SVM's dual.

liblinear cannot be told about the other terms, so they are folded into the rows. Suppose that they
leave the row x, whose label y is 1 or -1, short of the margin by s. Its loss under a term v is

    max(0, s - y v.x) ** 2   =   s ** 2  *  max(0, 1 - y v.(x / s)) ** 2

which is the usual loss of the row x / s, with the sample weight s ** 2.
"""

import numpy as np
from scipy.sparse import csr_matrix, hstack

from .._base.arrays import Floats, Ints, Mask, Sparse
from .._features.slices import row_slices, stack_rows
from .selection import Selection

_PARTS = 8
_RARE_SHARE = 0.05
_PASSES = 2
_EPOCHS_PER_PART = 3
# The formula needs s > 0. A row that is past the margin is only asked not to fall back.
_LEAST_SHORTFALL = 0.01


def fit_in_parts(
    selection: Selection, positive: Mask, costs: Floats, seed: int
) -> tuple[Floats, float]:
    """Return the weights and the intercept. `costs` is C for each row, times its class's weight."""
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


def _fit_term(part: Selection, signs: Floats, costs: Floats, others: Floats, seed: int) -> Floats:
    """Return what to add to the weights `others`, so that they suit this part's rows too."""
    from sklearn.svm import LinearSVC

    sizes = part.sizes + 1
    shortfalls = np.zeros(len(sizes))

    def folded_rows(some: slice) -> Sparse:
        """Return some rows, with a last column of ones, divided by their shortfalls."""
        ones = csr_matrix(np.ones((len(sizes[some]), 1)))
        rows = hstack([part[some].matrix(), ones], format="csr")
        shortfalls[some] = np.maximum(1 - signs[some] * (rows @ others), _LEAST_SHORTFALL)
        rows.data *= np.repeat(1 / shortfalls[some], sizes[some])
        return rows

    folded = stack_rows(map(folded_rows, row_slices(sizes)), int(sizes.sum()), np.float64)
    svm = LinearSVC(dual=True, fit_intercept=False, max_iter=_EPOCHS_PER_PART, random_state=seed)
    return np.asarray(svm.fit(folded, signs, sample_weight=costs * shortfalls**2).coef_[0])
