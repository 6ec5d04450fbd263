"""What every learner ends as."""

from dataclasses import dataclass

from .._base.arrays import Floats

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
