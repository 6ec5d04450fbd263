"""Reading a lexicon: a term a row, with an optional strength."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from ..._base.errors import InputError, counted
from ..._base.limits import MAX_TERM_CHARS
from ..._base.notes import note
from ..._base.spelling import as_number, key
from ..reading import Reading
from .grid import counting
from .json_tables import parse_json
from .posts import plain_cell
from .table_file import TableFile
from .typed_tables import as_cell

_TERM_NAMES = ("term", "terms", "word", "words", "text", "lemma", "ngram", "phrase", "keyword")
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
    if hasattr(given, "columns"):
        return {"terms": read_word_list(Reading().file(given), is_users=True)}
    if getattr(given, "ndim", 1) != 1 or not isinstance(given, Iterable):
        raise InputError("a lexicon is a path, a DataFrame, a list of terms or a dict of strengths")
    if hasattr(given, "to_dict") and hasattr(given, "dtype") and given.dtype.kind in "iuf":
        given = given.to_dict()
    entries = given if isinstance(given, Mapping) else dict.fromkeys(map(_term, given), 1.0)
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


def _term(value: Any) -> Any:
    # Arrow's strings are no Python strings, and a list could not even be refused as a term.
    return value.as_py() if hasattr(value, "as_py") else value if isinstance(value, str) else None


def read_word_list(file: TableFile, *, is_users: bool = False) -> dict[str, float]:
    """Return each term's strength, leaving out terms rated 0 or less, or FALSE."""
    terms: dict[str, float] = {}
    left_out = 0
    for where, cell, rating in _entries(file):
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


def _entries(file: TableFile) -> list[_Entry]:
    if file.suffix == ".json" and (entries := _map_entries(file)):
        return entries
    entries, is_named = _table_entries(file) if file.is_named_as_table else _plain_entries(file)
    is_number = [not math.isnan(_strength(entry.rating)) for entry in entries if entry.rating]
    if is_named or all(is_number):
        return entries
    if sum(is_number) < len(is_number) / 2:
        note(f"{file.name}: its second column is no strength, so every term counts the same")
        return [entry._replace(rating="") for entry in entries]
    if entries[0].rating and not is_number[0]:
        note(f"{file.name}: reading its first row as a header")
        return entries[1:]
    return entries


def _map_entries(file: TableFile) -> list[_Entry]:
    """Read {term: strength}. Any other value, such as a gloss or a list of topics, is ignored."""
    try:
        document = parse_json(file.name, "".join(file.text_lines()))
    except InputError:
        return []
    if not isinstance(document, dict) or any(
        isinstance(document.get(own), str) for own in _TERM_NAMES[:1]
    ):
        return []
    if (
        len(document) == 1
        and isinstance(terms := next(iter(document.values())), list)
        and key(*document) in _TERM_NAMES
    ):
        document = dict.fromkeys(map(str, terms))
    ratings = {term: str(as_cell(value)) for term, value in document.items()}
    return [
        _Entry(f"term {number}", term, "" if math.isnan(_strength(rating)) else rating)
        for number, (term, rating) in enumerate(ratings.items(), start=1)
    ]


def _plain_entries(file: TableFile) -> tuple[list[_Entry], bool]:
    """Commas and quotes belong to the terms here, and any line may lack a rating."""
    cells = [[*line.split("\t", 2), ""][:2] for line in file.text_lines()]
    entries = [
        _Entry(f"line {number}", term, rating.strip())
        for number, (term, rating) in enumerate(cells, start=1)
        if key(rating) not in _STRENGTH_NAMES
    ]
    if len(entries) == len(cells) > 0 and entries[0].rating and key(entries[0].term) in _TERM_NAMES:
        return entries[math.isnan(_strength(entries[0].rating)) :], False
    return entries, len(entries) < len(cells)


def _table_entries(file: TableFile) -> tuple[list[_Entry], bool]:
    """Return the entries, and whether a header has named their ratings as strengths."""
    grid = file.read(counting([*_TERM_NAMES, *_STRENGTH_NAMES]))
    names, rows = [key(cell) for cell in grid.header], grid.rows
    term_at = next((names.index(name) for name in _TERM_NAMES if name in names), None)
    rating_at = next((names.index(name) for name in _STRENGTH_NAMES if name in names), None)
    is_named = rating_at is not None
    if term_at is None:
        term_at = 0
        if not (file.is_json or is_named or file.frame is not None):
            rows = chain([(1, grid.header)], rows)
    if (
        rating_at is None
        and term_at == 0
        and len(names) > 1
        and (len(names) == 2 or names[0] not in _TERM_NAMES)
    ):
        rating_at = 1
    elif rating_at is None and len(names) > 1:
        note(f"{file.name} has no column 'strength', so every term counts the same")
    entries = [
        _Entry(
            f"{grid.place} {number}",
            plain_cell(file, grid, number, cells, term_at),
            "" if rating_at is None else str(cells[rating_at]).strip(),
        )
        for number, cells in rows
    ]
    return entries, is_named


def _strength(rating: str) -> float:
    return as_number({"": "1", "true": "1", "false": "0"}.get(key(rating), key(rating)))
