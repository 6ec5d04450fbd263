"""Vocabularies of character or word n-grams, and their counts in a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any, Literal, TypeAlias

import numpy as np

from .._base.arrays import Ints, Sparse
from .._base.pickling import Pickled
from .corpus import Corpus
from .trie import Hits, Trie, char_symbols, discover, gather, spell_chars

Unit: TypeAlias = Literal["char", "word"]


@dataclass(frozen=True, eq=False)
class Vocabulary(Pickled):
    """One n-gram for each column of a count matrix.

    For the unit "word", symbol i stands for `words[i - 1]`.
    """

    unit: Unit
    grams: Ints
    words: Sequence[str] = ()

    @classmethod
    def learn(
        cls, corpus: Corpus, unit: Unit, shortest: int, longest: int
    ) -> tuple["Vocabulary", Sparse]:
        """Return all the n-grams of a corpus, in sorted order, and their counts."""
        words = sorted(corpus.words.types) if unit == "word" else []
        symbols, lengths = _symbols(corpus, unit, _numbered(words))
        grams, hits = discover(symbols, shortest, longest)
        vocabulary = cls(unit, grams, words)
        return vocabulary, vocabulary._tally(corpus, hits, lengths)

    @classmethod
    def of_terms(cls, terms: Sequence[str], unit: Unit) -> "Vocabulary":
        """Return the vocabulary of these distinct terms, whose words are parted by spaces."""
        words = sorted({word for term in terms for word in term.split()}) if unit == "word" else []
        symbol_of = _numbered(words)
        rows = [
            [symbol_of[word] for word in term.split()] if words else char_symbols(term).tolist()
            for term in terms
        ]
        grams = np.zeros((len(rows), max(map(len, rows), default=1)), dtype=np.int32)
        for gram, row in zip(grams, rows, strict=True):
            gram[: len(row)] = row
        return cls(unit, grams, words)

    def __len__(self) -> int:
        return len(self.grams)

    def select(self, columns: Ints) -> "Vocabulary":
        """Keep only these columns, and only the words that they use."""
        grams = self.grams[columns]
        if self.unit == "char":
            return Vocabulary("char", grams)
        used = np.union1d(grams, [0])
        words = [self.words[symbol - 1] for symbol in used[1:]]
        return Vocabulary("word", np.searchsorted(used, grams).astype(np.int32), words)

    def names(self) -> list[str]:
        """Return each column's n-gram as text."""
        if self.unit == "char":
            return spell_chars(self.grams)
        return [" ".join(self.words[s - 1] for s in gram if s) for gram in self.grams.tolist()]

    def sample(self, size: int = 2000) -> tuple[str, int]:
        """Return an even sample of the n-grams as one text, and how many each stands for."""
        every = len(self) // size + 1
        return "".join(replace(self, grams=self.grams[::every]).names()), every

    def count(self, corpus: Corpus) -> Sparse:
        """Return texts by n-grams."""
        symbols, lengths = _symbols(corpus, self.unit, self._symbol_of)
        return self._tally(corpus, self._trie.find(symbols), lengths)

    def find(self, corpus: Corpus) -> Hits:
        """Return the occurrences, by their places among the corpus's `chars` or `words`."""
        if self.unit == "char":
            return self._trie.find(corpus.chars)
        return self._trie.find(_symbols(corpus, "word", self._symbol_of)[0])

    def _tally(self, corpus: Corpus, hits: Hits, lengths: Ints) -> Sparse:
        found = gather(hits, lengths, len(self))
        if self.unit == "char":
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
    return {word: symbol for symbol, word in enumerate(words, start=1)}


def _symbols(corpus: Corpus, unit: Unit, symbol_of: dict[Any, int]) -> tuple[Ints, Ints]:
    """Return the symbols of each distinct chunk or of each text, and how many each has."""
    if unit == "char":
        return corpus.chunk_chars
    types, (ids, lengths) = corpus.words.types, corpus.ended_words
    known = np.fromiter(map(symbol_of.get, [*types, None], repeat(0)), np.int32, len(types) + 1)
    return known.take(ids), lengths
