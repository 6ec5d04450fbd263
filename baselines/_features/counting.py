"""What can be counted in a corpus. Each is counted once, and shared by all recipes."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .._base.arrays import Mask, Sparse
from .._data import Lexicon
from .corpus import Corpus
from .lexicon import TermGroups, term_groups
from .ngrams import Unit, Vocabulary
from .tfidf import document_frequency


@dataclass(frozen=True)
class Counts:
    """Texts by n-grams. For listed terms, `groups` says which columns each group holds."""

    vocabulary: Vocabulary
    matrix: Sparse
    groups: Mask | None = None


@dataclass(frozen=True)
class Ngrams:
    """Every n-gram that at least `min_df` training texts hold."""

    unit: Unit
    shortest: int
    longest: int
    min_df: int = 2
    is_lexicon = False

    def __str__(self) -> str:
        sizes = "–".join(map(str, dict.fromkeys([self.shortest, self.longest])))
        rare = f" found in at least {self.min_df} training texts" * (self.min_df > 1)
        return f"{'character' if self.unit == 'char' else 'word'} {sizes}-grams{rare}"

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count a whole corpus; a fold then keeps the columns that its own rows support."""
        vocabulary, matrix = Vocabulary.learn(corpus, self.unit, self.shortest, self.longest)
        # What is too rare in the corpus is too rare in every part of it.
        kept = np.flatnonzero(document_frequency(matrix) >= self.min_df)
        return Counts(vocabulary.select(kept), matrix[:, kept].sorted_indices())


@dataclass(frozen=True)
class Terms:
    """The terms of the lexicon."""

    graded: bool = False
    min_df = 1
    is_lexicon = True

    def __str__(self) -> str:
        return "lexicon terms" + " by strength" * self.graded

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count every term, whether or not the corpus holds it."""
        groups = term_groups(lexicon, corpus.language, graded=self.graded)
        return _count_groups(corpus, groups, "word" if corpus.language.is_spaced else "char")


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
        """Count every member."""
        groups = {group: frozenset(group.split("|")) for group in self.groups}
        return _count_groups(corpus, groups, self.unit)


Countable: TypeAlias = Ngrams | Terms | Cues


def _count_groups(corpus: Corpus, groups: TermGroups, unit: Unit) -> Counts:
    terms = sorted(frozenset().union(*groups.values()))
    vocabulary = Vocabulary.of_terms(terms, unit)
    members = np.array([[term in group for group in groups.values()] for term in terms], dtype=bool)
    matrix = vocabulary.count(corpus).sorted_indices()
    return Counts(vocabulary, matrix, members.reshape(len(terms), len(groups)))
