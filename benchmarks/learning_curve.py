"""`best` without a lexicon against `wordchar-svm`, on small draws of each dataset's training rows.

python -m benchmarks.learning_curve
"""

import numpy as np

from baselines import metrics
from baselines.basics.types import Floats, Ints
from baselines.benchmark.planning import Experiment, Plan
from baselines.datasets.known import DATASETS
from baselines.datasets.loader import Loader
from baselines.hierarchy import NONE
from baselines.recipes import get_recipe
from baselines.training import CountedCorpus, FoldTrainer

from .measuring import show

TRAINING_SIZES = (50, 100, 300, 1000)
SCORED_ROWS = 3000
SEEDS = range(10)
RECIPES = ("best", "wordchar-svm")
MEASURES = ("first level", "all levels")


def _measure(gold: Ints, predicted: Ints) -> tuple[float, float]:
    """Return the first level's macro-F1 and the mean of all levels', from rows-by-levels codes."""
    level_scores = []
    for gold_codes, predicted_codes in zip(gold.T, predicted.T, strict=True):
        applies = gold_codes != NONE
        level_scores.append(metrics.score(gold_codes[applies], predicted_codes[applies]).macro_f1)
    return level_scores[0], float(np.mean(level_scores))


def _curve(dataset: str) -> Floats:
    """Return an array of training sizes by measures by recipes, averaged over the seeds."""
    data = Loader().read(dataset)
    recipes = [get_recipe(name, data.language) for name in RECIPES]
    corpus = CountedCorpus.count(Experiment(data, Plan(data.language, recipes)).training, recipes)
    totals = np.zeros((len(TRAINING_SIZES), len(MEASURES), len(recipes)))
    for seed in SEEDS:
        shuffled = np.random.RandomState(seed).permutation(len(data.train))
        scored_rows = shuffled[-SCORED_ROWS:]
        gold = data.train.codes[scored_rows]
        for size_index, size in enumerate(TRAINING_SIZES):
            for recipe_index, recipe in enumerate(recipes):
                fit = FoldTrainer(corpus, shuffled[:size], scored_rows).fit(recipe, seed)
                predicted = fit.model.independent(fit.held_out)
                totals[size_index, :, recipe_index] += _measure(gold, predicted)
    return totals / len(SEEDS)


def print_curve() -> None:
    """Print a row for each training size."""
    means = np.mean([_curve(dataset) for dataset in DATASETS], axis=0)
    header = [f"{recipe}, {measure}" for measure in MEASURES for recipe in RECIPES]
    rows = []
    for size, scores in zip(TRAINING_SIZES, means, strict=True):
        rows.append([size, *(f"{score:.3f}" for score in scores.ravel())])
    show("Macro-F1, averaged over the datasets and seeds", ["training rows", *header], rows)


if __name__ == "__main__":
    print_curve()
