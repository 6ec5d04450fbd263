"""Where a file leaves a doubt, the answer is right or the command refuses."""

import json
from pathlib import Path

import pandas as pd
import pytest

from baselines import InputError, load_dataset, load_model, make_model, run_benchmark
from baselines.demo.app import create_app
from baselines.labels.harmless import says_harmless
from baselines.model.model_file import load

QUICK = "--recipes", "word-svm", "--jobs", 1, "--out", "out"
TRAIN = "--recipe", "word-lr", "--out", "model"


@pytest.fixture(autouse=True)
def _in_guesses(cases, monkeypatch):
    monkeypatch.chdir(cases("guesses"))


def first_result():
    return pd.read_csv("out/results.csv").iloc[0]


@pytest.mark.parametrize("harmless", ["healthy", "abuse-free"])
def test_a_threshold_needs_a_harmless_label_that_is_stated_or_certain(offlang, harmless):
    table = f"{harmless}.csv"
    offlang("train", table, *TRAIN)
    offlang("predict", "model", table)
    for option in ("--threshold", "--min-precision", "--min-recall"):
        refused = offlang("predict", "model", table, option, 0.99, status=2)
        assert "--harmless" in refused.stderr
        assert not refused.stdout
    assert "--harmless" in offlang("audit", "model", "--sample", status=2).stderr

    stated = "predict", "model", table, "--harmless", harmless, "--out", "labels.csv"
    offlang(*stated, "--threshold", 0.99)
    assert set(pd.read_csv("labels.csv")["label"]) == {harmless}
    later = offlang(*stated, "--min-recall", 0.7).stderr
    model = load_model("model")
    with pytest.raises(InputError, match="harmless="):
        model.predict(["thanks"], threshold=0.99)
    assert model.set_params(harmless=harmless).predict(["thanks"], threshold=0.99) == [harmless]

    offlang("train", table, *TRAIN, "--harmless", harmless)
    assert offlang("predict", "model", table, "--min-recall", 0.7).stderr == later


def test_predict_corrects_a_wrong_harmless_label(offlang):
    offlang("train", "healthy.csv", *TRAIN, "--harmless", "unhealthy")
    options = "--harmless", "healthy", "--threshold", 0.99, "--task", "label"
    assert "unhealthy" not in offlang("predict", "model", "healthy.csv", *options).stdout


def test_the_demo_calls_nothing_flagged_without_a_harmless_label(offlang):
    offlang("train", "healthy.csv", *TRAIN)
    client = create_app({"mine": load(Path("model"))}).test_client()
    answer = client.post("/analyse", json={"text": "you fool", "thresholds": [0.5]}).json
    assert (answer["is_flagged"], answer["flag_probability"]) == (None, None)
    assert answer["forks"][0]["chosen"] == 1
    assert (
        "no model has" in offlang("demo", "model", "--harmless", "x", "--port", 0, status=2).stderr
    )


def test_which_names_are_certainly_harmless():
    for name in ("NOT", "not hate", "non_sexist", "noHateSpeech", "hate absent", "非冒犯"):
        assert says_harmless(name), name
    for name in ("unhealthy", "unsafe", "insult", "not hate but offensive", "not_ok", "notable"):
        assert not says_harmless(name), name


def test_ids_are_never_read_as_row_numbers(scored):
    assert scored("post-id.gold.csv", "post-id.pred.csv", "--labels", "label")["macro_f1"] == 1
    assert scored("post-id.gold.csv", "post-id.pred.csv")["macro_f1"] == 1


@pytest.mark.parametrize("options", [(), ("--labels", "label")])
def test_gold_that_was_sorted_since_is_joined_by_its_texts(offlang, scored, options):
    assert scored("sorted.gold.csv", "sorted.pred.csv", *options)["macro_f1"] == 1

    offlang("train", "clean.csv", *TRAIN)
    offlang("predict", "model", "clean.csv", "--out", "predicted.csv")
    assert scored("clean.csv", "predicted.csv", *options)["macro_f1"] == 1
    gold = pd.read_csv("clean.csv")
    gold.assign(post_id=range(100, 140)).to_csv("with-ids.csv", index=False)
    assert scored("with-ids.csv", "predicted.csv", *options)["macro_f1"] == 1
    gold.sort_values("text").to_csv("clean.csv", index=False)
    assert scored("clean.csv", "predicted.csv", *options)["macro_f1"] == 1

    # A text that comes twice no longer tells the rows apart.
    twice = pd.concat([gold, gold[:1]])
    twice.to_csv("predicted.csv", index=False)
    twice.sort_values("text").to_csv("clean.csv", index=False)
    assert "data row 1" in offlang("score", "clean.csv", "predicted.csv", *options, status=2).stderr


def test_gold_without_ids_is_joined_by_position(scored):
    gold = pd.read_csv("clean.csv")
    for ids in (range(1, 41), [f"t{row}" for row in range(40)]):
        gold.assign(id=ids)[["id", "label"]].to_csv("mine.csv", index=False)
        assert scored("clean.csv", "mine.csv", "--labels", "label")["macro_f1"] == 1


def test_probabilities_against_ratings_need_the_option(offlang, scored):
    files = "ratings.gold.csv", "ratings.pred.csv", "--cut", 3
    assert "--predictions-are" in offlang("score", *files, status=2).stderr
    assert scored(*files, "--predictions-are", "final")["macro_f1"] == 1


def test_a_model_that_was_trained_without_the_map_is_refused(offlang, scored):
    gold = pd.read_csv("clean.csv")
    gold.assign(label=(gold["label"] == "rude").astype(int)).to_csv("gold.csv", index=False)
    swap = "--map", "0=1,1=0"
    for trained_with, status in (((), 2), (swap, 0)):
        offlang("train", "gold.csv", *TRAIN, *trained_with)
        offlang("predict", "model", "gold.csv", "--out", "predicted.csv")
        for system in ("model", "predicted.csv"):
            printed = offlang("score", "gold.csv", system, *swap, status=status).output
            assert ("--predictions-are" if status else "macro-F1     1.0000") in printed


@pytest.mark.parametrize("table", ["total.csv", "stray.csv", "ref-error.csv"])
def test_a_stray_label_is_refused_with_its_line(offlang, table):
    labels = pd.read_csv(table, dtype=str)["label"]
    row, stray = next(labels[~labels.isin(["ok", "rude"])].items())
    for command in (("run", table, *QUICK), ("train", table, *TRAIN)):
        said = offlang(*command, status=2).stderr
        assert f"{table}, line {row + 2}: in label, the label {stray!r}" in said
        assert "--map" in said
    with pytest.raises(InputError, match="--map"):
        load_dataset(table)
    offlang("check", table, status=(1, 2))
    offlang("run", table, *QUICK, "--map", f"{stray}=")
    assert first_result()["n"] == (labels != stray).sum()
    offlang("run", table, *QUICK, "--map", f"{stray}={stray}")
    assert first_result()["n"] == len(labels)


def test_gold_alone_may_have_a_class_with_one_row(scored):
    assert len(scored("stray.csv", "stray.csv", "--labels", "label")["per_class"]) == 3


def test_a_held_out_cell_may_not_list_an_unknown_label():
    train = pd.DataFrame({"text": list("abcd"), "kinds": ["x", "x;y", "y", ""]})
    test = pd.DataFrame({"text": list("ef"), "kinds": ["x", "y;z"]})
    with pytest.raises(InputError, match="row 1: in kinds, the label 'z' is in no training row"):
        run_benchmark(train, test=test, multi="kinds", recipes="majority")


def test_a_misspelt_map_is_refused(offlang):
    said = offlang("run", "clean.csv", *QUICK, "--map", "rud=bad", status=2).stderr
    assert "did you mean 'rude'" in said


def test_a_split_column_is_followed_but_not_by_predict(offlang):
    assert "30 training rows, 10 test rows" in offlang("run", "split.csv", *QUICK).stderr
    assert first_result()[["split", "n"]].tolist() == ["test", 10]
    assert "on 30 rows" in offlang("train", "split.csv", *TRAIN).stderr
    for options, n_rows in [
        ((), 40),
        (("--split-column", "none"), 40),
        (("--split-column", "split"), 10),
    ]:
        assert len(offlang("predict", "model", "split.csv", *options).stdout.split()) == 1 + n_rows
    offlang("run", "split.csv", *QUICK, "--split-column", "none")
    assert first_result()[["split", "n"]].tolist() == ["cv", 40]


def test_a_doubtful_split_column_is_refused():
    table = pd.read_csv("split.csv")
    with pytest.raises(InputError, match=r"row 5: 'split' holds 'extra'.*--split-column none"):
        load_dataset(table.assign(split=table["split"].mask(table.index == 5, "extra")))
    with pytest.raises(InputError, match="several split columns"):
        load_dataset(table.assign(other=table["split"]))


def test_a_comma_that_may_mark_thousands_is_refused(offlang):
    assert "1,050" in offlang("run", "thousands.csv", "--cut", 500, status=2).stderr
    means = pd.DataFrame({"text": list("abcd"), "label": ["1,333", "0,5", "2,667", "3"]})
    assert load_dataset(means, cut=2)["label"].tolist() == [0, 0, 1, 1]


def test_lists_of_zeros_and_ones_are_refused(offlang):
    said = offlang("run", "multi-hot.csv", "--multi", "label", status=2).stderr
    assert "pandas.md#one-hot-columns" in said


def test_true_and_false_answer_one_listed_label(scored):
    pd.DataFrame({"text": list("abcd"), "kinds": ["x", "x;y", "y", "y"]}).to_csv("gold.csv")
    pd.DataFrame({"label": [True, True, False, False]}).to_csv("mine.csv", index=False)
    assert scored("gold.csv", "mine.csv", "--multi", "kinds", "--task", "x")["macro_f1"] == 1


def test_each_file_has_its_own_encoding(offlang, scored):
    options = "--labels", "label", "--encoding", "cp1252"
    assert scored("cp1252.csv", "utf8.pred.csv", *options)["macro_f1"] == 1
    offlang("run", "utf16.txt", *QUICK)
    Path("late.csv").write_bytes(b"text,label\n" + b"plain,ok\n" * 40_000 + b"caf\xe9,ok\n")
    assert load_dataset("late.csv", encoding="cp1252")["text"].iloc[-1] == "café"


def test_best_without_a_lexicon_has_another_name(offlang):
    table = load_dataset("olid", sample=True)[:80]
    options = {"labels": "a", "recipes": "majority,best,best-blind", "jobs": 1}
    without = run_benchmark(table, **options, out="out")
    assert list(without["recipe"][:3]) == ["majority", "best-nolex", "best-blind-nolex"]
    assert Path("out/predictions/table/a/best-nolex.csv").exists()
    named = run_benchmark(table, **options | {"recipes": "best,best-nolex"}, lexicon=["idiot"])
    assert list(named["recipe"][:2]) == ["best", "best-nolex"]
    assert named["macro_f1"][1] == without["macro_f1"][1]
    assert (
        run_benchmark(table, **options | {"recipes": "best"}, language="de")["recipe"][0] == "best"
    )

    table.to_csv("mine.csv")
    offlang("train", "mine.csv", "--labels", "a", "--out", "model")
    make_model("best", lexicon=[]).fit(table["text"], table["a"]).save("fitted")
    assert load_model("model").recipe == load_model("fitted").recipe == "best-nolex"


def test_files_that_people_commit_hold_no_absolute_path(offlang):
    for folder in ("one", "two"):
        Path(folder).mkdir()
        pd.read_csv("clean.csv")["label"].to_csv(f"{folder}/mine.csv", index=False)
    added = [f"--add=Ours={Path(folder, 'mine.csv').resolve()}" for folder in ("one", "two")]
    offlang("run", Path("clean.csv").resolve(), *QUICK, *added)
    for name in ("runs.csv", "run.json"):
        assert str(Path.cwd().parent) not in Path("out", name).read_text()
    run = json.loads(Path("out/run.json").read_text())
    assert run["datasets"]["clean"]["added"] == {"Ours": "one/mine.csv, two/mine.csv"}
