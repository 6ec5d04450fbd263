"""Split, fit and predict: every recipe on every fold of every source, in parallel."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from joblib import Parallel, delayed

from .._base.arrays import Ints
from .._base.progress import progress_bar
from .._data import CROSS_VALIDATED, Rows
from .._model.top_features import top_features
from .._taxonomy import Taxonomy
from .._taxonomy.scored_rows import Column
from .._training.estimators import Estimator
from .._training.experiment import Experiment
from .._training.fitting import Fold, Problem
from .._training.recipes import Recipe
from .capacity import affordable_jobs
from .splits import fold_numbers, outer_folds
from .systems import Outcome, System, Workings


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
        return delayed(_fit_estimator)(job.systems, data.taxonomy, rows, job)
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
            features = [top_features(model, level) for level in range(len(model.taxonomy))]
        workings = Workings(recipe, scores + model.weights.offsets, features, seconds)
        answers[recipe.name] = _Answers(
            job.held_out, model.independent(scores), model.cascade(scores), workings
        )
    return answers


def _fit_estimator(
    estimator: Estimator, taxonomy: Taxonomy, rows: Rows, job: _Job
) -> dict[str, _Answers]:
    """Train a user's estimator on one fold, and return its answers under its name."""
    texts = [rows.texts[row] for row in job.train]
    unseen = [rows.texts[row] for row in job.held_out]
    ranks = estimator.rank(taxonomy, texts, rows.codes[job.train], unseen, job.seed)
    answers = _Answers(job.held_out, taxonomy.independent(ranks), taxonomy.cascade(ranks), None)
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
        name: _join_folds(name, origin, data.taxonomy, seeds, answers[name])
        for name, origin in origins.items()
    }
    folds = fold_numbers(data, split, seeds[0]) if split in CROSS_VALIDATED else None
    return Outcome(data, split, systems, seeds, folds)


def _join_folds(
    name: str, origin: str, taxonomy: Taxonomy, seeds: Sequence[int], answers: _AnswersByFold
) -> System:
    """Put each run's folds back into the order of the rows."""
    predictions: defaultdict[Column, dict[str, Ints]] = defaultdict(dict)
    first_workings = None
    for seed in seeds:
        folds = [answers[run_seed, fold] for run_seed, fold in sorted(answers) if run_seed == seed]
        order = np.argsort(np.concatenate([fold.rows for fold in folds]))
        independent = np.vstack([fold.independent for fold in folds])[order]
        cascade = np.vstack([fold.cascade for fold in folds])[order]
        for level, task in enumerate(taxonomy.names):
            predictions[task, "independent"][str(seed)] = independent[:, level]
            predictions[task, "cascade"][str(seed)] = cascade[:, level]
        workings = [fold.workings for fold in folds if fold.workings is not None]
        if workings and first_workings is None:
            first_workings = workings[0]._replace(
                scores=np.vstack([of_fold.scores for of_fold in workings])[order],
                seconds=sum(of_fold.seconds for of_fold in workings),
            )
    return System(name, dict(predictions), first_workings, origin)
