"""TF-IDF, as scikit-learn's TfidfVectorizer(sublinear_tf=True) computes it.

An n-gram that occurs `count` times in a text, and in `df` of the `n` training texts, weighs

    (1 + log(count)) * (1 + log((1 + n) / (1 + df)))

and each text's weights are then divided by their Euclidean length.

Dividing by the whole length makes one insult count for little in a long post. *Pivoted*
normalisation, after Singhal, Buckley and Mitra (1996), divides by something between a text's own
length and the typical one. Here that is

    length ** power * typical_length ** (1 - power)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from ..basics.pickling import Pickled
from ..basics.types import Floats, Ints, Sparse
from .ngrams import Countable, Counts, Vocabulary
from .slices import index_slices, row_sizes
from .trie import sparse_rows

Weighting: TypeAlias = Literal["counts", "tfidf", "totals"]
_UNSCALED = np.ones(1)


def document_frequency(counts: Sparse, rows: Ints | None = None) -> Ints:
    """Return how many of these rows, or of all the rows, hold each column."""
    frequency = np.zeros(counts.shape[1], dtype=np.int64)
    for columns in index_slices(counts, rows):
        frequency += np.bincount(columns, minlength=len(frequency))
    return frequency


def inverse_document_frequency(frequency: Ints, n_texts: int) -> Floats:
    """Return the IDF, smoothed as if one more text held every n-gram."""
    return np.asarray(np.log((1 + n_texts) / (1 + frequency)) + 1)


def typical_length(frequency: Ints, idf: Floats, n_texts: int) -> float:
    """Return the root mean square length of the texts' weights, if each n-gram counted once.

    With no n-grams it is 1, as the length of an empty row is.
    """
    return float(np.sqrt((frequency * idf**2).sum() / n_texts)) if len(idf) else 1.0


def tfidf(counts: Sparse, idf: Floats) -> tuple[Floats, Floats]:
    """Return the weight of each stored count, and the Euclidean length of each row of weights.

    The caller divides by the lengths. An empty row is given the length 1.
    """
    weights = idf.take(counts.indices)
    (repeated,) = (counts.data > 1).nonzero()
    weights[repeated] *= 1 + np.log(counts.data[repeated], dtype=np.float64)
    lengths = np.ones(counts.shape[0])
    (filled_rows,) = row_sizes(counts).nonzero()
    sums_of_squares = np.add.reduceat(weights * weights, counts.indptr[filled_rows])
    lengths[filled_rows] = np.sqrt(sums_of_squares)
    return weights, lengths


@dataclass(frozen=True, eq=False)
class Block(Pickled):
    """A vocabulary, and the rule that turns its counts into features.

    The weighting is one of:

    - "counts": each count times `scale`. `table` is not used.
    - "tfidf": sublinear TF-IDF, times `scale` and divided by the row's length to the power
      `length_power`. `table` is the IDF.
    - "totals": one feature for each group of terms, which is `scale` times the log of one plus
      the group's hits. `table` is terms by groups, and true where a group holds a term.
    """

    vocabulary: Vocabulary
    weighting: Weighting
    table: Any
    scale: float
    is_lexicon: bool
    length_power: float = 1.0

    @property
    def width(self) -> int:
        """The number of features."""
        if self.weighting == "totals":
            return int(self.table.shape[1])
        return len(self.vocabulary)

    def weigh(self, counts: Sparse, hit_scales: Floats = _UNSCALED) -> Sparse:
        """Turn counts of the vocabulary into features. Totals take each row's `hit_scales`."""
        if self.weighting == "totals":
            return csr_matrix(self._totals(counts, hit_scales))
        values, row_scales = self._values_and_row_scales(counts)
        values *= np.repeat(row_scales, np.diff(counts.indptr))
        return csr_matrix((values, counts.indices, counts.indptr), shape=counts.shape)

    def score(self, counts: Sparse, weights: Floats, hit_scales: Floats) -> Floats:
        """Return `weigh(counts) @ weights`, scaling the product instead of every entry."""
        if counts.nnz == 0:
            return np.zeros((counts.shape[0], weights.shape[1]))
        if self.weighting == "totals":
            return np.asarray(self._totals(counts, hit_scales) @ weights)
        values, row_scales = self._values_and_row_scales(counts)
        unscaled = sparse_rows(values, counts.indices, counts.indptr, counts.shape[1])
        return np.asarray(unscaled @ weights * row_scales[:, None])

    def _totals(self, counts: Sparse, hit_scales: Floats) -> Floats:
        """Return texts by groups: the features of a "totals" block."""
        hits_per_group = counts @ self._terms_by_groups * hit_scales[:, None]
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
        return values, self.scale / lengths**self.length_power


@dataclass(frozen=True)
class BlockPlan:
    """A block as a recipe states it, before any training: what to count and how to weigh it.

    A `length_power` under 1 pivots TF-IDF: a typical training text still gets the length `scale`,
    but a longer text gets more.
    """

    counted: Countable
    weighting: Weighting = "tfidf"
    scale: float = 1.0
    length_power: float = 1.0

    def fit(self, counts: Counts, rows: Ints | None = None) -> tuple[Block, Ints]:
        """Return the block that these rows give, or all rows, and the columns that it keeps."""
        is_lexicon = self.counted.is_lexicon
        if self.weighting == "totals":
            # A fixed list: terms that training never met still count later.
            columns: Ints = np.arange(len(counts.vocabulary))
            vocabulary = counts.vocabulary.select(columns)
            return Block(vocabulary, "totals", counts.groups, self.scale, is_lexicon), columns
        n_texts = counts.matrix.shape[0] if rows is None else len(rows)
        frequency = document_frequency(counts.matrix, rows)
        columns = np.flatnonzero(frequency >= self.counted.min_df)
        idf = inverse_document_frequency(frequency[columns], n_texts)
        pivot = typical_length(frequency[columns], idf, n_texts)
        scale = self.scale / pivot ** (1 - self.length_power)
        vocabulary = counts.vocabulary.select(columns)
        return Block(vocabulary, self.weighting, idf, scale, is_lexicon, self.length_power), columns
