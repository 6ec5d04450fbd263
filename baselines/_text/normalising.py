"""One form for the many ways of typing the same text."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import partial

_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
_HASHTAG = re.compile(r"#([A-Za-z0-9_]+)")
_HASHTAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
_WIDE_SIGNS = "，！？：；（）～…"


def normalise(chunks: Sequence[str]) -> list[str]:
    """Return the normal form of each chunk, which is a piece of text with no whitespace in it.

    HTML entities are decoded, wide and styled letters become plain ones, a hashtag is followed by
    its words, all is lower-cased, and "soooo" becomes "soo". So a normal form may hold spaces.
    """
    if not chunks:
        return []
    # One pass over all the chunks, a line each, is several times as fast as one pass for each.
    lines = _ENTITY.sub(_unescape, "\n".join(chunks))
    if not lines.isascii():
        lines = _nfkc(lines)
    lines = _HASHTAG.sub(_spell_out, lines).lower().replace("’", "'")
    return _STRETCHED_LETTER.sub(lambda run: run[0][:2], lines).split("\n")


def _nfkc(lines: str) -> str:
    """Return Unicode's compatibility form, in which wide and styled letters are plain ones."""
    # NFKC would change these signs too, but takes its slow path for any line that it must change.
    for sign in _WIDE_SIGNS:
        lines = lines.replace(sign, unicodedata.normalize("NFKC", sign))
    return "\n".join(map(partial(unicodedata.normalize, "NFKC"), lines.split("\n")))


def _unescape(entity: re.Match[str]) -> str:
    """Decode an HTML entity. It may not become a line break, which would end the chunk."""
    # Scraped posts are often escaped twice.
    return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))


def _spell_out(hashtag: re.Match[str]) -> str:
    """Turn "#GoHome" into "#GoHome Go Home"."""
    words = _HASHTAG_WORD.findall(hashtag[1])
    return " ".join([hashtag[0], *words]) if len(words) > 1 else hashtag[0]
