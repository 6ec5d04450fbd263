"""Where pickles of release 0.1.0 look for the result of `Classifier.explain`."""

from ._model.explanation import Decision, Evidence, Explanation

__all__ = ["Decision", "Evidence", "Explanation"]
