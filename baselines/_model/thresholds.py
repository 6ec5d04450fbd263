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
    with_offsets = scores + model.weights.offsets
    harmful_scores = with_offsets[:, model.taxonomy.columns[0]].copy()
    harmful_scores[:, model.harmless] = -np.inf
    is_flagged = flag_probability(model, scores) >= threshold
    first_level = np.where(is_flagged, harmful_scores.argmax(axis=1), model.harmless)
    return model.taxonomy.cascade(with_offsets, first_level)


def decide(model: Model, scores: Floats, level: int | None, threshold: float | None) -> Ints:
    """Return the label codes of the whole cascade or, if a level is given, of that level alone.

    A threshold takes the place of the model's own decision at the first level.
    """
    if threshold is None:
        return model.cascade(scores) if level is None else model.independent(scores)[:, level]
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise InputError(f"a threshold is a number from 0 to 1, not {threshold!r}")
    if level:
        raise InputError(
            "a threshold is for the first level, and changes nothing in "
            f"{model.taxonomy.names[level]} on its own; leave out one of the two"
        )
    codes = cascade_at(model, scores, threshold)
    return codes if level is None else codes[:, 0]


def lowest_with_precision(model: Model, precision: float) -> float:
    """Return the threshold that finds the most while it keeps this precision out of fold."""
    points = [point for point in _points(model) if point["flagged"]]
    reaching = [point["threshold"] for point in points if _precision(point) >= precision]
    if reaching:
        return float(min(reaching))
    best = max(points, key=_precision)
    raise InputError(
        f"no threshold gave a precision of {precision:g} out of fold. The best on offer is "
        f"{best['precision']:.4f}, with a recall of {best['recall']:.4f}, at --threshold "
        f"{best['threshold']:g}."
    )


def _precision(point: dict[str, Any]) -> float:
    """Return the precision at one threshold exactly; the stored one is rounded."""
    return float(point["hits"] / point["flagged"])


def highest_with_recall(model: Model, recall: float) -> float:
    """Return the threshold that flags the fewest while it keeps this recall out of fold."""
    points = _points(model)
    positives = max(model.about["thresholds"]["positives"], 1)
    reaching = [point["threshold"] for point in points if point["hits"] / positives >= recall]
    # A threshold of 0 flags every row, and so misses none.
    return float(max(reaching, default=0))


def describe(model: Model, threshold: float) -> str:
    """Say what a threshold does, and what it gave out of fold."""
    harmless = model.taxonomy.tasks[0].labels[model.harmless]
    said = f"threshold {threshold:g} on the probability of any label but {harmless}"
    if not model.weights.probabilistic:
        said += " (for an SVM, a squashed score)"
    summary = model.about.get("thresholds")
    if not summary:
        return f"{said}; this model holds no out-of-fold figures"
    nearest = min(summary["points"], key=lambda point: abs(point["threshold"] - threshold))
    return (
        f"{said}; out of fold, on {counted(summary['rows'], 'row')}, {nearest['threshold']:g} gave "
        f"precision {nearest['precision']:.3f} and recall {nearest['recall']:.3f}"
    )


def _points(model: Model) -> list[dict[str, Any]]:
    """Return what each threshold gave out of fold, or refuse if the model does not know."""
    if not model.about.get("thresholds"):
        raise InputError(
            "this model holds no out-of-fold figures to choose a threshold by; train it with "
            "`offlang train`, or give --threshold"
        )
    return list(model.about["thresholds"]["points"])


def summarise(model: Model, scores: Floats, codes: Ints) -> dict[str, Any]:
    """Say what each threshold gives on out-of-fold scores, whose gold labels are `codes`.

    The summary is plain JSON with no text in it; docs/model-files.md describes its fields.
    """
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
    return {
        "harmless": taxonomy.tasks[0].labels[harmless],
        "default": _default_threshold(model),
        "rows": len(codes),
        "positives": int(is_positive.sum()),
        "points": points,
    }


def _default_threshold(model: Model) -> float | None:
    """Return the threshold that equals the model's own decision. Only two labels have one."""
    offsets = model.weights.offsets[model.taxonomy.columns[0]]
    if len(offsets) != 2:
        return None
    other_label = 1 - model.harmless
    return float(expit(offsets[model.harmless] - offsets[other_label]))


def _macro_f1(gold: Ints, predicted: Ints, n_labels: int) -> float:
    """Return the macro-F1 of label codes, in which NONE stands for no label."""

    def rows_per_label(codes: Ints) -> Ints:
        return np.bincount(codes[codes != NONE], minlength=n_labels)

    hits = rows_per_label(gold[gold == predicted])
    return float(macro_f1(hits, rows_per_label(gold), rows_per_label(predicted), "gold"))
