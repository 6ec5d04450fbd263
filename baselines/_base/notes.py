"""Notes for the user. The command line prints them; in Python they are log records."""

import logging

LOGGER = logging.getLogger("baselines")
note = LOGGER.info
