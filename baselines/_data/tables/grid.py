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

HeaderScore: TypeAlias = Callable[[Sequence[str]], int]
NumberedRow: TypeAlias = tuple[int, list[Any]]


class Grid(NamedTuple):
    """Each row is at least as wide as the header. `place` is what its number counts."""

    header: list[str]
    rows: Iterator[NumberedRow]
    place: str = "line"

    def peek(self, count: int) -> tuple[list[list[Any]], "Grid"]:
        """Return the cells of the first rows, and a grid that still holds them."""
        head = list(islice(self.rows, count))
        return [cells for _, cells in head], self._replace(rows=chain(head, self.rows))


class BadRows:
    """Refuses a file's first malformed row or, with `skip`, counts them all."""

    def __init__(self, name: str, *, skip: bool) -> None:
        self.name, self._skip = name, skip
        self._skipped: list[int] = []

    def reject(self, number: int, problem: str, place: str = "line") -> None:
        """Raise, unless the row may be left out."""
        if not self._skip:
            raise InputError(
                f"{self.name}, {place} {number}: {problem} --skip-bad-rows leaves such rows out."
            )
        self._skipped.append(number)

    def report(self, place: str) -> None:
        """Name the rows that were left out."""
        if self._skipped:
            rows = counted(len(self._skipped), "malformed row")
            warn(f"{self.name}: skipped {rows} ({place} {first_few(self._skipped, 10)})")


def counting(names: Iterable[str]) -> HeaderScore:
    """Score a row by how many of these column names it holds."""
    keys = set(map(key, names))
    return lambda cells: len(keys.intersection(map(key, cells)))


def is_blank(cells: Sequence[str]) -> bool:
    """Tell whether a row holds nothing."""
    return not "".join(cells).strip()


def trimmed(cells: Sequence[str]) -> list[str]:
    """Drop the empty cells that spreadsheets leave on the right."""
    return list(cells[: max((i for i, cell in enumerate(cells, 1) if cell.strip()), default=0)])


def find_header(name: str, rows: Sequence[Sequence[str]], score: HeaderScore) -> int | None:
    """Return the position of the header, or else of the first row that holds anything."""
    widths = [len(trimmed(cells)) for cells in rows]
    filled = [position for position, width in enumerate(widths) if width]
    if not filled:
        return None
    first, best = filled[0], max(filled, key=lambda position: score(rows[position]))
    # Rows as wide as this one, with no gap before it, are the table and not its title.
    is_inside_table = min(widths[first : best + 1]) >= widths[best] and (
        widths[best] > 1 or best > first + 1
    )
    if best == first or (is_inside_table and score(rows[best]) < SURELY_HEADER):
        return first
    note(f"{name}: skipped {counted(filled.index(best), 'title line')} above the table")
    return best
