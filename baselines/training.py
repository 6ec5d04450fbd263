"""Training: texts, labels and a lexicon go in, and a model comes out.

`train` fits a recipe on all the rows. To cross-validate, count the texts once with
`CountedCorpus.count`, and fit each fold with a `FoldTrainer`.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib import import_module
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from . import __version__
from .basics.processes import map_in_processes
from .basics.types import Floats, Ints, Labels, Lexicon
from .features.corpus import Corpus
from .features.matrix import FittedBlock, weigh
from .features.ngrams import Countable, Counts
from .features.weighting import BlockPlan, usual_length
from .hierarchy import Hierarchy
from .learners.folds import FoldGroups, inner_folds
from .learners.learner import FitRecord, TrainingRows
from .model.linear import Model
from .model.thresholds import summarise
from .recipes import Recipe
from .text.copies import Families, bare_hashes, find_families
from .text.group_names import GroupNames
from .text.languages import get_language
from .text.rules import current_rules

_FITTING = threading.RLock()

# With more first-level labels than this, the labels are probably topics, and none is harmless.
_MOST_CANDIDATES = 5


class _Counted(NamedTuple):
    """What is counted, and whether the names of groups are first taken out of the texts."""

    countable: Countable
    ignores_names: bool


@dataclass(frozen=True)
class TrainingSet:
    """Texts and their labels, with the word lists that recipes read.

    - `codes` holds the label codes, of shape (texts, tasks).
    - `groups` holds each row's group, such as its thread. A group stays in one fold.
    - `families` says which rows are copies of each other. Copies stay in one fold too. If it is
      None, the copies are found when they are needed.
    """

    texts: Sequence[str]
    codes: Ints
    hierarchy: Hierarchy
    language: str
    lexicon: Lexicon = field(default_factory=dict)
    group_names: GroupNames | None = None
    groups: Labels | None = None
    families: Families | None = None

    @cached_property
    def fold_groups(self) -> FoldGroups:
        """Which rows must share a fold."""
        families = self.families or find_families(self.texts)
        return FoldGroups(families.same_text, families.family, self.groups)

    def fold_groups_among(self, rows: Ints) -> FoldGroups:
        """Return `fold_groups` for a subset of the rows.

        Copies are searched for again within the subset, so that a row outside it cannot link two
        rows inside it.
        """
        if len(rows) == len(self.texts):
            return self.fold_groups[rows]
        family = find_families([self.texts[row] for row in rows]).family
        return replace(self.fold_groups[rows], family=family)


@dataclass(frozen=True)
class CountedCorpus:
    """The feature counts of the training and unseen texts, made once for all folds and recipes.

    `lengths[False]` holds each text's length, and `lengths[True]` its length after the names of
    identity groups are removed.
    """

    training: TrainingSet
    counts: Mapping[_Counted, Counts]
    lengths: Mapping[bool, Ints]

    @classmethod
    def count(
        cls, training: TrainingSet, recipes: Sequence[Recipe], unseen: Sequence[str] = ()
    ) -> "CountedCorpus":
        """Count what these recipes need, in the training texts and in the `unseen` ones."""
        texts = [*training.texts, *unseen]
        corpora = {
            ignores: Corpus(texts, training.language, training.group_names if ignores else None)
            for ignores in {recipe.ignores_names for recipe in recipes}
        }
        counts = {
            needed: needed.countable.count(corpora[needed.ignores_names], training.lexicon)
            for needed in _needed_counts(recipes)
        }
        return cls(training, counts, {key: corpus.lengths for key, corpus in corpora.items()})

    def only_for(self, recipes: Iterable[Recipe]) -> "CountedCorpus":
        """Return a copy with only the counts that these recipes need, to send to a worker."""
        return replace(self, counts={key: self.counts[key] for key in _needed_counts(recipes)})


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
    effort: FitRecord


class FoldTrainer:
    """One split into training and held-out rows, on which any number of recipes can be fitted.

    Vocabulary, IDF and weights are learned from the `train` rows alone. A feature matrix is large,
    so only the latest is cached. Consecutive recipes with the same blocks reuse it.
    """

    def __init__(self, corpus: CountedCorpus, train: Ints, held_out: Ints) -> None:
        self._corpus = corpus
        self._train = train
        self._held_out = held_out
        self._fitted_blocks: dict[tuple[BlockPlan, bool, int], FittedBlock] = {}
        self._examples: dict[object, tuple[TrainingRows, Ints]] = {}

    def fit(self, recipe: Recipe, seed: int, n_jobs: int = 1) -> Fit:
        """Train one recipe, and score the held-out rows."""
        training = self._corpus.training
        used = self._unrepeated() if recipe.drops_repeats else np.arange(len(self._train))
        rows = self._train[used]
        parts = [self._fit_block(plan, recipe.ignores_names, rows) for plan in recipe.blocks]
        choice = (recipe.blocks, recipe.ignores_names, len(rows), seed)
        if choice not in self._examples:
            # Free the last features before making the next.
            self._examples.clear()
            matrix, places, total_scales = weigh(parts, rows)
            examples = TrainingRows(
                matrix, training.codes[rows], training.hierarchy, total_scales, seed, n_jobs
            )
            self._examples[choice] = examples, places
        examples, places = self._examples[choice]
        if recipe.learner.cross_validates:
            examples = replace(examples, fold_groups=training.fold_groups_among(self._train)[used])
        with fitting_alone():
            weights, effort, scores_of_used = recipe.learner.fit(examples)
        out_of_fold = None
        if scores_of_used is not None:
            out_of_fold = np.full((len(self._train), scores_of_used.shape[1]), np.nan)
            out_of_fold[used] = scores_of_used

        lengths = self._corpus.lengths[recipe.ignores_names]
        model = Model(
            training.hierarchy,
            training.language,
            tuple(part.block for part in parts),
            # Single precision halves the file; rounding now means that saving changes nothing.
            replace(weights, matrix=weights.matrix[places].astype(np.float32)),
            current_rules(get_language(training.language)),
            ignored=training.group_names if recipe.ignores_names else None,
            longest_text=usual_length(lengths[rows]),
        )
        held_out_counts = [part.counts_of(self._held_out) for part in parts]
        held_out = model.score_counts(held_out_counts, lengths[self._held_out])
        effort = effort._replace(n_repeats_dropped=len(self._train) - len(rows))
        return Fit(model, held_out, out_of_fold, effort)

    def _unrepeated(self) -> Ints:
        """Return the positions, among the training rows, of the first row with each text.

        If the copies of a text disagree on a label, they are all kept, like annotators' votes.
        """
        codes = self._corpus.training.codes[self._train]
        copies = self._corpus.training.fold_groups.same_text[self._train]
        _, first_rows, text_of_row = np.unique(copies, return_index=True, return_inverse=True)
        differs_from_first = (codes != codes[first_rows[text_of_row]]).any(axis=1)
        is_disputed = np.isin(text_of_row, text_of_row[differs_from_first])
        return np.union1d(first_rows, np.flatnonzero(is_disputed))

    def _fit_block(self, plan: BlockPlan, ignores_names: bool, rows: Ints) -> FittedBlock:
        """Learn one block's vocabulary and IDF from these rows, unless an earlier recipe has.

        A block is one set of features, such as word n-grams. `plan` says what it counts.
        """
        # `rows` is either all the training rows or the deduplicated ones. Its length tells which.
        cache_key = plan, ignores_names, len(rows)
        if cache_key not in self._fitted_blocks:
            counts = self._corpus.counts[_Counted(plan.counted, ignores_names)]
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
    training: TrainingSet,
    recipe: Recipe,
    seed: int = 0,
    *,
    always_summarise: bool = True,
    n_jobs: int = 1,
) -> Model:
    """Fit a recipe on all the rows, and record in the model how it was made.

    The record includes each threshold's precision and recall, which need out-of-fold scores. `best`
    produces such scores while it trains. Any other recipe needs five extra fits, which are made
    only if `always_summarise` is True.
    """
    all_rows = np.arange(len(training.texts))
    corpus = CountedCorpus.count(training, [recipe])
    model, _, out_of_fold, _ = FoldTrainer(corpus, all_rows, all_rows[:0]).fit(recipe, seed, n_jobs)
    if out_of_fold is None and always_summarise and len(all_rows) > 1:
        out_of_fold = cross_validate(corpus, recipe, seed, all_rows, n_jobs)
    about: dict[str, Any] = {
        "written_by": f"offlang-baselines {__version__}",
        "recipe": recipe.name,
        "seed": int(seed) if isinstance(seed, Integral) else None,
        "rows": len(all_rows),
        "lexicon": {title: len(terms) for title, terms in training.lexicon.items()},
        "thresholds": None,
    }
    if out_of_fold is not None:
        about |= _threshold_summaries(model, out_of_fold, training.codes)
    return replace(model, about=about, training_hashes=np.unique(bare_hashes(training.texts)))


def _threshold_summaries(model: Model, out_of_fold: Floats, codes: Ints) -> dict[str, Any]:
    """Return each threshold's out-of-fold figures, to be stored in the model.

    If the harmless label is unknown, return the figures for each label that --harmless may name
    later.
    """
    if model.harmless is not None:
        return {"thresholds": summarise(model, out_of_fold, codes)}
    labels = model.hierarchy.tasks[0].labels
    candidates = map(model.with_harmless, labels if len(labels) <= _MOST_CANDIDATES else ())
    return {"thresholds_if_harmless": [summarise(one, out_of_fold, codes) for one in candidates]}


def cross_validate(
    corpus: CountedCorpus, recipe: Recipe, seed: int, rows: Ints, n_jobs: int = 1
) -> Floats:
    """Return out-of-fold scores, with a row for each of `rows` and a column for each label."""
    training = corpus.training
    folds = inner_folds(training.codes[rows], seed, training.fold_groups[rows])
    jobs = [(rows[train], rows[held_out]) for train, held_out in folds]
    by_fold = map_in_processes(partial(_held_out_scores, corpus, recipe, seed), jobs, n_jobs)
    order = np.argsort(np.concatenate([held_out for _, held_out in folds]))
    return np.vstack(list(by_fold))[order]


def _held_out_scores(
    corpus: CountedCorpus, recipe: Recipe, seed: int, fold: tuple[Ints, Ints]
) -> Floats:
    return FoldTrainer(corpus, *fold).fit(recipe, seed).held_out
