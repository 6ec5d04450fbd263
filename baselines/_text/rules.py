"""The rules by which a model reads text. It keeps them for good, as its weights fit no others."""

from dataclasses import dataclass

from .._base.pickling import Pickled

LATEST_REVISION = 2


@dataclass(frozen=True)
class TextRules(Pickled):
    """How text is normalised and cut into words. A model file stores every field.

    Revision 1 is that of releases 0.1.0 and 0.2.0. Revision 2 drops invisible characters from
    words, keeps joined words and emoji sequences whole, knows the Turkish dotless i, finds listed
    terms in scripts without spaces, and leaves no gap for an ignored name in those scripts.
    """

    revision: int = LATEST_REVISION

    @property
    def is_revised(self) -> bool:
        """Whether the changes of revision 2 apply."""
        return self.revision >= 2


FIRST_RULES = TextRules(revision=1)
# The rules of a model that is trained today.
CURRENT_RULES = TextRules()
