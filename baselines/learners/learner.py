"""What a recipe's learner is given and gives back, and the two plain learners."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from ..basics.types import Floats, Ints, Mask, Sparse
from ..hierarchy import Hierarchy, rows_per_label
from .folds import FoldGroups
from .linear import UNSEEN, Solution, Solver, Weights, fit_levels
from .solving import LARGE, RowSelection, fits_in_parts, solve
from .views import View


@dataclass(frozen=True)
class TrainingRows:
    """Rows to learn from.

    - `features` has a row for each text. So has `codes`, which holds the labels as integers, with a
      column for each task.
    - `total_scales` has an entry for each feature. It is 0 for an n-gram. For a total of hits in
      a word list, it is the factor by which that total was scaled.
    - `fold_groups` says which rows must share a fold, if the learner cross-validates.
    - `solved` keeps the binary models that were fitted on these features, by their solver and their
      rows. Recipes share some, and a label such as SWSR's "non-sexist" needs one at every level.
    """

    features: Sparse
    codes: Ints
    hierarchy: Hierarchy
    total_scales: Floats
    seed: int
    n_jobs: int = 1
    fold_groups: FoldGroups | None = None
    solved: dict[tuple[Solver, bytes], Solution] = field(default_factory=dict)


class FitRecord(NamedTuple):
    """What a learner really did on one set of training rows, where that depends on the rows.

    `is_in_parts` says that the table was so large that SVMs were fitted on a part of it at a time.
    `n_repeats_dropped` counts the repeated texts that were left out. The other fields describe a
    `Stack`: it fitted the SVMs of `views` on `n_folds_fitted` of its `n_inner_folds`. Its
    `small_tasks` had so few rows that fixed weights were mixed into the learned ones.
    """

    is_in_parts: bool = False
    views: tuple[View, ...] = ()
    n_inner_folds: int = 0
    n_folds_fitted: int = 0
    small_tasks: tuple[str, ...] = ()
    n_repeats_dropped: int = 0


class Learned(NamedTuple):
    """The weights of every task. A learner that cross-validates has out-of-fold scores too."""

    weights: Weights
    effort: FitRecord = FitRecord()
    out_of_fold: Floats | None = None


class Learner(ABC):
    """A way to learn weights from examples. One that `cross_validates` takes far longer."""

    cross_validates: ClassVar[bool] = False

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are log odds."""
        return True

    @property
    def fits_in_parts(self) -> bool:
        """Whether it can learn from a large table without copying all the features."""
        return True

    @abstractmethod
    def fit(self, examples: TrainingRows) -> Learned:
        """Learn the weights of every task."""


@dataclass(frozen=True)
class Majority(Learner):
    """Scores each label by the log of its share of the training rows."""

    def fit(self, examples: TrainingRows) -> Learned:
        """Count the labels."""
        hierarchy = examples.hierarchy
        intercepts = np.full(hierarchy.n_labels, UNSEEN)
        for task, codes, columns in zip(
            hierarchy, examples.codes.T, hierarchy.columns, strict=True
        ):
            n_rows = rows_per_label(codes, len(task.labels))
            (seen,) = n_rows.nonzero()
            intercepts[columns.start + seen] = np.log(n_rows[seen] / n_rows.sum())
        matrix = np.zeros((examples.features.shape[1], hierarchy.n_labels))
        return Learned(Weights(matrix, intercepts, np.zeros_like(intercepts), probabilistic=True))


@dataclass(frozen=True)
class OneVsRest(Learner):
    """A logistic regression (LR) or an SVM for each label, with the settings in `solver`.

    If `start` is given, that model is fitted first, and `solver` begins from its weights.
    """

    solver: Solver
    start: Solver | None = None

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are log odds: LR's are, and an SVM's are not."""
        return self.solver.loss == "lr"

    @property
    def fits_in_parts(self) -> bool:
        """Whether it can learn from a large table without copying all the features."""
        return fits_in_parts(self.solver)

    def fit(self, examples: TrainingRows) -> Learned:
        """Learn the weights of every task."""

        @lru_cache(maxsize=1)
        def rows_of_level(applies: bytes) -> RowSelection:
            return RowSelection.of(examples.features, np.flatnonzero(np.frombuffer(applies, bool)))

        def fit_binary(applies: Mask, is_positive: Mask) -> Solution:
            sides = applies.tobytes() + is_positive.tobytes()
            solution = None
            for solver in filter(None, (self.start, self.solver)):
                if (solver, sides) not in examples.solved:
                    rows = rows_of_level(applies.tobytes())
                    examples.solved[solver, sides] = solve(
                        solver, rows, is_positive, examples.seed, solution
                    )
                solution = examples.solved[solver, sides]
            assert solution is not None
            return solution

        n_features = examples.features.shape[1]
        matrix, intercepts = fit_levels(examples.hierarchy, examples.codes, n_features, fit_binary)
        weights = Weights(matrix, intercepts, np.zeros_like(intercepts), self.gives_probabilities)
        return Learned(weights, FitRecord(self.fits_in_parts and examples.features.nnz > LARGE))
