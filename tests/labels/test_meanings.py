"""What labels mean: none and NA, --map, --cut, --multi and the harmless label."""

from pathlib import Path

import pandas as pd
import pytest

from baselines import InputError, load_dataset, load_model, make_model, run_benchmark

pytestmark = pytest.mark.usefixtures("cases")
QUICK = "--recipes", "majority", "--jobs", 1


def counts(source, column, part="train", **options):
    return load_dataset(source, part, **options)[column].value_counts().to_dict()


def table(**columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame({"text": [f"post {number}" for number in range(rows)], **columns})


@pytest.mark.parametrize("options", [(), ("--labels", "label")])
def test_none_is_a_class_at_the_first_level(scored, options):
    result = scored("none-is-a-class.csv", "none-is-a-class.pred.csv", *options)
    assert (result["n"], len(result["per_class"])) == (18, 3)
    assert result["macro_f1"] == pytest.approx(5 / 9)
    assert (
        scored("none-is-a-class.csv", "none-is-a-class.pred.csv", *options, "--map", "none=")["n"]
        == 12
    )


def test_na_is_no_label_just_where_the_parent_stops():
    assert sum(counts("r-na.csv", "b", labels="a,b").values()) == 12
    assert counts("r-na.csv", "b", labels="a,b", map="NA=NA")["NA"] == 6
    elsewhere = table(a=["NOT", "OFF", "OFF"] * 5, b=["", "NA", "TIN"] * 5)
    assert counts(elsewhere, "b", labels="a,b", map="NA=NA") == {"NA": 5, "TIN": 5}
    with pytest.raises(InputError, match="may mean no label"):
        counts(elsewhere, "b", labels="a,b")


def test_python_reads_labels_as_the_command_line_does(offlang):
    offlang("train", "r-na.csv", "--labels", "a,b", "--recipe", "word-svm", "--out", "model")
    rows = pd.read_csv("r-na.csv", keep_default_na=False)
    fitted = make_model("word-svm").fit(rows["text"], rows[["a", "b"]])
    assert (fitted.predict(rows["text"]) == load_model("model").predict(rows["text"])).all()


def test_a_label_of_the_test_rows_alone_names_map_and_can_be_left_out(offlang, scored):
    source = "unscored.train.csv", "--test", "unscored.test.csv", "--labels", "toxic"
    assert "--map -1=" in offlang("run", *source, *QUICK, status=2).stderr
    offlang("run", *source, *QUICK, "--map", "-1=")
    assert set(pd.read_csv("results/local/results.csv")["n"]) == {4}
    trained = offlang("train", *source, "--map", "-1=", "--recipe", "majority", "--out", "model")
    assert "found no label" not in trained.stderr
    pd.read_csv("unscored.test.csv").assign(toxic=0)[["id", "toxic"]].to_csv("all.csv", index=False)
    assert scored(source[0], "all.csv", *source[1:], "--map", "-1=")["n"] == 4


def test_shares_name_cut(offlang):
    assert "--cut" in offlang("check", "fractions.csv", "--labels", "isHate", status=2).stderr
    assert counts("fractions.csv", "isHate", labels="isHate", cut=0.5) == {0: 6, 1: 6}


def test_no_label_comes_before_the_cut_and_names_after_it():
    votes = table(label=["-1", "0", "1", "2", "2,5"])
    options = {"cut": 2, "map": {-1: None, 0: "NOT", 1: "OFF"}, "test": table(label=[0, 1, 2])}
    assert load_dataset(votes, keep_copies=True, **options)["label"].tolist() == [
        "NOT",
        "NOT",
        "OFF",
        "OFF",
    ]
    assert load_dataset(votes, "test", **options)["label"].tolist() == ["NOT", "NOT", "OFF"]
    with pytest.raises(InputError, match="the same label"):
        load_dataset(votes, "test", **options | {"test": table(label=[0, 1])})


def test_a_map_may_be_for_one_task_swap_labels_or_hold_a_comma():
    rows = table(a=["0", "1", "x, y"], b=["0", "1", "1"])
    read = load_dataset(rows, labels="a,b", map=["b:0=1,b:1=0", "x, y=1"])
    assert (read["a"].tolist(), read["b"].tolist()) == ([0, 1, 1], [1, 0, 0])


def test_a_dataset_can_be_mapped_and_a_misspelt_pair_is_named(offlang):
    assert set(counts("olid", "c", sample=True, map="OTH=GRP")) == {"GRP", "IND"}
    assert (
        "--map found no label 'oht'"
        in offlang("check", "olid", "--sample", "--map", "OHT=GRP").stderr
    )
    assert "OLD=NEW" in offlang("check", "olid", "--sample", "--map", "OTH", status=2).stderr


def test_several_labels_a_cell(offlang, scored):
    assert "--multi label" in offlang("run", "several-labels.tsv", status=2).stderr
    printed = offlang(
        "run", "several-labels.tsv", "--multi", "label", "--recipes", "char-svm", "--jobs", 1
    ).stdout
    classes = pd.read_csv("results/local/per_class.csv").query("scoring == 'independent'")
    assert classes["task"].unique().tolist() == [1, 3, 8]
    assert "label mean F1" in printed
    row = next(line for line in printed.splitlines() if line.startswith("char-svm"))
    assert float(row.split()[-1]) == pytest.approx(
        classes["f1"][classes["class"] == "yes"].mean(), abs=6e-4
    )
    results = scored("several-labels.tsv", "several-labels.tsv", "--multi", "label")["results"]
    assert [result["macro_f1"] for result in results] == [1, 1, 1]


def test_listed_labels_under_a_parent():
    rows = table(a=["NOT", "OFF", "OFF"] * 4, kinds=[[], ["x"], ["x", "y"]] * 4)
    read = load_dataset(rows, labels="a", multi="kinds")
    assert read[["x", "y"]][:3].to_numpy().tolist() == [[None, None], ["yes", "no"], ["yes", "yes"]]
    with pytest.raises(InputError, match="--multi kinds"):
        load_dataset(rows, labels="a,kinds")


@pytest.mark.parametrize(
    "labels",
    [
        "neutral hate",
        "none racism sexism",
        "noHate hate",
        "inoffensive offensive",
        "0 1",
        "正常 辱骂",
        "safe not_safe",
    ],
)
def test_a_telling_name_is_the_harmless_label_however_rare(caplog, labels):
    harmless, *others = labels.split()
    column = [harmless, *others * 3]
    model = make_model("majority").fit(table(a=column)["text"], column)
    assert model._model.hierarchy.tasks[0].harmless == harmless
    assert "--harmless" not in caplog.text


def test_the_harmless_label_is_unknown_or_named_and_then_stored(offlang):
    table(label=[0, 1, 1, 2] * 5).to_csv("mine.csv")
    train = "train", "mine.csv", "--recipe", "word-lr", "--out", "model"
    assert "no label is known to be harmless" in offlang(*train).stderr
    assert "the harmless label is 2" in offlang(*train, "--harmless", 2, "--language", "en").stderr
    model = load_model("model")
    assert model.thresholds_["harmless"] == model.audit(sample=True).harmless == 2
    assert "--harmless" in offlang(*train, "--harmless", 3, status=2).stderr


def test_the_harmless_label_in_python():
    rows = pd.read_csv("hate-is-commonest.csv")
    assert (
        make_model(lexicon=[]).fit(rows["text"], rows["label"]).thresholds_["harmless"] == "neutral"
    )
    make_model(lexicon=[], harmless="HATE").fit(rows["text"], rows["label"]).save("model")
    assert load_model("model").harmless == load_model("model").thresholds_["harmless"] == "hate"


def test_a_task_with_one_class_fails_the_check(offlang):
    Path("one.csv").write_text("text,label\na,X\nb,X\n")
    assert "FAIL  one class" in offlang("check", "one.csv", "--allow", 1, status=1).stdout


def test_an_unknown_keyword_is_refused():
    with pytest.raises(InputError, match="no option 'label'"):
        run_benchmark(table(a=[0, 1]), label="a")
