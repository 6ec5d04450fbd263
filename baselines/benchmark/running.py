"""Training every recipe and estimator on every fold, in parallel."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from ..basics.processes import progress_bar
from ..basics.types import Floats, Ints
from ..hierarchy import Hierarchy, Scoring
from ..learners.learner import FitRecord
from ..model.explanation import TopFeatures, top_features
from ..recipes import Recipe
from ..training import CountedCorpus, FoldTrainer, TrainingSet
from .estimators import Estimator
from .memory import affordable_jobs
from .planning import Experiment
from .splits import outer_folds
from .systems import Diagnostics, System


class _FoldJob(NamedTuple):
    """What one worker does at a time: some recipes, or a user's estimator, on one fold.

    `experiment` and `fold` are positions in their lists. Recipes in one job share their features.
    """

    experiment: int
    seed: int
    fold: int
    train: Ints
    held_out: Ints
    to_fit: Sequence[Recipe] | Estimator


@dataclass(frozen=True)
class _FoldResult:
    """One system's scores for a fold's held-out rows. Only recipes fill in the other fields."""

    scores: Floats
    fit_record: FitRecord = field(default_factory=FitRecord)
    features: Sequence[TopFeatures] = ()


def train_systems(
    experiments: Sequence[Experiment], *, seeds: Sequence[int] = (0,), n_jobs: int = -1
) -> list[dict[str, System]]:
    """Train each experiment's recipes and estimators once for each seed. Return them by name."""
    if len(seeds) > 1:
        estimators = {one.name: one for _, plan in experiments for one in plan.other_estimators}
        for estimator in estimators.values():
            estimator.warn_if_seed_is_fixed()
    # A variant has its own language and word lists, so it is trained as a further experiment.
    variants = [
        (number, Experiment(data, variant))
        for number, (data, plan) in enumerate(experiments)
        for variant in plan.variants.values()
    ]
    results = _train([*experiments, *(variant for _, variant in variants)], seeds, n_jobs)
    trained, of_variants = results[: len(experiments)], results[len(experiments) :]
    for (number, _), systems in zip(variants, of_variants, strict=True):
        trained[number] |= systems
    for (_, plan), systems in zip(experiments, trained, strict=True):
        # The user's systems follow the recipes, in the user's order.
        for row in plan.estimators:
            origin = " ".join(repr(row.estimator).split())
            systems[row.name] = replace(systems.pop(row.name), diagnostics=None, origin=origin)
    return trained


def _train(
    experiments: Sequence[Experiment], seeds: Sequence[int], n_jobs: int
) -> list[dict[str, System]]:
    """Run all the jobs, and gather their results into each experiment's systems."""
    jobs = _list_jobs(experiments, seeds)
    # By the experiment's position and the system's name.
    results_of: defaultdict[tuple[int, str], list[tuple[_FoldJob, _FoldResult]]] = defaultdict(list)
    # The multiprocessing backend can only return all its results at once.
    return_as = "generator" if get_active_backend()[0].supports_return_generator else "list"
    with (
        progress_bar("training", "job", len(jobs)) as progress,
        Parallel(
            affordable_jobs(n_jobs, experiments), return_as=return_as, batch_size=1
        ) as parallel,
    ):
        count = delayed(CountedCorpus.count)
        counting = parallel(
            count(plan.training_set(data.train, data.hierarchy), plan.recipes, data.unseen_texts)
            for data, plan in experiments
        )
        # While the workers start and count, this process searches the training rows for copies.
        trainings = [experiment.training for experiment in experiments]
        corpora = [
            replace(corpus, training=training)
            for corpus, training in zip(counting, trainings, strict=True)
        ]
        calls = (
            _delayed_fit(job, experiments[job.experiment], corpora[job.experiment]) for job in jobs
        )
        for results, job in zip(parallel(calls), jobs, strict=True):
            for name, result in results.items():
                results_of[job.experiment, name].append((job, result))
            progress.update()
    trained = []
    for number, (data, plan) in enumerate(experiments):
        fitted: list[Recipe | Estimator] = [*plan.recipes, *plan.other_estimators]
        trained.append(
            {
                one.name: _as_system(one, data.hierarchy, results_of[number, one.name], seeds)
                for one in fitted
            }
        )
    return trained


def _list_jobs(experiments: Sequence[Experiment], seeds: Sequence[int]) -> list[_FoldJob]:
    """List the jobs, the largest first, so that the workers finish at about the same time."""
    jobs = []
    for number, (data, plan) in enumerate(experiments):
        # The plain recipes go together, since `best` alone costs about as much as all of them.
        costly = [[recipe] for recipe in plan.recipes if recipe.learner.cross_validates]
        plain = [recipe for recipe in plan.recipes if not recipe.learner.cross_validates]
        shares: list[Sequence[Recipe] | Estimator] = [*costly, plain, *plan.other_estimators]
        for seed in seeds:
            for fold, rows in enumerate(outer_folds(data, seed)):
                jobs += [_FoldJob(number, seed, fold, *rows, share) for share in shares if share]
    return sorted(jobs, key=lambda job: -len(job.train))


def _delayed_fit(job: _FoldJob, experiment: Experiment, corpus: CountedCorpus) -> Any:
    """Return the call for joblib to make, with no more data than this job reads."""
    if isinstance(job.to_fit, Estimator):
        return delayed(_fit_estimator)(
            job.to_fit, corpus.training, experiment.data.unseen_texts, job
        )
    return delayed(_fit_recipes)(corpus.only_for(job.to_fit), job.to_fit, job)


def _fit_recipes(
    corpus: CountedCorpus, recipes: Sequence[Recipe], job: _FoldJob
) -> dict[str, _FoldResult]:
    """Train the recipes on one fold, and score its held-out rows."""
    trainer, results = FoldTrainer(corpus, job.train, job.held_out), {}
    # Recipes with the same blocks go one after another, so that they share their features.
    all_blocks = [recipe.blocks for recipe in recipes]
    for recipe in sorted(recipes, key=lambda recipe: all_blocks.index(recipe.blocks)):
        model, scores, _, fit_record = trainer.fit(recipe, job.seed)
        # The report shows the strongest n-grams of the first fold only.
        levels = range(len(model.hierarchy) if job.fold == 0 else 0)
        features = [top_features(model, level) for level in levels]
        results[recipe.name] = _FoldResult(scores + model.weights.offsets, fit_record, features)
    return results


def _fit_estimator(
    estimator: Estimator, training: TrainingSet, unseen: list[str], job: _FoldJob
) -> dict[str, _FoldResult]:
    """Train a user's estimator on one fold, and rank the labels for its held-out rows."""
    texts = [*training.texts, *unseen]
    train, held_out = ([texts[row] for row in rows] for rows in (job.train, job.held_out))
    ranks = estimator.rank(training.hierarchy, train, training.codes[job.train], held_out, job.seed)
    return {estimator.name: _FoldResult(ranks)}


def _as_system(
    trained: Recipe | Estimator,
    hierarchy: Hierarchy,
    results: list[tuple[_FoldJob, _FoldResult]],
    seeds: Sequence[int],
) -> System:
    """Build a `System` from the folds' scores: restore the row order, and choose the labels."""
    results = sorted(results, key=lambda pair: (seeds.index(pair[0].seed), pair[0].fold))
    scores_of = {}
    for seed, of_seed in groupby(results, lambda pair: pair[0].seed):
        rows, scores = zip(*((job.held_out, result.scores) for job, result in of_seed), strict=True)
        scores_of[str(seed)] = np.vstack(scores)[np.argsort(np.concatenate(rows))]
    scorings: dict[Scoring, Callable[[Floats], Ints]] = {
        "independent": hierarchy.independent,
        "cascade": hierarchy.cascade,
    }
    predictions = {
        (task.name, scoring): {
            run: task.decode(decide(one)[:, level]) for run, one in scores_of.items()
        }
        for level, task in enumerate(hierarchy)
        for scoring, decide in scorings.items()
    }
    if isinstance(trained, Estimator):
        return System(trained.name, predictions)
    records = [result.fit_record for _, result in results]
    diagnostics = Diagnostics(trained, scores_of[str(seeds[0])], results[0][1].features, records)
    return System(trained.name, predictions, diagnostics)
