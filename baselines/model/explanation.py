"""Explaining a prediction: how much each word of a text adds to each score."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from ..basics.spelling import normal_form
from ..basics.types import Floats, Ints, Mask
from ..features.corpus import Corpus
from ..features.trie import char_symbols
from ..features.weighting import Block
from ..hierarchy import NONE
from ..text.preprocessing import Preprocessor
from ..text.unspaced import split_around_emoji, split_pieces
from ..text.words import ENTITY
from .linear import Model

# Where something starts and ends, as in `text[start:end]`.
Span: TypeAlias = tuple[int, int]

_CHUNK = re.compile(r"\S+")

_SHOWN = 12
_KIND_OF_UNIT = {"word": "words", "piece": "words", "char": "characters"}

# By label, then by kind of feature.
TopFeatures: TypeAlias = dict[Any, dict[str, list[str]]]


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


class _Passage(NamedTuple):
    """A word or a lexicon term, and where it stands in the text."""

    start: int
    end: int
    text: str


def explain(model: Model, text: str, codes: Ints | None = None) -> Explanation:
    """Explain the labels that the cascade gives a text, or else those whose `codes` are given."""
    scores = model.score([text])
    if codes is None:
        codes = model.cascade(scores)[0]
    # Where the cascade stops above, explain the label that the level would have chosen.
    shown = np.where(codes == NONE, model.independent(scores)[0], codes)
    columns = shown + [labels.start for labels in model.hierarchy.columns]

    corpus = model.read([text])
    by_position, by_term = _attribute(model, text, corpus, columns)
    by_word = _add_up_words(text, word_spans(text, corpus.preprocessor), by_position)
    levels = [
        Decision(
            task=task.name,
            label=task.labels[shown[level]],
            applies=bool(codes[level] != NONE),
            probabilities=_probabilities(model, scores, level),
            score=float(scores[0, column]),
            intercept=float(model.weights.intercepts[column]),
            offset=float(model.weights.offsets[column]),
            words=_evidence(by_word, level),
            lexicon=_evidence(by_term, level),
        )
        for level, (task, column) in enumerate(zip(model.hierarchy, columns, strict=True))
    ]
    names = name_spans(text, corpus.preprocessor)
    ignored = [Evidence(text[start:end], start, end, 0.0) for start, end in names]
    return Explanation(text, corpus.words.sequence(0), levels, ignored)


def _probabilities(model: Model, scores: Floats, level: int) -> dict[Any, float] | None:
    """Return the probability of each label of one level, if the model gives probabilities."""
    if not model.weights.probabilistic:
        return None
    probabilities = model.hierarchy.probabilities(scores)[level][0].tolist()
    return dict(zip(model.hierarchy.tasks[level].labels, probabilities, strict=True))


def _evidence(weights_of: dict[_Passage, Floats], level: int) -> list[Evidence]:
    """List the passages in the order of the text, each with its weight at one level."""
    return [
        Evidence(passage.text, passage.start, passage.end, float(weights_of[passage][level]))
        for passage in sorted(weights_of)
    ]


def _add_up_words(
    text: str, spans: list[tuple[int, int]], by_position: Floats
) -> dict[_Passage, Floats]:
    """Add up the weights of each word's characters. A space counts for the word before it."""
    if not spans:
        return {}
    words = [_Passage(start, end, text[start:end]) for start, end in spans]
    totals = np.add.reduceat(by_position, [word.start for word in words])
    return dict(zip(words, totals, strict=True))


def _attribute(
    model: Model, text: str, corpus: Corpus, columns: Ints
) -> tuple[Floats, dict[_Passage, Floats]]:
    """Return what each place in a text, and each lexicon term in it, adds to some labels' scores.

    `columns` are those labels' columns in the weight matrix. What an n-gram adds is shared equally
    among its characters or words.
    """
    by_position = np.zeros((len(text), len(columns)))
    by_term: dict[_Passage, Floats] = {}
    places = trace(text, corpus)
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        vocabulary = block.vocabulary
        first, last = places[vocabulary.unit]
        starts, found = vocabulary.finder.find(corpus, vocabulary.unit)
        weighed = block.weigh(vocabulary.count(corpus), model.hit_scales(corpus.lengths))
        features = csr_array(weighed).toarray()[0]
        shares = _share_per_hit(block, features, found, weights[:, columns])
        lengths = np.count_nonzero(vocabulary.grams[found], axis=1)
        if block.is_lexicon:
            names = vocabulary.select(found).names()
            for start, length, name, share in zip(starts, lengths, names, shares, strict=True):
                term = _Passage(int(first[start]), int(last[start + length - 1]) + 1, name)
                by_term[term] = by_term.get(term, 0) + share
            continue
        unit_shares = shares / lengths[:, None]
        for step in range(lengths.max(initial=0)):
            reaches = lengths > step
            np.add.at(by_position, first[starts[reaches] + step], unit_shares[reaches])
    return by_position, by_term


def _share_per_hit(block: Block, features: Floats, found: Ints, weights: Floats) -> Floats:
    """Return what each occurrence of an n-gram adds to each score.

    `found` holds each occurrence's row in the block's vocabulary. What a feature adds is shared
    equally among the occurrences that it counts.
    """
    if block.weighting == "totals":
        is_in_group = block.table[found]
        hits_per_group = np.maximum(is_in_group.sum(axis=0), 1)
        return np.asarray((is_in_group / hits_per_group * features) @ weights)
    occurrences = np.bincount(found)[found]
    return np.asarray((features[found] / occurrences)[:, None] * weights[found])


class Places(NamedTuple):
    """For each character or word that a model reads, its first and last place in the typed text."""

    first: Ints
    last: Ints


def trace(text: str, corpus: Corpus) -> dict[str, Places]:
    """Return the places of what a model reads in a text, for the units "char", "word" and "piece".

    The corpus holds this text alone.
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
    """Return the place in the typed text of each character of `reader.edited(text)`."""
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
    """Part letters from their accents, and Hangul into its letters, and drop any whitespace."""
    return "".join(normal_form(text.casefold(), "NFKD").split())


def _locate(tokens: Iterable[str], text: str) -> Iterator[Span]:
    """Yield where each of a text's tokens starts and ends."""
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        yield start, end


def top_features(model: Model, level: int) -> TopFeatures:
    """Return the n-grams with the highest weights at one level."""
    labels = model.hierarchy.tasks[level].labels
    found: TopFeatures = {label: {} for label in labels}
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        if block.weighting == "totals" or not block.width:
            continue
        kind = "lexicon" if block.is_lexicon else _KIND_OF_UNIT[block.vocabulary.unit]
        level_weights = weights[:, model.hierarchy.columns[level]]
        for label, label_weights in zip(labels, level_weights.T, strict=True):
            names = block.vocabulary.select(_highest(label_weights)).names()
            if names:
                found[label][kind] = names
    return {label: kinds for label, kinds in found.items() if kinds}


def _highest(weights: Floats) -> Ints:
    """Return the places of the few highest positive weights, the highest first."""
    lowest_shown = np.sort(weights)[-_SHOWN:][0]
    candidates = np.flatnonzero((weights > 0) & (weights >= lowest_shown))
    return candidates[np.argsort(-weights[candidates], kind="stable")[:_SHOWN]]
