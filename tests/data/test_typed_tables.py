"""Parquet files and DataFrames: pandas' index, short floats, and columns that are not used."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from baselines import load_dataset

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
    assert load_dataset("nested.parquet", labels=path, cut=0.7)[path].tolist() == list("1010")


def test_whole_numbers_beside_a_missing_one_keep_every_digit(given):
    ids = pd.array([1234567890123456789, 1234567890123456788, None, 7], dtype="Int64")
    table = given(pd.DataFrame({"text": ids, "label": LABELS}))
    assert load_dataset(table)["text"].tolist()[:3] == [str(ids[0]), str(ids[1]), ""]
