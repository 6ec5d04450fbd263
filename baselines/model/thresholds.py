"""The first level's threshold: deciding by one, and what each gave on out-of-fold scores."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit

from ..basics.errors import InputError, counted
from ..basics.types import Floats, Ints, Mask
from ..hierarchy import NONE, Hierarchy, rows_per_label
from ..labels.cells import NO
from ..metrics.scores import macro_f1, ratio
from .linear import Model

_THRESHOLDS = np.arange(101) / 100
_ENOUGH_FLAGS = 30


def flag_probability(model: Model, scores: Floats) -> Floats:
    """Return each row's probability of any first-level label but the harmless one."""
    return _flag_probabilities(model, scores)[0]


def _decided_levels(hierarchy: Hierarchy) -> list[int]:
    """Return the levels that a threshold decides.

    That is the first level. If `--multi` made it from a column that lists several labels, it is
    the yes/no task of each of them.
    """
    column = hierarchy.tasks[0].listed_in
    if column is None:
        return [0]
    return [level for level, task in enumerate(hierarchy) if task.listed_in == column]


def _harmless_code(model: Model, level: int) -> int:
    """Return the code of the label that is no flag, at a level that a threshold decides."""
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
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise InputError(f"a threshold is a number from 0 to 1, not {threshold!r}")
    if level is not None and level not in _decided_levels(model.hierarchy):
        raise InputError(
            "a threshold is for the first level, and changes nothing in "
            f"{model.hierarchy.names[level]} on its own; leave out one of the two"
        )
    codes = cascade_at(model, scores, threshold)
    return codes if level is None else codes[:, level]


def lowest_with_precision(model: Model, precision: float) -> float:
    """Return the threshold that finds the most while it keeps this precision out of fold."""
    points = [point for point in _figures(model)["points"] if point["flagged"]]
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
    figures = _figures(model)
    points, positives = figures["points"], max(figures["positives"], 1)
    reaching = [point["threshold"] for point in points if point["hits"] / positives >= recall]
    # A threshold of 0 flags every row, and so misses none.
    return float(max(reaching, default=0))


def describe(model: Model, threshold: float) -> str:
    """Say what a threshold does, and what it gave out of fold."""
    first_task = model.hierarchy.tasks[0]
    is_listed = len(_decided_levels(model.hierarchy)) > 1
    if is_listed:
        flag = f"each label that {first_task.listed_in} lists"
    else:
        flag = f"any label but {first_task.labels[model.require_harmless()]}"
    said = f"threshold {threshold:g} on the probability of {flag}"
    if not model.weights.probabilistic:
        said += " (for an SVM, a squashed score)"
    summary = model.about.get("thresholds")
    if not summary:
        return f"{said}; this model holds no out-of-fold figures"
    points = _figures(model)["points"]
    nearest = min(points, key=lambda point: abs(point["threshold"] - threshold))
    said += (
        f"; out of fold, on {counted(summary['rows'], 'row')}, {nearest['threshold']:g} gave "
        f"precision {nearest['precision']:.3f} and recall {nearest['recall']:.3f}"
    )
    said += f", with {nearest['flagged']:,} flagged"
    if nearest["flagged"] < _ENOUGH_FLAGS:
        said += ", which is too few to trust that precision"
    if "listed" in summary:
        return f"{said}, over all those labels"
    # Release 0.2.0 kept figures for the first listed label only.
    return f"{said}, for {first_task.name} alone" if is_listed else said


def _figures(model: Model) -> dict[str, Any]:
    """Return the out-of-fold `positives` and `points` that a threshold is chosen by."""
    model.require_harmless()
    summary = model.about.get("thresholds")
    if not summary:
        raise InputError(
            "this model holds no out-of-fold figures to choose a threshold by; train it with "
            "`offlang train` and this --harmless, or give --threshold"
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
    """Count the positives, and how many of them each threshold finds among those that it flags."""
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
    """Yield what `cascade_at` gives for each threshold in turn, from only two calls of it."""
    if_flagged, if_not = cascade_at(model, scores, 0), cascade_at(model, scores, np.inf)
    probabilities = _flag_probabilities(model, scores)
    # A task follows the top of its own path. Where no threshold decides that, the two agree.
    tops = [model.hierarchy.path(level)[0] for level in range(len(model.hierarchy))]
    deciding = np.column_stack([probabilities.get(top, probabilities[0]) for top in tops])
    for threshold in _THRESHOLDS.tolist():
        yield np.where(deciding >= threshold, if_flagged, if_not)


def _default_threshold(model: Model) -> float | None:
    """Return the threshold that equals the model's own decision. Only two labels have one."""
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
