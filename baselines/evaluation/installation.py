"""What a bare `offlang check` tries on the sample: the metrics, training and saving."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..datasets.fetch import Store
from ..datasets.loader import Loader
from ..metrics.scores import ClassRule, score
from ..model import model_file
from ..recipes import Recipe
from ..tables.dataset import Dataset
from ..training import train
from .benchmark import train_systems
from .checks import Finding
from .planning import plan
from .scoreboard import Board

_DATASETS = ("olid", "swsr")
# How far a score must be from the majority class, or from chance, to count as different.
_MARGIN = 0.1
# Gold, predicted ("-" is no label), the classes averaged, and macro-F1 worked out by hand.
_KNOWN_CASES: tuple[tuple[str, str, ClassRule, float], ...] = (
    ("AABB", "AABB", "gold", 1.0),
    ("AAAB", "AAAA", "gold", (6 / 7 + 0) / 2),
    ("AABB", "ACBB", "gold", (2 / 3 + 1) / 2),
    ("AABB", "ACBB", "union", (2 / 3 + 1 + 0) / 3),
    ("AAB--", "A-BB-", "gold", (2 / 3 + 2 / 3) / 2),
)


def check_installation() -> Iterator[Finding]:
    """Check the metrics, then training and saving in both languages."""
    yield _known_metrics()
    loader = Loader(Store(sample=True))
    for name in _DATASETS:
        board = plan(loader, loader.load(name, "cv"), ["majority", "best"])
        real, shuffled = train_systems([board, _with_shuffled_labels(board)], n_jobs=1)
        best, majority = _macro_f1(real, "best"), _macro_f1(real, "majority")
        yield Finding(
            f"{name}: best beats the majority class",
            best > majority + _MARGIN,
            f"macro-F1 {best:.3f} against {majority:.3f}",
        )
        by_chance = _macro_f1(shuffled, "best")
        yield Finding(
            f"{name}: shuffled labels fall to chance",
            by_chance < 0.5 + _MARGIN,
            f"macro-F1 {by_chance:.3f}, where up to {0.5 + _MARGIN:g} counts as chance",
        )
        yield _round_trip(board.data, board.recipes[-1])


def _known_metrics() -> Finding:
    """Check macro-F1 on the cases that were worked out by hand."""

    def labels(letters: str) -> list[str | None]:
        return [None if letter == "-" else letter for letter in letters]

    right = sum(
        math.isclose(score(labels(gold), labels(predicted), classes).macro_f1, expected)
        for gold, predicted, classes, expected in _KNOWN_CASES
    )
    return Finding(
        "known metric cases", right == len(_KNOWN_CASES), f"{right} of {len(_KNOWN_CASES)} right"
    )


def _with_shuffled_labels(board: Board) -> Board:
    rows = board.data.train
    shuffled = replace(rows, codes=np.random.RandomState(0).permutation(rows.codes))
    return replace(board, data=replace(board.data, train=shuffled))


def _macro_f1(board: Board, recipe: str) -> float:
    """Return a recipe's score on the first level."""
    task = board.data.hierarchy.names[0]
    (predicted,) = board.systems[recipe].scored_runs(board.data, (task, "independent"))
    return score(board.data.gold(task), predicted).macro_f1


def _round_trip(data: Dataset, recipe: Recipe) -> Finding:
    """Check that a model gives the same scores and labels once it is saved and loaded."""
    model, texts = train(data, recipe), data.train.texts
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        model_file.save(model, path)
        loaded = model_file.load(path)
    before, after = model.score(texts), loaded.score(texts)
    has_other_scores = (before != after).any(axis=1)
    has_other_labels = (model.cascade(before) != loaded.cascade(after)).any(axis=1)
    differs = has_other_scores | has_other_labels
    return Finding(
        f"{data.name}: saving and loading changes nothing",
        not differs.any(),
        f"{differs.sum()} of {len(texts)} texts differ",
    )
