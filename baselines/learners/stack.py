"""The learner of `best`: SVMs for all tasks, combined per task and folded into one matrix.

1. For each label of each task, several SVMs are fitted on each inner fold (views.py).
2. Their scores on the held-out rows are the inputs of one combiner per task (combiner.py).
3. Offsets aim each combiner's decisions at macro-F1 (combiner.py too).
4. The SVMs are fitted once more, on every row, and the combiners are multiplied into them.

A *view* is one way of scaling the features for an SVM. *Inner folds* cross-validate within the
training rows. A *combiner* is a logistic regression on the SVMs' scores, and an *offset* is a
constant that is added to a label's score when the label is chosen.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from ..basics.processes import map_in_processes
from ..basics.types import Floats, Ints, Mask
from ..hierarchy import NONE, Hierarchy
from .combiner import choose_offsets, fit_combiner
from .folds import N_FOLDS, Folds, inner_folds
from .learner import FitRecord, Learned, Learner, TrainingRows
from .linear import UNSEEN, Weights, one_against_rest
from .solving import LARGE
from .views import Job, View, ViewFitter

# The combiner has few weights. Past this many out-of-fold scores, further folds only cost time.
_ENOUGH_ROWS = 25_000
_ENOUGH_PER_LABEL = 500
# Below this many, what is learned from them is noisy, and gives way by degrees to fixed values.
FEW_ROWS = 600
# With more SVMs in a view than this, fewer views on three folds do as well as the whole stack
# in a fraction of the time. That holds on small tables too.
MANY_LABELS = 16


class _TaskRows(NamedTuple):
    """What one task's SVMs learn from.

    `rows` marks the training rows, and `seen` holds the codes of the labels in them.
    `binary_models` lists the SVMs to fit in each view, as `one_against_rest` returns them.
    """

    rows: Mask
    seen: Ints
    binary_models: list[tuple[int, Floats]]


class _Svms(NamedTuple):
    """The weights of many SVMs, of shape (n_features, n_svms), and their intercepts.

    The SVMs are ordered by task, then by label, then by view.
    """

    slopes: Floats
    intercepts: Floats


@dataclass(frozen=True)
class Stack(Learner):
    """A learner that fits SVMs, and then learns from their out-of-fold scores how to mix them.

    With `share_levels`, a task's combiner also reads the scores of the other tasks' SVMs. With
    `stops_early`, a large table is scored on only as many inner folds as the combiner needs. With
    many labels, only the last `views_for_many_labels` views are fitted.
    """

    views: tuple[View, ...]
    share_levels: bool = True
    tune_offsets: bool = True
    n_folds: int = N_FOLDS
    stops_early: bool = True
    views_for_many_labels: int = 1
    cross_validates = True

    def fit(self, examples: TrainingRows) -> Learned:
        """Fit the SVMs on each fold and on every row, then learn to combine their scores."""
        codes, hierarchy = examples.codes, examples.hierarchy
        levels = [_task_rows(codes, hierarchy, level) for level in range(len(hierarchy))]
        return self._affordable(examples, levels)._fit(examples, levels)

    def _affordable(self, examples: TrainingRows, levels: list[_TaskRows]) -> "Stack":
        """Return this stack, or one with fewer views for many labels or very many rows."""
        svms_per_view = sum(len(level.binary_models) for level in levels)
        if svms_per_view > MANY_LABELS:
            return replace(self, views=self.views[-self.views_for_many_labels :], n_folds=3)
        if examples.features.nnz > LARGE:
            # Each fit is slower there, and with so many rows a third view adds little.
            return replace(self, views=self.views[-2:])
        return self

    def _fit(self, examples: TrainingRows, levels: list[_TaskRows]) -> Learned:
        all_folds = []
        if examples.fold_groups and any(level.binary_models for level in levels):
            all_folds = inner_folds(
                examples.codes, examples.seed, examples.fold_groups, self.n_folds
            )
        folds = _enough(all_folds, examples.codes) if self.stops_early else all_folds
        trainings = [*(train for train, _ in folds), np.arange(len(examples.codes))]
        fold_scores = []
        with closing(self._fit_svms(examples, levels, trainings)) as fitted:
            for _, held_out in folds:
                svms = next(fitted)
                fold_scores.append(examples.features[held_out] @ svms.slopes + svms.intercepts)
            (final_svms,) = fitted
        inputs, is_scored = _combiner_inputs(examples, folds, fold_scores)
        combiner = self._combine(examples, levels, inputs, is_scored)
        weights = _as_one_matrix(final_svms, combiner, examples.total_scales)
        n_scored = ((examples.codes != NONE) & is_scored[:, None]).sum(axis=0)
        small_tasks = tuple(compress(examples.hierarchy.names, n_scored < FEW_ROWS))
        is_in_parts = examples.features.nnz > LARGE
        effort = FitRecord(is_in_parts, self.views, len(all_folds), len(folds), small_tasks)
        return Learned(weights, effort, inputs @ combiner.matrix + combiner.intercepts)

    def _fit_svms(
        self, examples: TrainingRows, levels: list[_TaskRows], trainings: list[Ints]
    ) -> Generator[_Svms, None, None]:
        """Yield all the SVMs for each set of training rows in turn."""
        row_sets: list[Ints] = []
        jobs: list[Job] = []
        for train in trainings:
            for number, level in enumerate(levels):
                jobs += [Job(len(row_sets), number, label) for label, _ in level.binary_models]
                row_sets.append(train[level.rows[train]])
        fitter = ViewFitter(examples.features, examples.codes, row_sets, self.views, examples.seed)
        results = map_in_processes(fitter, jobs, examples.n_jobs)
        jobs_per_training = len(jobs) // len(trainings)
        for _ in trainings:
            # The empty arrays give the right shapes where there are no jobs.
            slopes: list[Floats] = [np.zeros((0, examples.features.shape[1]))]
            intercepts: list[Floats] = [np.zeros(0)]
            for job_slopes, job_intercepts in islice(results, jobs_per_training):
                slopes.append(job_slopes)
                intercepts.append(job_intercepts)
            yield _Svms(np.vstack(slopes).T, np.concatenate(intercepts))

    def _combine(
        self, examples: TrainingRows, levels: list[_TaskRows], inputs: Floats, is_scored: Mask
    ) -> Weights:
        """Fit each task's combiner and offsets, on the rows that `is_scored` marks.

        The result's matrix has a row for each column of `inputs`, and a column for each label.
        """
        codes, hierarchy = examples.codes, examples.hierarchy
        shares = _shares_of_binary_models(levels, hierarchy)
        is_total = np.arange(inputs.shape[1]) >= len(self.views) * len(shares)
        matrix = np.zeros((inputs.shape[1], hierarchy.n_labels))
        intercepts = np.full(hierarchy.n_labels, UNSEEN)
        offsets = np.zeros(hierarchy.n_labels)
        for level, columns in enumerate(hierarchy.columns):
            rows = (codes[:, level] != NONE) & is_scored
            if not rows.any():
                continue
            seen_codes, labels = np.unique(codes[rows, level], return_inverse=True)
            seen = columns.start + seen_codes
            patterns = self._patterns(shares, hierarchy, level, int(is_total.sum()))[:, :, seen]
            task_inputs = inputs[rows]
            if not self.share_levels:
                is_in_a_pattern = patterns.any(axis=(0, 2))
                task_inputs[:, ~(is_in_a_pattern | is_total)] = 0
            matrix[:, seen], intercepts[seen] = fit_combiner(task_inputs, labels, patterns)
            shrinkage = max(0.0, 1 - len(labels) / FEW_ROWS)
            if self.tune_offsets:
                scores = inputs[rows] @ matrix[:, seen] + intercepts[seen]
                offsets[seen] = choose_offsets(scores, labels, shrinkage)
            matrix[:, seen] += shrinkage * self._fallback_weights(patterns)
        return Weights(matrix, intercepts, offsets, probabilistic=True)

    def _patterns(self, shares: Floats, hierarchy: Hierarchy, level: int, n_totals: int) -> Floats:
        """Return one task's *patterns*: fixed guesses at its combiner's weights.

        The result has the shape (n_patterns, n_inputs, n_labels). For each view, one pattern gives
        every label its own SVM's score. If the task has a parent, another gives every label the
        score of the parent labels that allow it.

        `shares` comes from `_shares_of_binary_models`. The last `n_totals` inputs are totals of
        hits in word lists, which no pattern uses.
        """
        columns, parent = hierarchy.columns[level], hierarchy.parents[level]
        from_this_task = np.zeros_like(shares)
        from_this_task[:, columns] = shares[:, columns]
        sources = [from_this_task]
        if parent is not None:
            allowed = hierarchy.allowed[level][:-1]
            from_parent = np.zeros_like(shares)
            from_parent[:, columns] = shares[:, hierarchy.columns[parent]] @ allowed
            sources.append(from_parent)

        n_views, n_svms = len(self.views), len(self.views) * len(shares)
        patterns = []
        for source in sources:
            for view in range(n_views):
                pattern = np.zeros((n_svms + n_totals, hierarchy.n_labels))
                pattern[view:n_svms:n_views] = source / n_views
                patterns.append(pattern)
        return np.array(patterns)

    def _fallback_weights(self, patterns: Floats) -> Floats:
        """Return fixed weights to add to the combiner of a task that has few rows.

        Each view's SVMs get that view's `fallback` weight. The shape is (n_inputs, n_labels).
        """
        # The patterns go through the views once, or twice if the task has a parent.
        fallbacks = np.resize([view.fallback for view in self.views], len(patterns))
        return np.tensordot(len(self.views) * fallbacks, patterns, 1)


def _task_rows(codes: Ints, hierarchy: Hierarchy, level: int) -> _TaskRows:
    """Choose the rows that one task's SVMs learn from, and list the SVMs to fit.

    A row is left out if the task does not apply to it, or if its parent label allows only one label
    here. Learning from those would only repeat the parent task.
    """
    rows = (codes[:, level] != NONE) & ~hierarchy.is_forced(codes, level)
    seen = np.unique(codes[rows, level])
    return _TaskRows(rows, seen, one_against_rest(seen))


def _enough(folds: Folds, codes: Ints) -> Folds:
    """Return the first few folds, if they hold out enough rows of every label, or else all."""
    is_scored = np.zeros(len(codes), dtype=bool)
    for n_folds, (_, held_out) in enumerate(folds, start=1):
        is_scored[held_out] = True
        if is_scored.sum() >= _ENOUGH_ROWS and _rarest(codes, is_scored) >= _ENOUGH_PER_LABEL:
            return folds[:n_folds]
    return folds


def _rarest(codes: Ints, is_scored: Mask) -> int:
    """Count each label's scored rows, in every task, and return the smallest count."""
    scored_rows = []
    for task_codes in codes.T:
        for label in np.unique(task_codes[task_codes != NONE]):
            scored_rows.append(int((task_codes[is_scored] == label).sum()))
    return min(scored_rows)


def _combiner_inputs(
    examples: TrainingRows, folds: Folds, fold_scores: list[Floats]
) -> tuple[Floats, Mask]:
    """Return the combiner's inputs for each row, and a mask of the rows that some fold held out.

    The first columns hold each SVM's out-of-fold score, which is NaN if no fold held the row out.
    The last few hold the totals of hits in word lists. Those were scaled down for the SVMs, and are
    scaled back here, so that the combiner's penalty does not suppress them.
    """
    total_columns = np.flatnonzero(examples.total_scales)
    totals = examples.features[:, total_columns].toarray() / examples.total_scales[total_columns]
    n_svms = fold_scores[0].shape[1] if fold_scores else 0
    svm_scores = np.full((len(totals), n_svms), np.nan)
    for (_, held_out), scores in zip(folds, fold_scores, strict=True):
        svm_scores[held_out] = scores
    is_scored = ~np.isnan(svm_scores).any(axis=1)
    return np.hstack([svm_scores, totals]), is_scored


def _shares_of_binary_models(levels: list[_TaskRows], hierarchy: Hierarchy) -> Floats:
    """Return a matrix with a row for each binary model and a column for each label of any task.

    An entry is the multiple of the model's score that goes to the label. It is 1 for the model's
    own label, or -0.5 and 0.5 if the model decides between just two labels, and otherwise 0.
    """
    rows = []
    for level, columns in zip(levels, hierarchy.columns, strict=True):
        for _, shares in level.binary_models:
            row = np.zeros(hierarchy.n_labels)
            row[columns.start + level.seen] = shares
            rows.append(row)
    return np.array(rows).reshape(len(rows), hierarchy.n_labels)


def _as_one_matrix(svms: _Svms, combiner: Weights, total_scales: Floats) -> Weights:
    """Return one weight matrix that scores features as the SVMs and then the combiner would.

    Both steps are linear, so their matrices can be multiplied.
    """
    weights_of_svms, weights_of_totals = np.split(combiner.matrix, [len(svms.intercepts)])
    matrix = svms.slopes @ weights_of_svms
    total_columns = np.flatnonzero(total_scales)
    matrix[total_columns] += weights_of_totals / total_scales[total_columns, None]
    intercepts = combiner.intercepts + svms.intercepts @ weights_of_svms
    return replace(combiner, matrix=matrix, intercepts=intercepts)
