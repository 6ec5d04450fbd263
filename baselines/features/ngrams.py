"""Counting n-grams and listed terms. Each kind is counted once, and shared by all recipes.

N-grams are made of one *unit*: "char", "word" or "piece". A *piece* is a word, or one letter of a
script that has no spaces, such as Thai. For searching, each character, word or piece becomes a
positive integer, called its *symbol*. A *chunk* is a run of text between whitespace.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Literal, TypeAlias

import numpy as np

from ..basics.types import Ints, Lexicon, Mask, Sparse
from ..text.preprocessing import WORD_BREAK, Preprocessor
from ..text.rules import Step
from ..text.unspaced import comparable_pieces, join_pieces
from .corpus import Corpus, lengths_in_letters
from .slices import row_sizes, row_slices, stack_rows
from .trie import Hits, Trie, char_symbols, discover, gather, spell_chars

# Listed terms are spelled in pieces: words, or single letters of a script that has no spaces.
Unit: TypeAlias = Literal["char", "word", "piece"]

TermGroups: TypeAlias = Mapping[str, frozenset[str]]

_FEW_CHUNKS = 100
_SMALLEST_BAND = 25


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """One n-gram for each column of a count matrix.

    Each row of `grams` spells one n-gram in symbols, padded with zeros. A character's symbol is its
    code point plus one. For the other units, symbol i stands for `words[i - 1]`.

    With `is_bare`, characters are read without accents and user names.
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
        """Return the sorted vocabulary of the n-grams that occur at least `min_count` times.

        Also return their counts, with a row for each text and a column for each n-gram.
        """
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
        """Return a vocabulary of only the n-grams at `columns`, without any unused words."""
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
        """Return at most `size` evenly spaced n-grams, joined into one string, and the step.

        A step of 10 means that every tenth n-gram of the vocabulary was taken.
        """
        step = len(self) // size + 1
        sampled = replace(self, grams=self.grams[::step])
        return "".join(sampled.names()), step

    def count(self, corpus: Corpus) -> Sparse:
        """Return the counts, with a row for each text and a column for each n-gram."""
        return self.finder.count(corpus, self.unit)

    @cached_property
    def finder(self) -> "NgramFinder":
        """The `NgramFinder` that searches texts for this vocabulary's n-grams alone."""
        return NgramFinder([self])


class NgramFinder:
    """Searches texts once for the n-grams of several vocabularies.

    The vocabularies must all be of characters, or all of words or pieces. `count` returns one
    matrix for all of them, with `n_columns` columns. `columns[v][i]` is the column that counts
    n-gram i of vocabulary v.
    """

    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        self._is_bare = vocabularies[0].is_bare
        self._symbol_of = _numbered(dict.fromkeys(chain(*(one.words for one in vocabularies))))
        self._trie = Trie(*map(self._in_shared_symbols, vocabularies))
        self.n_columns = len(self._trie.columns)
        self.columns = np.split(self._trie.columns, np.cumsum([*map(len, vocabularies)])[:-1])

    def _in_shared_symbols(self, vocabulary: Vocabulary) -> Ints:
        if vocabulary.unit == "char":
            return vocabulary.grams
        return np.array([0, *map(self._symbol_of.get, vocabulary.words)]).take(vocabulary.grams)

    def count(self, corpus: Corpus, unit: Unit) -> Sparse:
        """Return the n-grams' counts, in a matrix of shape (n_texts, n_columns)."""
        symbols, lengths = _symbols(corpus, unit, self._symbol_of, is_bare=self._is_bare)
        if unit == "char" and corpus.n_texts == 1 and len(corpus.chunks.ids) <= _FEW_CHUNKS:
            # Searching a repeated chunk again is quicker here than the product below.
            symbols = corpus.in_text_order(symbols, lengths)
            return gather(self._trie.find(symbols), np.array([len(symbols)]), self.n_columns)
        found = gather(self._trie.find(symbols), lengths, self.n_columns)
        return corpus.chunk_matrix @ found if unit == "char" else found

    def find(self, corpus: Corpus, unit: Unit) -> Hits:
        """Return each occurrence of an n-gram in the corpus: its start, and its column.

        A start is a position in the corpus's symbols, so it counts characters, words or pieces,
        according to `unit`.
        """
        symbols, lengths = _symbols(corpus, unit, self._symbol_of, is_bare=self._is_bare)
        return self._trie.find(
            corpus.in_text_order(symbols, lengths) if unit == "char" else symbols
        )


def _compact_product(texts_by_chunks: Sparse, chunks_by_ngrams: Sparse) -> Sparse:
    """Multiply each text's counts of chunks by each chunk's counts of n-grams.

    The result has a row for each text and a column for each n-gram. Its column indices are sorted,
    and it uses the smallest integer type that cannot overflow.
    """
    hits_per_text = texts_by_chunks @ row_sizes(chunks_by_ngrams).astype(np.int64)
    # No n-gram occurs more often in a text than all of them together.
    dtype = np.min_scalar_type(hits_per_text.max(initial=0)).type
    slices = (
        (texts_by_chunks[some] @ chunks_by_ngrams).sorted_indices()
        for some in row_slices(hits_per_text)
    )
    return stack_rows(slices, int(hits_per_text.sum()), dtype)


def _numbered(words: Iterable[str]) -> dict[str, int]:
    """Number the words from 1, as in {"bad": 1, "dog": 2}. A word's number is its symbol."""
    return {word: symbol for symbol, word in enumerate(words, start=1)}


def _symbols(
    corpus: Corpus, unit: Unit, symbol_of: dict[str, int], *, is_bare: bool
) -> tuple[Ints, Ints]:
    """Return the corpus as one array of symbols, and the length of each stretch of that array.

    A *stretch* is a distinct chunk if the unit is "char", and otherwise a text. `symbol_of` maps
    words to symbols. A word that it lacks becomes a zero, which no n-gram crosses, and so does the
    end of a text. With `is_bare`, characters are read without accents and user names.
    """
    if unit == "char":
        return corpus.bare_chunk_chars if is_bare else corpus.chunk_chars
    tokens = corpus.pieces if unit == "piece" else corpus.words
    ids, lengths = tokens.with_end_marks()
    symbol_of_id = [*map(symbol_of.get, tokens.types, repeat(0)), 0]
    return np.array(symbol_of_id, dtype=np.int32).take(ids), lengths


def term_unit(preprocessor: Preprocessor) -> Unit:
    """Return the unit in which listed terms are spelled and looked for."""
    if not preprocessor.language.is_spaced:
        # jieba splits slang, so Chinese terms are matched on characters, never on words.
        return "char"
    return "piece" if Step.UNSPACED_SCRIPTS in preprocessor.rules else "word"


def term_groups(lexicon: Lexicon, preprocessor: Preprocessor, *, graded: bool) -> TermGroups:
    """Return the normalised terms of each word list, under the list's name.

    `graded` adds the terms' inflections. It also adds a group for the half of a list's terms that
    are rated most abusive, another for the top quarter, and so on, under names such as "insults ≥
    0.8". Going by rank works whatever scale the ratings use.
    """
    groups = {}
    for name, entries in lexicon.items():
        strengths = _strength_of_forms(entries, preprocessor, inflected=graded)
        groups[name] = frozenset(strengths)
        if not graded:
            continue
        for floor in _band_floors(list(entries.values())):
            band = (term for term, strength in strengths.items() if strength >= floor)
            groups[f"{name} ≥ {floor:g}"] = frozenset(band)
    return groups


def _strength_of_forms(
    entries: Mapping[str, float], preprocessor: Preprocessor, *, inflected: bool
) -> dict[str, float]:
    """Map the normalised form of each term of a word list to its strength (its rating).

    With `inflected`, forms such as the plural are added. If several terms give the same form, the
    greatest strength is kept.
    """
    strengths: dict[str, float] = {}
    for term, strength in entries.items():
        forms = [_normal_form(term, preprocessor)]
        if inflected:
            forms += preprocessor.language.inflect(forms[0])
        for form in forms:
            strengths[form] = max(strength, strengths.get(form, strength))
    strengths.pop("", None)
    return strengths


def _normal_form(term: str, preprocessor: Preprocessor) -> str:
    """Normalise a term as a text is normalised, with a space between its words or pieces."""
    normal = " ".join(preprocessor.normalise(term.split()))
    unit = term_unit(preprocessor)
    if unit == "char":
        return normal.replace(WORD_BREAK, "")
    words = preprocessor.tokenise(normal)
    if unit == "word":
        return " ".join(words)
    return " ".join(piece for word in words for piece in comparable_pieces(word))


def _band_floors(strengths: list[float]) -> list[float]:
    """Return the lowest strength in a word list's strongest half, its top quarter, and so on.

    A strength is a term's rating. The halving stops before a part has under `_SMALLEST_BAND` terms.
    """
    strongest_first = np.sort(strengths)[::-1]
    floors = set()
    size = len(strongest_first) // 2
    while size >= _SMALLEST_BAND:
        floors.add(float(strongest_first[size]))
        size //= 2
    # A band that reaches down to the weakest term would be the whole list again.
    return sorted(floor for floor in floors if floor > strongest_first[-1])


@dataclass(frozen=True)
class Counts:
    """How often each text holds each n-gram of a vocabulary.

    `matrix` has a row for each text and a column for each n-gram. If the n-grams are the terms of
    some groups, such as word lists, `groups[term, group]` is True where the group holds the term.
    `titles` has the groups' names.
    """

    vocabulary: Vocabulary
    matrix: Sparse
    groups: Mask | None = None
    titles: Sequence[str] = ()

    def only(self, is_kept: Mask) -> "Counts":
        """Keep the n-grams that the mask marks."""
        kept = np.flatnonzero(is_kept)
        return Counts(self.vocabulary.select(kept), self.matrix[:, kept])


@dataclass(frozen=True)
class Ngrams:
    """A choice of what to count: every n-gram that at least `min_df` training texts hold."""

    unit: Unit
    shortest: int
    longest: int
    min_df: int = 2
    is_lexicon = False

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count the n-grams of a whole corpus, once for all folds.

        Each fold later keeps only the n-grams that are in at least `min_df` of its training texts.
        """
        # What is too rare in the corpus is too rare in every part of it.
        vocabulary, matrix = Vocabulary.learn(
            corpus, self.unit, self.shortest, self.longest, min_count=self.min_df
        )
        return Counts(vocabulary, matrix)


@dataclass(frozen=True)
class BareCharacters:
    """A choice of what to count: character n-grams, read without accents and user names.

    An n-gram has from 1 to `longest` letters. A Han character or a Korean syllable counts as two.
    """

    longest: int
    min_df = 2
    is_lexicon = False

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count the character n-grams of a whole corpus, once for all folds.

        Each fold later keeps only the n-grams that are in at least `min_df` of its training texts.
        """
        vocabulary, matrix = Vocabulary.learn(
            corpus, "char", 1, self.longest, min_count=self.min_df, is_bare=True
        )
        is_short = lengths_in_letters(vocabulary.grams) <= self.longest
        return Counts(vocabulary, matrix).only(is_short)


@dataclass(frozen=True)
class Terms:
    """A choice of what to count: the terms of the lexicon, with a group for each word list.

    `graded` adds the terms' inflections, and further groups for each list's strongest terms.
    """

    graded: bool = False
    min_df = 1
    is_lexicon = True

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count the lexicon's terms in each text. A term that never occurs still gets a column."""
        groups = term_groups(lexicon, corpus.preprocessor, graded=self.graded)
        unit = term_unit(corpus.preprocessor)
        if unit == "piece" and not groups:
            # With no list to look for, cutting the words into pieces would be wasted work.
            unit = "word"
        return _count_groups(corpus, groups, unit)


@dataclass(frozen=True)
class Cues:
    """A choice of what to count: small fixed groups of terms, such as "we|us|our"."""

    unit: Unit
    groups: tuple[str, ...]
    min_df = 1
    is_lexicon = False

    def count(self, corpus: Corpus, lexicon: Lexicon) -> Counts:
        """Count every term of every group."""
        groups = {repr(group): frozenset(group.split("|")) for group in self.groups}
        return _count_groups(corpus, groups, self.unit)


Countable: TypeAlias = Ngrams | BareCharacters | Terms | Cues


def _count_groups(corpus: Corpus, groups: TermGroups, unit: Unit) -> Counts:
    """Count the terms of all the groups, and record which group holds which."""
    terms = sorted(frozenset().union(*groups.values()))
    vocabulary = Vocabulary.of_terms(terms, unit)
    is_member = np.zeros((len(terms), len(groups)), dtype=bool)
    for column, group in enumerate(groups.values()):
        is_member[:, column] = [term in group for term in terms]
    return Counts(vocabulary, vocabulary.count(corpus).sorted_indices(), is_member, list(groups))
