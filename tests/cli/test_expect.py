"""`run --expect`: which scores are held against a reference, and how far they may fall."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset
from baselines._report import write

REFERENCE = Path("baseline/results.csv")
ADDED = "--add", "Ours={dataset}-{task}.csv"


@pytest.fixture(autouse=True)
def _table(tmp_path, monkeypatch):
    """Work beside mine.csv, which has the three levels of the OLID sample."""
    monkeypatch.setattr(write, "find_spec", lambda name: None)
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
    assert ("1 score fell under the reference's 95% interval" in printed) == (status == 1)
    assert "1 score fell by more than 0.005" in gate(status=1)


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


def test_a_fixed_tolerance_that_fails_on_other_data_names_interval(run, gate):
    run()
    set_reference(macro_f1=0.05, macro_f1_low=0.05)
    assert "--tolerance interval" not in gate(status=1)
    table = pd.read_csv("mine.csv")
    table.assign(a=table["a"].sample(frac=1, random_state=0).to_numpy()).to_csv("mine.csv")
    assert "The data differs from the reference's. --tolerance interval" in gate(status=1)
    assert "--tolerance interval" not in gate("--tolerance", "interval", status=1)
    Path("baseline/run.json").unlink()
    assert "may differ from the reference's. --tolerance interval" in gate(status=1)


def test_a_first_level_is_counted_once(run, gate):
    run(labels="a,b", recipes="majority,word-svm")
    counts = "compared {} with baseline/results.csv; {} are only in this run and {} only in that"
    assert counts.format("6 scores", 0, 0) in gate(labels="a,b", recipes="majority,word-svm")
    assert counts.format("1 score", 1, 5) in gate(recipes="majority,char-svm")


def test_a_reference_may_hold_a_first_level_as_its_cascade_row_alone(run, gate):
    run()
    set_reference(macro_f1=0.05)
    pd.read_csv(REFERENCE).query("scoring == 'cascade'").to_csv(REFERENCE)
    assert "1 score fell" in gate(status=1)


@pytest.mark.parametrize("tolerance", ["1", "interval"])
def test_a_missing_file_of_predictions_fails(run, gate, tolerance):
    write_perfect_predictions("mine", "ab")
    run(*ADDED, labels="a,b")
    Path("mine-b.csv").unlink()
    printed = gate(*ADDED, "--tolerance", tolerance, labels="a,b", status=1)
    assert printed.endswith(
        "This run lacks 2 scores of baseline/results.csv:\n"
        "  mine b cv independent ours: was 1.0000\n"
        "  mine b cv cascade ours: was 1.0000\n"
    )


def test_a_system_fails_if_it_has_lost_all_its_files_for_one_source(run, gate):
    shutil.copy("mine.csv", "other.csv")
    write_perfect_predictions("mine", "a")
    write_perfect_predictions("other", "a")
    run("other.csv", *ADDED)
    Path("other-a.csv").unlink()
    assert "other a cv independent ours: was" in gate("other.csv", *ADDED, status=1)


def test_a_run_may_have_fewer_systems_tasks_and_sources(run, gate):
    shutil.copy("mine.csv", "other.csv")
    write_perfect_predictions("mine", "ab")
    run("other.csv", *ADDED, labels="a,b", recipes="majority,word-svm")
    gate(labels="a,b", recipes="majority")
    gate(*ADDED, labels="a", recipes="majority")


def test_a_table_that_lost_many_labels_gets_a_warning(run, gate):
    run(recipes="majority")
    assert "warning" not in gate(recipes="majority")
    rows = pd.read_csv("mine.csv")
    rows.assign(a=rows["a"].where(rows.index % 4 == 0)).to_csv("mine.csv", index=False)
    said = gate("--tolerance", 1, recipes="majority")
    assert "warning: mine a is scored on 80 rows, against 320 in the reference" in said
