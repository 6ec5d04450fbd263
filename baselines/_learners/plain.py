"""The plain learners: the majority class, and one-vs-rest LR or SVM."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.arrays import Floats, Ints
from .._taxonomy import NONE
from .learner import Examples, Learned, Learner
from .solvers import Solver
from .weights import UNSEEN, Weights


@dataclass(frozen=True)
class Majority(Learner):
    """Scores each label by the log of its share of the training rows."""

    def describe(self) -> str:
        """Say what it is, for a paper's methods."""
        return "the commonest training label"

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Count the labels."""
        features, codes, taxonomy = examples.features, examples.codes, examples.taxonomy
        intercepts = np.full(taxonomy.n_labels, UNSEEN)
        for own, columns in zip(codes.T, taxonomy.columns, strict=True):
            seen, rows = np.unique(own[own != NONE], return_counts=True)
            intercepts[columns][seen] = np.log(rows / rows.sum())
        matrix = np.zeros((features.shape[1], taxonomy.n_labels))
        return Learned(Weights(matrix, intercepts, np.zeros_like(intercepts), probabilistic=True))


@dataclass(frozen=True)
class OneVsRest(Learner):
    """One binary model per label, trained on the rows where the task applies.

    The solver begins at the solution of `start`, which a table has fitted for another row anyway.
    """

    solver: Solver
    start: Solver | None = None

    @property
    def gives_probabilities(self) -> bool:
        """An SVM's scores are no log odds."""
        return self.solver.loss == "lr"

    def describe(self) -> str:
        """Say what it is, for a paper's methods."""
        kind = "logistic regression" if self.gives_probabilities else "linear SVM"
        return (
            f"a {'class-balanced ' * self.solver.balanced}one-vs-rest {kind} (C = "
            f"{self.solver.C:g})"
        )

    def with_regularisation(self, C: float) -> Learner:
        """Return this learner with another C."""
        return replace(self, solver=replace(self.solver, C=C))

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Fit every task."""
        features, codes, taxonomy = examples.features, examples.codes, examples.taxonomy
        # An outside label, such as SWSR's "non-sexist", poses the same problem at each level.
        solved = examples.solved
        matrix = np.zeros((features.shape[1], taxonomy.n_labels))
        intercepts = np.full(taxonomy.n_labels, UNSEEN)
        for own, columns in zip(codes.T, taxonomy.columns, strict=True):
            applies = own != NONE
            rows, labels = features if applies.all() else features[applies], own[applies]
            seen = np.unique(labels)
            if len(seen) == 1:
                intercepts[columns][seen] = 0
            for label, shares in contrasts(seen):
                problem, solution = applies.tobytes() + (labels == label).tobytes(), None
                for solver in filter(None, [self.start, self.solver]):
                    if (solver, problem) not in solved:
                        solved[solver, problem] = solver.separate(
                            rows, labels == label, seed, solution
                        )
                    solution = solved[solver, problem]
                slope, intercept = solved[self.solver, problem]
                for code, share in zip(seen[shares != 0], shares[shares != 0], strict=True):
                    matrix[:, columns.start + code] = share * slope
                    intercepts[columns.start + code] = share * intercept
        return Learned(
            Weights(matrix, intercepts, np.zeros_like(intercepts), self.gives_probabilities)
        )


def contrasts(seen: Ints) -> list[tuple[int, Floats]]:
    """List the labels to separate from the rest, each with its score's share for every label.

    Two labels need only one model, half of whose score goes to each.
    """
    if len(seen) == 2:
        return [(int(seen[1]), np.array([-0.5, 0.5]))]
    return list(zip(seen.tolist(), np.eye(len(seen)), strict=True)) if len(seen) > 2 else []
