"""Where a model's first level fails, on HateCheck's functional tests."""

from .functional_tests import Audit, FunctionalTest, IdentityGroup, run_audit

__all__ = ["Audit", "FunctionalTest", "IdentityGroup", "run_audit"]
