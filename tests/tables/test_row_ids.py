"""The ids of a labelled table, and the note on the rows that it leaves out."""

import logging
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset, load_folds, run_benchmark

pytestmark = pytest.mark.usefixtures("cases")


@pytest.fixture
def posts(cases):
    return pd.read_csv("named-id.csv", dtype=str).assign(label=["NOT", "OFF"] * 6)


def test_run_keeps_the_ids_that_score_and_predict_use(posts, scored):
    posts.to_csv("posts.csv", index=False)
    table = run_benchmark("posts.csv", recipes="word-lr", jobs=1, out="out")
    written = "out/predictions/posts/label/word-lr.csv"
    assert pd.read_csv(written, header=None, dtype=str)[0].tolist() == posts["post_id"].tolist()
    assert scored("posts.csv", written)["macro_f1"] == pytest.approx(table["macro_f1"][0], abs=1e-4)


@pytest.mark.parametrize("split", ["cv", "grouped-cv"])
def test_ids_do_not_move_the_folds(posts, split):
    posts["post_id"] = list("lkjihgfedcba")
    posts["thread"] = ["a", "a", "b", "b", *[""] * 8]
    with_ids = load_folds(posts, split, group="thread")
    numbered = load_folds(posts.drop(columns="post_id"), split, group="thread")
    assert with_ids["id"].tolist() == list("lkjihgfedcba")
    assert with_ids["fold"].tolist() == numbered["fold"].tolist()


@pytest.mark.parametrize("first_id", [1, 500])
def test_predictions_keyed_by_row_number_are_refused(posts, first_id):
    posts["post_id"] = range(first_id, first_id + 12)
    posts[::-1]["label"].to_csv("by-number.csv", header=False)
    with pytest.raises(ValueError, match="missing id"):
        run_benchmark(posts, recipes="majority", jobs=1, add={"Ours": "by-number.csv"})


def test_ids_that_repeat_late_in_the_table_give_way_to_row_numbers():
    frame = pd.DataFrame({"post_id": [*range(1, 1002), 1], "text": "a", "label": ["x", "y"] * 501})
    assert load_dataset(frame)["id"].tolist() == list(map(str, range(1002)))


@pytest.mark.parametrize(("cell", "suggests_map"), [("-1", False), ("", True)])
def test_map_is_not_suggested_for_rows_that_it_left_out(cell, suggests_map, caplog):
    caplog.set_level(logging.INFO, "baselines")
    Path("a.csv").write_text(f"text,label\na,ok\nb,rude\nc,-1\nd,{cell}\n")
    assert len(load_dataset("a.csv", map="-1=")) == 2
    (said,) = [message for message in caplog.messages if "leaving out 2 rows" in message]
    assert ("--map" in said) == suggests_map
