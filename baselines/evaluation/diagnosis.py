"""Asking a model about the labels: whether the text predicts them, and which ones it doubts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from scipy.optimize import isotonic_regression
from scipy.special import softmax
from scipy.stats import rankdata

from ..basics.errors import counted
from ..basics.types import Floats, Ints, Mask
from ..datasets.loader import Loader
from ..hierarchy import NONE, Hierarchy, Task
from ..learners.folds import inner_folds
from ..learners.stack import Stack
from ..recipes import HEADLINE, get_recipe
from ..tables.dataset import Dataset
from ..training import Fold, Problem
from .checks import Finding
from .planning import plan, with_language

_RECIPE = "char-svm"
_NEIGHBOURS_EACH_SIDE = 20
# On many rows even an AUC of .52 is significant, but nothing useful could be learned from it.
_USEFUL_AUC, _ORDERED_AUC = 0.55, 0.6
# Rows score each other, in folds or as neighbours, which about doubles the variance.
_MARGIN = 1.96 * 2**0.5


class _Auc(NamedTuple):
    """An area under the ROC curve, and its 95% interval."""

    value: float
    low: float
    high: float

    def beats(self, floor: float) -> bool:
        """Tell whether it is better than chance, and at least `floor`."""
        return self.low > 0.5 and self.value >= floor

    def __str__(self) -> str:
        return f"AUC {self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def check_signal(data: Dataset, seed: int = 0) -> Iterator[Finding]:
    """Ask of each level whether the text predicts it, and whether the file's order does.

    Only the training rows count where the label above allows more than one label here.
    """
    data = with_language(data)
    hierarchy, codes, recipe = data.hierarchy, data.train.codes, get_recipe(_RECIPE, data.language)
    problem = Problem.count(data, [recipe])
    for level, task in enumerate(hierarchy):
        choices = hierarchy.choices(codes, level)
        rows = np.flatnonzero((codes[:, level] != NONE) & (choices.sum(axis=1) > 1))
        labels, copies = codes[rows, level], problem.ties.family[rows]
        if len(set(labels)) < 2:
            continue
        one_level = replace(
            problem, codes=codes[:, [level]], hierarchy=Hierarchy(Task(task.name, task.labels))
        )
        scores = np.zeros((len(rows), len(task.labels)))
        for train, held_out in inner_folds(labels[:, None], seed, problem.ties[rows]):
            fold = Fold(one_level, rows[train], rows[held_out])
            scores[held_out] = fold.fit(recipe, seed).held_out
        auc = _auc(scores, labels, choices[rows], copies)
        is_useful = auc.beats(_USEFUL_AUC)
        verdict = "predicts it" if is_useful else "does not predict it clearly better than chance"
        detail = f"the text {verdict}: {auc} on {counted(len(rows), 'row')}"
        yield Finding(f"signal in {task.name}", is_useful, detail)
        yield _order_finding(task, codes[rows], level, choices[rows], copies)


def _order_finding(task: Task, codes: Ints, level: int, choices: Mask, copies: Ints) -> Finding:
    """Say whether the neighbouring rows' labels predict a row's label, and if so why."""
    # A copy beside its original would look like a neighbour that agrees.
    _, first_of_each_text = np.unique(copies, return_index=True)
    originals = np.sort(first_of_each_text)
    codes, choices = codes[originals], choices[originals]
    name, labels = f"order of {task.name}", codes[:, level]
    one_hot = np.eye(len(task.labels))[labels]
    auc = _auc(_shares_among_neighbours(one_hot), labels, choices, originals)
    if not auc.beats(_ORDERED_AUC):
        return Finding(name, passed=True, detail="the labels do not follow the order of the file")
    # In a sorted file the label changes about once for each combination of labels.
    is_sorted = np.count_nonzero(np.diff(labels)) < 2 * len(np.unique(codes, axis=0))
    if is_sorted:
        detail = "the file is sorted by label. That does no harm here, since the folds are shuffled"
    else:
        detail = (
            f"the labels drift along the file. The neighbouring rows' labels give {auc}, and "
            f"{_widest_drift(task, one_hot)}"
        )
    return Finding(name, passed=False, detail=detail, serious=False)


def _shares_among_neighbours(one_hot: Floats) -> Floats:
    """Return, for each row, each label's share of the rows just before and after it."""
    window = np.ones(2 * _NEIGHBOURS_EACH_SIDE + 1)
    window[_NEIGHBOURS_EACH_SIDE] = 0
    counts = convolve1d(one_hot, window, axis=0, mode="constant")
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _widest_drift(task: Task, one_hot: Floats) -> str:
    """Describe the label whose share differs most between the tenths of the file."""
    tenths = np.array_split(one_hot, min(10, len(one_hot)))
    shares = np.array([tenth.mean(axis=0) for tenth in tenths])
    code = int(np.ptp(shares, axis=0).round(9).argmax())
    return (
        f"the share of {task.labels[code]} runs from {shares[:, code].min():.0%} to "
        f"{shares[:, code].max():.0%} by tenth of the file"
    )


def _auc(scores: Floats, labels: Ints, choices: Mask, copies: Ints) -> _Auc:
    """Average each label's AUC against the other labels, on the rows that may take that label.

    The interval comes from DeLong's variance, which sums each row's squared influence on the AUC.
    Copies of a text count as one row there.
    """
    areas, influence = [], np.zeros(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(choices[:, label])
        label_scores, is_positive = scores[rows, label], labels[rows] == label
        if is_positive.all() or not is_positive.any():
            continue
        # For each row, the share of its pairs with the other side that are in the right order.
        positives_right = _share_of_others_below(label_scores, is_positive)
        negatives_right = 1 - _share_of_others_below(label_scores, ~is_positive)
        for side, right in ((is_positive, positives_right), (~is_positive, negatives_right)):
            influence[rows[side]] += (right - right.mean()) / len(right)
        areas.append(negatives_right.mean())
    if not areas:
        return _Auc(0.5, 0, 1)
    mean = float(np.mean(areas))
    margin = _MARGIN * float(np.linalg.norm(np.bincount(copies, influence))) / len(areas)
    return _Auc(mean, max(mean - margin, 0), min(mean + margin, 1))


def _share_of_others_below(scores: Floats, is_chosen: Mask) -> Floats:
    """Return, for each chosen row, the share of the other rows that score lower. A tie is half."""
    others_below = rankdata(scores)[is_chosen] - rankdata(scores[is_chosen])
    return np.asarray(others_below / (~is_chosen).sum())


class Suspect(NamedTuple):
    """A doubted label. `probability` is the estimated chance that such a text has another."""

    id: str
    task: str
    label: Any
    predicted: Any
    probability: float


def find_suspects(loader: Loader, data: Dataset, seed: int = 0) -> list[Suspect]:
    """Return the labels, at every level, where `best` thinks another one likelier.

    The most doubtful come first. Among equals, the label that the model finds less likely leads.
    """
    scores = _out_of_fold_scores(loader, data, seed)
    found: list[tuple[Suspect, float]] = []
    for level in range(len(data.hierarchy)):
        found += _suspects_at(level, data, scores)
    found.sort(key=lambda pair: (-pair[0].probability, pair[1]))
    return [suspect for suspect, _ in found]


def _out_of_fold_scores(loader: Loader, data: Dataset, seed: int) -> Floats:
    """Score each training row with a model of `best` that was not trained on it."""
    planned = plan(loader, replace(data, strays=()), [HEADLINE], cited=False)
    data, (best,) = planned.data, planned.recipes
    assert isinstance(best.learner, Stack)
    recipe = replace(best, learner=replace(best.learner, stops_early=False), drops_repeats=False)
    problem = Problem.count(data, [recipe])
    all_rows, no_rows = np.arange(len(data.train)), np.arange(0)
    scores = Fold(problem, all_rows, no_rows).fit(recipe, seed).out_of_fold
    assert scores is not None
    return scores


def _suspects_at(level: int, data: Dataset, scores: Floats) -> Iterator[tuple[Suspect, float]]:
    """Yield one level's suspects, each with the model's own probability of its label."""
    hierarchy, codes = data.hierarchy, data.train.codes
    task = hierarchy.tasks[level]
    rows = np.flatnonzero((codes[:, level] != NONE) & ~hierarchy.broken(codes, level))
    # The level above is taken as labelled, so that one slip is not listed at every level.
    allowed = np.where(
        hierarchy.choices(codes, level), scores[:, hierarchy.columns[level]], -np.inf
    )
    chances, labels = softmax(allowed[rows], axis=1), codes[rows, level]
    doubts = _doubts(chances, labels)
    for row, label, row_chances, doubt in zip(rows, labels, chances, doubts, strict=True):
        likeliest = row_chances.argmax()
        if row_chances[likeliest] > row_chances[label]:
            given, predicted = task.labels[label], task.labels[likeliest]
            suspect = Suspect(data.train.ids[row], task.name, given, predicted, doubt)
            yield suspect, row_chances[label]


def _doubts(chances: Floats, labels: Ints) -> Floats:
    """Return, for each row, the share of other labels among the rows that score like it.

    The model's own probabilities are too extreme at the ends, which is where suspects lie: posts
    that swear are often harmless, however high they score. Isotonic regression corrects that.
    """
    doubts = np.zeros(len(labels))
    for label in np.unique(labels):
        has_label = labels == label
        doubts[has_label] = 1 - _calibrated(chances[:, label], has_label)[has_label]
    return doubts


def _calibrated(scores: Floats, has_label: Mask) -> Floats:
    """Return each row's chance of having the label, as a rising function of its score.

    Rows with the same score are fitted as one point, so their order cannot tell them apart.
    """
    _, point_of_row, rows_at_point = np.unique(scores, return_inverse=True, return_counts=True)
    share_with_label = np.bincount(point_of_row, weights=has_label) / rows_at_point
    fitted = isotonic_regression(share_with_label, weights=rows_at_point).x
    return np.asarray(fitted[point_of_row])
