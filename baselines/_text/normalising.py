"""One form for the many ways of typing the same text."""

import html
import re
import unicodedata
from collections.abc import Sequence

from .invisible import ZERO_WIDTH_SPACE, has_invisible, visible
from .languages import UNKNOWN, Language
from .rules import CURRENT_RULES, TextRules
from .scripts import SOUTHEAST_ASIAN

# Stands for a zero-width space in Thai or Khmer. It is whitespace, so it parts words. Character
# n-grams skip it, because a reader cannot tell whether it was typed.
WORD_BREAK = "\x1f"
ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
_HASHTAG = re.compile(r"#([A-Za-z0-9_]+)")
_HASHTAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
_TYPED_WORD_BREAK = re.compile(f"{ZERO_WIDTH_SPACE}(?=[{SOUTHEAST_ASIAN}])")
_WIDE_SIGNS = "，！？：；（）～…"
_CHUNKS_AT_ONCE = 500


def normalise(
    chunks: Sequence[str], language: Language = UNKNOWN, rules: TextRules = CURRENT_RULES
) -> list[str]:
    """Return the normal form of each chunk, which is a piece of text with no whitespace in it.

    HTML entities are decoded, wide and styled letters become plain ones, a hashtag is followed by
    its words, all is lower-cased, and "soooo" becomes "soo". So a normal form may hold spaces.
    Revised rules also drop invisible characters from words, and know the Turkish i.
    """
    # One pass over many chunks, a line each, is several times as fast as one pass for each. Too
    # many at once would not fit in the processor's cache.
    normal = []
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        lines = "\n".join(chunks[start : start + _CHUNKS_AT_ONCE])
        normal += _normalise_lines(lines, language, rules).split("\n")
    return normal


def _normalise_lines(lines: str, language: Language, rules: TextRules) -> str:
    """Normalise a text that has one chunk on each line."""
    lines = _decode_visibly(lines) if rules.is_revised else ENTITY.sub(_unescape, lines)
    if not lines.isascii():
        lines = _nfkc(lines)
    if "#" in lines:
        lines = _HASHTAG.sub(_spell_out, lines)
    lines = _lower(lines, language) if rules.is_revised else lines.lower()
    lines = lines.replace("’", "'")
    return _STRETCHED_LETTER.sub(lambda run: run[0][:2], lines)


def _decode_visibly(lines: str) -> str:
    """Decode HTML entities, and drop the invisible characters from words."""
    lines = visible(lines)
    if "&" in lines:
        decoded = html.unescape(html.unescape("".join(ENTITY.findall(lines))))
        lines = ENTITY.sub(_unescape, lines)
        # An entity such as "&shy;" stands for an invisible character.
        if has_invisible(decoded):
            lines = visible(lines)
    if ZERO_WIDTH_SPACE in lines:
        lines = _TYPED_WORD_BREAK.sub(WORD_BREAK, lines)
    return lines


def _lower(lines: str, language: Language) -> str:
    """Lower-case text so that a Turkish word in capitals equals the word in small letters.

    Turkish pairs I with ı and İ with i, and "sık" and "sik" are different words. Other languages
    pair I with i, so there all four letters become i.
    """
    lines = lines.replace("I", "ı") if language.has_dotless_i else lines.replace("ı", "i")
    # Python lower-cases İ to an i with a second dot.
    return lines.lower().replace("i\u0307", "i")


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


def _unescape(entity: re.Match[str]) -> str:
    """Decode an HTML entity. It may not become a line break, which would end the chunk."""
    # Scraped posts are often escaped twice.
    return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))


def _spell_out(hashtag: re.Match[str]) -> str:
    """Turn "#GoHome" into "#GoHome Go Home"."""
    words = _HASHTAG_WORD.findall(hashtag[1])
    return " ".join([hashtag[0], *words]) if len(words) > 1 else hashtag[0]
