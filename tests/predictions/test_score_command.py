"""`score`, `compare` and `run --expect`: joining by id, the figures, and the exit status."""

import csv
import json
from pathlib import Path

import pytest

from baselines import load_dataset

GOLD = "1,OFF\n2,OFF\n3,NOT\n4,NOT\n5,NOT\n"
MINE = "1,OFF\n2,NOT\n3,NOT\n4,NOT\n5,NOT\n"
# F1 is 2/3 for OFF and 6/7 for NOT.
MACRO_F1 = pytest.approx(16 / 21)
TABLE = "id,text,a,b\n1,p,NOT,\n2,q,NOT,\n3,r,OFF,TIN\n4,s,OFF,UNT\n"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content):
    Path(name).write_bytes(content.encode())
    return name


@pytest.fixture
def score(offlang):
    def invoke(gold, mine, *options, status=0):
        files = save("gold.csv", gold), save("mine.csv", mine)
        return offlang("score", *files, *options, status=status)

    return invoke


@pytest.fixture
def figures(score):
    return lambda *arguments: json.loads(score(*arguments, "--json").stdout)


def test_the_figures_for_programs(figures):
    result = figures(GOLD, MINE)
    assert (result["n"], result["macro_f1"], result["accuracy"]) == (5, MACRO_F1, 0.8)
    assert result["weighted_f1"] == pytest.approx(0.4 * 2 / 3 + 0.6 * 6 / 7)
    assert result["macro_f1_low"] <= result["macro_f1"] <= result["macro_f1_high"]
    assert result["per_class"]["OFF"] == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3, "support": 2}
    )
    assert result["confusion"] == {"NOT": {"NOT": 3, "OFF": 0}, "OFF": {"NOT": 1, "OFF": 1}}


def test_the_figures_for_people(score):
    lines = [" ".join(line.split()) for line in score(GOLD, MINE).stdout.splitlines()]
    assert lines[1].startswith("macro-F1 0.7619 (95% interval")
    assert {"accuracy 0.8000", "OFF 1.0000 0.5000 0.6667 2", "NOT 3 0", "OFF 1 1"} <= set(lines)


@pytest.mark.parametrize(
    "mine",
    [
        "5,NOT\n4,NOT\n3,NOT\n2,NOT\n1,OFF\n",
        "\ufeff" + MINE.replace("\n", "\r\n\r\n"),
        MINE.replace(",", "\t"),
        MINE.replace(",", ".0; ").lower(),
        MINE.replace(",", ".000000e+00,"),
        "id,label\n" + MINE,
        "tweet_id,subtask_a\n" + MINE,
        ",0\n" + MINE,
        "My run\n" + MINE,
        "My run, second try\nID,Prediction\n" + MINE,
        "label,id\nOFF,1\nNOT,2\nNOT,3\nNOT,4\nNOT,5\n",
        "tweet_id,label,confidence\n" + MINE.replace("\n", ",0.9\n"),
    ],
)
def test_every_form_of_predictions_gives_the_same_score(figures, mine):
    assert figures(GOLD, mine)["macro_f1"] == MACRO_F1


def test_one_table_may_hold_both_gold_and_predictions(figures):
    both = "id,label,prediction\n1,OFF,OFF\n2,OFF,NOT\n3,NOT,NOT\n4,NOT,NOT\n5,NOT,NOT\n"
    assert figures(both, both)["confusion"] == figures(GOLD, MINE)["confusion"]


@pytest.mark.parametrize("label", ["offensive", "class"])
def test_a_first_label_that_reads_like_a_column_name_is_no_header(figures, label):
    gold, mine = GOLD.replace("OFF", label), MINE.replace("OFF", label)
    assert figures(gold, mine, "--task", "offensive")["n"] == 5


def test_gold_without_ids_is_numbered_as_predict_numbers_it(figures):
    shuffled = ",text,label\n2,a,OFF\n0,b,NOT\n1,c,NOT\n"
    assert figures(shuffled, "0,OFF\n1,NOT\n2,NOT\n")["accuracy"] == 1
    assert figures("text,label\na,OFF\nb,NOT\n", "0,OFF\n1,NOT\n")["accuracy"] == 1


def test_gold_rows_without_a_label_are_counted_and_not_scored(score):
    result = score("0,\n" + GOLD, "0,OFF\n" + MINE, "--json")
    assert json.loads(result.stdout)["macro_f1"] == MACRO_F1
    assert "not scoring 1 row" in result.stderr


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        ("1,OFF\n2,NOT\n3,NOT\n", "2 missing ids: 4, 5"),
        (MINE + "".join(f"{n},NOT\n" for n in range(6, 13)), "7 extra ids: 6, 7, 8, 9, 10 and 2"),
        (MINE + "2.0,OFF\n", "repeats 1 id: '2'"),
        (MINE + ",OFF\n", "has no id in 1 row (data row 6)"),
        (MINE.replace("OFF", "OF"), "1 unknown label: 'OF' for id 1\n  the labels are NOT, OFF"),
        ("id,label\n" + MINE.replace("OFF", ""), "1 unknown label: '' for id 1"),
        ("0" + MINE, "differ only in leading zeros"),
        (MINE + "1.23457E+17,NOT\n", "a spreadsheet has rounded"),
        ("OFF\nNOT\n", "give both files a column of ids"),
        ("id,label\n", "has a header but no rows"),
        (MINE.replace("\n", ",0.9\n"), "has 3 columns"),
        ("text,label\na,OFF\n", "joining by position needs"),
    ],
)
def test_predictions_that_do_not_join_are_refused(score, mine, message):
    result = score(GOLD, mine, status=2)
    assert message in result.stderr
    assert not result.stdout


def test_repeated_gold_ids_are_refused(score):
    assert "gold.csv repeats 1 id: '1'" in score(GOLD + "1,NOT\n", MINE, status=2).stderr


@pytest.mark.parametrize(("floor", "status"), [(0.7619, 0), (0.762, 1), (76, 2), ("nan", 2)])
def test_the_minimum_sets_the_exit_status(score, floor, status):
    score(GOLD, MINE, "--min-macro-f1", floor, status=status)


def test_a_failed_minimum_still_prints_valid_json(score):
    result = score(GOLD, MINE, "--min-macro-f1", 0.9, "--json", status=1)
    assert json.loads(result.stdout)["macro_f1"] == MACRO_F1
    assert "below the minimum of 0.9" in result.stderr


def test_a_lower_level_is_told_from_its_labels_and_scored_where_it_applies(figures):
    for mine in ("3,TIN\n4,UNT\n", "1,TIN\n2,TIN\n3,TIN\n4,UNT\n"):
        result = figures(TABLE, mine, "--labels", "a,b")
        assert (result["task"], result["scoring"], result["n"]) == ("b", "independent", 2)
        assert result["macro_f1"] == 1


def test_labels_that_fit_no_task_ask_for_one(score):
    assert (
        "its name: a, b. Or name it with --task"
        in score(TABLE, "1,0\n2,1\n", "--labels", "a,b", status=2).stderr
    )


def test_a_column_with_gaps_is_scored_as_a_cascade(figures):
    mine = "id,a,b\n1,NOT,\n2,OFF,TIN\n3,OFF,TIN\n4,NOT,\n"
    result = figures(TABLE, mine, "--labels", "a,b", "--task", "b")
    assert (result["scoring"], result["n"]) == ("cascade", 3)
    assert result["macro_f1"] == pytest.approx(1 / 3)
    assert result["confusion"]["UNT"]["(none)"] == 1


def test_the_test_file_holds_the_gold_labels_if_one_is_named(figures):
    test = save("test.csv", "id,label\n" + GOLD)
    assert figures("id,label\n8,OFF\n9,NOT\n", MINE, "--test", test)["macro_f1"] == MACRO_F1


def test_what_predict_writes_is_scored_as_a_cascade(offlang, sample_models):
    load_dataset("swsr", sample=True)[["id", "text"]].to_csv("posts.csv", index=False)
    offlang("predict", sample_models["swsr"], "posts.csv", "--out", "mine.csv")
    result = offlang("score", "swsr", "mine.csv", "--sample", "--task", "target", "--json")
    assert json.loads(result.stdout)["scoring"] == "cascade"


@pytest.fixture
def compare(offlang):
    """Compare two systems that get the first rows of 200 wrong."""

    def labels(wrong):
        return "".join(f"{n},{'AB'[(n + (n < wrong)) % 2]}\n" for n in range(200))

    def invoke(first, second, *options):
        files = {"gold.csv": 0, "mine.csv": first, "theirs.csv": second}
        names = [save(name, labels(wrong)) for name, wrong in files.items()]
        return offlang("compare", *names, *options).stdout

    return invoke


@pytest.mark.parametrize(
    ("first", "second", "sentence"),
    [
        (10, 60, "mine.csv is better than theirs.csv"),
        (60, 10, "mine.csv is worse than theirs.csv"),
        (10, 11, "These rows cannot tell mine.csv from theirs.csv"),
    ],
)
def test_compare_ends_with_one_sentence(compare, first, second, sentence):
    assert compare(first, second).splitlines()[-1].startswith(sentence)


def test_compare_for_programs(compare):
    result = json.loads(compare(10, 60, "--json"))
    assert [result[name] for name in ("n", "first", "second", "difference")] == pytest.approx(
        [200, 0.95, 0.7, 0.25]
    )
    assert result["p_value"] < 0.05


def test_compare_with_best_needs_texts(offlang):
    result = offlang("compare", save("gold.csv", GOLD), save("mine.csv", MINE), status=2)
    assert "give a second file" in result.stderr


@pytest.fixture(scope="module")
def results(offlang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    offlang("run", "olid", "--sample", "--recipes", "best", "--jobs", 1, "--out", folder)
    return folder


def test_score_repeats_the_figures_of_a_run(offlang, results):
    with (results / "results.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["scoring"] == "independent"]
    assert len(rows) == 3
    for row in rows:
        path = results / "predictions" / "olid" / row["task"] / "best.csv"
        result = json.loads(offlang("score", "olid", path, "--sample", "--json").stdout)
        assert (result["task"], f"{result['macro_f1']:.4f}") == (row["task"], row["macro_f1"])


def test_the_default_rival_is_the_best_of_a_run(offlang, results):
    path = results / "predictions" / "olid" / "b" / "best.csv"
    result = json.loads(offlang("compare", "olid", path, "--sample", "--jobs", 1, "--json").stdout)
    assert (result["second_name"], result["difference"]) == ("best", 0)


EXPECTED = "dataset,task,split,scoring,recipe,macro_f1\nmine,label,cv,independent,majority,{}\n"


@pytest.mark.parametrize(
    ("expected", "status", "message"),
    [
        (EXPECTED.format(0.405), 0, "compared 1 score"),
        (EXPECTED.format(0.4051), 1, "from 0.4051 to 0.4000"),
        (EXPECTED.upper().replace(",", ";").format("0,5"), 1, "from 0.5000 to 0.4000"),
        (EXPECTED.replace("f1", "f1,note").format("0.3,my own remark"), 0, "compared 1 score"),
        (EXPECTED.format(40), 2, "line 2: macro_f1 must be a number from 0 to 1"),
        (EXPECTED.format(0.4).replace("mine", "other"), 2, "give its old name with --name"),
        (EXPECTED.format("0.5\nmine,label,cv,independent,majority,0.1"), 2, "a second score"),
        (GOLD, 2, "has no column 'dataset'"),
    ],
)
def test_a_run_is_held_against_earlier_results(offlang, expected, status, message):
    # The majority class is two thirds of the rows, which gives a macro-F1 of 0.4.
    table = save("mine.csv", "text,label\n" + "a,X\nb,X\nc,Y\n" * 5)
    options = "--recipes", "majority", "--jobs", 1, "--expect", save("expected.csv", expected)
    assert message in offlang("run", table, *options, status=status).stderr


def test_results_on_the_sample_are_not_held_against_real_data(offlang, results):
    result = offlang("run", "olid", "--expect", results / "results.csv", status=2)
    assert "holds results on the sample; add --sample" in result.stderr
