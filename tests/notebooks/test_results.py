"""In Python, results print as the commands print them, and labels and weights are plain values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from baselines import (
    InputError,
    load_dataset,
    load_lexicon,
    load_model,
    make_model,
    metrics,
    run_benchmark,
)
from baselines.features import WordTfidf

POSTS = load_dataset("olid", sample=True)
MARKUP = "<img src=x>"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_explanation_and_an_audit_print_as_their_commands(offlang, sample_models):
    path, text = sample_models["olid"], "you are a stupid idiot"
    model = load_model(path)
    assert str(model.explain(text)) == offlang("explain", path, text).stdout.strip()
    assert str(model.audit(sample=True)) == offlang("audit", path, "--sample").stdout.strip()


def test_scores_and_comparisons_print_as_their_commands(offlang):
    gold, first, second = list("aabbab" * 5), list("abbbab" * 5), list("abbaab" * 5)
    for name, labels in {"gold": gold, "first": first, "second": second}.items():
        Path(name).write_text("\n".join(labels))
    _, *tables = str(metrics.score(gold, first)).split("\n\n")
    assert len(tables) == 2
    assert "\n\n".join(tables) in offlang("score", "gold", "first").stdout
    printed = offlang("compare", "gold", "first", "second").stdout
    table, figures, _ = str(metrics.compare(gold, first, second)).split("\n\n")
    assert table in printed
    assert figures in printed


def test_users_text_stays_text_in_a_notebook():
    labels = POSTS["a"].replace("OFF", MARKUP)
    model = make_model("word-lr", "en", harmless="NOT").fit(POSTS["text"], labels)
    predicted = model.predict(POSTS["text"])
    for result in [
        model.explain(f"you idiot {MARKUP}"),
        metrics.score(labels, predicted),
        metrics.compare(labels, predicted, predicted[::-1]),
        model.audit(sample=True),
    ]:
        assert "<img" not in result._repr_html_()
    assert "&lt;img src=x&gt;" in metrics.score(labels, predicted)._repr_html_()
    assert "<table>" in model.audit(sample=True)._repr_html_()


@pytest.mark.parametrize(
    ("text", "verdict"), [("you stupid idiot", "OFF"), ("thanks, lovely day, stupid", "NOT")]
)
def test_the_shown_weights_of_two_labels_point_one_way(text, verdict):
    model = make_model("word-lr", "en").fit(POSTS["text"], POSTS["a"])
    explanation = model.explain(text)
    assert explanation.levels[0].label == verdict
    assert "weight for OFF" in str(explanation)
    (line,) = (line for line in str(explanation).splitlines() if "stupid" in line)
    assert line.startswith("+")
    assert "speaks for OFF" in explanation._repr_html_()


def test_the_weights_times_the_features_are_the_scores():
    rows = POSTS.dropna(subset="c")
    model = make_model("word-svm", "en").fit(rows["text"], rows["c"])
    words = WordTfidf("en").fit(rows["text"])
    weights = model.weights().loc["words"].loc[words.get_feature_names_out()]
    scores = model.decision_function(rows["text"]) - model.decision_function([""])
    assert list(weights) == list(model.classes_)
    np.testing.assert_allclose(words.transform(rows["text"]) @ weights.values, scores, atol=1e-5)


def test_every_weight_of_best_has_a_name_of_its_own(sample_models):
    model = load_model(sample_models["olid"])
    weights = model.weights("c")
    assert weights.index.names == ["kind", "feature"]
    assert weights.index.is_unique
    assert sorted(weights) == ["GRP", "IND", "OTH"]
    assert sorted(model.weights()) == ["NOT", "OFF"]


def test_a_classifier_in_the_benchmark_is_its_recipe():
    lexicon = load_lexicon("en", sample=True)
    recipes = {
        "by name": "best",
        "by model": make_model("best", lexicon=lexicon),
        "plain": "word-svm-lex",
        "own terms": make_model("word-svm-lex", lexicon=["the", "and"]),
        "own C": make_model("word-svm-lex", C=0.001),
    }
    table = run_benchmark("olid", sample=True, recipes=recipes, jobs=1)
    scores = table.groupby("recipe")["macro_f1"].apply(list)
    assert scores["by model"] == scores["by name"]
    assert scores["own terms"] != scores["plain"] != scores["own C"]
    alone = run_benchmark(
        "olid", sample=True, recipes="word-svm-lex", lexicon=["the", "and"], jobs=1
    )
    assert scores["own terms"] == alone["macro_f1"].tolist()


@pytest.mark.parametrize(
    ("written", "read"),
    [(("0", "1"), (0, 1)), (("007", "1"), ("007", "1")), (("0", "x"), ("0", "x"))],
)
def test_labels_are_numbers_only_if_all_are_whole_numbers(offlang, written, read):
    labels = POSTS["a"].map(dict(zip(["NOT", "OFF"], written, strict=True)))
    pd.DataFrame({"text": POSTS["text"], "label": labels}).to_csv("posts.csv", index=False)
    assert set(load_dataset("posts.csv")["label"]) == set(read)
    offlang("train", "posts.csv", "--recipe", "word-svm", "--out", "model")
    texts = ["thanks, what a lovely day", "you stupid idiot"]
    assert tuple(load_model("model").predict(texts)) == read


@pytest.mark.parametrize("third", ["-1", "unsure"])
def test_a_slice_may_hold_numbers_in_gold_and_only_another_label_as_answers(scored, cases, third):
    labels = 20 * ["0", "1"] + 10 * [third, "0", "1", "1"]
    gold = pd.DataFrame({"id": range(80), "text": POSTS["text"][:80], "label": labels})
    gold.assign(topic=40 * ["x"] + 40 * ["y"]).to_csv("gold.csv", index=False)
    answers = pd.DataFrame({"id": range(80), "label": 40 * [third] + labels[40:]})
    answers.to_csv("answers.csv", index=False)
    result = scored("gold.csv", "answers.csv", "--labels", "label", "--by", "topic")
    assert [part["macro_f1"] for part in result["slices"]] == [0, 1]


def test_a_negative_number_is_a_number_and_an_iterator_is_read_whole():
    assert metrics.score([0, 1], [-1, -1]).macro_f1 == 0
    assert metrics.score(iter([0, 1]), iter([0, 1])).macro_f1 == 1


def test_numbers_are_not_scored_against_names():
    with pytest.raises(InputError, match="are NOT, OFF, but the answers are 0, 1"):
        metrics.compare(["OFF", "NOT"], ["OFF", "OFF"], [1, 0])
    with pytest.raises(InputError, match="same labels"):
        metrics.score([1, 0], ["OFF", "OFF"])
    # Answers that are merely all wrong are scored.
    assert metrics.score(["GRP", "IND"], ["OTH", "OTH"]).macro_f1 == 0
    assert metrics.score(["GRP", "IND"], [None, None]).macro_f1 == 0
    assert metrics.score(["many", "many"], ["1", "2"]).macro_f1 == 0
