"""Everything that the page shows about one text."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from .._model import Model
from .._model.explanation import Decision, Evidence, explain
from .._model.thresholds import cascade_at, flag_probability
from .._taxonomy import NONE
from .._text.languages import CHINESE, detect_language
from .._text.writing_systems import mixed_text_warning
from .tree import forks

# These are in Latin letters whatever the language of the post.
_LINK_OR_MENTION = re.compile(r"(?:https?://|www\.)[!-~]*|@[\w.-]*\w|\bURL\b", re.ASCII)


def _prose(text: str) -> str:
    return _LINK_OR_MENTION.sub(" ", text)


def pick_model(models: Sequence[Model], text: str) -> int:
    """Return the position of the first model that suits the text's script, then its language."""
    text = _prose(text)
    language = detect_language([text])

    def misfit(position: int) -> tuple[bool, bool, bool]:
        model = models[position]
        is_foreign = model.warning_for([text]) is not None
        # A few words are too few to be known as English, but Chinese is always known.
        return is_foreign, model.language != language.code, model.language == CHINESE.code

    return min(range(len(models)), key=misfit)


def analyse(model: Model, text: str, threshold: float | None) -> dict[str, Any]:
    """Return plain JSON. Without a threshold, the first level is the model's own decision."""
    scores = model.score([text])
    own = model.cascade(scores)
    codes = own if threshold is None else cascade_at(model, scores, threshold)
    tree = forks(model, scores[0], codes[0])

    explained = np.full(len(model.taxonomy), NONE)
    explained[list(tree)] = [fork.chosen for fork in tree.values()]
    # Always the flagging label, so that the highlights do not swap sides as the verdict does.
    explained[0] = cascade_at(model, scores, 0)[0, 0]
    explanation = explain(model, text, explained)
    return {
        "warning": model.warning_for([_prose(text)]) or mixed_text_warning(_prose(text)),
        "tokens": explanation.tokens,
        "flag_probability": float(flag_probability(model, scores)[0]),
        "forks": [asdict(fork) for fork in tree.values()],
        "evidence": [
            {"level": level, "label": int(explained[level])}
            | _evidence(text, explanation.levels[level], explanation.ignored)
            for level in tree
        ],
        "is_flagged": bool(codes[0, 0] != model.harmless),
    }


def _evidence(text: str, decision: Decision, ignored: list[Evidence]) -> dict[str, Any]:
    """Cut the text up here: JavaScript counts an emoji as two, so positions would not travel.

    A word's `total` is its weight plus its share of the lexicon terms that cover it.
    """
    words = sorted([*decision.words, *ignored], key=lambda word: word.start)
    word_at = np.full(len(text), -1)
    for number, word in enumerate(words):
        word_at[word.start : word.end] = number
    from_lexicon: defaultdict[int, float] = defaultdict(float)
    for hit in decision.lexicon:
        covered = [number for number in word_at[hit.start : hit.end].tolist() if number >= 0]
        for number in covered:
            from_lexicon[number] += hit.weight / len(covered)
    ends = [0, *(word.end for word in words)]
    return {
        "words": [
            {
                "before": text[ends[number] : word.start],
                "text": word.text,
                "weight": word.weight,
                "total": word.weight + from_lexicon.get(number, 0),
                "in_lexicon": number in from_lexicon,
                "is_ignored": word in ignored,
            }
            for number, word in enumerate(words)
        ],
        "lexicon": [{"text": hit.text, "weight": hit.weight} for hit in decision.lexicon],
        "intercept": decision.intercept,
        "score": decision.score,
    }
