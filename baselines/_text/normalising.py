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
    """Return the normal form of each whitespace-free chunk; it may hold spaces."""
    if not chunks:
        return []
    # One pass over all the chunks is several times as fast as one pass for each.
    text = _ENTITY.sub(_unescape, "\n".join(chunks))
    if not text.isascii():
        # NFKC would do the same, but takes its slow path for any chunk that it must change.
        for sign in _WIDE_SIGNS:
            text = text.replace(sign, unicodedata.normalize("NFKC", sign))
        text = "\n".join(map(partial(unicodedata.normalize, "NFKC"), text.split("\n")))
    text = _HASHTAG.sub(_spell_out, text).lower().replace("’", "'")
    return _STRETCHED_LETTER.sub(lambda run: run[0][:2], text).split("\n")


def _unescape(entity: re.Match[str]) -> str:
    # Scraped posts are often escaped twice.
    return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))


def _spell_out(hashtag: re.Match[str]) -> str:
    words = _HASHTAG_WORD.findall(hashtag[1])
    return " ".join([hashtag[0], *words]) if len(words) > 1 else hashtag[0]
