"""Everything that the page shows about one text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from .._model import Model
from .._model.explanation import Decision, explain
from .._model.thresholds import cascade_at, flag_probability
from .._taxonomy import NONE
from .._text.languages import CHINESE, detect_language
from .tree import forks


def pick_model(models: Sequence[Model], text: str) -> int:
    """Return the position of the first model that suits the text's script, then its language."""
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
        "warning": model.warning_for([text]),
        "tokens": explanation.tokens,
        "flag_probability": float(flag_probability(model, scores)[0]),
        "forks": [asdict(fork) for fork in tree.values()],
        "evidence": [
            {"level": level, "label": int(explained[level])}
            | _evidence(text, explanation.levels[level])
            for level in tree
        ],
    }


def _evidence(text: str, decision: Decision) -> dict[str, Any]:
    """Cut the text up here: JavaScript counts an emoji as two, so positions would not travel."""
    in_lexicon = {place for hit in decision.lexicon for place in range(hit.start, hit.end)}
    ends = [0, *(word.end for word in decision.words)]
    return {
        "words": [
            {
                "before": text[end : word.start],
                "text": word.text,
                "weight": word.weight,
                "in_lexicon": not in_lexicon.isdisjoint(range(word.start, word.end)),
            }
            for end, word in zip(ends, decision.words, strict=False)
        ],
        "lexicon": [{"text": hit.text, "weight": hit.weight} for hit in decision.lexicon],
        "intercept": decision.intercept,
        "score": decision.score,
    }
