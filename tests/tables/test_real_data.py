"""The real datasets: their sizes, and the published baselines that they must reproduce."""

import pytest

from baselines import load_dataset, load_model, run_benchmark


@pytest.mark.parametrize(
    ("name", "part", "rows"),
    [
        ("olid", "train", [13_240, 4_400, 3_876]),
        ("olid", "test", [860, 240, 213]),
        ("swsr", "train", [8_969] * 3),
        ("edos", "train", [14_000, 3_398, 3_398]),
        ("edos", "test", [4_000, 970, 970]),
        ("cold", "train", [25_726]),
        ("cold", "test", [5_323]),
    ],
)
def test_every_row_is_read(real_data, name, part, rows):
    table = load_dataset(name, part, data=real_data)
    assert table.iloc[:, 2:].count().tolist() == rows
    assert table["id"].is_unique


def test_the_olid_papers_baselines_are_reproduced(real_data):
    table = run_benchmark("olid", recipes=["majority", "unigram-svm"], data=real_data, jobs=1)
    scores = table.query("scoring == 'independent'").groupby("recipe")["macro_f1"].agg(list)
    assert scores["majority"] == pytest.approx([0.42, 0.47, 0.21], abs=0.005)
    assert scores["unigram-svm"] == pytest.approx([0.69, 0.64, 0.45], abs=0.04)


def test_an_olid_model_is_small_and_can_be_audited(real_data, offlang, tmp_path):
    offlang("train", "olid", "--data", real_data, "--out", path := tmp_path / "model")
    assert path.stat().st_size < 10_000_000
    audit = load_model(path).audit(data=real_data)
    assert (len(audit.tests), sum(test.cases for test in audit.tests)) == (29, 3_728)
    assert len(audit.groups) == 7


def test_a_table_says_that_the_published_scores_are_for_other_labels(real_data, tmp_path):
    merged = {"c": {"OTH": "GRP"}}
    run_benchmark("olid", recipes="majority", map=merged, data=real_data, jobs=1, out=tmp_path)
    table = (tmp_path / "results.md").read_text(encoding="utf-8")
    assert "The published scores are left out: they are for other labels." in table
    assert "(published)" not in table
