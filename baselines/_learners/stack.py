"""The learner of `best`: SVMs for all tasks, combined per task and folded into one matrix."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from baselines._learners.folds import inner_folds

from .._base.arrays import Floats, Ints, Mask, Sparse
from .._features.tfidf import document_frequency
from .._taxonomy import NONE, Taxonomy
from . import Examples, Learned, Learner
from .combiner import fit_combiner
from .offsets import choose_offsets
from .plain import contrasts
from .solvers import Solver
from .weights import UNSEEN, Weights

# The combiner has few weights. Past this many out-of-fold scores, further folds only cost time.
_ENOUGH_ROWS = 25_000
_ENOUGH_PER_LABEL = 500


@dataclass(frozen=True)
class View:
    """A balanced SVM on features times their naive Bayes log-count ratio to `nb_power`."""

    C: float
    nb_power: float = 0.0

    def separate(self, features: Sparse, positive: Mask, seed: int) -> tuple[Floats, float]:
        """Return weights for the unscaled features, and an intercept."""
        svm = Solver("svm", self.C)
        if not self.nb_power:
            return svm.separate(features, positive, seed)
        inside = 1 + document_frequency(features[positive])
        outside = 2 + document_frequency(features) - inside
        ratio = np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))) ** self.nb_power
        scaled = (features.data * ratio.take(features.indices), features.indices, features.indptr)
        slope, intercept = svm.separate(csr_matrix(scaled, shape=features.shape), positive, seed)
        return slope * ratio, intercept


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
            "macro-F1"
        )

    def fit(self, examples: Examples, seed: int) -> Learned:
        """Score out of fold, learn to combine those scores, then fit the SVMs on every row."""
        codes, taxonomy = examples.codes, examples.taxonomy
        levels = [_contested(codes, taxonomy, level) for level in range(len(taxonomy))]
        inputs, is_scored = self._score_out_of_fold(examples, levels, seed)
        combiner = self._combine(examples, levels, inputs, is_scored)
        slopes, biases = self._fit_svms(examples, levels, np.arange(len(codes)), seed)
        weights = _as_one_matrix(slopes, biases, combiner, examples.total_scales)
        return Learned(weights, inputs @ combiner.matrix + combiner.intercepts)

    def _score_out_of_fold(
        self, examples: Examples, levels: list[_Level], seed: int
    ) -> tuple[Floats, Mask]:
        """Return the combiner's inputs, NaN in folds that were not needed, and the other rows.

        The inputs are each SVM's score, then the few totals, unscaled and so unshrunk.
        """
        features, codes = examples.features, examples.codes
        direct = np.flatnonzero(examples.total_scales)
        n_svms = len(self.views) * sum(len(contrasts(level.seen)) for level in levels)
        inputs = np.zeros((len(codes), n_svms + len(direct)))
        inputs[:, n_svms:] = features[:, direct].toarray() / examples.total_scales[direct]
        is_scored = np.full(len(codes), not n_svms)
        for train, held_out in inner_folds(codes, seed, examples.ties) if n_svms else []:
            slopes, biases = self._fit_svms(examples, levels, train, seed)
            inputs[held_out, :n_svms] = features[held_out] @ slopes + biases
            is_scored[held_out] = True
            if _has_enough(codes, is_scored):
                break
        inputs[~is_scored] = np.nan
        return inputs, is_scored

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
            if self.tune_offsets:
                scores = inputs[rows] @ mix[:, seen] + intercepts[seen]
                offsets[seen] = choose_offsets(scores, labels)
        return Weights(mix, intercepts, offsets, probabilistic=True)

    def _fit_svms(
        self, examples: Examples, levels: list[_Level], train: Ints, seed: int
    ) -> tuple[Floats, Floats]:
        """Return features by SVMs, and their intercepts; the views of one contrast adjoin."""
        features, codes = examples.features, examples.codes
        fits = []
        for level, (contested, seen) in enumerate(levels):
            rows = train[contested[train]]
            part = features if len(rows) == len(codes) else features[rows]
            fits += [
                view.separate(part, codes[rows, level] == label, seed)
                for label, _ in contrasts(seen)
                for view in self.views
            ]
        slopes = np.array([slope for slope, _ in fits]).reshape(len(fits), features.shape[1])
        return slopes.T, np.array([bias for _, bias in fits])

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


def _has_enough(codes: Ints, scored: Mask) -> bool:
    return bool(scored.sum() >= _ENOUGH_ROWS) and all(
        (own[scored] == label).sum() >= _ENOUGH_PER_LABEL
        for own in codes.T
        for label in np.unique(own[own != NONE])
    )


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
