"""Reading a lexicon: a term a row, with an optional strength."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from ..._base.errors import InputError, counted
from ..._base.limits import MAX_TERM_CHARS
from ..._base.notes import note
from ..._base.spelling import key
from .grid import counting
from .posts import plain_cell
from .table_file import TableFile

_TERM_NAMES = ("term", "terms", "word", "words", "text", "lemma")
_STRENGTH_NAMES = ("strength", "score", "weight", "rating", "severity", "severity_rating")
_PART_OF_SPEECH = re.compile(r"_(noun|verb|adj)$")


class _Entry(NamedTuple):
    where: str
    term: str
    rating: str


def as_lexicon(given: Any, encoding: str = "utf-8") -> dict[str, dict[str, float]]:
    """Take a file, some terms, terms with strengths, or named lists of terms with strengths."""
    if isinstance(given, str | os.PathLike):
        file = TableFile(os.fspath(given), encoding)
        return {Path(given).name: read_word_list(file, is_users=True)}
    entries = given if isinstance(given, Mapping) else dict.fromkeys(given, 1.0)
    is_named = all(isinstance(terms, Mapping) for terms in entries.values())
    lists: Mapping[Any, Any] = entries if is_named else {"terms": entries}
    for term in chain(*lists.values()):
        if not isinstance(term, str) or len(term) > MAX_TERM_CHARS:
            raise InputError(f"a lexicon term must be text of at most {MAX_TERM_CHARS} characters")
    for strength in chain(*(terms.values() for terms in lists.values())):
        if not isinstance(strength, Real) or not math.isfinite(strength):
            raise InputError(f"a lexicon term's strength must be a number, not {strength!r}")
    return {
        str(name): {term: float(strength) for term, strength in terms.items() if strength > 0}
        for name, terms in lists.items()
    }


def read_word_list(file: TableFile, *, is_users: bool = False) -> dict[str, float]:
    """Return each term's strength, leaving out terms rated 0 or less, or FALSE."""
    terms: dict[str, float] = {}
    left_out = 0
    entries = _table_entries(file) if file.is_named_as_table else _plain_entries(file)
    for where, cell, rating in entries:
        term = _PART_OF_SPEECH.sub("", cell.strip())
        if len(term) > MAX_TERM_CHARS:
            raise InputError(
                f"{file.name}, {where}: a term may have at most {MAX_TERM_CHARS} characters. "
                "Put one term on each line."
            )
        strength = _strength(rating)
        if not math.isfinite(strength):
            raise InputError(
                f"{file.name}, {where}: the strength {rating!r} is not a number. Give a number, "
                "TRUE, FALSE or nothing; a header row calls its columns 'term' and 'strength'."
            )
        if term and strength > 0:
            terms[term] = max(strength, terms.get(term, 0))
        elif term:
            left_out += 1
    if left_out and is_users:
        note(f"{file.name}: leaving out {counted(left_out, 'term')} rated 0 or less, or FALSE")
    if not terms:
        raise InputError(f"{file.name} holds no term")
    return terms


def _plain_entries(file: TableFile) -> Iterator[_Entry]:
    """Commas and quotes belong to the terms here, and any line may lack a rating."""
    for number, line in enumerate(file.text_lines(), start=1):
        term, _, rating = line.partition("\t")
        if key(rating) not in _STRENGTH_NAMES:
            yield _Entry(f"line {number}", term, rating.strip())


def _table_entries(file: TableFile) -> Iterator[_Entry]:
    grid = file.read(counting([*_TERM_NAMES, *_STRENGTH_NAMES]))
    names, rows = [key(cell) for cell in grid.header], grid.rows
    term_at = next((names.index(name) for name in _TERM_NAMES if name in names), None)
    rating_at = next((names.index(name) for name in _STRENGTH_NAMES if name in names), None)
    if term_at is None:
        if file.is_json:
            raise InputError(f"{file.name} must hold strings, or objects with a field 'term'")
        term_at, rating_at = 0, 1 if len(names) > 1 else None
        rows = chain([(1, grid.header)], rows)
    elif rating_at is None and len(names) > 1:
        note(f"{file.name} has no column 'strength', so every term counts the same")
    for number, cells in rows:
        term = plain_cell(file, grid, number, cells, term_at)
        rating = "" if rating_at is None else plain_cell(file, grid, number, cells, rating_at)
        yield _Entry(f"{grid.place} {number}", term, rating.strip())


def _strength(rating: str) -> float:
    # A spreadsheet may have saved it with a decimal comma.
    spelled = key(rating).replace(",", ".")
    try:
        return float({"": "1", "true": "1", "false": "0"}.get(spelled, spelled))
    except ValueError:
        return math.nan
