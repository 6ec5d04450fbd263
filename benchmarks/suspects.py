"""Flip 5% of the first level's labels: how many of the 100 most doubted rows are flips?

python -m benchmarks.suspects
"""

from dataclasses import replace

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from baselines._data import Data
from baselines._data.datasets import DATASETS
from baselines._data.loader import Loader
from baselines._evaluation.checks.suspects import find_suspects
from baselines._taxonomy import Taxonomy

from .measuring import run_parts, show
from .peers import CHAR_NGRAMS

SEEDS, FLIPPED, READ = range(5), 0.05, 100


def _cleanlab(data: Data, seed: int) -> list[int]:
    tfidf = TfidfVectorizer(**CHAR_NGRAMS[data.language], sublinear_tf=True, min_df=2)
    pipeline = make_pipeline(tfidf, LogisticRegression(solver="newton-cg"))
    labels, folds = data.train.codes[:, 0], StratifiedKFold(5, shuffle=True, random_state=seed)
    chances = cross_val_predict(
        pipeline, data.train.texts, labels, cv=folds, method="predict_proba"
    )
    return np.argsort(get_label_quality_scores(labels, chances)).tolist()


def _shares(data: Data, seed: int) -> list[float]:
    rows = data.train
    is_flipped = np.random.default_rng(seed).random(len(rows)) < FLIPPED
    noisy = replace(
        rows, ids=list(map(str, range(len(rows)))), codes=(rows.codes[:, 0] ^ is_flipped)[:, None]
    )
    data = replace(data, taxonomy=Taxonomy(data.taxonomy.tasks[0]), train=noisy)
    ours = [int(suspect.id) for suspect in find_suspects(Loader(), data, seed)]
    return [is_flipped[ranking[:READ]].mean() for ranking in (ours, _cleanlab(data, seed))]


def flips() -> None:
    """Print the mean share over the seeds."""
    rows = []
    for name in DATASETS:
        shares = np.mean([_shares(Loader().load(name), seed) for seed in SEEDS], axis=0)
        rows.append([name, *(f"{share:.0%}" for share in shares)])
    show(f"Flips among the first {READ} rows", ["data", "`--suspects`", "cleanlab"], rows)


if __name__ == "__main__":
    run_parts(flips, libraries=["cleanlab"])
