"""The bottom of the stack: several SVMs for each label, each with its own view of the features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Mask, Sparse
from .._features.tfidf import document_frequency
from .scalings import Scaling, Side
from .solvers import Solution, Solver

# The combiner weighs these scores afresh, so a rough optimum serves as well as an exact one.
_TOLERANCE = 1.0


@dataclass(frozen=True)
class View:
    """A class-balanced SVM, and how it scales the features.

    With no `scaling`, it reads the features as they are. `fallback` is the fixed weight that this
    SVM's score gets when there are too few rows to learn one.
    """

    C: float
    scaling: Scaling | None = None
    fallback: float = 0.0

    def describe(self) -> str:
        """Describe the view in a phrase."""
        if self.scaling is None:
            return f"C = {self.C:g}"
        return f"C = {self.C:g} on features scaled by {self.scaling}"


class Job(NamedTuple):
    """Tell one label from the others of its level, on the set of rows with this number."""

    row_set: int
    level: int
    label: int


class _Selection(NamedTuple):
    """The features of one set of rows, and how many of those rows hold each feature."""

    row_set: int
    features: Sparse
    frequency: Ints

    def sides(self, positive: Mask) -> tuple[Side, Side]:
        """Count the rows and features inside the mask, and those outside it."""
        inside = Side(int(positive.sum()), document_frequency(self.features[positive]))
        outside = Side(len(positive) - inside.n_rows, self.frequency - inside.frequency)
        return inside, outside


class ViewFitter:
    """Call it with a job, and it fits that job's SVM in every view.

    Jobs on the same set of rows should come one after another, since they share a copy of them.
    """

    def __init__(
        self,
        features: Sparse,
        codes: Ints,
        row_sets: list[Ints],
        views: tuple[View, ...],
        seed: int,
    ) -> None:
        self._features = features
        self._codes = codes
        self._row_sets = row_sets
        self._views = views
        self._seed = seed
        self._selection: _Selection | None = None

    def __call__(self, job: Job) -> tuple[Floats, Floats]:
        """Return views by features, as weights for the unscaled features, and their intercepts."""
        selection = self._select(job.row_set)
        positive = self._codes[self._row_sets[job.row_set], job.level] == job.label
        sides = selection.sides(positive)
        solutions = [
            self._fit_view(view, selection.features, positive, sides) for view in self._views
        ]
        slopes, intercepts = zip(*solutions, strict=True)
        return np.array(slopes), np.array(intercepts)

    def _select(self, row_set: int) -> _Selection:
        """Copy out a set of rows, unless the last job has done so."""
        if self._selection is None or self._selection.row_set != row_set:
            # Free the last copy before making the next.
            self._selection = None
            rows = self._row_sets[row_set]
            features = self._features if len(rows) == len(self._codes) else self._features[rows]
            self._selection = _Selection(row_set, features, document_frequency(features))
        return self._selection

    def _fit_view(
        self, view: View, features: Sparse, positive: Mask, sides: tuple[Side, Side]
    ) -> Solution:
        """Fit one SVM, and fold any scaling of the features into its weights."""
        solver = Solver("svm", view.C, tol=_TOLERANCE)
        has_both_sides = positive.any() and not positive.all()
        if view.scaling is None or features.nnz == 0 or not has_both_sides:
            return solver.separate(features, positive, self._seed)
        factors = view.scaling.factors(*sides)
        values = features.data * factors.take(features.indices)
        scaled = csr_matrix((values, features.indices, features.indptr), shape=features.shape)
        slope, intercept = solver.separate(scaled, positive, self._seed)
        return slope * factors, intercept
