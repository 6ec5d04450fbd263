"""Fitting recipes on some rows of a counted corpus, and scoring other rows of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack
from threadpoolctl import ThreadpoolController

from .._base.arrays import Floats, Ints, Sparse
from .._data import Data, Rows
from .._features.blocks import Block, BlockPlan
from .._features.corpus import Corpus
from .._features.counting import Countable, Counts
from .._learners import Examples
from .._model import Model
from .._taxonomy import Taxonomy
from .recipes import Recipe


@dataclass(frozen=True)
class Problem:
    """A labelled corpus, counted once for all folds and recipes."""

    counts: Mapping[Countable, Counts]
    codes: Ints
    taxonomy: Taxonomy
    language: str

    @classmethod
    def count(cls, data: Data, rows: Rows, recipes: Iterable[Recipe]) -> "Problem":
        """Count what these recipes need, in these rows of the data."""
        corpus = Corpus(rows.texts, data.language)
        counts = {own: own.count(corpus, data.lexicon) for own in _countables(recipes)}
        return cls(counts, rows.codes, data.taxonomy, data.language)

    def only_for(self, recipes: Iterable[Recipe]) -> "Problem":
        """Drop the counts that these recipes do not read, before sending it to a worker."""
        return replace(self, counts={own: self.counts[own] for own in _countables(recipes)})


def _countables(recipes: Iterable[Recipe]) -> list[Countable]:
    return list(dict.fromkeys(plan.counted for recipe in recipes for plan in recipe.blocks))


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
        self._weighed: dict[BlockPlan, _Weighed] = {}

    def fit(self, recipe: Recipe, seed: int) -> Fit:
        """Train one recipe."""
        problem, parts = self._problem, [self._weigh(plan) for plan in recipe.blocks]
        blocks = tuple(part.block for part in parts)
        no_features = csr_matrix((len(self._train), 0))
        features = hstack([no_features, *(part.train_features for part in parts)], format="csr")

        scales = [block.scale * (block.weighting == "totals") for block in blocks]
        total_scales = np.repeat(scales, [block.width for block in blocks])
        examples = Examples(features, problem.codes[self._train], problem.taxonomy, total_scales)
        # More BLAS threads gain nothing here, and would make the last digits depend on --jobs.
        with _thread_pools().limit(limits=1):
            weights, out_of_fold = recipe.learner.fit(examples, seed)
        # Single precision halves the file; rounding now means that saving changes nothing.
        weights = replace(weights, matrix=weights.matrix.astype(np.float32))
        model = Model(problem.taxonomy, problem.language, blocks, weights)
        counts = [part.held_out_counts for part in parts]
        return Fit(model, model.score_counts(counts, len(self._held_out)), out_of_fold)

    def _weigh(self, plan: BlockPlan) -> _Weighed:
        if plan not in self._weighed:
            counts = self._problem.counts[plan.counted]
            training = replace(counts, matrix=counts.matrix[self._train])
            block, columns = plan.fit(training)
            self._weighed[plan] = _Weighed(
                block,
                block.weigh(training.matrix[:, columns]),
                counts.matrix[self._held_out][:, columns],
            )
        return self._weighed[plan]


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
