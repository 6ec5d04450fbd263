"""Picking the id, text and label columns out of a user's table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_TEXT_CHARS
from ..._base.notes import note
from ..._base.spelling import clean, key
from ..reading import Reading
from .grid import Grid, counting
from .ids import id_fault, likely_id_column, note_if_rounded
from .table_file import TableFile
from .typed_tables import leaf_paths
from .workbook import UnsavedFormula

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")
_ROWS_SHOWING_IDS = 1000


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


class Post(NamedTuple):
    """One row. Without an id column, its id is its position from 0.

    A label is a tuple if its cell lists several. `alias` is from a column such as post_id.
    """

    id: str
    text: str
    labels: list[Any]
    group: str | None
    alias: str | None = None


def read_posts(file: TableFile, reading: Reading, *, needs_text: bool = True) -> Iterator[Post]:
    """Check the header now, and return the rows lazily."""
    named = [name for name in (reading.text, reading.id, *reading.labels, reading.group) if name]
    grid = file.read(counting([*named, *TEXT_NAMES, "id"]), named, may_be_lines=not named)
    text = reading.text or usual_text_column(grid)
    if text is None and needs_text:
        message = f"{file.name}: name the column of texts with --text. {_header_help(grid)}"
        if len(grid.header) == 1 and grid.place == "line":
            message += " If each line is a post, `predict` has --lines."
        raise MissingColumnError(message, "text")
    identifier = reading.id or next((cell for cell in grid.header if key(cell) == "id"), None)
    id_at, text_at, group_at = (
        None if name is None else find_column(file, grid, name)
        for name in (identifier, text, reading.group)
    )
    labels = {find_column(file, grid, name): name in reading.multi for name in reading.labels}
    alias_at = likely_id_column(grid.header) if id_at is None else None
    if alias_at is not None:
        head, grid = grid.peek(_ROWS_SHOWING_IDS)
        if alias_at in (text_at, *labels) or id_fault([str(cells[alias_at]) for cells in head]):
            alias_at = None
        elif needs_text:
            name = grid.header[alias_at]
            numbered = f"rows are numbered from 0; --id {name} keeps its ids"
            kept = f"taking the ids from {name}; --id names another column"
            note(f"{file.name}: {numbered if labels else kept}")
    return _posts(file, grid, _Places(id_at, text_at, group_at, alias_at, labels), needs_text)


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
    cell, name = cells[place], grid.header[place]
    if isinstance(cell, UnsavedFormula):
        problem = "is a formula with no saved value; open the workbook in a spreadsheet and save it"
    elif not isinstance(cell, str):
        inside = leaf_paths(name, {"0": cell[0]} if isinstance(cell, list) and cell else cell)
        problem = "holds a list, an object or several values, not one value"
        if inside != [name]:
            problem += f"; a dotted path names a part of it: {first_few(inside)}"
    elif len(cell) > MAX_TEXT_CHARS:
        problem = f"is {len(cell):,} characters long, and the limit is {MAX_TEXT_CHARS:,}"
    else:
        return cell
    raise InputError(f"{file.name}, {grid.place} {number}: {name!r} {problem}")


def label_cell(
    file: TableFile, grid: Grid, number: int, cells: list[Any], place: int, is_multi: bool
) -> str | tuple[str, ...]:
    """Return a label. A list of one label is that label, and an empty list is none."""
    cell = cells[place]
    if not (isinstance(cell, list) and all(isinstance(label, str) for label in cell)):
        return clean(plain_cell(file, grid, number, cells, place))
    if is_multi:
        return tuple(cell)
    if len(set(cell)) > 1:
        name = grid.header[place]
        raise InputError(
            f"{file.name}, {grid.place} {number}: {name!r} holds a list of several labels "
            f"({first_few(cell)}); --multi {name} makes a yes/no task of each"
        )
    return clean(cell[0]) if cell else ""


def usual_text_column(grid: Grid) -> str | None:
    """Return "text", or else the only column that is named as texts are."""
    found = [name for name in TEXT_NAMES if name in map(key, grid.header)]
    return found[0] if len(found) == 1 or "text" in found else None


def _header_help(grid: Grid) -> str:
    try:
        first = grid.peek(1)[0][0]
    except (InputError, IndexError):
        first = []
    paths = [path for own in zip(grid.header, first, strict=False) for path in leaf_paths(*own)]
    if set(paths) - set(grid.header):
        return f"Its fields, as dotted paths, are: {first_few(paths, 12)}."
    return (
        f"Its first row reads: {first_few([repr(cell) for cell in grid.header], 12)}. If that is "
        "data, name the columns with --columns, or put a header row at the top. If the cells are "
        "not parted, name the separator with --delimiter."
    )


class _Places(NamedTuple):
    """The positions of the columns. `labels` says of each whether it may list several."""

    id: int | None
    text: int | None
    group: int | None
    alias: int | None
    labels: dict[int, bool]


def _posts(file: TableFile, grid: Grid, places: _Places, needs_text: bool) -> Iterator[Post]:
    id_at, text_at, group_at, alias_at, labels = places
    plain = [at for at in (id_at, text_at if needs_text else None, group_at) if at is not None]
    width, keys = len(grid.header), list(map(key, grid.header))
    position = empty = headers = 0
    is_rounded = False
    for number, cells in grid.rows:
        # Files that were joined end to end have their header again.
        if (width > 1 and cells[:width] == grid.header) or (
            file.columns and not position and [key(str(cell)) for cell in cells[:width]] == keys
        ):
            headers += 1
            continue
        for place in plain:
            # Checked here first, since a call for every cell would slow long files.
            if type(cell := cells[place]) is not str or len(cell) > MAX_TEXT_CHARS:
                plain_cell(file, grid, number, cells, place)
        identifier = str(position) if id_at is None else clean(cells[id_at])
        if "+" in identifier and not is_rounded:
            is_rounded = note_if_rounded(file.name, [identifier])
        text = "" if text_at is None else str(cells[text_at])
        yield Post(
            identifier,
            text,
            [label_cell(file, grid, number, cells, *own) for own in labels.items()]
            if labels
            else [],
            None if group_at is None else clean(cells[group_at]),
            None if alias_at is None else clean(str(cells[alias_at])),
        )
        position += 1
        empty += not text.strip()
    if headers:
        note(f"{file.name}: skipped {counted(headers, 'repeat')} of the header")
    if empty and needs_text:
        note(f"{file.name}: kept {counted(empty, 'row')} with an empty text")
