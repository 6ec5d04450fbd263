"""A threshold on a model whose first level is a column that lists several labels."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from baselines import load_model
from baselines.metrics import score
from baselines.model import model_file, thresholds

pytestmark = pytest.mark.usefixtures("cases")
TABLE = "multi-with-harmless.csv"
LABELS = ["defame", "mock", "non-hostile", "scorn"]


@pytest.fixture
def predict(offlang, cases):
    offlang("train", TABLE, "--multi", "label", "--recipe", "word-lr", "--out", "model")
    return lambda *options: offlang("predict", "model", TABLE, *options)


def table(result, **options):
    return pd.read_csv(io.StringIO(result.stdout), **options)


@pytest.mark.parametrize("threshold", [0, 0.35, 0.55, 1])
def test_a_threshold_moves_every_listed_label(predict, threshold):
    written = table(predict("--threshold", threshold))
    texts, model = pd.read_csv(TABLE)["text"], load_model("model")
    for label in LABELS:
        expected = np.where(written[f"p_{label}_yes"] >= threshold, "yes", "no").tolist()
        assert written[label].tolist() == expected
        alone = table(predict("--threshold", threshold, "--task", label), header=None)
        assert alone[1].tolist() == expected
        assert model.predict(texts, label, threshold=threshold).tolist() == expected
    assert model.predict(texts, threshold=threshold).tolist() == written[LABELS].values.tolist()


def test_the_summary_counts_what_each_threshold_really_decides(predict):
    model = model_file.load(Path("model"))
    random = np.random.RandomState(0)
    scores, codes = random.normal(size=(50, 8)), random.randint(2, size=(50, 4))
    summary = thresholds.summarise(model, scores, codes)
    assert summary["listed"]["positives"] == codes.sum()
    for first, listed in zip(summary["points"], summary["listed"]["points"], strict=True):
        decided = thresholds.cascade_at(model, scores, first["threshold"])
        assert (listed["flagged"], listed["hits"]) == (decided.sum(), (decided & codes).sum())
        expected = [score(*pair).macro_f1 for pair in zip(codes.T, decided.T, strict=True)]
        assert first["macro_f1"] == pytest.approx(expected, abs=5.1e-5)


def test_a_target_for_recall_is_met_over_all_the_listed_labels(predict):
    figures = load_model("model").thresholds_["listed"]
    highest = max(
        point["threshold"]
        for point in figures["points"]
        if binomtest(point["hits"], figures["positives"], 0.7, "greater").pvalue <= 0.025
    )
    said = predict("--min-recall", 0.7).stderr
    assert f"threshold {highest:g} on the probability of each label that label lists" in said
    assert "over all those labels" in said
