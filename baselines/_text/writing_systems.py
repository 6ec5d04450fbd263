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


def main_scripts(samples: Iterable[tuple[str, int]]) -> frozenset[str]:
    """Return the scripts that make up a fair share of the letters in these weighted texts."""
    letters: Counter[str] = Counter()
    for text, weight in samples:
        letters.update({script: count * weight for script, count in _letters(text).items()})
    enough = _MAIN_SCRIPT_SHARE * letters.total()
    return frozenset(script for script, count in letters.items() if count >= enough)


def foreign_text_warning(scripts: frozenset[str], texts: Sequence[str]) -> str | None:
    """Return a warning if a fair share of these texts is in other scripts."""
    sampled = [text[:_SAMPLED_CHARS] for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1]]
    if not scripts or ("LATIN" in scripts and all(map(str.isascii, sampled))):
        return None
    foreign = 0
    for text in sampled:
        letters = _letters(text)
        # A Chinese character says about as much as three letters.
        letters["CJK"] *= 3
        unknown = sum(count for script, count in letters.items() if script not in scripts)
        foreign += unknown > _FOREIGN_LETTER_SHARE * letters.total()
    if not foreign or foreign < _FOREIGN_TEXT_SHARE * len(sampled):
        return None
    which = "this text" if len(texts) == 1 else f"about {foreign / len(sampled):.0%} of these texts"
    known = " and ".join("Chinese" if name == "CJK" else name.title() for name in sorted(scripts))
    return (
        f"the model has almost no features for {which}, so its labels mean little: "
        f"it was trained on a language in {known} script"
    )


def mixed_text_warning(text: str) -> str | None:
    """Return a warning if two scripts each make up a fair share of one text."""
    letters = _letters(text)
    # Japanese is written in three scripts.
    letters["CJK"] = 3 * (letters["CJK"] + letters.pop("HIRAGANA", 0) + letters.pop("KATAKANA", 0))
    if sum(count > _MIXED_SHARE * letters.total() for count in letters.values()) < 2:
        return None
    return "this text mixes two scripts, and a model reads well only the one that it was trained on"


def _letters(text: str) -> Counter[str]:
    return Counter(filter(None, map(_script, unicodedata.normalize("NFKC", text))))


@cache
def _script(char: str) -> str:
    return unicodedata.name(char, "").partition(" ")[0] if char.isalpha() else ""
