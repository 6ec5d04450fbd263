"""What moving the first level's threshold does, measured on out-of-fold scores."""

from typing import Any

import numpy as np
from scipy.special import expit

from .._base.arrays import Floats, Ints
from .._taxonomy import NONE
from ..metrics._confusion import macro_f1, ratio
from . import Model

_THRESHOLDS = np.arange(101) / 100


def flag_probability(model: Model, scores: Floats) -> Floats:
    """Return each row's probability of any first-level label but the harmless one."""
    return 1 - model.taxonomy.probabilities(scores)[0][:, model.harmless]


def cascade_at(model: Model, scores: Floats, threshold: float) -> Ints:
    """Return the cascade's codes when the rows at or above a threshold are flagged."""
    decided = scores + model.weights.offsets
    rivals = decided[:, model.taxonomy.columns[0]].copy()
    rivals[:, model.harmless] = -np.inf
    is_flagged = flag_probability(model, scores) >= threshold
    first = np.where(is_flagged, rivals.argmax(axis=1), model.harmless)
    return model.taxonomy.cascade(decided, first)


def summarise(model: Model, scores: Floats, codes: Ints) -> dict[str, Any]:
    """Return plain JSON with no text in it; docs/model-files.md describes the fields."""
    taxonomy = model.taxonomy
    labelled = (codes[:, 0] != NONE) & ~np.isnan(scores[:, 0])
    scores, codes = scores[labelled], codes[labelled]
    harmless = model.harmless
    is_positive = codes[:, 0] != harmless
    probability = flag_probability(model, scores)
    all_flagged = cascade_at(model, scores, 0)
    none_flagged = cascade_at(model, scores, np.inf)

    points = []
    for threshold in _THRESHOLDS.tolist():
        is_flagged = probability >= threshold
        chosen = np.where(is_flagged[:, None], all_flagged, none_flagged)
        hits = (is_flagged & is_positive).sum()
        points.append(
            {
                "threshold": threshold,
                "flagged": int(is_flagged.sum()),
                "hits": int(hits),
                "precision": round(float(ratio(hits, is_flagged.sum())), 4),
                "recall": round(float(ratio(hits, is_positive.sum())), 4),
                "macro_f1": [
                    round(_macro_f1(gold, predicted, len(task.labels)), 4)
                    for task, gold, predicted in zip(taxonomy, codes.T, chosen.T, strict=True)
                ],
            }
        )
    offsets = model.weights.offsets[taxonomy.columns[0]]
    return {
        "harmless": taxonomy.tasks[0].labels[harmless],
        # With more than two labels, no single threshold equals the model's own decision.
        "default": float(expit(offsets[harmless] - offsets[1 - harmless]))
        if len(offsets) == 2
        else None,
        "rows": len(codes),
        "positives": int(is_positive.sum()),
        "points": points,
    }


def _macro_f1(gold: Ints, predicted: Ints, n_labels: int) -> float:
    def per_label(codes: Ints) -> Ints:
        return np.bincount(codes - NONE, minlength=n_labels + 1)[1:]

    hits = per_label(gold[gold == predicted])
    return float(macro_f1(hits, per_label(gold), per_label(predicted), "gold"))
