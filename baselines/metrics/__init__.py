"""Scores from labels, for this project's predictions and anyone else's.

A label of None means that the task does not apply to the row. It is never a class: a gold
label against None is a miss, None against a predicted label is a false alarm, and None
against None is left out. So the same calls give independent and cascade scores.
"""

from .scores import ClassScores, Scores, score
from .significance import Comparison, compare, interval

__all__ = ["ClassScores", "Comparison", "Scores", "compare", "interval", "score"]
