"""Thresholds for flagging a text: applying one, choosing one, and measuring each out of fold."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import betaincinv, expit

from ..basics.errors import InputError, counted
from ..basics.types import Floats, Ints, Mask
from ..hierarchy import NO, NONE, Hierarchy, rows_per_label
from ..metrics.scores import macro_f1, ratio
from .linear import Model

_THRESHOLDS = np.arange(101) / 100
# The low end of a 95% interval lies above the truth this often.
_RISK = 0.025


def flag_probability(model: Model, scores: Floats) -> Floats:
    """Return each row's probability that its first-level label is not the harmless one."""
    return _flag_probabilities(model, scores)[0]


def _decided_levels(hierarchy: Hierarchy) -> list[int]:
    """Return the levels that a threshold applies to.

    Usually this is just [0]. If the first task comes from a --multi column, the threshold applies
    to every yes/no task from that column.
    """
    column = hierarchy.tasks[0].listed_in
    if column is None:
        return [0]
    return [level for level, task in enumerate(hierarchy) if task.listed_in == column]


def _harmless_code(model: Model, level: int) -> int:
    """Return the code of the harmless label at level 0, or of "no" at another --multi level."""
    return model.require_harmless() if level == 0 else model.hierarchy.tasks[level].labels.index(NO)


def _flag_probabilities(model: Model, scores: Floats) -> dict[int, Floats]:
    """Return each row's probability of a flag, for each level that a threshold decides."""
    probabilities = model.hierarchy.probabilities(scores)
    return {
        level: 1 - probabilities[level][:, _harmless_code(model, level)]
        for level in _decided_levels(model.hierarchy)
    }


def cascade_at(model: Model, scores: Floats, threshold: float) -> Ints:
    """Return the cascade's codes when the rows at or above a threshold are flagged."""
    steered = scores + model.weights.offsets
    for level, probability in _flag_probabilities(model, scores).items():
        column = model.hierarchy.columns[level].start + _harmless_code(model, level)
        # The harmless label loses in every flagged row, and wins in all the others.
        steered[:, column] = np.where(probability >= threshold, -np.inf, np.inf)
    return model.hierarchy.cascade(steered)


def decide(model: Model, scores: Floats, level: int | None, threshold: float | None) -> Ints:
    """Return the label codes of the whole cascade or, if a level is given, of that level alone.

    A threshold takes the place of the model's own decision at the first level.
    """
    if threshold is None:
        return model.cascade(scores) if level is None else model.independent(scores)[:, level]
    _require_fraction("a threshold", threshold)
    if level is not None and level not in _decided_levels(model.hierarchy):
        raise InputError(
            "a threshold is for the first level, and changes nothing in "
            f"{model.hierarchy.names[level]} on its own; leave out one of the two"
        )
    codes = cascade_at(model, scores, threshold)
    return codes if level is None else codes[:, level]


def choose_threshold(
    model: Model, threshold: float | None, min_precision: float | None, min_recall: float | None
) -> float | None:
    """Return the given `threshold`, or else choose one for `min_precision` or `min_recall`.

    The best of about a hundred thresholds usually owes part of its out-of-fold score to luck. So
    the lower confidence bound of the precision or recall must reach the target, not just the
    estimate.
    """
    if [threshold, min_precision, min_recall].count(None) < 2:
        raise InputError("give only one of --threshold, --min-precision and --min-recall")
    for measure, target in (("precision", min_precision), ("recall", min_recall)):
        if target is not None:
            _require_fraction(f"a {measure}", target)
            return _threshold_for(_figures(model), measure, target)
    return threshold


def _threshold_for(figures: dict[str, Any], measure: str, target: float) -> float:
    """Return the lowest threshold that is sure to reach a precision target.

    For a recall target, return the highest such threshold.
    """
    bounds = {
        point["threshold"]: _lower_bounds(point, figures["positives"])[measure]
        for point in figures["points"]
    }
    sure = [threshold for threshold, bound in bounds.items() if bound >= target]
    if not sure:
        raise InputError(
            f"no threshold is sure to give a {measure} of {target:g}. The most that can be "
            f"promised with confidence is {_rounded_down(max(bounds.values()))}. "
            "Ask for that, or train on more rows."
        )
    return float(min(sure) if measure == "precision" else max(sure))


def _lower_bounds(point: dict[str, Any], positives: int) -> dict[str, float]:
    """Return the lower Clopper-Pearson bounds of precision and recall at one threshold."""
    hits = point["hits"]
    return {
        measure: float(betaincinv(hits, n_rows - hits + 1, _RISK)) if hits else 0.0
        for measure, n_rows in (("precision", point["flagged"]), ("recall", positives))
    }


def _rounded_down(bound: float) -> str:
    return f"{math.floor(1000 * bound) / 1000:.3f}"


def _require_fraction(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} is a number from 0 to 1, not {value!r}")


def describe(model: Model, threshold: float) -> str:
    """Say what a threshold does, and what it gave out of fold."""
    first_task = model.hierarchy.tasks[0]
    is_listed = len(_decided_levels(model.hierarchy)) > 1
    if is_listed:
        flag = f"each label that {first_task.listed_in} lists"
    else:
        flag = f"not being {first_task.labels[model.require_harmless()]}"
    said = f"threshold {threshold:g} on the probability of {flag}"
    if not model.weights.probabilistic:
        said += " (for an SVM, a squashed score)"
    summary = model.about.get("thresholds")
    if not summary:
        return f"{said}; this model holds no out-of-fold figures"
    figures = _figures(model)
    nearest = min(figures["points"], key=lambda point: abs(point["threshold"] - threshold))
    said += (
        f"; out of fold, on {counted(summary['rows'], 'row')}, {nearest['threshold']:g} gave "
        f"precision {nearest['precision']:.3f} and recall {nearest['recall']:.3f}, with "
        f"{nearest['flagged']:,} flagged"
    )
    if is_listed:
        # Release 0.2.0 kept figures for the first listed label only.
        said += (
            ", over all those labels" if "listed" in summary else f", for {first_task.name} alone"
        )
    precision, recall = map(_rounded_down, _lower_bounds(nearest, figures["positives"]).values())
    return (
        f"{said}. Their 95% intervals have the lower bound {precision} for precision, and "
        f"{recall} for recall."
    )


def _figures(model: Model) -> dict[str, Any]:
    """Return the model's stored out-of-fold figures, by which a threshold is chosen.

    `positives` is the number of rows that should be flagged, and `points` holds each threshold's
    precision and recall.
    """
    model.require_harmless()
    summary = model.about.get("thresholds")
    if not summary:
        raise InputError(
            "this model holds no out-of-fold figures to choose a threshold by. Train it with "
            "`offlang train`, or as the recipe best, and with this --harmless. Or give --threshold."
        )
    return dict(summary.get("listed", summary))


def summarise(model: Model, scores: Floats, codes: Ints) -> dict[str, Any]:
    """Say what each threshold gives on out-of-fold scores, whose gold labels are `codes`.

    The summary is plain JSON with no text in it; docs/model-files.md describes its fields.
    """
    labelled = (codes[:, 0] != NONE) & ~np.isnan(scores[:, 0])
    scores, codes = scores[labelled], codes[labelled]
    probabilities = _flag_probabilities(model, scores)
    positives = {level: codes[:, level] != _harmless_code(model, level) for level in probabilities}
    summary: dict[str, Any] = {
        "harmless": model.hierarchy.tasks[0].labels[model.require_harmless()],
        "default": _default_threshold(model),
        "rows": len(codes),
        **_curve(probabilities[0], positives[0]),
    }
    for point, cascade in zip(summary["points"], _cascades(model, scores), strict=True):
        point["macro_f1"] = [
            round(_macro_f1(gold, predicted, len(task.labels)), 4)
            for task, gold, predicted in zip(model.hierarchy, codes.T, cascade.T, strict=True)
        ]
    if len(probabilities) > 1:
        summary["listed"] = _curve(
            np.concatenate(list(probabilities.values())), np.concatenate(list(positives.values()))
        )
    return summary


def _curve(probability: Floats, is_positive: Mask) -> dict[str, Any]:
    """Return the number of positive rows, and each threshold's precision, recall and counts."""
    points = []
    for threshold in _THRESHOLDS.tolist():
        is_flagged = probability >= threshold
        hits = (is_flagged & is_positive).sum()
        points.append(
            {
                "threshold": threshold,
                "flagged": int(is_flagged.sum()),
                "hits": int(hits),
                "precision": round(float(ratio(hits, is_flagged.sum())), 4),
                "recall": round(float(ratio(hits, is_positive.sum())), 4),
            }
        )
    return {"positives": int(is_positive.sum()), "points": points}


def _cascades(model: Model, scores: Floats) -> Iterator[Ints]:
    """Yield what `cascade_at` gives for each threshold.

    This is quicker than calling it each time.
    """
    if_flagged, if_not = cascade_at(model, scores, 0), cascade_at(model, scores, np.inf)
    probabilities = _flag_probabilities(model, scores)
    # Each task depends on whether its top ancestor is flagged. If no threshold applies to that
    # ancestor, `if_flagged` and `if_not` are equal for the task, so any probability will do.
    tops = [model.hierarchy.path(level)[0] for level in range(len(model.hierarchy))]
    deciding = np.column_stack([probabilities.get(top, probabilities[0]) for top in tops])
    for threshold in _THRESHOLDS.tolist():
        yield np.where(deciding >= threshold, if_flagged, if_not)


def _default_threshold(model: Model) -> float | None:
    """Return the threshold that gives the model's usual decision, or None unless it is binary."""
    offsets = model.weights.offsets[model.hierarchy.columns[0]]
    if len(offsets) != 2:
        return None
    harmless = model.require_harmless()
    return float(expit(offsets[harmless] - offsets[1 - harmless]))


def _macro_f1(gold: Ints, predicted: Ints, n_labels: int) -> float:
    """Return the macro-F1 of label codes, in which NONE stands for no label."""
    hits = rows_per_label(gold[gold == predicted], n_labels)
    support, n_predicted = rows_per_label(gold, n_labels), rows_per_label(predicted, n_labels)
    return float(macro_f1(hits, support, n_predicted, "gold"))
