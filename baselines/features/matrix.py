"""From a corpus's counts to the one matrix of features that a learner reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ..basics.types import Floats, Ints, Sparse
from .slices import document_frequency, index_slices, row_sizes, row_slices, stack_rows
from .weighting import Block


class FittedBlock(NamedTuple):
    """A block that training rows gave, the whole corpus's counts, and the columns that it keeps."""

    block: Block
    counts: Sparse
    columns: Ints

    def counts_of(self, rows: Ints) -> Sparse:
        """Return these rows by the block's vocabulary."""
        return self.counts[rows][:, self.columns]

    def most_features(self, rows: Ints) -> Ints:
        """Return for each row a number that its count of non-zero features cannot exceed."""
        if self.block.weighting == "totals":
            return np.full(len(rows), self.block.width)
        return row_sizes(self.counts)[rows]


class Features(NamedTuple):
    """Rows by the features of all the blocks, with the commonest features first.

    In that order, the weights that a solver reads most stay in the processor's cache. `places` has
    the column of each feature, in the blocks' own order. `total_scales` has for each column its
    block's scale if it is a total of hits, and otherwise 0.
    """

    matrix: Sparse
    places: Ints
    total_scales: Floats


def weigh(fitted: Sequence[FittedBlock], rows: Ints) -> Features:
    """Weigh these rows with each block, and set the blocks side by side."""
    sizes = np.zeros(len(rows), dtype=np.int64)
    for part in fitted:
        sizes += part.most_features(rows)
    slices = (_side_by_side(fitted, rows[some]) for some in row_slices(sizes))
    matrix = stack_rows(slices, int(sizes.sum()), np.float64)

    commonest_first = np.argsort(-document_frequency(matrix), kind="stable")
    places = np.empty(len(commonest_first), dtype=matrix.indices.dtype)
    places[commonest_first] = np.arange(len(places))
    for columns in index_slices(matrix):
        columns[:] = places.take(columns)
    matrix.has_sorted_indices = False

    blocks = [part.block for part in fitted]
    scales = [block.scale if block.weighting == "totals" else 0.0 for block in blocks]
    total_scales = np.repeat(scales, [block.width for block in blocks])
    return Features(matrix, places, total_scales[commonest_first])


def _side_by_side(fitted: Sequence[FittedBlock], rows: Ints) -> Sparse:
    """Return these rows by the features of every block. With no block there are no columns."""
    no_features = csr_array((len(rows), 0))
    weighed = [csr_array(part.block.weigh(part.counts_of(rows))) for part in fitted]
    return hstack([no_features, *weighed], format="csr")
