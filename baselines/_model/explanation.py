"""A model's scores for one text, taken apart and laid back onto that text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints
from .._features.blocks import Block
from .._features.corpus import Corpus
from .._features.trie import char_symbols
from .._taxonomy import NONE
from .._text.languages import Language, han_positions
from .linear_model import Model

_CHUNK = re.compile(r"\S+")


@dataclass(frozen=True)
class Evidence:
    """What a word or lexicon term, at `start:end` in the original text, adds to a score."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Decision:
    """One level's label, and the parts of that label's score.

    The weights of `words` and `lexicon` and the `intercept` sum to `score`. `offset` is added
    for the decision alone. Where the cascade stops above, `applies` is false and `label` is
    what this level would have chosen. `probabilities` is None for an SVM.
    """

    task: str
    label: Any
    applies: bool
    probabilities: dict[Any, float] | None
    score: float
    intercept: float
    offset: float
    words: list[Evidence]
    lexicon: list[Evidence]


@dataclass(frozen=True)
class Explanation:
    """A text, its normalised word tokens, the decision at each level, and any ignored names."""

    text: str
    tokens: list[str]
    levels: list[Decision]
    ignored: list[Evidence] = field(default_factory=list)


class _Places(NamedTuple):
    """Where in the text each character or word of its corpus starts and ends."""

    first: Ints
    last: Ints


def explain(model: Model, text: str, codes: Ints | None = None) -> Explanation:
    """Explain the cascade's labels, or else the label codes given."""
    scores = model.score([text])
    own = model.independent(scores)[0]
    codes = model.cascade(scores)[0] if codes is None else codes
    shown = np.where(codes == NONE, own, codes)
    columns = shown + [labels.start for labels in model.taxonomy.columns]
    read = model.ignored.blank(text) if model.ignored else text
    corpus = Corpus([read], model.language)
    by_position, terms = _attribute(model, read, corpus, columns)
    spans = _word_spans(read, corpus.language)
    by_word = np.add.reduceat(by_position, [start for start, _ in spans]) if spans else by_position
    probabilities = model.taxonomy.probabilities(scores)

    levels = [
        Decision(
            task=task.name,
            label=task.labels[shown[level]],
            applies=bool(codes[level] != NONE),
            probabilities=dict(zip(task.labels, probabilities[level][0].tolist(), strict=True))
            if model.weights.probabilistic
            else None,
            score=float(scores[0, column]),
            intercept=float(model.weights.intercepts[column]),
            offset=float(model.weights.offsets[column]),
            words=[
                Evidence(text[start:end], start, end, float(by_word[word, level]))
                for word, (start, end) in enumerate(spans)
            ],
            lexicon=[
                Evidence(term, start, end, float(weights[level]))
                for (start, end, term), weights in sorted(terms.items())
            ],
        )
        for level, (task, column) in enumerate(zip(model.taxonomy, columns, strict=True))
    ]
    names = model.ignored.spans(text) if model.ignored else []
    ignored = [Evidence(text[start:end], start, end, 0.0) for start, end in names]
    return Explanation(text, corpus.words.sequence(0), levels, ignored)


def _attribute(
    model: Model, text: str, corpus: Corpus, columns: Ints
) -> tuple[Floats, dict[tuple[int, int, str], Floats]]:
    """Share each feature's contribution equally among its occurrences, then their units."""
    by_position = np.zeros((len(text), len(columns)))
    terms: dict[tuple[int, int, str], Floats] = {}
    places = _places(text, corpus)
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        vocabulary, (first, last) = block.vocabulary, places[block.vocabulary.unit]
        starts, found = vocabulary.find(corpus)
        shares = _per_hit(block, corpus, found, weights[:, columns])
        lengths = np.count_nonzero(vocabulary.grams[found], axis=1)
        if block.is_lexicon:
            names = vocabulary.select(found).names()
            for start, length, name, share in zip(starts, lengths, names, shares, strict=True):
                place = int(first[start]), int(last[start + length - 1]) + 1, name
                terms[place] = terms.get(place, 0) + share
            continue
        for step in range(lengths.max(initial=0)):
            long = lengths > step
            np.add.at(by_position, first[starts[long] + step], shares[long] / lengths[long, None])
    return by_position, terms


def _per_hit(block: Block, corpus: Corpus, found: Ints, weights: Floats) -> Floats:
    features = block.weigh(block.vocabulary.count(corpus)).toarray()[0]
    if block.weighting == "totals":
        members = block.table[found]
        return np.asarray(members / np.maximum(members.sum(axis=0), 1) * features @ weights)
    return np.asarray((features[found] / np.bincount(found)[found])[:, None] * weights[found])


def _places(text: str, corpus: Corpus) -> dict[str, _Places]:
    """Trace the characters and words of a one-text corpus back to that text."""
    symbols, lengths = corpus.chunk_chars
    is_letter = np.split((symbols > 0) & (symbols != char_symbols(" ")), lengths.cumsum())
    chars: list[int] = []
    words: list[tuple[int, int]] = []
    for chunk, kind in zip(_CHUNK.finditer(text), corpus.chunks.ids, strict=True):
        normal = corpus.chunks.types[kind]
        origins = (chunk.start() + _origins(chunk[0], normal)).tolist()
        letters = [place for place, char in zip(origins, normal, strict=True) if char != " "]
        # A padding space belongs to the letter that it precedes, or else follows.
        own = is_letter[kind]
        nearest = own.cumsum() - 1 + (~own & np.roll(own, -1))
        chars += np.take(letters or [chunk.start()], nearest, mode="clip").tolist()
        spans = _locate(corpus.chunk_words.sequence(kind), normal)
        words += [(origins[start], origins[end - 1]) for start, end in spans]
    at = np.array(chars, dtype=np.int64)
    return {"char": _Places(at, at), "word": _Places(*np.array(words, np.int64).reshape(-1, 2).T)}


def _origins(chunk: str, normal: str) -> Ints:
    """Map normalised positions to original ones: exactly for Chinese characters, else evenly."""
    before, after = han_positions(chunk), han_positions(normal)
    if len(before) != len(after):
        before = after = []
    anchors = {0: 0, len(normal) - 1: len(chunk) - 1} | dict(zip(after, before, strict=True))
    known, origins = zip(*sorted(anchors.items()), strict=True)
    return np.asarray(np.interp(np.arange(len(normal)), known, origins).round(), dtype=np.int64)


def _word_spans(text: str, language: Language) -> list[tuple[int, int]]:
    if not language.is_spaced:
        return list(_locate(language.tokenise(text), text))
    return [chunk.span() for chunk in _CHUNK.finditer(text)]


def _locate(tokens: Sequence[str], text: str) -> Iterator[tuple[int, int]]:
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        yield start, end
