"""Each safeguard does its good, and leaves ordinary data alone."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drawing import draw_texts

from baselines import load_dataset, load_folds, load_model, make_model, run_benchmark
from baselines.text.contacts import with_placeholders

GERMAN = (Path(__file__).parents[1] / "cases/text/german.txt").read_text("utf-8").splitlines()


@pytest.fixture(autouse=True)
def _in_safeguards(cases, monkeypatch):
    monkeypatch.chdir(cases("safeguards"))


def lines(name):
    return Path(name).read_text(encoding="utf-8").splitlines()


def test_only_the_link_is_replaced():
    typed = lines("not-contacts.txt")
    read = [text.replace("https://example.org/abc", "URL") for text in typed]
    assert list(map(with_placeholders, typed)) == read


def test_both_chinese_words_for_you_are_one(sample_models):
    feminine, plain = load_model(sample_models["swsr"]).predict_proba(lines("you-feminine.txt"))[0]
    assert feminine.tolist() == plain.tolist()


def test_a_stock_phrase_merges_no_groups():
    folds = load_folds("stock-phrase.csv", group="thread")["fold"]
    assert folds.value_counts().tolist() == [40] * 5


def test_copies_in_every_group_make_no_score():
    chance = random.Random(0)
    posts = pd.DataFrame({"text": draw_texts(chance, 50), "label": chance.choices("ab", k=50)})
    table = pd.concat([posts] * 3).assign(thread=chance.choices(range(6), k=150))
    assert load_folds(table, group="thread")["fold"].nunique() == 5
    scores = run_benchmark(table, group="thread", recipes="word-svm", language="en", jobs=1)
    assert scores["macro_f1"][0] < 0.65


def test_retweets_of_a_test_post_are_left_out_however_many(offlang):
    assert len(load_dataset("viral.csv")) == 80
    assert "FAIL" in offlang("check", "viral.csv", status=1).stdout


def test_a_chain_takes_no_row_that_copies_nothing():
    assert len(load_dataset("chain.csv")) == 105


@pytest.mark.parametrize("padding", ["\u200b", " \u200b", "!", " .", "\u3164\u115f", "😀"])
def test_padding_neither_hides_an_insult_nor_makes_one(sample_models, padding):
    model = load_model(sample_models["olid"])
    texts = ["you are a stupid idiot ", "what a lovely day "]
    long, short = (
        model.predict_proba([text + padding * n for text in texts])[0] for n in (5000, 40)
    )
    assert long.tolist() == short.tolist()
    assert long.argmax(axis=1).tolist() == [1, 0]


def test_one_long_training_row_does_not_switch_the_scaling_off():
    rows = load_dataset("olid", sample=True)
    texts, labels = [*rows["text"], "what a day " * 800], [*rows["a"], "NOT"]
    model = make_model("word-lr-lex", "en", lexicon=["idiot"]).fit(texts, labels)
    scores = [model.explain("you idiot, what a day " * n).levels[0] for n in (30, 300)]
    first, second = (sum(hit.weight for hit in score.lexicon) for score in scores)
    assert first == pytest.approx(second)


@pytest.mark.parametrize("n_rows", [30, 320])
def test_the_language_warning_needs_another_language(n_rows):
    rows = load_dataset("olid", sample=True)[:n_rows]
    model = make_model("word-svm", "en").fit(rows["text"], rows["a"])
    english = lines("plain-english.txt")
    for texts in (english, *([text] for text in english)):
        model.predict(texts)
    for texts in (GERMAN, ["你这个笨蛋"]):
        with pytest.warns(UserWarning, match="another language"):
            model.predict(texts)


def test_a_model_knows_a_few_of_its_many_training_rows_even_as_retweets(offlang):
    texts = draw_texts(random.Random(0), 3030)
    rows = pd.DataFrame({"text": texts, "label": np.resize(["fine", "rude"], len(texts))})
    make_model("majority", "en").fit(rows["text"][:3000], rows["label"][:3000]).save("model")
    rows[:30].assign(text="RT @ana: " + rows["text"]).to_csv("seen.csv", index=False)
    rows[2999:].to_csv("new.csv", index=False)
    said = offlang("score", "seen.csv", "model", "--min-macro-f1", 0.1, status=1).stderr
    assert "trained on these very rows" in said
    assert "trained on" not in offlang("score", "new.csv", "model", "--min-macro-f1", 0.1).stderr
