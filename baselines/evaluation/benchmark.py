"""Split, fit and predict: every recipe on every fold of every source, in parallel."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from ..basics.errors import InputError, counted
from ..basics.notes import note
from ..basics.processes import available_bytes, progress_bar
from ..basics.types import Ints, Labels
from ..hierarchy import Column, Hierarchy
from ..learners.folds import Folds, Ties, make_folds
from ..learners.solving import LARGE
from ..model.explanation import top_features
from ..recipes import Recipe
from ..tables.dataset import Dataset, Rows
from ..training import Fold, Problem
from .estimators import Estimator
from .scoreboard import Board, System, Workings

# Measured on English and Chinese posts, and rounded up. An entry is a non-zero feature.
_BYTES_PER_PROCESS = 300_000_000
_ENTRIES_PER_CHARACTER = 2.5
_BYTES_PER_ENTRY = 55
_BYTES_PER_ENTRY_IN_PARTS = 28


def outer_folds(data: Dataset, seed: int) -> Folds:
    """Return pairs of training rows and scored rows, as positions in `data.all_rows`.

    A test set gives one pair. Cross-validation keeps a family of copies in one fold, except in a
    known dataset, whose standard folds take no notice of them.
    """
    rows = data.train
    if not data.is_cross_validated:
        scored = len(rows) + np.arange(len(data.scored))
        return [(np.arange(len(rows)), scored)]
    groups = rows.groups if data.split == "grouped-cv" else None
    if not data.is_users:
        return make_folds(rows.codes, seed, Ties.none(len(rows), groups))
    return make_folds(rows.codes, seed, Ties(rows.families.same_text, rows.families.family, groups))


def fold_numbers(data: Dataset, seed: int) -> Ints:
    """Return the fold, from 0, in which each training row is held out."""
    if not data.is_cross_validated:
        raise InputError(f"the split {data.split} has no folds; choose from cv, grouped-cv")
    numbers = np.zeros(len(data.train), dtype=np.int64)
    for number, (_, held_out) in enumerate(outer_folds(data, seed)):
        numbers[held_out] = number
    return numbers


class _Job(NamedTuple):
    """What one worker does at a time: some recipes, or a user's estimator, on one fold.

    `board` and `fold` are positions in their lists. Recipes in one job share their features.
    """

    board: int
    seed: int
    fold: int
    train: Ints
    held_out: Ints
    to_fit: Sequence[Recipe] | Estimator


def train_systems(
    boards: Sequence[Board], *, seeds: Sequence[int] = (0,), n_jobs: int = -1
) -> list[Board]:
    """Train each board's recipes and estimators once for each seed, and add them to its systems."""
    if len(seeds) > 1:
        by_name = {estimator.name: estimator for board in boards for estimator in board.estimators}
        for estimator in by_name.values():
            estimator.warn_if_seed_is_fixed()
    jobs = _list_jobs(boards, seeds)
    n_jobs = _affordable_jobs(n_jobs, boards)
    # By the board's position and the system's name.
    folds_of: defaultdict[tuple[int, str], list[tuple[_Job, System]]] = defaultdict(list)
    # The multiprocessing backend can only return all its results at once.
    return_as = "generator" if get_active_backend()[0].supports_return_generator else "list"
    with (
        progress_bar("training", "job", len(jobs)) as progress,
        Parallel(n_jobs, return_as=return_as, batch_size=1) as parallel,
    ):
        problems = list(parallel(delayed(Problem.count)(one.data, one.recipes) for one in boards))
        calls = (_delayed_fit(job, boards[job.board], problems[job.board]) for job in jobs)
        for systems, job in zip(parallel(calls), jobs, strict=True):
            for system in systems:
                folds_of[job.board, system.name].append((job, system))
            progress.update()

    trained = []
    for number, board in enumerate(boards):
        joined = {name: _join_folds(folds_of[number, name], seeds) for name in board.trained_names}
        folds = fold_numbers(board.data, seeds[0]) if board.data.is_cross_validated else None
        trained.append(
            replace(board, systems={**joined, **board.systems}, seeds=seeds, folds=folds)
        )
    return trained


def _list_jobs(boards: Sequence[Board], seeds: Sequence[int]) -> list[_Job]:
    """List the jobs, the largest first, so that no worker is left alone with one at the end."""
    jobs = []
    for number, board in enumerate(boards):
        # The plain recipes go together, since `best` alone costs about as much as all of them.
        costly = [[recipe] for recipe in board.recipes if recipe.learner.is_costly]
        plain = [recipe for recipe in board.recipes if not recipe.learner.is_costly]
        shares: list[Sequence[Recipe] | Estimator] = [*costly, plain, *board.estimators]
        for seed in seeds:
            for fold, rows in enumerate(outer_folds(board.data, seed)):
                jobs += [_Job(number, seed, fold, *rows, share) for share in shares if share]
    return sorted(jobs, key=lambda job: -len(job.train))


def _delayed_fit(job: _Job, board: Board, problem: Problem) -> Any:
    """Return the call for joblib to make, with no more data than this job reads."""
    if isinstance(job.to_fit, Estimator):
        return delayed(_fit_estimator)(job.to_fit, board.data.hierarchy, board.data.all_rows, job)
    return delayed(_fit_recipes)(problem.only_for(job.to_fit), job.to_fit, job)


def _fit_recipes(problem: Problem, recipes: Sequence[Recipe], job: _Job) -> list[System]:
    """Train the recipes on one fold, and return each as a system for its held-out rows."""
    fold = Fold(problem, job.train, job.held_out)
    systems = []
    # Recipes with the same blocks go one after another, so that they share their features.
    all_blocks = [recipe.blocks for recipe in recipes]
    for recipe in sorted(recipes, key=lambda recipe: all_blocks.index(recipe.blocks)):
        model, scores, _, effort = fold.fit(recipe, job.seed)
        # The report shows the strongest n-grams of the first fold only.
        features = []
        if job.fold == 0:
            features = [top_features(model, level) for level in range(len(model.hierarchy))]
        workings = Workings(recipe, scores + model.weights.offsets, features, [effort])
        run = _one_run(model.hierarchy, model.independent(scores), model.cascade(scores), job.seed)
        systems.append(System(recipe.name, run, workings))
    return systems


def _fit_estimator(
    estimator: Estimator, hierarchy: Hierarchy, rows: Rows, job: _Job
) -> list[System]:
    """Train a user's estimator on one fold, and return it as a system for its held-out rows."""
    texts = [rows.texts[row] for row in job.train]
    unseen = [rows.texts[row] for row in job.held_out]
    ranks = estimator.rank(hierarchy, texts, rows.codes[job.train], unseen, job.seed)
    run = _one_run(hierarchy, hierarchy.independent(ranks), hierarchy.cascade(ranks), job.seed)
    return [System(estimator.name, run, origin=" ".join(repr(estimator.estimator).split()))]


def _one_run(
    hierarchy: Hierarchy, independent: Ints, cascade: Ints, seed: int
) -> dict[Column, dict[str, Labels]]:
    """Turn label codes, by rows and levels, into the predictions of a run named by its seed."""
    predictions: dict[Column, dict[str, Labels]] = {}
    for level, task in enumerate(hierarchy):
        predictions[task.name, "independent"] = {str(seed): task.decode(independent[:, level])}
        predictions[task.name, "cascade"] = {str(seed): task.decode(cascade[:, level])}
    return predictions


def _join_folds(folds: Sequence[tuple[_Job, System]], seeds: Sequence[int]) -> System:
    """Put one system's folds back into the order of the rows, as a run for each seed."""
    folds = sorted(folds, key=lambda pair: pair[0].fold)
    predictions: defaultdict[Column, dict[str, Labels]] = defaultdict(dict)
    first_workings = None
    for seed in seeds:
        order = np.argsort(np.concatenate([job.held_out for job, _ in folds if job.seed == seed]))
        parts = [system for job, system in folds if job.seed == seed]
        for column in parts[0].predictions:
            labels = np.concatenate([part.first_run(column) for part in parts])
            predictions[column][str(seed)] = labels[order]
        workings = [part.workings for part in parts if part.workings is not None]
        if workings and first_workings is None:
            first_workings = workings[0]._replace(
                scores=np.vstack([of_fold.scores for of_fold in workings])[order],
                efforts=[one.workings.efforts[0] for _, one in folds if one.workings],
            )
    return replace(parts[0], predictions=dict(predictions), workings=first_workings)


def _affordable_jobs(n_jobs: int, boards: Sequence[Board]) -> int:
    """Return `n_jobs`, but fewer than the cores if it is -1 and memory is too short for them all.

    A number that the user chose is kept, and so is any number for a cluster.
    """
    backend, _ = get_active_backend()
    if n_jobs != -1 or not isinstance(backend, LokyBackend):
        return n_jobs
    cores = effective_n_jobs(n_jobs)
    needed = max(map(_bytes_per_job, boards), default=_BYTES_PER_PROCESS)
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


def _bytes_per_job(board: Board) -> int:
    """Estimate the most memory that a process needs to fit this board's recipes once."""
    entries = _ENTRIES_PER_CHARACTER * sum(map(len, board.data.train.texts))
    for_features = _BYTES_PER_ENTRY * entries
    is_in_parts = all(recipe.learner.fits_in_parts for recipe in board.recipes)
    if entries > LARGE and is_in_parts and not board.estimators:
        # A task or a fold with fewer rows may still be fitted whole.
        for_features = max(_BYTES_PER_ENTRY_IN_PARTS * entries, _BYTES_PER_ENTRY * LARGE)
    return int(_BYTES_PER_PROCESS + for_features)
