"""Where pickles of release 0.1.0 look for the result of `metrics.compare`."""

from .metrics import Comparison

__all__ = ["Comparison"]
