"""Word lists, and how they become countable terms and groups of terms."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from .._data import Lexicon
from .._text.languages import Language
from .._text.normalising import normalise

TermGroups: TypeAlias = Mapping[str, frozenset[str]]

_SMALLEST_BAND = 25


def term_groups(lexicon: Lexicon, language: Language, *, graded: bool) -> TermGroups:
    """Return each list's normalised terms.

    `graded` adds inflections, and a group for a list's strongest half, quarter and so
    on, which needs no knowledge of the scale that the list uses.
    """
    groups = {}
    for name, entries in lexicon.items():
        strengths: dict[str, float] = {}
        for term, strength in entries.items():
            normal = _normal_form(term, language)
            for form in [normal, *language.inflect(normal)] if graded else [normal]:
                strengths[form] = max(strength, strengths.get(form, strength))
        strengths.pop("", None)
        groups[name] = frozenset(strengths)
        for floor in _band_floors(list(entries.values())) if graded else []:
            band = (term for term, strength in strengths.items() if strength >= floor)
            groups[f"{name} ≥ {floor:g}"] = frozenset(band)
    return groups


def _normal_form(term: str, language: Language) -> str:
    normal = " ".join(normalise(term.split()))
    # jieba splits slang, so Chinese terms are matched on characters, never on words.
    return " ".join(language.tokenise(normal)) if language.is_spaced else normal


def _band_floors(strengths: list[float]) -> list[float]:
    ranked = np.sort(strengths)[::-1]
    floors = set()
    size = len(ranked) // 2
    while size >= _SMALLEST_BAND:
        floors.add(float(ranked[size]))
        size //= 2
    return sorted(floor for floor in floors if floor > ranked[-1])
