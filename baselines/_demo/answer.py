"""Everything that the page shows about one text."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from .._base.arrays import Floats, Ints
from .._model import Model
from .._model.explanation import Decision, Evidence, explain
from .._model.thresholds import cascade_at, flag_probability
from .._taxonomy import NONE
from .._text.contacts import prose
from .._text.writing_systems import mixed_text_warning
from .tree import Fork, forks


def analyse(model: Model, text: str, threshold: float | None) -> dict[str, Any]:
    """Return a model's verdict on a text, its path and its evidence, as plain JSON.

    Without a threshold, the first level is the model's own decision. A model with no harmless
    label flags nothing, so what is said of flags is None.
    """
    scores = model.score([text])
    can_flag = model.harmless is not None
    if threshold is None or not can_flag:
        codes = model.cascade(scores)[0]
    else:
        codes = cascade_at(model, scores, threshold)[0]
    tree = forks(model, scores[0], codes)
    explained = _labels_to_explain(model, scores, tree)
    explanation = explain(model, text, explained)

    evidence = [
        {
            "level": level,
            "label": int(explained[level]),
            **_evidence(text, explanation.levels[level], explanation.ignored),
        }
        for level in tree
    ]
    return {
        "warning": model.warning_for([text]) or _mixed(model, text),
        "tokens": explanation.tokens,
        "flag_probability": float(flag_probability(model, scores)[0]) if can_flag else None,
        "forks": [asdict(fork) for fork in tree.values()],
        "evidence": evidence,
        "is_flagged": bool(codes[0] != model.harmless) if can_flag else None,
    }


def _mixed(model: Model, text: str) -> str | None:
    """Warn of a text in two scripts, unless the model was trained on two languages."""
    return None if "+" in model.language else mixed_text_warning(prose(text))


def _labels_to_explain(model: Model, scores: Floats, tree: dict[int, Fork]) -> Ints:
    """Return the code of each level's chosen label, but at the first level of the one that flags.

    Otherwise the highlights would swap sides whenever the verdict does.
    """
    codes = np.full(len(model.taxonomy), NONE)
    for level, fork in tree.items():
        codes[level] = fork.chosen
    if model.harmless is not None:
        codes[0] = cascade_at(model, scores, 0)[0, 0]
    return codes


def _evidence(text: str, decision: Decision, ignored: list[Evidence]) -> dict[str, Any]:
    """Return what each word and lexicon term adds to one label's score.

    A word's `total` is its weight plus its share of the lexicon terms that cover it. The text is
    cut into words here because JavaScript counts an emoji as two, so positions would not travel.
    """
    words = sorted([*decision.words, *ignored], key=lambda word: word.start)
    lexicon_shares = _lexicon_shares(len(text), words, decision.lexicon)
    shown_words = []
    previous_end = 0
    for number, word in enumerate(words):
        shown_words.append(
            {
                "before": text[previous_end : word.start],
                "text": word.text,
                "weight": word.weight,
                "total": word.weight + lexicon_shares.get(number, 0),
                "in_lexicon": number in lexicon_shares,
                "is_ignored": word in ignored,
            }
        )
        previous_end = word.end
    return {
        "words": shown_words,
        "lexicon": [{"text": hit.text, "weight": hit.weight} for hit in decision.lexicon],
        "intercept": decision.intercept,
        "score": decision.score,
    }


def _lexicon_shares(n_chars: int, words: list[Evidence], hits: list[Evidence]) -> dict[int, float]:
    """Share each lexicon hit's weight among the words that it covers, letter by letter.

    The keys are the words' positions in `words`.
    """
    word_at: list[int | None] = [None for _ in range(n_chars)]
    for number, word in enumerate(words):
        for place in range(word.start, word.end):
            word_at[place] = number

    shares: defaultdict[int, float] = defaultdict(float)
    for hit in hits:
        covered = [number for number in word_at[hit.start : hit.end] if number is not None]
        for number in covered:
            shares[number] += hit.weight / len(covered)
    return shares
