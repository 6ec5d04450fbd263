"""Preprocessing: the steps from a typed text to its words."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from . import words
from .contacts import find_contacts, may_hold_contact
from .group_names import GroupNames
from .languages import Language
from .rules import Step, TextRules
from .scripts import (
    FLAG,
    JOINED_EMOJI,
    PADDING,
    SKIN_TONES,
    SOUTHEAST_ASIAN,
    UNSPACED,
    ZERO_WIDTH_SPACE,
    cut_padding,
    has_invisible,
    has_padding,
    visible,
    visible_places,
)
from .unspaced import segment_chinese

# Stands for a zero-width space in Thai or Khmer. It is whitespace, so it parts words. Character
# n-grams skip it, because a reader cannot tell whether it was typed.
WORD_BREAK = "\x1f"
_TYPED_WORD_BREAK = re.compile(f"{ZERO_WIDTH_SPACE}(?=[{SOUTHEAST_ASIAN}])")
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_ASCII_HASHTAG = re.compile(r"#([A-Za-z0-9_]+)")
# On ASCII text, this matches the same tokens as the full pattern, and is twice as fast.
ASCII_TOKEN = re.compile(r"[#@]?\w+(?:'\w+|\*+\w*)*|\S", re.ASCII)
_CHUNKS_AT_ONCE = 500


class Edit(NamedTuple):
    """A replacement: the characters at `start:end` are read as `new`.

    The positions are those in the text after its invisible characters have been dropped.
    """

    start: int
    end: int
    new: str
    is_group_name: bool = False


@dataclass(frozen=True)
class Preprocessor:
    """Preprocesses one language by one set of rules. It removes any group names in `ignored`."""

    language: Language
    rules: TextRules
    ignored: GroupNames | None = None

    def edited(self, text: str) -> str:
        """Replace contacts with placeholders, cut long runs of signs, and drop ignored names."""
        if self.ignored is None and not (may_hold_contact(text) or has_padding(text)):
            return text
        text = self.visible(text)
        kept = []
        copied_to = 0
        for start, end, new, _ in self.edits(text):
            kept += [text[copied_to:start], new]
            copied_to = end
        return "".join([*kept, text[copied_to:]])

    def normalise(self, chunks: Sequence[str]) -> list[str]:
        """Return the normal form of each chunk, which is a piece of text with no whitespace.

        A normal form may hold spaces, since a hashtag is followed by its words.
        """
        # One pass over many chunks, a line each, is several times as fast as one pass for each.
        # Too many at once would not fit in the processor's cache.
        normal = []
        for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
            lines = "\n".join(chunks[start : start + _CHUNKS_AT_ONCE])
            normal += self._normalise_lines(lines).split("\n")
        return normal

    def _normalise_lines(self, lines: str) -> str:
        """Apply the normalisation steps in `rules` to a text that has one chunk on each line."""
        lines = self._visible_lines(lines)
        if Step.ENTITIES in self.rules and "&" in lines:
            lines = self._decoded(lines)
        if Step.NFKC in self.rules and not lines.isascii():
            lines = words.plain_letters(lines)
        lines = words.spell_out_hashtags(self.rules.simplify(lines), self.hashtag)
        if Step.DOTLESS_I in self.rules:
            lines = words.one_kind_of_i(lines, is_turkish=self.language.has_dotless_i)
        if Step.LOWER in self.rules:
            lines = words.lower_case(lines)
        return words.unstretch(lines) if Step.UNSTRETCHED in self.rules else lines

    def _visible_lines(self, lines: str) -> str:
        """Drop the invisible characters from words.

        A zero-width space that parts two words, as in Thai, becomes `WORD_BREAK` instead.
        """
        if Step.VISIBLE not in self.rules:
            return lines
        lines = visible(lines)
        return _TYPED_WORD_BREAK.sub(WORD_BREAK, lines) if ZERO_WIDTH_SPACE in lines else lines

    def _decoded(self, lines: str) -> str:
        """Decode HTML entities. One such as "&shy;" stands for an invisible character."""
        entities = html.unescape(html.unescape("".join(words.ENTITY.findall(lines))))
        lines = words.decode_entities(lines)
        return self._visible_lines(lines) if has_invisible(entities) else lines

    @property
    def hashtag(self) -> re.Pattern[str]:
        """The pattern of a hashtag."""
        return words.HASHTAG if Step.HASHTAGS in self.rules else _ASCII_HASHTAG

    @property
    def tokenise(self) -> Callable[[str], list[str]]:
        """The function that cuts a normalised chunk into words."""
        if not self.language.is_spaced:
            return segment_chinese
        return _tokeniser(self.rules.marks, Step.WHOLE_SEQUENCES in self.rules)

    def visible(self, text: str) -> str:
        """Return a text without the invisible characters that these rules drop."""
        return visible(text) if Step.VISIBLE in self.rules else text

    def visible_places(self, text: str) -> Sequence[int]:
        """Return the place in a text of each character that `visible` keeps."""
        return visible_places(text) if Step.VISIBLE in self.rules else range(len(text))

    def edits(self, text: str) -> list[Edit]:
        """Return the replacements to make in a text, in order. Pass it through `visible` first."""
        contacts = find_contacts(text, self.rules.contacts) if self.rules.contacts else []
        edits = [Edit(*contact) for contact in contacts]
        if Step.NO_PADDING in self.rules:
            # A text's totals are scaled by its length, so thousands of signs would hide an insult.
            edges = [0, *(edge for one in contacts for edge in (one.start, one.end)), len(text)]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                runs = PADDING.finditer(text, start, end)
                edits += [Edit(*run.span(), cut_padding(run[0])) for run in runs]
        edits.sort()
        ends = [edit.end for edit in edits]
        for start, end in self.ignored.spans(text, self.rules) if self.ignored else ():
            following = bisect_right(ends, start)
            if following == len(ends) or end <= edits[following].start:
                gap = " " * (end - start) if self._leaves_gap(text, start, end) else ""
                edits.append(Edit(start, end, gap, is_group_name=True))
        return sorted(edits)

    def _leaves_gap(self, text: str, start: int, end: int) -> bool:
        """Return True if a removed group name should be replaced with spaces.

        In a script that has no spaces they would show where the name stood, and a model would
        learn to hold that against the text.
        """
        if Step.UNSPACED_SCRIPTS not in self.rules:
            return True
        name_and_neighbours = text[max(start - 1, 0) : end + 1]
        return self.language.is_spaced and not _UNSPACED_LETTER.search(name_and_neighbours)


@cache
def _tokeniser(marks: str, keeps_sequences: bool) -> Callable[[str], list[str]]:
    """Return `findall` of the pattern of a token, with short cuts for the commonest chunks."""
    find_any, find_ascii = _token_pattern(marks, keeps_sequences).findall, ASCII_TOKEN.findall
    return lambda chunk: (
        [chunk] if chunk.isalnum() else find_ascii(chunk) if chunk.isascii() else find_any(chunk)
    )


def _token_pattern(marks: str, keeps_sequences: bool) -> re.Pattern[str]:
    """Return the regular expression of one token.

    `keeps_sequences` is False for old models, which split words at zero-width joiners and knew
    fewer emoji sequences.
    """
    if keeps_sequences:
        return words.token_pattern(marks)
    letter = rf"[\w{marks}]"
    sign = rf"\S(?:[\ufe0f{SKIN_TONES}]|{JOINED_EMOJI})*"
    return re.compile(rf"[#@]?{letter}+(?:'{letter}+|\*+{letter}*)*|{FLAG}|{sign}")
