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
from .trie import Hits, Trie, char_symbols, discover, gather, spell_chars

# Listed terms are spelled in pieces: words, or single letters of a script that has no spaces.
Unit: TypeAlias = Literal["char", "word", "piece"]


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
        cls, corpus: Corpus, unit: Unit, shortest: int, longest: int, *, is_bare: bool = False
    ) -> tuple["Vocabulary", Sparse]:
        """Return all the n-grams of a corpus, in sorted order, and their counts."""
        words = sorted(corpus.words.types) if unit == "word" else []
        symbols, lengths = _symbols(corpus, unit, _numbered(words), is_bare=is_bare)
        grams, hits = discover(symbols, shortest, longest)
        vocabulary = cls(unit, grams, words, is_bare)
        return vocabulary, vocabulary._tally(corpus, hits, lengths)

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
        used_symbols = np.union1d(grams, [0])
        words = [self.words[symbol - 1] for symbol in used_symbols[1:]]
        return Vocabulary(self.unit, np.searchsorted(used_symbols, grams).astype(np.int32), words)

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
        symbols, lengths = _symbols(corpus, self.unit, self._symbol_of, is_bare=self.is_bare)
        return self._tally(corpus, self._trie.find(symbols), lengths)

    def find(self, corpus: Corpus) -> Hits:
        """Return the occurrences, by their places among the corpus's chars, words or pieces."""
        symbols, lengths = _symbols(corpus, self.unit, self._symbol_of, is_bare=self.is_bare)
        if self.unit == "char":
            symbols = corpus.in_text_order(symbols, lengths)
        return self._trie.find(symbols)

    def _tally(self, corpus: Corpus, hits: Hits, lengths: Ints) -> Sparse:
        """Add up the occurrences into a matrix of texts by n-grams."""
        found = gather(hits, lengths, len(self))
        if self.unit == "char":
            # Characters were searched once for each distinct chunk, so `found` has a row for each.
            return corpus.chunk_matrix @ found
        found.sum_duplicates()
        return found

    @cached_property
    def _trie(self) -> Trie:
        return Trie(self.grams)

    @cached_property
    def _symbol_of(self) -> dict[str, int]:
        return _numbered(self.words)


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
    ids, lengths = tokens.with_end_marks()
    symbol_of_id = [*map(symbol_of.get, tokens.types, repeat(0)), 0]
    return np.array(symbol_of_id, dtype=np.int32).take(ids), lengths
