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

from baselines.basics.types import Mask
from baselines.checks.suspects import find_suspects
from baselines.datasets.fetch import DataFolder
from baselines.datasets.known import DATASETS
from baselines.datasets.loader import Loader
from baselines.hierarchy import Hierarchy
from baselines.tables.dataset import Dataset

from .measuring import run_parts, show
from .peers import CHAR_NGRAMS

SEEDS = range(5)
FLIPPED_SHARE = 0.05
ROWS_READ = 100


def _cleanlab_ranking(data: Dataset, seed: int) -> list[int]:
    """Return the row numbers, those first whose labels cleanlab doubts most."""
    tfidf = TfidfVectorizer(**CHAR_NGRAMS[data.language], sublinear_tf=True, min_df=2)
    pipeline = make_pipeline(tfidf, LogisticRegression(solver="newton-cg"))
    labels = data.train.codes[:, 0]
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    probabilities = cross_val_predict(
        pipeline, data.train.texts, labels, cv=folds, method="predict_proba"
    )
    return np.argsort(get_label_quality_scores(labels, probabilities)).tolist()


def _with_flipped_labels(data: Dataset, is_flipped: Mask) -> Dataset:
    """Keep only the first task, swap its two labels in these rows, and use row numbers as ids."""
    labels = data.train.codes[:, 0]
    noisy_labels = np.where(is_flipped, 1 - labels, labels)
    row_numbers = [str(row) for row in range(len(labels))]
    noisy_rows = replace(data.train, ids=row_numbers, codes=noisy_labels[:, None])
    return replace(data, hierarchy=Hierarchy(data.hierarchy.tasks[0]), train=noisy_rows)


def _shares_of_flips(data: Dataset, seed: int) -> list[float]:
    """Return the share of flips among the rows that we doubt most, and that cleanlab does."""
    is_flipped = np.random.default_rng(seed).random(len(data.train)) < FLIPPED_SHARE
    noisy = _with_flipped_labels(data, is_flipped)
    our_ranking = [int(suspect.id) for suspect in find_suspects(DataFolder(), noisy, seed)]
    rankings = our_ranking, _cleanlab_ranking(noisy, seed)
    return [is_flipped[ranking[:ROWS_READ]].mean() for ranking in rankings]


def flips() -> None:
    """Print, for each dataset, the mean share of flips over the seeds."""
    rows = []
    for dataset in DATASETS:
        data = Loader().read(dataset)
        shares = np.mean([_shares_of_flips(data, seed) for seed in SEEDS], axis=0)
        rows.append([dataset, *(f"{share:.0%}" for share in shares)])
    show(f"Flips among the first {ROWS_READ} rows", ["data", "`--suspects`", "cleanlab"], rows)


if __name__ == "__main__":
    run_parts(flips, libraries=["cleanlab"])
