"""What the package's scikit-learn estimators share: they take texts."""

from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from ._base.errors import InputError
from ._base.limits import MAX_TEXT_CHARS


class TextEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose input is one column of strings."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def as_texts(texts: Any) -> list[str]:
    """Take texts from a list, array, Series or one-column table; a missing one is empty."""
    if isinstance(texts, str | bytes):
        raise InputError("expected a list of texts, not one string: write [text]")
    if hasattr(texts, "to_pandas"):
        texts = texts.to_pandas()
    if getattr(texts, "ndim", 1) != 1:
        if texts.shape[1:] != (1,):
            raise InputError(f"expected one column of texts, not the shape {texts.shape}")
        texts = pd.DataFrame(texts).iloc[:, 0]
    return [_as_text(cell, row) for row, cell in enumerate(texts)]


def _as_text(cell: Any, row: int) -> str:
    """Return a cell's text, or "" for a missing one. Refuse other types, and too long a text."""
    if isinstance(cell, str):
        if len(cell) > MAX_TEXT_CHARS:
            raise InputError(f"text {row} is longer than {MAX_TEXT_CHARS:,} characters")
        return cell
    # For a list, `isna` gives an array.
    if pd.isna(cell) is True:
        return ""
    raise InputError(f"text {row} is of type {type(cell).__name__}, not a string")
