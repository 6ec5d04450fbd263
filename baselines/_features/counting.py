"""What can be counted in a corpus. Each is counted once, and shared by all recipes."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .._base.arrays import Mask, Sparse
from .._data import Lexicon
from .corpus import Corpus
from .letters import lengths_in_letters
from .lexicon import TermGroups, term_groups, term_unit
from .ngrams import Unit, Vocabulary


@dataclass(frozen=True)
class Counts:
    """How often each text holds each n-gram of a vocabulary.

    Where the n-grams are listed terms, `groups` is terms by groups: true where a group holds one.
    """

    vocabulary: Vocabulary
    matrix: Sparse
    groups: Mask | None = None

    def only(self, is_kept: Mask) -> "Counts":
        """Keep the n-grams that the mask marks."""
        kept = np.flatnonzero(is_kept)
        return Counts(self.vocabulary.select(kept), self.matrix[:, kept])


@dataclass(frozen=True)
class Ngrams:
    """Every n-gram that at least `min_df` training texts hold."""

    unit: Unit
    shortest: int
    longest: int
    min_df: int = 2
    is_lexicon = False

    def __str__(self) -> str:
        unit = "character" if self.unit == "char" else "word"
        sizes = str(self.shortest)
        if self.longest != self.shortest:
            sizes += f"–{self.longest}"
        if self.min_df > 1:
            return f"{unit} {sizes}-grams found in at least {self.min_df} training texts"
        return f"{unit} {sizes}-grams"

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count a whole corpus; a fold then keeps the columns that its own rows support."""
        # What is too rare in the corpus is too rare in every part of it.
        vocabulary, matrix = Vocabulary.learn(
            corpus, self.unit, self.shortest, self.longest, min_count=self.min_df
        )
        return Counts(vocabulary, matrix)


@dataclass(frozen=True)
class BareCharacters:
    """Character n-grams without accents and user names, up to `longest` letters; see letters.py."""

    longest: int
    min_df = 2
    is_lexicon = False

    def __str__(self) -> str:
        return (
            f"{Ngrams('char', 1, self.longest, self.min_df)}, read without accents and user names, "
            "where a Hangul syllable or a Han character counts as two"
        )

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count a whole corpus; a fold then keeps the columns that its own rows support."""
        vocabulary, matrix = Vocabulary.learn(
            corpus, "char", 1, self.longest, min_count=self.min_df, is_bare=True
        )
        is_short = lengths_in_letters(vocabulary.grams) <= self.longest
        return Counts(vocabulary, matrix).only(is_short)


@dataclass(frozen=True)
class Terms:
    """The terms of the lexicon, with a group for each word list.

    `graded` adds the terms' inflections, and further groups for each list's strongest terms.
    """

    graded: bool = False
    min_df = 1
    is_lexicon = True

    def __str__(self) -> str:
        return "lexicon terms by strength" if self.graded else "lexicon terms"

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count every term, whether or not the corpus holds it."""
        groups = term_groups(lexicon, corpus.reader, graded=self.graded)
        unit = term_unit(corpus.reader)
        if unit == "piece" and not groups:
            # With no list to look for, cutting the words into pieces would be wasted work.
            unit = "word"
        return _count_groups(corpus, groups, unit)


@dataclass(frozen=True)
class Cues:
    """Small fixed groups of terms, each written with "|" between its members."""

    unit: Unit
    groups: tuple[str, ...]
    min_df = 1
    is_lexicon = False

    def __str__(self) -> str:
        return "a few fixed cues, such as pronouns"

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count every term of every group."""
        groups = {group: frozenset(group.split("|")) for group in self.groups}
        return _count_groups(corpus, groups, self.unit)


Countable: TypeAlias = Ngrams | BareCharacters | Terms | Cues


def _count_groups(corpus: Corpus, groups: TermGroups, unit: Unit) -> Counts:
    """Count the terms of all the groups, and record which group holds which."""
    terms = sorted(frozenset().union(*groups.values()))
    vocabulary = Vocabulary.of_terms(terms, unit)
    is_member = np.zeros((len(terms), len(groups)), dtype=bool)
    for column, group in enumerate(groups.values()):
        is_member[:, column] = [term in group for term in terms]
    return Counts(vocabulary, vocabulary.count(corpus).sorted_indices(), is_member)
