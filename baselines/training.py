"""Fitting recipes: on one fold of a counted corpus, or on all its rows as a model to keep."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from . import __version__
from .basics.processes import map_in_processes
from .basics.types import Floats, Ints
from .features.corpus import Corpus
from .features.matrix import FittedBlock, weigh
from .features.ngrams import Countable, Counts
from .features.weighting import BlockPlan
from .hierarchy import Hierarchy
from .learners.folds import Ties, inner_folds
from .learners.learner import Effort, Examples
from .model.linear import Model
from .model.thresholds import summarise
from .recipes import Recipe
from .tables.dataset import Dataset
from .text.copies import bare_hashes, find_families
from .text.group_names import GroupNames
from .text.languages import get_language
from .text.rules import current_rules

_FITTING = threading.RLock()

# More first-level labels than this are mostly topics, of which none is harmless.
_MOST_CANDIDATES = 5
# A stray long row must not decide from which length on a text's totals are scaled back.
_USUAL_TEXTS = 0.99


class _Counted(NamedTuple):
    """What is counted, and whether the names of groups are first taken out of the texts."""

    countable: Countable
    ignores_names: bool


@dataclass(frozen=True)
class Problem:
    """A labelled corpus, counted once for all folds and recipes.

    `texts` and `ties` are those of the training rows, which come first. `lengths` holds
    those of all the texts as they are read, with the names of groups and without.
    """

    counts: Mapping[_Counted, Counts]
    lengths: Mapping[bool, Ints]
    codes: Ints
    hierarchy: Hierarchy
    language: str
    texts: Sequence[str]
    ties: Ties
    group_names: GroupNames | None

    @classmethod
    def count(
        cls, data: Dataset, recipes: Iterable[Recipe], *, has_folds: bool = True
    ) -> "Problem":
        """Count what these recipes need, in the training rows and the scored rows together.

        Without `has_folds`, nothing cross-validates, so the search for copies is spared.
        """
        rows = data.all_rows
        corpora: dict[bool, Corpus] = {}
        counts = {}
        for counted in _needed_counts(recipes):
            countable, ignores_names = counted
            if ignores_names not in corpora:
                ignored = data.group_names if ignores_names else None
                corpora[ignores_names] = Corpus(rows.texts, data.language, ignored)
            counts[counted] = countable.count(corpora[ignores_names], data.lexicon)
        ties = Ties.none(len(data.train))
        if has_folds:
            families = data.train.families
            ties = Ties(families.same_text, families.family, data.kept_groups)
        lengths = {ignores: corpus.lengths for ignores, corpus in corpora.items()}
        return cls(
            counts,
            lengths,
            rows.codes,
            data.hierarchy,
            data.language,
            data.train.texts,
            ties,
            data.group_names,
        )

    def ties_among(self, rows: Ints) -> Ties:
        """Find the families of some training rows afresh, since other texts must not join them."""
        if len(rows) == len(self.texts):
            return self.ties[rows]
        family = find_families([self.texts[row] for row in rows]).family
        return replace(self.ties[rows], family=family)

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
    effort: Effort


class Fold:
    """One division of a problem's rows, on which any number of recipes can be fitted.

    Vocabulary, IDF and weights are learned from the `train` rows alone. The features are large, so
    only the last recipe's are kept: recipes with the same blocks share them if fitted in a row.
    """

    def __init__(self, problem: Problem, train: Ints, held_out: Ints) -> None:
        self._problem = problem
        self._train = train
        self._held_out = held_out
        self._fitted_blocks: dict[tuple[BlockPlan, bool, int], FittedBlock] = {}
        self._examples: dict[object, tuple[Examples, Ints]] = {}

    def fit(self, recipe: Recipe, seed: int, n_jobs: int = 1) -> Fit:
        """Train one recipe, and score the held-out rows."""
        problem = self._problem
        used = self._unrepeated() if recipe.drops_repeats else np.arange(len(self._train))
        rows = self._train[used]
        parts = [self._fit_block(plan, recipe.ignores_names, rows) for plan in recipe.blocks]
        choice = (recipe.blocks, recipe.ignores_names, len(rows), seed)
        if choice not in self._examples:
            # Free the last features before making the next.
            self._examples.clear()
            matrix, places, total_scales = weigh(parts, rows)
            examples = Examples(
                matrix,
                problem.codes[rows],
                problem.hierarchy,
                total_scales,
                problem.ties[rows],
                seed,
                n_jobs,
            )
            self._examples[choice] = examples, places
        examples, places = self._examples[choice]
        if recipe.learner.is_costly:
            examples = replace(examples, ties=problem.ties_among(self._train)[used])
        with fitting_alone():
            weights, effort, scores_of_used = recipe.learner.fit(examples)
        out_of_fold = None
        if scores_of_used is not None:
            out_of_fold = np.full((len(self._train), scores_of_used.shape[1]), np.nan)
            out_of_fold[used] = scores_of_used

        # A recipe with no features reads no text.
        lengths = problem.lengths.get(recipe.ignores_names, np.zeros(len(problem.codes), np.int64))
        model = Model(
            problem.hierarchy,
            problem.language,
            tuple(part.block for part in parts),
            # Single precision halves the file; rounding now means that saving changes nothing.
            replace(weights, matrix=weights.matrix[places].astype(np.float32)),
            current_rules(get_language(problem.language)),
            ignored=problem.group_names if recipe.ignores_names else None,
            longest_text=int(np.quantile(lengths[rows], _USUAL_TEXTS, method="lower")),
        )
        held_out_counts = [part.counts_of(self._held_out) for part in parts]
        held_out = model.score_counts(held_out_counts, lengths[self._held_out])
        effort = effort._replace(n_repeats_dropped=len(self._train) - len(rows))
        return Fit(model, held_out, out_of_fold, effort)

    def _unrepeated(self) -> Ints:
        """Return the places, among the training rows, of the first row with each text.

        Copies that disagree on a label are votes, so all of those are kept.
        """
        codes = self._problem.codes[self._train]
        copies = self._problem.ties.same_text[self._train]
        _, first_rows, text_of_row = np.unique(copies, return_index=True, return_inverse=True)
        differs_from_first = (codes != codes[first_rows[text_of_row]]).any(axis=1)
        is_disputed = np.isin(text_of_row, text_of_row[differs_from_first])
        return np.union1d(first_rows, np.flatnonzero(is_disputed))

    def _fit_block(self, plan: BlockPlan, ignores_names: bool, rows: Ints) -> FittedBlock:
        """Learn one block's vocabulary and IDF from these rows, unless an earlier recipe has."""
        # The rows are all the training rows or the unrepeated ones, so their number tells which.
        cache_key = plan, ignores_names, len(rows)
        if cache_key not in self._fitted_blocks:
            counts = self._problem.counts[_Counted(plan.counted, ignores_names)]
            block, columns = plan.fit(counts, rows)
            self._fitted_blocks[cache_key] = FittedBlock(block, counts.matrix, columns)
        return self._fitted_blocks[cache_key]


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


def train(
    data: Dataset, recipe: Recipe, seed: int = 0, *, always_summarise: bool = True, n_jobs: int = 1
) -> Model:
    """Fit a recipe on all the training rows, and record in the model how it was made.

    The record sums up what each threshold gives on rows that were held out. `best` has such scores
    anyway. Any other recipe needs five more fits for them, which `always_summarise` asks for.
    """
    all_rows = np.arange(len(data.train))
    has_folds = always_summarise or recipe.learner.is_costly
    problem = Problem.count(replace(data, split="train"), [recipe], has_folds=has_folds)
    model, _, out_of_fold, _ = Fold(problem, all_rows, all_rows[:0]).fit(recipe, seed, n_jobs)
    if out_of_fold is None and always_summarise and len(all_rows) > 1:
        out_of_fold = _cross_validate(problem, recipe, seed, n_jobs)
    about: dict[str, Any] = {
        "written_by": f"offlang-baselines {__version__}",
        "recipe": recipe.name,
        "seed": int(seed) if isinstance(seed, Integral) else None,
        "rows": len(all_rows),
        "lexicon": {title: len(terms) for title, terms in data.lexicon.items()},
        "thresholds": None,
    }
    if out_of_fold is not None:
        about |= _threshold_summaries(model, out_of_fold, data.train.codes)
    rules = replace(data.reading.relabelling, used=set())
    mapped = set().union(*(rules.renamings(task.name, task.labels) for task in data.hierarchy))
    if mapped:
        about["mapped"] = ",".join(sorted(mapped))
    if data.is_users and data.reading.under:
        about["under"] = dict(data.reading.under)
    if data.title:
        dataset = None if data.is_users else data.name
        about |= {"source": data.title, "dataset": dataset, "sample": data.is_sample}
    return replace(model, about=about, training_hashes=np.unique(bare_hashes(data.train.texts)))


def _threshold_summaries(model: Model, out_of_fold: Floats, codes: Ints) -> dict[str, Any]:
    """Sum up the thresholds for the harmless label, or for each that --harmless may name later."""
    if model.harmless is not None:
        return {"thresholds": summarise(model, out_of_fold, codes)}
    labels = model.hierarchy.tasks[0].labels
    candidates = map(model.with_harmless, labels if len(labels) <= _MOST_CANDIDATES else ())
    return {"thresholds_if_harmless": [summarise(one, out_of_fold, codes) for one in candidates]}


def _cross_validate(problem: Problem, recipe: Recipe, seed: int, n_jobs: int) -> Floats:
    """Return rows by labels: each row's scores from a model that did not train on it."""
    out_of_fold = np.zeros((len(problem.codes), problem.hierarchy.n_labels))
    folds = inner_folds(problem.codes, seed, problem.ties)
    scores_by_fold = map_in_processes(
        partial(_held_out_scores, problem, recipe, seed), folds, n_jobs
    )
    for scores, (_, held_out) in zip(scores_by_fold, folds, strict=True):
        out_of_fold[held_out] = scores
    return out_of_fold


def _held_out_scores(
    problem: Problem, recipe: Recipe, seed: int, fold: tuple[Ints, Ints]
) -> Floats:
    return Fold(problem, *fold).fit(recipe, seed).held_out
