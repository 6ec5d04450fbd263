"""Work on a large sparse matrix a few rows at a time.

Each array operation makes a copy of what it reads. On a whole matrix those copies take gigabytes,
and on a slice of it they even stay in the processor's cache.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..basics.types import Floats, Ints, Sparse

_ENTRIES_PER_SLICE = 1_000_000


def sparse_rows(values: Any, columns: Ints, row_starts: Ints, n_columns: int) -> Sparse:
    """Build a CSR matrix from its `data`, `indices` and `indptr`, without checking them.

    Filling a copy of an empty matrix skips the constructor's checks, which take longer than
    counting a short text.
    """
    matrix = csr_array.__new__(csr_array)
    vars(matrix).update(_empty(len(row_starts) - 1, n_columns), data=values, indices=columns)
    matrix.indptr = row_starts.astype(columns.dtype, copy=False)
    return matrix


@lru_cache(maxsize=16)
def _empty(n_rows: int, n_columns: int) -> dict[str, Any]:
    return dict(vars(csr_array((n_rows, n_columns))))


def product(matrix: Sparse, dense: Floats) -> Floats:
    """Return `matrix @ dense`. For a single row, NumPy alone does that with less overhead."""
    if len(matrix.indptr) == 2:
        return np.asarray(matrix.data.dot(dense.take(matrix.indices, axis=0))[None])
    return np.asarray(matrix @ dense)


def first_columns(matrix: Sparse, n_columns: int) -> Sparse:
    """Return `matrix[:, :n_columns]`, with less overhead."""
    (kept,) = (matrix.indices < n_columns).nonzero()
    values, columns = matrix.data.take(kept), matrix.indices.take(kept)
    return sparse_rows(values, columns, kept.searchsorted(matrix.indptr), n_columns)


def row_sizes(matrix: Sparse) -> Ints:
    """Return how many entries each row stores."""
    return np.asarray(matrix.indptr[1:] - matrix.indptr[:-1])


def row_slices(sizes: Ints) -> list[slice]:
    """Return slices of consecutive rows, each with about `_ENTRIES_PER_SLICE` entries.

    `sizes` holds each row's number of stored entries. There is always at least one slice.
    """
    slice_of_row = np.cumsum(sizes, dtype=np.int64) // _ENTRIES_PER_SLICE
    starts_of_later_slices = np.flatnonzero(np.diff(slice_of_row)) + 1
    edges = [0, *starts_of_later_slices.tolist(), len(sizes)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def index_slices(matrix: Sparse, rows: Ints | None = None) -> Iterator[Ints]:
    """Yield the column numbers of the entries in these rows, or in all, a slice at a time.

    Without `rows` they are views, so changing them changes the matrix.
    """
    if rows is None:
        for start in range(0, matrix.nnz, _ENTRIES_PER_SLICE):
            yield matrix.indices[start : start + _ENTRIES_PER_SLICE]
    else:
        for some in row_slices(row_sizes(matrix)[rows]):
            yield matrix[rows[some]].indices


def document_frequency(counts: Sparse, rows: Ints | None = None) -> Ints:
    """Return, for each column, how many of the `rows` have an entry in it. None is all rows."""
    frequency = np.zeros(counts.shape[1], dtype=np.int64)
    for columns in index_slices(counts, rows):
        frequency += np.bincount(columns, minlength=len(frequency))
    return frequency


def stack_rows(slices: Iterable[Sparse], most_entries: int, dtype: type[np.generic]) -> Sparse:
    """Put slices one below another, as `vstack` does, but without holding them all at once.

    `most_entries` is an upper bound on their stored entries in all. It may be far too high, since
    memory that is never written to is not really taken.
    """
    values = np.empty(most_entries, dtype)
    columns = np.empty(most_entries, np.int32)
    sizes = []
    filled = width = 0
    for rows in slices:
        values[filled : filled + rows.nnz] = rows.data
        columns[filled : filled + rows.nnz] = rows.indices
        sizes.append(row_sizes(rows))
        filled += rows.nnz
        width = rows.shape[1]
    row_starts = np.append(0, np.cumsum(np.concatenate(sizes), dtype=np.int64))
    if filled < 2**31:
        # Otherwise SciPy widens the columns to match, and liblinear refuses those.
        row_starts = row_starts.astype(np.int32)
    shape = (len(row_starts) - 1, width)
    return csr_array((values[:filled], columns[:filled], row_starts), shape=shape)
