"""Reading a lexicon: a term a row, with an optional strength."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..basics.errors import MAX_TERM_CHARS, InputError, counted, naming
from ..basics.notes import note
from ..basics.spelling import as_number, key, require_clear_commas
from .columns import plain_cell
from .reading import Reading
from .table import STORED_INDEX, as_cell, score_by_names
from .table_file import TableFile
from .text_formats import parse_json

_TERM_NAMES = ("term", "terms", "word", "words", "text", "lemma", "ngram", "phrase", "keyword")
_STRENGTH_NAMES = ("strength", "score", "weight", "rating", "severity", "severity_rating")
_STRENGTH_OF_WORD = {"": 1.0, "true": 1.0, "false": 0.0}
# NumPy's codes for integers, unsigned integers and floats.
_NUMBER_KINDS = "iuf"
_PART_OF_SPEECH = re.compile(r"_(noun|verb|adj)$")


class _Entry(NamedTuple):
    """A term and its rating as the file spells them, and their place, such as "line 3"."""

    place: str
    term: str
    rating: str


def as_lexicon(given: Any, encoding: str = "utf-8") -> dict[str, dict[str, float]]:
    """Return the name of each word list in what a user gave, with its terms and their strengths.

    That may be a path, a DataFrame, some terms, a dict of terms and strengths, or a dict of such
    dicts.
    """
    if isinstance(given, str | os.PathLike):
        file = TableFile(os.fspath(given), encoding)
        return {Path(given).name: read_word_list(file, is_users=True)}
    if hasattr(given, "columns"):
        return {"terms": read_word_list(Reading().file(given), is_users=True)}
    word_lists = _named_lists(given)
    _require_terms_and_numbers(word_lists)
    return {
        str(name): {term: float(strength) for term, strength in terms.items() if strength > 0}
        for name, terms in word_lists.items()
    }


def _named_lists(given: Any) -> Mapping[Any, Mapping[Any, Any]]:
    """Bring a Python collection to the form {list's name: {term: strength}}."""
    if getattr(given, "ndim", 1) != 1 or not isinstance(given, Iterable):
        raise InputError("a lexicon is a path, a DataFrame, a list of terms or a dict of strengths")
    if isinstance(given, pd.Series) and given.dtype.kind in _NUMBER_KINDS:
        return _named_lists(given.to_dict())
    if not isinstance(given, Mapping):
        return _named_lists(dict.fromkeys(map(_as_term, given), 1.0))
    if all(isinstance(terms, Mapping) for terms in given.values()):
        return given
    return {"terms": given}


def _as_term(value: Any) -> Any:
    """Return a Python or Arrow string as it is, and None, which is refused later, for the rest."""
    if hasattr(value, "as_py"):
        return value.as_py()
    return value if isinstance(value, str) else None


def _require_terms_and_numbers(word_lists: Mapping[Any, Mapping[Any, Any]]) -> None:
    """Refuse a term that is no short text, and a strength that is no number."""
    for term in chain.from_iterable(word_lists.values()):
        if not isinstance(term, str) or len(term) > MAX_TERM_CHARS:
            raise InputError(f"a lexicon term must be text of at most {MAX_TERM_CHARS} characters")
    for terms in word_lists.values():
        for strength in terms.values():
            if not isinstance(strength, Real) or not math.isfinite(strength):
                raise InputError(f"a lexicon term's strength must be a number, not {strength!r}")


def read_word_list(file: TableFile, *, is_users: bool = False) -> dict[str, float]:
    """Return each term's highest strength, leaving out terms rated 0 or less, or FALSE.

    If the list is a user's own, a note counts the terms that were left out.
    """
    strength_of: dict[str, float] = {}
    left_out = 0
    entries = _entries(file)
    with naming(file.name):
        require_clear_commas([entry.rating for entry in entries])
    for entry in entries:
        term, strength = _term_and_strength(file, entry)
        if not term:
            continue
        if strength > 0:
            strength_of[term] = max(strength, strength_of.get(term, 0))
        else:
            left_out += 1
    if left_out and is_users:
        note(f"{file.name}: leaving out {counted(left_out, 'term')} rated 0 or less, or FALSE")
    if not strength_of:
        raise InputError(f"{file.name} holds no term")
    return strength_of


def _term_and_strength(file: TableFile, entry: _Entry) -> tuple[str, float]:
    """Check one entry, and return its term, without an ending such as _noun, and its strength."""
    term = _PART_OF_SPEECH.sub("", entry.term.strip())
    if len(term) > MAX_TERM_CHARS:
        raise InputError(
            f"{file.name}, {entry.place}: a term may have at most {MAX_TERM_CHARS} characters. "
            "Put one term on each line."
        )
    strength = _strength(entry.rating)
    if not math.isfinite(strength):
        raise InputError(
            f"{file.name}, {entry.place}: the strength {entry.rating!r} is not a number. Give a "
            "number, TRUE, FALSE or nothing; a header row calls its columns 'term' and 'strength'."
        )
    return term, strength


def _entries(file: TableFile) -> list[_Entry]:
    """Read a word list's entries, whatever its format."""
    if file.suffix == ".json":
        entries = _json_map_entries(file)
        if entries:
            return entries
    if file.is_named_as_table:
        return _table_entries(file)
    return _plain_entries(file)


def _json_map_entries(file: TableFile) -> list[_Entry]:
    """Read {term: strength} or {"words": [terms]}. Other JSON gives no entries here.

    A value that is no strength, such as a gloss or a list of topics, is ignored.
    """
    try:
        document = parse_json(file.name, "".join(file.text_lines()))
    except InputError:
        return []
    # One object such as {"term": "fool"} is a table of a single row.
    if not isinstance(document, dict) or isinstance(document.get("term"), str):
        return []
    if len(document) == 1:
        [(field, content)] = document.items()
        if key(field) in _TERM_NAMES and isinstance(content, list):
            document = dict.fromkeys(map(str, content))
    entries = []
    for number, (term, value) in enumerate(document.items(), start=1):
        rating = str(as_cell(value))
        entries.append(_Entry(f"term {number}", term, rating if _is_strength(rating) else ""))
    return entries


def _plain_entries(file: TableFile) -> list[_Entry]:
    """Read a term a line, then perhaps a tab and its rating. Commas and quotes are part of it."""
    entries = []
    header_names_strengths = False
    for number, line in enumerate(file.text_lines(), start=1):
        term, _, after_tab = line.partition("\t")
        rating = after_tab.partition("\t")[0].strip()
        if key(rating) in _STRENGTH_NAMES:
            header_names_strengths = True
        else:
            entries.append(_Entry(f"line {number}", term, rating))
    if header_names_strengths:
        return entries
    if entries and _is_header(entries[0]):
        entries = entries[1:]
    return _with_guessed_ratings(file, entries)


def _is_header(entry: _Entry) -> bool:
    """Tell whether a first line is a header such as "word, meaning", and not the term "word"."""
    return key(entry.term) in _TERM_NAMES and not _is_strength(entry.rating)


def _table_entries(file: TableFile) -> list[_Entry]:
    """Read a table's columns of terms and strengths, found by their names or else by position."""
    grid = file.read(score_by_names([*_TERM_NAMES, *_STRENGTH_NAMES]))
    names = [key(cell) for cell in grid.header]
    named_term_at = _position_of_first(_TERM_NAMES, names)
    named_strength_at = _position_of_first(_STRENGTH_NAMES, names)

    rows = grid.rows
    always_has_header = file.is_json or file.frame is not None
    if named_term_at is None and named_strength_at is None and not always_has_header:
        rows = chain([(1, grid.header)], rows)

    term_at = 0 if named_term_at is None else named_term_at
    rating_at = named_strength_at
    if rating_at is None:
        width = len([name for name in names if name != STORED_INDEX])
        rating_at = _unnamed_rating_column(file, width, named_term_at)

    entries = []
    for number, cells in rows:
        term = plain_cell(file, grid, number, cells, term_at)
        rating = "" if rating_at is None else str(cells[rating_at]).strip()
        entries.append(_Entry(f"{grid.place} {number}", term, rating))
    if named_strength_at is None:
        return _with_guessed_ratings(file, entries)
    return entries


def _position_of_first(wanted: Sequence[str], names: Sequence[str]) -> int | None:
    """Return where the first of the `wanted` names that is among `names` stands in them."""
    for name in wanted:
        if name in names:
            return names.index(name)
    return None


def _unnamed_rating_column(file: TableFile, width: int, named_term_at: int | None) -> int | None:
    """Return the position of the column that may hold strengths, where none is named so."""
    if width <= 1:
        return None
    is_term_and_one_more = named_term_at == 0 and width == 2
    if named_term_at is None or is_term_and_one_more:
        return 1
    note(f"{file.name} has no column 'strength', so every term counts the same")
    return None


def _with_guessed_ratings(file: TableFile, entries: list[_Entry]) -> list[_Entry]:
    """Decide what a second column holds, where no header says that it holds strengths.

    If most of its cells are words, it is ignored. A word above numbers is a header.
    """
    ratings = [entry.rating for entry in entries if entry.rating]
    strengths = [rating for rating in ratings if _is_strength(rating)]
    if len(strengths) < len(ratings) / 2:
        note(f"{file.name}: its second column is no strength, so every term counts the same")
        return [entry._replace(rating="") for entry in entries]
    if entries and not _is_strength(entries[0].rating):
        note(f"{file.name}: reading its first row as a header")
        return entries[1:]
    return entries


def _strength(rating: str) -> float:
    """Read a number, TRUE or nothing as 1, and FALSE as 0. Anything else gives NaN."""
    spelling = key(rating)
    if spelling in _STRENGTH_OF_WORD:
        return _STRENGTH_OF_WORD[spelling]
    return as_number(spelling)


def _is_strength(rating: str) -> bool:
    return not math.isnan(_strength(rating))
