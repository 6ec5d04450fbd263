"""Fitting recipes on some rows of a counted corpus, and scoring other rows of it."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack
from threadpoolctl import ThreadpoolController

from .._base.arrays import Floats, Ints, Sparse
from .._data import Data, Rows
from .._data.copies import originals
from .._features.blocks import Block, BlockPlan
from .._features.corpus import Corpus
from .._features.counting import Countable, Counts
from .._features.tfidf import document_frequency
from .._learners.folds import Ties
from .._learners.learner import Examples
from .._learners.solvers import Solution, Solver
from .._model import Model
from .._taxonomy import Taxonomy
from .._text.group_names import GroupNames
from .recipes import Recipe


class _Counted(NamedTuple):
    """What is counted, and whether the names of groups are first taken out of the texts."""

    countable: Countable
    ignores_names: bool


@dataclass(frozen=True)
class Problem:
    """A labelled corpus, counted once for all folds and recipes."""

    counts: Mapping[_Counted, Counts]
    codes: Ints
    taxonomy: Taxonomy
    language: str
    ties: Ties
    group_names: GroupNames | None

    @classmethod
    def count(
        cls, data: Data, rows: Rows, recipes: Iterable[Recipe], *, grouped: bool
    ) -> "Problem":
        """Count what these recipes need. `grouped` keeps each group of rows in one inner fold."""
        corpora: dict[bool, Corpus] = {}
        counts = {}
        for counted in _needed_counts(recipes):
            countable, ignores_names = counted
            if ignores_names not in corpora:
                ignored = data.group_names if ignores_names else None
                corpora[ignores_names] = Corpus(rows.texts, data.language, ignored)
            counts[counted] = countable.count(corpora[ignores_names], data.lexicon)
        ties = Ties(originals(rows.texts), data.train.groups if grouped else None)
        return cls(counts, rows.codes, data.taxonomy, data.language, ties, data.group_names)

    def only_for(self, recipes: Iterable[Recipe]) -> "Problem":
        """Drop the counts that these recipes do not read, before sending it to a worker."""
        needed = {counted: self.counts[counted] for counted in _needed_counts(recipes)}
        return replace(self, counts=needed)


def _needed_counts(recipes: Iterable[Recipe]) -> list[_Counted]:
    """List what the recipes count, each thing once."""
    needed = [
        _Counted(plan.counted, recipe.ignores_names) for recipe in recipes for plan in recipe.blocks
    ]
    return list(dict.fromkeys(needed))


class Fit(NamedTuple):
    """A model and its scores on the held-out rows.

    A learner that cross-validates inside the training rows gives their scores as `out_of_fold`.
    """

    model: Model
    held_out: Floats
    out_of_fold: Floats | None


class _Weighed(NamedTuple):
    """A block that is fitted on the training rows, and what it makes of both sets of rows."""

    block: Block
    train_features: Sparse
    held_out_counts: Sparse


class Fold:
    """One division of a problem's rows, on which any number of recipes can be fitted.

    Vocabulary, IDF and weights are learned from the `train` rows alone. Recipes that have a block
    or a binary model in common share the work.
    """

    def __init__(self, problem: Problem, train: Ints, held_out: Ints) -> None:
        self._problem = problem
        self._train = train
        self._held_out = held_out
        self._weighed: dict[tuple[BlockPlan, bool, int], _Weighed] = {}
        self._solved: dict[Hashable, dict[tuple[Solver, bytes], Solution]] = {}

    def fit(self, recipe: Recipe, seed: int, n_jobs: int = 1) -> Fit:
        """Train one recipe, and score the held-out rows."""
        problem = self._problem
        used = self._unrepeated() if recipe.drops_repeats else np.arange(len(self._train))
        rows = self._train[used]
        parts = [self._weigh(plan, recipe.ignores_names, rows) for plan in recipe.blocks]
        blocks = tuple(part.block for part in parts)
        no_features = csr_matrix((len(rows), 0))
        features = hstack([no_features, *(part.train_features for part in parts)], format="csr")
        old_columns, new_columns = _put_commonest_first(features)

        same_features = (recipe.blocks, recipe.ignores_names, len(rows), seed)
        examples = Examples(
            features=features,
            codes=problem.codes[rows],
            taxonomy=problem.taxonomy,
            total_scales=_total_scales(blocks)[old_columns],
            ties=problem.ties[rows],
            solved=self._solved.setdefault(same_features, {}),
            n_jobs=n_jobs,
        )
        with fitting_alone():
            weights, scores_of_used = recipe.learner.fit(examples, seed)
        out_of_fold = None
        if scores_of_used is not None:
            out_of_fold = np.full((len(self._train), scores_of_used.shape[1]), np.nan)
            out_of_fold[used] = scores_of_used

        # Single precision halves the file; rounding now means that saving changes nothing.
        weights = replace(weights, matrix=weights.matrix[new_columns].astype(np.float32))
        ignored = problem.group_names if recipe.ignores_names else None
        model = Model(problem.taxonomy, problem.language, blocks, weights, ignored=ignored)
        held_out_counts = [part.held_out_counts for part in parts]
        return Fit(model, model.score_counts(held_out_counts, len(self._held_out)), out_of_fold)

    def _unrepeated(self) -> Ints:
        """Return the places, among the training rows, of the first row with each text.

        Copies that disagree on a label are votes, so all of those are kept.
        """
        codes = self._problem.codes[self._train]
        copies = self._problem.ties.copies[self._train]
        _, first_rows, text_of_row = np.unique(copies, return_index=True, return_inverse=True)
        differs_from_first = (codes != codes[first_rows[text_of_row]]).any(axis=1)
        is_disputed = np.isin(text_of_row, text_of_row[differs_from_first])
        return np.union1d(first_rows, np.flatnonzero(is_disputed))

    def _weigh(self, plan: BlockPlan, ignores_names: bool, rows: Ints) -> _Weighed:
        """Fit one block on these rows, unless an earlier recipe has done so."""
        # The rows are all the training rows or the unrepeated ones, so their number tells which.
        cache_key = plan, ignores_names, len(rows)
        if cache_key not in self._weighed:
            counts = self._problem.counts[_Counted(plan.counted, ignores_names)]
            training = replace(counts, matrix=counts.matrix[rows])
            block, columns = plan.fit(training)
            self._weighed[cache_key] = _Weighed(
                block,
                block.weigh(training.matrix[:, columns]),
                counts.matrix[self._held_out][:, columns],
            )
        return self._weighed[cache_key]


def _put_commonest_first(features: Sparse) -> tuple[Ints, Ints]:
    """Renumber the columns in place, so that the weights read most stay in the CPU's cache.

    Return the old number of each new column, and the new number of each old one.
    """
    old_columns = np.argsort(-document_frequency(features), kind="stable")
    new_columns = np.argsort(old_columns).astype(features.indices.dtype)
    features.indices = new_columns.take(features.indices)
    features.has_sorted_indices = False
    return old_columns, new_columns


def _total_scales(blocks: tuple[Block, ...]) -> Floats:
    """Return for each feature its block's scale if it is a total of hits, and otherwise 0."""
    scales = [block.scale if block.weighting == "totals" else 0.0 for block in blocks]
    return np.repeat(scales, [block.width for block in blocks])


_FITTING = threading.RLock()


@contextmanager
def fitting_alone() -> Iterator[None]:
    """Make a fit's result independent of what other threads of this process do.

    liblinear has one random generator for the whole process. More BLAS threads gain nothing
    here, and would make the last digits depend on --jobs.
    """
    with _FITTING, _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    """Return the handle that limits the threads of BLAS and OpenMP."""
    # It finds only the libraries that are loaded, and the solvers bring their own.
    import_module("sklearn.svm")
    return ThreadpoolController()
