"""Training one model on all the rows given, to keep."""

from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np

from .. import __version__
from .._base.arrays import Floats, Ints
from .._data import Data
from .._data.copies import fingerprints
from .._learners.folds import inner_folds
from .._learners.workers import each
from .._model import Model
from .._model.thresholds import summarise
from .fitting import Fold, Problem
from .recipes import Recipe


def train(
    data: Data, recipe: Recipe, seed: int = 0, *, always_summarise: bool = True, n_jobs: int = 1
) -> Model:
    """Fit a recipe. A plain one needs five more fits for its threshold summary."""
    codes, rows = data.train.codes, np.arange(len(data.train))
    problem = Problem.count(data, data.train, [recipe], grouped=data.is_users)
    model, _, out_of_fold = Fold(problem, rows, rows[:0]).fit(recipe, seed, n_jobs)
    if out_of_fold is None and always_summarise and len(rows) > 1:
        out_of_fold = np.zeros((len(rows), data.taxonomy.n_labels))
        folds = inner_folds(codes, seed, problem.ties)
        scores = each(partial(_held_out_scores, problem, recipe, seed), folds, n_jobs)
        for own, (_, held_out) in zip(scores, folds, strict=True):
            out_of_fold[held_out] = own
    about = {
        "written_by": f"offlang-baselines {__version__}",
        "recipe": recipe.name,
        "seed": int(seed) if isinstance(seed, Integral) else None,
        "rows": len(rows),
        "fingerprints": fingerprints(data.train.texts),
        "lexicon": {title: len(terms) for title, terms in data.lexicon.items()},
        "thresholds": None if out_of_fold is None else summarise(model, out_of_fold, codes),
    }
    if data.title:
        dataset = None if data.is_users else data.name
        about |= {"source": data.title, "dataset": dataset, "sample": data.is_sample}
    return replace(model, about=about)


def _held_out_scores(
    problem: Problem, recipe: Recipe, seed: int, fold: tuple[Ints, Ints]
) -> Floats:
    return Fold(problem, *fold).fit(recipe, seed).held_out
