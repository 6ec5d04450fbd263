"""`best` without a lexicon against `wordchar-svm`, on small draws of each dataset's training rows.

python -m benchmarks.learning_curve
"""

import numpy as np

from baselines import metrics
from baselines._data.datasets import DATASETS
from baselines._data.loader import Loader
from baselines._taxonomy import NONE
from baselines._training.fitting import Fold, Problem
from baselines._training.recipes import get_recipe

from .measuring import show

SIZES, SEEDS, SCORED = (50, 100, 300, 1000), range(10), 3000
RECIPES = ("best", "wordchar-svm")


def _curve(dataset: str) -> np.ndarray:
    """Return sizes by recipes by (first level, mean of the levels), averaged over the seeds."""
    data = Loader().load(dataset)
    recipes = [get_recipe(name, data.language) for name in RECIPES]
    problem = Problem.count(data, data.train, recipes, grouped=False)
    scores = np.zeros((len(SIZES), len(recipes), 2))
    for seed in SEEDS:
        order = np.random.RandomState(seed).permutation(len(data.train))
        gold = data.train.codes[order[-SCORED:]]
        for size, of_size in zip(SIZES, scores, strict=True):
            for recipe, own in zip(recipes, of_size, strict=True):
                model, held_out, _ = Fold(problem, order[:size], order[-SCORED:]).fit(recipe, seed)
                levels = [
                    metrics.score(truth[truth != NONE], said[truth != NONE]).macro_f1
                    for truth, said in zip(gold.T, model.independent(held_out).T, strict=True)
                ]
                own += levels[0], np.mean(levels)
    return scores / len(SEEDS)


if __name__ == "__main__":
    means = np.mean([_curve(name) for name in DATASETS], axis=0)
    header = [f"{name}, {part}" for part in ("first level", "all levels") for name in RECIPES]
    rows = [
        [size, *(f"{x:.3f}" for x in own.T.ravel())] for size, own in zip(SIZES, means, strict=True)
    ]
    show("Macro-F1, averaged over the datasets and seeds", ["training rows", *header], rows)
