"""Split, fit and predict: every recipe on every fold of every source, in parallel."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from .._base.arrays import Ints
from .._data import Data
from .._learners.folds import make_folds
from .._model.top_features import top_features
from .._training.experiment import Experiment
from .._training.fitting import Fold, Problem
from .._training.recipes import Recipe
from .systems import Outcome, System, Workings, by_column

Folds: TypeAlias = list[tuple[Ints, Ints]]


class _Piece(NamedTuple):
    """One worker's share: recipes on one fold, which weigh their blocks once between them."""

    experiment: int
    fold: int
    recipes: list[Recipe]


class _Part(NamedTuple):
    """One recipe's answers for one fold's held-out rows."""

    independent: Ints
    cascade: Ints
    workings: Workings


def run_experiments(
    experiments: Sequence[Experiment], split: str | None = None, *, seed: int = 0, n_jobs: int = -1
) -> list[Outcome]:
    """Run on each source's standard split, or on the one named."""
    splits = [data.split(split) for data, _ in experiments]
    folds = [_folds(data, own, seed) for (data, _), own in zip(experiments, splits, strict=True)]
    pieces = [
        _Piece(number, fold, recipes)
        for number, experiment in enumerate(experiments)
        for recipes in _by_cost(experiment.recipes)
        for fold in range(len(folds[number]))
    ]
    # The largest first, so that no worker is left alone with one at the end.
    pieces.sort(key=lambda piece: -len(folds[piece.experiment][piece.fold][0]))

    parts: defaultdict[tuple[int, str], dict[int, _Part]] = defaultdict(dict)
    total = sum(len(piece.recipes) for piece in pieces)
    with (
        tqdm(total=total, desc="training", unit="fit", leave=False, disable=None) as progress,
        Parallel(n_jobs, return_as="generator", batch_size=1) as parallel,
    ):
        problems = list(parallel(map(delayed(_count), experiments, splits)))
        calls = (
            delayed(_fit)(problems[number].only_for(own), *folds[number][fold], own, seed, not fold)
            for number, fold, own in pieces
        )
        for fitted, piece in zip(parallel(calls), pieces, strict=True):
            for recipe, part in zip(piece.recipes, fitted, strict=True):
                parts[piece.experiment, recipe.name][piece.fold] = part
            progress.update(len(fitted))

    return [
        Outcome(
            data,
            splits[number],
            {own.name: _pool(data, folds[number], parts[number, own.name]) for own in recipes},
        )
        for number, (data, recipes) in enumerate(experiments)
    ]


def _folds(data: Data, split: str, seed: int) -> Folds:
    if split == "test":
        n_train = len(data.train)
        return [(np.arange(n_train), n_train + np.arange(len(data.scored_rows(split))))]
    return make_folds(data.train.codes, seed, data.train.groups if split == "grouped-cv" else None)


def _by_cost(recipes: list[Recipe]) -> list[list[Recipe]]:
    """A stack costs about as much as all the plain recipes together."""
    costly = [[recipe] for recipe in recipes if recipe.learner.is_costly]
    plain = [recipe for recipe in recipes if not recipe.learner.is_costly]
    return costly + ([plain] if plain else [])


def _count(experiment: Experiment, split: str) -> Problem:
    return Problem.count(experiment.data, experiment.data.all_rows(split), experiment.recipes)


def _fit(
    problem: Problem, train: Ints, held_out: Ints, recipes: list[Recipe], seed: int, is_first: bool
) -> list[_Part]:
    fold, parts = Fold(problem, train, held_out), []
    for recipe in recipes:
        started = time.perf_counter()
        model, scores, _ = fold.fit(recipe, seed)
        seconds = time.perf_counter() - started
        features = [top_features(model, level) for level in range(len(model.taxonomy)) if is_first]
        workings = Workings(recipe, scores + model.weights.offsets, features, seconds)
        parts.append(_Part(model.independent(scores), model.cascade(scores), workings))
    return parts


def _pool(data: Data, folds: Folds, parts: Mapping[int, _Part]) -> System:
    """Put the folds' answers back into the order of the rows."""
    order = np.argsort(np.concatenate([held_out for _, held_out in folds]))
    independent, cascade, workings = zip(*(parts[fold] for fold in sorted(parts)), strict=True)
    pooled = workings[0]._replace(
        scores=np.vstack([own.scores for own in workings])[order],
        seconds=sum(own.seconds for own in workings),
    )
    predictions = by_column(data.taxonomy, np.vstack(independent)[order], np.vstack(cascade)[order])
    return System(pooled.recipe.name, predictions, pooled)
