"""Users' own systems in the table: prediction files, several runs, estimators and saved models."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from baselines import (
    InputError,
    load_dataset,
    load_folds,
    load_model,
    make_model,
    metrics,
    run_benchmark,
)
from baselines.metrics.significance import compare_runs, interval_of_runs

pytestmark = pytest.mark.usefixtures("cases")
TRAIN, TEST = load_dataset("olid", sample=True), load_dataset("olid", "test", sample=True)
QUICK = {"sample": True, "jobs": 1}


def rows_of(table, name):
    return table[table["recipe"] == name].drop(columns="recipe").reset_index(drop=True)


def save(name, labels):
    pd.DataFrame({"id": TEST["id"], "label": labels}).dropna().to_csv(name, index=False)


def test_a_recipes_own_answers_give_its_row_with_the_cascade():
    model = make_model("word-svm").fit(TRAIN["text"], TRAIN[["a", "b", "c"]])
    for task in "abc":
        save(f"{task}.csv", model.predict(TEST["text"], task))
    table = run_benchmark(
        "olid", recipes="word-svm", add={"Ours": "{task}.csv"}, out="out", **QUICK
    )
    assert rows_of(table, "Ours").equals(rows_of(table, "word-svm"))
    for name in (
        "results.md",
        "results.tex",
        "per_class.csv",
        "per_class.tex",
        "report.html",
        "methods.md",
    ):
        assert "Ours" in Path("out", name).read_text(encoding="utf-8")


def test_missing_files_are_empty_cells():
    for task in "ab":
        save(f"{task}.csv", TEST[task])
    table = run_benchmark(
        "olid", recipes="majority", add={"Ours": "{task}.csv"}, out="out", **QUICK
    )
    assert rows_of(table, "Ours")[["task", "scoring", "macro_f1"]].to_numpy().tolist() == [
        ["a", "independent", 1],
        ["a", "cascade", 1],
        ["b", "independent", 1],
        ["b", "cascade", 1],
    ]


@pytest.mark.parametrize(
    ("add", "message"),
    [
        ("Ours=absent/{task}.csv", "no file matches"),
        ("Ours=a.csv", "missing id"),
        ("best=a.csv", "name"),
        ("a.csv", "NAME=PATTERN"),
    ],
)
def test_files_are_checked_before_any_training(offlang, monkeypatch, add, message):
    monkeypatch.setattr("baselines.run.train_systems", None)
    save("a.csv", TEST["a"][1:])
    assert message in offlang("run", "olid", "--sample", "--add", add, status=2).stderr


def test_several_files_and_seeds_are_runs(offlang):
    answers = [np.where(np.arange(len(TEST)) < wrong, "NOT", TEST["a"]) for wrong in (10, 20, 40)]
    for seed, labels in enumerate(answers):
        save(f"a-seed{seed}.csv", labels)
    options = (
        "--add",
        "Ours={task}-seed*.csv",
        "--seeds",
        "3,4",
        "--recipes",
        "word-svm",
        "--split",
        "test",
    )
    printed = offlang("run", "olid", "--sample", "--jobs", 1, *options, "--out", "out").stdout
    by_run = [metrics.score(TEST["a"], labels).macro_f1 for labels in answers]
    runs = pd.read_csv("out/runs.csv").query("task == 'a' and scoring == 'independent'")
    assert runs["run"].tolist() == [3, 4, 0, 1, 2]
    assert rows_of(runs, "Ours")["macro_f1"].tolist() == pytest.approx(by_run, abs=5e-5)
    assert rows_of(pd.read_csv("out/results.csv"), "Ours")["macro_f1"][0] == pytest.approx(
        np.mean(by_run), abs=5e-5
    )
    assert f"(sd {np.std(by_run, ddof=1):.3f})".replace("0.", ".") in printed


def test_seeds_are_the_runs_of_each_seed():
    def scores(**options):
        return run_benchmark("swsr", recipes="char-svm", **QUICK, **options)["macro_f1"]

    assert scores(seeds=[1, 2]).tolist() == pytest.approx(
        ((scores(seed=1) + scores(seed=2)) / 2).tolist()
    )


def test_runs_that_differ_widen_the_interval_and_weaken_the_test():
    gold = np.array(["A", "B"] * 2000, dtype=object)

    def runs(*wrong):
        return [np.where(np.arange(len(gold)) < n, gold[::-1], gold) for n in wrong]

    steady, erratic, rival = runs(390, 400, 410), runs(100, 400, 700), runs(600)
    widths = [
        np.ptp(interval_of_runs(gold, system, "gold", 0))
        for system in (runs(400, 400), steady, erratic)
    ]
    assert widths[0] == np.ptp(metrics.interval(gold, runs(400)[0]))
    assert widths[1] == pytest.approx(widths[0], rel=0.15)
    # Student's t with two degrees of freedom, on a standard deviation of .075.
    assert widths[2] > 4.303 * 0.075 / 3**0.5
    assert compare_runs(gold, steady, rival, "gold", 0).p_value < 0.05
    assert compare_runs(gold, erratic, rival, "gold", 0).p_value > 0.05


@pytest.mark.parametrize("split", ["cv", "grouped-cv"])
def test_an_estimator_is_fitted_on_the_exported_folds(offlang, split):
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char"), ComplementNB())
    table = run_benchmark(
        "swsr", recipes={"nb": pipeline, "base": "majority"}, split=split, out="out", **QUICK
    )
    rows, folds = load_dataset("swsr", sample=True), load_folds("swsr", split, sample=True)
    printed = offlang("folds", "swsr", "--sample", "--split", split).stdout
    assert printed == Path("out/folds/swsr.csv").read_text() == folds.to_csv(index=False)
    ours = rows_of(table, "nb").query("scoring == 'independent'")
    for task, macro_f1 in zip(ours["task"], ours["macro_f1"], strict=True):
        predicted = cross_val_predict(
            pipeline, rows["text"], rows[task], cv=PredefinedSplit(folds["fold"])
        )
        assert macro_f1 == pytest.approx(metrics.score(rows[task], predicted, "union").macro_f1)
    assert not hasattr(pipeline[-1], "classes_")
    assert (
        "out of fold"
        in offlang(
            "score", "swsr", "out/predictions/swsr/binary/nb.csv", "--sample", "--task", "binary"
        ).stderr
    )


def test_an_estimators_cascade_takes_the_likeliest_label_that_the_parent_allows():
    train, test = load_dataset("edos", sample=True), load_dataset("edos", "test", sample=True)
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(2, 4)), ComplementNB())
    expected, above = [], None
    for parent, task in [(None, "a"), ("a", "b"), ("b", "c")]:
        rows = train.dropna(subset=task)
        pipeline.fit(rows["text"], rows[task])
        chances = pd.DataFrame(pipeline.predict_proba(test["text"]), columns=pipeline.classes_)
        independent = cascade = chances.idxmax(axis=1)
        if parent is not None:
            allows = rows.groupby(parent)[task].unique()
            cascade = [
                chances.loc[row, allows[label]].idxmax() if label in allows else None
                for row, label in enumerate(above)
            ]
        expected.append(metrics.score(test[task], independent.where(test[task].notna())).macro_f1)
        expected.append(metrics.score(test[task], cascade).macro_f1)
        above = cascade
    table = run_benchmark("edos", recipes={"nb": pipeline}, **QUICK)
    assert table["macro_f1"].tolist() == pytest.approx(expected)


def test_a_recipe_passed_as_an_estimator_scores_alike_at_the_first_level():
    table = run_benchmark(
        "edos", recipes={"same": make_model("char-svm", "en"), "char-svm": "char-svm"}, **QUICK
    )
    same, recipe = (rows_of(table, name)["macro_f1"] for name in ("same", "char-svm"))
    assert same[:2].tolist() == recipe[:2].tolist()


def test_frames_paths_and_names_are_sources():
    table = run_benchmark(
        [TRAIN.rename(columns={"a": "label"}), Path("doccano.jsonl")], recipes="majority", jobs=1
    )
    assert table["dataset"].unique().tolist() == ["table", "doccano"]


def test_a_saved_model_scores_as_its_recipe_does(offlang, scored, sample_models):
    results = scored("olid", sample_models["olid"], "--sample")["results"]
    table = run_benchmark("olid", recipes="best", **QUICK).drop(index=1)
    assert [result["macro_f1"] for result in results] == pytest.approx(table["macro_f1"].tolist())
    assert scored("olid", sample_models["olid"], "--sample", "--task", "b") == results[1]
    offlang("score", "olid", sample_models["olid"], "--sample", "--min-macro-f1", 0.999, status=1)
    compared = offlang("compare", "olid", sample_models["olid"], "--sample", "--jobs", 1, "--json")
    assert json.loads(compared.stdout)["difference"] == 0


def test_a_model_on_another_dataset_needs_a_map(offlang, scored, sample_models):
    command = "edos", sample_models["olid"], "--sample"
    assert "--map" in offlang("score", *command, status=2).stderr
    rows = load_dataset("edos", "test", sample=True)
    flagged = load_model(sample_models["olid"]).predict(rows["text"], "a") == "OFF"
    expected = metrics.score(rows["a"] == "sexist", flagged).macro_f1
    assert scored(*command, "--map", "OFF=sexist,NOT=not sexist")["macro_f1"] == pytest.approx(
        expected
    )


def test_scoring_a_models_own_training_rows_warns(offlang, sample_models):
    TRAIN[::3].to_csv("seen.csv")
    assert (
        "trained on these very rows"
        in offlang("score", "seen.csv", sample_models["olid"], "--labels", "a").stderr
    )
    assert "warning" not in offlang("score", "olid", sample_models["olid"], "--sample").stderr


@pytest.mark.parametrize(
    ("option", "figure", "pick"),
    [("--min-precision", "precision", min), ("--min-recall", "recall", max)],
)
def test_a_target_chooses_a_threshold(offlang, sample_models, option, figure, pick):
    model = load_model(sample_models["olid"])

    def is_sure(point):
        n_rows = point["flagged"] if figure == "precision" else model.thresholds_["positives"]
        return n_rows and binomtest(point["hits"], n_rows, 0.95, "greater").pvalue <= 0.025

    threshold = pick(point["threshold"] for point in filter(is_sure, model.thresholds_["points"]))
    by_target = model.predict(TEST["text"], **{f"min_{figure}": 0.95})
    assert (by_target == model.predict(TEST["text"], threshold=threshold)).all()
    TEST.to_csv("posts.csv")
    result = offlang("predict", sample_models["olid"], "posts.csv", option, 0.95)
    assert f"threshold {threshold:g} " in result.stderr
    flagged = model.thresholds_["points"][round(100 * threshold)]["flagged"]
    assert f"with {flagged} flagged" in result.stderr
    assert re.search(rf"0\.9[5-9]\d for {figure}", result.stderr)
    written = pd.read_csv(io.StringIO(result.stdout))
    assert ((written["a"] == "OFF") == (written["p_a_OFF"] >= threshold)).all()
    assert (written["b"].notna() == (written["a"] == "OFF")).all()
    assert written["a"].tolist() == model.predict(TEST["text"], threshold=threshold)[:, 0].tolist()


def test_a_threshold_out_of_reach_names_the_best_on_offer(offlang):
    offlang("train", "olid", "--sample", "--recipe", "majority", "--out", "model")
    command = "predict", "model", "named-id.csv", "--min-precision"
    (promised,) = re.findall(r"confidence is (0\.\d+)", offlang(*command, 0.9, status=2).stderr)
    offlang(*command, promised)
    with pytest.raises(InputError, match="most that can be promised"):
        load_model("model").predict(["a"], min_precision=0.9)
    with pytest.raises(InputError, match="only one of threshold=, min_precision="):
        load_model("model").predict(["a"], threshold=0.5, min_recall=0.5)
    with pytest.raises(InputError, match="from 0 to 1"):
        load_model("model").predict(["a"], threshold=80)


def test_two_runs_that_vary_more_than_the_rows_still_cover_their_mean():
    random, gold, covered = np.random.RandomState(0), np.arange(2000) % 2, 0
    for _ in range(300):
        runs = [gold ^ (random.rand(2000) < share) for share in random.normal(0.3, 0.035, 2)]
        low, high = interval_of_runs(gold, runs, "gold", 0)
        covered += low <= 0.7 <= high
    assert covered / 300 > 0.92


def test_a_row_that_was_stopped_above_needs_no_answer_below():
    rows = load_dataset("olid", "test", sample=True).set_index("id")
    rows["b"].to_csv("b.csv", header=False)

    def cascade_scores(first_level):
        first_level.to_csv("a.csv", header=False)
        table = run_benchmark("olid", sample=True, recipes="majority", add={"Ours": "{task}.csv"})
        return table.query("recipe == 'Ours' and task == 'b' and scoring == 'cascade'")["macro_f1"]

    assert cascade_scores(rows["a"]).tolist() == [1]
    assert cascade_scores(rows["a"].replace("NOT", "OFF")).empty


def test_the_methods_say_that_a_systems_answers_were_mapped():
    rows = load_dataset("olid", "test", sample=True).set_index("id")
    rows["a"].replace("OFF", "rude").to_csv("a.csv", header=False)
    options = {"recipes": "majority", "add": {"Ours": "a.csv"}, "map": "rude=OFF", "out": "out"}
    run_benchmark("olid", sample=True, **options)
    methods = Path("out/methods.md").read_text(encoding="utf-8")
    assert "The answers of Ours were mapped: rude to OFF." in methods
    assert "Labels were mapped" not in methods
