"""Dropping the characters that do not show, such as soft hyphens and direction marks, from words.

Three kinds stay, because they mean something: the joiners that belong to a word's spelling, the
zero-width spaces that part words in Thai or Khmer, and the parts of an emoji.
"""

import re
import unicodedata

from .scripts import SOUTHEAST_ASIAN

ZERO_WIDTH_SPACE = "\u200b"
_NON_JOINER = "\u200c"
JOINERS = "\u200c\u200d"
# The variation selectors that choose an emoji's style, and the tags that spell a region's flag.
EMOJI_PARTS = r"\ufe0e\ufe0f\U000e0020-\U000e007f"

# What Unicode calls the default-ignorable code points.
_INVISIBLE = (
    r"\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# With "+" in place of the repeated set, the search would be several times as slow.
_INVISIBLE_RUN = re.compile(f"[{_INVISIBLE}][{_INVISIBLE}]*")
_EMOJI_PART = re.compile(f"[{EMOJI_PARTS}]")
_SOUTHEAST_ASIAN_PAIR = re.compile(f"[{SOUTHEAST_ASIAN}]{{2}}")
_ARABIC_PAIR = re.compile(r"[\u0620-\u06ff\u0750-\u077f\u08a0-\u08ff]{2}")
# The combining class of the sign that takes away a consonant's vowel in Indic scripts.
_VIRAMA = 9


def visible(text: str) -> str:
    """Return a text without the invisible characters that stand in or beside its words."""
    return text if text.isascii() else _INVISIBLE_RUN.sub(_part_that_stays, text)


def has_invisible(text: str) -> bool:
    """Tell whether a text holds any invisible character, even one that stays."""
    return bool(_INVISIBLE_RUN.search(text))


def visible_places(text: str) -> list[int]:
    """Return the place in a text of each character that `visible` keeps."""
    places: list[int] = []
    copied_to = 0
    for run in _INVISIBLE_RUN.finditer(text):
        places += range(copied_to, run.start())
        place = run.start() - 1
        for char in _part_that_stays(run):
            place = text.index(char, place + 1)
            places.append(place)
        copied_to = run.end()
    return [*places, *range(copied_to, len(text))]


def _part_that_stays(run: re.Match[str]) -> str:
    """Return what is kept of a run of invisible characters, given its two neighbours."""
    before = run.string[run.start() - 1] if run.start() else " "
    after = run.string[run.end() : run.end() + 1] or " "
    if not _is_part_of_word(before) and not _is_part_of_word(after):
        return run[0]
    for char in run[0]:
        if _belongs_to_spelling(char, before, after):
            return char
    if ZERO_WIDTH_SPACE in run[0] and _SOUTHEAST_ASIAN_PAIR.match(before + after):
        return ZERO_WIDTH_SPACE
    if _is_part_of_word(before) and _is_part_of_word(after):
        return ""
    return "".join(_EMOJI_PART.findall(run[0]))


def _is_part_of_word(char: str) -> bool:
    """Tell whether this is a letter, a digit, a mark on a letter, or a sign as in "f**k's"."""
    return char.isalnum() or char in "*'’" or unicodedata.category(char) in ("Mn", "Mc")


def _belongs_to_spelling(char: str, before: str, after: str) -> bool:
    """Tell whether this is a joiner that changes the shapes of the letters on either side.

    In Indic scripts that is one beside a virama, and in Persian a non-joiner between two letters.
    """
    if char not in JOINERS:
        return False
    if _VIRAMA in (unicodedata.combining(before), unicodedata.combining(after)):
        return True
    return char == _NON_JOINER and bool(_ARABIC_PAIR.match(before + after))
