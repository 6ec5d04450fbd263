"""Picking the id, text and label columns out of a user's table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_TEXT_CHARS
from ..._base.notes import note
from ..._base.spelling import clean, key
from .grid import Grid, counting
from .ids import note_if_rounded
from .table_file import TableFile

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class Columns:
    """The columns that the user named; None means the usual name."""

    text: str | None = None
    id: str | None = None
    labels: tuple[str, ...] = ()
    group: str | None = None


class Post(NamedTuple):
    """One row. Without an id column, its id is its position from 0."""

    id: str
    text: str
    labels: list[str]
    group: str | None


def read_posts(file: TableFile, columns: Columns, *, needs_text: bool = True) -> Iterator[Post]:
    """Check the header now, and return the rows lazily."""
    named = [name for name in (columns.text, columns.id, *columns.labels, columns.group) if name]
    grid = file.read(counting([*named, *TEXT_NAMES, "id"]), may_be_lines=not named)
    text = columns.text or (_usual_text_column(file, grid) if needs_text else None)
    identifier = columns.id or next((cell for cell in grid.header if key(cell) == "id"), None)
    places = [
        None if name is None else find_column(file, grid, name)
        for name in (identifier, text, columns.group, *columns.labels)
    ]
    return _posts(file, grid, places)


def find_column(file: TableFile, grid: Grid, name: str) -> int:
    """Return the position of the one column with this name."""
    places = [place for place, cell in enumerate(grid.header) if key(cell) == key(name)]
    if len(places) > 1:
        raise InputError(
            f"{file.name} has {len(places)} columns named {name!r}; rename all but one"
        )
    if not places:
        raise MissingColumnError(f"{file.name} has no column {name!r}. {_header_help(grid)}", name)
    return places[0]


def plain_cell(file: TableFile, grid: Grid, number: int, cells: list[Any], place: int) -> str:
    """Return a cell that is used, refusing the lists and objects that JSON allows."""
    cell = cells[place]
    if not isinstance(cell, str):
        problem = "holds a list, an object or several values, not one value"
    elif len(cell) > MAX_TEXT_CHARS:
        problem = f"is {len(cell):,} characters long, and the limit is {MAX_TEXT_CHARS:,}"
    else:
        return cell
    raise InputError(f"{file.name}, {grid.place} {number}: {grid.header[place]!r} {problem}")


def _usual_text_column(file: TableFile, grid: Grid) -> str:
    found = [name for name in TEXT_NAMES if name in map(key, grid.header)]
    if len(found) == 1 or "text" in found:
        return found[0]
    message = f"{file.name}: name the column of texts with --text. {_header_help(grid)}"
    if len(grid.header) == 1 and grid.place == "line":
        message += " If each line is a post, `predict` has --lines."
    raise MissingColumnError(message, "text")


def _header_help(grid: Grid) -> str:
    return (
        f"Its first row reads: {first_few([repr(cell) for cell in grid.header], 12)}. If that is "
        "a title or data, put a header row that names the columns at the top."
    )


def _posts(file: TableFile, grid: Grid, places: list[int | None]) -> Iterator[Post]:
    id_at, text_at, group_at = places[:3]
    label_places = [place for place in places[3:] if place is not None]
    used = [place for place in places if place is not None]
    width = len(grid.header)
    position = empty = headers = 0
    is_rounded = False
    for number, cells in grid.rows:
        # Files that were joined end to end have their header again.
        if width > 1 and cells[:width] == grid.header:
            headers += 1
            continue
        for place in used:
            # Checked here first, since a call for every cell would slow long files.
            if not isinstance(cell := cells[place], str) or len(cell) > MAX_TEXT_CHARS:
                plain_cell(file, grid, number, cells, place)
        identifier = str(position) if id_at is None else clean(cells[id_at])
        if "+" in identifier and not is_rounded:
            is_rounded = note_if_rounded(file.name, [identifier])
        text = "" if text_at is None else cells[text_at]
        group = None if group_at is None else clean(cells[group_at])
        yield Post(identifier, text, [cells[place] for place in label_places], group)
        position += 1
        empty += not text.strip()
    if headers:
        note(f"{file.name}: skipped {counted(headers, 'repeat')} of the header")
    if empty and text_at is not None:
        note(f"{file.name}: kept {counted(empty, 'row')} with an empty text")
