"""Parquet files and DataFrames: short floats, and ids in an index or in row names like R's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from baselines import load_dataset
from baselines.tables.word_lists import as_lexicon

pytestmark = pytest.mark.usefixtures("cases")
TEXTS = ["you fool", "good day", "a clown", "thank you"]
LABELS = ["rude", "ok", "rude", "ok"]
CHANCES = [0.7, 0.2, 0.7, 0.1]


@pytest.fixture(params=["in Python", "as Parquet"])
def given(request):
    """Hand a DataFrame over as it is, or saved as a Parquet file."""

    def hand_over(frame, name="table.parquet"):
        if request.param == "in Python":
            return frame
        frame.to_parquet(name)
        return name

    return hand_over


@pytest.fixture
def gold():
    Path("gold.csv").write_text("id,label\n1,rude\n2,ok\n3,rude\n4,ok\n")
    return "gold.csv"


NAMED_INDEXES = {
    "range": pd.RangeIndex(4, 0, -1, name="id"),
    "numbers": pd.Index([4, 1, 2, 3], name="id"),
    "strings": pd.Index(["4", "1", "2", "3"], name="ID"),
    "tweet_id": pd.RangeIndex(4, 0, -1, name="tweet_id"),
    "two levels": pd.MultiIndex.from_arrays([list("aabb"), [4, 1, 2, 3]], names=["site", "id"]),
}


@pytest.mark.parametrize("kind", NAMED_INDEXES)
def test_a_named_index_holds_the_ids_of_predictions(scored, gold, kind):
    pd.DataFrame({"label": LABELS[::-1]}, index=NAMED_INDEXES[kind]).to_parquet("pred.parquet")
    assert scored(gold, "pred.parquet")["macro_f1"] == 1


@pytest.mark.parametrize("kind", NAMED_INDEXES)
def test_a_named_index_holds_the_ids_of_a_table(given, kind):
    index = NAMED_INDEXES[kind]
    table = given(pd.DataFrame({"text": TEXTS, "label": LABELS}, index=index))
    ids = load_dataset(table, id=index.names[-1])["id"]
    assert ids.tolist() == index.get_level_values(-1).astype(str).tolist()


def test_a_range_index_that_no_longer_fits_the_rows_is_ignored():
    frame = pd.DataFrame({"text": TEXTS, "label": LABELS}, index=NAMED_INDEXES["range"])
    pq.write_table(pa.Table.from_pandas(frame).slice(2), "cut.parquet")
    assert load_dataset("cut.parquet")["id"].tolist() == ["0", "1"]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_short_float_at_the_cut_is_not_under_it(scored, gold, dtype):
    pd.DataFrame({"id": [1, 2, 3, 4], "label": np.array(CHANCES, dtype)}).to_parquet("p.parquet")
    assert scored(gold, "p.parquet", "--cut", 0.7, "--map", "0=ok,1=rude")["macro_f1"] == 1
    assert scored(gold, "p.parquet", "--cut", 0.2, "--map", "0=ok,1=rude")["accuracy"] == 0.75


@pytest.mark.parametrize("dtype", ["float16", "float32", "Float32", "float32[pyarrow]", "category"])
def test_short_floats_of_every_kind_keep_their_digits(given, dtype):
    shares = pd.Series([0.9, 0.1, 0.9, None], dtype="float32").astype(dtype)
    table = given(pd.DataFrame({"text": TEXTS, "label": shares}))
    assert load_dataset(table)["label"].tolist() == ["0.9", "0.1", "0.9"]


@pytest.mark.parametrize("path", ["chances.0", "cats.rude"])
def test_short_floats_inside_lists_and_objects(path):
    columns = {
        "text": TEXTS,
        "chances": pa.array([[chance] for chance in CHANCES], pa.list_(pa.float32())),
        "cats": pa.array([(chance,) for chance in CHANCES], pa.struct({"rude": pa.float32()})),
    }
    pq.write_table(pa.table(columns), "nested.parquet")
    assert load_dataset("nested.parquet", labels=path, cut=0.7)[path].tolist() == [1, 0, 1, 0]


def test_whole_numbers_beside_a_missing_one_keep_every_digit(given):
    ids = pd.array([1234567890123456789, 1234567890123456788, None, 7], dtype="Int64")
    table = given(pd.DataFrame({"text": ids, "label": LABELS}))
    assert load_dataset(table)["text"].tolist()[:3] == [str(ids[0]), str(ids[1]), ""]


UNNAMED_INDEXES = {
    "range": pd.RangeIndex(4, 0, -1),
    "numbers": pd.Index([4, 1, 2, 3]),
    "strings": pd.Index(["4", "1", "2", "3"]),
}


@pytest.mark.parametrize("more", [{}, {"sureness": CHANCES}])
@pytest.mark.parametrize("kind", UNNAMED_INDEXES)
def test_an_unnamed_index_that_holds_golds_ids(scored, gold, given, kind, more):
    labels = pd.DataFrame({"label": LABELS[::-1], **more}, index=UNNAMED_INDEXES[kind])
    labels.to_parquet("pred.parquet")
    labels.to_csv("pred.csv")
    for name in ("pred.parquet", "pred.csv"):
        assert scored(gold, name)["macro_f1"] == 1
    texts = pd.DataFrame({"id": [1, 2, 3, 4], "text": TEXTS})
    labels = labels.rename_axis("id")
    assert load_dataset(texts, train_labels=given(labels))["label"].tolist() == LABELS


@pytest.mark.parametrize("index", [pd.RangeIndex(4), pd.RangeIndex(2, 6), pd.RangeIndex(800, 804)])
def test_an_index_that_is_left_from_another_table_means_nothing(offlang, gold, index):
    pd.DataFrame({"label": LABELS}, index=index).to_parquet("pred.parquet")
    result = offlang("score", gold, "pred.parquet", "--json")
    assert json.loads(result.stdout)["macro_f1"] == 1
    assert "by position" in result.stderr


@pytest.mark.parametrize("index", [[3, 0, 1, 2], [17, 5, 9, 2]])
def test_texts_and_labels_that_share_an_index(given, index):
    posts = pd.DataFrame({"text": TEXTS, "label": LABELS}, index=index)
    texts = given(posts[["text"]], "texts.parquet")
    read = load_dataset(texts, train_labels=given(posts[["label"]]))
    assert (read["id"].tolist(), read["label"].tolist()) == (list("0123"), LABELS)
    shuffled = given(posts[["label"]].iloc[[1, 0, 3, 2]])
    assert load_dataset(texts, train_labels=shuffled)["label"].tolist() == LABELS


def test_texts_overrule_an_index_that_fits_by_chance(scored):
    posts = pd.DataFrame({"text": TEXTS, "label": LABELS}, index=[3, 0, 1, 2])
    posts.to_csv("gold.csv", index=False)
    posts.to_csv("pred.csv")
    assert scored("gold.csv", "pred.csv")["macro_f1"] == 1


def test_an_index_that_may_be_row_numbers_is_refused(offlang):
    pd.DataFrame({"text": TEXTS, "label": LABELS}).to_csv("gold.csv", index=False)
    pd.DataFrame({"label": LABELS})[::-1].to_parquet("pred.parquet")
    assert "in another order" in offlang("score", "gold.csv", "pred.parquet", status=2).stderr


R_GOLD = {
    "write.csv": '"","text","label"\n"{}","a","rude"\n"{}","b","ok"\n"{}","c","ok"\n',
    "write.table": '"text"\t"label"\n"{}"\t"a"\t"rude"\n"{}"\t"b"\t"ok"\n"{}"\t"c"\t"ok"\n',
}
R_PREDICTIONS = {
    "write.csv": '"","x"\n"{2}","ok"\n"{0}","rude"\n"{1}","ok"\n',
    "with chances": '"","pred","p"\n"{2}","ok",0.1\n"{0}","rude",0.9\n"{1}","ok",0.2\n',
    "write.table": '"x"\n"{2}"\t"ok"\n"{0}"\t"rude"\n"{1}"\t"ok"\n',
    "ids": "id,label\n{2},ok\n{0},rude\n{1},ok\n",
}


@pytest.mark.parametrize("names", [(1, 2, 3), (40, 7, 12)])
@pytest.mark.parametrize("predictions", R_PREDICTIONS)
@pytest.mark.parametrize("gold_form", R_GOLD)
def test_rs_row_names_in_another_order_are_joined(scored, gold_form, predictions, names):
    Path("gold.txt").write_text(R_GOLD[gold_form].format(*names))
    Path("pred.txt").write_text(R_PREDICTIONS[predictions].format(*names))
    for options in (), ("--labels", "label"):
        assert scored("gold.txt", "pred.txt", *options)["macro_f1"] == 1


def test_an_index_is_no_strength_in_a_word_list(given):
    terms = given(pd.DataFrame({"term": ["fool", "clown", "idiot"]}, index=[7, 0, 2]))
    assert list(as_lexicon(terms).values()) == [{"fool": 1, "clown": 1, "idiot": 1}]


def test_a_series_without_a_name_has_no_row_for_its_heading(given):
    labels = given(pd.Series(LABELS, index=pd.RangeIndex(9, 5, -1)).to_frame())
    texts = pd.DataFrame({"id": [1, 2, 3, 4], "text": TEXTS})
    assert load_dataset(texts, train_labels=labels)["label"].tolist() == LABELS


def test_a_long_table_keeps_its_rows_and_their_index_in_step(given):
    numbers = range(2500, 0, -1)
    posts = pd.DataFrame({"text": map(str, numbers)}, index=pd.Index(numbers, name="id"))
    read = load_dataset(given(posts.assign(label=["rude", "ok"] * 1250)))
    assert read["id"].tolist() == read["text"].tolist() == list(map(str, numbers))
