"""Training one model on all the rows given, to keep."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .. import __version__
from .._base.arrays import Floats, Ints
from .._data import Data
from .._data.fingerprints import fingerprints
from .._learners.folds import inner_folds
from .._learners.workers import map_in_processes
from .._model import Model
from .._model.thresholds import summarise
from .fitting import Fold, Problem
from .recipes import Recipe

# More first-level labels than this are mostly topics, of which none is harmless.
_MOST_CANDIDATES = 5


def train(
    data: Data, recipe: Recipe, seed: int = 0, *, always_summarise: bool = True, n_jobs: int = 1
) -> Model:
    """Fit a recipe on all the training rows, and record in the model how it was made.

    The record sums up what each threshold gives on rows that were held out. `best` has such scores
    anyway. Any other recipe needs five more fits for them, which `always_summarise` asks for.
    """
    all_rows = np.arange(len(data.train))
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    model, _, out_of_fold = Fold(problem, all_rows, held_out=all_rows[:0]).fit(recipe, seed, n_jobs)
    if out_of_fold is None and always_summarise and len(all_rows) > 1:
        out_of_fold = _cross_validate(problem, recipe, seed, n_jobs)
    about: dict[str, Any] = {
        "written_by": f"offlang-baselines {__version__}",
        "recipe": recipe.name,
        "seed": int(seed) if isinstance(seed, Integral) else None,
        "rows": len(all_rows),
        "fingerprints": fingerprints(data.train.texts),
        "lexicon": {title: len(terms) for title, terms in data.lexicon.items()},
        "thresholds": None,
    }
    if out_of_fold is not None:
        about |= _threshold_summaries(model, out_of_fold, data.train.codes)
    rules = replace(data.reading.relabelling, used=set())
    mapped = set().union(*(rules.renamings(task.name, task.labels) for task in data.taxonomy))
    if mapped:
        about["mapped"] = ",".join(sorted(mapped))
    if data.is_users and data.reading.under:
        about["under"] = dict(data.reading.under)
    if data.title:
        dataset = None if data.is_users else data.name
        about |= {"source": data.title, "dataset": dataset, "sample": data.is_sample}
    return replace(model, about=about)


def _threshold_summaries(model: Model, out_of_fold: Floats, codes: Ints) -> dict[str, Any]:
    """Sum up the thresholds for the harmless label, or for each that --harmless may name later."""
    if model.harmless is not None:
        return {"thresholds": summarise(model, out_of_fold, codes)}
    labels = model.taxonomy.tasks[0].labels
    candidates = map(model.with_harmless, labels if len(labels) <= _MOST_CANDIDATES else ())
    return {"thresholds_if_harmless": [summarise(one, out_of_fold, codes) for one in candidates]}


def _cross_validate(problem: Problem, recipe: Recipe, seed: int, n_jobs: int) -> Floats:
    """Return rows by labels: each row's scores from a model that did not train on it."""
    out_of_fold = np.zeros((len(problem.codes), problem.taxonomy.n_labels))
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
