"""`check --signal`: whether the text predicts the labels, and whether the file's order does."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from scipy.stats import rankdata

from ..basics.errors import counted
from ..basics.types import Floats, Ints, Mask
from ..benchmark.planning import Experiment, Plan, language_of
from ..hierarchy import NONE, Hierarchy, Task
from ..recipes import get_recipe
from ..tables.dataset import Dataset
from ..training import CountedCorpus, cross_validate
from .result import CheckResult

_RECIPE = "char-svm"
_NEIGHBOURS_EACH_SIDE = 20
# On many rows even an AUC of .52 is significant, but nothing useful could be learned from it.
_USEFUL_AUC, _ORDERED_AUC = 0.55, 0.6
# A row's score depends on other rows, through training or as neighbours. That about doubles the
# variance, so the usual 95% margin is multiplied by the square root of 2.
_MARGIN = 1.96 * 2**0.5


class _Auc(NamedTuple):
    """An area under the ROC curve, and its 95% interval."""

    value: float
    low: float
    high: float

    def beats(self, floor: float) -> bool:
        """Return True if the AUC is at least `floor`, and its whole interval lies above 0.5."""
        return self.low > 0.5 and self.value >= floor

    def __str__(self) -> str:
        return f"AUC {self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def check_signal(data: Dataset, seed: int = 0) -> Iterator[CheckResult]:
    """Test, for each level, whether the text predicts the label, and whether the row order does.

    Only training rows are used, and only those whose parent label allows more than one label.
    """
    hierarchy, codes = data.hierarchy, data.train.codes
    stated = data.options.language if data.is_users else data.language
    language = language_of(data.name, data.train.texts, stated)
    recipe = get_recipe(_RECIPE, language)
    corpus = CountedCorpus.count(Experiment(data, Plan(language, [recipe])).training, [recipe])
    for level, task in enumerate(hierarchy):
        choices = hierarchy.choices(codes, level)
        has_choice = choices.any(axis=1) & ~hierarchy.is_forced(codes, level)
        rows = np.flatnonzero((codes[:, level] != NONE) & has_choice)
        labels, copies = codes[rows, level], data.train.families.family[rows]
        if len(set(labels)) < 2:
            continue
        alone = Hierarchy(Task(task.name, task.labels))
        training = replace(corpus.training, codes=codes[:, [level]], hierarchy=alone)
        scores = cross_validate(replace(corpus, training=training), recipe, seed, rows)
        auc = _auc(scores, labels, choices[rows], copies)
        is_useful = auc.beats(_USEFUL_AUC)
        verdict = "predicts it" if is_useful else "does not predict it clearly better than chance"
        detail = f"the text {verdict}: {auc} on {counted(len(rows), 'row')}"
        yield CheckResult(f"signal in {task.name}", is_useful, detail)
        yield _order_finding(task, codes[rows], level, choices[rows], copies)


def _order_finding(task: Task, codes: Ints, level: int, choices: Mask, copies: Ints) -> CheckResult:
    """Say whether the neighbouring rows' labels predict a row's label, and if so why."""
    # A copy beside its original would look like a neighbour that agrees.
    _, first_of_each_text = np.unique(copies, return_index=True)
    originals = np.sort(first_of_each_text)
    codes, choices = codes[originals], choices[originals]
    name, labels = f"order of {task.name}", codes[:, level]
    one_hot = np.eye(len(task.labels))[labels]
    auc = _auc(_shares_among_neighbours(one_hot), labels, choices, originals)
    if not auc.beats(_ORDERED_AUC):
        return CheckResult(
            name, passed=True, detail="the labels do not follow the order of the file"
        )
    # In a sorted file the label changes about once for each combination of labels.
    is_sorted = np.count_nonzero(np.diff(labels)) < 2 * len(np.unique(codes, axis=0))
    if is_sorted:
        detail = "the file is sorted by label. That does no harm here, since the folds are shuffled"
    else:
        detail = (
            f"the labels drift along the file. The neighbouring rows' labels give {auc}, and "
            f"{_widest_drift(task, one_hot)}"
        )
    return CheckResult(name, passed=False, detail=detail, serious=False)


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
