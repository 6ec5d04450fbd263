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

# One character for one, so that places in the text do not move.
_FOLDED = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("’"): ord("'")}
_LETTER = r"[^\W\d_\u4e00-\u9fff]"
# Anywhere but between two letters of a word; #TwoWords has an edge inside.
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER})|(?<=[a-z])(?=[A-Z]))"
_GAP = r"[\s-]*"


@dataclass(frozen=True)
class GroupNames(Pickled):
    """The terms, and the words `before` and `after` that go with any of them.

    Those make "an Asian person" vanish as wholly as "women" does.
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
        listed = re.sub("#.*", "", path.read_text(encoding="utf-8")).split(",")
        terms = tuple(filter(None, map(str.strip, listed)))
        return cls(terms, language.before_names, language.after_names)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return where the names start and end."""
        folded = text if text.isascii() else text.translate(_FOLDED)
        return [match.span() for match in self._pattern.finditer(folded)]

    def blank(self, text: str) -> str:
        """Replace each name with as many spaces."""
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], " " * (end - start)]
            done = end
        return "".join([*pieces, text[done:]])

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        name, before = _any_of(self.terms), _any_of(self.before)
        more = _any_of((*self.terms, *self.after))
        return re.compile(rf"{_EDGE}(?:{before}{_GAP}){{0,3}}{name}(?:{_GAP}{more})*")


def _any_of(terms: Iterable[str]) -> str:
    plain = (" ".join(term.translate(_FOLDED).lower().replace("-", " ").split()) for term in terms)
    # The text is not normalised yet, so its accents may be written in either way.
    words = {form for own in plain for form in (normalize("NFC", own), normalize("NFD", own))}
    words.discard("")
    return f"(?:(?i:{_branches(sorted(words))}){_EDGE})" if words else "(?!)"


def _branches(endings: list[str]) -> str:
    """Match the longest of some sorted strings. Sharing their starts makes it quick."""
    ways = [
        (r"[\s-]+" if first == " " else re.escape(first)) + _branches([own[1:] for own in group])
        for first, group in groupby(filter(None, endings), lambda ending: ending[0])
    ]
    if "" in endings:
        return f"(?:{'|'.join(ways)})?" if ways else ""
    return ways[0] if len(ways) == 1 else f"(?:{'|'.join(ways)})"
