"""One form for the many ways of typing the same text."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from .invisible import ZERO_WIDTH_SPACE, has_invisible, visible
from .languages import Language
from .rules import Step, TextRules
from .scripts import SOUTHEAST_ASIAN, UNSPACED, combining_marks

# Stands for a zero-width space in Thai or Khmer. It is whitespace, so it parts words. Character
# n-grams skip it, because a reader cannot tell whether it was typed.
WORD_BREAK = "\x1f"
ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")

_HASHTAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
_TYPED_WORD_BREAK = re.compile(f"{ZERO_WIDTH_SPACE}(?=[{SOUTHEAST_ASIAN}])")
_WIDE_SIGNS = "，！？：；（）～…"
_CHUNKS_AT_ONCE = 500


def normalise(chunks: Sequence[str], language: Language, rules: TextRules) -> list[str]:
    """Return the normal form of each chunk, which is a piece of text with no whitespace in it.

    A normal form may hold spaces, since a hashtag is followed by its words.
    """
    # One pass over many chunks, a line each, is several times as fast as one pass for each. Too
    # many at once would not fit in the processor's cache.
    normal = []
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        lines = "\n".join(chunks[start : start + _CHUNKS_AT_ONCE])
        normal += _normalise_lines(lines, language, rules).split("\n")
    return normal


def _normalise_lines(lines: str, language: Language, rules: TextRules) -> str:
    """Take a text with one chunk on each line through the steps that the rules have."""
    if Step.VISIBLE in rules:
        lines = _visible_lines(lines)
    if Step.ENTITIES in rules and "&" in lines:
        lines = _decoded(lines, rules)
    if Step.NFKC in rules and not lines.isascii():
        lines = _nfkc(lines)
    lines = rules.simplify(lines)
    if "#" in lines:
        lines = hashtag_pattern(rules).sub(_spell_out, lines)
    if Step.LOWER in rules:
        lines = _lower(lines, language) if Step.DOTLESS_I in rules else lines.lower()
        lines = lines.replace("’", "'")
    if Step.UNSTRETCHED in rules:
        lines = _STRETCHED_LETTER.sub(lambda run: run[0][:2], lines)
    return lines


def _visible_lines(lines: str) -> str:
    """Drop the invisible characters from words, but mark those that part Thai or Khmer words."""
    lines = visible(lines)
    return _TYPED_WORD_BREAK.sub(WORD_BREAK, lines) if ZERO_WIDTH_SPACE in lines else lines


def _decoded(lines: str, rules: TextRules) -> str:
    """Decode HTML entities. One such as "&shy;" stands for an invisible character."""
    entities = html.unescape(html.unescape("".join(ENTITY.findall(lines))))
    lines = ENTITY.sub(_unescape, lines)
    return _visible_lines(lines) if Step.VISIBLE in rules and has_invisible(entities) else lines


def _unescape(entity: re.Match[str]) -> str:
    """Decode an HTML entity. It may not become a line break, which would end the chunk."""
    # Scraped posts are often escaped twice.
    return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))


def _nfkc(lines: str) -> str:
    """Return Unicode's compatibility form, in which wide and styled letters are plain ones."""
    # NFKC would change these signs too, but takes its slow path for any line that it must change.
    for sign in _WIDE_SIGNS:
        lines = lines.replace(sign, unicodedata.normalize("NFKC", sign))
    if unicodedata.is_normalized("NFKC", lines):
        return lines
    normal = [
        line if line.isascii() else unicodedata.normalize("NFKC", line)
        for line in lines.split("\n")
    ]
    return "\n".join(normal)


def hashtag_pattern(rules: TextRules) -> re.Pattern[str]:
    """Match a hashtag. In a script without spaces, nothing shows where one ends."""
    return _hashtag_pattern(Step.HASHTAGS in rules)


@cache
def _hashtag_pattern(has_any_letters: bool) -> re.Pattern[str]:
    if has_any_letters:
        return re.compile(
            rf"#([^\W{UNSPACED}](?:[^\W{UNSPACED}]|[{combining_marks(of_all_scripts=True)}])*)"
        )
    return re.compile(r"#([A-Za-z0-9_]+)")


def _spell_out(hashtag: re.Match[str]) -> str:
    """Turn "#GoHome" into "#GoHome Go Home"."""
    name = hashtag[1]
    shape = name if name.isascii() else "".join(map(_ascii_of_its_kind, name))
    words = [name[word.start() : word.end()] for word in _HASHTAG_WORD.finditer(shape)]
    return " ".join([hashtag[0], *words]) if len(words) > 1 else hashtag[0]


def _ascii_of_its_kind(char: str) -> str:
    """Stand in for a capital, a digit or any other letter or mark."""
    if char.isascii() or char.isdecimal():
        return char
    return "A" if char.isupper() else "a"


def _lower(lines: str, language: Language) -> str:
    """Lower-case text so that a Turkish word in capitals equals the word in small letters.

    Turkish pairs I with ı and İ with i, and "sık" and "sik" are different words. Other languages
    pair I with i, so there all four letters become i.
    """
    lines = lines.replace("I", "ı") if language.has_dotless_i else lines.replace("ı", "i")
    # Python lower-cases İ to an i with a second dot.
    return lines.lower().replace("i\u0307", "i")
