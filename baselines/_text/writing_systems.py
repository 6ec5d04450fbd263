"""Noticing text in a writing system that a model has almost no features for."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

_FOREIGN_LETTER_SHARE = 0.6
_MIXED_SHARE = 0.2
# A Chinese character says about as much as three letters.
_LETTERS_PER_HAN = 3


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
    """Tell whether most of a text's letters are in none of these scripts."""
    if not scripts or ("LATIN" in scripts and text.isascii()):
        return False
    letters = _letters_by_script(text)
    letters["CJK"] *= _LETTERS_PER_HAN
    n_unknown = sum(count for script, count in letters.items() if script not in scripts)
    return n_unknown > _FOREIGN_LETTER_SHARE * letters.total()


def mixed_text_warning(text: str) -> str | None:
    """Return a warning if two scripts each make up a fair share of one text."""
    letters = _letters_by_script(text)
    # Japanese is written in three scripts, which count as one.
    letters["CJK"] += letters.pop("HIRAGANA", 0) + letters.pop("KATAKANA", 0)
    letters["CJK"] *= _LETTERS_PER_HAN
    large_scripts = [name for name in letters if letters[name] > _MIXED_SHARE * letters.total()]
    if len(large_scripts) < 2:
        return None
    return "this text mixes two scripts, and a model reads well only the one that it was trained on"


def _letters_by_script(text: str) -> Counter[str]:
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text))
    return Counter(filter(None, map(_script, letters)))


@cache
def _script(letter: str) -> str:
    """Return the first word of a letter's name in Unicode, such as LATIN, THAI or CJK."""
    return unicodedata.name(letter, "").partition(" ")[0]
