"""Replacing *contacts*: links, user names, e-mail addresses and phone numbers.

Contacts are private, and are not words. Each is replaced with URL or @USER, as in OLID. There are
two patterns:

- `CERTAIN` matches only clear cases, and is used for a model's input. It leaves unclear cases
  alone, since they may be insults such as "@sshole".
- `POSSIBLE` matches anything that may be a contact. The report uses it to mask the posts that it
  quotes. Models of release 0.4.0 use it for their input.

Saved models depend on both patterns, so neither may change. See rules.py.
"""

import re
from typing import NamedTuple

from .scripts import UNSPACED

LINK, PERSON = "URL", "@USER"

# A letter or digit of a script that has spaces between its words.
_LETTER = rf"[^\W{UNSPACED}]"
_USUAL_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|be|me|tv|gg|gl|cn|de|uk"
_LINK_START = r"(?i:https?://|(?<![a-z0-9])www\.(?=\w))"
_BARE_HOST = rf"(?<![A-Za-z0-9.@-])(?:[A-Za-z0-9-]{{1,63}}\.){{1,4}}(?:{_USUAL_DOMAINS})/"
_MAILBOX = rf"(?<!{_LETTER})@?{_LETTER}(?:{_LETTER}|[.+-]){{0,63}}"
_DOMAIN = r"(?:[A-Za-z0-9-]{1,63}\.){1,4}"
_REDDIT_NAME = r"(?<![\w/])/?u/[A-Za-z0-9_-]{3,20}"
_ALREADY_REPLACED = r"(?P<placeholder>@USER(?![A-Za-z0-9_]))"

# The patterns are compiled on first use, since that takes long and many runs need neither.
POSSIBLE = rf"""(?x)
      (?P<link> (?:{_LINK_START}|{_BARE_HOST})
                [^\s<>\"\u3000-\u303f\uff00-\uffef{UNSPACED}]* (?<![.,;:!?)\]']) )
    | {_MAILBOX} @ {_DOMAIN} [A-Za-z]{{2,24}}
    | {_ALREADY_REPLACED}
    | (?<!{_LETTER}) [@＠] (?: [\w-]{{1,30}} (?=[:：])
                             | [{UNSPACED}] [\w-]{{0,15}} (?=\s|$)
                             | {_LETTER}+ (?:\.[a-z0-9_]+)* )
    | {_REDDIT_NAME}
    | (?<![A-Za-z\d]) (?: [+(]{{0,2}} \d (?:[ .()-]{{0,2}}\d){{8,14}} | \d{{3}}-\d{{4}} ) (?!\d)
"""

_DOMAIN_ENDING = rf"(?:{_USUAL_DOMAINS}|[a-z]{{2}})(?!{_LETTER})"
_FILE_ENDING = rf"(?:s?html?|php|aspx?|jsp|jpe?g|png|gif|webp|pdf|txt)(?!{_LETTER})"
_HOST_PART = rf"(?:{_LETTER}|-){{1,63}}"
_PLAIN_WORD = rf"[^\W\d_{UNSPACED}]++(?!{_LETTER}|[/=])"
_IN_PATH = rf"(?:{_LETTER}|[/\#%&=+~@$-])"
_CERTAIN_LINK = rf"""
    (?: {_LINK_START} (?: (?:{_HOST_PART}\.){{1,6}} (?:{_DOMAIN_ENDING}|{_HOST_PART}(?=/))
                        | {_HOST_PART} (?:\.{_HOST_PART})? )
      | {_BARE_HOST} )
    # Punctuation ends a link if a plain word follows it, as in "example.org/a,idiot".
    (?: {_IN_PATH} | \.{_FILE_ENDING} | [.,;:!?] (?={_IN_PATH}) (?!{_PLAIN_WORD}) )*
"""
# What follows an @ that stands for the first letter of a word.
_AFTER_LETTER_A = rf"(?i:(?:ss|rse|rsch)[a-z]*|nal|nus|pes?|ids|bortions?)(?!{_LETTER})"
_SHORT_WORD = "a[mnst]|b[ey]|[dgnst]o|[hmw]e|i[fnst]|my|o[fhknr]|u[ps]"
_CERTAIN_ADDRESS = rf"""
    {_MAILBOX} @ (?: {_DOMAIN} (?i:com|org|net|edu|gov) (?:\.(?!{_SHORT_WORD})[a-z]{{2}})?
                   | {_DOMAIN} (?!{_SHORT_WORD}) [a-z]{{2}}
                   # With another ending it may be two sentences, as in "dumb@ss.go home".
                   | (?<=\S{{3}}@) (?!{_AFTER_LETTER_A}) (?=[\w-]{{3}}) {_DOMAIN} [a-z]{{2,24}} )
    (?!{_LETTER})
"""
_CERTAIN_NAME = rf"""
    # An @ after a letter is no mention, but a spelling such as "f@ke".
    (?<!{_LETTER}) [@＠] (?!{_AFTER_LETTER_A}) (?!(?<=\b[Aa]n\ @)[a-z]+\b)
    (?: (?:(?<=回复.)|(?<=回覆.)|(?<=//.)) [\w-]{{1,30}} (?=[:：])    # a reply on Weibo
      | [{UNSPACED}]{{1,3}} [0-9_-]* (?=[\s:：])                      # too short for a clause
      | [{UNSPACED}]{{1,2}} $
      | (?:{_LETTER}|[.-]){{1,30}} (?=[:：])
      | {_LETTER}+ (?:\.(?![a-z]{{3}}[a-z]*\b)[a-z0-9_]+)* )          # "@ana.b", not "@ana.idiot"
"""
_DATE = r"\d\d[ .-]\d\d[ .-](?:19|20)\d\d\b"
_CERTAIN_PHONE = rf"""
    (?<!{_LETTER}) (?<!\d[.,]) (?!{_DATE})
    (?: (?: \(?\+\d | \(\d(?=\d\d?\)) | \(?(?<!\d[ :-])0[1-9] ) (?:[ .()-]{{0,2}}\d){{7,13}}
      | \d{{10,15}}
      | \d{{3}} [ .-] \d{{3,4}} [ .-] \d{{4}}
      | \d{{3}} -0\d{{3}} )
    (?!{_LETTER}) (?<!00000) (?<!000\ 000)    # a round number is a quantity
"""
CERTAIN = rf"""(?x)
    (?P<link>{_CERTAIN_LINK}) | {_CERTAIN_ADDRESS} | {_ALREADY_REPLACED} | {_CERTAIN_NAME}
    | {_REDDIT_NAME} | {_CERTAIN_PHONE}
"""

# Quick checks for `may_hold_contact`. Each starts with a fixed sign or a digit, so it is fast.
_AT_SIGN = re.compile(r"@(?!USER(?![\w@]))")
_SLASH = re.compile(r"/(?:/|(?<=u/)|(?<=\.\w\w/)|(?<=\.\w{3}/)|(?<=\.info/))")
_SEVEN_DIGITS = re.compile(r"[0-9０-９٠-٩۰-۹०-९](?:[ .()-]{0,2}\d){6}")
_AFTER_LETTER = re.compile(rf"(?<={_LETTER})")


class Contact(NamedTuple):
    """A link, name, address or phone number at `text[start:end]`, and its placeholder."""

    start: int
    end: int
    placeholder: str


def may_hold_contact(text: str) -> bool:
    """Return False if the text cannot hold a contact. This is much faster than the patterns."""
    return bool(
        ("@" in text and _AT_SIGN.search(text))
        or ("/" in text and _SLASH.search(text))
        or "＠" in text
        or "www." in text
        or "WWW." in text
        or _SEVEN_DIGITS.search(text)
    )


def find_contacts(text: str, pattern: str) -> list[Contact]:
    """Return the contacts in a text, skipping any that already are the placeholder @USER."""
    matches = re.finditer(pattern, text) if may_hold_contact(text) else ()
    return [
        Contact(*match.span(), _placeholder(match)) for match in matches if not match["placeholder"]
    ]


def with_placeholders(text: str, pattern: str = CERTAIN) -> str:
    """Replace each contact.

    >>> with_placeholders("Ask @ana_b, a.b@example.org or +44 7700 900123: https://example.org/x.")
    'Ask @USER, @USER or @USER: URL.'
    """
    return re.sub(pattern, _placeholder, text) if may_hold_contact(text) else text


def _placeholder(match: re.Match[str]) -> str:
    """Return what replaces a contact. A space keeps it from running into the word before it."""
    touches_word = match.re.pattern == CERTAIN and _AFTER_LETTER.match(match.string, match.start())
    return (" " if touches_word else "") + (LINK if match["link"] else PERSON)


def prose(text: str) -> str:
    """Return a text without its contacts, whose Latin letters would mislead language detection."""
    return with_placeholders(text).replace(PERSON, " ").replace(LINK, " ")
