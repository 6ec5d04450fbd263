"""TF-IDF, as scikit-learn's TfidfVectorizer(sublinear_tf=True) computes it.

An n-gram that occurs `count` times in a text, and in `df` of the `n` training texts, weighs

    (1 + log(count)) * (1 + log((1 + n) / (1 + df)))

and each text's weights are then divided by their Euclidean length.

Dividing by the whole length makes one insult count for little in a long post. *Pivoted*
normalisation, after Singhal, Buckley and Mitra (1996), divides by something between a text's own
length and the typical one. Here that is

    length ** power * typical_length ** (1 - power)
"""

import numpy as np

from .._base.arrays import Floats, Ints, Sparse
from .slices import index_slices, row_sizes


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
