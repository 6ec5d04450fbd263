"""The bottom of the stack: several SVMs for each label, each with its own view of the features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from .._base.arrays import Floats, Ints, Sparse
from .._features.tfidf import document_frequency
from .solvers import Solver

# The combiner weighs these scores afresh, so a rough optimum serves as well as an exact one.
_TOLERANCE = 1.0


@dataclass(frozen=True)
class View:
    """A balanced SVM on features times their naive Bayes log-count ratio to `nb_power`.

    `fallback` is the weight of its score where too few rows can tell the combiner better.
    """

    C: float
    nb_power: float = 0.0
    fallback: float = 0.0


class Job(NamedTuple):
    """Tell one label from the others of its level, on one of the sets of rows."""

    rows: int
    level: int
    label: int


class Viewer:
    """Does jobs. Those on the same rows come one after another, and share a copy of them."""

    def __init__(
        self, features: Sparse, codes: Ints, rows: list[Ints], views: tuple[View, ...], seed: int
    ) -> None:
        self._features, self._codes, self._rows = features, codes, rows
        self._views, self._seed = views, seed
        self._copied: tuple[int, Sparse, Ints] | None = None

    def __call__(self, job: Job) -> tuple[Floats, Floats]:
        """Return views by features, as weights for the unscaled features, and their intercepts."""
        rows = self._rows[job.rows]
        if self._copied is None or self._copied[0] != job.rows:
            self._copied = None
            part = self._features if len(rows) == len(self._codes) else self._features[rows]
            self._copied = job.rows, part, document_frequency(part)
        _, part, frequency = self._copied
        positive = self._codes[rows, job.level] == job.label
        slopes, biases = np.zeros((len(self._views), part.shape[1])), np.zeros(len(self._views))
        for at, view in enumerate(self._views):
            scale: Floats = np.ones(1)
            scaled = part
            if view.nb_power and part.nnz:
                scale = (
                    _log_count_ratio(document_frequency(part[positive]), frequency) ** view.nb_power
                )
                values = part.data * scale.take(part.indices)
                scaled = csr_matrix((values, part.indices, part.indptr), shape=part.shape)
            slope, biases[at] = Solver("svm", view.C, tol=_TOLERANCE).separate(
                scaled, positive, self._seed
            )
            slopes[at] = slope * scale
        return slopes, biases


def _log_count_ratio(in_positives: Ints, in_all: Ints) -> Floats:
    """Return |log(p / q)|: each feature's smoothed share inside the class, over that outside it."""
    inside, outside = 1 + in_positives, 1 + in_all - in_positives
    return np.asarray(np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))
