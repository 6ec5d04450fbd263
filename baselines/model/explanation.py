"""Explaining a prediction: how much each word of a text adds to each score."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from ..basics.types import Floats, Ints
from ..features.corpus import Corpus
from ..features.weighting import Block, hit_scales
from ..hierarchy import NONE, Task
from .evidence import Decision, Evidence, Explanation
from .linear import Model
from .tracing import name_spans, trace, word_spans

_SHOWN = 12

# By label, then by kind of feature.
TopFeatures: TypeAlias = dict[Any, dict[str, list[str]]]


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
    chosen = np.where(codes == NONE, model.independent(scores)[0], codes).tolist()
    tasks = model.hierarchy.tasks
    explained = [*enumerate(chosen), *enumerate(map(_label_to_show, tasks, chosen))]
    columns = np.array([model.hierarchy.columns[level].start + code for level, code in explained])

    corpus = model.read([text])
    by_position, by_term = _attribute(model, text, corpus, columns)
    by_word = _add_up_words(text, word_spans(text, corpus.preprocessor), by_position)
    decisions = [
        Decision(
            task=tasks[level].name,
            label=tasks[level].labels[code],
            applies=bool(codes[level] != NONE),
            probabilities=_probabilities(model, scores, level),
            score=float(scores[0, columns[place]]),
            intercept=float(model.weights.intercepts[columns[place]]),
            offset=float(model.weights.offsets[columns[place]]),
            words=_evidence(by_word, place),
            lexicon=_evidence(by_term, place),
        )
        for place, (level, code) in enumerate(explained)
    ]
    names = name_spans(text, corpus.preprocessor)
    ignored = [Evidence(text[start:end], start, end, 0.0) for start, end in names]
    levels, shown = decisions[: len(tasks)], decisions[len(tasks) :]
    return Explanation(text, corpus.words.sequence(0), levels, ignored, shown)


def _label_to_show(task: Task, chosen: int) -> int:
    """Return the code of the label whose weights are shown.

    With more than two labels, this is the predicted label. With two, it is always the harmful
    label, or the second label if neither is known to be harmless.
    """
    if len(task.labels) != 2:
        return chosen
    return 0 if task.harmless == task.labels[1] else 1


def _probabilities(model: Model, scores: Floats, level: int) -> dict[Any, float] | None:
    """Return the probability of each label of one level, if the model gives probabilities."""
    if not model.weights.probabilistic:
        return None
    probabilities = model.hierarchy.probabilities(scores)[level][0].tolist()
    return dict(zip(model.hierarchy.tasks[level].labels, probabilities, strict=True))


def _evidence(weights_of: dict[_Passage, Floats], place: int) -> list[Evidence]:
    """List the passages in the order of the text, each with its weight for one explained label."""
    return [
        Evidence(passage.text, passage.start, passage.end, float(weights_of[passage][place]))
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
        weighed = block.weigh(
            vocabulary.count(corpus), hit_scales(corpus.lengths, model.longest_text)
        )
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


def top_features(model: Model, level: int) -> TopFeatures:
    """Return the n-grams with the highest weights at one level."""
    labels = model.hierarchy.tasks[level].labels
    found: TopFeatures = {label: {} for label in labels}
    for block, weights in zip(model.blocks, model.block_weights, strict=True):
        if block.weighting == "totals" or not block.width:
            continue
        level_weights = weights[:, model.hierarchy.columns[level]]
        for label, label_weights in zip(labels, level_weights.T, strict=True):
            names = block.vocabulary.select(_highest(label_weights)).names()
            if names:
                found[label][block.kind] = names
    return {label: kinds for label, kinds in found.items() if kinds}


def _highest(weights: Floats) -> Ints:
    """Return the places of the few highest positive weights, the highest first."""
    lowest_shown = np.sort(weights)[-_SHOWN:][0]
    candidates = np.flatnonzero((weights > 0) & (weights >= lowest_shown))
    return candidates[np.argsort(-weights[candidates], kind="stable")[:_SHOWN]]
