"""Vocabularies of character or word n-grams, and their counts in a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Literal, TypeAlias

import numpy as np

from .._base.arrays import Ints, Sparse
from .._base.pickling import Pickled
from .._text.tokenising import join_pieces
from .corpus import Corpus
from .slices import row_sizes, row_slices, stack_rows
from .trie import Hits, Trie, char_symbols, discover, gather, spell_chars
from .unchecked import no_counts

# Listed terms are spelled in pieces: words, or single letters of a script that has no spaces.
Unit: TypeAlias = Literal["char", "word", "piece"]
_FEW_CHUNKS = 100


@dataclass(frozen=True, eq=False)
class Vocabulary(Pickled):
    """One n-gram for each column of a count matrix.

    Each row of `grams` spells one n-gram in symbols, padded with zeros. A character's symbol is its
    code point plus one. For the other units, symbol i stands for `words[i - 1]`.

    With `is_bare`, characters are read without accents and user names; see letters.py.
    """

    unit: Unit
    grams: Ints
    words: Sequence[str] = ()
    is_bare: bool = False

    @classmethod
    def learn(
        cls,
        corpus: Corpus,
        unit: Unit,
        shortest: int,
        longest: int,
        *,
        min_count: int,
        is_bare: bool = False,
    ) -> tuple["Vocabulary", Sparse]:
        """Return the n-grams that occur at least `min_count` times, sorted, and their counts."""
        words = sorted(corpus.words.types) if unit == "word" else []
        symbols, lengths = _symbols(corpus, unit, _numbered(words), is_bare=is_bare)
        grams, hits = discover(symbols, shortest, longest)
        found = gather(hits, lengths, len(grams))
        # A chunk was searched once, however often it is used. For words, each text was searched.
        uses = np.bincount(corpus.chunks.ids) if unit == "char" else np.ones(len(lengths))
        kept = np.flatnonzero(uses @ found >= min_count)
        counts = found[:, kept]
        if unit == "char":
            counts = _compact_product(corpus.chunk_matrix, counts)
        else:
            counts.sum_duplicates()
        return cls(unit, grams, words, is_bare).select(kept), counts

    @classmethod
    def of_terms(cls, terms: Sequence[str], unit: Unit) -> "Vocabulary":
        """Return the vocabulary of these distinct terms, whose words are parted by spaces."""
        words = sorted({word for term in terms for word in term.split()}) if unit != "char" else []
        symbol_of = _numbered(words)
        if unit != "char":
            spellings = [[symbol_of[word] for word in term.split()] for term in terms]
        else:
            spellings = [char_symbols(term).tolist() for term in terms]
        longest = max(map(len, spellings), default=1)
        grams = np.zeros((len(terms), longest), dtype=np.int32)
        for gram, spelling in zip(grams, spellings, strict=True):
            gram[: len(spelling)] = spelling
        return cls(unit, grams, words)

    def __len__(self) -> int:
        return len(self.grams)

    def select(self, columns: Ints) -> "Vocabulary":
        """Keep only these columns, and only the words that they use."""
        grams = self.grams[columns]
        if self.unit == "char":
            return replace(self, grams=grams)
        # A word's new symbol is its rank among those used. The padding keeps the rank 0.
        is_used = np.zeros(len(self.words) + 1, dtype=bool)
        is_used[grams] = True
        is_used[0] = False
        words = [self.words[symbol - 1] for symbol in np.flatnonzero(is_used).tolist()]
        return Vocabulary(self.unit, np.cumsum(is_used, dtype=np.int32)[grams], words)

    def names(self) -> list[str]:
        """Return each column's n-gram as text."""
        if self.unit == "char":
            return spell_chars(self.grams)
        return [self._spell_words(gram) for gram in self.grams.tolist()]

    def _spell_words(self, gram: list[int]) -> str:
        words = [self.words[symbol - 1] for symbol in gram if symbol]
        return join_pieces(words) if self.unit == "piece" else " ".join(words)

    def sample(self, size: int = 2000) -> tuple[str, int]:
        """Return an even sample of the n-grams as one text, and how many each stands for."""
        step = len(self) // size + 1
        sampled = replace(self, grams=self.grams[::step])
        return "".join(sampled.names()), step

    def count(self, corpus: Corpus) -> Sparse:
        """Return texts by n-grams: how often each text holds each."""
        if not len(self):
            # With no word list, cutting Thai or Japanese into pieces would only cost time.
            return no_counts(corpus.n_texts, 0)
        symbols, lengths = _symbols(corpus, self.unit, self._symbol_of, is_bare=self.is_bare)
        has_row_per_chunk = self.unit == "char"
        if has_row_per_chunk and corpus.n_texts == 1 and len(corpus.chunks.ids) <= _FEW_CHUNKS:
            # Searching a repeated chunk again is quicker here than the product below.
            symbols = corpus.in_text_order(symbols, lengths)
            lengths, has_row_per_chunk = np.array([len(symbols)]), False
        hits = self._trie.find(symbols)
        if len(hits.starts) == 0:
            return no_counts(corpus.n_texts, len(self))
        found = gather(hits, lengths, len(self))
        if has_row_per_chunk:
            return corpus.chunk_matrix @ found
        found.sum_duplicates()
        return found

    def find(self, corpus: Corpus) -> Hits:
        """Return the occurrences, by their places among the corpus's chars, words or pieces."""
        symbols, lengths = _symbols(corpus, self.unit, self._symbol_of, is_bare=self.is_bare)
        if self.unit == "char":
            symbols = corpus.in_text_order(symbols, lengths)
        return self._trie.find(symbols)

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.grams)

    @cached_property
    def _symbol_of(self) -> dict[str, int]:
        return _numbered(self.words)


def _compact_product(texts_by_chunks: Sparse, chunks_by_ngrams: Sparse) -> Sparse:
    """Return texts by n-grams, with sorted columns, in the smallest integers that are safe."""
    hits_per_text = texts_by_chunks @ row_sizes(chunks_by_ngrams).astype(np.int64)
    # No n-gram occurs more often in a text than all of them together.
    dtype = np.min_scalar_type(hits_per_text.max(initial=0)).type
    slices = (
        (texts_by_chunks[some] @ chunks_by_ngrams).sorted_indices()
        for some in row_slices(hits_per_text)
    )
    return stack_rows(slices, int(hits_per_text.sum()), dtype)


def _numbered(words: Sequence[str]) -> dict[str, int]:
    """Give each word its symbol, counting from 1."""
    return {word: symbol for symbol, word in enumerate(words, start=1)}


def _symbols(
    corpus: Corpus, unit: Unit, symbol_of: dict[str, int], *, is_bare: bool
) -> tuple[Ints, Ints]:
    """Return the symbols to search for n-grams, and the length of each stretch of them.

    For characters a stretch is a distinct chunk, and for words a text. A word that `symbol_of`
    lacks becomes a zero, as does the end of a text.
    """
    if unit == "char":
        return corpus.bare_chunk_chars if is_bare else corpus.chunk_chars
    tokens = corpus.pieces if unit == "piece" else corpus.words
    ids, lengths = corpus.ended_words if tokens is corpus.words else tokens.with_end_marks()
    symbol_of_id = [*map(symbol_of.get, tokens.types, repeat(0)), 0]
    return np.array(symbol_of_id, dtype=np.int32).take(ids), lengths
