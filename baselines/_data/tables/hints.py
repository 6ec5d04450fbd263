"""What a message can say of a table whose columns are not the plain ones that were asked for."""

from collections.abc import Sequence
from typing import Any

from ..._base.errors import InputError, first_few
from ..._base.spelling import clean, key
from . import pandas_recipes
from .grid import HEAD_ROWS, Grid

_TOKEN_NAMES = ("token", "word")


def header_help(grid: Grid) -> str:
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
        return f"{problem}. If these are the tokens of a text, see {pandas_recipes.TOKENS}"
    if _is_list_of_like_objects(cell):
        return f"{problem}. If these are annotators' votes, see {pandas_recipes.VOTES_IN_A_LIST}"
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
            f"{pandas_recipes.VOTES_IN_A_LIST}."
        )
    if not any(map(_is_list_of_strings, cells)):
        return ""
    if any(word in key(name) for word in _TOKEN_NAMES):
        return f"{name!r} holds lists; to join them into texts, see {pandas_recipes.TOKENS}."
    return (
        f"{name!r} holds lists; for annotators' votes see {pandas_recipes.VOTES_IN_A_LIST}, and "
        f"for tokens {pandas_recipes.TOKENS}."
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
        f"them, see {pandas_recipes.ONE_HOT}."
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
