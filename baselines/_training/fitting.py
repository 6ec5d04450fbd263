"""Fitting recipes on some rows of a counted corpus, and scoring other rows of it."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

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

# What is counted, and whether in texts without the names of groups.
_Counted: TypeAlias = tuple[Countable, bool]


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
        """Count what these recipes need. `grouped` says that inner folds honour the groups."""
        needed = _needed(recipes)
        corpora = {
            is_blind: Corpus(rows.texts, data.language, data.group_names if is_blind else None)
            for is_blind in {is_blind for _, is_blind in needed}
        }
        counts = {(own, blind): own.count(corpora[blind], data.lexicon) for own, blind in needed}
        ties = Ties(originals(rows.texts), data.train.groups if grouped else None)
        return cls(counts, rows.codes, data.taxonomy, data.language, ties, data.group_names)

    def only_for(self, recipes: Iterable[Recipe]) -> "Problem":
        """Drop the counts that these recipes do not read, before sending it to a worker."""
        return replace(self, counts={own: self.counts[own] for own in _needed(recipes)})


def _needed(recipes: Iterable[Recipe]) -> list[_Counted]:
    return list(
        dict.fromkeys((plan.counted, own.ignores_names) for own in recipes for plan in own.blocks)
    )


class Fit(NamedTuple):
    """A model with its scores on the held-out rows and, if stacked, out of fold."""

    model: Model
    held_out: Floats
    out_of_fold: Floats | None


class _Weighed(NamedTuple):
    block: Block
    train_features: Sparse
    held_out_counts: Sparse


class Fold:
    """Learns vocabulary, IDF and weights from the `train` rows alone. Recipes share its blocks."""

    def __init__(self, problem: Problem, train: Ints, held_out: Ints) -> None:
        self._problem, self._train, self._held_out = problem, train, held_out
        self._weighed: dict[tuple[BlockPlan, bool, int], _Weighed] = {}
        self._solved: dict[Hashable, dict[tuple[Solver, bytes], Solution]] = {}

    def fit(self, recipe: Recipe, seed: int, n_jobs: int = 1) -> Fit:
        """Train one recipe."""
        problem = self._problem
        used = self._unrepeated() if recipe.drops_repeats else np.arange(len(self._train))
        rows = self._train[used]
        parts = [self._weigh(plan, recipe.ignores_names, rows) for plan in recipe.blocks]
        blocks = tuple(part.block for part in parts)
        no_features = csr_matrix((len(rows), 0))
        features = hstack([no_features, *(part.train_features for part in parts)], format="csr")

        # With the commonest first, the weights that a solver reads most stay in the CPU's cache.
        order = np.argsort(-document_frequency(features), kind="stable")
        places = np.argsort(order).astype(features.indices.dtype)
        features.indices, features.has_sorted_indices = places.take(features.indices), False

        scales = [block.scale * (block.weighting == "totals") for block in blocks]
        total_scales = np.repeat(scales, [block.width for block in blocks])
        examples = Examples(
            features,
            problem.codes[rows],
            problem.taxonomy,
            total_scales[order],
            problem.ties[rows],
            self._solved.setdefault((recipe.blocks, recipe.ignores_names, len(rows), seed), {}),
            n_jobs,
        )
        with fitting_alone():
            weights, of_used = recipe.learner.fit(examples, seed)
        out_of_fold = None
        if of_used is not None:
            out_of_fold = np.full((len(self._train), of_used.shape[1]), np.nan)
            out_of_fold[used] = of_used
        # Single precision halves the file; rounding now means that saving changes nothing.
        weights = replace(weights, matrix=weights.matrix[places].astype(np.float32))
        ignored = problem.group_names if recipe.ignores_names else None
        model = Model(problem.taxonomy, problem.language, blocks, weights, ignored=ignored)
        counts = [part.held_out_counts for part in parts]
        return Fit(model, model.score_counts(counts, len(self._held_out)), out_of_fold)

    def _unrepeated(self) -> Ints:
        """Keep each text once, unless its copies disagree: then they are votes, and all count."""
        codes, copies = self._problem.codes[self._train], self._problem.ties.copies[self._train]
        _, firsts, texts = np.unique(copies, return_index=True, return_inverse=True)
        disputed = texts[(codes != codes[firsts[texts]]).any(axis=1)]
        return np.union1d(firsts, np.flatnonzero(np.isin(texts, disputed)))

    def _weigh(self, plan: BlockPlan, is_blind: bool, rows: Ints) -> _Weighed:
        known_as = plan, is_blind, len(rows)
        if known_as not in self._weighed:
            counts = self._problem.counts[plan.counted, is_blind]
            training = replace(counts, matrix=counts.matrix[rows])
            block, columns = plan.fit(training)
            self._weighed[known_as] = _Weighed(
                block,
                block.weigh(training.matrix[:, columns]),
                counts.matrix[self._held_out][:, columns],
            )
        return self._weighed[known_as]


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
def _thread_pools() -> Any:
    # It finds only the libraries that are loaded, and the solvers bring their own.
    import_module("sklearn.svm")
    return ThreadpoolController()
