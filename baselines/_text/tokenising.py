"""Cutting text into words. The only importer of jieba."""

import re
import unicodedata
import warnings
from functools import cache
from typing import Any

# jieba takes quadratic time on a run of characters that its dictionary lacks.
_LONG_RUN = re.compile(r"\w{200}")


def split_words(text: str) -> list[str]:
    """Cut a text with spaces into words, hashtags, emoji and signs."""
    return [text] if text.isalnum() else _word_pattern().findall(text)


@cache
def _word_pattern() -> re.Pattern[str]:
    """Return the pattern of one token: a word, a flag, or any other sign with its modifiers."""
    # \w leaves out combining marks, which would cut Hindi or Thai words to pieces.
    candidates = map(chr, range(0x300, 0x2000))
    marks = "".join(char for char in candidates if unicodedata.category(char).startswith("M"))
    letter = rf"[\w{marks}]"
    # Apostrophes and stars stay inside a word, as in "you're" and "f**k".
    word = rf"[#@]?{letter}+(?:'{letter}+|\*+{letter}*)*"
    flag = r"[\U0001f1e6-\U0001f1ff]{2}"
    symbol = r"\S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d[^\w\s])*"
    return re.compile(f"{word}|{flag}|{symbol}")


def segment_chinese(text: str) -> list[str]:
    """Cut Chinese into words with jieba."""
    in_short_runs = _LONG_RUN.sub(r"\g<0> ", text)
    return [word for word in _jieba().cut(in_short_runs) if not word.isspace()]


@cache
def _jieba() -> Any:
    """Return a segmenter of our own, so that other users of jieba do not change our words."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

        # Loading the dictionary directly skips jieba's logging and its cache in the shared
        # temporary folder, which any other user of the machine could have written.
        segmenter = jieba.Tokenizer()
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
