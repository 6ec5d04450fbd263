"""Sanity checks that run offline on the bundled sample."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..._data import Data
from ..._data.datasets.fetch import Store
from ..._data.loader import Loader
from ..._model import model_file
from ..._training.experiment import Experiment, plan
from ..._training.final_model import train
from ..._training.recipes import Recipe
from ...metrics import score
from ...metrics._confusion import ClassRule
from ..benchmark import run_experiments
from ..systems import Outcome
from .finding import Finding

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
        experiment = plan(loader, loader.load(name), ["majority", "best"])
        both = [experiment, _with_shuffled_labels(experiment)]
        real, shuffled = run_experiments(both, "cv", n_jobs=1)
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
        yield _round_trip(experiment.data, experiment.recipes[-1])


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


def _with_shuffled_labels(experiment: Experiment) -> Experiment:
    rows = experiment.data.train
    shuffled = replace(rows, codes=np.random.RandomState(0).permutation(rows.codes))
    return experiment._replace(data=replace(experiment.data, train=shuffled))


def _macro_f1(outcome: Outcome, recipe: str) -> float:
    """Return a recipe's score on the first level."""
    first_task = outcome.data.taxonomy.names[0]
    gold, predicted = outcome.labels(recipe, (first_task, "independent"))
    return score(gold, predicted).macro_f1


def _round_trip(data: Data, recipe: Recipe) -> Finding:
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
