"""Finding the columns of a table that hold the texts, the ids and the names of splits."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import warn
from ..basics.spelling import key
from .table import UNNAMED, Table

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")

# The headings under which pandas, R and Hugging Face number the rows that they save.
INDEX_NAMES = frozenset([*UNNAMED, "unnamed: 0", "index"])

# How a spreadsheet writes a long id whose last digits it has lost.
_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+\d\d")

_PART_OF_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_SPLIT_HEADING = re.compile(r"(.*[\W_]|data)?(split|set|subset|partition|fold)s?([\W_].*)?")
_HELD_OUT_FLAG = re.compile(r"(is|in)[\W_]?(test|dev|val|validation|hold[\W_]?out)([\W_]?set)?")
# A column with more different values than this may hold "train" and "test" as ordinary words.
_MOST_VALUES = 10


def usual_text_column(table: Table) -> str | None:
    """Return "text" if the table has that heading, or else a similar one such as "tweet".

    Return None if there is no similar heading, or more than one.
    """
    headings = table.keys
    found = [name for name in TEXT_NAMES if name in headings]
    if "text" in found:
        return "text"
    return found[0] if len(found) == 1 else None


def id_fault(ids: Sequence[str]) -> str | None:
    """Describe any empty or repeated ids. Return None if all the ids differ."""
    if "" in ids:
        rows = [place for place, identifier in enumerate(ids, start=1) if not identifier]
        return f"has no id in {counted(len(rows), 'row')} (data row {first_few(rows)})"
    repeated = [repr(identifier) for identifier, uses in Counter(ids).items() if uses > 1]
    if repeated:
        return f"repeats {counted(len(repeated), 'id')}: {first_few(repeated)}"
    return None


def counts_rows(cells: Sequence[str]) -> bool:
    """Return True if a column is 0, 1, 2 and so on, or 1, 2, 3 and so on."""
    start = 0 if cells[0] == "0" else 1
    return all(cell == str(number) for number, cell in enumerate(cells, start))


def require_joinable(name: str, ids: Sequence[str]) -> None:
    """Refuse empty and repeated ids."""
    fault = id_fault(ids)
    if fault:
        raise InputError(f"{name} {fault}")


def warn_if_rounded(name: str, ids: Iterable[str]) -> bool:
    """Warn if a spreadsheet has rounded an id, as in 1.23E+17. Return True if it has."""
    for rounded in filter(_ROUNDED.fullmatch, ids):
        warn(
            f"{name} has ids such as {rounded}, which a spreadsheet has rounded. "
            "To keep every digit, import the original file with its ids as text."
        )
        return True
    return False


def likely_id_column(names: Sequence[str]) -> int | None:
    """Guess the position of the id column in a table that has no heading "id".

    Take the first column if its name ends in "id", or else the only column named like post_id.
    """
    if names and key(names[0]).endswith("id"):
        return 0
    places = [place for place, name in enumerate(names) if re.search(r"[\W_]id$", key(name))]
    return places[0] if len(places) == 1 else None


def split_named(cell: str, where: str) -> str:
    """Return "train", "dev" or "test" for a cell of the split column.

    Any other word raises an error, which starts with `where`.
    """
    part = _PART_OF_WORD.get(key(cell))
    if part is None:
        found = f"holds {first_few([repr(cell)])}" if cell.strip() else "is empty"
        raise InputError(
            f"{where} {found}, but a split column needs train, dev or test in each row. Rename "
            "its values in the file, or read all the rows as one set with --split-column none"
        )
    return part


def _rows_by_part(cells: Sequence[str]) -> Counter[str | None]:
    """Count the cells that say train, dev and test. Any other word counts under None."""
    rows: Counter[str | None] = Counter()
    for word, uses in Counter(cells).items():
        rows[_PART_OF_WORD.get(word.strip().casefold())] += uses
    return rows


def _is_split(heading: str, cells: Sequence[str]) -> bool:
    """Return True if a column assigns rows to splits, such as train and test.

    The word "train" alone is not enough, since it may be a topic or a vehicle.
    """
    rows = _rows_by_part(cells)
    if rows["train"] in (0, len(cells)):
        return False
    has_held_out_rows = bool(rows["dev"] or rows["test"]) and len(set(cells)) <= _MOST_VALUES
    has_mostly_known_words = rows[None] <= len(cells) / 2
    return has_held_out_rows or has_mostly_known_words or _is_named_as_split(heading)


def _is_named_as_split(heading: str) -> bool:
    return bool(_SPLIT_HEADING.fullmatch(key(heading)))


def _marks_held_out_rows(heading: str, cells: Sequence[str]) -> bool:
    if _HELD_OUT_FLAG.fullmatch(key(heading)):
        return not {"true", "1", "yes"}.isdisjoint(map(key, cells))
    return _is_named_as_split(heading) and bool(_rows_by_part(cells).keys() & {"dev", "test"})


def refuse_held_out_rows(name: str, columns: Mapping[str, Sequence[str]]) -> None:
    """Raise an error if a column marks some rows as held out, but marks none as "train"."""
    for heading, cells in columns.items():
        if _marks_held_out_rows(heading, cells):
            raise InputError(
                f"{name}: the column {heading!r} marks rows as held out, and none as train. To "
                "train on them all the same, give --split-column none"
            )


def evident_split_column(name: str, columns: Mapping[str, Sequence[str]]) -> str | None:
    """Return the heading of the column that marks the training rows, or None if there is none."""
    found = [heading for heading, cells in columns.items() if _is_split(heading, cells)]
    if len(found) > 1:
        raise InputError(
            f"{name} has several split columns ({first_few(found)}). Choose one, as with "
            f"--split-column {shlex.quote(found[0])}, or give --split-column none"
        )
    return found[0] if found else None
