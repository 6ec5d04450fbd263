"""Whether each level's labels follow from the text, and whether they follow the file's order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from scipy.stats import rankdata

from ..._base.arrays import Floats, Ints, Mask
from ..._base.errors import counted
from ..._data import Data
from ..._learners.folds import inner_folds
from ..._taxonomy import NONE, Task, Taxonomy
from ..._training.experiment import with_language
from ..._training.fitting import Fold, Problem
from ..._training.recipes import get_recipe
from .finding import Finding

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


def check_signal(data: Data, seed: int = 0) -> Iterator[Finding]:
    """Ask of each level whether the text predicts it, and whether the file's order does.

    Only the training rows count where the label above allows more than one label here.
    """
    data = with_language(data)
    taxonomy, codes, recipe = data.taxonomy, data.train.codes, get_recipe(_RECIPE, data.language)
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    for level, task in enumerate(taxonomy):
        choices = taxonomy.choices(codes, level)
        rows = np.flatnonzero((codes[:, level] != NONE) & (choices.sum(axis=1) > 1))
        labels, copies = codes[rows, level], problem.ties.family[rows]
        if len(set(labels)) < 2:
            continue
        one_level = replace(
            problem, codes=codes[:, [level]], taxonomy=Taxonomy(Task(task.name, task.labels))
        )
        scores = np.zeros((len(rows), len(task.labels)))
        for train, held_out in inner_folds(labels[:, None], seed, problem.ties[rows]):
            fold = Fold(one_level, rows[train], rows[held_out])
            scores[held_out] = fold.fit(recipe, seed).held_out
        yield _text_finding(task, _auc(scores, labels, choices[rows], copies), len(rows))
        yield _order_finding(task, codes[rows], level, choices[rows], copies)


def _text_finding(task: Task, auc: _Auc, n_rows: int) -> Finding:
    """Say whether the text predicts a task's labels, given their out-of-fold AUC."""
    is_useful = auc.beats(_USEFUL_AUC)
    verdict = "predicts it" if is_useful else "does not predict it clearly better than chance"
    detail = f"the text {verdict}: {auc} on {counted(n_rows, 'row')}"
    return Finding(f"signal in {task.name}", is_useful, detail)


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
