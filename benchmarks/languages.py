"""`best` in other languages, against its settings in release 0.2.0 and a scikit-learn SVM.

python -m benchmarks.languages FOLDER

Each CSV file in the folder has the columns `text` and `label`. Its first two thirds train, and
its last third is scored.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from baselines import Classifier, metrics
from baselines._text.languages import get_language
from baselines._training.recipes import STACK, Recipe, get_recipe

from .measuring import show

REPEATS = 5
HEADER = (
    "table",
    "training rows",
    "scikit-learn SVM",
    "`best` in 0.2.0",
    "`best`",
    "gain",
    "training time",
    "prediction time",
)


class ReleasedBest(Classifier):
    """`best` with the settings of release 0.2.0, which gave other languages the plain features."""

    def _recipe(self, language: str) -> Recipe:
        best = get_recipe("best", language)
        if get_language(language).has_own_settings:
            return best
        return replace(best, blocks=get_recipe("wordchar-svm", language).blocks, learner=STACK)


class Measured(NamedTuple):
    """One system's macro-F1 on one table, and the CPU seconds that it took."""

    macro_f1: float
    training_seconds: float
    prediction_seconds: float


class Compared(NamedTuple):
    """The figures for one table. The times are multiples of those with the released settings."""

    svm: float
    released: float
    best: float
    training_time: float
    prediction_time: float

    def cells(self) -> list[str]:
        """Write the figures in the order of the header."""
        scores = [f"{score:.3f}" for score in (self.svm, self.released, self.best)]
        times = [f"{ratio:.2f}×" for ratio in (self.training_time, self.prediction_time)]
        return [*scores, f"{self.best - self.released:+.3f}", *times]


def _character_svm() -> BaseEstimator:
    """Return what a scikit-learn user would write: a balanced SVM on characters 1 to 5."""
    tfidf = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), sublinear_tf=True, min_df=2)
    return make_pipeline(tfidf, LinearSVC(class_weight="balanced", random_state=0))


def _cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """Return the CPU time of the quickest repeat."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def _measure(
    system: BaseEstimator, train: pd.DataFrame, test: pd.DataFrame, repeats: int
) -> Measured:
    """Train a system on one part of a table, and score it on the other."""
    training_seconds = _cpu_seconds(lambda: system.fit(train["text"], train["label"]), repeats)
    prediction_seconds = _cpu_seconds(lambda: system.predict(test["text"]), repeats)
    macro_f1 = metrics.score(test["label"], system.predict(test["text"])).macro_f1
    return Measured(macro_f1, training_seconds, prediction_seconds)


def compare(train: pd.DataFrame, test: pd.DataFrame) -> Compared:
    """Measure the three systems. None is told the language, and none gets a lexicon."""
    released = _measure(ReleasedBest(lexicon=[]), train, test, REPEATS)
    best = _measure(Classifier(lexicon=[]), train, test, REPEATS)
    return Compared(
        svm=_measure(_character_svm(), train, test, repeats=1).macro_f1,
        released=released.macro_f1,
        best=best.macro_f1,
        training_time=best.training_seconds / released.training_seconds,
        prediction_time=best.prediction_seconds / released.prediction_seconds,
    )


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
    show("Macro-F1 on the last third, and CPU time as a multiple of 0.2.0's settings", HEADER, rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print_comparison(Path(sys.argv[1]))
