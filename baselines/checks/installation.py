"""What a bare `offlang check` tries on the sample: the metrics, training and saving."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..benchmark.planning import Experiment, plan_experiment
from ..benchmark.running import train_systems
from ..datasets.fetch import DataFolder
from ..datasets.loader import Loader
from ..metrics.scores import ClassRule, score
from ..model import model_file
from ..training import train
from .result import CheckResult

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


def check_installation() -> Iterator[CheckResult]:
    """Check the metrics, then training and saving in both languages."""
    yield _known_metrics()
    loader = Loader(DataFolder(sample=True))
    for name in _DATASETS:
        real = plan_experiment(loader.folder, loader.load(name, "cv"), ["majority", "best"])
        best, majority = _macro_f1s(real)
        yield CheckResult(
            f"{name}: best beats the majority class",
            best > majority + _MARGIN,
            f"macro-F1 {best:.3f} against {majority:.3f}",
        )
        by_chance, _ = _macro_f1s(_with_shuffled_labels(real))
        yield CheckResult(
            f"{name}: shuffled labels fall to chance",
            by_chance < 0.5 + _MARGIN,
            f"macro-F1 {by_chance:.3f}, where up to {0.5 + _MARGIN:g} counts as chance",
        )
        yield _round_trip(real)


def _known_metrics() -> CheckResult:
    """Check macro-F1 on the cases that were worked out by hand."""

    def labels(letters: str) -> list[str | None]:
        return [None if letter == "-" else letter for letter in letters]

    right = sum(
        math.isclose(score(labels(gold), labels(predicted), classes).macro_f1, expected)
        for gold, predicted, classes, expected in _KNOWN_CASES
    )
    return CheckResult(
        "known metric cases", right == len(_KNOWN_CASES), f"{right} of {len(_KNOWN_CASES)} right"
    )


def _with_shuffled_labels(experiment: Experiment) -> Experiment:
    data = experiment.data
    shuffled = replace(data.train, codes=np.random.RandomState(0).permutation(data.train.codes))
    return experiment._replace(data=replace(data, train=shuffled))


def _macro_f1s(experiment: Experiment) -> list[float]:
    """Train `best` and the majority class, and return their scores on the first level."""
    (systems,) = train_systems([experiment], n_jobs=1)
    task = experiment.data.hierarchy.names[0]
    answers = (systems[name].first_run((task, "independent")) for name in ("best", "majority"))
    return [score(experiment.data.gold(task), labels).macro_f1 for labels in answers]


def _round_trip(experiment: Experiment) -> CheckResult:
    """Check that a model gives the same scores and labels once it is saved and loaded."""
    data, texts = experiment.data, experiment.data.train.texts
    model = train(experiment.training, experiment.plan.recipes[-1])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        model_file.save(model, path)
        loaded = model_file.load(path)
    before, after = model.score(texts), loaded.score(texts)
    has_other_scores = (before != after).any(axis=1)
    has_other_labels = (model.cascade(before) != loaded.cascade(after)).any(axis=1)
    differs = has_other_scores | has_other_labels
    return CheckResult(
        f"{data.name}: saving and loading changes nothing",
        not differs.any(),
        f"{differs.sum()} of {len(texts)} texts differ",
    )
