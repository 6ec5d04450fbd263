"""Seeded folds, stratified on the joint label, that keep copies and groups together."""

import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import coo_matrix

from .._base.arrays import Ints, Labels
from .._base.errors import InputError

N_FOLDS = 5
# Pairs of training rows and held-out rows.
Folds: TypeAlias = list[tuple[Ints, Ints]]


@dataclass(frozen=True)
class Ties:
    """What binds rows together: a number that is equal for copies of a text, and their group."""

    copies: Ints
    groups: Labels | None = None

    def __getitem__(self, rows: Ints) -> "Ties":
        return Ties(self.copies[rows], None if self.groups is None else self.groups[rows])


def make_folds(codes: Ints, seed: int, ties: Ties | None = None, n_folds: int = N_FOLDS) -> Folds:
    """Return `n_folds` folds, or fewer if fewer rows can be parted."""
    ties = ties or Ties(np.arange(len(codes)))
    _, firsts, texts = np.unique(ties.copies, return_index=True, return_inverse=True)
    if ties.groups is not None:
        return _stratified(codes, seed, n_folds, _linked(ties.groups, texts))
    # Each text is dealt once, and its copies follow it.
    is_held_out = (
        np.isin(texts, held_out) for _, held_out in _stratified(codes[firsts], seed, n_folds)
    )
    return [(np.flatnonzero(~own), np.flatnonzero(own)) for own in is_held_out]


def inner_folds(codes: Ints, seed: int, ties: Ties, n_folds: int = N_FOLDS) -> Folds:
    """Return folds even for rows that are all one group, or all one text."""
    for own in (ties, Ties(ties.copies)):
        with suppress(InputError):
            return make_folds(codes, seed, own, n_folds)
    return make_folds(codes, seed, None, n_folds)


def _stratified(codes: Ints, seed: int, n_folds: int, groups: Any = None) -> Folds:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    n_folds = min(n_folds, len(codes) if groups is None else len(set(groups)))
    if n_folds < 2:
        needed = "rows with different texts" if groups is None else "groups that share no text"
        raise InputError(f"cross-validation needs two {needed}")
    strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    if np.bincount(strata).max() < n_folds:
        strata[:] = 0
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(n_folds, shuffle=True, random_state=seed).split(codes, strata, groups)
        return [(train, held_out) for train, held_out in folds if len(held_out)]


def _linked(groups: Labels, texts: Ints) -> Ints:
    """Number the groups in their sorted order, as one wherever they share a text."""
    # Imported here, since it brings scipy.linalg, which predicting can start without.
    from scipy.sparse.csgraph import connected_components

    own = np.unique(groups, return_inverse=True)[1]
    first_holder = own[np.unique(texts, return_index=True)[1]][texts]
    links = coo_matrix((np.ones(len(own)), (own, first_holder)), shape=2 * (own.max() + 1,))
    return np.asarray(connected_components(links, directed=False)[1][own])
