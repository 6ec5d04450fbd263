"""`run --expect`: which scores are held against a reference, and how far they may fall."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset
from baselines.checks.gate import class_changes

REFERENCE = Path("baseline/results.csv")
ADDED = "--add", "Ours={dataset}-{task}.csv"


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    """Work beside mine.csv, which has the three levels of the OLID sample."""
    monkeypatch.chdir(tmp_path)
    load_dataset("olid", sample=True).to_csv("mine.csv", index=False)


@pytest.fixture
def run(offlang):
    def invoke(*options, labels="a", recipes="word-svm", out="baseline", status=0):
        arguments = "mine.csv", "--labels", labels, "--recipes", recipes, "--jobs", 1, "--out", out
        return offlang("run", *arguments, *options, status=status).stderr

    return invoke


@pytest.fixture
def gate(run):
    return lambda *options, **settings: run("--expect", REFERENCE, *options, out="new", **settings)


def set_reference(**above_the_score):
    """Set some columns of the reference to its own macro-F1 plus an amount."""
    table = pd.read_csv(REFERENCE)
    columns = {name: table["macro_f1"] + amount for name, amount in above_the_score.items()}
    table.assign(**columns).to_csv(REFERENCE, index=False, float_format="%.4f")


def write_perfect_predictions(dataset, tasks):
    rows = pd.read_csv("mine.csv")
    for task in tasks:
        labels = rows[task].fillna(rows[task].mode()[0])
        pd.DataFrame({"id": rows["id"], "label": labels}).to_csv(
            f"{dataset}-{task}.csv", index=False
        )


@pytest.mark.parametrize(("low", "status"), [(-0.02, 0), (0, 0), (0.0001, 1)])
def test_with_interval_a_score_may_fall_to_the_references_low_end(run, gate, low, status):
    run()
    set_reference(macro_f1=0.03, macro_f1_low=low)
    printed = gate("--tolerance", "interval", status=status)
    assert ("under its 95% interval" in printed) == (status == 1)
    assert "by more than 0.005" in gate(status=1)


@pytest.mark.parametrize(("fall", "status"), [(0.005, 0), (0.0051, 1)])
def test_the_default_allows_a_fall_of_exactly_five_thousandths(run, gate, fall, status):
    run()
    set_reference(macro_f1=fall)
    gate(status=status)


def test_an_unchanged_score_passes_an_interval_that_lies_above_it(run, gate):
    run()
    set_reference(macro_f1_low=0.01)
    gate("--tolerance", "interval")


@pytest.mark.parametrize("tolerance", ["wide", "nan", "-0.1", "1.5", ""])
def test_a_bad_tolerance_names_both_kinds(run, tolerance):
    assert "interval or a number from 0 to 1" in run("--tolerance", tolerance, status=2)


def test_a_tolerance_without_a_reference_is_refused(run):
    assert "checks nothing without --expect" in run("--tolerance", "interval", status=2)


def test_only_interval_needs_the_low_end(run, gate):
    run()
    table = pd.read_csv(REFERENCE)
    for damaged in (table.drop(columns="macro_f1_low"), table.assign(macro_f1_low=None)):
        damaged.to_csv(REFERENCE, index=False)
        assert "macro_f1_low" in gate("--tolerance", "interval", status=2)
        gate()


def test_the_tolerance_follows_the_data(run, gate):
    run(recipes="majority")
    set_reference(macro_f1=0.05, macro_f1_low=-0.05)
    assert "by more than 0.005" in gate(recipes="majority", status=1)
    pd.read_csv("mine.csv")[::-1].to_csv("mine.csv", index=False)
    gate(recipes="majority")
    gate("--tolerance", 0.005, recipes="majority", status=1)
    Path("baseline/run.json").unlink()
    gate(recipes="majority", status=1)
    pd.read_csv("mine.csv")[1:].to_csv("mine.csv", index=False)
    gate(recipes="majority")


def test_a_first_level_is_counted_once(run, gate):
    run(labels="a,b", recipes="majority,word-svm")
    counts = "compared {} with baseline/results.csv"
    assert counts.format("6 scores") in gate(labels="a,b", recipes="majority,word-svm")
    assert counts.format("1 score") in gate(recipes="majority,char-svm")


def test_a_reference_may_hold_a_first_level_as_its_cascade_row_alone(run, gate):
    run()
    set_reference(macro_f1=0.05)
    pd.read_csv(REFERENCE).query("scoring == 'cascade'").to_csv(REFERENCE)
    assert "a: macro-F1 of word-svm fell from" in gate(status=1)


@pytest.mark.parametrize("tolerance", ["1", "interval"])
def test_a_missing_file_of_predictions_fails(run, gate, tolerance):
    write_perfect_predictions("mine", "ab")
    run(*ADDED, labels="a,b")
    Path("mine-b.csv").unlink()
    printed = gate(*ADDED, "--tolerance", tolerance, labels="a,b", status=1)
    assert (
        "mine fails against baseline/results.csv:\n"
        "  b: macro-F1 of ours is missing, and was 1.0000\n"
        "  b cascade: macro-F1 of ours is missing, and was 1.0000\n"
    ) in printed


def test_a_system_fails_if_it_has_lost_all_its_files_for_one_source(run, gate):
    shutil.copy("mine.csv", "other.csv")
    write_perfect_predictions("mine", "a")
    write_perfect_predictions("other", "a")
    run("other.csv", *ADDED)
    Path("other-a.csv").unlink()
    assert "other fails against baseline/results.csv:\n  a: macro-F1 of ours is missing" in gate(
        "other.csv", *ADDED, status=1
    )


def test_a_run_may_have_fewer_systems_tasks_and_sources(run, gate):
    shutil.copy("mine.csv", "other.csv")
    write_perfect_predictions("mine", "ab")
    run("other.csv", *ADDED, labels="a,b", recipes="majority,word-svm")
    gate(labels="a,b", recipes="majority")
    gate(*ADDED, labels="a", recipes="majority")


def edit_run_json(change):
    path = Path("baseline/run.json")
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record))


@pytest.fixture
def posts(offlang):
    """Run word-svm on one of the tables in tests/cases/gate."""
    shutil.copytree(Path(__file__).parents[1] / "cases/gate", "gate")

    def invoke(folder, *options, status=0):
        table = f"gate/{folder}/posts.csv"
        return offlang(
            "run", table, "--recipes", "word-svm", "--jobs=1", *options, status=status
        ).stderr

    invoke("before", "--out", "baseline")
    return invoke


@pytest.mark.parametrize(
    ("folder", "change"),
    [
        ("class-lost", "label: the class hate is gone, from 40 to 0 rows"),
        ("swapped", "label: the class ok fell from 80 to 40 rows"),
        ("rows-lost", "label: the class ok fell from 80 to 4"),
        ("shuffled", None),
        ("grown", None),
    ],
)
def test_the_data_is_gated_too(posts, folder, change):
    said = posts(folder, "--expect", REFERENCE, status=1 if change else 0)
    assert change is None or change in said


@pytest.mark.parametrize("reference", [REFERENCE, "baseline/renamed.csv"])
def test_the_command_in_a_failure_accepts_the_change(offlang, posts, reference):
    REFERENCE.rename(reference)
    before = Path(reference).read_bytes()
    options = f"--expect={reference}", "--tolerance", 1, "--out", REFERENCE.parent / "new"
    accept = posts("class-lost", *options, status=1).splitlines()[-1]
    assert Path(reference).read_bytes() == before
    for program, *arguments in map(shlex.split, accept.split(" && ")):
        if program == "cp":
            shutil.copy(*arguments)
        else:
            offlang(*arguments)
    posts("class-lost", *options)


def test_a_rise_on_damaged_data_does_not_replace_the_reference(posts):
    before = REFERENCE.read_bytes()
    posts("class-lost", "--expect", REFERENCE, "--out", "baseline", status=1)
    assert REFERENCE.read_bytes() == before


def test_an_older_reference_is_held_to_what_it_has(posts):
    edit_run_json(lambda run: run["datasets"]["posts"].pop("class_rows"))
    edit_run_json(lambda run: run["versions"].update({"offlang-baselines": "0.2.0"}))
    posts("shuffled", "--expect", REFERENCE)
    said = posts("class-lost", "--expect", REFERENCE, status=1)
    assert "the labelled rows fell from 200 to 160" in said
    assert "from release 0.2.0" in said
    Path("baseline/run.json").unlink()
    assert "the labelled rows fell from 200" in posts("rows-lost", "--expect", REFERENCE, status=1)


def test_a_damaged_run_json_is_refused(posts):
    Path("baseline/run.json").write_text("<<<<<<< HEAD")
    assert "run.json is damaged" in posts("before", "--expect", REFERENCE, status=2)


@pytest.mark.parametrize(
    ("before", "after", "fails"), [(50, 45, 0), (49, 44, 1), (8, 4, 0), (0, 1, 1)]
)
def test_a_class_may_lose_a_tenth_or_under_five_rows(before, after, fails):
    counts = ({"training": {"a": {"x": rows}}} for rows in (before, after))
    assert len(list(class_changes(*counts))) == fails


def test_a_listed_label_that_is_gone_fails(run, gate):
    rows = pd.read_csv("mine.csv")
    rows.assign(a=["x", "x;y", "y", "z"] * 80).to_csv("mine.csv", index=False)
    run("--multi", "a", recipes="majority")
    rows.assign(a=["x", "x;y", "y", ""] * 80).to_csv("mine.csv", index=False)
    assert "a: the class z is gone" in gate("--multi", "a", recipes="majority", status=1)


def test_a_lexicon_that_comes_or_goes_never_passes_in_silence(run, gate):
    pd.read_csv("mine.csv")[:40].to_csv("mine.csv", index=False)
    Path("terms.txt").write_text("idiot")
    recipes, lexicon = {"recipes": "majority,best"}, ("--lexicon", "terms.txt")
    run(*lexicon, **recipes)
    assert "macro-F1 of best is missing" in gate(**recipes, status=1)
    run(**recipes)
    assert "macro-F1 of best-nolex is missing" in gate(*lexicon, **recipes, status=1)
    # Release 0.3.0 called it best.
    REFERENCE.write_text(REFERENCE.read_text().replace("best-nolex", "best"))
    assert "compared 2 scores" in gate(**recipes)


def test_a_minimum_does_not_pass_a_score_that_is_invalid(offlang):
    gate = "--labels", "a,b", "--min-macro-f1", 0
    offlang("train", "mine.csv", "--labels", "a,b", "--recipe", "word-svm", "--out", "model")
    assert "cannot pass a minimum" in offlang("score", "mine.csv", "model", *gate, status=1).stderr
    write_perfect_predictions("mine", "a")
    for system in ("mine-a.csv", "mine-{task}.csv"):
        assert "no answers for b" in offlang("score", "mine.csv", system, *gate, status=1).stderr
        offlang("score", "mine.csv", system, *gate, "--task", "a")
