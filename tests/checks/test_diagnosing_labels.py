"""`check --suspects` and `check --signal`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from baselines import load_dataset
from baselines.checks.signal import _auc
from baselines.checks.suspects import _doubts

pytestmark = pytest.mark.usefixtures("cases")
ROWS = load_dataset("olid", sample=True).sample(frac=1, random_state=0).reset_index(drop=True)


def test_a_planted_slip_at_each_level_leads_the_suspects(offlang):
    rows = ROWS.copy()
    rows.loc[len(rows)] = ["top", "you stupid idiot, you fool", "NOT", None, None]
    rows.loc[len(rows)] = ["below", "@USER you are a stupid idiot", "OFF", "UNT", None]
    rows.to_csv("mine.csv")
    offlang("check", "mine.csv", "--labels", "a,b,c", "--suspects", "out.csv")
    found = pd.read_csv("out.csv")
    assert list(found) == ["id", "task", "label", "predicted", "probability"]
    assert found["probability"].is_monotonic_decreasing
    first = found[:5].iloc[:, :4].to_numpy().tolist()
    assert ["top", "a", "NOT", "OFF"] in first
    assert ["below", "b", "UNT", "TIN"] in first
    offlang("check", "mine.csv", "--labels", "a", "--suspects", "mine.csv", status=2)


@pytest.mark.parametrize("seed", range(5))
def test_tied_scores_get_one_probability_in_any_order(seed):
    # The two upper scores are out of order, so they pool: 4 of their 6 rows have the label 1.
    scores = np.array([0.2, 0.2, 0.2, 0.2, 0.6, 0.6, 0.6, 0.6, 0.9, 0.9])
    labels = np.array([0, 0, 0, 1, 0, 1, 1, 1, 0, 1])
    share_of_ones = np.where(scores == 0.2, 1 / 4, 4 / 6)
    expected = np.where(labels == 1, 1 - share_of_ones, share_of_ones)
    order = np.random.default_rng(seed).permutation(len(labels))
    chances = np.column_stack([1 - scores, scores])
    np.testing.assert_allclose(_doubts(chances[order], labels[order]), expected[order])


@pytest.fixture
def signal(offlang):
    def lines(rows, labels, status):
        rows.to_csv("mine.csv")
        printed = offlang("check", "mine.csv", "--labels", labels, "--signal", status=status).stdout
        return {line[6:].partition(":")[0]: line for line in printed.splitlines()}

    return lines


def test_a_level_that_only_its_parent_predicts_fails(signal):
    noise = np.random.RandomState(0).choice(["x", "y"], len(ROWS))
    lines = signal(ROWS.assign(b=np.where(ROWS["a"] == "OFF", noise, "outside")), "a,b", 1)
    assert lines["signal in a"].startswith("ok")
    assert lines["signal in b"].startswith("FAIL")
    assert lines["order of a"].startswith("ok")


def test_a_sorted_file_is_told_from_a_drift(signal):
    assert "sorted by label" in signal(ROWS.sort_values("a"), "a", 0)["order of a"]
    place = (ROWS["a"] == "OFF") + 0.6 * np.random.RandomState(0).randn(len(ROWS))
    assert "drift" in signal(ROWS.iloc[place.argsort()], "a", 0)["order of a"]


def test_the_auc_is_scikit_learns():
    random = np.random.RandomState(0)
    labels, scores = random.randint(3, size=200), random.rand(200, 3).round(1)
    expected = np.mean([roc_auc_score(labels == label, scores[:, label]) for label in range(3)])
    assert _auc(scores, labels, np.ones((200, 3), bool), np.arange(200)).value == pytest.approx(
        expected
    )


def test_swsrs_target_follows_the_file_and_not_the_text(offlang, real_data):
    printed = offlang(
        "check", "swsr", "--data", real_data, "--allow", 1, "--signal", status=1
    ).stdout
    assert [line.split(":")[0] for line in printed.splitlines() if "FAIL" in line] == [
        "FAIL  signal in target"
    ]
    assert "order of target: the labels drift" in printed
