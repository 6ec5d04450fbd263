"""`best` in other languages, against `best` with plain features and a scikit-learn SVM.

python -m benchmarks.languages FOLDER

Each CSV file in the folder has the columns `text` and `label`. Its first two thirds train, and
its last third is scored.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from baselines import Classifier, metrics
from baselines.labels.cells import learn_labels
from baselines.recipes import STACK, get_recipe
from baselines.text.languages import detect_language
from baselines.training import TrainingSet, train

from .measuring import show

TRAINING_REPEATS = 5
PREDICTION_REPEATS = 25
HEADER = (
    "table",
    "training rows",
    "scikit-learn SVM",
    "plain features",
    "`best`",
    "gain",
    "training time",
    "prediction time",
)


class PlainBest(Classifier):
    """`best` with the English views, on the features of `wordchar-svm`."""

    def fit(self, X: pd.Series, y: pd.Series) -> "PlainBest":
        """Train as `Classifier` does, but with the other recipe."""
        language = detect_language(list(X))
        recipe = get_recipe("best", language.code)
        if not language.has_own_settings:
            blocks = get_recipe("wordchar-svm", language.code).blocks
            recipe = replace(recipe, blocks=blocks, learner=STACK)
        hierarchy, codes = learn_labels({"label": list(y)})
        training = TrainingSet(list(X), codes, hierarchy, language.code)
        return self._adopt(train(training, recipe, always_summarise=False))


class Compared(NamedTuple):
    """The figures for one table. The times are multiples of those with the plain features."""

    svm: float
    plain: float
    best: float
    training_time: float
    prediction_time: float

    def cells(self) -> list[str]:
        """Write the figures in the order of the header."""
        scores = [f"{score:.3f}" for score in (self.svm, self.plain, self.best)]
        times = [f"{ratio:.2f}×" for ratio in (self.training_time, self.prediction_time)]
        return [*scores, f"{self.best - self.plain:+.3f}", *times]


def _character_svm() -> BaseEstimator:
    """Return what a scikit-learn user would write: a balanced SVM on characters 1 to 5."""
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True, min_df=2)
    return make_pipeline(tfidf, LinearSVC(class_weight="balanced", random_state=0))


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _time_ratio(new: Callable[[], object], old: Callable[[], object], repeats: int) -> float:
    """Return the median ratio of two CPU times. Taking turns gives both the same disturbances."""
    return float(np.median([_cpu_seconds(new) / _cpu_seconds(old) for _ in range(repeats)]))


def compare(rows: pd.DataFrame, test: pd.DataFrame) -> Compared:
    """Measure the three systems. None is told the language, and none gets a lexicon."""
    svm, plain, best = _character_svm(), PlainBest(lexicon=[]), Classifier(lexicon=[])
    svm.fit(rows["text"], rows["label"])
    training_time = _time_ratio(
        partial(best.fit, rows["text"], rows["label"]),
        partial(plain.fit, rows["text"], rows["label"]),
        TRAINING_REPEATS,
    )
    prediction_time = _time_ratio(
        partial(best.predict, test["text"]),
        partial(plain.predict, test["text"]),
        PREDICTION_REPEATS,
    )
    scores = [
        metrics.score(test["label"], system.predict(test["text"])).macro_f1
        for system in (svm, plain, best)
    ]
    return Compared(*scores, training_time, prediction_time)


def print_comparison(folder: Path) -> None:
    """Print a row for each table in the folder, and one for their mean."""
    paths = sorted(folder.glob("*.csv"))
    if not paths:
        sys.exit(f"{folder} holds no CSV file")
    rows, comparisons = [], []
    for path in paths:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        if not {"text", "label"} <= set(table.columns):
            sys.exit(f"{path} needs the columns text and label")
        n_training = len(table) * 2 // 3
        comparisons.append(compare(table[:n_training], table[n_training:]))
        rows.append([path.stem, f"{n_training:,}", *comparisons[-1].cells()])
    rows.append(["mean", "", *Compared(*np.mean(comparisons, axis=0)).cells()])
    show("Macro-F1 on the last third, and CPU time as a multiple of plain features'", HEADER, rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print_comparison(Path(sys.argv[1]))
