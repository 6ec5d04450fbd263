"""CharNgrams, for your own scikit-learn pipelines, and what it shares with the classifier."""

import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..basics.errors import MAX_TEXT_CHARS, InputError
from ..basics.types import Ints, Labels, Sparse
from .corpus import Tokens, padded_chars
from .trie import Trie, char_symbols, discover, gather, spell_chars

_WHITESPACE_RUN = re.compile(r"\s\s+")


class TextEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose input is one column of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def as_texts(texts: Any) -> list[str]:
    """Take texts from a list, array, Series or one-column table; a missing one is empty."""
    if isinstance(texts, str | bytes):
        raise InputError("expected a list of texts, not one string: write [text]")
    if hasattr(texts, "to_pandas"):
        texts = texts.to_pandas()
    if getattr(texts, "ndim", 1) != 1:
        if texts.shape[1:] != (1,):
            raise InputError(f"expected one column of texts, not the shape {texts.shape}")
        texts = pd.DataFrame(texts).iloc[:, 0]
    return [_as_text(cell, row) for row, cell in enumerate(texts)]


def _as_text(cell: Any, row: int) -> str:
    """Return a cell's text, or "" for a missing one. Refuse other types, and too long a text."""
    if isinstance(cell, str):
        if len(cell) > MAX_TEXT_CHARS:
            raise InputError(f"text {row} is longer than {MAX_TEXT_CHARS:,} characters")
        return cell
    # For a list, `isna` gives an array.
    if pd.isna(cell) is True:
        return ""
    raise InputError(f"text {row} is of type {type(cell).__name__}, not a string")


# Like CountVectorizer it ignores `transform_output`, since a DataFrame cannot be sparse.
class CharNgrams(TransformerMixin, TextEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Character n-gram counts, equal to `CountVectorizer`'s and in its column order.

    Parameters
    ----------
    analyzer : "char_wb" or "char"
        "char_wb" counts inside words, each padded with a space.
    ngram_range : (shortest, longest)
    lowercase : bool

    Examples
    --------
    `transform` returns a sparse matrix of integers, of shape (n_texts, n_ngrams).

    >>> counter = CharNgrams("char", (1, 2)).fit(["aba"])
    >>> counter.get_feature_names_out().tolist()
    ['a', 'ab', 'b', 'ba']
    >>> counter.transform(["abab"]).toarray().tolist()
    [[2, 2, 2, 1]]
    """

    # What a pickle names, so that the class is free to move.
    __module__ = "baselines.features"

    def __init__(
        self,
        analyzer: str = "char_wb",
        ngram_range: tuple[int, int] = (2, 5),
        *,
        lowercase: bool = True,
    ) -> None:
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.lowercase = lowercase

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> csr_matrix:
        """Learn the vocabulary and count it in one pass."""
        shortest, longest = self.ngram_range
        if self.analyzer not in ("char", "char_wb"):
            raise InputError(f"analyzer must be 'char' or 'char_wb', not {self.analyzer!r}")
        if not 1 <= shortest <= longest:
            raise InputError(f"ngram_range must rise from at least 1, not {self.ngram_range}")
        symbols, lengths, words = self._symbols(X)
        grams, hits = discover(symbols, shortest, longest)
        if not len(grams):
            raise InputError("empty vocabulary: the texts hold no n-gram of these lengths")
        self._grams = grams
        self._trie: Trie | None = None
        self._vocabulary: dict[str, int] | None = None
        return _per_text(gather(hits, lengths, len(grams)), words)

    def transform(self, X: Iterable[str]) -> csr_matrix:
        """Count the learned n-grams."""
        check_is_fitted(self, "_grams")
        if self._trie is None:
            self._trie = Trie(self._grams)
        symbols, lengths, words = self._symbols(X)
        hits = self._trie.find(symbols)
        return _per_text(gather(hits, lengths, len(self._grams)), words)

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        """Return the n-gram of each column."""
        check_is_fitted(self, "_grams")
        names = spell_chars(self._grams)
        if self.analyzer == "char_wb":
            # A very short word was padded with more spaces than CountVectorizer shows.
            names = [name.rstrip(" ") + " " if name.endswith("  ") else name for name in names]
        return np.array(names, dtype=object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each n-gram's column."""
        check_is_fitted(self, "_grams")
        if self._vocabulary is None:
            names = self.get_feature_names_out()
            self._vocabulary = {name: column for column, name in enumerate(names)}
        return self._vocabulary

    def __getstate__(self) -> dict[str, Any]:
        """Leave out of a pickle what can be rebuilt from the n-grams."""
        state = dict(super().__getstate__())
        if "_grams" in state:
            state.update(_trie=None, _vocabulary=None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_trie": None} if "_trie" in state else state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_grams")

    def _symbols(self, X: Iterable[str]) -> tuple[Ints, Ints, Tokens | None]:
        """Return the characters as one array of integers, its stretches' lengths, and the words.

        A *stretch* is a part of the array that no n-gram may leave. For "char" it is a text, and
        the words are None. For "char_wb" it is a distinct word, and the returned `Tokens` say which
        text holds which words.
        """
        texts = as_texts(X)
        if self.lowercase:
            texts = [text.lower() for text in texts]
        if self.analyzer == "char":
            texts = [_WHITESPACE_RUN.sub(" ", text) for text in texts]
            lengths: Ints = np.array([len(text) + 1 for text in texts], dtype=np.int64)
            symbols = char_symbols("\n".join([*texts, ""]))
            symbols[np.cumsum(lengths) - 1] = 0
            return symbols, lengths, None
        words = Tokens.number(map(str.split, texts))
        # CountVectorizer counts a word that is shorter than the shortest n-gram once, whole.
        symbols, lengths = padded_chars(words.types, at_least=self.ngram_range[0])
        return symbols, lengths, words


def _per_text(found: Sparse, words: Tokens | None) -> csr_matrix:
    """Return n-gram counts with a row for each text.

    If `words` is None, `found` has those rows already. Otherwise it has a row for each distinct
    word, and the rows of each text's words are added up.
    """
    counts = found if words is None else words.matrix() @ found
    counts.data = counts.data.astype(np.int64)
    return csr_matrix(counts)
