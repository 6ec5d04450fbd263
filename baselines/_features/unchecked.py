"""Sparse matrices from arrays that are known to be sound.

SciPy checks the arrays of every new matrix. For one short text, those checks would take longer
than finding and weighing its n-grams.
"""

from copy import copy
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Sparse

_FEW_ROWS = 100


def sparse_rows(values: Floats | Ints, columns: Ints, row_starts: Ints, n_columns: int) -> Sparse:
    """Return `csr_matrix((values, columns, row_starts))`, sooner if it is small."""
    shape = (len(row_starts) - 1, n_columns)
    if shape[0] > _FEW_ROWS:
        return csr_matrix((values, columns, row_starts), shape=shape)
    matrix = copy(_empty(shape))
    matrix.data = values
    matrix.indices = columns.astype(np.int32, copy=False)
    matrix.indptr = row_starts.astype(np.int32, copy=False)
    return matrix


def no_counts(n_rows: int, n_columns: int) -> Sparse:
    """Return a matrix of zeros."""
    nothing = np.zeros(0, dtype=np.int32)
    return sparse_rows(nothing, nothing, np.zeros(n_rows + 1, dtype=np.int32), n_columns)


@lru_cache(maxsize=1024)
def _empty(shape: tuple[int, int]) -> Sparse:
    return csr_matrix(shape)
