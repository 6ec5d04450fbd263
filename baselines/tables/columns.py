"""Finding a table's columns of texts, labels, ids and splits, and reading their cells."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..basics.errors import MAX_TEXT_CHARS, InputError, counted, first_few
from ..basics.notes import warn
from ..basics.spelling import clean, key
from .table import HEAD_ROWS, ONE_HOT, TOKENS, VOTES_IN_A_LIST, Table, UnusableCell, length_problem
from .table_file import TableFile

_TOKEN_NAMES = ("token", "word")

TEXT_NAMES = ("text", "tweet", "post", "comment", "comment_text", "content", "sentence", "message")

_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+\d\d")

_PART_OF_WORD = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# A column with more different values than this is no split, even if "train" is one of them.
_MOST_VALUES = 10


def header_help(grid: Table) -> str:
    """Show the names that the table does have, for a message about a missing column."""
    try:
        first_rows, _ = grid.peek(HEAD_ROWS)
    except InputError:
        first_rows = []
    columns = {name: [cells[at] for cells in first_rows] for at, name in enumerate(grid.header)}
    paths, recipes = [], []
    for name, cells in columns.items():
        recipe = _recipe_for_column(name, cells)
        if recipe:
            recipes.append(recipe)
        # A path into votes or tokens would read only the first of them.
        paths += [name] if recipe or not cells else leaf_paths(name, cells[0])
    recipes += _one_hot_recipe(columns)

    if set(paths) - set(grid.header):
        return " ".join([f"Its fields, as dotted paths, are: {first_few(paths, 12)}.", *recipes])
    names = first_few([repr(name) for name in grid.header], 12)
    if recipes:
        return " ".join([f"Its columns are {names}.", *recipes])
    return (
        f"Its first row reads: {names}. If that is data, name the columns with --columns, or put "
        "a header row at the top. If the cells are not parted, name the separator with --delimiter."
    )


def nested_cell_problem(name: str, cell: Any) -> str:
    """Say what is wrong with a cell that holds a list or an object where one value is needed."""
    problem = "holds a list, an object or several values, not one value"
    if _is_list_of_strings(cell):
        return f"{problem}. If these are the tokens of a text, see {TOKENS}"
    if _is_list_of_like_objects(cell):
        return f"{problem}. If these are annotators' votes, see {VOTES_IN_A_LIST}"
    fields = {"0": cell[0]} if isinstance(cell, list) and cell else cell
    paths = leaf_paths(name, fields)
    if paths == [name]:
        return problem
    return f"{problem}; a dotted path names a part of it: {first_few(paths)}"


def leaf_paths(name: str, value: Any, depth: int = 8) -> list[str]:
    """Return the dotted paths to the values inside a cell of the column `name`."""
    is_nested_list = isinstance(value, list) and value and isinstance(value[0], dict | list)
    fields = {"0": value[0]} if is_nested_list else value
    if not isinstance(fields, dict) or depth == 0:
        return [name]
    paths = []
    for field, content in fields.items():
        paths += leaf_paths(f"{name}.{field}", content, depth - 1)
    return paths


def _recipe_for_column(name: str, cells: Sequence[Any]) -> str:
    """Point to the recipe for a column of votes or tokens. Any other column gives ""."""
    if any(map(_is_list_of_like_objects, cells)):
        return (
            f"{name!r} holds lists of objects; if they are annotators' votes, see "
            f"{VOTES_IN_A_LIST}."
        )
    if not any(map(_is_list_of_strings, cells)):
        return ""
    if any(word in key(name) for word in _TOKEN_NAMES):
        return f"{name!r} holds lists; to join them into texts, see {TOKENS}."
    return (
        f"{name!r} holds lists; for annotators' votes see {VOTES_IN_A_LIST}, and "
        f"for tokens {TOKENS}."
    )


def _one_hot_recipe(columns: dict[str, list[Any]]) -> list[str]:
    """Point to the recipe if the table has columns of 0 and 1 with a single 1 in each row."""
    flags = {}
    for name, cells in columns.items():
        values = [clean(cell) if isinstance(cell, str) else None for cell in cells]
        if values and set(values) <= {"0", "1"}:
            flags[name] = values
    rows = zip(*flags.values(), strict=True)
    if len(flags) < 2 or any(row.count("1") != 1 for row in rows):
        return []
    return [
        f"Each of its first rows has a 1 in just one of {first_few(flags)}; to make one task of "
        f"them, see {ONE_HOT}."
    ]


def _is_list_of_strings(cell: Any) -> bool:
    """Tell whether a cell lists several plain values."""
    return isinstance(cell, list) and len(cell) > 1 and all(isinstance(part, str) for part in cell)


def _is_list_of_like_objects(cell: Any) -> bool:
    """Tell whether a cell lists several objects that have the same fields, as votes do."""
    if not isinstance(cell, list) or len(cell) < 2:
        return False
    if not all(isinstance(part, dict) for part in cell):
        return False
    return len({frozenset(leaf_paths("", part)) for part in cell}) == 1


class MissingColumnError(InputError):
    """A table lacks a column that was asked for."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


def find_column(file: TableFile, grid: Table, name: str) -> int:
    """Return the position of the one column with this name."""
    places = [place for place, cell in enumerate(grid.header) if key(cell) == key(name)]
    if len(places) > 1:
        raise InputError(
            f"{file.name} has {len(places)} columns named {name!r}; rename all but one"
        )
    if not places:
        raise MissingColumnError(f"{file.name} has no column {name!r}. {header_help(grid)}", name)
    return places[0]


def usual_text_column(grid: Table) -> str | None:
    """Return "text", or else the only column that is named as texts are."""
    found = [name for name in TEXT_NAMES if name in map(key, grid.header)]
    if "text" in found:
        return "text"
    return found[0] if len(found) == 1 else None


def plain_cell(file: TableFile, grid: Table, number: int, cells: list[Any], place: int) -> str:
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
    file: TableFile, grid: Table, number: int, cells: list[Any], place: int, is_multi: bool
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
            f"annotators' votes, see {VOTES_IN_A_LIST}"
        )
    return clean(cell[0]) if cell else ""


def id_fault(ids: Sequence[str]) -> str | None:
    """Say why these ids do not tell rows apart, if they do not."""
    if "" in ids:
        rows = [place for place, identifier in enumerate(ids, start=1) if not identifier]
        return f"has no id in {counted(len(rows), 'row')} (data row {first_few(rows)})"
    repeated = [repr(identifier) for identifier, uses in Counter(ids).items() if uses > 1]
    if repeated:
        return f"repeats {counted(len(repeated), 'id')}: {first_few(repeated)}"
    return None


def require_joinable(name: str, ids: Sequence[str]) -> None:
    """Refuse empty and repeated ids."""
    fault = id_fault(ids)
    if fault:
        raise InputError(f"{name} {fault}")


def warn_if_rounded(name: str, ids: Iterable[str]) -> bool:
    """Warn of the first id whose last digits a spreadsheet has lost, and say if there was one."""
    for rounded in filter(_ROUNDED.fullmatch, ids):
        warn(
            f"{name} has ids such as {rounded}, which a spreadsheet has rounded. "
            "To keep every digit, import the original file with its ids as text."
        )
        return True
    return False


def likely_id_column(names: Sequence[str]) -> int | None:
    """Return the position of the ids in a table that has no column "id", if its names show it.

    It is the first column if its name ends in "id", or else the only one named like post_id.
    """
    if names and key(names[0]).endswith("id"):
        return 0
    places = [place for place, name in enumerate(names) if re.search(r"[\W_]id$", key(name))]
    return places[0] if len(places) == 1 else None


def part_named(cell: str, where: str) -> str:
    """Return "train", "dev" or "test" for a cell of the split column. `where` starts the error."""
    part = _PART_OF_WORD.get(key(cell))
    if part is None:
        found = f"holds {first_few([repr(cell)])}" if cell.strip() else "is empty"
        raise InputError(
            f"{where} {found}, but a split column needs train, dev or test in each row. Rename "
            "its values in the file, or read all the rows as one set with --split-column none"
        )
    return part


def names_a_part(cell: object) -> bool:
    """Tell whether a cell is a word such as "train" or "validation"."""
    return isinstance(cell, str) and key(cell) in _PART_OF_WORD


def evident_split_column(name: str, columns: Mapping[str, Sequence[object]]) -> str | None:
    """Return the column of the file `name` that marks some rows train, and others dev or test."""
    found = []
    for heading, cells in columns.items():
        values = set(map(str, cells))
        if len(values) <= _MOST_VALUES:
            parts = {_PART_OF_WORD[key(word)] for word in filter(names_a_part, values)}
            if "train" in parts and len(parts) > 1:
                found.append(heading)
    if len(found) > 1:
        raise InputError(
            f"{name} has several split columns ({first_few(found)}). Choose one, as with "
            f"--split-column {shlex.quote(found[0])}, or give --split-column none"
        )
    return found[0] if found else None
