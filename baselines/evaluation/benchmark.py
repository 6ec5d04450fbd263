"""Split, fit and predict: every recipe on every fold of every source, in parallel."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from ..basics.errors import InputError, counted
from ..basics.notes import note
from ..basics.processes import available_bytes, progress_bar
from ..basics.types import Ints
from ..hierarchy import Column, Hierarchy
from ..learners.folds import Folds, Ties, make_folds
from ..learners.solving import LARGE
from ..model.explanation import top_features
from ..recipes import Recipe
from ..tables.dataset import CROSS_VALIDATED, Dataset, Rows
from ..training import Fold, Problem
from .estimators import Estimator
from .experiment import Experiment
from .systems import Outcome, System, Workings

# Measured on English and Chinese posts, and rounded up. An entry is a non-zero feature.
_BYTES_PER_PROCESS = 300_000_000
_ENTRIES_PER_CHARACTER = 2.5
_BYTES_PER_ENTRY = 55
_BYTES_PER_ENTRY_IN_PARTS = 28


def outer_folds(data: Dataset, split: str, seed: int) -> Folds:
    """Return pairs of training rows and scored rows, as positions in `data.all_rows(split)`.

    A test set gives one pair. Cross-validation keeps a family of copies in one fold, except in a
    known dataset, whose standard folds take no notice of them.
    """
    rows = data.train
    if split not in CROSS_VALIDATED:
        scored = len(rows) + np.arange(len(data.scored_rows(split)))
        return [(np.arange(len(rows)), scored)]
    groups = rows.groups if split == "grouped-cv" else None
    if not data.is_users:
        return make_folds(rows.codes, seed, Ties.none(len(rows), groups))
    return make_folds(rows.codes, seed, Ties(rows.families.same_text, rows.families.family, groups))


def fold_numbers(data: Dataset, split: str, seed: int) -> Ints:
    """Return the fold, from 0, in which each training row is held out."""
    if data.split(split) not in CROSS_VALIDATED:
        raise InputError(f"the split {split} has no folds; choose from cv, grouped-cv")
    numbers = np.zeros(len(data.train), dtype=np.int64)
    for number, (_, held_out) in enumerate(outer_folds(data, split, seed)):
        numbers[held_out] = number
    return numbers


def affordable_jobs(n_jobs: int, experiments: Sequence[Experiment]) -> int:
    """Return `n_jobs`, but fewer than the cores if it is -1 and memory is too short for them all.

    A number that the user chose is kept, and so is any number for a cluster.
    """
    backend, _ = get_active_backend()
    if n_jobs != -1 or not isinstance(backend, LokyBackend):
        return n_jobs
    cores = effective_n_jobs(n_jobs)
    needed = max(map(_bytes_per_job, experiments), default=_BYTES_PER_PROCESS)
    available = available_bytes()
    affordable = max(1, available // needed)
    if affordable >= cores:
        return n_jobs
    note(
        f"using {affordable} of {counted(cores, 'core')}: each process may need "
        f"{needed / 1e9:.1f} GB of memory, and {available / 1e9:.1f} GB is available; "
        "--jobs overrides this"
    )
    return affordable


def _bytes_per_job(experiment: Experiment) -> int:
    """Estimate the most memory that a process needs to fit this experiment's recipes once."""
    entries = _ENTRIES_PER_CHARACTER * sum(map(len, experiment.data.train.texts))
    for_features = _BYTES_PER_ENTRY * entries
    is_in_parts = all(recipe.learner.fits_in_parts for recipe in experiment.recipes)
    if entries > LARGE and is_in_parts and not experiment.estimators:
        # A task or a fold with fewer rows may still be fitted whole.
        for_features = max(_BYTES_PER_ENTRY_IN_PARTS * entries, _BYTES_PER_ENTRY * LARGE)
    return int(_BYTES_PER_PROCESS + for_features)


class _Job(NamedTuple):
    """What one worker does at a time: some recipes, or a user's estimator, on one fold.

    `experiment` and `fold` are positions in their lists. Recipes in one job share their features.
    """

    experiment: int
    seed: int
    fold: int
    train: Ints
    held_out: Ints
    systems: Sequence[Recipe] | Estimator


class _Answers(NamedTuple):
    """One system's label codes for one fold's held-out rows, under both ways of scoring."""

    rows: Ints
    independent: Ints
    cascade: Ints
    workings: Workings | None


# One system's answers, by seed and fold.
_AnswersByFold: TypeAlias = dict[tuple[int, int], _Answers]


def run_experiments(
    experiments: Sequence[Experiment],
    split: str | None = None,
    *,
    seeds: Sequence[int] = (0,),
    n_jobs: int = -1,
) -> list[Outcome]:
    """Run once for each seed, on each source's standard split or on the one named."""
    if len(seeds) > 1:
        _warn_of_fixed_seeds(experiments)
    splits = [experiment.data.split(split) for experiment in experiments]
    jobs = _list_jobs(experiments, splits, seeds)
    n_jobs = affordable_jobs(n_jobs, experiments)
    # For each experiment, by the system's name.
    answers: list[dict[str, _AnswersByFold]] = [defaultdict(dict) for _ in experiments]
    with (
        progress_bar("training", "job", len(jobs)) as progress,
        Parallel(n_jobs, return_as="generator", batch_size=1) as parallel,
    ):
        problems = list(parallel(map(delayed(_count), experiments, splits)))
        calls = (_delayed_fit(job, experiments, splits, problems) for job in jobs)
        for answers_by_name, job in zip(parallel(calls), jobs, strict=True):
            for name, fold_answers in answers_by_name.items():
                answers[job.experiment][name][job.seed, job.fold] = fold_answers
            progress.update()
    return [
        _outcome(experiment, splits[number], seeds, answers[number])
        for number, experiment in enumerate(experiments)
    ]


def _warn_of_fixed_seeds(experiments: Sequence[Experiment]) -> None:
    """Warn once of each user's estimator that the seeds cannot vary."""
    by_name = {
        estimator.name: estimator
        for experiment in experiments
        for estimator in experiment.estimators
    }
    for estimator in by_name.values():
        estimator.warn_if_seed_is_fixed()


def _list_jobs(
    experiments: Sequence[Experiment], splits: Sequence[str], seeds: Sequence[int]
) -> list[_Job]:
    """List the jobs, the largest first, so that no worker is left alone with one at the end."""
    jobs = []
    for number, experiment in enumerate(experiments):
        for seed in seeds:
            folds = outer_folds(experiment.data, splits[number], seed)
            for fold, (train, held_out) in enumerate(folds):
                for systems in _share_out(experiment):
                    jobs.append(_Job(number, seed, fold, train, held_out, systems))
    return sorted(jobs, key=lambda job: -len(job.train))


def _share_out(experiment: Experiment) -> list[Sequence[Recipe] | Estimator]:
    """Divide the systems among one fold's jobs.

    The plain recipes go together, since `best` alone costs about as much as all of them.
    """
    shares: list[Sequence[Recipe] | Estimator] = [
        [recipe] for recipe in experiment.recipes if recipe.learner.is_costly
    ]
    plain = [recipe for recipe in experiment.recipes if not recipe.learner.is_costly]
    if plain:
        shares.append(plain)
    return [*shares, *experiment.estimators]


def _count(experiment: Experiment, split: str) -> Problem:
    """Count what the recipes need, in the training rows and the scored rows together."""
    data = experiment.data
    is_grouped = data.keeps_groups(split)
    return Problem.count(data, data.all_rows(split), experiment.recipes, grouped=is_grouped)


def _delayed_fit(
    job: _Job, experiments: Sequence[Experiment], splits: Sequence[str], problems: Sequence[Problem]
) -> Any:
    """Return the call for joblib to make, with no more data than this job reads."""
    if isinstance(job.systems, Estimator):
        data = experiments[job.experiment].data
        rows = data.all_rows(splits[job.experiment])
        return delayed(_fit_estimator)(job.systems, data.hierarchy, rows, job)
    problem = problems[job.experiment].only_for(job.systems)
    return delayed(_fit_recipes)(problem, job.systems, job)


def _fit_recipes(problem: Problem, recipes: Sequence[Recipe], job: _Job) -> dict[str, _Answers]:
    """Train the recipes on one fold, and return each one's answers under its name."""
    fold = Fold(problem, job.train, job.held_out)
    answers = {}
    # Recipes with the same blocks go one after another, so that they share their features.
    all_blocks = [recipe.blocks for recipe in recipes]
    for recipe in sorted(recipes, key=lambda recipe: all_blocks.index(recipe.blocks)):
        started = time.perf_counter()
        model, scores, _ = fold.fit(recipe, job.seed)
        seconds = time.perf_counter() - started
        # The report shows the strongest n-grams of the first fold only.
        features = []
        if job.fold == 0:
            features = [top_features(model, level) for level in range(len(model.hierarchy))]
        workings = Workings(recipe, scores + model.weights.offsets, features, seconds)
        answers[recipe.name] = _Answers(
            job.held_out, model.independent(scores), model.cascade(scores), workings
        )
    return answers


def _fit_estimator(
    estimator: Estimator, hierarchy: Hierarchy, rows: Rows, job: _Job
) -> dict[str, _Answers]:
    """Train a user's estimator on one fold, and return its answers under its name."""
    texts = [rows.texts[row] for row in job.train]
    unseen = [rows.texts[row] for row in job.held_out]
    ranks = estimator.rank(hierarchy, texts, rows.codes[job.train], unseen, job.seed)
    answers = _Answers(job.held_out, hierarchy.independent(ranks), hierarchy.cascade(ranks), None)
    return {estimator.name: answers}


def _outcome(
    experiment: Experiment, split: str, seeds: Sequence[int], answers: Mapping[str, _AnswersByFold]
) -> Outcome:
    """Gather one experiment's answers into a system for each recipe and estimator."""
    data = experiment.data
    origins = {recipe.name: "" for recipe in experiment.recipes}
    for estimator in experiment.estimators:
        origins[estimator.name] = " ".join(repr(estimator.estimator).split())
    systems = {
        name: _join_folds(name, origin, data.hierarchy, seeds, answers[name])
        for name, origin in origins.items()
    }
    folds = fold_numbers(data, split, seeds[0]) if split in CROSS_VALIDATED else None
    return Outcome(data, split, systems, seeds, folds)


def _join_folds(
    name: str, origin: str, hierarchy: Hierarchy, seeds: Sequence[int], answers: _AnswersByFold
) -> System:
    """Put each run's folds back into the order of the rows."""
    predictions: defaultdict[Column, dict[str, Ints]] = defaultdict(dict)
    first_workings = None
    for seed in seeds:
        folds = [answers[run_seed, fold] for run_seed, fold in sorted(answers) if run_seed == seed]
        order = np.argsort(np.concatenate([fold.rows for fold in folds]))
        independent = np.vstack([fold.independent for fold in folds])[order]
        cascade = np.vstack([fold.cascade for fold in folds])[order]
        for level, task in enumerate(hierarchy.names):
            predictions[task, "independent"][str(seed)] = independent[:, level]
            predictions[task, "cascade"][str(seed)] = cascade[:, level]
        workings = [fold.workings for fold in folds if fold.workings is not None]
        if workings and first_workings is None:
            first_workings = workings[0]._replace(
                scores=np.vstack([of_fold.scores for of_fold in workings])[order],
                seconds=sum(of_fold.seconds for of_fold in workings),
            )
    return System(name, dict(predictions), first_workings, origin)
