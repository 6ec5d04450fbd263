"""Seeded folds, stratified on the joint label, that keep copies and groups together."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..basics.errors import InputError
from ..basics.types import Ints, Labels
from ..text.copies import joined, repeats

N_FOLDS = 5
# Pairs of training rows and held-out rows.
Folds: TypeAlias = list[tuple[Ints, Ints]]


@dataclass(frozen=True)
class Ties:
    """What keeps rows in one fold.

    `same_text` and `family` hold a number for each row. It is equal for exact copies in the one,
    and for all copies in the other. `groups` holds each row's group, such as its author, if any.
    """

    same_text: Ints
    family: Ints
    groups: Labels | None = None

    @classmethod
    def none(cls, n_rows: int, groups: Labels | None = None) -> "Ties":
        """Take no notice of copies."""
        return cls(np.arange(n_rows), np.arange(n_rows), groups)

    def __getitem__(self, rows: Ints) -> "Ties":
        groups = None if self.groups is None else self.groups[rows]
        return Ties(self.same_text[rows], self.family[rows], groups)


def make_folds(codes: Ints, seed: int, ties: Ties, n_folds: int = N_FOLDS) -> Folds:
    """Return `n_folds` folds, or fewer if there are not that many families or groups."""
    fold_of_row = _dealt(codes, seed, ties, n_folds)
    rows_in_fold = np.bincount(fold_of_row)
    # Near copies join their family afterwards, so that all the other rows stay where they are.
    units = ties.family if ties.groups is None else _merged_groups(ties.groups, ties.family)
    for rows in repeats(units):
        of_family = np.bincount(fold_of_row[rows], minlength=len(rows_in_fold))
        rows_in_fold -= of_family
        fullest = np.flatnonzero(of_family == of_family.max())
        home = fullest[rows_in_fold[fullest].argmin()]
        fold_of_row[rows] = home
        rows_in_fold[home] += len(rows)
    _require_two(len(set(fold_of_row)), ties.groups is not None)
    return [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in np.flatnonzero(rows_in_fold)
    ]


def inner_folds(codes: Ints, seed: int, ties: Ties, n_folds: int = N_FOLDS) -> Folds:
    """Return folds as `make_folds` does, but give up the ties that would leave only one fold.

    Rows that are all one group are split by family, and one family is split anyhow.
    """
    with suppress(InputError):
        return make_folds(codes, seed, ties, n_folds)
    with suppress(InputError):
        return make_folds(codes, seed, replace(ties, groups=None), n_folds)
    return make_folds(codes, seed, Ties.none(len(codes)), n_folds)


def _dealt(codes: Ints, seed: int, ties: Ties, n_folds: int) -> Ints:
    """Return each row's fold, with exact copies and groups together."""
    if ties.groups is not None:
        return _stratified(codes, seed, n_folds, _merged_groups(ties.groups, ties.same_text))
    # Each text is dealt once, and its copies follow it.
    _, first_rows, text_of_row = np.unique(ties.same_text, return_index=True, return_inverse=True)
    return _stratified(codes[first_rows], seed, n_folds)[text_of_row]


def _require_two(n_units: int, has_groups: bool) -> None:
    if n_units < 2:
        units = "groups that share no text" if has_groups else "rows with different texts"
        raise InputError(f"cross-validation needs two {units}")


def _stratified(codes: Ints, seed: int, n_folds: int, groups: Ints | None = None) -> Ints:
    """Return each row's fold, so that all have about the same mix of labels and whole groups."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    n_folds = min(n_folds, len(codes) if groups is None else len(set(groups)))
    _require_two(n_folds, groups is not None)
    # A stratum is a combination of labels, one from each task.
    strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    if np.bincount(strata).max() < n_folds:
        # scikit-learn refuses if no stratum can reach every fold, so treat the rows as one.
        strata[:] = 0
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(n_folds, shuffle=True, random_state=seed).split(codes, strata, groups)
        fold_of_row = np.zeros(len(codes), dtype=np.int64)
        for fold, (_, held_out) in enumerate(folds):
            fold_of_row[held_out] = fold
    return fold_of_row


def _merged_groups(groups: Labels, copies: Ints) -> Ints:
    """Return a number for each row's group. Groups that share a copy get the same number."""
    names, group_of_row = np.unique(groups, return_inverse=True)
    _, first_rows, copy_of_row = np.unique(copies, return_index=True, return_inverse=True)
    # Link each row's group to the group of the first row that it copies.
    links = np.array([group_of_row, group_of_row[first_rows][copy_of_row]])
    return joined(np.arange(len(names)), links)[group_of_row]
