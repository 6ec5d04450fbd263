"""Facts about writing systems: scripts without spaces, combining marks and invisible characters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain, groupby

# Chinese characters, kana, Bopomofo and Yi.
_EAST_ASIAN = (
    r"\u3005-\u3007\u3040-\u30ff\u3100-\u312f\u31a0-\u31bf\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff"
    r"\ua000-\ua48f\uf900-\ufaff\uff66-\uff9f\U0001b000-\U0001b16f\U00020000-\U0003ffff"
)
# Thai, Lao, Burmese, Khmer, the Tai scripts, Buginese, Balinese and Javanese.
SOUTHEAST_ASIAN = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a00-\u1aaf\u1b00-\u1b7f"
    r"\ua980-\ua9ff\uaa60-\uaadf"
)
# The scripts that put no spaces between words. Tibetan needs no place here, since it writes a dot
# after each syllable.
UNSPACED = _EAST_ASIAN + SOUTHEAST_ASIAN
# The gaps hold no marks but those of symbols and emoji, such as the keycap and variation selectors.
_BLOCKS_WITH_MARKS = (
    range(0x300, 0x2000),
    range(0x2C00, 0x3100),
    range(0xA600, 0xAC00),
    range(0xFB00, 0xFB50),
    range(0xFE20, 0xFE30),
    range(0x10000, 0x13500),
    range(0x16100, 0x17000),
    range(0x1BC00, 0x1BD00),
    range(0x1E000, 0x1F000),
)

ZERO_WIDTH_SPACE = "\u200b"
_NON_JOINER = "\u200c"
JOINERS = "\u200c\u200d"
# The variation selectors that choose an emoji's style, and the tags that spell a region's flag.
_EMOJI_PARTS = r"\ufe0e\ufe0f\U000e0020-\U000e007f"
FLAG = r"[\U0001f1e6-\U0001f1ff]{2}"
KEYCAP = r"\u20e3"
SKIN_TONES = r"\U0001f3fb-\U0001f3ff"
JOINED_EMOJI = r"\u200d[^\w\s]"
# What may follow the first character of an emoji.
EMOJI_TAIL = rf"(?:[{_EMOJI_PARTS}{SKIN_TONES}{KEYCAP}]|{JOINED_EMOJI})"

# What Unicode calls the default-ignorable code points.
_INVISIBLE = (
    r"\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# With "+" in place of the repeated set, the search would be several times as slow.
_INVISIBLE_RUN = re.compile(f"[{_INVISIBLE}][{_INVISIBLE}]*")
# Python takes Korean's invisible fillers for letters.
_NO_LETTER = r"[\W_\u115f\u1160\u3164\uffa0]"
# A long run with no letter or digit. Its last sign is left out, as it may be a hashtag's #.
PADDING = re.compile(rf"{_NO_LETTER}{{30,}}(?={_NO_LETTER}|$)")
_THREE_SIGNS = re.compile(_NO_LETTER * 3)
_SIGNS_KEPT = 10
_EMOJI_PART = re.compile(f"[{_EMOJI_PARTS}]")
_SOUTHEAST_ASIAN_PAIR = re.compile(f"[{SOUTHEAST_ASIAN}]{{2}}")
_ARABIC_PAIR = re.compile(r"[\u0620-\u06ff\u0750-\u077f\u08a0-\u08ff]{2}")
# The combining class of the sign that takes away a consonant's vowel in Indic scripts.
_VIRAMA = 9

_FOREIGN_LETTER_SHARE = 0.6
_MIXED_SHARE = 0.2
# A Chinese character says about as much as three letters.
_LETTERS_PER_HAN = 3


def _marks_among(codes: Iterable[int]) -> str:
    """Return the combining marks among these code points, as ranges for a pattern."""
    marks = [code for code in codes if unicodedata.category(chr(code)).startswith("M")]
    runs = [list(run) for _, run in groupby(enumerate(marks), lambda pair: pair[1] - pair[0])]
    return "".join(f"{chr(run[0][1])}-{chr(run[-1][1])}" for run in runs)


# The accents and vowel signs that belong to the letter before them. A regular expression's \w
# leaves them out, and would cut Hindi or Thai words to pieces.
ALL_MARKS = _marks_among(chain(*_BLOCKS_WITH_MARKS))
# Older models know only the marks from U+0300 to U+1FFF.
FIRST_MARKS = _marks_among(_BLOCKS_WITH_MARKS[0])


def visible(text: str) -> str:
    """Drop the characters that do not show, such as soft hyphens, from in and beside words.

    Three kinds stay, because they mean something: the zero-width joiners and non-joiners that
    belong to a word's spelling, as in Persian or Hindi, the zero-width spaces that part words in
    Thai or Khmer, and the parts of an emoji.
    """
    return text if text.isascii() else _INVISIBLE_RUN.sub(_part_that_stays, text)


def has_padding(text: str) -> bool:
    """Return True if a text has a long run of characters that are neither letters nor digits.

    A quick look at every tenth character rules out most texts before the full search.
    """
    return bool(_THREE_SIGNS.search(text[::10]) and PADDING.search(text))


def cut_padding(run: str) -> str:
    """Shorten a long run of characters that are neither letters nor digits, such as "!!!!...".

    Return its first few visible characters, and a space to part the words around it.
    """
    return _INVISIBLE_RUN.sub("", run)[:_SIGNS_KEPT] + " "


def has_invisible(text: str) -> bool:
    """Return True if a text holds any invisible character, even one that stays."""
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
    """Return True if this is a letter, a digit, a mark on a letter, or a sign as in "f**k's"."""
    return char.isalnum() or char in "*'’" or unicodedata.category(char) in ("Mn", "Mc")


def _belongs_to_spelling(char: str, before: str, after: str) -> bool:
    """Return True if the invisible `char` is part of a word's spelling, given its neighbours.

    Only a *joiner* can be: U+200D or U+200C, which asks that two letters be drawn joined or apart.
    Either one counts beside a *virama*, the mark that silences a consonant's vowel in Indic
    scripts. U+200C also counts between two letters of the Arabic script, as in Persian.
    """
    if char not in JOINERS:
        return False
    if _VIRAMA in (unicodedata.combining(before), unicodedata.combining(after)):
        return True
    return char == _NON_JOINER and bool(_ARABIC_PAIR.match(before + after))


def main_scripts(samples: Iterable[tuple[str, int]], least_share: float) -> frozenset[str]:
    """Return the scripts that make up at least this share of the letters in some texts.

    Each sample is a text and how many times it counts.
    """
    letters: Counter[str] = Counter()
    for text, weight in samples:
        for script, count in _letters_by_script(text).items():
            letters[script] += count * weight
    enough = least_share * letters.total()
    return frozenset(script for script, count in letters.items() if count >= enough)


def is_in_other_script(text: str, scripts: frozenset[str]) -> bool:
    """Return True if most of a text's letters are in none of these scripts."""
    if not scripts or ("LATIN" in scripts and text.isascii()):
        return False
    letters = _letters_by_script(text)
    letters["CJK"] *= _LETTERS_PER_HAN
    n_unknown = sum(count for script, count in letters.items() if script not in scripts)
    return n_unknown > _FOREIGN_LETTER_SHARE * letters.total()


def mixes_scripts(text: str) -> bool:
    """Return True if two scripts each make up a fair share of one text."""
    letters = _letters_by_script(text)
    # Japanese is written in three scripts, which count as one.
    letters["CJK"] += letters.pop("HIRAGANA", 0) + letters.pop("KATAKANA", 0)
    letters["CJK"] *= _LETTERS_PER_HAN
    large_scripts = [name for name in letters if letters[name] > _MIXED_SHARE * letters.total()]
    return len(large_scripts) > 1


def _letters_by_script(text: str) -> Counter[str]:
    return Counter(filter(None, map(_script, text)))


@cache
def _script(char: str) -> str:
    """Return the first word of a letter's name in Unicode, such as LATIN or CJK, or else ""."""
    letter = unicodedata.normalize("NFKC", char)[0]
    return unicodedata.name(letter, "").partition(" ")[0] if letter.isalpha() else ""
