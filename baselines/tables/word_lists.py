"""Word lists, from a file or from Python: terms, each with an optional strength."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from ..basics.errors import MAX_TERM_CHARS, InputError, counted, error_prefix
from ..basics.notes import note
from ..basics.spelling import as_number, key, require_clear_commas
from .options import ReadOptions
from .table import HEAD_ROWS, STORED_INDEX, SURELY_HEADER, Table, score_by_names, trimmed
from .table_file import TableFile

_TERM_NAMES = ("term", "terms", "word", "words", "text", "lemma", "ngram", "phrase", "keyword")
_STRENGTH_NAMES = ("strength", "score", "weight", "rating", "severity", "severity_rating")
_count_known_names = score_by_names([*_TERM_NAMES, *_STRENGTH_NAMES])
_STRENGTH_OF_WORD = {"": 1.0, "true": 1.0, "false": 0.0}
# NumPy's codes for integers, unsigned integers and floats.
_NUMBER_KINDS = "iuf"
_PART_OF_SPEECH = re.compile(r"_(noun|verb|adj)$")
# Matches a "term" that was misread: it holds a list of terms, a strength, a number or a bullet.
_NO_SINGLE_TERM = re.compile(r"[,;|，；、]|[\s:=]-?\d*\.?\d+$|^\d+$|^([-*•]|\d+\.) ")
_LAYOUT = "Put one term on each line, or save a table with the columns 'term' and 'strength'."


def as_lexicon(given: Any, encoding: str = "utf-8") -> dict[str, dict[str, float]]:
    """Convert a user's lexicon to the form {name of a word list: {term: strength}}.

    `given` may be a path, a DataFrame, a list of terms, a dict of strengths, or a dict of such
    dicts.
    """
    if isinstance(given, str | os.PathLike):
        file = TableFile(os.fspath(given), encoding)
        return {Path(given).name: read_word_list(file, is_users=True)}
    if hasattr(given, "columns"):
        return {"terms": read_word_list(ReadOptions().file(given), is_users=True)}
    word_lists = _named_lists(given)
    for term, strength in chain.from_iterable(terms.items() for terms in word_lists.values()):
        if not isinstance(term, str) or len(term) > MAX_TERM_CHARS:
            raise InputError(f"a lexicon term must be text of at most {MAX_TERM_CHARS} characters")
        if not isinstance(strength, Real) or not math.isfinite(strength):
            raise InputError(f"a lexicon term's strength must be a number, not {strength!r}")
    return {
        str(name): {term: float(strength) for term, strength in terms.items() if strength > 0}
        for name, terms in word_lists.items()
    }


def _named_lists(given: Any) -> Mapping[Any, Mapping[Any, Any]]:
    """Convert a Python collection to the form {list's name: {term: strength}}."""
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
    """Return a Python or Arrow string as a string.

    Anything else becomes None, and is refused later.
    """
    if hasattr(value, "as_py"):
        return value.as_py()
    return value if isinstance(value, str) else None


def read_word_list(file: TableFile, *, is_users: bool = False) -> dict[str, float]:
    """Return each term's highest strength, leaving out terms rated 0 or less, or FALSE.

    A term loses an ending such as _noun. If the list is a user's own, a note counts the terms
    that were left out.
    """
    table = _terms_and_ratings(file)
    rows = list(table.rows)
    with error_prefix(file.name):
        require_clear_commas([rating for _, (_, rating) in rows])
    strength_of: dict[str, float] = {}
    left_out = 0
    for number, (written, rating) in rows:
        term, strength = _PART_OF_SPEECH.sub("", written.strip()), _strength(rating)
        if len(term) > MAX_TERM_CHARS:
            raise InputError(
                f"{table.where(number)}: a term may have at most {MAX_TERM_CHARS} "
                "characters. Put one term on each line."
            )
        if not math.isfinite(strength):
            raise InputError(
                f"{table.where(number)}: the strength {rating!r} is not a number. "
                "Give a number, TRUE, FALSE or nothing; a header row calls its columns 'term' and "
                "'strength'."
            )
        if term and strength > 0:
            strength_of[term] = max(strength, strength_of.get(term, 0))
        elif term:
            left_out += 1
    if left_out and is_users:
        note(f"{file.name}: leaving out {counted(left_out, 'term')} rated 0 or less, or FALSE")
    if not strength_of:
        raise InputError(f"{file.name} holds no term")
    doubtful = list(filter(_NO_SINGLE_TERM.search, strength_of))
    if len(doubtful) > len(strength_of) / 2:
        raise InputError(f"{file.name}: {doubtful[0]!r} is hardly one term. {_LAYOUT}")
    return strength_of


def _terms_and_ratings(file: TableFile) -> Table:
    """Return just the columns of terms and ratings, found by their names or else by position."""
    table = _read(file)._replace(name=file.name)
    names = table.keys
    width = len(names) - names.count(STORED_INDEX)
    term_at = next((names.index(name) for name in _TERM_NAMES if name in names), 0)
    named_at = next((names.index(name) for name in _STRENGTH_NAMES if name in names), None)
    if named_at == term_at:
        raise InputError(f"{file.name} has a column of strengths, but no column 'term'")
    rating_at = named_at
    if named_at is None and width > 1:
        if names[term_at] not in _TERM_NAMES or (term_at == 0 and width == 2):
            rating_at = 1
        else:
            note(f"{file.name} has no column 'strength', so every term counts the same")

    rows = []
    for number, cells in table.rows:
        rating = "" if rating_at is None else str(cells[rating_at]).strip()
        # Files that were joined end to end repeat their header.
        if key(rating) not in _STRENGTH_NAMES:
            rows.append((number, [table.text_at((number, cells), term_at), rating]))
    if named_at is None:
        are_strengths = [_is_strength(rating) for _, (_, rating) in rows if rating]
        if sum(are_strengths) < len(are_strengths) / 2:
            note(f"{file.name}: its second column is no strength, so every term counts the same")
            rows = [(number, [term, ""]) for number, (term, _) in rows]
        elif rows and not _is_strength(rows[0][1][1]):
            note(f"{file.name}: reading its first row as a header")
            del rows[0]
    return table._replace(header=["term", "rating"], rows=iter(rows))


def _read(file: TableFile) -> Table:
    """Read a word list as a table. If it has no header, its columns have empty names."""
    if not file.is_named_as_table:
        return _parted_at_tabs(file)
    table = file.read(_count_known_names)
    first_rows, table = table.peek(2)
    is_one_object = file.suffix == ".json" and table.place == "line" and len(first_rows) == 1
    if is_one_object:
        value_of = dict(zip(table.header, first_rows[0], strict=True))
        # One such as {"term": "fool"} is a table of a single row, and any other is a map.
        if not isinstance(value_of.get("term"), str) or _is_strength(value_of["term"]):
            with error_prefix(file.name):
                return _of_map(value_of)
    if file.is_json or file.frame is not None or _count_known_names(table.header):
        return table
    if len(table.header) > 2 and len(first_rows) < 2:
        raise InputError(f"{file.name} has its terms side by side, in one row. {_LAYOUT}")
    return Table([""] * len(table.header), chain([(1, table.header)], table.rows), table.place)


def _parted_at_tabs(file: TableFile) -> Table:
    """Read lines that each hold a term, optionally followed by a tab and a rating.

    Commas and quotes count as part of the term.
    """
    lines = replace(file, lines=True).read(_count_known_names).rows
    rows = [(number, [*line.split("\t"), ""]) for number, [line] in lines]
    for at, (_, cells) in enumerate(rows[:HEAD_ROWS]):
        # A header with commas or quotes shows that the rows below follow CSV's rules too.
        if _count_known_names(re.split('[,;"]', "\t".join(cells))) >= SURELY_HEADER:
            return file.read(_count_known_names)
        # Alone on its line, or before a strength, "word" is a term like any other.
        if not _is_strength(cells[1]) and _count_known_names(cells) >= (SURELY_HEADER if at else 1):
            if any(term.strip() for _, (term, *_) in rows[:at]):
                note(f"{file.name}: skipped the title above the table")
            padding = [""] * len(cells)
            return Table(trimmed(cells), ((line, row + padding) for line, row in rows[at + 1 :]))
    return Table(["", ""], iter(rows))


def _of_map(value_of: dict[str, Any]) -> Table:
    """Read JSON such as {"fool": 0.5} or {"words": ["fool"]}. Other values are ignored."""
    nested = {field: value for field, value in value_of.items() if _holds_words(value)}
    named = [value for field, value in nested.items() if key(field) in _TERM_NAMES]
    if len(nested) == len(named) == 1 and isinstance(named[0], dict):
        return _of_map(named[0])
    if len(nested) == len(named) == 1 and all(isinstance(term, str) for term in named[0]):
        value_of = dict.fromkeys(named[0], "")
    elif nested:
        raise InputError(
            f"{next(iter(nested))!r} may be a term, or the title of the terms under it. {_LAYOUT}"
        )
    rows = [
        [term, str(value) if _is_strength(str(value)) else ""] for term, value in value_of.items()
    ]
    return Table(["term", "strength"], enumerate(rows, start=1), "term")


def _holds_words(value: Any) -> bool:
    """Return True if a JSON value is an object, or a list that holds more than numbers."""
    if isinstance(value, list):
        return not all(_is_strength(str(part)) for part in value)
    return isinstance(value, dict)


def _strength(rating: str) -> float:
    """Turn a term's rating into a number: TRUE or an empty cell is 1, and FALSE is 0.

    A number keeps its value, and anything else gives NaN.
    """
    return _STRENGTH_OF_WORD.get(key(rating), as_number(key(rating)))


def _is_strength(rating: str) -> bool:
    return not math.isnan(_strength(rating))
