"""How --map, --cut, --multi, patterns and cascades combine when predictions are scored."""

import json
import os
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pandas as pd
import pytest

from baselines import InputError, load_dataset, load_model, metrics, run_benchmark
from baselines.cli import main

THIRD = pytest.approx(1 / 3)
MULTI = "--multi", "label"


@pytest.fixture(autouse=True)
def _among_the_cases(cases, monkeypatch):
    monkeypatch.chdir(cases("scoring"))


@pytest.fixture
def score(offlang):
    """Return the macro-F1 of `offlang score`, and what it said on standard error."""

    def invoke(*arguments):
        result = offlang("score", *arguments, "--json")
        return json.loads(result.stdout)["macro_f1"], result.stderr

    return invoke


def save(name, **columns):
    """Write a table whose ids count from 1, unless they are given."""
    n_rows = len(next(iter(columns.values())))
    Path(name).parent.mkdir(exist_ok=True)
    pd.DataFrame({"id": range(1, n_rows + 1), **columns}).to_csv(name, index=False)
    return name


def added(pattern, labels, source="levels.csv", **options):
    """Return the macro-F1 of an added system, by task and scoring."""
    table = run_benchmark(
        source, labels=labels, add={"Ours": pattern}, recipes="majority", jobs=1, **options
    )
    ours = table[table["recipe"] == "Ours"]
    return ours.set_index(["task", "scoring"])["macro_f1"].to_dict()


def test_a_copy_of_gold_beside_the_predictions_is_not_scored(offlang, score):
    files = "gold.csv", "gold-beside.csv"
    assert "--predicted pred_label" in offlang("score", *files, status=2).stderr
    assert score(*files, "--predicted", "pred_label")[0] == THIRD
    assert score(*files, "--predicted", "label")[0] == 1


def test_a_perfect_column_is_scored_if_no_other_holds_labels(score):
    labels = ["rude", "ok", "rude", "ok"]
    assert score("gold.csv", save("mine.csv", label=labels, sure=[0.9, 1, 0, 1]))[0] == 1
    assert score("levels.csv", "levels.csv", "--labels", "rude,rude_word", "--task", "rude")[0] == 1


def test_a_prediction_column_answers_one_task_even_beside_golds_columns(offlang):
    pd.read_csv("levels.csv").assign(prediction=1).to_csv("mine.csv", index=False)
    command = "score", "levels.csv", "mine.csv", "--labels", "rude,rude_word"
    assert "name it with --task" in offlang(*command, status=2).stderr


def test_another_tasks_column_is_not_taken(offlang, score):
    mine = save("mine.csv", rude=pd.read_csv("levels.csv")["rude_word"])
    command = "levels.csv", mine, "--labels", "rude,rude_word", "--task", "rude_word"
    assert "--predicted rude" in offlang("score", *command, status=2).stderr
    assert score(*command, "--predicted", "rude")[0] == 1


def test_a_map_that_fits_both_readings_is_refused_with_both_scores(offlang, score):
    command = "merged.gold.csv", "merged.pred.csv", "--map", "0=1,2=0"
    said = offlang("score", *command, status=2).stderr
    assert all(part in said for part in ("0.3333", "1.0000", "--predictions-are"))
    assert score(*command, "--predictions-are", "final") == (1, "")
    assert score(*command, "--predictions-are", "raw") == (THIRD, "")


def test_probabilities_against_ratings(offlang, score):
    command = "ratings.gold.csv", "ratings.pred.csv", "--cut", 3
    assert "--predictions-are final" in offlang("score", *command, status=2).stderr
    percent = save("percent.csv", label=[10, 20, 90, 80])
    assert "not on the scale" in offlang("score", command[0], percent, "--cut", 3, status=2).stderr
    assert score(*command, "--predictions-are", "final") == (1, "")
    assert score(*command, "--predictions-are", "final", "--map", "0=ok,1=rude") == (1, "")


def test_zeros_and_ones_are_cut_already_unless_they_may_be_ratings(offlang, score):
    mine = save("mine.csv", label=[0, 0, 1, 1])
    assert score("ratings.gold.csv", mine, "--cut", 3) == (1, "")
    from_zero = save("from-zero.csv", label=[0, 1, 3, 4])
    assert "it scores 0.3333" in offlang("score", from_zero, mine, "--cut", 3, status=2).stderr
    assert score(from_zero, mine, "--cut", 3, "--predictions-are", "raw")[0] == THIRD


def test_a_cut_for_one_task_wins_over_the_plain_one(offlang):
    table = save("rated.csv", text=list("wxyz"), rude=[1, 2, 4, 5], hate=[0.1, 0.9, 0.2, 0.8])
    Path("card.toml").write_text(f'train = "{table}"\ncut = {{ Hate = 0.5 }}\n')
    for source, cut in [(table, [3, "hate:0.5"]), ("card.toml", 3)]:
        rows = load_dataset(source, labels="rude,hate", cut=cut)
        assert (list(rows["rude"]), list(rows["hate"])) == ([0, 0, 1, 1], [0, 1, 0, 1])
    for cut, cause in [(9, "'rude' is under 9"), ("rood:3", "--cut finds no task 'rood'")]:
        assert cause in offlang("folds", table, "--labels", "rude", "--cut", cut, status=2).stderr


@pytest.mark.parametrize("cut", ["nan", "rude:", True, {"rude": "high"}])
def test_a_cut_must_be_a_number(cut):
    with pytest.raises(InputError, match="--cut takes a number"):
        load_dataset("levels.csv", labels="rude", cut=cut)


def test_zero_and_one_answer_a_listed_label(offlang, score):
    assert score("multi.gold.csv", "multi.pred.csv", *MULTI, "--task", "mock")[0] == 1
    said = offlang("score", "multi.gold.csv", "multi.pred.csv", *MULTI, status=2).stderr
    assert "name its --task" in said


def test_yes_and_no_do_not_answer_every_listed_label(offlang):
    mine = save("mine.csv", label=["yes", "no", "yes", "no"])
    assert "--task" in offlang("score", "multi.gold.csv", mine, *MULTI, status=2).stderr


def test_probabilities_answer_a_listed_label(offlang, score):
    command = "multi.gold.csv", save("mine.csv", label=[0.5, 0.4, 1, 0]), *MULTI, "--task", "mock"
    assert "--predictions-are final" in offlang("score", *command, status=2).stderr
    assert score(*command, "--predictions-are", "final")[0] == 1
    assert score(*command, "--cut", "mock:0.45")[0] == 1


def test_an_unknown_listed_label_is_refused(offlang, score):
    command = "multi.gold.csv", "multi.typo.csv", *MULTI, "--task", "mock"
    assert "'mocking' for id 1" in offlang("score", *command, status=2).stderr
    assert score(*command, "--map", "mocking=mock")[0] == 1


def test_rows_without_a_gold_label_are_never_errors(scored):
    result = scored("unscored.gold.csv", "unscored.pred.csv", "--map", "-1=")
    assert (result["macro_f1"], result["n"]) == (1, 2)


def test_empty_gold_cells_are_where_a_cascade_should_stop(scored):
    gold = save("kind.csv", kind=["mock", "", "scorn", ""])
    result = scored(gold, save("mine.csv", kind=["mock", "", "scorn", "mock"]), "--task", "kind")
    assert (result["scoring"], result["macro_f1"]) == ("cascade", pytest.approx(5 / 6))


def test_score_and_run_take_the_same_rows_of_a_cascade(scored):
    labels, test = "rude,kind,rude_word", "levels.test.csv"
    options = "--labels", labels, "--test", test, "--task", "kind"
    result = scored("levels.csv", "levels.pred.csv", *options)
    assert (result["macro_f1"], result["n"]) == (1, 4)
    assert added("levels.pred.csv", labels, test=test, keep_copies=True)["kind", "cascade"] == 1


def test_a_pattern_takes_no_other_tasks_file(scored):
    assert set(added("names/{task}_*.csv", "rude,rude_word").values()) == {1}
    for pattern in ("names/{task}_*.csv", "names/*.csv"):
        result = scored("levels.csv", pattern, "--labels", "rude,rude_word", "--task", "rude")
        assert (result["macro_f1"], "runs" in result) == (1, False)


def test_a_short_task_name_inside_a_word_is_not_that_task():
    table = save("ab.csv", text=list("uvwxyz"), a=[1, 0, 1, 0, 1, 0], b=[1, 1, 0, 0, 0, 1])
    for task in "ab":
        save(f"mine/{task}-baseline.csv", label=pd.read_csv(table)[task])
    assert set(added("mine/*{task}*.csv", "a,b", table).values()) == {1}
    save("mine/a-b.csv", label=[1, 1, 1, 0, 0, 0])
    with pytest.raises(InputError, match="for several tasks"):
        added("mine/*{task}*.csv", "a,b", table)


@pytest.mark.parametrize("pattern", ["runs/{task}-*.csv", "runs/*.csv"])
def test_runs_are_paired_by_name(caplog, pattern):
    caplog.set_level("INFO", "baselines")
    assert added(pattern, "rude,kind")["kind", "cascade"] == 1
    assert "leaves out the unpaired runs" in caplog.text


def test_runs_of_different_names_give_no_cascade():
    patterns = ["runs/{task}-seed0*.csv", "runs/{task}-*2.csv"]
    assert ("kind", "cascade") not in added(patterns, "rude,kind")


def test_runs_in_separate_patterns_are_paired_by_their_pattern():
    patterns = [f"runs/{{task}}-seed{seed}.csv" for seed in (0, 1, 2)]
    assert added(patterns, "rude,kind")["kind", "cascade"] == 1


def test_a_models_labels_are_final_unless_they_need_the_map(offlang, score):
    words = {0: "fool", 1: "clown", 2: "garden"}
    labels = [0, 1, 2, 2] * 5
    table = save(
        "three.csv", text=[f"{words[label]} {n}" for n, label in enumerate(labels)], label=labels
    )
    merging = "--map", "0=1,2=0"
    for name, options in [("merged", merging), ("as-written", ())]:
        offlang("train", table, "--recipe", "word-svm", "--out", name, *options)
        offlang("predict", name, table, "--out", f"{name}.csv")
        assert score(table, name, *merging)[0] == score(table, f"{name}.csv", *merging)[0] == 1
    assert score(table, "merged", *merging, "--predictions-are", "raw")[0] == THIRD


def test_a_models_task_is_not_scored_as_its_neighbour(offlang):
    offlang("train", "levels.csv", "--labels", "rude", "--recipe", "word-svm", "--out", "model")
    command = "score", "levels.csv", "model", "--labels", "rude,rude_word", "--min-macro-f1", 0.5
    result = offlang(*command, "--json", status=1)
    assert json.loads(result.stdout)["task"] == "rude"
    assert "model has no answers for rude_word" in result.stderr


def test_a_models_foreign_label_counts_alike_in_score_and_run(offlang, scored):
    texts = ["fool", "garden", "clown"] * 4
    save("three.csv", text=texts, label=["rude", "ok", "odd"] * 4)
    save("two.csv", text=texts, label=["rude", "ok", "rude"] * 4)
    Path("card.toml").write_text('train = "two.csv"\nclasses = "union"\n')
    offlang("train", "three.csv", "--recipe", "word-svm", "--out", "model")
    answers = load_model("model").predict(texts)
    expected = metrics.score(["rude", "ok", "rude"] * 4, answers, "union").macro_f1
    assert expected == pytest.approx(5 / 9)
    assert scored("card.toml", "model")["macro_f1"] == expected
    assert added("model", "label", "card.toml")["label", "independent"] == expected


def test_columns_of_one_file_are_not_said_to_be_joined(score):
    Path("both.csv").write_text("text,label,mine\nx,rude,ok\ny,ok,ok\n")
    for options in [(), ("--labels", "label")]:
        macro_f1, said = score("both.csv", "--predicted", "mine", *options)
        assert (macro_f1, "by position" in said) == (THIRD, False)


def test_run_takes_the_reading_of_added_predictions(offlang):
    table = save("rated.csv", text=list("stuvwxyz"), label=[1, 2, 4, 5] * 2)
    save("mine.csv", label=[0.1, 0.2, 0.8, 0.9] * 2)
    options = "--cut", 3, "--add", "Ours=mine.csv", "--recipes", "majority", "--jobs", 1
    offlang("run", table, *options, "--predictions-are", "final", "--out", "out")
    assert set(pd.read_csv("out/results.csv").query("recipe == 'Ours'")["macro_f1"]) == {1}


def test_ids_of_another_split_or_of_pandas_are_named_as_the_cause(offlang):
    splits = ["train", "train", "dev", "dev", "test", "test"]
    table = save("split.csv", text=list("uvwxyz"), label=["ok", "rude"] * 3, split=splits)
    command = "score", table, save("mine.csv", id=[5, 6], label=["ok", "ok"]), "--split-column"
    assert "give --split test" in offlang(*command, "split", "--split", "dev", status=2).stderr
    save("mine.csv", id=[0, 1], label=["ok", "ok"])
    assert "its ids are row numbers" in offlang(*command, "split", status=2).stderr


def test_csv_under_another_formats_name_is_refused(offlang):
    command = "compare", "gold.csv", "gold.csv", "gold.csv", "--out"
    assert "would hold plain CSV" in offlang(*command, "rows.xlsx", status=2).stderr
    assert not Path("rows.xlsx").exists()
    assert "warning" not in offlang(*command, "rows.csv").stderr


@pytest.mark.parametrize(
    "start", [main, lambda: runpy.run_module("baselines", run_name="__main__")]
)
def test_windows_leaves_a_pattern_of_runs_as_it_was_typed(tmp_path, monkeypatch, capsys, start):
    monkeypatch.chdir(tmp_path)
    for name in ("gold.csv", "seed0.csv", "seed1.csv"):
        Path(name).write_text("id,label\n1,OFF\n2,NOT\n")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["offlang", "score", "gold.csv", "seed*.csv"])
    with pytest.raises(SystemExit, match="0"):
        start()
    assert "means of 2 runs" in capsys.readouterr().out
