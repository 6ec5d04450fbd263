"""What a check reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One check's result. A failure that is not `serious` is only a warning."""

    name: str
    passed: bool
    detail: str
    serious: bool = True
