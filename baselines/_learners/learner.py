"""What every learner is given, and what it must give back."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from .._base.arrays import Floats, Ints, Sparse
from .._taxonomy import Taxonomy
from .folds import Ties
from .solvers import Solution, Solver
from .weights import Weights


class Examples(NamedTuple):
    """Rows to learn from. `total_scales` is the scale of each "totals" column, and else 0.

    `solved` keeps the binary models fitted on these features, for other recipes to reuse.
    """

    features: Sparse
    codes: Ints
    taxonomy: Taxonomy
    total_scales: Floats
    ties: Ties
    solved: dict[tuple[Solver, bytes], Solution]
    n_jobs: int = 1


class Learned(NamedTuple):
    """The weights and, if the learner cross-validates anyway, its out-of-fold scores."""

    weights: Weights
    out_of_fold: Floats | None = None


class Learner(ABC):
    """All that training knows of a learner. A costly one gets a worker to itself."""

    is_costly: ClassVar[bool] = False

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are log odds."""
        return True

    @abstractmethod
    def describe(self) -> str:
        """Say what it is, for a paper's methods."""

    @abstractmethod
    def fit(self, examples: Examples, seed: int) -> Learned:
        """Fit every task."""

    def with_regularisation(self, C: float) -> "Learner | None":
        """Return this learner with another C, or None if it has none."""
        return None
