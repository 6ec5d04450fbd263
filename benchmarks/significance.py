"""Do the intervals cover 95% of the time, and does the paired test raise 5% false alarms?

Two recipes' cross-validated predictions stand for a population whose true scores are known,
and test sets are drawn from it.

python -m benchmarks.significance [one_run] [several_runs]
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from joblib import Parallel, delayed

from baselines import metrics
from baselines._base.arrays import Labels
from baselines._data.loader import Loader
from baselines._evaluation.benchmark import run_experiments
from baselines._evaluation.systems import Outcome
from baselines._training.experiment import plan
from baselines.metrics._runs import compare_runs, interval_of_runs

from .measuring import run_parts, show

TRIALS = 1000
RECIPES = ("best", "wordchar-svm")
# Each task at the size of its real test set; last, two that are far too small.
CASES = [
    ("olid", "a", 860),
    ("olid", "b", 240),
    ("olid", "c", 213),
    ("swsr", "binary", 8969),
    ("swsr", "category", 8969),
    ("edos", "c", 970),
    ("olid", "b", 50),
    ("swsr", "category", 500),
]
CASES_OF_RUNS = [
    ("olid", "a", 860, 3),
    ("olid", "c", 213, 3),
    *(("swsr", "binary", 8969, n_runs) for n_runs in (2, 3, 5)),
]
# The mean and the deviation of the share of its answers that a run spoils.
NOISE = 0.15, 0.05
RATES = "score covered", "difference covered", "false alarms"


def _equals(first: Labels, second: Labels, random: np.random.Generator) -> tuple[Labels, Labels]:
    """Dealing each row's two answers out at random makes two systems that are equally good."""
    swap = random.random(len(first)) < 0.5
    return np.where(swap, second, first), np.where(swap, first, second)


def _trial(population: Labels, size: int, truth: metrics.Comparison, seed: int) -> list[bool]:
    random = np.random.default_rng(seed)
    gold, first, second = population[:, random.integers(population.shape[1], size=size)]
    low, high = metrics.interval(gold, first, seed=seed)
    paired = metrics.compare(gold, first, second, seed=seed)
    return [
        low <= truth.first <= high,
        paired.low <= truth.difference <= paired.high,
        metrics.compare(gold, *_equals(first, second, random), seed=seed).p_value < 0.05,
    ]


def _noisy_runs(answers: Labels, n_runs: int, random: np.random.Generator) -> list[Labels]:
    """Each run gives its own share of the rows another row's answer."""
    return [
        np.where(random.random(len(answers)) < share, random.permutation(answers), answers)
        for share in random.normal(*NOISE, size=n_runs)
    ]


def _trial_of_runs(
    population: Labels, size: int, n_runs: int, truth: tuple[float, float], seed: int
) -> list[bool]:
    random = np.random.default_rng(seed)
    gold, first, second = population[:, random.integers(population.shape[1], size=size)]
    runs = _noisy_runs(first, n_runs, random)
    low, high = interval_of_runs(gold, runs, "gold", seed)
    paired = compare_runs(gold, runs, [second], "gold", seed)
    equals = (_noisy_runs(own, n_runs, random) for own in _equals(first, second, random))
    return [
        low <= truth[0] <= high,
        paired.low <= truth[0] - truth[1] <= paired.high,
        compare_runs(gold, *equals, "gold", seed).p_value < 0.05,
    ]


@cache
def _outcome(dataset: str) -> Outcome:
    loader = Loader()
    return run_experiments([plan(loader, loader.load(dataset), RECIPES)], "cv")[0]


def _population(dataset: str, task: str) -> Labels:
    """Return gold and the two recipes' answers."""
    (gold, first), (_, second) = (
        _outcome(dataset).labels(recipe, (task, "independent")) for recipe in RECIPES
    )
    return np.array([gold, first, second])[:, np.not_equal(gold, None)]


def _rates(trial: Callable[..., list[bool]], *arguments: object) -> list[str]:
    trials = Parallel(-1)(delayed(trial)(*arguments, seed) for seed in range(TRIALS))
    return [f"{rate:.1%}" for rate in np.mean(trials, axis=0)]


def one_run() -> None:
    """Print how often each claim held."""
    rows = []
    for dataset, task, size in CASES:
        population = _population(dataset, task)
        rarest = np.unique(population[0], return_counts=True)[1].min() / population.shape[1]
        rates = _rates(_trial, population, size, metrics.compare(*population))
        rows.append([f"{dataset} {task}", f"{size:,}", f"{rarest * size:.0f}", *rates])
    show(f"{TRIALS:,} test sets each", ["task", "rows", "of the rarest class", *RATES], rows)


def several_runs() -> None:
    """The same for the mean of runs that are drawn afresh for each test set."""
    rows = []
    for dataset, task, size, n_runs in CASES_OF_RUNS:
        gold, first, second = population = _population(dataset, task)
        runs = _noisy_runs(first, TRIALS, np.random.default_rng(0))
        scores = [metrics.score(gold, run).macro_f1 for run in runs]
        truth = float(np.mean(scores)), metrics.score(gold, second).macro_f1
        rates = _rates(_trial_of_runs, population, size, n_runs, truth)
        rows.append([f"{dataset} {task}", f"{size:,}", n_runs, f"{np.std(scores):.3f}", *rates])
    show(f"{TRIALS:,} test sets each", ["task", "rows", "runs", "their deviation", *RATES], rows)


if __name__ == "__main__":
    run_parts(one_run, several_runs)
