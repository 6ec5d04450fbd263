"""What every learner is given, and what it must give back."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from .._base.arrays import Floats, Ints, Sparse
from .._taxonomy import Taxonomy
from .folds import Ties
from .solvers import Solution, Solver
from .weights import Weights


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
