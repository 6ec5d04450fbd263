"""Do the intervals cover 95% of the time, and does the paired test raise 5% false alarms?

Two recipes' cross-validated predictions stand for a population whose true scores are known,
and test sets are drawn from it.

python -m benchmarks.significance
"""

import numpy as np
from joblib import Parallel, delayed

from baselines import metrics
from baselines._base.arrays import Labels
from baselines._data.loader import Loader
from baselines._evaluation.benchmark import run_experiments
from baselines._training.experiment import plan

from .measuring import show

TRIALS = 1000
RECIPES = ("best", "wordchar-svm")
# Each task at the size of its real test set; last, a test set far too small.
CASES = {
    "olid": [("a", 860), ("b", 240), ("c", 213), ("b", 50)],
    "swsr": [("binary", 8969), ("category", 8969), ("category", 500)],
    "edos": [("c", 970)],
}


def _trial(population: Labels, size: int, truth: metrics.Comparison, seed: int) -> list[bool]:
    random = np.random.default_rng(seed)
    gold, first, second = population[:, random.integers(population.shape[1], size=size)]
    low, high = metrics.interval(gold, first, seed=seed)
    paired = metrics.compare(gold, first, second, seed=seed)
    # Dealing each row's two answers out at random makes two systems that are equally good.
    swap = random.random(size) < 0.5
    equals = np.where(swap, second, first), np.where(swap, first, second)
    return [
        low <= truth.first <= high,
        paired.low <= truth.difference <= paired.high,
        metrics.compare(gold, *equals, seed=seed).p_value < 0.05,
    ]


def simulate() -> None:
    """Print how often each claim held."""
    loader, rows = Loader(), []
    for dataset, cases in CASES.items():
        (outcome,) = run_experiments([plan(loader, loader.load(dataset), RECIPES)], "cv")
        for task, size in cases:
            (gold, first), (_, second) = (
                outcome.labels(recipe, (task, "independent")) for recipe in RECIPES
            )
            population = np.array([gold, first, second])[:, np.not_equal(gold, None)]
            truth = metrics.compare(*population)
            trials = Parallel(-1)(
                delayed(_trial)(population, size, truth, seed) for seed in range(TRIALS)
            )
            rarest = np.unique(population[0], return_counts=True)[1].min() / population.shape[1]
            rates = (f"{rate:.1%}" for rate in np.mean(trials, axis=0))
            rows.append([f"{dataset} {task}", f"{size:,}", f"{rarest * size:.0f}", *rates])
    header = ["task", "rows", "of the rarest class", "score covered", "difference covered"]
    show(f"{TRIALS:,} test sets each", [*header, "false alarms"], rows)


if __name__ == "__main__":
    simulate()
