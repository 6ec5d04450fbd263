"""Picking the id, text and label columns out of a user's table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..._base.errors import counted
from ..._base.limits import MAX_TEXT_CHARS
from ..._base.notes import note
from ..._base.spelling import clean, key
from ..reading import Reading
from .columns import (
    TEXT_NAMES,
    MissingColumnError,
    find_column,
    label_cell,
    plain_cell,
    usual_text_column,
)
from .grid import HEAD_ROWS, UNNAMED, Grid, NumberedRow, score_by_names
from .hints import header_help
from .ids import id_fault, likely_id_column, warn_if_rounded
from .split_column import names_a_part, part_named
from .table_file import TableFile

_ROWS_SHOWING_IDS = 1000


class Post(NamedTuple):
    """One row, and its `place` in the file, such as "line 7".

    Its id is from the column `id_column`, or without one its position from 0. A label is a tuple
    if its cell lists several. `part` is what the split column says of it. `cells` holds, by their
    headings, the other cells that are needed: all for --by, or else an index and any split.
    """

    id: str
    text: str
    labels: list[Any]
    group: str | None
    place: str
    id_column: str | None
    part: str | None
    cells: dict[str, Any]


class _Places(NamedTuple):
    """The positions of the columns that are read. None stands for one that the table lacks.

    `labels` leads from each label column's position to whether its cells may list several.
    """

    id: int | None
    text: int | None
    group: int | None
    split: int | None
    labels: dict[int, bool]
    others: Sequence[int] = ()

    @property
    def used(self) -> list[int | None]:
        """The positions of the columns that have a role."""
        return [self.id, self.text, self.group, self.split, *self.labels]


def read_posts(
    file: TableFile, reading: Reading, *, needs_text: bool = True, may_hold_split: bool = False
) -> Iterator[Post]:
    """Check the header now, and return the rows lazily.

    With `may_hold_split`, each post keeps its cells in the columns that may name its part.
    """
    if file.lines:
        # --id may still name a column in the files of labels or predictions.
        reading = replace(reading, id=None)
    columns = (reading.text, reading.id, *reading.labels, reading.group, reading.named_split_column)
    named = [name for name in columns if name]
    grid = file.read(
        score_by_names([*named, *TEXT_NAMES, "id"]), [*named, *reading.by], may_be_lines=not named
    )
    places = _find_places(file, grid, reading, needs_text=needs_text)
    candidate = likely_id_column(grid.header) if places.id is None else None
    if candidate is not None and candidate not in (places.text, *places.labels):
        first_rows, grid = grid.peek(_ROWS_SHOWING_IDS)
        if not id_fault(
            [cells[candidate] if type(cells[candidate]) is str else "" for cells in first_rows]
        ):
            places = places._replace(id=candidate)
            if needs_text:
                name = grid.header[candidate]
                note(f"{file.name}: taking the ids from {name}; --id names another column")
    every_place = range(len(grid.header))
    if reading.by:
        places = places._replace(others=every_place)
    else:
        first_rows, grid = grid.peek(HEAD_ROWS if may_hold_split else 0)
        unused = [place for place in every_place if place not in places.used]
        others = [
            place
            for place in unused
            if grid.header[place] in UNNAMED or any(names_a_part(row[place]) for row in first_rows)
        ]
        places = places._replace(others=others)
    return _posts(file, grid, places, needs_text=needs_text)


def _find_places(file: TableFile, grid: Grid, reading: Reading, *, needs_text: bool) -> _Places:
    """Find the columns that the options name, or else those with the usual names."""

    def place_of(name: str | None) -> int | None:
        return None if name is None else find_column(file, grid, name)

    text_name = reading.text or usual_text_column(grid)
    if text_name is None and needs_text:
        message = f"{file.name}: name the column of texts with --text. {header_help(grid)}"
        if len(grid.header) == 1 and grid.place == "line":
            message += " If each line is a post, give --lines."
        raise MissingColumnError(message, "text")
    id_name = reading.id or next((cell for cell in grid.header if key(cell) == "id"), None)
    return _Places(
        id=place_of(id_name),
        text=place_of(text_name),
        group=place_of(reading.group),
        split=place_of(reading.named_split_column),
        labels={find_column(file, grid, name): name in reading.multi for name in reading.labels},
    )


def _posts(file: TableFile, grid: Grid, places: _Places, *, needs_text: bool) -> Iterator[Post]:
    """Yield a post for each row, and at the end say how many had an empty text."""
    used = (places.id, places.text if needs_text else None, places.group, places.split)
    must_be_strings = [place for place in used if place is not None]
    empty_texts = 0
    has_warned_of_rounding = False
    for position, (number, cells) in enumerate(_without_repeated_headers(file, grid)):
        for place in must_be_strings:
            # Checked here first, since a call for every cell would slow long files.
            if type(cells[place]) is not str or len(cells[place]) > MAX_TEXT_CHARS:
                plain_cell(file, grid, number, cells, place)
        labels = [
            label_cell(file, grid, number, cells, place, is_multi)
            for place, is_multi in places.labels.items()
        ]
        post = Post(
            str(position) if places.id is None else clean(cells[places.id]),
            "" if places.text is None else str(cells[places.text]),
            labels,
            None if places.group is None else clean(cells[places.group]),
            f"{grid.place} {number}",
            None if places.id is None else key(grid.header[places.id]),
            None if places.split is None else _part(file, grid, number, cells, places.split),
            {grid.header[place]: cells[place] for place in places.others},
        )
        if "+" in post.id and not has_warned_of_rounding:
            has_warned_of_rounding = warn_if_rounded(file.name, [post.id])
        if not post.text.strip():
            empty_texts += 1
        yield post
    if empty_texts and needs_text:
        note(f"{file.name}: kept {counted(empty_texts, 'row')} with an empty text")


def _part(file: TableFile, grid: Grid, number: int, cells: list[Any], place: int) -> str:
    """Return the part that the split column, at `place`, names in row `number`."""
    return part_named(cells[place], f"{file.name}, {grid.place} {number}: {grid.header[place]!r}")


def _without_repeated_headers(file: TableFile, grid: Grid) -> Iterator[NumberedRow]:
    """Skip the header where it comes again, as it does in files that were joined end to end."""
    width, header_keys = len(grid.header), list(map(key, grid.header))
    repeats = 0
    # A file may start with a header although --columns gave it one.
    may_be_header = bool(file.columns)
    for number, cells in grid.rows:
        is_repeat = width > 1 and cells[:width] == grid.header
        if may_be_header and not is_repeat:
            is_repeat = [key(str(cell)) for cell in cells[:width]] == header_keys
        if is_repeat:
            repeats += 1
        else:
            may_be_header = False
            yield number, cells
    if repeats:
        note(f"{file.name}: skipped {counted(repeats, 'repeat')} of the header")
