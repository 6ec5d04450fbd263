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
    # \w leaves out combining marks, which would cut Hindi or Thai words to pieces.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letter = rf"[\w{marks}]"
    word = rf"[#@]?{letter}+(?:'{letter}+|\*+{letter}*)*"
    flag = r"[\U0001f1e6-\U0001f1ff]{2}"
    symbol = r"\S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d[^\w\s])*"
    return re.compile(f"{word}|{flag}|{symbol}")


def segment_chinese(text: str) -> list[str]:
    """Cut Chinese into words with jieba."""
    return [word for word in _jieba().cut(_LONG_RUN.sub(r"\g<0> ", text)) if not word.isspace()]


@cache
def _jieba() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

        # Loading the dictionary directly skips jieba's logging and its cache in the shared
        # temporary folder, which any other user of the machine could have written.
        segmenter = jieba.Tokenizer()
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
