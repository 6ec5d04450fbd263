"""`train`, `predict`, `explain`, `check` and `--help`."""

import io
import json
import subprocess
import sys
from itertools import count

import pandas as pd
import pytest

from baselines import load_dataset, load_model, metrics
from baselines.checks import installation
from baselines.cli.program import main
from baselines.model.model_file import load
from baselines.predicting import Labeller, write_labels
from baselines.tables.posts import Post


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", **options)


def table(printed):
    return pd.read_csv(io.StringIO(printed), dtype={"id": str}, keep_default_na=False)


@pytest.fixture
def posts(tmp_path):
    rows = load_dataset("olid", "test", sample=True)
    rows.to_csv(tmp_path / "posts.csv", index=False)
    return rows, tmp_path / "posts.csv"


def test_help_loads_no_heavy_library():
    imported = python("-X", "importtime", "-m", "baselines", "--help").stderr
    assert "click" in imported
    assert not any(name in imported for name in ("sklearn", "pandas", "numpy", "scipy", "jieba"))


@pytest.mark.parametrize("command", main.commands)
def test_every_command_has_an_example(offlang, command):
    assert f"offlang {command}" in offlang(command, "--help").stdout.partition("Example")[2]


def test_the_same_training_writes_the_same_bytes(offlang, sample_models, tmp_path):
    offlang("train", "olid", "--sample", "--out", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == sample_models["olid"].read_bytes()


def test_best_trains_without_a_lexicon_and_says_so(offlang, posts, tmp_path):
    result = offlang("train", posts[1], "--labels", "a,b", "--out", tmp_path / "model")
    assert "no lexicon" in result.stderr
    assert load_model(tmp_path / "model").tasks_ == ["a", "b"]


def test_predict_writes_the_cascade_and_its_probabilities_in_order(offlang, sample_models, posts):
    rows, path = posts
    written = table(offlang("predict", sample_models["olid"], path).stdout)
    model = load_model(sample_models["olid"])
    assert list(written.columns[:5]) == ["id", "a", "b", "c", "p_a_NOT"]
    assert written["id"].tolist() == rows["id"].tolist()
    labels = [[label or "" for label in row] for row in model.predict(rows["text"])]
    assert written[["a", "b", "c"]].to_numpy().tolist() == labels
    expected = model.predict_proba(rows["text"])[2]
    assert written.filter(like="p_c_").to_numpy() == pytest.approx(expected, abs=1e-6)


def test_one_tasks_predictions_are_what_score_reads(offlang, sample_models, posts, tmp_path):
    rows, path = posts
    offlang("predict", sample_models["olid"], path, "--task", "b", "--out", out := tmp_path / "b")
    assert len(out.read_text().splitlines()) == len(rows)
    scored = json.loads(offlang("score", "olid", out, "--sample", "--json").stdout)
    rows = rows.dropna(subset="b")
    in_python = metrics.score(
        rows["b"], load_model(sample_models["olid"]).predict(rows["text"], "b")
    )
    assert scored["macro_f1"] == in_python.macro_f1


def test_standard_input_keeps_its_order_with_two_jobs(sample_models):
    texts = [f"you idiot {number}" if number % 3 else "a fine day" for number in range(12_000)]
    arguments = "-m", "baselines", "predict", sample_models["olid"], "-", "--jobs", 2
    written = table(python(*arguments, input="\n".join(texts)).stdout)
    assert written["id"].tolist() == list(map(str, range(len(texts))))
    assert written["a"].tolist() == load_model(sample_models["olid"]).predict(texts, "a").tolist()


def test_predict_writes_before_its_input_ends(sample_models):
    class Head(io.StringIO):
        def flush(self):
            raise BrokenPipeError

    endless = (Post(str(number), "some text", has_id=True, split=None) for number in count())
    with pytest.raises(BrokenPipeError):
        write_labels(Labeller(load(sample_models["olid"]), 0), endless, out := Head(), 1)
    assert out.getvalue().startswith("0,")


def test_an_empty_text_keeps_its_row(offlang, sample_models, tmp_path):
    (path := tmp_path / "posts.csv").write_text("id,text\n007,\n8,null\n")
    result = offlang("predict", sample_models["olid"], path)
    assert table(result.stdout)["id"].tolist() == ["007", "8"]
    assert "empty" in result.stderr


def test_chinese_for_an_english_model_warns(offlang, sample_models, tmp_path):
    (path := tmp_path / "posts.txt").write_text("今天天气很好\n", encoding="utf-8")
    assert "warning" in offlang("predict", sample_models["olid"], path).stderr
    assert "warning" in offlang("explain", sample_models["olid"], "今天天气很好").stderr
    assert "warning" not in offlang("predict", sample_models["swsr"], path).stderr


def test_no_output_overwrites_an_input(offlang, sample_models, posts):
    before = posts[1].read_bytes()
    offlang("predict", sample_models["olid"], posts[1], "--out", posts[1], status=2)
    offlang("train", posts[1], "--labels", "a", "--out", posts[1], status=2)
    assert posts[1].read_bytes() == before


def test_a_bad_row_leaves_the_previous_output(offlang, sample_models, tmp_path):
    (path := tmp_path / "posts.csv").write_text("id,text\n1,fine\n2,too,many\n")
    (out := tmp_path / "out.csv").write_text("previous")
    result = offlang("predict", sample_models["olid"], path, "--out", out, status=2)
    assert "line 3" in result.stderr
    assert out.read_text() == "previous"


def test_the_printed_explanation_adds_up(offlang, sample_models):
    text = "you are an idiot \x1b[2J on a fine day to be out in the warm sun"
    printed = offlang("explain", sample_models["olid"], text).stdout
    assert "\x1b" not in printed
    lines = printed.partition("\nb:")[0].splitlines()
    *parts, score = (float(line.split()[0]) for line in lines if line[1:2].isdigit())
    assert "more)" in printed
    assert sum(parts) == pytest.approx(score, abs=0.0005 * len(lines))


def test_check_passes_and_can_fail(offlang, monkeypatch):
    assert offlang("check").stdout.count("ok ") == 7
    # As if the labels had leaked into the features.
    monkeypatch.setattr(installation, "_with_shuffled_labels", lambda job: job)
    monkeypatch.setattr(installation, "_DATASETS", ["olid"])
    assert "FAIL  olid: shuffled labels" in offlang("check", status=1).stdout
