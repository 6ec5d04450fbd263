"""The labels `y` that `fit` and `score` are given, as a list, an array or any library's table."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError


def label_columns(y: Any) -> dict[str, list[Any]]:
    """Return each level's labels under the level's name, with None for a missing one."""
    table = _label_table(y)
    if table.empty:
        raise InputError("there are no labels to learn from")
    return {
        name: [_plain_label(cell) for cell in table.iloc[:, level]]
        for level, name in enumerate(_level_names(list(table.columns)))
    }


def _label_table(y: Any) -> pd.DataFrame:
    """Turn labels from a list, an array or any library's table into a column for each level."""
    not_labels = InputError("expected labels: one column, or one column per level")
    if y is None or isinstance(y, str):
        raise not_labels
    if hasattr(y, "to_pandas"):
        y = y.to_pandas()
    try:
        return pd.DataFrame(y if hasattr(y, "ndim") else list(y), dtype=object)
    except (TypeError, ValueError):
        raise not_labels from None


def _level_names(columns: list[Any]) -> list[str]:
    """Return the columns' names if they are distinct strings, and otherwise make some up."""
    if all(isinstance(name, str) for name in columns) and len(set(columns)) == len(columns):
        return columns
    if len(columns) == 1:
        return ["label"]
    return [f"level{number}" for number in range(1, len(columns) + 1)]


def _plain_label(cell: Any) -> Any:
    """Return a cell as one of Python's own values, or None if it is missing."""
    if isinstance(cell, list | tuple | set | dict | np.ndarray):
        raise InputError(
            f"a label is one value, not {cell!r}. Give one column per level, or one yes/no "
            "column for each label that a row may list."
        )
    if isinstance(cell, str):
        return str(cell)
    if pd.isna(cell):
        return None
    return cell.item() if isinstance(cell, np.generic) else cell
