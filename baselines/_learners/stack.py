"""The learner of `best`: SVMs for all tasks, combined per task and folded into one matrix."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from .._base.arrays import Floats, Ints, Mask
from .._taxonomy import NONE, Taxonomy
from .combiner import fit_combiner
from .folds import N_FOLDS, Folds, inner_folds
from .learner import Examples, Learned, Learner
from .offsets import choose_offsets
from .plain import contrasts
from .views import Job, View, Viewer
from .weights import UNSEEN, Weights
from .workers import each

# The combiner has few weights. Past this many out-of-fold scores, further folds only cost time.
_ENOUGH_ROWS = 25_000
_ENOUGH_PER_LABEL = 500
# Below this many, what is learned from them is noisy, and gives way by degrees to fixed values.
_FEW_ROWS = 600
# With this many SVMs a view, and rows in them all, the last view and three folds do as well.
_MANY_LABELS = 16
_MANY_FITTED_ROWS = 200_000


class _Level(NamedTuple):
    """The rows that one task's SVMs learn from, and the labels that they separate."""

    rows: Mask
    seen: Ints


@dataclass(frozen=True)
class Stack(Learner):
    """Out-of-fold SVM scores feed a calibrated combiner; offsets then aim it at macro-F1."""

    views: tuple[View, ...]
    share_levels: bool = True
    tune_offsets: bool = True
    n_folds: int = N_FOLDS
    stops_early: bool = True
    is_costly = True

    def describe(self) -> str:
        """Say what it is, for a paper's methods."""
        views = "; ".join(
            f"C = {view.C:g}" + " on features scaled by naive Bayes ratios" * bool(view.nb_power)
            for view in self.views
        )
        return (
            f"class-balanced linear SVMs ({views}), whose out-of-fold scores for all tasks a "
            "multinomial logistic regression combines, with class offsets chosen out of fold for "
            f"macro-F1 (on a large table of over {_MANY_LABELS} labels, the last SVM alone)"
        )

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Fit the SVMs on each fold and on every row, then learn to combine their scores."""
        codes, taxonomy = examples.codes, examples.taxonomy
        levels = [_contested(codes, taxonomy, level) for level in range(len(taxonomy))]
        sizes = [int(own.rows.sum()) for own in levels for _ in contrasts(own.seen)]
        if len(sizes) > _MANY_LABELS and sum(sizes) > _MANY_FITTED_ROWS and len(self.views) > 1:
            return replace(self, views=self.views[-1:], n_folds=3).fit(examples, seed)
        folds = inner_folds(codes, seed, examples.ties, self.n_folds) if sizes else []
        folds = _enough(folds, codes) if self.stops_early else folds
        everything = np.arange(len(codes))
        svms = self._fit_svms(examples, levels, [*(train for train, _ in folds), everything], seed)
        with closing(svms):
            scores = [
                examples.features[rows] @ slopes + biases
                for (_, rows), (slopes, biases) in zip(folds, svms, strict=False)
            ]
            (last,) = svms
        inputs, is_scored = _combiner_inputs(examples, folds, scores)
        combiner = self._combine(examples, levels, inputs, is_scored)
        weights = _as_one_matrix(*last, combiner, examples.total_scales)
        return Learned(weights, inputs @ combiner.matrix + combiner.intercepts)

    def _fit_svms(
        self, examples: Examples, levels: list[_Level], trainings: list[Ints], seed: int
    ) -> Generator[tuple[Floats, Floats], None, None]:
        """Yield for each set of rows features by SVMs, and intercepts; a label's views adjoin."""
        features, codes = examples.features, examples.codes
        rows = [train[level.rows[train]] for train in trainings for level in levels]
        jobs = [
            Job(at, at % len(levels), label)
            for at in range(len(rows))
            for label, _ in contrasts(levels[at % len(levels)].seen)
        ]
        fits = each(Viewer(features, codes, rows, self.views, seed), jobs, examples.n_jobs)
        for _ in trainings:
            slopes: list[Floats] = [np.zeros((0, features.shape[1]))]
            biases: list[Floats] = [np.zeros(0)]
            for slope, bias in islice(fits, len(jobs) // len(trainings)):
                slopes.append(slope)
                biases.append(bias)
            yield np.vstack(slopes).T, np.concatenate(biases)

    def _combine(
        self, examples: Examples, levels: list[_Level], inputs: Floats, is_scored: Mask
    ) -> Weights:
        """Fit each task's combiner and offsets. The matrix is inputs by labels."""
        codes, taxonomy = examples.codes, examples.taxonomy
        own_scores = _own_scores(levels, taxonomy)
        is_direct = np.arange(inputs.shape[1]) >= len(self.views) * len(own_scores)
        mix = np.zeros((inputs.shape[1], taxonomy.n_labels))
        intercepts = np.full(taxonomy.n_labels, UNSEEN)
        offsets = np.zeros(taxonomy.n_labels)
        for level, columns in enumerate(taxonomy.columns):
            rows = (codes[:, level] != NONE) & is_scored
            seen, labels = np.unique(codes[rows, level], return_inverse=True)
            if not len(seen):
                continue
            seen += columns.start
            patterns = self._patterns(own_scores, taxonomy, level, int(is_direct.sum()))[:, :, seen]
            heard = self.share_levels | patterns.any(axis=(0, 2)) | is_direct
            mix[:, seen], intercepts[seen] = fit_combiner(inputs[rows] * heard, labels, patterns)
            doubt = max(0.0, 1 - len(labels) / _FEW_ROWS)
            if self.tune_offsets:
                scores = inputs[rows] @ mix[:, seen] + intercepts[seen]
                offsets[seen] = choose_offsets(scores, labels, doubt)
            fallbacks = len(self.views) * np.resize(
                [view.fallback for view in self.views], len(patterns)
            )
            mix[:, seen] += doubt * np.tensordot(fallbacks, patterns, 1)
        return Weights(mix, intercepts, offsets, probabilistic=True)

    def _patterns(
        self, own_scores: Floats, taxonomy: Taxonomy, level: int, n_direct: int
    ) -> Floats:
        """Per view: each label's own score, then that of the parent labels that allow it."""
        columns, parent = taxonomy.columns[level], taxonomy.parents[level]
        own = np.zeros_like(own_scores)
        own[:, columns] = own_scores[:, columns]
        shapes = [own]
        if parent is not None:
            allowed = taxonomy.allowed[level][:-1]
            inherited = np.zeros_like(own_scores)
            inherited[:, columns] = own_scores[:, taxonomy.columns[parent]] @ allowed
            shapes.append(inherited)
        views = np.eye(len(self.views))[:, :, None]
        patterns = [np.kron(shape, view) / len(views) for shape in shapes for view in views]
        return np.pad(patterns, [(0, 0), (0, n_direct), (0, 0)])


def _as_one_matrix(slopes: Floats, biases: Floats, combiner: Weights, scales: Floats) -> Weights:
    """Multiply the combiner into the SVMs: a linear model of linear scores is linear."""
    of_svms, of_totals = np.split(combiner.matrix, [len(biases)])
    matrix, direct = slopes @ of_svms, np.flatnonzero(scales)
    matrix[direct] += of_totals / scales[direct, None]
    return replace(combiner, matrix=matrix, intercepts=combiner.intercepts + biases @ of_svms)


def _enough(folds: Folds, codes: Ints) -> Folds:
    """Return the inner folds, up to the one with which every label has enough scores."""
    scored = np.zeros(len(codes), dtype=bool)
    for done, (_, held_out) in enumerate(folds, start=1):
        scored[held_out] = True
        if scored.sum() >= _ENOUGH_ROWS and all(
            (own[scored] == label).sum() >= _ENOUGH_PER_LABEL
            for own in codes.T
            for label in np.unique(own[own != NONE])
        ):
            return folds[:done]
    return folds


def _combiner_inputs(examples: Examples, folds: Folds, scores: list[Floats]) -> tuple[Floats, Mask]:
    """Return each SVM's out-of-fold score, then the few totals, unscaled and so unshrunk.

    The mask marks the rows that have scores; the others hold NaN.
    """
    direct = np.flatnonzero(examples.total_scales)
    totals = examples.features[:, direct].toarray() / examples.total_scales[direct]
    of_svms = np.full((len(totals), scores[0].shape[1] if scores else 0), np.nan)
    for (_, held_out), own in zip(folds, scores, strict=True):
        of_svms[held_out] = own
    return np.hstack([of_svms, totals]), ~np.isnan(of_svms).any(axis=1)


def _contested(codes: Ints, taxonomy: Taxonomy, level: int) -> _Level:
    """Keep the rows whose parent leaves a choice: the rest would only repeat the parent task."""
    rows = (codes[:, level] != NONE) & (taxonomy.choices(codes, level).sum(axis=1) != 1)
    return _Level(rows, np.unique(codes[rows, level]))


def _own_scores(levels: list[_Level], taxonomy: Taxonomy) -> Floats:
    """Return contrasts by labels: how much each contrast speaks for each label."""
    rows = []
    for (_, seen), columns in zip(levels, taxonomy.columns, strict=True):
        for _, shares in contrasts(seen):
            rows.append(np.zeros(taxonomy.n_labels))
            rows[-1][columns.start + seen] = shares
    return np.array(rows).reshape(len(rows), taxonomy.n_labels)
