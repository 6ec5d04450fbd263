"""Where two systems differ: --by, each class's change, the rows, and patterns of runs."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import baselines
from baselines import load_dataset, metrics, run_benchmark

SAMPLE = Path(baselines.__file__).parent / "datasets/sample"
N_ROWS = 240


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """A gold table with topics, and two systems. The first is weak on sport."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.RandomState(0)
    table = pd.DataFrame(
        {
            "id": range(N_ROWS),
            "text": [f'=p{row}, "q"' for row in range(N_ROWS)],
            "topic": ["news"] * 110 + ["sport"] * 80 + [""] * 40 + ["rare"] * 10,
            "site": ["x", "y"] * (N_ROWS // 2),
            "label": rng.choice(["ok", "rude", "hate"], N_ROWS),
        }
    )
    table.to_csv("gold.csv", index=False)
    for name, share_wrong in [
        ("mine", np.where(table["topic"] == "sport", 0.9, 0.1)),
        ("theirs", 0.3),
    ]:
        guesses = rng.choice(["ok", "rude", "hate"], N_ROWS)
        table[name] = np.where(rng.rand(N_ROWS) < share_wrong, guesses, table["label"])
        table[["id", name]].to_csv(f"{name}.csv", index=False, header=False)
    return table


@pytest.fixture
def compared(offlang):
    return lambda *arguments: json.loads(offlang("compare", *arguments, "--json").stdout)


def macro_f1(gold, predicted):
    return f1_score(gold, predicted, labels=sorted(set(gold)), average="macro")


@pytest.mark.parametrize("options", [(), ("--labels", "label")])
def test_each_slice_has_its_own_rows_figures(rows, scored, options):
    slices = scored("gold.csv", "mine.csv", "--by", "Topic", "--by", "site", *options)["slices"]
    assert [part["column"] for part in slices] == ["topic"] * 4 + ["site"] * 2
    assert {part["value"] for part in slices[:4]} == {"news", "sport", "", "rare"}
    for part in slices:
        theirs = rows[rows[part["column"]] == part["value"]]
        assert part["n"] == len(theirs)
        assert part["macro_f1"] == pytest.approx(macro_f1(theirs["label"], theirs["mine"]))
        interval = metrics.interval(theirs["label"], theirs["mine"])
        assert (part["macro_f1_low"], part["macro_f1_high"]) == interval
        assert part["too_small"] == (part["value"] == "rare")
    by_topic = [part["macro_f1"] for part in slices[:4]]
    assert (slices[0]["value"], by_topic) == ("sport", sorted(by_topic))


def test_slices_for_people(rows, offlang):
    printed = offlang("score", "gold.csv", "mine.csv", "--by", "topic").stdout
    *_, table, small = printed.strip().split("\n\n")
    line_of = {line.split()[0]: " ".join(line.split()) for line in table.splitlines()}
    sport = rows[rows["topic"] == "sport"]
    assert line_of["sport"].startswith(f"sport 80 {macro_f1(sport['label'], sport['mine']):.4f} ")
    assert line_of["(empty)"].startswith("(empty) 40 ")
    assert "rare" not in line_of
    assert (
        small == f"By topic, with too few rows to tell: rare ({(rows['topic'] == 'rare').sum()})."
    )


@pytest.mark.parametrize("options", [(), ("--labels", "label")])
@pytest.mark.parametrize(
    ("column", "message"), [("text", "240 different values"), ("theme", "topic, site, label")]
)
def test_a_column_that_gives_no_slices_is_refused(rows, offlang, column, message, options):
    result = offlang("compare", "gold.csv", "mine.csv", "--by", column, *options, status=2)
    assert message in result.stderr


def test_slices_follow_the_rows_that_are_scored(rows, scored):
    rows.loc[::7, "label"] = ""
    rows.loc[1, "topic"] = " NEWS"
    rows["split"] = ["train"] * 60 + ["test"] * (N_ROWS - 60)
    rows.drop(columns=["mine", "theirs"]).to_csv("whole.csv", index=False)
    for options, kept in [(("--split-column", "none"), rows), ((), rows[60:])]:
        slices = scored("whole.csv", "mine.csv", "--by", "topic", *options)["slices"]
        topics = kept["topic"][kept["label"] != ""].str.strip().str.lower()
        assert {part["value"]: part["n"] for part in slices} == topics.value_counts().to_dict()


def test_only_the_test_file_needs_the_column_and_it_may_be_nested(rows, scored):
    rows[["id", "text", "label"]].to_csv("train.csv", index=False)
    nested = rows[["id", "text", "label"]].assign(meta=[{"site": site} for site in rows["site"]])
    nested.to_json("test.jsonl", orient="records", lines=True)
    slices = scored("train.csv", "mine.csv", "--test", "test.jsonl", "--by", "meta.site")["slices"]
    assert {part["value"]: part["n"] for part in slices} == {"x": 120, "y": 120}


@pytest.mark.parametrize("options", [(), ("--map", "offensive=rude")])
def test_a_dataset_offers_its_files_columns(rows, scored, options):
    topics = pd.read_csv(SAMPLE / "cold/test.csv")["topic"]
    test = load_dataset("cold", "test", sample=True)
    test["mine"] = test["binary"].where(topics != "race", "safe")
    test[["id", "mine"]].to_csv("cold.csv", index=False)
    slices = scored("cold", "cold.csv", "--sample", "--by", "topic", *options)["slices"]
    race = test[topics == "race"]
    assert (slices[0]["value"], slices[0]["n"]) == ("race", len(race))
    assert [part["macro_f1"] for part in slices] == pytest.approx(
        [macro_f1(race["binary"], race["mine"]), 1, 1]
    )


def test_swsr_offers_the_commenters_gender(rows, scored):
    load_dataset("swsr", sample=True)[["id", "binary"]].to_csv("swsr.csv", index=False)
    slices = scored("swsr", "swsr.csv", "--sample", "--by", "gender")["slices"]
    genders = pd.read_csv(SAMPLE / "swsr/SexComment.csv", keep_default_na=False)["gender"]
    assert {part["value"]: part["n"] for part in slices} == genders.value_counts().to_dict()


def test_a_cascades_slice_may_hold_false_alarms_alone(rows, scored, offlang):
    Path("two.csv").write_text("id,a,b\n1,NOT,\n2,NOT,\n3,OFF,TIN\n4,OFF,UNT\n")
    Path("cascade.csv").write_text("id,b\n1,\n2,TIN\n3,TIN\n4,UNT\n")
    command = "two.csv", "cascade.csv", "--labels", "a,b", "--by", "a"
    figures = [(part["value"], part["n"], part["macro_f1"]) for part in scored(*command)["slices"]]
    assert figures == [("OFF", 2, 1), ("NOT", 1, None)]
    more_rows = range(5, 35)
    with open("two.csv", "a") as gold, open("cascade.csv", "a") as cascade:
        gold.writelines(f"{row},NOT,\n" for row in more_rows)
        cascade.writelines(f"{row},TIN\n" for row in more_rows)
    assert "false alarms only" in offlang("score", *command).stdout


def test_compare_says_where_the_systems_differ(rows, compared):
    result = compared("gold.csv", "mine.csv", "theirs.csv", "--by", "topic")
    is_mine_right, is_theirs_right = rows["mine"] == rows["label"], rows["theirs"] == rows["label"]
    counts = (is_mine_right & ~is_theirs_right).sum(), (is_theirs_right & ~is_mine_right).sum()
    assert (result["only_first_right"], result["only_second_right"]) == counts
    in_python = metrics.compare(rows["label"], rows["mine"], rows["theirs"])
    assert (in_python.only_first_right, in_python.only_second_right) == counts

    assert result["per_class"].keys() == {"ok", "rude", "hate"}
    for label, change in result["per_class"].items():
        first, second = (
            f1_score(rows["label"] == label, rows[name] == label) for name in ("mine", "theirs")
        )
        assert change == pytest.approx(
            {"first": first, "second": second, "difference": first - second}
        )

    assert result["slices"][0]["value"] == "sport"
    for part in result["slices"]:
        gold, mine, theirs = rows[rows["topic"] == part["value"]][
            ["label", "mine", "theirs"]
        ].T.values
        first, second = macro_f1(gold, mine), macro_f1(gold, theirs)
        figures = [part[name] for name in ("n", "first", "second", "difference")]
        assert figures == pytest.approx([len(gold), first, second, first - second])
        assert part["low"] < part["difference"] < part["high"]


def test_compare_for_people(rows, offlang, compared):
    command = "gold.csv", "mine.csv", "theirs.csv", "--by", "topic"
    result = compared(*command)
    lines = [" ".join(line.split()) for line in offlang("compare", *command).stdout.splitlines()]
    assert f"mine.csv {result['first']:.4f} {result['only_first_right']}" in lines
    assert (
        "hate {first:.4f} {second:.4f} {difference:+.4f}".format(**result["per_class"]["hate"])
        in lines
    )
    sport = "sport 80 {first:.4f} {second:.4f} {difference:+.4f} {low:+.4f} to {high:+.4f}"
    assert sport.format(**result["slices"][0]) in lines


def test_the_rows_that_differ_are_written_safely(rows, offlang):
    offlang("compare", "gold.csv", "mine.csv", "theirs.csv", "--out", "differences.csv")
    written, differing = pd.read_csv("differences.csv"), rows[rows["mine"] != rows["theirs"]]
    assert written.columns.tolist() == ["id", "text", "gold", "first", "second"]
    expected = differing.assign(text="'" + differing["text"])[
        ["id", "text", "label", "mine", "theirs"]
    ]
    assert written.to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("out", ["gold.csv", "mine.csv", "theirs.csv", "locked.csv"])
def test_the_rows_never_replace_an_input_or_a_read_only_file(rows, offlang, out):
    Path("locked.csv").write_text("keep")
    os.chmod("locked.csv", 0o444)
    before = Path(out).read_bytes()
    offlang("compare", "gold.csv", "min*.csv", "theirs.csv", "--out", out, status=2)
    assert Path(out).read_bytes() == before


def test_a_pattern_of_runs_is_scored_and_tested_as_in_the_table(rows, scored, compared):
    for seed, name in enumerate(["mine", "theirs"]):
        rows[["id", name]].to_csv(f"ours-seed{seed}.csv", index=False, header=False)
    result = scored("gold.csv", "ours-seed*.csv")
    by_run = {
        "0": macro_f1(rows["label"], rows["mine"]),
        "1": macro_f1(rows["label"], rows["theirs"]),
    }
    assert result["runs"] == pytest.approx(by_run)
    table = run_benchmark("gold.csv", recipes="majority", add={"Ours": "ours-seed*.csv"}, jobs=1)
    row = table[table["recipe"] == "Ours"].iloc[0]
    for figure in ("macro_f1", "macro_f1_low", "macro_f1_high"):
        assert result[figure] == pytest.approx(row[figure])

    against = compared("gold.csv", "ours-seed*.csv", "theirs.csv")
    assert against["first"] == pytest.approx(np.mean(list(by_run.values())))
    # Two runs so far apart leave far more doubt than the rows alone would.
    single = compared("gold.csv", "mine.csv", "theirs.csv")
    assert against["high"] - against["low"] > single["high"] - single["low"]
    assert against["only_first_right"] == single["only_first_right"]


def test_a_pattern_that_matches_nothing_is_refused(rows, offlang):
    assert "no file matches absent*" in offlang("score", "gold.csv", "absent*", status=2).stderr
