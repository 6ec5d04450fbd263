"""Finding a table's columns by name, and reading a cell that must hold a text or a label."""

from typing import Any

from ..._base.errors import InputError, first_few
from ..._base.limits import MAX_TEXT_CHARS
from ..._base.spelling import clean, key
from . import pandas_recipes
from .cells import UnusableCell, length_problem
from .grid import Grid
from .hints import header_help, nested_cell_problem
from .table_file import TableFile

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


def find_column(file: TableFile, grid: Grid, name: str) -> int:
    """Return the position of the one column with this name."""
    places = [place for place, cell in enumerate(grid.header) if key(cell) == key(name)]
    if len(places) > 1:
        raise InputError(
            f"{file.name} has {len(places)} columns named {name!r}; rename all but one"
        )
    if not places:
        raise MissingColumnError(f"{file.name} has no column {name!r}. {header_help(grid)}", name)
    return places[0]


def usual_text_column(grid: Grid) -> str | None:
    """Return "text", or else the only column that is named as texts are."""
    found = [name for name in TEXT_NAMES if name in map(key, grid.header)]
    if "text" in found:
        return "text"
    return found[0] if len(found) == 1 else None


def plain_cell(file: TableFile, grid: Grid, number: int, cells: list[Any], place: int) -> str:
    """Return the cell at `place` in row `number`, refusing all but a string of a sane length."""
    cell, name = cells[place], grid.header[place]
    if isinstance(cell, UnusableCell):
        problem = cell.problem
    elif not isinstance(cell, str):
        problem = nested_cell_problem(name, cell)
    elif len(cell) > MAX_TEXT_CHARS:
        problem = length_problem(cell)
    else:
        return cell
    raise InputError(f"{file.name}, {grid.place} {number}: {name!r} {problem}")


def label_cell(
    file: TableFile, grid: Grid, number: int, cells: list[Any], place: int, is_multi: bool
) -> str | tuple[str, ...]:
    """Return the label at `place` in row `number`, or with `is_multi` all that a list holds.

    Otherwise a list of one label is that label, and an empty list is no label.
    """
    cell = cells[place]
    is_list_of_labels = isinstance(cell, list) and all(isinstance(label, str) for label in cell)
    if not is_list_of_labels:
        return clean(plain_cell(file, grid, number, cells, place))
    if is_multi:
        return tuple(cell)
    if len(set(cell)) > 1:
        name = grid.header[place]
        raise InputError(
            f"{file.name}, {grid.place} {number}: {name!r} holds a list of several labels "
            f"({first_few(cell)}); --multi {name} makes a yes/no task of each. If they are "
            f"annotators' votes, see {pandas_recipes.VOTES_IN_A_LIST}"
        )
    return clean(cell[0]) if cell else ""
