"""What every check returns."""

from typing import NamedTuple


class CheckResult(NamedTuple):
    """One check's result. A failure that is not `serious` is only a warning."""

    name: str
    passed: bool
    detail: str
    serious: bool = True

    @property
    def status(self) -> str:
        """The word that starts its line: "ok", "warn" or "FAIL"."""
        if self.passed:
            return "ok"
        return "FAIL" if self.serious else "warn"
