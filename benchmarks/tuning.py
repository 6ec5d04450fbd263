"""What the plain recipes would gain if C were chosen by inner folds, and not fixed.

python -m benchmarks.tuning [FOLDER]

It reads the training rows of the four datasets, and each CSV file in the folder, which has the
columns `text` and `label`. A third of each is held out, and three folds of the rest choose C for
each task. No test row is scored.
"""

import sys
from pathlib import Path

import numpy as np

from baselines import metrics
from baselines.basics.types import Floats, Ints
from baselines.benchmark.planning import Experiment, Plan
from baselines.datasets.loader import Loader
from baselines.hierarchy import NONE
from baselines.learners.folds import make_folds
from baselines.recipes import Recipe, get_recipe
from baselines.tables.dataset import Dataset
from baselines.training import CountedCorpus, FoldTrainer

from .measuring import show

RECIPES = ("word-svm", "word-lr", "char-svm", "char-lr", "wordchar-svm", "wordchar-lr")
# Multiples of the recipe's own C. That comes first, so that it wins a tie.
MULTIPLES = (1, 1 / 3, 3, 1 / 10, 10)


def _scores(corpus: CountedCorpus, recipes: list[Recipe], train: Ints, held_out: Ints) -> Floats:
    """Return macro-F1 on the held-out rows, as recipes by multiples by tasks."""
    fold, gold = FoldTrainer(corpus, train, held_out), corpus.training.codes[held_out]
    scores = np.zeros((len(recipes), len(MULTIPLES), len(corpus.training.hierarchy)))
    for place, multiple in np.ndindex(scores.shape[:2]):
        recipe = recipes[place]
        C = recipe.learner.solver.C * MULTIPLES[multiple]
        fit = fold.fit(recipe.with_regularisation(C), seed=0)
        for level, answers in enumerate(fit.model.independent(fit.held_out).T):
            applies = gold[:, level] != NONE
            figures = metrics.score(gold[applies, level], answers[applies])
            scores[place, multiple, level] = figures.macro_f1
    return scores


def gains(data: Dataset) -> Floats:
    """Return recipes by tasks: macro-F1 with the chosen C, less that with the fixed one."""
    experiment = Experiment(
        data, Plan(data.language, [get_recipe(name, data.language) for name in RECIPES])
    )
    recipes = experiment.plan.recipes
    corpus = CountedCorpus.count(experiment.training, recipes)
    train, held_out = make_folds(corpus.training.codes, 0, corpus.training.fold_groups, n_folds=3)[
        0
    ]
    inner_folds = make_folds(
        corpus.training.codes[train], 0, corpus.training.fold_groups_among(train), n_folds=3
    )
    inner = sum(_scores(corpus, recipes, train[fit], train[rest]) for fit, rest in inner_folds)
    outer = _scores(corpus, recipes, train, held_out)
    chosen = np.take_along_axis(outer, inner.argmax(axis=1, keepdims=True), axis=1)
    return chosen[:, 0] - outer[:, 0]


def _row(name: str, found: Floats) -> list[str]:
    figures = [*found.mean(axis=1), found.mean(), found.min(), found.max()]
    return [name, *(f"{figure:+.3f}" for figure in figures)]


def main(folders: list[str]) -> None:
    """Print the gains for each source, and over all their tasks."""
    corpora = [str(path) for folder in folders for path in sorted(Path(folder).glob("*.csv"))]
    found = {
        Path(source).stem: gains(Loader().read(source))
        for source in ("olid", "swsr", "edos", "cold", *corpora)
    }
    found["every task"] = np.hstack(list(found.values()))
    header = ("source", *RECIPES, "mean", "least", "most")
    show("Gain in macro-F1 from choosing C", header, [_row(*item) for item in found.items()])


if __name__ == "__main__":
    main(sys.argv[1:])
