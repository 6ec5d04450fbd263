"""Near copies are found, kept in one fold, left out of training, and resampled as one."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import InputError, load_dataset, load_folds, load_model, run_benchmark
from baselines.learners.folds import FoldGroups, inner_folds
from baselines.metrics.significance import interval_of_runs
from baselines.text.copies import find_families

CHINESE = "今天天气真好，我们一起去公园散步吧，顺便买点水果"
LEAK = ("leak.train.csv", "--test", "leak.test.csv")
LEFT_OUT = "40 training rows with a copy among the test rows (40 in task label)"


@pytest.fixture(autouse=True)
def _in_copies(cases, monkeypatch):
    monkeypatch.chdir(cases("copies"))


def run(offlang, *arguments):
    """Return the macro-F1 of word-svm, and what was printed."""
    result = offlang("run", *arguments, "--recipes", "word-svm", "--jobs", 1, "--out", "out")
    return pd.read_csv("out/results.csv")["macro_f1"][0], result


def unrelated(n_texts, seed=0):
    chance = random.Random(seed)
    words = (
        "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(10 * n_texts)
    )
    return [" ".join(next(words) for _ in range(10)) for _ in range(n_texts)]


@pytest.mark.parametrize(
    ("first", "second", "are_copies"),
    [
        ("Thanks, friend!", "RT @ana_b: thanks friend https://a.example/x", True),
        ("@USER @USER you & me URL", "@USER you &amp; me", True),
        (CHINESE, f"回复@小明:{CHINESE[:-3]}…", True),
        ("วันนี้อากาศดีมากเราไปเดินเล่นที่สวนกันเถอะ", "วันนี้อากาศดีมาก เราไปเดินเล่นที่สวนกัน", True),
        ("Сегодня отличная погода для прогулки", "ОТЛИЧНАЯ погода для прогулки!", True),
        ("you are right", "you are rich", False),
        ("काम", "कम", False),
        ("@ana 😀", "@ana 😡", False),
        ("@ana", "@ben", False),
        ("", "", False),
    ],
)  # fmt: skip
def test_what_a_copy_is(first, second, are_copies):
    family = find_families([first, second, *unrelated(30)]).family
    assert family.tolist() == [0, 0 if are_copies else 1, *range(2, 32)]


def test_the_order_of_the_rows_changes_no_family():
    texts = pd.read_csv("augmented.csv")["text"]

    def families(texts):
        return set(texts.groupby(find_families(list(texts)).family).agg(frozenset))

    assert len(families(texts)) == 100
    assert families(texts.sample(frac=1, random_state=0)) == families(texts)


@pytest.mark.parametrize("table", ["retweets.csv", "augmented.csv"])
def test_random_labels_score_as_chance(offlang, table):
    assert run(offlang, table)[0] < 0.65
    assert "duplicates: 100 families of copies: ids 0 = " in offlang("check", table).stdout


@settings(max_examples=30)
@given(st.lists(st.integers(0, 59), max_size=25), st.integers(0, 99), st.booleans())
def test_no_family_is_ever_split_and_no_other_row_moves(copied, seed, has_groups):
    originals = unrelated(60, seed)
    sources = [*range(60), *(row for at, row in enumerate(copied) if copied[:at].count(row) < 4)]
    labels = [f"class{row % 3}" for row in sources]
    retweets = [f"RT @u{at}: {originals[row][:50]}…" for at, row in enumerate(sources[60:])]
    table = pd.DataFrame({"text": originals + retweets, "label": labels})
    table["user"] = [row // 2 for row in range(len(table))]
    options = {"split": "grouped-cv", "group": "user"} if has_groups else {}
    folds = load_folds(table, seed=seed, **options)["fold"]
    assert folds.groupby(sources).nunique().max() == 1

    if has_groups:
        assert folds.groupby(table["user"]).nunique().max() == 1
    else:
        before = load_folds(table.assign(text=unrelated(len(table))), seed=seed)["fold"]
        fewest_moves = before.groupby(sources).agg(lambda of: len(of) - of.value_counts().max())
        assert (folds != before).sum() == fewest_moves.sum()

    same_text, family, _ = find_families(list(table["text"]))
    for train, held_out in inner_folds(np.c_[sources] % 3, seed, FoldGroups(same_text, family)):
        assert not set(np.take(sources, train)) & set(np.take(sources, held_out))


def test_training_rows_that_copy_a_test_row_are_left_out(offlang):
    macro_f1, result = run(offlang, *LEAK)
    assert macro_f1 < 0.7
    assert "Trained on 60 rows, scored on a test set of 40" in " ".join(result.stdout.split())
    for name in ("results.md", "results.tex", "methods.md", "report.html"):
        written = " ".join(Path("out", name).read_text(encoding="utf-8").split())
        assert f"left out {LEFT_OUT}" in written


def test_keep_copies_gives_the_published_set_up(offlang):
    macro_f1, result = run(offlang, *LEAK, "--keep-copies")
    assert macro_f1 == pytest.approx(0.925, abs=0.03)
    assert "Trained on 100 rows" in result.stdout
    assert "flatters the scores" in Path("out/results.md").read_text(encoding="utf-8")
    Path("card.toml").write_text('train="leak.train.csv"\ntest="leak.test.csv"\nkeep_copies=true')
    assert len(load_dataset("card.toml")) == 100
    assert len(load_dataset("card.toml", keep_copies=False)) == 60


def test_run_train_and_compare_leave_out_the_same_rows(offlang, scored):
    table = run_benchmark("leak.train.csv", test="leak.test.csv", recipes="best", jobs=1)
    offlang("train", *LEAK, "--out", "model")
    assert load_model("model").thresholds_["rows"] == 60
    assert scored(*LEAK, "model")["macro_f1"] == table["macro_f1"][0]
    compared = json.loads(offlang("compare", *LEAK, "model", "--json", "--jobs", 1).stdout)
    assert (compared["difference"], compared["n"]) == (0, 40)


def test_rows_that_are_not_scored_count_too_even_without_labels(offlang):
    pd.read_csv("leak.test.csv")[["text"]].to_csv("texts.csv", index=False)
    pd.DataFrame({"text": unrelated(9), "label": "ok"}).to_csv("other.csv", index=False)
    _, result = run(offlang, "leak.train.csv", "--dev", "texts.csv", "--test", "other.csv")
    assert "Trained on 60 rows" in result.stdout
    _, result = run(offlang, *LEAK, "--split", "cv")
    assert "on 100 rows" in result.stdout


def test_a_class_of_nothing_but_copies_is_refused():
    rows = pd.read_csv("leak.train.csv")
    with pytest.raises(InputError, match=r"every training row of 'rude'.*--keep-copies"):
        run_benchmark(rows, test=rows[rows["label"] == "rude"], recipes="majority")


def test_check_fails_past_a_twentieth_of_the_held_out_rows(offlang):
    printed = offlang("check", *LEAK, status=1).stdout
    assert "40 test rows (100.0%) with a copy in training: test id 0 = train id 0" in printed
    retweets = pd.read_csv("leak.test.csv")
    for n_copies, status in ((2, 0), (3, 1)):
        texts = [*retweets["text"][:n_copies], *unrelated(40 - n_copies)]
        retweets.assign(text=texts).to_csv("few.csv", index=False)
        offlang("check", "leak.train.csv", "--test", "few.csv", status=status)


def test_a_template_still_runs_and_other_families_stay_whole(offlang):
    macro_f1, result = run(offlang, "template.csv")
    assert macro_f1 == 1
    assert "only closer or exact copies count" in result.stderr
    texts = [*pd.read_csv("retweets.csv")["text"], *pd.read_csv("template.csv")["text"]]
    families = find_families(texts)
    assert families.is_narrowed
    assert len(set(families.family[:200])) == 100


def test_repeating_each_row_changes_no_interval_and_no_test(offlang):
    def compared(folder):
        files = (f"{folder}/{name}.csv" for name in ("gold", "first", "second"))
        result = json.loads(offlang("compare", *files, "--labels", "label", "--json").stdout)
        return [result[name] for name in ("low", "high", "p_value")]

    assert compared("once")[2] == pytest.approx(0.15, abs=0.03)
    assert compared("four-times") == pytest.approx(compared("once"))


def test_families_are_resampled_as_a_plain_loop_would():
    chance = np.random.RandomState(0)
    families = chance.randint(60, size=240)
    gold = np.array(["a", "b"], dtype=object)[families % 2]
    answers = np.where((families % 5 == 0) | (chance.rand(240) < 0.05), "a", gold)

    def macro_f1(rows):
        hits = [2 * ((gold == c) & (answers == c))[rows].sum() for c in "ab"]
        return np.mean(
            np.divide(hits, [(np.r_[gold[rows], answers[rows]] == c).sum() for c in "ab"])
        )

    members = [np.flatnonzero(families == family) for family in np.unique(families)]
    draws = chance.randint(len(members), size=(2000, len(members)))
    by_loop = [macro_f1(np.concatenate([members[at] for at in drawn])) for drawn in draws]
    found = interval_of_runs(gold, [answers], "gold", 0, families)
    assert found == pytest.approx(np.quantile(by_loop, [0.025, 0.975]), abs=0.015)

    several = [
        answers,
        np.where(np.arange(240) == 0, "b", answers),
        np.where(np.arange(240) == 0, "a", answers),
    ]
    assert interval_of_runs(gold, several, "gold", 0, families) == pytest.approx(found, abs=0.02)
    assert interval_of_runs(gold, several, "gold", 0)[0] > found[0] + 0.02


@pytest.mark.parametrize("level", ["INFO", "WARNING"])
def test_votes_are_warned_of_whether_or_not_notes_are_shown(caplog, level):
    posts = load_dataset("olid", sample=True)[["text", "a"]]
    votes = pd.concat([posts, posts, posts.assign(a="OFF")])
    with caplog.at_level(level, logger="baselines"):
        load_dataset(votes, labels="a")
    assert "disagree on the label" in caplog.text
    assert ("copies are kept in one fold" in caplog.text) == (level == "INFO")
