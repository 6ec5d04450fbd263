"""Copies of a text, and groups, stay in one fold."""

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from baselines import load_dataset, load_folds, load_model, make_model, metrics, run_benchmark
from baselines.learners.folds import FoldGroups, inner_folds

ROWS = load_dataset("olid", sample=True)


def test_a_table_without_copies_has_scikit_learns_folds_and_copies_follow_them():
    folds = load_folds(ROWS, labels="a")["fold"]
    plain = StratifiedKFold(5, shuffle=True, random_state=0).split(ROWS, ROWS["a"])
    assert all(set(folds[rows]) == {number} for number, (_, rows) in enumerate(plain))
    doubled = pd.concat([ROWS, ROWS.assign(text=ROWS["text"].str.upper() + " ")]).drop(columns="id")
    assert load_folds(doubled, labels="a")["fold"].tolist() == 2 * folds.tolist()


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(0, 30), st.integers(0, 12)),
        min_size=2,
        max_size=25,
    )
)
def test_inner_folds_cover_every_row_and_part_no_copies(rows):
    labels, copies, groups = np.array(rows).T
    folds = inner_folds(labels[:, None], 0, FoldGroups(copies, copies, groups))
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(len(rows)))
    for train, held_out in folds:
        assert len(train)
        assert len(set(copies)) == 1 or set(copies[train]).isdisjoint(copies[held_out])


@pytest.mark.parametrize("recipe", ["best", "char-lr"])
@pytest.mark.parametrize("tie", ["copies", "groups"])
def test_random_labels_stay_unlearnable_out_of_fold(offlang, tmp_path, recipe, tie):
    rows = ROWS.assign(
        label=np.random.RandomState(0).choice(["NOT", "OFF"], len(ROWS)), user=ROWS["id"]
    )
    again = rows if tie == "copies" else rows.assign(text=rows["text"].str[:11])
    pd.concat([rows, again]).drop(columns="id").to_csv(path := tmp_path / "mine.csv")
    options = ["--group", "user"] if tie == "groups" else []
    result = offlang("train", path, *options, "--recipe", recipe, "--out", tmp_path / "model")
    assert ("found 320 rows with the text of an earlier row" in result.stderr) == (tie == "copies")
    points = load_model(tmp_path / "model").thresholds_["points"]
    assert max(point["macro_f1"][0] for point in points) < 0.6


def test_repeating_a_class_costs_best_little(real_data):
    rows = load_dataset("olid", data=real_data).sample(frac=1, random_state=0)
    train, unseen = rows[:2000], rows[2000:]

    def macro_f1(table):
        model = make_model("best", "en", lexicon=[]).fit(table["text"], table["a"])
        return metrics.score(unseen["a"], model.predict(unseen["text"])).macro_f1

    assert macro_f1(pd.concat([train, train[train["a"] == "OFF"]])) > macro_f1(train) - 0.02


def test_threads_change_no_score():
    options = {"recipes": ["best", "char-svm", "word-lr"], "sample": True}
    with joblib.parallel_config(backend="threading"):
        threaded = run_benchmark("swsr", **options, jobs=4)
        fit = joblib.delayed(lambda: make_model("char-svm").fit(ROWS["text"], ROWS["a"]))
        models = joblib.Parallel(4)(fit() for _ in range(16))
    assert threaded.equals(run_benchmark("swsr", **options, jobs=1))
    assert len({model.decision_function(ROWS["text"]).tobytes() for model in models}) == 1
