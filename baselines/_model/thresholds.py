"""The first level's threshold: deciding by one, and what each gave on out-of-fold scores."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit

from .._base.arrays import Floats, Ints
from .._base.errors import InputError, counted
from .._taxonomy import NONE
from ..metrics._confusion import macro_f1, ratio
from .linear_model import Model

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


def decide(model: Model, scores: Floats, level: int | None, threshold: float | None) -> Ints:
    """Return the cascade's codes, or one level's own. A threshold decides the first level."""
    if threshold is None:
        return model.cascade(scores) if level is None else model.independent(scores)[:, level]
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise InputError(f"a threshold is a number from 0 to 1, not {threshold!r}")
    if level:
        raise InputError(
            f"a threshold is for the first level, and changes nothing in "
            f"{model.taxonomy.names[level]} "
            "on its own; leave out one of the two"
        )
    codes = cascade_at(model, scores, threshold)
    return codes if level is None else codes[:, 0]


def lowest_with_precision(model: Model, precision: float) -> float:
    """Return the threshold that finds the most while it keeps this precision out of fold."""
    points = [point for point in _points(model) if point["flagged"]]
    if reaching := [
        own["threshold"] for own in points if own["hits"] / own["flagged"] >= precision
    ]:
        return float(min(reaching))
    best = max(points, key=lambda point: point["hits"] / point["flagged"])
    raise InputError(
        f"no threshold gave a precision of {precision:g} out of fold. The best on offer is "
        f"{best['precision']:.4f}, with a recall of {best['recall']:.4f}, at --threshold "
        f"{best['threshold']:g}."
    )


def highest_with_recall(model: Model, recall: float) -> float:
    """Return the threshold that flags the fewest while it keeps this recall out of fold."""
    points, positives = _points(model), model.about["thresholds"]["positives"]
    return float(
        max(
            own["threshold"]
            for own in points
            if own["hits"] / max(positives, 1) >= recall or not own["threshold"]
        )
    )


def describe(model: Model, threshold: float) -> str:
    """Say what a threshold does, and what it gave out of fold."""
    harmless = model.taxonomy.tasks[0].labels[model.harmless]
    said = f"threshold {threshold:g} on the probability of any label but {harmless}"
    if not model.weights.probabilistic:
        said += " (for an SVM, a squashed score)"
    if not (summary := model.about.get("thresholds")):
        return f"{said}; this model holds no out-of-fold figures"
    point = min(summary["points"], key=lambda own: abs(own["threshold"] - threshold))
    return (
        f"{said}; out of fold, on {counted(summary['rows'], 'row')}, {point['threshold']:g} gave "
        f"precision {point['precision']:.3f} and recall {point['recall']:.3f}"
    )


def _points(model: Model) -> list[dict[str, Any]]:
    if not model.about.get("thresholds"):
        raise InputError(
            "this model holds no out-of-fold figures to choose a threshold by; train it with "
            "`offlang train`, or give --threshold"
        )
    return list(model.about["thresholds"]["points"])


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
