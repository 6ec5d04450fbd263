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
    value: float
    low: float
    high: float

    def beats(self, floor: float) -> bool:
        return self.low > 0.5 and self.value >= floor

    def __str__(self) -> str:
        return f"AUC {self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def check_signal(data: Data, seed: int = 0) -> Iterator[Finding]:
    """Look at each level among the training rows where its parent leaves a choice."""
    taxonomy, codes, recipe = data.taxonomy, data.train.codes, get_recipe(_RECIPE, data.language)
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    for level, task in enumerate(taxonomy):
        choices = taxonomy.choices(codes, level)
        rows = np.flatnonzero((codes[:, level] != NONE) & (choices.sum(axis=1) > 1))
        labels, copies = codes[rows, level], problem.ties.copies[rows]
        if len(set(labels)) < 2:
            continue
        alone = replace(
            problem, codes=codes[:, [level]], taxonomy=Taxonomy(Task(task.name, task.labels))
        )
        scores = np.zeros((len(rows), len(task.labels)))
        for train, held_out in inner_folds(labels[:, None], seed, problem.ties[rows]):
            scores[held_out] = Fold(alone, rows[train], rows[held_out]).fit(recipe, seed).held_out
        auc = _auc(scores, labels, choices[rows], copies)
        verdict = (
            "predicts it"
            if auc.beats(_USEFUL_AUC)
            else "does not predict it clearly better than chance"
        )
        yield Finding(
            f"signal in {task.name}",
            auc.beats(_USEFUL_AUC),
            f"the text {verdict}: {auc} on {counted(len(rows), 'row')}",
        )
        yield _order(task, codes[rows], level, choices[rows], copies)


def _order(task: Task, codes: Ints, level: int, choices: Mask, copies: Ints) -> Finding:
    # A copy beside its original would look like a neighbour that agrees.
    firsts = np.sort(np.unique(copies, return_index=True)[1])
    codes, choices = codes[firsts], choices[firsts]
    name, labels = f"order of {task.name}", codes[:, level]
    is_label = np.eye(len(task.labels))[labels]
    window = np.ones(2 * _NEIGHBOURS_EACH_SIDE + 1)
    window[_NEIGHBOURS_EACH_SIDE] = 0
    nearby = convolve1d(is_label, window, axis=0, mode="constant")
    auc = _auc(nearby / np.maximum(nearby.sum(axis=1, keepdims=True), 1), labels, choices, firsts)
    if not auc.beats(_ORDERED_AUC):
        return Finding(name, True, "the labels do not follow the order of the file")
    if np.count_nonzero(np.diff(labels)) < 2 * len(np.unique(codes, axis=0)):
        detail = "the file is sorted by label. That does no harm here, since the folds are shuffled"
        return Finding(name, False, detail, serious=False)
    tenths = np.array(
        [part.mean(axis=0) for part in np.array_split(is_label, min(10, len(labels)))]
    )
    code = int(np.ptp(tenths, axis=0).round(9).argmax())
    detail = (
        f"the labels drift along the file. The neighbouring rows' labels give {auc}, and the "
        f"share of {task.labels[code]} runs from {tenths[:, code].min():.0%} to "
        f"{tenths[:, code].max():.0%} by tenth of the file"
    )
    return Finding(name, False, detail, serious=False)


def _auc(scores: Floats, labels: Ints, choices: Mask, copies: Ints) -> _Auc:
    """Average each label's AUC against the others open to its rows, with DeLong's variance."""
    values, influence = [], np.zeros(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(choices[:, label])
        own, is_positive = scores[rows, label], labels[rows] == label
        if is_positive.all() or not is_positive.any():
            continue
        ranks = rankdata(own)
        for side in (is_positive, ~is_positive):
            # For each row, the share of the other side that scores lower.
            below = (ranks[side] - rankdata(own[side])) / (~side).sum()
            right = below if side is is_positive else 1 - below
            influence[rows[side]] += (right - right.mean()) / side.sum()
        values.append(right.mean())
    if not values:
        return _Auc(0.5, 0, 1)
    mean = float(np.mean(values))
    margin = _MARGIN * float(np.linalg.norm(np.bincount(copies, influence))) / len(values)
    return _Auc(mean, max(mean - margin, 0), min(mean + margin, 1))
