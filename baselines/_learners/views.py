"""The bottom of the stack: several SVMs for each label, each with its own view of the features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints, Mask, Sparse
from .scalings import Scaling, Side
from .selection import Selection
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


class _RowSet(NamedTuple):
    """One set of rows, and how many of those rows hold each feature."""

    number: int
    rows: Selection
    frequency: Ints

    def sides(self, positive: Mask) -> tuple[Side, Side]:
        """Count the rows and features inside the mask, and those outside it."""
        inside = Side(int(positive.sum()), self.rows[positive].frequency())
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
        self._latest: _RowSet | None = None

    def __call__(self, job: Job) -> tuple[Floats, Floats]:
        """Return views by features, as weights for the unscaled features, and their intercepts."""
        row_set = self._select(job.row_set)
        positive = self._codes[self._row_sets[job.row_set], job.level] == job.label
        sides = row_set.sides(positive)
        solutions = [self._fit_view(view, row_set.rows, positive, sides) for view in self._views]
        slopes, intercepts = zip(*solutions, strict=True)
        return np.array(slopes), np.array(intercepts)

    def _select(self, number: int) -> _RowSet:
        """Select a set of rows, unless the last job has done so."""
        if self._latest is None or self._latest.number != number:
            # Free the last copy before making the next.
            self._latest = None
            rows = Selection.of(self._features, self._row_sets[number])
            self._latest = _RowSet(number, rows, rows.frequency())
        return self._latest

    def _fit_view(
        self, view: View, rows: Selection, positive: Mask, sides: tuple[Side, Side]
    ) -> Solution:
        """Fit one SVM, and fold any scaling of the features into its weights."""
        solver = Solver("svm", view.C, tol=_TOLERANCE)
        has_both_sides = positive.any() and not positive.all()
        if view.scaling is None or not rows.sizes.any() or not has_both_sides:
            return solver.separate(rows, positive, self._seed)
        factors = view.scaling.factors(*sides)
        slope, intercept = solver.separate(rows.scaled(factors), positive, self._seed)
        return slope * factors, intercept
