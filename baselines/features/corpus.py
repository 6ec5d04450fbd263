"""A batch of texts, cut into chunks, words and characters.

A chunk is what stands between two runs of whitespace. Most chunks occur many times, so each
distinct one is normalised and cut into words only once.

For searching, each character becomes an integer, its *symbol*: its Unicode code point plus one.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, count, islice
from typing import NamedTuple

import numpy as np

from ..basics.types import Ints, Sparse
from ..text.group_names import GroupNames
from ..text.languages import get_language
from ..text.preprocessing import WORD_BREAK, Preprocessor
from ..text.rules import TextRules, current_rules
from ..text.unspaced import changed_by_cutting
from .slices import sparse_rows
from .trie import char_symbols

# What parts two words: the space after one, a tab that becomes a zero, the space before the next.
_BREAK = " \t "
_SEQUENCES_AT_ONCE = 200
_TAB_SYMBOL = int(char_symbols("\t")[0])

# An @ after a letter is no mention, but a spelling such as "tod@s".
_MENTION = re.compile(r"(?<![a-z0-9])@([a-z0-9_]+)")
# Latin letters, Greek letters, and Arabic letters with a hamza or a madda. The letters that only
# Vietnamese uses lie elsewhere. They keep their marks, which tell its short words apart.
_ACCENTED = (range(0xE0, 0x180), range(0x218, 0x21C), range(0x390, 0x3CF), range(0x622, 0x627))
_DOTLESS_I = "\u0131"
# The first and last Han character, and the first and last Hangul syllable.
_SYLLABLES = ("\u3400\u9fff", "\uac00\ud7a3")


class Tokens(NamedTuple):
    """Sequences of tokens, as numbers.

    `types` lists the distinct tokens, and `ids` holds places in that list, one sequence after
    another. Sequence i is `ids[offsets[i]:offsets[i + 1]]`.
    """

    types: list[str]
    ids: Ints
    offsets: Ints

    @classmethod
    def number(cls, sequences: Iterable[list[str]]) -> "Tokens":
        """Give each distinct token an id, in the order in which they first occur."""
        # Looking up a new token gives it the next number.
        id_of: defaultdict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        lengths: list[int] = []
        remaining = iter(sequences)
        while some := list(islice(remaining, _SEQUENCES_AT_ONCE)):
            ids += map(id_of.__getitem__, chain.from_iterable(some))
            lengths += map(len, some)
        offsets = np.fromiter(accumulate(lengths, initial=0), np.int32, len(lengths) + 1)
        return cls(list(id_of), np.fromiter(ids, np.int32, len(ids)), offsets)

    def expand(self, parts: "Tokens") -> "Tokens":
        """Replace each token with its parts, such as each chunk with its words.

        `parts` holds one sequence for each of the distinct tokens.
        """
        n_parts = parts.lengths().take(self.ids)
        # Where each token's parts will start in the result, and where they start in `parts`.
        new_starts = _running_totals(n_parts)
        old_starts = parts.offsets.take(self.ids)
        shifts = (old_starts - new_starts[:-1]).repeat(n_parts)
        places = np.arange(new_starts[-1]) + shifts
        return Tokens(parts.types, parts.ids.take(places), new_starts.take(self.offsets))

    def expand_some(self, token_ids: list[int], parts: "Tokens") -> "Tokens":
        """Replace only the tokens in `token_ids` with their parts, such as their letters.

        `parts` holds one sequence for each of `token_ids`. If those tokens are rare, this is much
        quicker than `expand`. The result's `types` is `self.types + parts.types`, so it may list a
        token twice.
        """
        row_in_parts = np.full(len(self.types), -1, dtype=np.int32)
        row_in_parts[token_ids] = np.arange(len(token_ids))
        places = np.flatnonzero(row_in_parts.take(self.ids) >= 0)
        # Each occurrence as a sequence of its own, and then as its parts.
        occurrences = Tokens([], row_in_parts[self.ids[places]], np.arange(len(places) + 1))
        replacements = occurrences.expand(parts)

        gaps = np.repeat(places - np.arange(len(places)), np.diff(replacements.offsets))
        ids = np.insert(np.delete(self.ids, places), gaps, len(self.types) + replacements.ids)
        n_replaced_before = np.searchsorted(places, self.offsets)
        offsets = self.offsets - n_replaced_before + replacements.offsets[n_replaced_before]
        return Tokens(self.types + parts.types, ids, offsets)

    def sequence(self, position: int) -> list[str]:
        """Return one sequence's tokens as strings."""
        ids = self.ids[self.offsets[position] : self.offsets[position + 1]]
        return [self.types[token_id] for token_id in ids]

    def with_end_marks(self) -> tuple[Ints, Ints]:
        """Return the ids with an end mark after each sequence, and each sequence's new length.

        The end mark is `len(types)`, the first id that no token has.
        """
        lengths = self.lengths()
        ids = np.empty(len(self.ids) + len(lengths), dtype=np.int32)
        ids.fill(len(self.types))
        # Each token moves up by the number of end marks before it.
        ids[np.arange(len(self.ids)) + np.arange(len(lengths)).repeat(lengths)] = self.ids
        return ids, lengths + 1

    def lengths(self) -> Ints:
        """Return how many tokens each sequence has."""
        return np.subtract(self.offsets[1:], self.offsets[:-1])

    def matrix(self) -> Sparse:
        """Return counts, with a row for each sequence and a column for each distinct token.

        Each occurrence is stored as a separate 1, so a repeated token has several entries in one
        cell. A matrix product adds them up.
        """
        ones = np.ones(len(self.ids), dtype=np.int32)
        return sparse_rows(ones, self.ids, self.offsets, len(self.types))


def _running_totals(sizes: Ints) -> Ints:
    """Return the cumulative sums after a leading 0: [2, 3] gives [0, 2, 5]."""
    totals = np.zeros(len(sizes) + 1, dtype=np.int64)
    sizes.cumsum(out=totals[1:])
    return totals


def padded_chars(words: Sequence[str], at_least: int = 0) -> tuple[Ints, Ints]:
    """Return the words' characters as one array of symbols, and each word's length in it.

    Each word gets a space on either side, and then a zero, which no n-gram crosses. Its length
    counts those too. A tab inside a word also becomes a zero. More spaces are added if a word with
    its two spaces is shorter than `at_least`.
    """
    if at_least > 3:
        words = [word.ljust(at_least - 2) for word in words]
    symbols = char_symbols(" " + _BREAK.join([*words, ""]))[:-1]
    symbols[symbols == _TAB_SYMBOL] = 0
    return symbols, np.fromiter(map(len, words), np.int64, len(words)) + len(_BREAK)


class Corpus:
    """Texts cut at whitespace into normalised chunks, and on demand into characters or words.

    Any names of groups in `ignored` are taken out first. `rules` are the preprocessing steps, which
    by default are those of the current release.
    """

    def __init__(
        self,
        texts: Sequence[str],
        language: str,
        ignored: GroupNames | None = None,
        rules: TextRules | None = None,
    ) -> None:
        self.language = get_language(language)
        self.preprocessor = Preprocessor(
            self.language, rules or current_rules(self.language), ignored
        )
        raw_chunks = Tokens.number(map(str.split, map(self.preprocessor.edited, texts)))
        self.chunks = Tokens(self.preprocessor.normalise(raw_chunks.types), *raw_chunks[1:])

    @property
    def n_texts(self) -> int:
        """The number of texts."""
        return len(self.chunks.offsets) - 1

    @property
    def lengths(self) -> Ints:
        """Each text's length in normalised characters, counting a space after each chunk."""
        of_chunks = self.chunk_chars[1] - (len(_BREAK) - 1)
        before = _running_totals(of_chunks.take(self.chunks.ids)).take(self.chunks.offsets)
        return np.asarray(before[1:] - before[:-1])

    @cached_property
    def chunk_words(self) -> Tokens:
        """The words of each distinct chunk."""
        return Tokens.number(map(self.preprocessor.tokenise, self.chunks.types))

    @cached_property
    def words(self) -> Tokens:
        """The words of each text."""
        return self.chunks.expand(self.chunk_words)

    @cached_property
    def pieces(self) -> Tokens:
        """The words of each text, but cut into single letters in a script such as Thai.

        Such scripts have no spaces, so a listed term may start at any letter.
        """
        words = self.words
        pieces_of = changed_by_cutting(words.types)
        if not pieces_of:
            return words
        return words.expand_some(list(pieces_of), Tokens.number(pieces_of.values()))

    @cached_property
    def chunk_chars(self) -> tuple[Ints, Ints]:
        """The characters of the distinct chunks as symbols, and how many each chunk has."""
        return padded_chars(self._chunks_to_spell)

    @cached_property
    def bare_chunk_chars(self) -> tuple[Ints, Ints]:
        """`chunk_chars` with accents dropped and user names blanked. No character moves.

        People often do not type accents, and the letters of a name would swamp a short post.
        """
        chunks = self._chunks_to_spell
        nameless = [without_user_names(chunk) if "@" in chunk else chunk for chunk in chunks]
        symbols, lengths = padded_chars(nameless)
        return without_accents(symbols), lengths

    @cached_property
    def _chunks_to_spell(self) -> list[str]:
        """The distinct chunks, ready for `padded_chars`.

        A space inside a chunk becomes `_BREAK`, so that no character n-gram crosses it.
        """
        chunks = self.chunks.types
        if WORD_BREAK in "".join(chunks):
            chunks = [chunk.replace(WORD_BREAK, "") for chunk in chunks]
        # Normalising may put spaces into a chunk, as when it spells out a hashtag.
        return [_BREAK.join(chunk.split()) if " " in chunk else chunk for chunk in chunks]

    def in_text_order(self, symbols: Ints, lengths: Ints) -> Ints:
        """Return the symbols of all the texts in reading order, repeated chunks included.

        `symbols` and `lengths` hold each distinct chunk only once, as `chunk_chars` gives them.
        """
        if len(lengths) == len(self.chunks.ids):
            # No chunk is repeated.
            return symbols
        chars_of_chunks = Tokens([], symbols, _running_totals(lengths))
        return self.chunks.expand(chars_of_chunks).ids

    @cached_property
    def chunk_matrix(self) -> Sparse:
        """Counts, with a row for each text and a column for each distinct chunk."""
        return self.chunks.matrix()


def without_user_names(chunk: str) -> str:
    r"""Put a tab, which no n-gram holds, in place of each letter of a mentioned name.

    >>> without_user_names("(@ana)")
    '(@\t\t\t)'
    """
    return _MENTION.sub(lambda mention: "@" + "\t" * len(mention[1]), chunk)


def without_accents(symbols: Ints) -> Ints:
    """Replace the symbol of each accented letter with that of its plain letter."""
    plain_symbols = _plain_symbols()
    is_in_table = symbols < len(plain_symbols)
    return np.where(is_in_table, plain_symbols.take(symbols, mode="clip"), symbols)


@cache
def _plain_symbols() -> Ints:
    """Return a look-up table from a letter's symbol to its symbol without the accent.

    The table ends after the last letter of `_ACCENTED`. Other characters map to themselves.
    """
    table = np.arange(_ACCENTED[-1].stop + 1, dtype=np.int32)
    accented = "".join(chr(code_point) for block in _ACCENTED for code_point in block)
    table[char_symbols(accented)] = char_symbols("".join(map(_plain_letter, accented)))
    return table


def _plain_letter(letter: str) -> str:
    """Find a letter's plain form by its Unicode name, as in LATIN SMALL LETTER L WITH STROKE."""
    if letter == _DOTLESS_I:
        return "i"
    plain_name, has_mark, _ = unicodedata.name(letter, "").partition(" WITH ")
    return unicodedata.lookup(plain_name) if has_mark else letter


def lengths_in_letters(grams: Ints) -> Ints:
    """Return each n-gram's length, counting a Han character or a Korean syllable as two.

    `grams` has a row of symbols for each n-gram, padded with zeros. Korean and Japanese say in two
    such characters what takes an alphabet four or five letters.
    """
    lengths = np.count_nonzero(grams, axis=1)
    for first, last in map(char_symbols, _SYLLABLES):
        lengths += np.count_nonzero((grams >= first) & (grams <= last), axis=1)
    return np.asarray(lengths)
