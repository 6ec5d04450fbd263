"""From a corpus's counts to the one matrix of features that a learner reads.

A *block* is one set of features, such as word n-grams, with its own vocabulary and weighting.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ..basics.types import Floats, Ints, Sparse
from .slices import document_frequency, index_slices, row_sizes, row_slices, stack_rows
from .weighting import Block


class FittedBlock(NamedTuple):
    """A block that was fitted on the training rows, with the counts that it reads.

    `counts` has a row for every text of the corpus and a column for every n-gram that was counted.
    `columns` lists the columns whose n-grams the block kept in its vocabulary.
    """

    block: Block
    counts: Sparse
    columns: Ints

    def counts_of(self, rows: Ints) -> Sparse:
        """Return the counts of these rows, with a column for each n-gram that the block kept."""
        return self.counts[rows][:, self.columns]

    def most_features(self, rows: Ints) -> Ints:
        """Return an upper bound on each row's number of non-zero features."""
        if self.block.weighting == "totals":
            return np.full(len(rows), self.block.width)
        return row_sizes(self.counts)[rows]


class Features(NamedTuple):
    """A matrix with a row for each text and a column for each feature of every block.

    The commonest features come first, so that the weights which a solver reads most stay in the
    processor's cache.

    - `places[i]` is the column of feature i, where features are numbered block after block.
    - `total_scales` has an entry for each column. It is 0 for an n-gram. For a feature that totals
      the hits of a word list, it is the factor by which the block multiplied that feature.
    """

    matrix: Sparse
    places: Ints
    total_scales: Floats


def weigh(fitted: Sequence[FittedBlock], rows: Ints) -> Features:
    """Turn these rows' counts into each block's features, and join those into one matrix."""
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
    """Return the features of these rows, with the blocks' columns side by side.

    With no block, the matrix has no columns.
    """
    no_features = csr_array((len(rows), 0))
    weighed = [csr_array(part.block.weigh(part.counts_of(rows))) for part in fitted]
    return hstack([no_features, *weighed], format="csr")
