"""Tracing each preprocessed character and word back to its position in the original text.

A *chunk* is a run of text between whitespace, and its *normal form* is what preprocessing makes of
it. A *span* is a pair (start, end) of positions.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from ..basics.spelling import normal_form
from ..basics.types import Ints, Mask
from ..features.corpus import Corpus
from ..features.trie import char_symbols
from ..text.preprocessing import Preprocessor
from ..text.unspaced import split_around_emoji, split_pieces
from ..text.words import ENTITY

# Where something starts and ends, as in `text[start:end]`.
Span: TypeAlias = tuple[int, int]
_CHUNK = re.compile(r"\S+")


class Places(NamedTuple):
    """For each character or word that a model reads, its first and last place in the typed text."""

    first: Ints
    last: Ints


def trace(text: str, corpus: Corpus) -> dict[str, Places]:
    """Return where each character, word and piece that a model reads stands in the typed text.

    The result has the keys "char", "word" and "piece". A piece is a word, or one letter of a script
    that has no spaces. `corpus` must hold this text alone.
    """
    symbols, lengths = corpus.chunk_chars
    is_letter = (symbols > 0) & (symbols != char_symbols(" "))
    is_letter_by_chunk = np.split(is_letter, lengths.cumsum())
    chunks = _CHUNK.finditer(corpus.preprocessor.edited(text))
    spans: dict[str, list[Span]] = {"char": [], "word": [], "piece": []}
    for chunk, chunk_id in zip(chunks, corpus.chunks.ids, strict=True):
        normal = corpus.chunks.types[chunk_id]
        origins = _origins(chunk, normal, corpus.preprocessor)
        letters = [span for span, char in zip(origins, normal, strict=True) if not char.isspace()]
        # A chunk such as "&nbsp;" has no letters, but still has its padding.
        letters = letters or [chunk.span()]
        nearest = _nearest_letters(is_letter_by_chunk[chunk_id]).clip(0, len(letters) - 1)
        spans["char"] += [letters[number] for number in nearest]

        words = corpus.chunk_words.sequence(chunk_id)
        pieces = [piece for word in words for piece in split_pieces(word)]
        for unit, tokens in (("word", words), ("piece", pieces)):
            for start, end in _locate(tokens, normal):
                spans[unit].append((origins[start][0], origins[end - 1][1]))
    typed_places = _read_places(text, corpus.preprocessor)
    return {unit: _as_places(found, typed_places) for unit, found in spans.items()}


def name_spans(text: str, preprocessor: Preprocessor) -> list[Span]:
    """Return where the names of groups that a model ignores stand in the typed text."""
    names = [
        edit[:2] for edit in preprocessor.edits(preprocessor.visible(text)) if edit.is_group_name
    ]
    return _as_typed(names, text, preprocessor)


def word_spans(text: str, preprocessor: Preprocessor) -> list[Span]:
    """Return where each word that an explanation shows stands in the typed text."""
    chars = list(preprocessor.rules.simplify(preprocessor.visible(text)))
    for start, end, _, is_group_name in preprocessor.edits(preprocessor.visible(text)):
        # A contact is one word, whatever signs and spaces it holds.
        chars[start:end] = (" " if is_group_name else "x") * (end - start)
    shown = "".join(chars)
    if preprocessor.language.is_spaced:
        words = shown.split()
    else:
        words = split_around_emoji(shown, preprocessor.tokenise)
    return _as_typed(_locate(words, shown), text, preprocessor)


def _as_typed(spans: Iterable[Span], text: str, preprocessor: Preprocessor) -> list[Span]:
    """Turn spans of a text's visible characters into spans of the text as it was typed."""
    places = preprocessor.visible_places(text)
    return [(places[start], places[end - 1] + 1) for start, end in spans]


def _read_places(text: str, preprocessor: Preprocessor) -> Ints:
    """Return the place in the typed text of each character of `preprocessor.edited(text)`."""
    if preprocessor.edited(text) == text:
        return np.arange(len(text))
    places = list(preprocessor.visible_places(text))
    for start, end, new, _ in reversed(preprocessor.edits(preprocessor.visible(text))):
        spread = np.linspace(start, end - 1, len(new)).astype(int)
        places[start:end] = [places[place] for place in spread]
    return np.array(places, dtype=np.int64)


def _as_places(spans: list[Span], typed_places: Ints) -> Places:
    """Turn spans of the text that a model reads into places in the typed text."""
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    return Places(typed_places[starts], typed_places[ends - 1])


def _nearest_letters(is_letter: Mask) -> Ints:
    """Number a padded chunk's letters, and give each padding space the number of a neighbour.

    A space belongs to the letter that it precedes, or else to the one that it follows.
    """
    last_letter = is_letter.cumsum() - 1
    precedes_letter = ~is_letter & np.roll(is_letter, -1)
    return np.asarray(np.where(precedes_letter, last_letter + 1, last_letter))


def _origins(chunk: re.Match[str], normal: str, preprocessor: Preprocessor) -> list[Span]:
    """Return the span in the text from which each character of a chunk's normal form comes.

    The normal form is what `_expected_form` gives, with some characters left out, so one pass from
    left to right pairs the two.
    """
    if normal == chunk[0]:
        return [(place, place + 1) for place in range(*chunk.span())]
    expected, sources = _expected_form(chunk, preprocessor)
    origins = []
    paired_to = 0
    for char in normal:
        found = []
        for component in _taken_apart(char):
            place = expected.find(component, paired_to)
            if place >= 0:
                found.append(sources[place])
                paired_to = place + 1
        origins.append((min(found)[0], max(found)[1]) if found else chunk.span())
    return origins


def _expected_form(chunk: re.Match[str], preprocessor: Preprocessor) -> tuple[str, list[Span]]:
    """Normalise each small segment of a chunk on its own, and join the results.

    Return that text, and the span of the segment that gave each of its characters.
    """
    segments = list(
        _segment_pattern(preprocessor.rules.marks).finditer(chunk.string, *chunk.span())
    )
    forms = [_taken_apart(form) for form in preprocessor.normalise([part[0] for part in segments])]
    joined = "".join(forms)
    sources = [part.span() for part, form in zip(segments, forms, strict=True) for _ in form]
    # A hashtag's letters come twice, because normalising adds its words after it.
    order: list[int] = []
    start = 0
    for hashtag in preprocessor.hashtag.finditer(joined):
        order += range(start, hashtag.end())
        start = hashtag.start() + 1
    order += range(start, len(joined))
    return "".join(joined[place] for place in order), [sources[place] for place in order]


@cache
def _segment_pattern(marks: str) -> re.Pattern[str]:
    """Match an HTML entity, a stretched letter as in "nooo", or one character with its marks."""
    return re.compile(rf"{ENTITY.pattern}|(?i:([a-z])\1\1+)|.[{marks}]*")


def _taken_apart(text: str) -> str:
    """Case-fold a text, decompose its accents and Hangul syllables (NFKD), and drop whitespace."""
    return "".join(normal_form(text.casefold(), "NFKD").split())


def _locate(tokens: Iterable[str], text: str) -> Iterator[Span]:
    """Yield where each of a text's tokens starts and ends."""
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        yield start, end
