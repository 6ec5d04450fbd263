"""Seeded, stratified folds that keep copies and groups together.

Folds are stratified on each row's combination of labels. `codes` holds those labels as integers,
with a column for each task. A *family* is a set of rows whose texts are copies of each other. A
*group* is a set of rows that share something else, such as an author.
"""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..basics.errors import InputError
from ..basics.types import Ints, Labels
from ..text.copies import joined, repeats

N_FOLDS = 5
# How much further apart than need be the sizes of grouped folds may lie, as a share of their mean.
_UNEVENNESS = 0.2
# Pairs of training rows and held-out rows.
Folds: TypeAlias = list[tuple[Ints, Ints]]


@dataclass(frozen=True)
class FoldGroups:
    """Which rows must share a fold. Each array has an entry for each row.

    - `same_text` holds a number that is equal for exact copies.
    - `family` holds a number that is equal for exact and near copies.
    - `groups` holds each row's group, such as its author, or is None.
    """

    same_text: Ints
    family: Ints
    groups: Labels | None = None

    @classmethod
    def none(cls, n_rows: int, groups: Labels | None = None) -> "FoldGroups":
        """Return `FoldGroups` in which no row counts as a copy of another."""
        return cls(np.arange(n_rows), np.arange(n_rows), groups)

    def __getitem__(self, rows: Ints) -> "FoldGroups":
        groups = None if self.groups is None else self.groups[rows]
        return FoldGroups(self.same_text[rows], self.family[rows], groups)


def make_folds(codes: Ints, seed: int, fold_groups: FoldGroups, n_folds: int = N_FOLDS) -> Folds:
    """Return a (training rows, held-out rows) pair for each fold.

    There are fewer than `n_folds` if there are not that many families or groups. Keeping a group
    whole matters most, so a family of copies may be spread over several folds. A fold that holds
    out any row of a family then trains on none of that family's rows.
    """
    if fold_groups.groups is None:
        fold_of_row = _folds_of_families(codes, seed, fold_groups, n_folds)
    else:
        fold_of_row = _folds_of_groups(codes, seed, fold_groups.groups, fold_groups.family, n_folds)
    held_out = [np.flatnonzero(fold_of_row == fold) for fold in np.unique(fold_of_row)]
    folds: Folds = []
    for rows in held_out:
        folds.append((np.flatnonzero(~np.isin(fold_groups.family, fold_groups.family[rows])), rows))
    if not all(len(train) for train, _ in folds):
        units = (
            "rows with different texts"
            if fold_groups.groups is None
            else "groups that share no text"
        )
        raise InputError(f"cross-validation needs two {units}")
    return folds


def inner_folds(codes: Ints, seed: int, fold_groups: FoldGroups, n_folds: int = N_FOLDS) -> Folds:
    """Return folds as `make_folds` does, but split groups or copies if there is no other way.

    If keeping the groups whole leaves nothing to train on, the groups are ignored. If keeping the
    copies together still does, they are ignored too.
    """
    with suppress(InputError):
        return make_folds(codes, seed, fold_groups, n_folds)
    with suppress(InputError):
        return make_folds(codes, seed, replace(fold_groups, groups=None), n_folds)
    return make_folds(codes, seed, FoldGroups.none(len(codes)), n_folds)


def _folds_of_families(codes: Ints, seed: int, fold_groups: FoldGroups, n_folds: int) -> Ints:
    """Return each row's fold number, keeping each family of copies in a single fold."""
    # Each text is dealt once, and its exact copies follow it.
    _, first_rows, text_of_row = np.unique(
        fold_groups.same_text, return_index=True, return_inverse=True
    )
    fold_of_row = _stratified(codes[first_rows], seed, n_folds)[text_of_row]
    rows_in_fold = np.bincount(fold_of_row)
    # Near copies join their family afterwards, so that all the other rows stay where they are.
    for rows in repeats(fold_groups.family):
        of_family = np.bincount(fold_of_row[rows], minlength=len(rows_in_fold))
        rows_in_fold -= of_family
        fullest = np.flatnonzero(of_family == of_family.max())
        home = fullest[rows_in_fold[fullest].argmin()]
        fold_of_row[rows] = home
        rows_in_fold[home] += len(rows)
    return fold_of_row


def _folds_of_groups(codes: Ints, seed: int, groups: Labels, family: Ints, n_folds: int) -> Ints:
    """Return each row's fold, with whole groups in folds about as even as GroupKFold makes them.

    As far as that allows, groups that share a copy are in one fold, and the folds are stratified.
    """
    names, group_of_row = np.unique(groups, return_inverse=True)
    n_folds = min(n_folds, len(names))
    evenest = np.bincount(_by_size(group_of_row, seed, n_folds))

    def is_even(fold_of_row: Ints) -> bool:
        sizes = np.bincount(fold_of_row, minlength=n_folds)
        return bool(sizes.all() and np.ptp(sizes) <= np.ptp(evenest) + _UNEVENNESS * sizes.mean())

    # A stock phrase is in many groups, and would merge them all, so it is given up first.
    for most_groups in (len(names), n_folds, 2, 1):
        merged = _merged_groups(group_of_row, family, most_groups)
        by_size = _by_size(merged, seed, n_folds)
        if is_even(by_size):
            break
    stratified = _stratified(codes, seed, n_folds, merged)
    return stratified if is_even(stratified) else by_size


def _by_size(groups: Ints, seed: int, n_folds: int) -> Ints:
    """Return each row's fold, putting the largest group into the emptiest fold, and so on.

    GroupKFold does the same, but here the seed decides the order of groups of equal size.
    """
    from sklearn.utils import check_random_state

    sizes = np.bincount(groups)
    shuffled = check_random_state(seed).permutation(len(sizes))
    fold_of_group, rows_in_fold = np.zeros_like(sizes), [0] * n_folds
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
        fold_of_group[group] = emptiest = rows_in_fold.index(min(rows_in_fold))
        rows_in_fold[emptiest] += sizes[group]
    return fold_of_group[groups]


def _stratified(codes: Ints, seed: int, n_folds: int, groups: Ints | None = None) -> Ints:
    """Return each row's fold, with about the same mix of labels in every fold.

    If `groups` is given, each group stays in one fold.
    """
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    n_folds = min(n_folds, len(codes) if groups is None else len(set(groups)))
    fold_of_row = np.zeros(len(codes), dtype=np.int64)
    if n_folds < 2:
        return fold_of_row
    strata = strata_of(codes, n_folds)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(n_folds, shuffle=True, random_state=seed).split(codes, strata, groups)
        for fold, (_, held_out) in enumerate(folds):
            fold_of_row[held_out] = fold
    return fold_of_row


def strata_of(codes: Ints, n_folds: int) -> Ints:
    """Return a number for each row, which is equal for rows with the same labels in all tasks.

    If no combination of labels has at least `n_folds` rows, every row gets 0.
    """
    strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    return np.asarray(strata * (np.bincount(strata).max() >= n_folds))


def _merged_groups(group_of_row: Ints, family: Ints, most_groups: int) -> Ints:
    """Return each row's group number, after merging the groups that hold copies of one text.

    A family of copies that is spread over more than `most_groups` groups merges none of them.
    """
    families, groups = np.unique([family, group_of_row], axis=1)
    _, first, number, n_groups = np.unique(
        families, return_index=True, return_inverse=True, return_counts=True
    )
    links = np.array([groups, groups[first][number]])[:, n_groups[number] <= most_groups]
    return joined(np.arange(groups.max() + 1), links)[group_of_row]
