"""Normalising ids, labels and column names, and writing them back safely."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import Literal

from tabulate import tabulate

from .errors import InputError

# Cells that mean "no label". At the top level, "none" is a class like any other.
BLANK_AT_TOP = frozenset(["", "null"])
BLANK_BELOW = BLANK_AT_TOP | {"none"}
# What R, pandas and spreadsheets write for a missing value. Each may also be a class's name.
NA_NAMES = frozenset(["na", "n/a", "#n/a", "nan", "<na>", "-", "\\n"])

_PLAIN = re.compile(r"\w[\w-]*|", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
# As NumPy and R write small whole numbers. A longer one may have lost digits, so it is left alone.
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE]\+0\d")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
# A final full stop, and quotes around the whole, as a language model puts them on a label.
_FULL_STOP = re.compile(r"(.*[^.])[.。]")
_QUOTED = re.compile("[\"'`“‘„«「](.*)[\"'`”’“»」]")
_LONG_TEXT = 2000
_MAY_BE_MARKS = re.compile(r"[\W\uff9e\uff9f]{100,}")
_FORMULA_START = ("=", "+", "-", "@")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace control characters with visible escapes, so that a terminal does not act on them."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def set_apart(name: str) -> str:
    """Add an invisible left-to-right mark after a right-to-left name, such as an Arabic one.

    Without it, the next number or name in the sentence would be drawn on the wrong side. Unlike
    HTML's <bdi>, the mark works in plain text too.
    """
    is_right_to_left = any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in name)
    return f"{name}\N{LEFT-TO-RIGHT MARK}" if is_right_to_left else name


def parts_of_name(name: str) -> list[str]:
    """Split a name where a line may break in it.

    >>> parts_of_name("bert-base/lr_2")
    ['bert-', 'base/', 'lr_', '2']
    """
    return re.split(r"(?<=[-_/])", name)


def clean(cell: str) -> str:
    """Undo what editors and spreadsheets do to an id or a label.

    This removes stray spaces, invisible marks, and the apostrophe that `guarded` puts before a
    formula. A whole number loses its decimals, so that "1.0" and "1e+00" both become "1".
    """
    if _PLAIN.fullmatch(cell):
        return cell
    cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    cell = printable(" ".join(cell.split()))
    if cell.lstrip("'").startswith(_FORMULA_START):
        cell = cell.lstrip("'")
    if _EXPONENT.fullmatch(cell):
        cell = str(float(cell))
    whole_number = _WHOLE_NUMBER.fullmatch(cell)
    return whole_number[1] if whole_number else cell


def key(cell: str) -> str:
    """Return the form in which labels and column names are compared: clean, and without case."""
    return clean(cell if cell.isascii() else normal_form(cell)).casefold()


def as_label(answer: str, labels: Collection[str]) -> str:
    """Take quotes and a final full stop off an answer, unless they are part of one of the `labels`.

    >>> [as_label(answer, {"etc."}) for answer in ('"Rude."', "'etc.'", "0.5")]
    ['Rude', 'etc.', '0.5']
    """
    for wrapping in (_FULL_STOP, _QUOTED, _FULL_STOP):
        if key(answer) not in labels and (found := wrapping.fullmatch(answer.strip())):
            answer = found[1].strip()
    return answer


def normal_form(text: str, form: Literal["NFKC", "NFKD"] = "NFKC") -> str:
    """Return `unicodedata.normalize(form, text)`, in linear time.

    Python sorts a letter's combining marks in quadratic time, so a long run is sorted first.
    """
    if len(text) > _LONG_TEXT:
        text = _MAY_BE_MARKS.sub(_with_sorted_marks, text)
    return unicodedata.normalize(form, text)


def _with_sorted_marks(run: re.Match[str]) -> str:
    chars = "".join(unicodedata.normalize("NFKD", char) for char in run[0])
    stretches = groupby(chars, lambda char: unicodedata.combining(char) > 0)
    return "".join("".join(sorted(some, key=unicodedata.combining)) for _, some in stretches)


def text_key(text: str) -> str:
    """Return the form in which texts are compared: NFKC, in lower case, and with single spaces."""
    return " ".join(normal_form(text).casefold().split())


def as_number(cell: str) -> float:
    """Parse a number, such as "0.5" or "0,5". Return NaN if the cell is not a number."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def require_clear_commas(cells: Collection[str]) -> None:
    """Refuse a number such as 1,200, unless another such as 0,5 shows that commas are decimal."""
    unclear = sorted(filter(_THOUSANDS.fullmatch, cells))
    if unclear and set(filter(_DECIMAL_COMMA.fullmatch, cells)) <= set(unclear):
        raise InputError(
            f"the comma in {unclear[0]} may mark thousands or decimals. Write the numbers with no "
            "mark for thousands, and a point for decimals."
        )


def guarded(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_START) and not _NUMBER.fullmatch(cell) else cell


def unused_name(name: str, used: Iterable[str]) -> str:
    """Return the name if it is not `used` yet, or else name-2, name-3 and so on."""
    taken = {other.lower() for other in used}
    candidate, number = name, 1
    while candidate.lower() in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


def plain_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], style: str = "simple"
) -> str:
    """Format a table as text. Cells stay as written, so the label 007 does not become 7."""
    return str(tabulate(rows, header, style, disable_numparse=True))
