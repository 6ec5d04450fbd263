"""Do the intervals cover 95% of the time, and does the paired test raise 5% false alarms?

Two recipes' cross-validated predictions stand for a population whose true scores are known,
and test sets are drawn from it.

python -m benchmarks.significance [one_run] [several_runs] [daggers]
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from baselines import metrics
from baselines.basics.types import Labels
from baselines.benchmark.planning import plan_experiment
from baselines.benchmark.running import train_systems
from baselines.benchmark.systems import System
from baselines.datasets.fetch import DataFolder
from baselines.datasets.loader import Loader
from baselines.metrics.significance import compare_runs, holm, interval_of_runs
from baselines.recipes import NAMES
from baselines.tables.dataset import Dataset

from .corpora import many_classes
from .measuring import run_parts, show

TRIALS = 1000
RECIPES = ("best", "wordchar-svm")
# Dataset, task and rows: each at the size of its real test set, then four with rare classes.
CASES = [
    ("olid", "a", 860),
    ("olid", "b", 240),
    ("olid", "c", 213),
    ("swsr", "binary", 8969),
    ("swsr", "category", 8969),
    ("edos", "c", 970),
    ("olid", "b", 50),
    ("swsr", "category", 500),
    ("edos", "c", 120),
    ("30 topics", "label", 200),
]
# Dataset, task, rows and number of runs.
CASES_OF_RUNS = [
    ("olid", "a", 860, 3),
    ("olid", "c", 213, 3),
    ("swsr", "binary", 8969, 2),
    ("swsr", "binary", 8969, 3),
    ("swsr", "binary", 8969, 5),
]
# The share of its answers that a run spoils is drawn from a normal distribution.
NOISE_MEAN = 0.15
NOISE_DEVIATION = 0.05
RATES = "score covered", "difference covered", "false alarms"


class Trial(NamedTuple):
    """What happened on one test set."""

    covers_score: bool
    covers_difference: bool
    is_false_alarm: bool


def _draw_test_set(population: Labels, size: int, random: np.random.Generator) -> Labels:
    """Draw examples with replacement, each with its gold label and both recipes' answers."""
    return population[:, random.integers(population.shape[1], size=size)]


def _equally_good(
    first: Labels, second: Labels, random: np.random.Generator
) -> tuple[Labels, Labels]:
    """Make two systems that are equally good, by dealing each row's two answers out at random."""
    swap = random.random(len(first)) < 0.5
    return np.where(swap, second, first), np.where(swap, first, second)


def _trial(population: Labels, size: int, truth: metrics.Comparison, seed: int) -> Trial:
    """Draw one test set, and check its intervals and its test against the true scores."""
    random = np.random.default_rng(seed)
    gold, first, second = _draw_test_set(population, size, random)
    low, high = metrics.interval(gold, first, seed=seed)
    paired = metrics.compare(gold, first, second, seed=seed)
    between_equals = metrics.compare(gold, *_equally_good(first, second, random), seed=seed)
    return Trial(
        covers_score=low <= truth.first <= high,
        covers_difference=paired.low <= truth.difference <= paired.high,
        is_false_alarm=between_equals.p_value < 0.05,
    )


def _noisy_runs(answers: Labels, n_runs: int, random: np.random.Generator) -> list[Labels]:
    """Imitate several runs of a system: in each, a random share of rows get another's answer."""
    runs = []
    for spoiled_share in random.normal(NOISE_MEAN, NOISE_DEVIATION, size=n_runs):
        is_spoiled = random.random(len(answers)) < spoiled_share
        runs.append(np.where(is_spoiled, random.permutation(answers), answers))
    return runs


def _trial_of_runs(
    population: Labels, size: int, n_runs: int, true_scores: tuple[float, float], seed: int
) -> Trial:
    """Draw one test set and several runs of the first system, and check as `_trial` does."""
    true_first, true_second = true_scores
    random = np.random.default_rng(seed)
    gold, first, second = _draw_test_set(population, size, random)
    runs = _noisy_runs(first, n_runs, random)
    low, high = interval_of_runs(gold, runs, "gold", seed)
    paired = compare_runs(gold, runs, [second], "gold", seed)
    equals = _equally_good(first, second, random)
    runs_of_equals = [_noisy_runs(answers, n_runs, random) for answers in equals]
    between_equals = compare_runs(gold, *runs_of_equals, "gold", seed)
    return Trial(
        covers_score=low <= true_first <= high,
        covers_difference=paired.low <= true_first - true_second <= paired.high,
        is_false_alarm=between_equals.p_value < 0.05,
    )


@cache
def _cross_validated(dataset: str, recipes: tuple[str, ...]) -> tuple[Dataset, dict[str, System]]:
    """Return a dataset, and the recipes' cross-validated predictions for it."""
    data = Loader().load(many_classes(30)[:6000] if dataset == "30 topics" else dataset, "cv")
    return data, train_systems([plan_experiment(DataFolder(), data, recipes)])[0]


def _population(dataset: str, task: str, recipes: tuple[str, ...] = RECIPES) -> Labels:
    """Return the gold labels and each recipe's answers, a row each, where the task applies."""
    data, systems = _cross_validated(dataset, recipes)
    gold = data.gold(task)
    answers = [systems[name].first_run((task, "independent")) for name in recipes]
    applies = np.not_equal(gold, None)
    return np.array([gold, *answers])[:, applies]


def _rates(trial: Callable[..., tuple[bool, ...]], *arguments: object) -> list[str]:
    """Repeat a trial with many seeds, and return how often each of its fields was true."""
    trials = Parallel(n_jobs=-1)(delayed(trial)(*arguments, seed) for seed in range(TRIALS))
    return [f"{rate:.1%}" for rate in np.mean(trials, axis=0)]


def one_run() -> None:
    """Print how often the intervals covered the truth, and the test raised a false alarm."""
    rows = []
    for dataset, task, size in CASES:
        population = _population(dataset, task)
        gold, first, second = population
        _, class_sizes = np.unique(gold, return_counts=True)
        rarest_share = class_sizes.min() / len(gold)
        rates = _rates(_trial, population, size, metrics.compare(gold, first, second))
        rows.append([f"{dataset} {task}", f"{size:,}", f"{rarest_share * size:.0f}", *rates])
    show(f"{TRIALS:,} test sets each", ["task", "rows", "of the rarest class", *RATES], rows)


def several_runs() -> None:
    """Print the same rates for the mean of several runs, drawn afresh for each test set."""
    rows = []
    for dataset, task, size, n_runs in CASES_OF_RUNS:
        population = _population(dataset, task)
        gold, first, second = population
        runs = _noisy_runs(first, TRIALS, np.random.default_rng(0))
        scores = [metrics.score(gold, run).macro_f1 for run in runs]
        true_scores = float(np.mean(scores)), metrics.score(gold, second).macro_f1
        rates = _rates(_trial_of_runs, population, size, n_runs, true_scores)
        rows.append([f"{dataset} {task}", f"{size:,}", n_runs, f"{np.std(scores):.3f}", *rates])
    show(f"{TRIALS:,} test sets each", ["task", "rows", "runs", "their deviation", *RATES], rows)


def _trial_of_equals(population: Labels, size: int, n_systems: int, seed: int) -> tuple[bool, bool]:
    """Say whether the first of some equally good systems loses its †, and whether any does."""
    random = np.random.default_rng(seed)
    gold, *answers = _draw_test_set(population, size, random)
    systems = list(random.permuted(answers, axis=0)[:n_systems])
    top = int(np.argmax([metrics.score(gold, system).macro_f1 for system in systems]))
    others = [number for number in range(n_systems) if number != top]
    p_values = [metrics.compare(gold, systems[n], systems[top], seed=seed).p_value for n in others]
    losers = [number for number, p in zip(others, holm(p_values), strict=True) if p < 0.05]
    return 0 in losers, bool(losers)


def daggers() -> None:
    """Print how often a system that is as good as any is neither the top one nor marked †."""
    rows = []
    for task, size, n_systems in (("a", 860, 3), ("a", 860, 8), ("c", 213, 8)):
        population = _population("olid", task, NAMES[2:10])
        rates = _rates(_trial_of_equals, population, size, n_systems)
        rows.append([f"olid {task}", size, n_systems, *rates])
    show(f"{TRIALS:,} test sets each", ["task", "rows", "systems", "a given one", "any"], rows)


if __name__ == "__main__":
    run_parts(one_run, several_runs, daggers)
