"""How `best` reads the characters of a language other than English and Chinese.

It reads them *bare*: without accents, which people often do not type, and without the letters of
user names, which would swamp a short post. Every character keeps its place, so an n-gram can still
be traced back to the text. The word n-grams keep both the accents and the names.
"""

import re
import unicodedata
from functools import cache

import numpy as np

from .._base.arrays import Ints
from .trie import char_symbols

# An @ after a letter is no mention, but a spelling such as "tod@s".
_MENTION = re.compile(r"(?<![a-z0-9])@([a-z0-9_]+)")
# Latin letters, Greek letters, and Arabic letters with a hamza or a madda. The letters that only
# Vietnamese uses lie elsewhere. They keep their marks, which tell its short words apart.
_ACCENTED = (range(0xE0, 0x180), range(0x218, 0x21C), range(0x390, 0x3CF), range(0x622, 0x627))
_DOTLESS_I = "\u0131"
# The first and last Han character, and the first and last Hangul syllable.
_SYLLABLES = ("\u3400\u9fff", "\uac00\ud7a3")


def without_user_names(chunk: str) -> str:
    r"""Put a tab, which no n-gram holds, in place of each letter of a mentioned name.

    >>> without_user_names("(@ana)")
    '(@\t\t\t)'
    """
    return _MENTION.sub(lambda mention: "@" + "\t" * len(mention[1]), chunk)


def without_accents(symbols: Ints) -> Ints:
    """Replace the symbol of each accented letter with that of its plain letter."""
    plain_symbols = _plain_symbols()
    is_in_table = symbols < len(plain_symbols)
    return np.where(is_in_table, plain_symbols.take(symbols, mode="clip"), symbols)


@cache
def _plain_symbols() -> Ints:
    """Return the plain letter's symbol for each symbol up to the last accented one."""
    table = np.arange(_ACCENTED[-1].stop + 1, dtype=np.int32)
    accented = "".join(chr(code_point) for block in _ACCENTED for code_point in block)
    table[char_symbols(accented)] = char_symbols("".join(map(_plain_letter, accented)))
    return table


def _plain_letter(letter: str) -> str:
    """Find a letter's plain form by its Unicode name, as in LATIN SMALL LETTER L WITH STROKE."""
    if letter == _DOTLESS_I:
        return "i"
    plain_name, has_mark, _ = unicodedata.name(letter, "").partition(" WITH ")
    return unicodedata.lookup(plain_name) if has_mark else letter


def lengths_in_letters(grams: Ints) -> Ints:
    """Return the length of each character n-gram, where a sign for a whole syllable counts as two.

    Korean and Japanese say in two such signs what takes an alphabet four or five letters.
    """
    lengths = np.count_nonzero(grams, axis=1)
    for first, last in map(char_symbols, _SYLLABLES):
        lengths += np.count_nonzero((grams >= first) & (grams <= last), axis=1)
    return np.asarray(lengths)
