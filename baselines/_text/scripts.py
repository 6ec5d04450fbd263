"""Sets of characters, each written to stand between the brackets of a regular expression."""

import unicodedata
from functools import cache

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


@cache
def combining_marks() -> str:
    """Return the accents and vowel signs that belong to the letter before them.

    A pattern's own idea of a letter leaves them out, and would cut Hindi or Thai words to pieces.
    """
    candidates = map(chr, range(0x300, 0x2000))
    return "".join(char for char in candidates if unicodedata.category(char).startswith("M"))
