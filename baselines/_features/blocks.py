"""Blocks of features: a vocabulary, and a weighting learned from training rows alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Sparse
from .._base.pickling import Pickled
from .counting import Countable, Counts
from .ngrams import Vocabulary
from .tfidf import document_frequency, inverse_document_frequency, tfidf

Weighting: TypeAlias = Literal["counts", "tfidf", "totals"]


@dataclass(frozen=True, eq=False)
class Block(Pickled):
    """A vocabulary, and the rule that turns its counts into features.

    The weighting is one of:

    - "counts": each count times `scale`. `table` is not used.
    - "tfidf": sublinear TF-IDF, with each row scaled to the length `scale`. `table` is the IDF.
    - "totals": one feature for each group of terms, which is `scale` times the log of one plus
      the group's hits. `table` is terms by groups, and true where a group holds a term.
    """

    vocabulary: Vocabulary
    weighting: Weighting
    table: Any
    scale: float
    is_lexicon: bool

    @property
    def width(self) -> int:
        """The number of features."""
        if self.weighting == "totals":
            return int(self.table.shape[1])
        return len(self.vocabulary)

    def weigh(self, counts: Sparse) -> Sparse:
        """Turn counts of the vocabulary into features."""
        if self.weighting == "totals":
            return csr_matrix(self._totals(counts))
        values, row_scales = self._values_and_row_scales(counts)
        values *= np.repeat(row_scales, np.diff(counts.indptr))
        return csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)

    def score(self, counts: Sparse, weights: Floats) -> Floats:
        """Return `weigh(counts) @ weights`, scaling the product instead of every entry."""
        if self.weighting == "totals":
            return np.asarray(self._totals(counts) @ weights)
        values, row_scales = self._values_and_row_scales(counts)
        unscaled = csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)
        return np.asarray(unscaled @ weights * row_scales[:, None])

    def _totals(self, counts: Sparse) -> Floats:
        """Return texts by groups: the features of a "totals" block."""
        hits_per_group = counts @ self._terms_by_groups
        return np.asarray(self.scale * np.log1p(hits_per_group))

    @cached_property
    def _terms_by_groups(self) -> Floats:
        return np.asarray(self.table, dtype=np.float64)

    def _values_and_row_scales(self, counts: Sparse) -> tuple[Floats, Floats]:
        """Return a value for each stored count, and a factor for each row.

        A feature is its value times its row's factor.
        """
        if self.weighting == "counts":
            return counts.data.astype(np.float64), np.full(counts.shape[0], self.scale)
        values, lengths = tfidf(counts, self.table)
        return values, self.scale / lengths


@dataclass(frozen=True)
class BlockPlan:
    """A block as a recipe states it, before any training: what to count and how to weigh it."""

    counted: Countable
    weighting: Weighting = "tfidf"
    scale: float = 1.0

    def fit(self, counts: Counts) -> tuple[Block, Ints]:
        """Return the block that these training counts give, and the columns that it keeps."""
        if self.weighting == "totals":
            # A fixed list: terms that training never met still count later.
            columns: Ints = np.arange(len(counts.vocabulary))
            table: Any = counts.groups
        else:
            frequency = document_frequency(counts.matrix)
            columns = np.flatnonzero(frequency >= self.counted.min_df)
            table = inverse_document_frequency(frequency[columns], counts.matrix.shape[0])
        vocabulary = counts.vocabulary.select(columns)
        block = Block(vocabulary, self.weighting, table, self.scale, self.counted.is_lexicon)
        return block, columns
