"""A model's scores for one text, taken apart and laid back onto that text."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints
from .._base.pickling import Pickled
from .._features.blocks import Block
from .._features.corpus import Corpus
from .._taxonomy import NONE
from .linear_model import Model
from .tracing import name_spans, trace, word_spans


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
class Explanation(Pickled):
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
    columns = shown + [labels.start for labels in model.taxonomy.columns]

    corpus = model.read([text])
    by_position, by_term = _attribute(model, text, corpus, columns)
    by_word = _add_up_words(text, word_spans(text, corpus.reader), by_position)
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
        for level, (task, column) in enumerate(zip(model.taxonomy, columns, strict=True))
    ]
    names = name_spans(text, corpus.reader)
    ignored = [Evidence(text[start:end], start, end, 0.0) for start, end in names]
    return Explanation(text, corpus.words.sequence(0), levels, ignored)


def _probabilities(model: Model, scores: Floats, level: int) -> dict[Any, float] | None:
    """Return the probability of each label of one level, if the model gives probabilities."""
    if not model.weights.probabilistic:
        return None
    probabilities = model.taxonomy.probabilities(scores)[level][0].tolist()
    return dict(zip(model.taxonomy.tasks[level].labels, probabilities, strict=True))


def _evidence(weights_of: dict[_Passage, Floats], level: int) -> list[Evidence]:
    """List the passages in the order of the text, each with its weight at one level."""
    return [
        Evidence(passage.text, passage.start, passage.end, float(weights_of[passage][level]))
        for passage in sorted(weights_of)
    ]


def _add_up_words(
    text: str, spans: list[tuple[int, int]], by_position: Floats
) -> dict[_Passage, Floats]:
    """Give each word the weights of all the places from its start to the next word's."""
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
        starts, found = vocabulary.find(corpus)
        features = block.weigh(
            vocabulary.count(corpus), model.hit_scales(corpus.lengths)
        ).toarray()[0]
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
