"""Which rows train and which are scored."""

import numpy as np

from .._base.arrays import Ints
from .._base.errors import InputError
from .._data import CROSS_VALIDATED, Data
from .._learners.folds import Folds, Ties, make_folds


def outer_folds(data: Data, split: str, seed: int) -> Folds:
    """Return pairs of training rows and scored rows, as positions in `data.all_rows(split)`.

    A test set gives one pair. Cross-validation keeps a family of copies in one fold, except in a
    known dataset, whose standard folds take no notice of them.
    """
    rows = data.train
    if split not in CROSS_VALIDATED:
        scored = len(rows) + np.arange(len(data.scored_rows(split)))
        return [(np.arange(len(rows)), scored)]
    groups = rows.groups if split == "grouped-cv" else None
    if not data.is_users:
        return make_folds(rows.codes, seed, Ties.none(len(rows), groups))
    return make_folds(rows.codes, seed, Ties(rows.families.same_text, rows.families.family, groups))


def fold_numbers(data: Data, split: str, seed: int) -> Ints:
    """Return the fold, from 0, in which each training row is held out."""
    if data.split(split) not in CROSS_VALIDATED:
        raise InputError(f"the split {split} has no folds; choose from cv, grouped-cv")
    numbers = np.zeros(len(data.train), dtype=np.int64)
    for number, (_, held_out) in enumerate(outer_folds(data, split, seed)):
        numbers[held_out] = number
    return numbers
