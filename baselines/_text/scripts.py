"""Sets of characters, each written to stand between the brackets of a regular expression."""

import unicodedata
from functools import cache
from itertools import chain, groupby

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
# The gaps hold no marks but those of symbols and emoji, such as the keycap and variation selectors.
_BLOCKS_WITH_MARKS = (
    range(0x300, 0x2000),
    range(0x2C00, 0x3100),
    range(0xA600, 0xAC00),
    range(0xFB00, 0xFB50),
    range(0xFE20, 0xFE30),
    range(0x10000, 0x13500),
    range(0x16100, 0x17000),
    range(0x1BC00, 0x1BD00),
    range(0x1E000, 0x1F000),
)


@cache
def combining_marks(of_all_scripts: bool) -> str:
    """Return the accents and vowel signs that belong to the letter before them.

    A pattern's own idea of a letter leaves them out, and would cut Hindi or Thai words to pieces.
    Older models know only those of the first scripts in Unicode.
    """
    codes = chain(*_BLOCKS_WITH_MARKS) if of_all_scripts else _BLOCKS_WITH_MARKS[0]
    marks = [code for code in codes if unicodedata.category(chr(code)).startswith("M")]
    runs = [list(run) for _, run in groupby(enumerate(marks), lambda pair: pair[1] - pair[0])]
    return "".join(f"{chr(run[0][1])}-{chr(run[-1][1])}" for run in runs)
