"""The systems that the project is measured against, written as their users would."""

import re
import tempfile
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC

CHAR_NGRAMS = {
    "en": {"analyzer": "char_wb", "ngram_range": (2, 5)},
    "zh": {"analyzer": "char", "ngram_range": (1, 3)},
}
jieba_seconds = [0.0]

_WORD = re.compile(r"[#@]?\w+|\S")


def words(text: str, language: str) -> list[str]:
    """Cut a text into words."""
    return _WORD.findall(text.lower()) if language == "en" else _segment(text)


def _segment(text: str) -> list[str]:
    started = time.perf_counter()
    import jieba

    jieba.setLogLevel("ERROR")
    segmented: list[str] = jieba.lcut(text)
    jieba_seconds[0] += time.perf_counter() - started
    return segmented


def pipeline(recipe: str, language: str) -> Pipeline:
    """Return the ordinary pipeline for a plain recipe, with that recipe's solver settings."""
    features, learner = recipe.split("-")
    tfidf = {"sublinear_tf": True, "min_df": 2}
    cutting = (
        {"token_pattern": _WORD.pattern}
        if language == "en"
        else {"tokenizer": _segment, "token_pattern": None}
    )
    blocks = {
        "word": TfidfVectorizer(ngram_range=(1, 2), **cutting, **tfidf),
        "char": TfidfVectorizer(**CHAR_NGRAMS[language], **tfidf),
    }
    return make_pipeline(
        make_union(*(block for name, block in blocks.items() if name in features)),
        LinearSVC(C=0.15, class_weight="balanced", dual=True, tol=0.1, random_state=0)
        if learner == "svm"
        else OneVsRestClassifier(
            LogisticRegression(C=2, class_weight="balanced", solver="newton-cg", tol=1e-5)
        ),
    )


class ScikitLearn:
    """The word + character pipeline, on the first level only."""

    def __init__(self, texts: pd.Series, labels: pd.DataFrame, language: str) -> None:
        self._pipeline = pipeline("wordchar-svm", language).fit(texts, labels.iloc[:, 0])

    def predict(self, texts: list[str]) -> Sequence[str]:
        """Return the first level's labels."""
        return self._pipeline.predict(texts)

    def save(self, folder: Path) -> None:
        """Write the model."""
        joblib.dump(self._pipeline, folder / "pipeline")


class FastText:
    """fastText with character n-grams: one model per level, over texts that are cut once."""

    def __init__(self, texts: pd.Series, labels: pd.DataFrame, language: str) -> None:
        import fasttext

        self._language = language
        lines = pd.Series(self._lines(texts), texts.index)
        shortest, longest = CHAR_NGRAMS[language]["ngram_range"]
        settings = {"dim": 50, "bucket": 200_000, "epoch": 15, "lr": 0.5, "wordNgrams": 2}
        self._models: list[Any] = []
        for task in labels:
            with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
                file.writelines(("__label__" + labels[task] + " " + lines + "\n").dropna())
                file.flush()
                model = fasttext.train_supervised(
                    file.name, minn=shortest, maxn=longest, thread=1, verbose=0, **settings
                )
            self._models.append(model)

    def _lines(self, texts: Sequence[str]) -> list[str]:
        return [" ".join(words(text, self._language)).replace("\n", " ") for text in texts]

    def predict(self, texts: list[str]) -> Sequence[str]:
        """Predict every level, and return the first one's labels."""
        lines = self._lines(texts)
        levels = [model.predict(lines)[0] for model in self._models]
        return [label.removeprefix("__label__") for (label,) in levels[0]]

    def save(self, folder: Path) -> None:
        """Write the models."""
        for level, model in enumerate(self._models):
            model.save_model(str(folder / str(level)))


warnings.filterwarnings("ignore", "pkg_resources")
