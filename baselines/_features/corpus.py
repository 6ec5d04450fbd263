"""A batch of texts, in which each distinct chunk is normalised and tokenised only once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Ints, Sparse
from .._text.group_names import GroupNames
from .._text.languages import get_language
from .._text.normalising import normalise
from .trie import char_symbols


class Tokens(NamedTuple):
    """Token sequences: text i is `ids[offsets[i]:offsets[i + 1]]`, which index `types`."""

    types: list[str]
    ids: Ints
    offsets: Ints

    @classmethod
    def number(cls, sequences: Iterable[list[str]]) -> "Tokens":
        """Give each distinct token an id."""
        id_of: defaultdict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        offsets = [0]
        number = id_of.__getitem__
        for sequence in sequences:
            ids += map(number, sequence)
            offsets.append(len(ids))
        return cls(list(id_of), np.fromiter(ids, np.int32, len(ids)), np.array(offsets, np.int32))

    def expand(self, parts: "Tokens") -> "Tokens":
        """Replace each token with its parts, of which `parts` holds one sequence per type."""
        sizes = np.diff(parts.offsets)[self.ids]
        edges = np.concatenate([[0], np.cumsum(sizes)])
        places = np.repeat(parts.offsets[self.ids] - edges[:-1], sizes) + np.arange(edges[-1])
        return Tokens(parts.types, parts.ids[places], edges[self.offsets])

    def sequence(self, position: int) -> list[str]:
        """Return one text's tokens."""
        return [
            self.types[i] for i in self.ids[self.offsets[position] : self.offsets[position + 1]]
        ]

    def matrix(self) -> Sparse:
        """Return texts by types, with one entry per token; a product adds them up."""
        ones = np.ones(len(self.ids), dtype=np.int32)
        shape = (len(self.offsets) - 1, len(self.types))
        return csr_matrix((ones, self.ids, self.offsets), shape=shape)


def padded_chars(words: Sequence[str], at_least: int = 0) -> tuple[Ints, Ints]:
    """Return the symbols of words padded with spaces, and how many each has; a tab is a break."""
    if at_least > 3:
        words = [word.ljust(at_least - 2) for word in words]
    symbols = char_symbols(" " + " \t ".join([*words, ""]))[:-1]
    symbols[symbols == ord("\t") + 1] = 0
    return symbols, np.fromiter(map(len, words), np.int64, len(words)) + 3


class Corpus:
    """Texts cut at whitespace into chunks, and on demand into characters or words."""

    def __init__(
        self, texts: Sequence[str], language: str, ignored: GroupNames | None = None
    ) -> None:
        self.language = get_language(language)
        raw = Tokens.number(map(str.split, map(ignored.blank, texts) if ignored else texts))
        self.chunks = raw._replace(types=normalise(raw.types))

    @cached_property
    def chunk_words(self) -> Tokens:
        """The words of each distinct chunk."""
        return Tokens.number(map(self.language.tokenise, self.chunks.types))

    @cached_property
    def words(self) -> Tokens:
        """The words of each text."""
        return self.chunks.expand(self.chunk_words)

    @cached_property
    def ended_words(self) -> tuple[Ints, Ints]:
        """The word ids with one past the last id after each text, and how many each text has."""
        types, ids, offsets = self.words
        return np.insert(ids, offsets[1:], len(types)), np.diff(offsets) + 1

    @cached_property
    def chunk_chars(self) -> tuple[Ints, Ints]:
        """The symbols of the distinct chunks, and how many each has."""
        types = self.chunks.types
        return padded_chars([" \t ".join(own.split()) if " " in own else own for own in types])

    @cached_property
    def chars(self) -> Ints:
        """The symbols of all the chunks, in the order of the texts."""
        symbols, lengths = self.chunk_chars
        return self.chunks.expand(Tokens([], symbols, np.append(0, lengths.cumsum()))).ids

    @cached_property
    def chunk_matrix(self) -> Sparse:
        """Texts by distinct chunks."""
        return self.chunks.matrix()
