"""Which rows train and which are scored."""

import numpy as np

from .._base.arrays import Ints
from .._base.errors import InputError
from .._data import CROSS_VALIDATED, Data
from .._data.copies import originals
from .._learners.folds import Folds, Ties, make_folds


def outer_folds(data: Data, split: str, seed: int) -> Folds:
    """Return positions in `data.all_rows(split)`. A known dataset keeps its standard folds."""
    rows = data.train
    if split not in CROSS_VALIDATED:
        return [(np.arange(len(rows)), len(rows) + np.arange(len(data.scored_rows(split))))]
    copies = originals(rows.texts) if data.is_users else np.arange(len(rows))
    return make_folds(
        rows.codes, seed, Ties(copies, rows.groups if split == "grouped-cv" else None)
    )


def fold_numbers(data: Data, split: str, seed: int) -> Ints:
    """Return the fold, from 0, in which each training row is held out."""
    if data.split(split) not in CROSS_VALIDATED:
        raise InputError(f"the split {split} has no folds; choose from cv, grouped-cv")
    numbers = np.zeros(len(data.train), dtype=np.int64)
    for number, (_, held_out) in enumerate(outer_folds(data, split, seed)):
        numbers[held_out] = number
    return numbers
