"""Links, user names, e-mail addresses and phone numbers. They are not words, and they are private.

Each is read as a placeholder, spelt as OLID spells them.
"""

import re
from typing import NamedTuple

from .scripts import UNSPACED

LINK, PERSON = "URL", "@USER"

# Where a script has no spaces, a link ends at its first letter or sign.
_IN_LINK = rf"[^\s<>\"\u3000-\u303f\uff00-\uffef{UNSPACED}]"
_LINK_TO_END = rf"{_IN_LINK}*(?<![.,;:!?)\]'])"
_USUAL_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|be|me|tv|gg|gl|cn|de|uk"
_LINK = (
    rf"(?i:https?://|(?<![a-z0-9])www\.(?=\w)){_LINK_TO_END}"
    rf"|(?<![A-Za-z0-9.@-])(?:[A-Za-z0-9-]{{1,63}}\.){{1,4}}(?:{_USUAL_DOMAINS})/{_LINK_TO_END}"
)
_LETTER = rf"[^\W{UNSPACED}]"
_MAILBOX = rf"(?<!{_LETTER})@?{_LETTER}(?:{_LETTER}|[.+-]){{0,63}}"
_ADDRESS = rf"{_MAILBOX}@(?:[A-Za-z0-9-]{{1,63}}\.){{1,4}}[A-Za-z]{{2,24}}"
# An @ after a letter is no mention, but a spelling such as "f@ke". Weibo ends a name with a space
# or a colon, and Reddit starts one with u/.
_NAME = (
    rf"(?<!{_LETTER})[@＠](?:[\w-]{{1,30}}(?=[:：])|[{UNSPACED}][\w-]{{0,15}}(?=\s|$)|{_LETTER}+(?:\.[a-z0-9_]+)*)"
    r"|(?<![\w/])/?u/[A-Za-z0-9_-]{3,20}"
)
_PHONE = r"(?<![A-Za-z\d])(?:[+(]{0,2}\d(?:[ .()-]{0,2}\d){8,14}|\d{3}-\d{4})(?!\d)"
_CONTACT = re.compile(
    rf"(?P<link>{_LINK})|{_ADDRESS}|(?P<spelt>@USER(?![A-Za-z0-9_]))|{_NAME}|{_PHONE}"
)
# What each kind must hold. Each starts with a fixed sign or a digit, which is quick to look for.
_AT_SIGN = re.compile(r"@(?!USER(?![\w@]))")
_SLASH = re.compile(r"/(?:/|(?<=u/)|(?<=\.\w\w/)|(?<=\.\w{3}/)|(?<=\.info/))")
_SEVEN_DIGITS = re.compile(r"[0-9０-９٠-٩۰-۹०-९](?:[ .()-]{0,2}\d){6}")


class Contact(NamedTuple):
    """What stands at `start:end` in a text is read as `placeholder`."""

    start: int
    end: int
    placeholder: str


def may_hold_contact(text: str) -> bool:
    """Tell most texts that hold none, many times sooner than a search would."""
    return bool(
        ("@" in text and _AT_SIGN.search(text))
        or ("/" in text and _SLASH.search(text))
        or "＠" in text
        or "www." in text
        or "WWW." in text
        or _SEVEN_DIGITS.search(text)
    )


def find_contacts(text: str) -> list[Contact]:
    """Return the contacts in a text, but for those that are placeholders already."""
    if not may_hold_contact(text):
        return []
    return [
        Contact(*match.span(), LINK if match["link"] else PERSON)
        for match in _CONTACT.finditer(text)
        if not match["spelt"]
    ]


def with_placeholders(text: str) -> str:
    """Replace each contact.

    >>> with_placeholders("Ask @ana_b, a.b@example.org or +44 7700 900123: https://example.org/x.")
    'Ask @USER, @USER or @USER: URL.'
    """
    if not may_hold_contact(text):
        return text
    return _CONTACT.sub(lambda match: LINK if match["link"] else PERSON, text)


def prose(text: str) -> str:
    """Return a text without its contacts, which are in Latin letters whatever its language."""
    return with_placeholders(text).replace(PERSON, " ").replace(LINK, " ")
