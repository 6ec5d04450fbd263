"""From counts to features: TF-IDF for n-grams, and totals for word lists.

TF-IDF is as scikit-learn's TfidfVectorizer(sublinear_tf=True) computes it. An n-gram that occurs
`count` times in a text, and in `df` of the `n` training texts, weighs

    (1 + log(count)) * (1 + log((1 + n) / (1 + df)))

and each text's weights are then divided by their Euclidean length. That makes one insult count for
little in a long post. *Pivoted* normalisation, after Singhal, Buckley and Mitra (1996), divides by
something between a text's own length and the typical one:

    length ** power * typical_length ** (1 - power)

A word list gives one feature instead: the log of one plus the number of its terms in the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..basics.types import Floats, Ints, Sparse
from .ngrams import Countable, Counts, Vocabulary
from .slices import document_frequency, product, sparse_rows

Weighting: TypeAlias = Literal["counts", "tfidf", "totals"]


def inverse_document_frequency(frequency: Ints, n_texts: int) -> Floats:
    """Return the IDF, smoothed as if one more text held every n-gram."""
    return np.asarray(np.log((1 + n_texts) / (1 + frequency)) + 1)


def tfidf(counts: Sparse, idf: Floats, scale: float, length_power: float) -> Sparse:
    """Return the TF-IDF of `counts`, which has a row for each text and a column for each n-gram.

    Each row is divided by its Euclidean length to the `length_power`, and multiplied by `scale`.

    A sparse matrix stores only what is not zero. `data` holds those values, row after row,
    `indices` their columns, and `indptr` where each row starts.
    """
    weights = idf.take(counts.indices)
    (repeated,) = (counts.data > 1).nonzero()
    weights[repeated] *= 1 + np.log(counts.data[repeated], dtype=np.float64)

    row_sizes = counts.indptr[1:] - counts.indptr[:-1]
    (filled_rows,) = row_sizes.nonzero()
    # `reduceat` adds up the values of each row, and `repeat` gives each value its row's factor.
    lengths = np.sqrt(np.add.reduceat(weights * weights, counts.indptr[filled_rows]))
    weights *= (scale / np.maximum(lengths, 1e-15) ** length_power).repeat(row_sizes[filled_rows])
    return sparse_rows(weights, counts.indices, counts.indptr, len(idf))


def typical_length(frequency: Ints, idf: Floats, n_texts: int) -> float:
    """Return the root mean square of the Euclidean lengths of the texts' TF-IDF vectors.

    `frequency` is the number of texts that hold each n-gram. Repeats within a text are ignored.
    """
    return float(np.sqrt((frequency * idf**2).sum() / n_texts)) if len(idf) else 1.0


def log_totals(counts: Sparse, terms_by_lists: Floats, shrink: Floats | float) -> Floats:
    """Return log(1 + hits * shrink), with a row for each text and a column for each word list.

    `terms_by_lists[term, list]` is 1 if the list holds the term. `shrink` is from `hit_scales`.
    """
    return np.asarray(np.log1p(product(counts, terms_by_lists) * shrink))


def usual_length(lengths: Ints) -> int:
    """Return the length that 99% of the training texts keep within. A stray long one is ignored."""
    return int(np.quantile(lengths, 0.99, method="lower"))


def hit_scales(lengths: Ints, usual: int | None) -> Floats:
    """Return the factor for each text's totals of hits, in an array of shape (n_texts, 1).

    Totals grow without bound, so those of an unusually long text are scaled back to the `usual`
    length. Otherwise enough harmless words would be flagged.
    """
    return usual / np.maximum(lengths[:, None], usual) if usual else np.ones((len(lengths), 1))


@dataclass(frozen=True, eq=False)
class Block:
    """A vocabulary, and the rule that turns its counts into features. A model has a few blocks.

    That rule is `weighting`. Every feature is multiplied by `scale`. `table` depends on the rule:

    - For "tfidf", it holds each n-gram's IDF.
    - For "totals", it has a row for each term and a column for each word list. An entry is 1 if the
      list holds the term. `titles` names the lists.
    - For "counts", it is not used.
    """

    vocabulary: Vocabulary
    weighting: Weighting
    table: Floats
    scale: float
    is_lexicon: bool
    length_power: float = 1.0
    titles: Sequence[str] = ()

    @property
    def width(self) -> int:
        """The number of features."""
        return int(self.table.shape[1]) if self.weighting == "totals" else len(self.vocabulary)

    @property
    def kind(self) -> str:
        """The name that users see for this kind of feature, such as "words" or "lexicon"."""
        if self.weighting == "totals":
            return "lexicon totals" if self.is_lexicon else "cue totals"
        if self.is_lexicon:
            return "lexicon"
        return "characters" if self.vocabulary.unit == "char" else "words"

    def names(self) -> list[str]:
        """Return each feature's name. Older models have no titles, so their lists get numbers."""
        if self.weighting != "totals":
            return self.vocabulary.names()
        titles = self.titles or [f"list {number + 1}" for number in range(self.width)]
        return [f"total of {title}" for title in titles]

    def weigh(self, counts: Sparse, shrink: Floats | float = 1.0) -> Sparse | Floats:
        """Turn counts into features. `shrink` scales down the hits of a very long text."""
        if self.weighting == "totals":
            return self.scale * log_totals(counts, self.table, shrink)
        if self.weighting == "tfidf":
            return tfidf(counts, self.table, self.scale, self.length_power)
        return self.scale * counts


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

    def fit(self, counts: Counts, rows: Ints | None) -> tuple[Block, Ints]:
        """Fit a block on `rows` (None for all). Return it and the columns of `counts` it uses."""
        is_lexicon = self.counted.is_lexicon
        if self.weighting == "totals":
            # A fixed list: terms that training never met still count later.
            lists = np.asarray(counts.groups, dtype=np.float64)
            block = Block(
                counts.vocabulary, "totals", lists, self.scale, is_lexicon, titles=counts.titles
            )
            return block, np.arange(len(counts.vocabulary))

        n_texts = counts.matrix.shape[0] if rows is None else len(rows)
        frequency = document_frequency(counts.matrix, rows)
        columns = np.flatnonzero(frequency >= self.counted.min_df)
        idf = inverse_document_frequency(frequency[columns], n_texts)
        # The typical length is the same for every text, so it goes into the scale.
        pivot = typical_length(frequency[columns], idf, n_texts)
        scale = self.scale / pivot ** (1 - self.length_power)
        vocabulary = counts.vocabulary.select(columns)
        return Block(vocabulary, self.weighting, idf, scale, is_lexicon, self.length_power), columns
