"""Where pickles of release 0.1.0 look for the result of `Classifier.audit`."""

from ._evaluation.audit import Audit, FunctionalTest, IdentityGroup

__all__ = ["Audit", "FunctionalTest", "IdentityGroup"]
