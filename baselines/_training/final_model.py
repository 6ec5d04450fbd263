"""Training one model on all the rows given, to keep."""

from dataclasses import replace

import numpy as np

from .. import __version__
from .._data import Data
from .._learners.folds import make_folds
from .._model import Model
from .._model.thresholds import summarise
from .._taxonomy import Taxonomy
from .._taxonomy.harmless import guess_harmless
from .fitting import Fold, Problem
from .recipes import Recipe


def train(data: Data, recipe: Recipe, seed: int = 0, *, always_summarise: bool = True) -> Model:
    """Fit a recipe. A plain one needs five more fits for its threshold summary."""
    codes, rows = data.train.codes, np.arange(len(data.train))
    problem = Problem.count(_with_harmless(data), data.train, [recipe])
    model, _, out_of_fold = Fold(problem, rows, rows[:0]).fit(recipe, seed)
    if out_of_fold is None and always_summarise and len(rows) > 1:
        out_of_fold = np.zeros((len(rows), data.taxonomy.n_labels))
        for training, held_out in make_folds(codes, seed):
            out_of_fold[held_out] = Fold(problem, training, held_out).fit(recipe, seed).held_out
    about = {
        "written_by": f"offlang-baselines {__version__}",
        "recipe": recipe.name,
        "seed": seed,
        "rows": len(rows),
        "lexicon": {title: len(terms) for title, terms in data.lexicon.items()},
        "thresholds": None if out_of_fold is None else summarise(model, out_of_fold, codes),
    }
    if data.title:
        dataset = None if data.is_users else data.name
        about |= {"source": data.title, "dataset": dataset, "sample": data.is_sample}
    return replace(model, about=about)


def _with_harmless(data: Data) -> Data:
    first, *below = data.taxonomy
    if first.harmless is None:
        first = replace(first, harmless=guess_harmless(data.taxonomy, data.train.codes[:, 0]))
    return replace(data, taxonomy=Taxonomy(first, *below))
