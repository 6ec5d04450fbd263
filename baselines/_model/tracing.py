"""Tracing the characters and words that a model reads back to the text as it was typed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Ints, Mask
from .._features.corpus import Corpus
from .._features.trie import char_symbols
from .._text.languages import Language, han_positions

_CHUNK = re.compile(r"\S+")


class Places(NamedTuple):
    """For each character or word that a model reads, its first and last place in the typed text."""

    first: Ints
    last: Ints


def trace(text: str, corpus: Corpus) -> dict[str, Places]:
    """Return the places of a text's normalised characters, as "char", and words, as "word".

    The corpus holds this text alone.
    """
    symbols, lengths = corpus.chunk_chars
    is_letter = (symbols > 0) & (symbols != char_symbols(" "))
    is_letter_by_chunk = np.split(is_letter, lengths.cumsum())
    chars: list[int] = []
    words: list[tuple[int, int]] = []
    for chunk, chunk_id in zip(_CHUNK.finditer(text), corpus.chunks.ids, strict=True):
        normal = corpus.chunks.types[chunk_id]
        origins = (chunk.start() + _origins(chunk[0], normal)).tolist()
        letters = [place for place, char in zip(origins, normal, strict=True) if char != " "]
        nearest = _nearest_letters(is_letter_by_chunk[chunk_id])
        chars += np.take(letters or [chunk.start()], nearest, mode="clip").tolist()
        for start, end in _locate(corpus.chunk_words.sequence(chunk_id), normal):
            words.append((origins[start], origins[end - 1]))
    char_places = np.array(chars, dtype=np.int64)
    word_starts, word_ends = np.array(words, dtype=np.int64).reshape(-1, 2).T
    return {"char": Places(char_places, char_places), "word": Places(word_starts, word_ends)}


def _nearest_letters(is_letter: Mask) -> Ints:
    """Number a padded chunk's letters, and give each padding space the number of a neighbour.

    A space belongs to the letter that it precedes, or else to the one that it follows.
    """
    last_letter = is_letter.cumsum() - 1
    precedes_letter = ~is_letter & np.roll(is_letter, -1)
    return np.asarray(np.where(precedes_letter, last_letter + 1, last_letter))


def _origins(chunk: str, normal: str) -> Ints:
    """Return the place in a typed chunk of each character of its normal form.

    The two ends and any Chinese characters are placed exactly, and the rest evenly between them.
    """
    anchors = {0: 0, len(normal) - 1: len(chunk) - 1}
    typed_han, normal_han = han_positions(chunk), han_positions(normal)
    if len(typed_han) == len(normal_han):
        anchors.update(zip(normal_han, typed_han, strict=True))
    known, origins = zip(*sorted(anchors.items()), strict=True)
    return np.asarray(np.interp(np.arange(len(normal)), known, origins).round(), dtype=np.int64)


def word_spans(text: str, language: Language) -> list[tuple[int, int]]:
    """Return where each word that an explanation shows starts and ends in the typed text."""
    if not language.is_spaced:
        return list(_locate(language.tokenise(text), text))
    return [chunk.span() for chunk in _CHUNK.finditer(text)]


def _locate(tokens: Sequence[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield where each of a text's tokens starts and ends."""
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        yield start, end
