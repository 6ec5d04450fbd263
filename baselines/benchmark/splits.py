"""Which rows of a source train, and which are scored."""

import numpy as np

from ..basics.errors import InputError
from ..basics.types import Ints
from ..learners.folds import FoldGroups, Folds, make_folds
from ..tables.dataset import Dataset


def outer_folds(data: Dataset, seed: int) -> Folds:
    """Return a (training positions, scored positions) pair for each fold.

    A held-out set gives a single pair, and its rows are numbered after the training rows.
    Cross-validation on a user's table keeps copies of a text in one fold. A built-in dataset's
    standard folds ignore copies.
    """
    rows = data.train
    if not data.is_cross_validated:
        scored = len(rows) + np.arange(len(data.scored))
        return [(np.arange(len(rows)), scored)]
    groups = rows.groups if data.split == "grouped-cv" else None
    if not data.is_users:
        return make_folds(rows.codes, seed, FoldGroups.none(len(rows), groups))
    return make_folds(
        rows.codes, seed, FoldGroups(rows.families.same_text, rows.families.family, groups)
    )


def fold_numbers(data: Dataset, seed: int) -> Ints:
    """Return the fold, from 0, in which each training row is held out."""
    if not data.is_cross_validated:
        raise InputError(f"the split {data.split} has no folds; choose from cv, grouped-cv")
    numbers = np.zeros(len(data.train), dtype=np.int64)
    for number, (_, held_out) in enumerate(outer_folds(data, seed)):
        numbers[held_out] = number
    return numbers
