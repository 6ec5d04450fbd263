"""Files to labelled rows, whether from a known dataset or from a user's table."""

from .records import CROSS_VALIDATED, SAMPLE_NOTICE, Data, Lexicon, Published, Rows

__all__ = ["CROSS_VALIDATED", "SAMPLE_NOTICE", "Data", "Lexicon", "Published", "Rows"]
