"""A reading option that changes nothing about a built-in dataset gets a warning."""

import pytest

from baselines import load_dataset, load_folds

pytestmark = pytest.mark.usefixtures("cases")
QUICK = ("--recipes", "majority", "--jobs", 1, "--out", "out")


@pytest.mark.parametrize(
    "option",
    [
        "--labels zzz",
        "--text zzz",
        "--id zzz",
        "--group zzz",
        "--multi zzz",
        "--name zzz",
        "--language de",
        "--cut 0.5",
        "--columns a,b",
        "--delimiter |",
        "--encoding cp1252",
        "--skip-bad-rows",
        "--test-labels test-gold.csv",
    ],
)
def test_each_option_is_named(offlang, option):
    flag, *value = option.split()
    said = offlang("folds", "swsr", "--sample", flag, *value).stderr
    assert f"warning: ignored {flag}: " in said


@pytest.mark.parametrize(
    "command", [("run", *QUICK), ("train", "--recipe", "majority", "--out", "model"), ("check",)]
)
def test_in_every_command(offlang, command):
    said = offlang(command[0], "olid", "--sample", "--labels", "zzz", *command[1:]).stderr
    assert "warning: ignored --labels: " in said


@pytest.mark.parametrize("function", [load_dataset, load_folds])
def test_in_python(function, caplog):
    function("olid", sample=True, labels="zzz")
    assert "warning: ignored --labels: " in caplog.text


def test_options_that_reach_the_predictions_or_the_labels_get_none(offlang):
    rows = load_dataset("olid", "test", sample=True)
    rows[["id", "a"]].to_csv("mine.txt", index=False, header=False, sep="|", encoding="utf-16")
    options = "--delimiter", "|", "--encoding", "utf-16", "--map", "OFF=BAD", "--sample"
    assert "ignored" not in offlang("score", "olid", "mine.txt", *options).stderr


def test_options_for_scoring_a_model_get_none(offlang, sample_models):
    options = "--sample", "--predictions-are", "final", "--by", "a"
    assert "ignored" not in offlang("score", "olid", sample_models["olid"], *options).stderr


def test_an_option_for_a_table_beside_a_dataset_gets_none(offlang, real_data):
    sources = "olid", "long-labels.csv", "--data", real_data
    options = "--text", "post", "--labels", "abusive"
    assert "ignored" not in offlang("run", *sources, *options, *QUICK).stderr
