"""Learning a weight for each feature and label, with a linear SVM or logistic regression (LR).

Both tell one label from the rest. A text's score for that label is its features times the weights,
plus an intercept. Each level of the hierarchy gets such a model for each of its labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..basics.types import Floats, Ints, Mask, Sparse
from ..hierarchy import NONE, Hierarchy

# The score of a label that training never saw, low enough that it is never chosen.
UNSEEN = -50.0
# Scores end within about .001 of the optimum's, so how a version gets there hardly matters.
_LR_TOLERANCE = 1e-5
# Roughly. It moves where the search starts, and not the optimum.
_LOG_ODDS_PER_MARGIN = 2.7

# The weights of one binary model, and its intercept.
Solution: TypeAlias = tuple[Floats, float]


@dataclass(frozen=True, eq=False)
class Weights:
    """What every learner ends as: features by labels, the labels of all tasks side by side.

    A label's score is its column times the features, plus its intercept. Offsets are added for the
    decision alone. `probabilistic` says that scores are log odds, which an SVM's are not.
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


def fit_svm(features: Sparse, is_positive: Mask, solver: Solver, seed: int) -> Solution:
    """Return the weights and the intercept that tell the positive rows from the rest."""
    # Imported here, since scoring and predicting need none of it and start a second sooner.
    from sklearn.svm import LinearSVC

    class_weight = "balanced" if solver.balanced else None
    svm = LinearSVC(
        C=solver.C, class_weight=class_weight, dual=True, tol=solver.tol, random_state=seed
    )
    svm.fit(features, is_positive)
    return svm.coef_[0], float(svm.intercept_[0])


def fit_lr(features: Sparse, is_positive: Mask, solver: Solver, svm: Solution | None) -> Solution:
    """The same for LR, whose scores are log odds. It gets there sooner from an SVM's solution."""
    from sklearn.linear_model import LogisticRegression

    class_weight = "balanced" if solver.balanced else None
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
    """Return features by labels, and each label's intercept. `codes` is rows by levels.

    `fit_binary` is `fit_svm` or `fit_lr` on the features. It is told which rows to learn from, and
    which of those are positive.
    """
    matrix = np.zeros((n_features, hierarchy.n_labels))
    intercepts = np.full(hierarchy.n_labels, UNSEEN)
    for level_codes, columns in zip(codes.T, hierarchy.columns, strict=True):
        # A level learns only from the rows where its question applies.
        applies = level_codes != NONE
        labels = level_codes[applies]
        seen = np.unique(labels)
        intercepts[columns.start + seen] = 0
        for label, shares in contrasts(seen):
            slope, intercept = fit_binary(applies, labels == label)
            for place in np.flatnonzero(shares):
                column = columns.start + seen[place]
                matrix[:, column] = shares[place] * slope
                intercepts[column] = shares[place] * intercept
    return matrix, intercepts


class Contrast(NamedTuple):
    """A binary model that tells `label` from the rest, and each label's share of its score."""

    label: int
    shares: Floats


def contrasts(seen: Ints) -> list[Contrast]:
    """List the binary models that it takes to tell these labels apart.

    Two labels need only one model: half of its score counts for one, and half against the other.
    """
    if len(seen) < 2:
        return []
    if len(seen) == 2:
        return [Contrast(int(seen[1]), np.array([-0.5, 0.5]))]
    all_to_itself = np.eye(len(seen))
    return [Contrast(int(label), all_to_itself[place]) for place, label in enumerate(seen)]
