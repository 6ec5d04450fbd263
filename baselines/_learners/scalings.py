"""Factors that stretch the features which tell a label from the rest, before an SVM reads them.

An SVM pays less for leaning on a stretched feature, so it trusts that one sooner.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from .._base.arrays import Floats, Ints


class Side(NamedTuple):
    """The rows with a label, or those without: their number, and how many hold each feature."""

    n_rows: int
    frequency: Ints


@dataclass(frozen=True)
class NaiveBayes:
    """The size of each feature's log-count ratio, to a power."""

    power: float

    def __str__(self) -> str:
        return "naive Bayes ratios"

    def factors(self, inside: Side, outside: Side) -> Floats:
        """Return |log(p / q)| ** power, for a feature's smoothed shares p inside and q outside."""
        counts_inside = 1 + inside.frequency
        counts_outside = 1 + outside.frequency
        shares_inside = counts_inside / counts_inside.sum()
        shares_outside = counts_outside / counts_outside.sum()
        return np.asarray(np.abs(np.log(shares_inside / shares_outside)) ** self.power)


@dataclass(frozen=True)
class Separation:
    """The size of each feature's bi-normal separation (Forman 2008), weighted by its direction.

    An insult shows that a post is offensive, but no word shows as surely that it is harmless. So
    the features that speak for the label and those that speak against it each get a weight.
    """

    weight_for: float
    weight_against: float

    def __str__(self) -> str:
        return (
            f"bi-normal separation, weighted {self.weight_for:g} for the label and "
            f"{self.weight_against:g} against it"
        )

    def factors(self, inside: Side, outside: Side) -> Floats:
        """Return the factors, scaled so that their mean square over all occurrences is 1."""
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
    """Return the normal quantile of the smoothed share of a side's rows that hold each feature."""
    # A small side is smoothed less, or every feature that it lacks would seem to speak for it.
    added = np.sqrt(2 * side.n_rows / n_rows)
    # There are far fewer possible frequencies than features, so each is worked out once.
    shares = (np.arange(side.n_rows + 1) + added) / (side.n_rows + 2 * added)
    return np.asarray(ndtri(shares).take(side.frequency))
