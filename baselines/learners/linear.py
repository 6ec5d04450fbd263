"""Learning a weight for each feature and label, with a linear SVM or logistic regression (LR).

Both tell one label from the rest. A text's score for that label is its features times the weights,
plus an intercept. Each level of the hierarchy gets such a model for each of its labels.

Here is the whole method, from the counts of the words "nice", "damn" and "you" to macro-F1:

>>> from scipy.sparse import csr_array
>>> from baselines.features.weighting import inverse_document_frequency, tfidf
>>> from baselines.hierarchy import Task
>>> from baselines.metrics import score
>>> counts = np.array([[1, 0, 0], [1, 0, 1], [0, 2, 0], [0, 1, 1]])
>>> a, b = ["NOT", "NOT", "OFF", "OFF"], [None, None, "UNT", "TIN"]
>>> levels = Hierarchy(Task("a", ("NOT", "OFF")), Task.under("a", "b", {"OFF": ("TIN", "UNT")}))
>>> idf = inverse_document_frequency((counts > 0).sum(axis=0), n_texts=4)
>>> features = tfidf(csr_array(counts), idf, scale=1, length_power=1)
>>> def svm(rows, is_positive):
...     return fit_svm(features[rows], is_positive, Solver("svm", C=1), seed=0)
>>> matrix, intercepts = fit_levels(levels, levels.encode([a, b]), 3, svm)
>>> predicted = levels.decode(levels.cascade(features @ matrix + intercepts))
>>> predicted.tolist()
[['NOT', None], ['NOT', None], ['OFF', 'UNT'], ['OFF', 'TIN']]
>>> score(b, predicted[:, 1]).macro_f1
1.0
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..basics.types import Floats, Ints, Mask, Sparse
from ..hierarchy import NONE, Hierarchy

# The score of a label that training never saw, low enough that it is never chosen.
UNSEEN = -50.0
# Scores end close to the optimum's, so how a version or a processor gets there hardly matters.
_LR_TOLERANCE = 1e-5
# Roughly. It moves where the search starts, and not the optimum.
_LOG_ODDS_PER_MARGIN = 2.7

# The weights of one binary model, and its intercept.
Solution: TypeAlias = tuple[Floats, float]


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights that a learner gives, for the labels of all tasks side by side.

    `matrix` has a row for each feature and a column for each label. A label's score is the features
    times its column, plus its intercept. `offsets` are added only when a label is chosen.
    `probabilistic` says that scores are log odds, which an SVM's are not.
    """

    matrix: Floats
    intercepts: Floats
    offsets: Floats
    probabilistic: bool = False


@dataclass(frozen=True)
class Solver:
    """The settings of one binary model.

    A smaller `C` keeps the weights smaller. `balanced` gives both sides the same total weight, so
    that a rare label is not ignored. `tol` says when the SVM stops.
    """

    loss: Literal["lr", "svm"]
    C: float
    balanced: bool = True
    # liblinear's own default for its dual solvers; scikit-learn's 1e-4 triples the time.
    tol: float = 0.1


def balanced_weights(is_positive: Mask) -> dict[bool, float]:
    """Return the class weights of `class_weight="balanced"` as a dict, which is quicker to fit."""
    half, n_positive = len(is_positive) / 2, int(is_positive.sum())
    return {True: half / n_positive, False: half / (len(is_positive) - n_positive)}


def fit_svm(features: Sparse, is_positive: Mask, solver: Solver, seed: int) -> Solution:
    """Fit a linear SVM that tells the positive rows from the rest. Return (weights, intercept)."""
    # Imported here, since scoring and predicting need none of it and start a second sooner.
    from sklearn.svm import LinearSVC

    class_weight = balanced_weights(is_positive) if solver.balanced else None
    svm = LinearSVC(
        C=solver.C, class_weight=class_weight, dual=True, tol=solver.tol, random_state=seed
    )
    svm.fit(features, is_positive)
    return svm.coef_[0], float(svm.intercept_[0])


def fit_lr(features: Sparse, is_positive: Mask, solver: Solver, svm: Solution | None) -> Solution:
    """Fit an LR that tells the positive rows from the rest. Return (weights, intercept).

    `svm` may hold an SVM's solution for the same rows. Starting from it makes the fit quicker.
    """
    from sklearn.linear_model import LogisticRegression

    class_weight = balanced_weights(is_positive) if solver.balanced else None
    lr = LogisticRegression(
        solver="newton-cg", class_weight=class_weight, tol=_LR_TOLERANCE, warm_start=True
    )
    # scikit-learn 1.10 replaces C with its inverse.
    lr.set_params(**{"alpha": 1 / solver.C} if hasattr(lr, "alpha") else {"C": solver.C})
    if svm is not None:
        slope, intercept = svm
        lr.coef_ = _LOG_ODDS_PER_MARGIN * np.array([slope])
        lr.intercept_ = _LOG_ODDS_PER_MARGIN * np.array([intercept])
    lr.fit(features, is_positive)
    return lr.coef_[0], float(lr.intercept_[0])


def fit_levels(
    hierarchy: Hierarchy, codes: Ints, n_features: int, fit_binary: Callable[[Mask, Mask], Solution]
) -> tuple[Floats, Floats]:
    """Fit every level. Return weights of shape (n_features, n_labels), and the intercepts.

    `codes` holds the labels as integers, with a row for each text and a column for each level.
    `fit_binary(rows, is_positive)` must call `fit_svm` or `fit_lr` on those rows of the features.
    """
    matrix = np.zeros((n_features, hierarchy.n_labels))
    intercepts = np.full(hierarchy.n_labels, UNSEEN)
    for level_codes, level_columns in zip(codes.T, hierarchy.columns, strict=True):
        # A level learns only from the rows where its question applies.
        applies = level_codes != NONE
        labels = level_codes[applies]
        seen = np.unique(labels)
        columns = level_columns.start + seen
        intercepts[columns] = 0
        for label, shares in one_against_rest(seen):
            slope, intercept = fit_binary(applies, labels == label)
            (sharing,) = shares.nonzero()
            matrix[:, columns[sharing]] = np.outer(slope, shares[sharing])
            intercepts[columns[sharing]] = intercept * shares[sharing]
    return matrix, intercepts


def one_against_rest(labels: Ints) -> list[tuple[int, Floats]]:
    """List the binary models that are needed to tell these labels apart.

    Each is a pair (positive label, shares). The model adds `shares[i] * score` to the score of
    `labels[i]`. With three labels, the first model's shares are [1, 0, 0]. Two labels need only one
    model, with the shares [-0.5, 0.5].
    """
    if len(labels) == 2:
        return [(labels[1], np.array([-0.5, 0.5]))]
    return list(zip(labels, np.eye(len(labels)), strict=True)) if len(labels) > 2 else []
