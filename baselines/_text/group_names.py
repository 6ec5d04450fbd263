"""Blanking out the names of identity groups, so that a model cannot hold them against a text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import groupby
from unicodedata import normalize

from .._base.errors import InputError
from .._base.pickling import Pickled
from .languages import Language

# Wide letters and the curly apostrophe become plain ones. It is one character for one, so that
# places in the text do not move.
_TO_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("’"): ord("'")}
# A letter of a script that parts its words with spaces.
_LETTER = r"[^\W\d_\u4e00-\u9fff]"
# Anywhere but between two letters of a word; #TwoWords has an edge inside.
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER})|(?<=[a-z])(?=[A-Z]))"
_GAP = r"[\s-]*"
_MATCHES_NOTHING = "(?!)"


@dataclass(frozen=True)
class GroupNames(Pickled):
    """The names of groups, as `terms`, and the words that may stand `before` and `after` a name.

    Those words go with the name, so that "an Asian person" vanishes as wholly as "women" does.
    """

    terms: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @classmethod
    def standard(cls, language: Language) -> "GroupNames":
        """Return the package's own list for a language."""
        path = files("baselines._text") / "identity_terms" / f"{language.code}.txt"
        if not language.code.isalpha() or not path.is_file():
            raise InputError(
                "best-blind has lists of groups for English and Chinese only; name your own with "
                "--identity-terms, or the texts' language with --language"
            )
        without_comments = re.sub("#.*", "", path.read_text(encoding="utf-8"))
        terms = tuple(term.strip() for term in without_comments.split(",") if term.strip())
        return cls(terms, language.before_names, language.after_names)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return where each name in a text starts and ends."""
        plain = text if text.isascii() else text.translate(_TO_PLAIN)
        return [match.span() for match in self._pattern.finditer(plain)]

    def blank(self, text: str) -> str:
        """Replace each name in a text with as many spaces."""
        pieces = []
        copied_to = 0
        for start, end in self.spans(text):
            pieces += [text[copied_to:start], " " * (end - start)]
            copied_to = end
        return "".join([*pieces, text[copied_to:]])

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Matches up to three words that go before a name, the name, and all that may follow it."""
        before = _any_of(self.before)
        name = _any_of(self.terms)
        following = _any_of((*self.terms, *self.after))
        return re.compile(rf"{_EDGE}(?:{before}{_GAP}){{0,3}}{name}(?:{_GAP}{following})*")


def _any_of(terms: Iterable[str]) -> str:
    """Return a pattern for any of these terms, in any letter case, up to the end of a word."""
    spellings = set()
    for term in terms:
        plain = " ".join(term.translate(_TO_PLAIN).lower().replace("-", " ").split())
        # The text is not normalised yet, so its accents may be written in either way.
        spellings |= {normalize("NFC", plain), normalize("NFD", plain)}
    spellings.discard("")
    if not spellings:
        return _MATCHES_NOTHING
    return f"(?:(?i:{_longest_of(sorted(spellings))}){_EDGE})"


def _longest_of(strings: list[str]) -> str:
    """Return a pattern for the longest of some sorted strings.

    Strings that start alike share that start, which makes matching quick: "man" and "men" give
    "m(?:an|en)". A space stands for any run of spaces and hyphens.
    """
    branches = []
    for first, alike in groupby(filter(None, strings), key=lambda string: string[0]):
        start = r"[\s-]+" if first == " " else re.escape(first)
        branches.append(start + _longest_of([string[1:] for string in alike]))
    if not branches:
        return ""
    any_branch = f"(?:{'|'.join(branches)})"
    if "" in strings:
        return f"{any_branch}?"
    return branches[0] if len(branches) == 1 else any_branch
