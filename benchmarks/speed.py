"""The project beside scikit-learn and fastText: one run, real data, one thread each.

python -m benchmarks.speed [counting] [transformers] [prediction] [table]
"""

import statistics
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from baselines import load_dataset, load_lexicon, make_model, metrics, run_benchmark
from baselines.features import CharNgrams, CharTfidf, WordTfidf

from . import peers
from .measuring import alone, peak_megabytes, run_parts, show, timed

DATASETS = {"olid": "en", "swsr": "zh"}
REPEATS = 7
TABLE_RECIPES = [
    f"{part}-{loss}" for part in ("word", "char", "wordchar") for loss in ("lr", "svm")
]


def halves(dataset: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return training rows and unseen rows, shuffled, with no text twice."""
    rows = load_dataset(dataset).drop_duplicates("text").sample(frac=1, random_state=0)
    cut = len(rows) * 7 // 10
    return rows[:cut], rows[cut:]


def counting() -> None:
    """Character n-grams against CountVectorizer."""
    rows = []
    for dataset, language in DATASETS.items():
        seen, unseen = (part["text"].tolist() for part in halves(dataset))
        ours, theirs = (
            kind(**peers.CHAR_NGRAMS[language]) for kind in (CharNgrams, CountVectorizer)
        )
        for step, texts in {"fit_transform": seen, "transform": unseen}.items():
            counts, seconds = timed(partial(getattr(ours, step), texts), REPEATS)
            peer_counts, peer_seconds = timed(partial(getattr(theirs, step), texts), REPEATS)
            assert (counts != peer_counts).nnz == 0
            figures = f"{seconds:.3f}", f"{peer_seconds:.3f}", f"{peer_seconds / seconds:.1f}×"
            rows.append([dataset, step, f"{len(texts):,}", *figures])
    header = ["data", "step", "texts", "CharNgrams, s", "CountVectorizer, s", "ratio"]
    show("Counting character n-grams; the counts are equal", header, rows)


def transformers() -> None:
    """WordTfidf and CharTfidf against the matching TfidfVectorizers, on OLID."""
    seen, unseen = (part["text"].tolist() for part in halves("olid"))
    rows = []
    for name, ours in {"word": WordTfidf("en"), "char": CharTfidf("en")}.items():
        theirs = peers.pipeline(f"{name}-svm", "en")[0]
        for step, texts in {"fit_transform": seen, "transform": unseen}.items():
            _, seconds = timed(partial(getattr(ours, step), texts), REPEATS)
            _, peer_seconds = timed(partial(getattr(theirs, step), texts), REPEATS)
            figures = f"{seconds:.3f}", f"{peer_seconds:.3f}", f"{peer_seconds / seconds:.1f}×"
            rows.append([type(ours).__name__, step, *figures])
    show("TF-IDF", ["transformer", "step", "ours, s", "TfidfVectorizer, s", "ratio"], rows)


class Best:
    """The recipe `best`, on all levels."""

    def __init__(self, texts: pd.Series, labels: pd.DataFrame, language: str) -> None:
        self._model = make_model("best", language, lexicon=load_lexicon(language))
        self._model.fit(texts, labels)

    def predict(self, texts: list[str]) -> Sequence[str]:
        """Run the cascade, and return the first level's labels."""
        return self._model.predict(texts)[:, 0]

    def save(self, folder: Path) -> None:
        """Write the model."""
        self._model.save(folder / "model")


class Measured(NamedTuple):
    """One system's times in seconds, of which `batch` is for each text, and its sizes in MB."""

    training: float
    batch: float
    latency: float
    macro_f1: float
    peak: float
    size: float


def _measure(kind: Any, dataset: str) -> Measured:
    seen, unseen = halves(dataset)
    system, training = timed(lambda: kind(seen["text"], seen.iloc[:, 2:], DATASETS[dataset]))
    texts = unseen["text"].tolist()
    system.predict(seen["text"][:10].tolist())
    latency = statistics.median(timed(partial(system.predict, [text]))[1] for text in texts[:1000])
    labels, batch = timed(lambda: system.predict(texts), REPEATS)
    peak = peak_megabytes()
    with tempfile.TemporaryDirectory() as folder:
        system.save(Path(folder))
        size = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
    macro_f1 = metrics.score(unseen.iloc[:, 2], labels).macro_f1
    return Measured(training, batch / len(texts), latency, macro_f1, peak, size)


def prediction() -> None:
    """`best` against both peers, each in a process of its own."""
    systems = {
        "`best`, three levels": Best,
        "scikit-learn, one level": peers.ScikitLearn,
        "fastText, three levels": peers.FastText,
    }
    header = ["system", "texts/s", "ratio", "one text, ms", "ratio", "macro-F1"]
    header += ["training, s", "peak, MB", "file, MB"]
    for dataset in DATASETS:
        measured = [alone(_measure, kind, dataset) for kind in systems.values()]
        rows = [
            [
                name,
                f"{1 / figures.batch:,.0f}",
                f"{figures.batch / measured[0].batch:.1f}×",
                f"{figures.latency * 1000:.2f}",
                f"{figures.latency / measured[0].latency:.1f}×",
                f"{figures.macro_f1:.3f}",
                f"{figures.training:.1f}",
                f"{figures.peak:.0f}",
                f"{figures.size:.1f}",
            ]
            for name, figures in zip(systems, measured, strict=True)
        ]
        show(f"Predicting {len(halves(dataset)[1]):,} unseen texts of {dataset}", header, rows)


def _our_table() -> list[float]:
    results = run_benchmark(list(DATASETS), recipes=TABLE_RECIPES, jobs=1)
    return results.query("scoring == 'independent'")["macro_f1"].tolist()


def _peer_table() -> list[float]:
    train, test, comments = load_dataset("olid"), load_dataset("olid", "test"), load_dataset("swsr")
    strata = comments["category"] + comments["target"]
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(comments, strata))
    scores = []
    for recipe in TABLE_RECIPES:
        for task in "abc":
            seen, unseen = train.dropna(subset=task), test.dropna(subset=task)
            model = peers.pipeline(recipe, "en").fit(seen["text"], seen[task])
            scores.append(metrics.score(unseen[task], model.predict(unseen["text"])))
        for task in ("binary", "category", "target"):
            model = peers.pipeline(recipe, "zh")
            predicted = cross_val_predict(model, comments["text"], comments[task], cv=folds)
            scores.append(metrics.score(comments[task], predicted, "union"))
    return [score.macro_f1 for score in scores]


def _measure_table(work: Any) -> tuple[float, float, float, float]:
    scores, seconds = timed(work)
    return seconds, peers.jieba_seconds[0], float(np.mean(scores)), peak_megabytes()


def table() -> None:
    """Six plain recipes on OLID and SWSR, against a pipeline for each recipe, task and fold."""
    our_seconds, _, our_f1, our_peak = alone(_measure_table, _our_table)
    peer, segmenting, peer_f1, peer_peak = alone(_measure_table, _peer_table)
    rows = [
        [name, f"{seconds:.0f}", f"{seconds / our_seconds:.1f}×", f"{f1:.3f}", f"{peak:.0f}"]
        for name, seconds, f1, peak in [
            ("`run_benchmark`", our_seconds, our_f1, our_peak),
            ("a loop of pipelines", peer, peer_f1, peer_peak),
            ("the same, less all its time in jieba", peer - segmenting, peer_f1, peer_peak),
        ]
    ]
    show("The plain table", ["system", "seconds", "ratio", "mean macro-F1", "peak, MB"], rows)


if __name__ == "__main__":
    run_parts(counting, transformers, prediction, table, libraries=["fasttext-wheel"])
