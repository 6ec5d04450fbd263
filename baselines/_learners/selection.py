"""The rows that one fit learns from, which are copied out of the features only if they are few."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Mask, Sparse
from .._features.slices import row_sizes
from .._features.tfidf import document_frequency

# Non-zero features: some 35,000 paragraphs or 100,000 tweets. The largest dataset has 5 million.
LARGE = 32_000_000


@dataclass(frozen=True)
class Selection:
    """Some rows of a matrix, in rising order, with each column times its factor, if any."""

    features: Sparse
    rows: Ints
    factors: Floats | None = None

    @classmethod
    def of(cls, features: Sparse, rows: Ints) -> "Selection":
        """Select rows. A small selection is copied out now, once for all the fits on it."""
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
        """Whether copies of it would take more than a gigabyte."""
        return bool(self.sizes.sum() > LARGE)

    def __getitem__(self, places: Ints | Mask | slice) -> "Selection":
        return replace(self, rows=self.rows[places])

    def scaled(self, factors: Floats) -> "Selection":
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
        return csr_matrix((values, rows.indices, rows.indptr), shape=rows.shape)

    @property
    def _is_whole(self) -> bool:
        return bool(len(self.rows) == self.features.shape[0])
