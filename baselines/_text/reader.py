"""The steps from a typed text to its words, as one model takes them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .group_names import GroupNames
from .invisible import visible, visible_places
from .languages import Language
from .normalising import normalise
from .rules import CURRENT_RULES, TextRules
from .scripts import UNSPACED
from .tokenising import segment_chinese, split_words, split_words_as_first_released

_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Reader:
    """Reads one language by one set of rules. It skips any names of groups in `ignored`."""

    language: Language
    rules: TextRules = CURRENT_RULES
    ignored: GroupNames | None = None

    def normalise(self, chunks: Sequence[str]) -> list[str]:
        """Return the normal form of each chunk, which is a piece of text with no whitespace."""
        return normalise(chunks, self.language, self.rules)

    @property
    def tokenise(self) -> Callable[[str], list[str]]:
        """The function that cuts a normalised chunk into words."""
        if not self.language.is_spaced:
            return segment_chinese
        return split_words if self.rules.is_revised else split_words_as_first_released

    def visible(self, text: str) -> str:
        """Return a text without the invisible characters that these rules drop."""
        return visible(text) if self.rules.is_revised else text

    def visible_places(self, text: str) -> Sequence[int]:
        """Return the place in a text of each character that `visible` keeps."""
        return visible_places(text) if self.rules.is_revised else range(len(text))

    def name_spans(self, text: str) -> list[tuple[int, int]]:
        """Return where each ignored name starts and ends, in a text that `visible` returned."""
        return self.ignored.spans(text, self.rules) if self.ignored else []

    def without_names(self, text: str) -> str:
        """Take the ignored names out of a text. Each leaves as many spaces, or nothing."""
        text = self.visible(text)
        kept = []
        copied_to = 0
        for start, end in self.name_spans(text):
            kept.append(text[copied_to:start])
            if self.leaves_gap(text, start, end):
                kept.append(" " * (end - start))
            copied_to = end
        return "".join([*kept, text[copied_to:]])

    def leaves_gap(self, text: str, start: int, end: int) -> bool:
        """Tell whether spaces take the place of the name at `start:end`.

        In a script that has no spaces they would show where the name stood, and a model would
        learn to hold that against the text.
        """
        if not self.rules.is_revised:
            return True
        name_and_neighbours = text[max(start - 1, 0) : end + 1]
        return self.language.is_spaced and not _UNSPACED_LETTER.search(name_and_neighbours)
