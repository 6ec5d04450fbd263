"""The SVMs of the stack (stack.py): several for each label, each with its own view.

A *view* is one way of scaling the features. It may multiply a feature by a larger factor the better
that feature tells a label from the rest. Such a feature then needs a smaller weight, which the SVM
penalises less, so the SVM relies on it more.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from ..basics.types import Floats, Ints, Mask, Sparse
from .linear import Solution, Solver
from .solving import RowSelection, solve

# The combiner weighs these scores afresh, so a rough optimum serves as well as an exact one.
_TOLERANCE = 1.0


class Side(NamedTuple):
    """The rows with a label, or those without: their number, and how many hold each feature."""

    n_rows: int
    frequency: Ints


@dataclass(frozen=True)
class NaiveBayes:
    """A scaling of each feature by its absolute naive Bayes log-count ratio, to a `power`.

    The ratio compares how often the feature occurs in the rows with a label and in those without.
    """

    power: float

    def factors(self, inside: Side, outside: Side) -> Floats:
        """Return |log(p / q)| ** power for each feature.

        p is the feature's smoothed share of all the features in the rows with the label (`inside`),
        and q is its share in the other rows (`outside`).
        """
        counts_inside = 1 + inside.frequency
        counts_outside = 1 + outside.frequency
        shares_inside = counts_inside / counts_inside.sum()
        shares_outside = counts_outside / counts_outside.sum()
        return np.asarray(np.abs(np.log(shares_inside / shares_outside)) ** self.power)


@dataclass(frozen=True)
class Separation:
    """A scaling of each feature by its absolute bi-normal separation (Forman 2008).

    That is z(p) - z(q), where z is the normal quantile, and p and q are the shares of the rows with
    and without the label that hold the feature.

    An insult shows that a post is offensive, but no word shows as surely that it is harmless. So
    the features that speak for the label and those that speak against it each get a weight.
    """

    weight_for: float
    weight_against: float

    def factors(self, inside: Side, outside: Side) -> Floats:
        """Return each feature's factor, given the rows with the label and those without.

        The factors are scaled so that their mean square, over all occurrences of features, is 1.
        """
        n_rows = inside.n_rows + outside.n_rows
        separation = _z_scores(inside, n_rows) - _z_scores(outside, n_rows)
        weights = np.where(separation > 0, self.weight_for, self.weight_against)
        factors = np.abs(separation) * weights
        mean_square = np.average(factors**2, weights=inside.frequency + outside.frequency)
        if mean_square == 0:
            # Both sides hold the same texts, so no feature is better than another.
            return np.ones_like(factors)
        return np.asarray(factors / np.sqrt(mean_square))


Scaling: TypeAlias = NaiveBayes | Separation


def _z_scores(side: Side, n_rows: int) -> Floats:
    """Return, for each feature, the share of a side's rows that hold it, as a z-score.

    A side is the rows with a label, or those without, and `n_rows` counts both sides. The share is
    smoothed, and then turned into a quantile of the standard normal distribution.
    """
    # A small side is smoothed less, or every feature that it lacks would seem to speak for it.
    added = np.sqrt(2 * side.n_rows / n_rows)
    # There are far fewer possible frequencies than features, so each is worked out once.
    shares = (np.arange(side.n_rows + 1) + added) / (side.n_rows + 2 * added)
    return np.asarray(ndtri(shares).take(side.frequency))


@dataclass(frozen=True)
class View:
    """A class-balanced SVM, and how it scales the features.

    With no `scaling`, it reads the features as they are. `fallback` is the fixed weight that this
    SVM's score gets when there are too few rows to learn one.
    """

    C: float
    scaling: Scaling | None = None
    fallback: float = 0.0


class Job(NamedTuple):
    """One binary problem: to tell `label` from the other labels of its `level`.

    `row_set` says which rows to train on. It is a position in the `row_sets` of a `ViewFitter`.
    """

    row_set: int
    level: int
    label: int


class _RowSet(NamedTuple):
    """One set of rows, and how many of those rows hold each feature."""

    number: int
    rows: RowSelection
    frequency: Ints

    def sides(self, positive: Mask) -> tuple[Side, Side]:
        """Return the counts for the rows that `positive` marks, and those for the other rows."""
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
        """Fit the job's SVM in each view, and return the weights and the intercepts.

        The weights have the shape (n_views, n_features), and apply to the unscaled features.
        """
        row_set = self._select(job.row_set)
        positive = self._codes[self._row_sets[job.row_set], job.level] == job.label
        sides = row_set.sides(positive)
        solutions = [self._fit_view(view, row_set.rows, positive, sides) for view in self._views]
        slopes, intercepts = zip(*solutions, strict=True)
        return np.array(slopes), np.array(intercepts)

    def _select(self, number: int) -> _RowSet:
        """Return the set of rows with this number, reusing the last job's if it is the same."""
        if self._latest is None or self._latest.number != number:
            # Free the last copy before making the next.
            self._latest = None
            rows = RowSelection.of(self._features, self._row_sets[number])
            self._latest = _RowSet(number, rows, rows.frequency())
        return self._latest

    def _fit_view(
        self, view: View, rows: RowSelection, positive: Mask, sides: tuple[Side, Side]
    ) -> Solution:
        """Fit one SVM, and fold any scaling of the features into its weights."""
        solver = Solver("svm", view.C, tol=_TOLERANCE)
        has_both_sides = positive.any() and not positive.all()
        if view.scaling is None or not rows.sizes.any() or not has_both_sides:
            return solve(solver, rows, positive, self._seed)
        factors = view.scaling.factors(*sides)
        slope, intercept = solve(solver, rows.scaled(factors), positive, self._seed)
        return slope * factors, intercept
