"""The steps from a typed text to its words, as one model takes them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .contacts import find_contacts, may_hold_contact
from .group_names import GroupNames
from .languages import Language
from .rules import Step, TextRules
from .scripts import UNSPACED, combining_marks, visible, visible_places
from .words import normalise, segment_chinese, split_words, token_pattern

_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")


class Edit(NamedTuple):
    """What stands at `start:end` among a text's visible characters is read as `new`."""

    start: int
    end: int
    new: str
    is_group_name: bool = False


@dataclass(frozen=True)
class Reader:
    """Reads one language by one set of rules. It skips any names of groups in `ignored`."""

    language: Language
    rules: TextRules
    ignored: GroupNames | None = None

    def edited(self, text: str) -> str:
        """Put placeholders for a text's contacts, and take the ignored names out."""
        if self.ignored is None and not may_hold_contact(text):
            return text
        text = self.visible(text)
        kept = []
        copied_to = 0
        for start, end, new, _ in self.edits(text):
            kept += [text[copied_to:start], new]
            copied_to = end
        return "".join([*kept, text[copied_to:]])

    def normalise(self, chunks: Sequence[str]) -> list[str]:
        """Return the normal form of each chunk, which is a piece of text with no whitespace."""
        return normalise(chunks, self.language, self.rules)

    @property
    def tokenise(self) -> Callable[[str], list[str]]:
        """The function that cuts a normalised chunk into words."""
        if not self.language.is_spaced:
            return segment_chinese
        return partial(split_words, token_pattern(self.marks, Step.WHOLE_SEQUENCES in self.rules))

    @property
    def marks(self) -> str:
        """The accents and vowel signs that stay in their word."""
        return combining_marks(Step.ALL_MARKS in self.rules)

    def visible(self, text: str) -> str:
        """Return a text without the invisible characters that these rules drop."""
        return visible(text) if Step.VISIBLE in self.rules else text

    def visible_places(self, text: str) -> Sequence[int]:
        """Return the place in a text of each character that `visible` keeps."""
        return visible_places(text) if Step.VISIBLE in self.rules else range(len(text))

    def edits(self, text: str) -> list[Edit]:
        """Return the contacts and ignored names, in order, of a text that `visible` returned."""
        contacts = find_contacts(text) if Step.PLACEHOLDERS in self.rules else []
        edits = [Edit(*contact) for contact in contacts]
        ends = [contact.end for contact in contacts]
        for start, end in self.ignored.spans(text, self.rules) if self.ignored else ():
            following = bisect_right(ends, start)
            if following == len(contacts) or end <= contacts[following].start:
                gap = " " * (end - start) if self._leaves_gap(text, start, end) else ""
                edits.append(Edit(start, end, gap, is_group_name=True))
        return sorted(edits)

    def _leaves_gap(self, text: str, start: int, end: int) -> bool:
        """Tell whether spaces take the place of the name at `start:end`.

        In a script that has no spaces they would show where the name stood, and a model would
        learn to hold that against the text.
        """
        if Step.UNSPACED_SCRIPTS not in self.rules:
            return True
        name_and_neighbours = text[max(start - 1, 0) : end + 1]
        return self.language.is_spaced and not _UNSPACED_LETTER.search(name_and_neighbours)
