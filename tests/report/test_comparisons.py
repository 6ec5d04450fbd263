"""comparisons.csv, and the † that follows it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset, run_benchmark
from baselines.metrics.significance import Comparison
from baselines.metrics.wording import verdict_on

GOLD = load_dataset("olid", "test", sample=True)
# The rows that each added system gets wrong. So few differ that every swap can be tried.
WRONG = {"top": [], "one": [0], "six": range(6), "seven": range(10, 17), "nine": range(20, 29)}


def answers(name):
    labels = GOLD["a"].copy()
    labels.iloc[list(WRONG[name])] = labels.iloc[list(WRONG[name])].map(
        {"OFF": "NOT", "NOT": "OFF"}
    )
    return labels.to_numpy(dtype=str)


def exact_p_value(first, second):
    def gap(one, other):
        gold = GOLD["a"].to_numpy(dtype=str)
        return abs(f1_score(gold, one, average="macro") - f1_score(gold, other, average="macro"))

    (differing,) = np.nonzero(first != second)
    gaps = []
    for choices in product([False, True], repeat=len(differing)):
        is_swapped = np.isin(np.arange(len(first)), differing[list(choices)])
        gaps.append(gap(np.where(is_swapped, second, first), np.where(is_swapped, first, second)))
    return np.mean(np.array(gaps) >= gaps[0] - 1e-12)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("comparisons")
    for name in WRONG:
        GOLD[["id"]].assign(label=answers(name)).to_csv(root / f"{name}-a.csv", index=False)
    add = {name: root / f"{name}-{{task}}.csv" for name in WRONG}
    run_benchmark("olid", sample=True, recipes="majority,best", add=add, jobs=1, out=root / "out")
    return root / "out"


@pytest.fixture(scope="module")
def table(out):
    return pd.read_csv(out / "comparisons.csv")


def test_every_system_meets_the_top_one_and_every_added_one_meets_best(table):
    assert ",".join(table) == (
        "dataset,task,scoring,first,second,difference,low,high,p_value,p_holm,note"
    )
    for scoring in ("independent", "cascade"):
        rows = table[(table["task"] == "a") & (table["scoring"] == scoring)]
        assert rows.groupby("second")["first"].agg(sorted).to_dict() == {
            "top": sorted({*WRONG, "majority", "best"} - {"top"}),
            "best": sorted(WRONG),
        }
    assert table.query("task == 'b'")["scoring"].tolist() == ["independent", "cascade"]


@pytest.mark.parametrize("name", ["one", "six", "seven"])
def test_a_p_value_is_that_of_trying_every_swap(table, name):
    row = table[(table["first"] == name) & (table["second"] == "top")].iloc[0]
    exact = exact_p_value(answers(name), answers("top"))
    standard_error = np.sqrt(exact * (1 - exact) / 2000)
    assert row["p_value"] == pytest.approx(exact, abs=3 * standard_error + 1 / 2001)
    macro_f1 = f1_score(GOLD["a"].to_numpy(dtype=str), answers(name), average="macro")
    assert row["difference"] == pytest.approx(macro_f1 - 1, abs=1e-4)


def test_the_correction_is_holms_within_each_family(table):
    for _, family in table.groupby(["dataset", "task", "scoring", "second"]):
        p_values = family["p_value"].to_numpy()
        steps = [(p_values >= p).sum() * p for p in p_values]
        expected = [min(1, np.max(steps, where=p_values <= p, initial=0)) for p in p_values]
        assert family["p_holm"].tolist() == pytest.approx(expected, rel=1e-4)


def test_the_dagger_follows_the_corrected_p_value(out, table):
    rows = table.query("task == 'a' and scoring == 'independent' and second == 'top'")
    assert ((rows["p_value"] < 0.05) & (rows["p_holm"] >= 0.05)).any()
    lines = (out / "results.md").read_text(encoding="utf-8").splitlines()
    cells = [line.split("|") for line in lines if line.startswith("|")]
    marked = {name.strip() for _, name, first_cell, *_ in cells if "†" in first_cell}
    assert marked == set(rows.query("p_holm >= 0.05")["first"])


def test_one_system_leaves_only_the_header(tmp_path):
    run_benchmark("cold", sample=True, recipes="majority", jobs=1, out=tmp_path)
    assert pd.read_csv(tmp_path / "comparisons.csv").shape == (0, 10)


@pytest.mark.parametrize(
    ("low", "p_value", "disagree"),
    [(0.01, 0.01, False), (0.01, 0.06, True), (-0.01, 0.04, True), (-0.01, 0.2, False)],
)
def test_compare_says_which_to_trust_only_if_they_disagree(low, p_value, disagree):
    _, verdict = verdict_on(Comparison(0.8, 0.75, 0.05, low, 0.1, p_value), "ours", "theirs")
    assert ("trust the p-value" in verdict) == disagree
