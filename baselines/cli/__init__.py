"""The `offlang` command: arguments, printing and exit status.

Commands import what they need when they run, so that `--help` is instant.
"""

from .program import main

__all__ = ["main"]
