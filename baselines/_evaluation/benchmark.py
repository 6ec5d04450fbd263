"""Split, fit and predict: every recipe on every fold of every source, in parallel."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from .._base.arrays import Ints
from .._data import CROSS_VALIDATED, Data, Rows
from .._model.top_features import top_features
from .._taxonomy import Taxonomy
from .._training.estimators import Estimator
from .._training.experiment import Experiment
from .._training.fitting import Fold, Problem
from .._training.recipes import Recipe
from .splits import fold_numbers, outer_folds
from .systems import Column, Outcome, System, Workings


class _Piece(NamedTuple):
    """One worker's share: recipes on one fold, which weigh their blocks once between them."""

    experiment: int
    seed: int
    fold: int
    train: Ints
    held_out: Ints
    fitted: Sequence[Recipe] | Estimator


class _Part(NamedTuple):
    """One system's answers for one fold's held-out rows."""

    rows: Ints
    independent: Ints
    cascade: Ints
    workings: Workings | None


def run_experiments(
    experiments: Sequence[Experiment],
    split: str | None = None,
    *,
    seeds: Sequence[int] = (0,),
    n_jobs: int = -1,
) -> list[Outcome]:
    """Run once for each seed, on each source's standard split or on the one named."""
    splits = [experiment.data.split(split) for experiment in experiments]
    pieces = [
        _Piece(number, seed, fold, *rows, fitted)
        for number, experiment in enumerate(experiments)
        for seed in seeds
        for fold, rows in enumerate(outer_folds(experiment.data, splits[number], seed))
        for fitted in _shares(experiment)
    ]
    # The largest first, so that no worker is left alone with one at the end.
    pieces.sort(key=lambda piece: -len(piece.train))

    def call(piece: _Piece) -> Any:
        data, fitted = experiments[piece.experiment].data, piece.fitted
        if isinstance(fitted, Estimator):
            rows = data.all_rows(splits[piece.experiment])
            return delayed(_fit_estimator)(fitted, data.taxonomy, rows, piece)
        return delayed(_fit)(problems[piece.experiment].only_for(fitted), fitted, piece)

    # By experiment and system, then by seed and fold.
    parts: defaultdict[tuple[int, str], dict[tuple[int, int], _Part]] = defaultdict(dict)
    with (
        tqdm(total=len(pieces), desc="training", unit="job", leave=False, disable=None) as progress,
        Parallel(n_jobs, return_as="generator", batch_size=1) as parallel,
    ):
        problems = list(parallel(map(delayed(_count), experiments, splits)))
        for answers, piece in zip(parallel(map(call, pieces)), pieces, strict=True):
            for name, part in answers.items():
                parts[piece.experiment, name][piece.seed, piece.fold] = part
            progress.update()

    outcomes = []
    for number, (data, recipes, estimators) in enumerate(experiments):
        origins = dict.fromkeys((recipe.name for recipe in recipes), "")
        origins |= {own.name: " ".join(repr(own.estimator).split()) for own in estimators}
        systems = {
            name: _pool(name, origin, data, seeds, parts[number, name])
            for name, origin in origins.items()
        }
        own = splits[number]
        folds = fold_numbers(data, own, seeds[0]) if own in CROSS_VALIDATED else None
        outcomes.append(Outcome(data, own, systems, seeds, folds))
    return outcomes


def _shares(experiment: Experiment) -> list[Sequence[Recipe] | Estimator]:
    """A stack costs about as much as all the plain recipes together."""
    costly = [[recipe] for recipe in experiment.recipes if recipe.learner.is_costly]
    plain = [recipe for recipe in experiment.recipes if not recipe.learner.is_costly]
    return [*costly, *filter(None, [plain]), *experiment.estimators]


def _count(experiment: Experiment, split: str) -> Problem:
    data = experiment.data
    is_grouped = data.is_users or split == "grouped-cv"
    return Problem.count(data, data.all_rows(split), experiment.recipes, grouped=is_grouped)


def _fit(problem: Problem, recipes: Sequence[Recipe], piece: _Piece) -> dict[str, _Part]:
    fold, parts = Fold(problem, piece.train, piece.held_out), {}
    for recipe in recipes:
        started = time.perf_counter()
        model, scores, _ = fold.fit(recipe, piece.seed)
        seconds = time.perf_counter() - started
        levels = range(0 if piece.fold else len(model.taxonomy))
        features = [top_features(model, level) for level in levels]
        workings = Workings(recipe, scores + model.weights.offsets, features, seconds)
        answers = model.independent(scores), model.cascade(scores)
        parts[recipe.name] = _Part(piece.held_out, *answers, workings)
    return parts


def _fit_estimator(
    own: Estimator, taxonomy: Taxonomy, rows: Rows, piece: _Piece
) -> dict[str, _Part]:
    texts, unseen = ([rows.texts[row] for row in part] for part in (piece.train, piece.held_out))
    ranks = own.rank(taxonomy, texts, rows.codes[piece.train], unseen, piece.seed)
    return {
        own.name: _Part(piece.held_out, taxonomy.independent(ranks), taxonomy.cascade(ranks), None)
    }


def _pool(
    name: str, origin: str, data: Data, seeds: Sequence[int], parts: Mapping[tuple[int, int], _Part]
) -> System:
    """Put each run's folds back into the order of the rows."""
    predictions: defaultdict[Column, dict[str, Ints]] = defaultdict(dict)
    pooled = None
    for seed in seeds:
        folds = (parts[place] for place in sorted(parts) if place[0] == seed)
        rows, independent, cascade, workings = zip(*folds, strict=True)
        order = np.argsort(np.concatenate(rows))
        for level, task in enumerate(data.taxonomy.names):
            predictions[task, "independent"][str(seed)] = np.vstack(independent)[order, level]
            predictions[task, "cascade"][str(seed)] = np.vstack(cascade)[order, level]
        if workings[0] and not pooled:
            pooled = workings[0]._replace(
                scores=np.vstack([own.scores for own in workings])[order],
                seconds=sum(own.seconds for own in workings),
            )
    return System(name, dict(predictions), pooled, origin)
