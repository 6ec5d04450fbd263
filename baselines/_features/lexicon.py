"""Word lists, and how they become countable terms and groups of terms."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from .._data import Lexicon
from .._text.normalising import WORD_BREAK
from .._text.reader import Reader
from .._text.rules import Step
from .._text.tokenising import comparable_pieces
from .ngrams import Unit

TermGroups: TypeAlias = Mapping[str, frozenset[str]]

_SMALLEST_BAND = 25


def term_unit(reader: Reader) -> Unit:
    """Return the unit in which listed terms are spelled and looked for."""
    if not reader.language.is_spaced:
        # jieba splits slang, so Chinese terms are matched on characters, never on words.
        return "char"
    return "piece" if Step.UNSPACED_SCRIPTS in reader.rules else "word"


def term_groups(lexicon: Lexicon, reader: Reader, *, graded: bool) -> TermGroups:
    """Return the normalised terms of each word list, under the list's name.

    `graded` adds the terms' inflections. It also adds a group for a list's strongest half, quarter
    and so on, which needs no knowledge of the scale that the list uses.
    """
    groups = {}
    for name, entries in lexicon.items():
        strengths = _strength_of_forms(entries, reader, inflected=graded)
        groups[name] = frozenset(strengths)
        if not graded:
            continue
        for floor in _band_floors(list(entries.values())):
            band = (term for term, strength in strengths.items() if strength >= floor)
            groups[f"{name} ≥ {floor:g}"] = frozenset(band)
    return groups


def _strength_of_forms(
    entries: Mapping[str, float], reader: Reader, *, inflected: bool
) -> dict[str, float]:
    """Return each form in which a list's terms are looked for, with its greatest strength."""
    strengths: dict[str, float] = {}
    for term, strength in entries.items():
        forms = [_normal_form(term, reader)]
        if inflected:
            forms += reader.language.inflect(forms[0])
        for form in forms:
            strengths[form] = max(strength, strengths.get(form, strength))
    strengths.pop("", None)
    return strengths


def _normal_form(term: str, reader: Reader) -> str:
    """Normalise a term as a text is normalised, with a space between its words or pieces."""
    normal = " ".join(reader.normalise(term.split()))
    unit = term_unit(reader)
    if unit == "char":
        return normal.replace(WORD_BREAK, "")
    words = reader.tokenise(normal)
    if unit == "word":
        return " ".join(words)
    return " ".join(piece for word in words for piece in comparable_pieces(word))


def _band_floors(strengths: list[float]) -> list[float]:
    """Return the strengths at which a list's strongest half, quarter and so on begin."""
    strongest_first = np.sort(strengths)[::-1]
    floors = set()
    size = len(strongest_first) // 2
    while size >= _SMALLEST_BAND:
        floors.add(float(strongest_first[size]))
        size //= 2
    # A band that reaches down to the weakest term would be the whole list again.
    return sorted(floor for floor in floors if floor > strongest_first[-1])
