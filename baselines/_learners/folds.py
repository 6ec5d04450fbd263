"""Seeded folds, stratified on the joint label, that keep copies and groups together."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_matrix

from .._base.arrays import Ints, Labels
from .._base.errors import InputError

N_FOLDS = 5
# Pairs of training rows and held-out rows.
Folds: TypeAlias = list[tuple[Ints, Ints]]


@dataclass(frozen=True)
class Ties:
    """What keeps rows in one fold.

    `copies` holds a number for each row, which is equal for copies of a text. `groups` holds each
    row's group, such as its author, if there are groups.
    """

    copies: Ints
    groups: Labels | None = None

    def __getitem__(self, rows: Ints) -> "Ties":
        return Ties(self.copies[rows], None if self.groups is None else self.groups[rows])


def make_folds(codes: Ints, seed: int, ties: Ties | None = None, n_folds: int = N_FOLDS) -> Folds:
    """Return `n_folds` folds, or fewer if there are not that many distinct texts or groups."""
    ties = ties or Ties(np.arange(len(codes)))
    _, first_rows, text_of_row = np.unique(ties.copies, return_index=True, return_inverse=True)
    if ties.groups is not None:
        return _stratified(codes, seed, n_folds, _merged_groups(ties.groups, text_of_row))
    # Each text is dealt once, and its copies follow it.
    folds: Folds = []
    for _, held_out_texts in _stratified(codes[first_rows], seed, n_folds):
        is_held_out = np.isin(text_of_row, held_out_texts)
        folds.append((np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)))
    return folds


def inner_folds(codes: Ints, seed: int, ties: Ties, n_folds: int = N_FOLDS) -> Folds:
    """Return folds as `make_folds` does, but give up the ties that would leave only one fold.

    Rows that are all one group are split by text, and rows that are all one text are split anyhow.
    """
    with suppress(InputError):
        return make_folds(codes, seed, ties, n_folds)
    with suppress(InputError):
        return make_folds(codes, seed, Ties(ties.copies), n_folds)
    return make_folds(codes, seed, None, n_folds)


def _stratified(codes: Ints, seed: int, n_folds: int, groups: Ints | None = None) -> Folds:
    """Split so that every fold has about the same mix of labels, and no group is parted."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        splitter, n_units, units = StratifiedKFold, len(codes), "rows with different texts"
    else:
        splitter, n_units = StratifiedGroupKFold, len(set(groups))
        units = "groups that share no text"
    n_folds = min(n_folds, n_units)
    if n_folds < 2:
        raise InputError(f"cross-validation needs two {units}")
    # A stratum is a combination of labels, one from each task.
    strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    if np.bincount(strata).max() < n_folds:
        # scikit-learn refuses if no stratum can reach every fold, so treat the rows as one.
        strata[:] = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(n_folds, shuffle=True, random_state=seed).split(codes, strata, groups)
        return [(train, held_out) for train, held_out in folds if len(held_out)]


def _merged_groups(groups: Labels, text_of_row: Ints) -> Ints:
    """Return a number for each row's group. Groups that share a text get the same number."""
    # Imported here, since it brings scipy.linalg, which predicting can start without.
    from scipy.sparse.csgraph import connected_components

    names, group_of_row = np.unique(groups, return_inverse=True)
    _, first_rows = np.unique(text_of_row, return_index=True)
    # Link each row's group to the group of the first row that has the same text.
    group_of_first_copy = group_of_row[first_rows][text_of_row]
    links = coo_matrix(
        (np.ones(len(groups)), (group_of_row, group_of_first_copy)), shape=(len(names), len(names))
    )
    _, merged = connected_components(links, directed=False)
    return np.asarray(merged[group_of_row])
