"""Noticing text in a writing system that a model has almost no features for."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

_SAMPLED_TEXTS = 100
_SAMPLED_CHARS = 200
_MAIN_SCRIPT_SHARE = 0.15
_FOREIGN_LETTER_SHARE = 0.6
_FOREIGN_TEXT_SHARE = 0.2
_MIXED_SHARE = 0.2
# A Chinese character says about as much as three letters.
_LETTERS_PER_HAN = 3


def main_scripts(samples: Iterable[tuple[str, int]]) -> frozenset[str]:
    """Return the scripts that make up a fair share of the letters in some texts.

    Each sample is a text and how many times it counts.
    """
    letters: Counter[str] = Counter()
    for text, weight in samples:
        for script, count in _letters_by_script(text).items():
            letters[script] += count * weight
    enough = _MAIN_SCRIPT_SHARE * letters.total()
    return frozenset(script for script, count in letters.items() if count >= enough)


def foreign_text_warning(scripts: frozenset[str], texts: Sequence[str]) -> str | None:
    """Return a warning if a fair share of these texts is not in the scripts that a model knows."""
    step = len(texts) // _SAMPLED_TEXTS + 1
    sampled = [text[:_SAMPLED_CHARS] for text in texts[::step]]
    if not scripts or ("LATIN" in scripts and all(map(str.isascii, sampled))):
        return None
    n_foreign = sum(_is_foreign(text, scripts) for text in sampled)
    if not n_foreign or n_foreign < _FOREIGN_TEXT_SHARE * len(sampled):
        return None
    share = n_foreign / len(sampled)
    which = "this text" if len(texts) == 1 else f"about {share:.0%} of these texts"
    known = " and ".join("Chinese" if name == "CJK" else name.title() for name in sorted(scripts))
    return (
        f"the model has almost no features for {which}, so its labels mean little: "
        f"it was trained on a language in {known} script"
    )


def _is_foreign(text: str, scripts: frozenset[str]) -> bool:
    """Tell whether most of a text's letters are in none of these scripts."""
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
