"""Where a model's first level fails, on HateCheck's functional tests.

Pickles of an audit from release 0.2.0 look for its three classes here.
"""

from .functional_tests import Audit, FunctionalTest, IdentityGroup, run_audit

__all__ = ["Audit", "FunctionalTest", "IdentityGroup", "run_audit"]
