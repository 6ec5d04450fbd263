"""From a typed text to its words.

People type one word in many ways, and a model should learn it only once. So a text first goes
through these functions, from the top of this file down:

>>> plain = plain_letters(decode_entities("ＳＯＯＯ &amp; #GoHome"))
>>> unstretch(lower_case(spell_out_hashtags(plain)))
'soo & #gohome go home'

Then it is cut into tokens. Signs and emoji are tokens too, since they say much about a post:

>>> TOKEN.findall("you're a f**king clown!")
["you're", 'a', 'f**king', 'clown', '!']

Chinese has no spaces, so there jieba finds the words; see unspaced.py.
"""

import html
import re
import unicodedata

from ..basics.spelling import normal_form
from .scripts import ALL_MARKS, EMOJI_TAIL, FLAG, JOINERS, KEYCAP, UNSPACED

ENTITY = re.compile(r"&(?:amp;)*#?\w{1,8};")
# In a script without spaces, nothing shows where a hashtag ends.
HASHTAG = re.compile(rf"#([^\W{UNSPACED}](?:[^\W{UNSPACED}]|[{ALL_MARKS}])*)")
_HASHTAG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STRETCHED_LETTER = re.compile(r"([a-z])\1\1+")
_PLAIN_SIGNS = {sign: unicodedata.normalize("NFKC", sign) for sign in "，！？：；（）～…"}


def decode_entities(text: str) -> str:
    """Turn HTML's "&amp;" back into "&". Scraped posts are often escaped twice."""

    def decoded(entity: re.Match[str]) -> str:
        return re.sub(r"\s", " ", html.unescape(html.unescape(entity[0])))

    return ENTITY.sub(decoded, text)


def plain_letters(text: str) -> str:
    """Return Unicode's compatibility form, NFKC, in which wide and styled letters are plain."""
    # NFKC would change these signs too, but is slow on any line that it must change.
    for wide, plain in _PLAIN_SIGNS.items():
        text = text.replace(wide, plain)
    return "\n".join(line if line.isascii() else normal_form(line) for line in text.split("\n"))


def spell_out_hashtags(text: str, hashtag: re.Pattern[str] = HASHTAG) -> str:
    """Turn "#GoHome" into "#GoHome Go Home", going by where the capitals and digits stand."""

    def with_words(found: re.Match[str]) -> str:
        name = found[1]
        shape = name if name.isascii() else "".join(map(_ascii_of_its_kind, name))
        words = [name[word.start() : word.end()] for word in _HASHTAG_WORD.finditer(shape)]
        return " ".join([found[0], *words]) if len(words) > 1 else found[0]

    return hashtag.sub(with_words, text)


def _ascii_of_its_kind(char: str) -> str:
    """Return "A" for a non-ASCII capital and "a" for any other non-ASCII letter or mark."""
    if char.isascii() or char.isdecimal():
        return char
    return "A" if char.isupper() else "a"


def one_kind_of_i(text: str, *, is_turkish: bool) -> str:
    """Prepare for lower-casing, so that a Turkish word reads the same in either case.

    Turkish pairs I with ı and İ with i, and "sık" and "sik" are different words. Other languages
    pair I with i, so there all four letters become i.
    """
    text = text.replace("I", "ı") if is_turkish else text.replace("ı", "i")
    # Python lower-cases İ to an i with a second dot.
    return text.replace("İ", "i").replace("I\u0307", "i").replace("i\u0307", "i")


def lower_case(text: str) -> str:
    """Return a text in small letters, with one kind of apostrophe."""
    return text.lower().replace("’", "'")


def unstretch(text: str) -> str:
    """Cut a stretched letter to two, so that "soooo" and "sooo" are one word."""
    return _STRETCHED_LETTER.sub(lambda run: run[0][:2], text)


def token_pattern(marks: str) -> re.Pattern[str]:
    """Return the pattern of one token: a word, a flag emoji, or any other sign or emoji.

    `marks` holds the accents and vowel signs that may be part of a word.
    """
    letter = rf"[\w{marks}]"
    # Apostrophes and stars stay inside a word, as in "you're" and "f**k".
    word = rf"[#@]?{letter}[\w{marks}{JOINERS}]*(?:'{letter}+|\*+{letter}*)*"
    # A digit on a key is one emoji, unless it runs into a word.
    on_key = rf"\ufe0f?{KEYCAP}\ufe0f?(?![a-z])"
    sign = rf"[#*]{on_key}|\S(?:(?!{KEYCAP}){EMOJI_TAIL})*"
    return re.compile(f"{word}(?:{on_key})?|{FLAG}|{sign}")


TOKEN = token_pattern(ALL_MARKS)
