"""Notes for the user. The command line prints them; in Python they are log records."""

import logging

LOGGER = logging.getLogger("baselines")
note = LOGGER.info


def warn(message: str) -> None:
    """Note something that may make a result wrong. Python shows it even with no logging set up."""
    LOGGER.warning("warning: %s", message)
