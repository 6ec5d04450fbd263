"""Finding the names of identity groups, which `best-blind` removes from each text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import groupby
from unicodedata import normalize

from ..basics.errors import InputError
from .languages import Language
from .rules import Step, TextRules
from .scripts import UNSPACED, visible

# Wide letters and the curly apostrophe become plain ones. It is one character for one, so that
# places in the text do not move.
_TO_PLAIN = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("’"): ord("'")}
_GAP = r"[\s-]*"
_MATCHES_NOTHING = "(?!)"


@dataclass(frozen=True)
class GroupNames:
    """The names of identity groups, and the neighbouring words that are removed with them.

    `terms` holds the names. `before` and `after` hold words such as "an" and "person", so that all
    of "an Asian person" is removed.
    """

    terms: tuple[str, ...]
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @classmethod
    def standard(cls, language: Language) -> "GroupNames":
        """Return the package's own list for a language."""
        codes = language.code.split("+")
        paths = [files("baselines.text") / "identity_terms" / f"{code}.txt" for code in codes]
        if not all(map(str.isalpha, codes)) or not all(path.is_file() for path in paths):
            raise InputError(
                "best-blind has lists of groups for English and Chinese only; name your own with "
                "--identity-terms, or the texts' language with --language"
            )
        without_comments = re.sub(
            "#.*", "", ",".join(path.read_text(encoding="utf-8") for path in paths)
        )
        terms = tuple(term.strip() for term in without_comments.split(",") if term.strip())
        return cls(terms, language.before_names, language.after_names)

    def spans(self, text: str, rules: TextRules) -> list[tuple[int, int]]:
        """Return where each name in a text starts and ends."""
        plain = text if text.isascii() else rules.simplify(text.translate(_TO_PLAIN))
        return [match.span() for match in self._pattern(rules).finditer(plain)]

    def _pattern(self, rules: TextRules) -> re.Pattern[str]:
        if rules not in self._patterns:
            self._patterns[rules] = self._pattern_for(rules)
        return self._patterns[rules]

    @cached_property
    def _patterns(self) -> dict[TextRules, re.Pattern[str]]:
        return {}

    def _pattern_for(self, rules: TextRules) -> re.Pattern[str]:
        """Compile the pattern of the names. A match never splits a letter from its accent."""
        if Step.UNSPACED_SCRIPTS not in rules:
            return self._compile(self.terms, _edge_of_word(unspaced=r"\u4e00-\u9fff"))
        marks = rules.marks
        # Lower-casing would give İ a second dot, which the text lacks.
        terms = [rules.simplify(visible(term)).replace("İ", "i") for term in self.terms]
        return self._compile(terms, _edge_of_word(unspaced=UNSPACED) + f"(?![{marks}])")

    def _compile(self, terms: Sequence[str], edge: str) -> re.Pattern[str]:
        """Compile the pattern of a name, with up to three words before it and any after it."""
        before = _any_of(self.before) + edge
        name = _any_of(terms) + edge
        following = _any_of((*terms, *self.after)) + edge
        return re.compile(rf"{edge}(?:{before}{_GAP}){{0,3}}{name}(?:{_GAP}{following})*")


def _edge_of_word(unspaced: str) -> str:
    """Return a pattern that matches at any position except inside a word.

    It also matches where a capital follows a small letter, as in #TwoWords, and on either side of
    the `unspaced` characters, which are those of scripts without spaces.
    """
    letter = rf"[^\W\d_{unspaced}]"
    return rf"(?:(?<!{letter})|(?!{letter})|(?<=[a-z])(?=[A-Z]))"


def _any_of(terms: Iterable[str]) -> str:
    """Return a pattern for any of these terms, in any letter case."""
    spellings = set()
    for term in terms:
        plain = " ".join(term.translate(_TO_PLAIN).lower().replace("-", " ").split())
        # The text is not normalised yet, so its accents may be written in either way.
        spellings |= {normalize("NFC", plain), normalize("NFD", plain)}
    spellings.discard("")
    if not spellings:
        return _MATCHES_NOTHING
    return f"(?i:{_longest_of(sorted(spellings))})"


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
