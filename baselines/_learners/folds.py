"""Seeded folds, stratified on the joint label."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from .._base.arrays import Ints, Labels
from .._base.errors import InputError

N_FOLDS = 5


def make_folds(codes: Ints, seed: int, groups: Labels | None = None) -> list[tuple[Ints, Ints]]:
    """Return (training rows, held-out rows) pairs; fewer than five only for fewer rows."""
    n_folds = min(N_FOLDS, len(codes) if groups is None else len(set(groups)))
    if n_folds < 2:
        raise InputError(f"cross-validation needs two {'rows' if groups is None else 'groups'}")
    strata = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
    if np.bincount(strata).max() < n_folds:
        strata[:] = 0
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        folds = splitter(n_folds, shuffle=True, random_state=seed).split(codes, strata, groups)
        return [(train, held_out) for train, held_out in folds if len(held_out)]
