"""The plain learners: the majority class, and one-vs-rest LR or SVM."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..basics.types import Floats, Ints, Mask, Sparse
from ..hierarchy import NONE, Hierarchy
from .folds import Ties
from .solving import Selection, Solution, Solver

# The score of a label that training never saw, low enough that it is never chosen.
UNSEEN = -50.0


@dataclass(frozen=True, eq=False)
class Weights:
    """Features by labels, the labels of all tasks side by side.

    A label's score is its column times the features, plus its intercept. Offsets are added
    for the decision alone. `probabilistic` says that scores are log odds, which an SVM's are not.
    """

    matrix: Floats
    intercepts: Floats
    offsets: Floats
    probabilistic: bool = False


class Examples(NamedTuple):
    """Rows to learn from.

    - `features` is rows by features, and `codes` is rows by tasks: the labels, as numbers.
    - `total_scales` has an entry for each feature. It is 0 for an n-gram. For a total of hits in
      a word list, it is the factor by which that total was scaled.
    - `ties` says which rows must share a fold, if the learner cross-validates.
    - `solved` keeps the binary models fitted on these features, for other recipes to reuse,
      by their solver and by bytes that say which rows were on which side.
    """

    features: Sparse
    codes: Ints
    hierarchy: Hierarchy
    total_scales: Floats
    ties: Ties
    solved: dict[tuple[Solver, bytes], Solution]
    n_jobs: int = 1


class Learned(NamedTuple):
    """The weights and, if the learner cross-validates anyway, its out-of-fold scores."""

    weights: Weights
    out_of_fold: Floats | None = None


class Learner(ABC):
    """A way to learn weights from examples. In a benchmark, a costly one is a job of its own."""

    is_costly: ClassVar[bool] = False

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are log odds."""
        return True

    @property
    def fits_in_parts(self) -> bool:
        """Whether it can learn from a large table without copying all the features."""
        return True

    @abstractmethod
    def describe(self) -> str:
        """Describe the learner in a phrase, for the methods section of a paper."""

    @abstractmethod
    def fit(self, examples: Examples, seed: int) -> Learned:
        """Learn the weights of every task."""

    def with_regularisation(self, C: float) -> "Learner | None":
        """Return this learner with another C, or None if it has none."""
        return None


@dataclass(frozen=True)
class Majority(Learner):
    """Scores each label by the log of its share of the training rows."""

    def describe(self) -> str:
        """Describe the learner in a phrase."""
        return "the commonest training label"

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Count the labels."""
        features, codes, hierarchy = examples.features, examples.codes, examples.hierarchy
        intercepts = np.full(hierarchy.n_labels, UNSEEN)
        for task_codes, columns in zip(codes.T, hierarchy.columns, strict=True):
            seen, rows_per_label = np.unique(task_codes[task_codes != NONE], return_counts=True)
            intercepts[columns.start + seen] = np.log(rows_per_label / rows_per_label.sum())
        matrix = np.zeros((features.shape[1], hierarchy.n_labels))
        return Learned(Weights(matrix, intercepts, np.zeros_like(intercepts), probabilistic=True))


@dataclass(frozen=True)
class OneVsRest(Learner):
    """One binary model per label, trained on the rows where the task applies.

    If `start` is given, it is solved first, and `solver` begins at its solution. That saves time,
    since a benchmark fits the same SVM for another recipe anyway.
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
        return self.solver.fits_in_parts

    def describe(self) -> str:
        """Describe the learner in a phrase."""
        balance = "class-balanced " if self.solver.balanced else ""
        kind = "logistic regression" if self.gives_probabilities else "linear SVM"
        return f"a {balance}one-vs-rest {kind} (C = {self.solver.C:g})"

    def with_regularisation(self, C: float) -> Learner:
        """Return this learner with another C."""
        return replace(self, solver=replace(self.solver, C=C))

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Learn the weights of every task."""
        features, codes, hierarchy = examples.features, examples.codes, examples.hierarchy
        matrix = np.zeros((features.shape[1], hierarchy.n_labels))
        intercepts = np.full(hierarchy.n_labels, UNSEEN)
        for task_codes, columns in zip(codes.T, hierarchy.columns, strict=True):
            applies = task_codes != NONE
            rows = Selection.of(features, np.flatnonzero(applies))
            labels = task_codes[applies]
            seen = np.unique(labels)
            if len(seen) == 1:
                intercepts[columns.start + seen] = 0
            for label, shares in contrasts(seen):
                slope, intercept = self._solve(examples, rows, applies, labels == label, seed)
                for place in np.flatnonzero(shares):
                    column = columns.start + seen[place]
                    matrix[:, column] = shares[place] * slope
                    intercepts[column] = shares[place] * intercept
        offsets = np.zeros_like(intercepts)
        return Learned(Weights(matrix, intercepts, offsets, self.gives_probabilities))

    def _solve(
        self, examples: Examples, rows: Selection, applies: Mask, positive: Mask, seed: int
    ) -> Solution:
        """Fit one binary model, unless another task or recipe has posed the same problem.

        A label such as SWSR's "non-sexist" poses the same problem at every level.
        """
        solved = examples.solved
        problem = applies.tobytes() + positive.tobytes()
        first_guess = None
        if self.start is not None:
            if (self.start, problem) not in solved:
                solved[self.start, problem] = self.start.separate(rows, positive, seed)
            first_guess = solved[self.start, problem]
        if (self.solver, problem) not in solved:
            solution = self.solver.separate(rows, positive, seed, first_guess)
            solved[self.solver, problem] = solution
        return solved[self.solver, problem]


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
