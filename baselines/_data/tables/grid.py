"""What every file format is read into: a header, then numbered rows of cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

from ..._base.errors import InputError, counted, first_few
from ..._base.notes import note, warn
from ..._base.spelling import key

# How far down a header is looked for, past titles and blank lines.
HEAD_ROWS = 30
# One known name may be a cell of data, such as the word "comment". Two are a header.
SURELY_HEADER = 2

# Says how much a row of cells looks like the header: the higher, the likelier.
HeaderScore: TypeAlias = Callable[[Sequence[str]], int]
# A row's number in its file, for messages, and its cells.
NumberedRow: TypeAlias = tuple[int, list[Any]]


# What Parquet calls the column in which pandas stores an index that has no name.
STORED_INDEX = "__index_level_0__"
# The headings of such an index, and of R's row names.
UNNAMED = ("", STORED_INDEX)


class Grid(NamedTuple):
    """A table that is being read. Its rows come lazily, and each is at least as wide as the header.

    `place` is the word that messages put before a row's number: "line", "row" or "record".
    """

    header: list[str]
    rows: Iterator[NumberedRow]
    place: str = "line"

    def peek(self, count: int) -> tuple[list[list[Any]], "Grid"]:
        """Return the cells of the first rows, and a grid that still holds them."""
        head = list(islice(self.rows, count))
        return [cells for _, cells in head], self._replace(rows=chain(head, self.rows))


class BadRows:
    """Refuses a file at its first malformed row or, with `skip`, keeps a list of such rows."""

    def __init__(self, name: str, *, skip: bool) -> None:
        self.name = name
        self._may_skip = skip
        self._skipped: list[int] = []

    def reject(self, number: int, problem: str, place: str = "line") -> None:
        """Raise an error about this row or, if rows may be skipped, remember its number."""
        if not self._may_skip:
            raise InputError(
                f"{self.name}, {place} {number}: {problem} --skip-bad-rows leaves such rows out."
            )
        self._skipped.append(number)

    def reported_after(self, grid: Grid) -> Iterator[NumberedRow]:
        """Pass a grid's rows on, and then warn of those that were skipped, if there were any."""
        yield from grid.rows
        if self._skipped:
            rows = counted(len(self._skipped), "malformed row")
            warn(f"{self.name}: skipped {rows} ({grid.place} {first_few(self._skipped, 10)})")


def score_by_names(names: Iterable[str]) -> HeaderScore:
    """Return a header score that counts how many of these column names a row holds."""
    known_names = {key(name) for name in names}

    def count_known_names(cells: Sequence[str]) -> int:
        return len(known_names & {key(cell) for cell in cells})

    return count_known_names


def is_blank(cells: Sequence[str]) -> bool:
    """Tell whether a row holds nothing but spaces."""
    return not "".join(cells).strip()


def trimmed(cells: Sequence[str]) -> list[str]:
    """Drop the empty cells that spreadsheets leave on the right."""
    kept = list(cells)
    while kept and not kept[-1].strip():
        kept.pop()
    return kept


def find_header(name: str, rows: Sequence[Sequence[str]], score: HeaderScore) -> int | None:
    """Return the position of the header among a file's first rows, or None if all are blank.

    The header is the first row that holds anything, unless a later row scores higher and the
    rows above that one look like a title.
    """
    widths = [len(trimmed(cells)) for cells in rows]
    filled = [position for position, width in enumerate(widths) if width > 0]
    if not filled:
        return None
    first = filled[0]
    likeliest = max(filled, key=lambda position: score(rows[position]))
    if likeliest == first:
        return first
    is_sure = score(rows[likeliest]) >= SURELY_HEADER
    if not is_sure and not _look_like_title(widths[first:likeliest], widths[likeliest]):
        return first
    note(f"{name}: skipped {counted(filled.index(likeliest), 'title line')} above the table")
    return likeliest


def _look_like_title(widths_above: Sequence[int], table_width: int) -> bool:
    """Tell whether rows of these widths are a title, and not the first rows of the table."""
    if min(widths_above) < table_width:
        return True
    # A table of one column is as narrow as a title, so there only a single line counts as one.
    return table_width == 1 and len(widths_above) == 1
