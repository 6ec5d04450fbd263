"""The bottom of the stack: several SVMs for each label, each with its own view of the features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Mask, Sparse
from .._features.tfidf import document_frequency
from .solvers import Solution, Solver

# The combiner weighs these scores afresh, so a rough optimum serves as well as an exact one.
_TOLERANCE = 1.0


@dataclass(frozen=True)
class View:
    """A class-balanced SVM, and how it scales the features.

    Each feature is multiplied by its naive Bayes log-count ratio to the power `nb_power`, so 0
    leaves the features as they are. `fallback` is the fixed weight that this SVM's score gets when
    there are too few rows to learn one.
    """

    C: float
    nb_power: float = 0.0
    fallback: float = 0.0

    def describe(self) -> str:
        """Describe the view in a phrase."""
        if self.nb_power == 0:
            return f"C = {self.C:g}"
        return f"C = {self.C:g} on features scaled by naive Bayes ratios"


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
        solutions = [self._fit_view(view, selection, positive) for view in self._views]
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

    def _fit_view(self, view: View, selection: _Selection, positive: Mask) -> Solution:
        """Fit one SVM, and fold any scaling of the features into its weights."""
        features = selection.features
        solver = Solver("svm", view.C, tol=_TOLERANCE)
        if view.nb_power == 0 or features.nnz == 0:
            return solver.separate(features, positive, self._seed)
        ratios = _log_count_ratio(document_frequency(features[positive]), selection.frequency)
        scales = ratios**view.nb_power
        values = features.data * scales.take(features.indices)
        scaled = csr_matrix((values, features.indices, features.indptr), shape=features.shape)
        slope, intercept = solver.separate(scaled, positive, self._seed)
        return slope * scales, intercept


def _log_count_ratio(in_positives: Ints, in_all: Ints) -> Floats:
    """Return |log(p / q)|: each feature's smoothed share inside the class, over that outside it."""
    inside = 1 + in_positives
    outside = 1 + in_all - in_positives
    return np.asarray(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))
