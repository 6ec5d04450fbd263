"""Everything that the page shows about one text: its path down the labels, and the evidence.

Labels are sent to the page as codes. A code is the label's index among the labels of its level.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ..basics.types import Floats, Ints
from ..hierarchy import NONE
from ..model.evidence import Decision, Evidence, lexicon_shares
from ..model.explanation import explain
from ..model.linear import Model
from ..model.thresholds import cascade_at, flag_probability
from ..text.contacts import LINK, PERSON, prose
from ..text.scripts import mixes_scripts


@dataclass(frozen=True)
class Fork:
    """One branching point in the page's tree: the labels that one parent label allows.

    - `under` is the parent label's code, or None at the top.
    - `labels` holds the codes of the allowed labels.
    - `values` holds their probabilities given the parent label, or an SVM's scores.
    - `chosen` is the code of the winning label.
    - `reached` is False if the cascade did not come this way. The fork is still drawn, and `chosen`
      is then the label that would have won.
    - `overall` is the probability of the whole path from the top to `chosen`, or None for an SVM.
    """

    level: int
    under: int | None
    labels: list[int]
    values: list[float]
    chosen: int
    reached: bool
    overall: float | None
    scores: list[float]
    offsets: list[float]


def analyse(model: Model, text: str, threshold: float | None) -> dict[str, Any]:
    """Return a model's verdict on a text, its path and its evidence, as plain JSON.

    Without a threshold, the model's usual decision is used. If the model has no harmless label,
    "flag_probability" and "is_flagged" are None.
    """
    scores = model.score([text])
    can_flag = model.harmless is not None
    if threshold is None or not can_flag:
        codes = model.cascade(scores)[0]
    else:
        codes = cascade_at(model, scores, threshold)[0]
    tree = _forks(model, scores[0], codes)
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
        "warning": _warning(model, text),
        "placeholders": _placeholders(model, text),
        "tokens": explanation.tokens,
        "flag_probability": float(flag_probability(model, scores)[0]) if can_flag else None,
        "forks": [asdict(fork) for fork in tree.values()],
        "evidence": evidence,
        "is_flagged": bool(codes[0] != model.harmless) if can_flag else None,
    }


def _warning(model: Model, text: str) -> str | None:
    """Return why the verdict is unreliable: "language", "scripts", or None if it is not."""
    if model.warning_for([text]):
        return "language"
    is_bilingual = "+" in model.language
    return "scripts" if not is_bilingual and mixes_scripts(prose(text)) else None


def _placeholders(model: Model, text: str) -> list[dict[str, str]]:
    """Return each link, name, address or phone number, and the placeholder that the model reads."""
    preprocessor = model.read([text]).preprocessor
    visible = preprocessor.visible(text)
    return [
        {"typed": visible[edit.start : edit.end], "read_as": edit.new.strip()}
        for edit in preprocessor.edits(visible)
        if edit.new.strip() in (LINK, PERSON)
    ]


def _forks(model: Model, scores: Floats, codes: Ints) -> dict[int, Fork]:
    """Return the `Fork` that the page shows at each level, for one text.

    `scores` are the text's scores, and `codes` the labels that its cascade chose. A level is left
    out only if no label in its parent's fork leads there.
    """
    drawn: dict[int, Fork] = {}
    for level, parent in enumerate(model.hierarchy.parents):
        if parent is None:
            drawn[level] = _fork(model, scores, level, None, int(codes[level]))
        elif parent not in drawn:
            continue
        elif drawn[parent].reached and _is_a_real_choice(model, codes, level):
            drawn[level] = _fork(model, scores, level, int(codes[parent]), int(codes[level]))
        else:
            under = _likeliest_way_to(model, level, drawn[parent])
            if under is not None:
                drawn[level] = _fork(model, scores, level, under, None)
    return drawn


def _open_label_counts(model: Model, level: int) -> Ints:
    """For each label of the parent task, count the labels that it allows at this level."""
    return np.asarray(model.hierarchy.allowed[level].sum(axis=1))


def _is_a_real_choice(model: Model, codes: Ints, level: int) -> bool:
    """Return True if the cascade gave this level a label that says something new.

    Some datasets label a harmless text at every level, as with "non-sexist". Such a label is the
    only one open there, and just repeats the harmless label above it.
    """
    if codes[level] == NONE:
        return False
    is_forced = model.hierarchy.is_forced(codes[None], level)[0]
    return not (
        codes[0] == model.harmless and is_forced and _open_label_counts(model, level).max() > 1
    )


def _likeliest_way_to(model: Model, level: int, above: Fork) -> int | None:
    """Choose the parent label under which to draw a level that the cascade did not reach.

    Prefer a parent label that allows several labels, and then the highest score. Return None if no
    parent label leads to this level.
    """
    open_counts = _open_label_counts(model, level)
    ways = []
    for code, score, offset in zip(above.labels, above.scores, above.offsets, strict=True):
        if open_counts[code] > 0:
            leaves_a_choice = open_counts[code] > 1
            ways.append((leaves_a_choice, score + offset, code))
    if not ways:
        return None
    _, _, best_code = max(ways)
    return best_code


def _fork(model: Model, scores: Floats, level: int, under: int | None, chosen: int | None) -> Fork:
    """Describe one level under one parent label. `chosen` is None if the text does not reach it."""
    hierarchy = model.hierarchy
    labels = np.flatnonzero(hierarchy.allowed[level][NONE if under is None else under])
    label_scores = scores[hierarchy.columns[level]][labels]
    offsets = model.weights.offsets[hierarchy.columns[level]][labels]

    reached = chosen is not None
    if chosen is None:
        chosen = int(labels[(label_scores + offsets).argmax()])

    if model.weights.probabilistic:
        values = softmax(label_scores)
        from_the_top = hierarchy.probabilities(scores[np.newaxis])[level][0]
        overall = float(from_the_top[chosen])
    else:
        values, overall = label_scores, None

    return Fork(
        level=level,
        under=under,
        labels=labels.tolist(),
        values=values.tolist(),
        chosen=chosen,
        reached=reached,
        overall=overall,
        scores=label_scores.tolist(),
        offsets=offsets.tolist(),
    )


def _labels_to_explain(model: Model, scores: Floats, tree: dict[int, Fork]) -> Ints:
    """Return the code of the label to explain at each level, which is usually the chosen label.

    At the first level it is the likeliest harmful label, even for a harmless text. Otherwise the
    highlights would swap colours whenever the verdict changes.
    """
    codes = np.full(len(model.hierarchy), NONE)
    for level, fork in tree.items():
        codes[level] = fork.chosen
    if model.harmless is not None:
        codes[0] = cascade_at(model, scores, 0)[0, 0]
    return codes


def _evidence(text: str, decision: Decision, ignored: list[Evidence]) -> dict[str, Any]:
    """Return what each word and lexicon term adds to one label's score.

    A word's `total` is its weight plus its share of the lexicon terms that cover it. The text is
    cut into words here, because JavaScript counts an emoji as two characters, and so would misread
    Python's positions.
    """
    words = sorted([*decision.words, *ignored], key=lambda word: word.start)
    shares = lexicon_shares(len(text), words, decision.lexicon)
    shown_words = []
    previous_end = 0
    for number, word in enumerate(words):
        shown_words.append(
            {
                "before": text[previous_end : word.start],
                "text": word.text,
                "weight": word.weight,
                "total": word.weight + shares.get(number, 0),
                "in_lexicon": number in shares,
                "is_ignored": word in ignored,
            }
        )
        previous_end = word.end
    return {
        "words": shown_words,
        "lexicon": [
            {"text": text[hit.start : hit.end], "weight": hit.weight} for hit in decision.lexicon
        ],
        "intercept": decision.intercept,
        "score": decision.score,
    }
