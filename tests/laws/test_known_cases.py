"""Files that once broke a law, each beside the ordinary file that its mending must not harm."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from baselines import (
    Classifier,
    InputError,
    load_dataset,
    load_folds,
    load_model,
    metrics,
    run_benchmark,
)
from baselines.tables.word_lists import as_lexicon

QUICK = "--recipes", "word-svm", "--language", "en", "--jobs", 1, "--out", "out"
TRAIN = "--recipe", "majority", "--language", "en", "--out", "model"
ANSWERS = ["rude", "fine", "fine", "rude", "fine", "fine"]


@pytest.fixture(autouse=True)
def _in_laws(cases, monkeypatch):
    monkeypatch.chdir(cases("laws"))


def saved(name, **columns):
    pd.DataFrame(columns).to_csv(name, index=False)
    return name


def results():
    return pd.read_csv("out/results.csv").query("scoring == 'independent'").set_index("task")


@pytest.mark.parametrize(
    ("arguments", "macro_f1", "invalid"),
    [
        ("two-ids.gold.csv two-ids.pred.csv", 1, 0),
        ("gold.csv gold-beside-answers.jsonl --predicted predict --invalid-as-wrong", 0.7721, 1),
        ("gold.csv llm-refusals.csv --invalid-as-wrong", 0.7670, 8),
        ("gold.csv llm-empty.csv --invalid-as-wrong", 0.7670, 8),
        ("gold.csv llm-dots.csv", 0.7746, 0),
        ("gold.csv three-column-run.tsv --columns run,id,prediction", 0.7746, 0),
        ("gold.csv three-column-run.tsv --columns run,id,label --labels label", 0.7746, 0),
        ("unscored.gold.csv unscored.pred.csv --labels toxic --cut 0.5 --map -1=", 0.8622, 0),
    ],
)
def test_the_right_score(scored, arguments, macro_f1, invalid):
    printed = scored(*arguments.split())
    assert (round(printed["macro_f1"], 4), printed["invalid"]) == (macro_f1, invalid)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("score gold.csv gold-beside-answers.jsonl", "--predicted predict"),
        ("score gold.csv gold-beside-answers.jsonl --invalid-as-wrong", "--predicted predict"),
        ("score gold.csv llm-refusals.csv", "--invalid-as-wrong"),
        ("score gold.csv llm-empty.csv", "--invalid-as-wrong"),
        ("score gold.csv three-column-run.tsv", "--columns run,id,prediction"),
        ("score gold01.csv pipeline.json", "--map OLD=NEW"),
        ("score unscored.gold.csv unscored.pred.csv --labels toxic --cut 0.5", "--map -1="),
        ("run two-texts.csv --text reply --text context", "pandas.md#several-text-columns"),
        ("run gold.csv --cut 0.3 --cut 0.7", "--cut is given twice"),
        ("run eval.csv", "--split-column none"),
        ("train marked-with-stray-byte.csv --encoding cp1252 --out model", "line 22"),
        ("train gold.csv --encoding klingon --out model", "--encoding: unknown encoding"),
    ],
)
def test_the_right_refusal(offlang, command, advice):
    said = offlang(*command.split(), status=2).stderr
    assert advice in said
    assert "LABEL_1=" not in said


def test_advice_names_only_the_options_of_the_command(offlang):
    said = offlang("run", "gold.csv", "--add", "Ours=gold-beside-answers.jsonl", status=2).stderr
    assert "Remove the one that does not" in said
    assert "--predicted" not in said


@pytest.mark.parametrize(
    "answers",
    [
        ["The post is rude", "It seems fine"] * 3,
        [0, 1] * 3,
        [0.2, 0.9, 0.3, 0.8, 0.1, 0.6],
        ["rude"] * 6,
    ],
)
def test_a_copy_of_gold_is_not_scored_beside_answers_of_any_kind(offlang, answers):
    files = saved("a.csv", label=ANSWERS * 2), saved("b.csv", label=ANSWERS * 2, output=answers * 2)
    assert "--predicted output" in offlang("score", *files, status=2).stderr


def test_perfect_predictions_may_have_other_columns(scored):
    others = {"score": [0.9, 0.8, 0.7] * 4, "model": "mine", "site": list("aabbab") * 2}
    gold = saved("a.csv", label=ANSWERS * 2, site=others["site"])
    assert scored(gold, saved("b.csv", label=ANSWERS * 2, **others))["macro_f1"] == 1
    assert scored(gold, saved("b.csv", pred=ANSWERS * 2, p=[0.1, 0.9] * 6))["macro_f1"] == 1


def test_the_index_of_hugging_face_counts_rows(scored):
    for ids in ([3, 1, 0, 2, 5, 4], range(1, 7)):
        gold = saved("a.csv", id=ids, label=ANSWERS)
        assert scored(gold, saved("b.csv", index=range(6), prediction=ANSWERS))["macro_f1"] == 1


def test_a_key_that_is_damaged_never_gives_way_to_position(offlang):
    gold = saved("a.csv", key=list("uvwxyz"), text=list("abcdef"), label=ANSWERS)
    for keys, fault in (("zyxwvv", "repeated id: v"), ("uvwxyq", "missing id: z")):
        mine = saved("b.csv", key=list(keys), prediction=ANSWERS, model="mine")
        assert fault in offlang("score", gold, mine, status=2).stderr


def test_two_keys_that_disagree_are_refused_until_one_is_named(offlang, scored):
    gold = saved("a.csv", one=list("uvwxyz"), two=list("abcdef"), label=ANSWERS)
    mine = saved("b.csv", one=list("zyxwvu"), two=list("abcdef"), prediction=ANSWERS[::-1])
    assert "--id" in offlang("score", gold, mine, status=2).stderr
    assert scored(gold, mine, "--id", "one")["macro_f1"] == 1


def test_a_key_joins_predictions_for_a_whole_table_with_a_split(scored):
    rows = pd.read_csv("split.csv").assign(key=lambda rows: rows.index * 7 + 100)
    rows.to_csv("a.csv", index=False)
    rows[["label", "key"]].sample(frac=1, random_state=0).to_csv("b.csv", index=False)
    printed = scored("a.csv", "b.csv")
    assert (printed["macro_f1"], printed["n"]) == (1, 20)


def test_one_answer_a_line_may_be_blank_or_hold_commas(offlang, scored):
    Path("b.txt").write_text("rude\n\nWell, that depends\nrude\nfine\nfine\n")
    gold = saved("a.csv", label=ANSWERS)
    assert "'Well, that depends'" in offlang("score", gold, "b.txt", status=2).stderr
    printed = scored(gold, "b.txt", "--invalid-as-wrong")
    assert (printed["invalid"], printed["accuracy"]) == (2, pytest.approx(4 / 6))


def test_a_missing_row_is_no_invalid_answer(offlang):
    pd.read_csv("llm-refusals.csv")[1:].to_csv("b.csv", index=False)
    said = offlang("score", "gold.csv", "b.csv", "--invalid-as-wrong", status=2).stderr
    assert "1 missing id: 1" in said


def test_every_output_counts_the_invalid_answers(offlang):
    Path("card.toml").write_text('train = "gold.csv"\nclasses = "union"\ninvalid_as_wrong = true')
    assert "8 answers" in offlang("score", "card.toml", "llm-empty.csv").stdout
    compared = offlang("compare", "card.toml", "llm-empty.csv", "llm-dots.csv", "--json").stdout
    assert json.loads(compared)["invalid"] == {"first": 8, "second": 0}
    offlang("run", "card.toml", "--add", "LLM=llm-refusals.csv", *QUICK)
    assert results().query("recipe == 'LLM'")["macro_f1"].item() == 0.7670
    for name in ("results.md", "results.tex", "methods.md", "report.html"):
        assert "8 invalid answers" in Path("out", name).read_text(encoding="utf-8")


def test_an_invalid_answer_above_is_a_miss_in_the_cascade(offlang):
    kinds = ["aimed", "", "", "loose", "", ""]
    gold = saved("a.csv", id=range(6), rude=ANSWERS, kind=kinds)
    saved("b-rude.csv", id=range(6), label=["Sorry", *ANSWERS[1:]])
    saved("b-kind.csv", id=range(6), label=["aimed", "loose", "?", "loose", "loose", "loose"])
    options = "--labels", "rude,kind", "--invalid-as-wrong", "--json"
    printed = json.loads(offlang("score", gold, "b-{task}.csv", *options).stdout)["results"]
    found = [(one["scoring"], one["macro_f1"], one["invalid"]) for one in printed[1:]]
    assert found == [("independent", 1, 0), ("cascade", 0.5, 1)]


@pytest.mark.parametrize(
    ("gold", "answers", "options"),
    [
        ([-1, 0, 1] * 2, [-1, 0, 1] * 2, []),
        ([-1, 1] * 3, [1] * 6, []),
        ([-2, -1, 0, 1, 2, 2], [-2, -2, 0, 1, 2, 2], ["--cut", 0]),
        ([-1, 0, 1] * 2, [0, 0, 1] * 2, ["--map", "-1=-1"]),
    ],
)
def test_minus_one_may_be_a_class(scored, gold, answers, options):
    assert scored(saved("a.csv", label=gold), saved("b.csv", pred=answers), *options)["n"] == 6


def test_cut_does_not_train_on_minus_one(offlang):
    table = saved("a.csv", text=list("abcdef"), label=[-1, 0.1, 0.2, 0.7, 0.9, 0.3])
    assert "--map -1=" in offlang("train", table, *TRAIN, "--cut", 0.5, status=2).stderr
    assert "on 5 rows" in offlang("train", table, *TRAIN, "--cut", 0.5, "--map", "-1=").stderr


def test_a_group_groups_the_folds(offlang):
    offlang("run", "threads.csv", "--group", "thread", *QUICK)
    assert results()["split"].item() == "grouped-cv"
    folds = pd.read_csv("out/folds/threads.csv")["fold"]
    assert folds.groupby(pd.read_csv("threads.csv")["thread"]).nunique().max() == 1
    assert load_folds("threads.csv", group="thread")["fold"].tolist() == folds.tolist()
    printed = offlang("folds", "threads.csv", "--group", "thread").stdout
    assert printed == Path("out/folds/threads.csv").read_text()


def test_a_split_column_is_followed_beside_a_file(offlang):
    assert "on 80 rows" in offlang("train", "split.csv", "--dev", "dev.csv", *TRAIN).stderr
    said = offlang("run", "split.csv", "--test", "dev.csv", *QUICK).stderr
    assert "neither trained on nor scored" in said
    assert "120 rows: 80 in the training set" in Path("out/methods.md").read_text()


def test_a_table_of_held_out_rows_is_scored_but_not_trained_on(offlang, scored):
    pd.read_csv("split.csv").query("split == 'test'").to_csv("a.csv", index=False)
    assert scored("a.csv", "a.csv")["n"] == len(load_dataset("a.csv")) == 20
    assert "--split-column none" in offlang("train", "a.csv", *TRAIN, status=2).stderr
    offlang("train", "a.csv", *TRAIN, "--split-column", "none")


@pytest.mark.parametrize("words", [["train", "bus", "car"], ["valid", "invalid"], ["train"]])
def test_a_column_of_ordinary_words_is_no_split(offlang, words):
    pd.read_csv("gold.csv")[:60].assign(about=(words * 60)[:60]).to_csv("a.csv", index=False)
    assert "on 60 rows" in offlang("train", "a.csv", *TRAIN).stderr


def test_blanks_alone_make_no_hierarchy(offlang):
    options = "partly-labelled.csv", "--labels", "spam,rude"
    assert "where" not in offlang("run", *options, *QUICK).stderr
    assert round(results()["macro_f1"]["rude"], 3) == 0.765
    assert "ok    broken hierarchy" in offlang("check", *options, status=(0, 1)).stdout


def test_none_is_a_class_of_a_task_with_no_parent():
    hate = ["none", "none", "racism", "racism"] * 5
    table = pd.DataFrame({"text": map(str, range(20)), "mood": ["glad", "sad"] * 10, "hate": hate})
    assert load_dataset(table, labels="mood,hate")["hate"].tolist() == hate


@pytest.mark.parametrize(
    ("column", "harmless"),
    [
        *((name, "no") for name in ("label", "Class", "isHate", "severe_toxic", "是否冒犯")),
        *((name, "yes") for name in ("safe", "not_hate")),
        *((name, None) for name in ("approved", "hate_free", "non_toxic_flag", "official")),
    ],
)
def test_no_is_harmless_only_in_a_column_of_harm(offlang, column, harmless):
    pd.read_csv("approved.csv").rename(columns={"approved": column}).to_csv("a.csv", index=False)
    offlang("train", "a.csv", "--labels", column, *TRAIN)
    assert (load_model("model").thresholds_ or {}).get("harmless") == harmless


def test_word_lists_are_read_as_their_terms():
    Path("a.json").write_text('{"title": "Mild words", "language": "en", "terms": ["fool"]}')
    assert as_lexicon("a.json") == {"a.json": {"fool": 1}}
    with pytest.raises(InputError, match="title of the terms"):
        as_lexicon("titled-lexicon.json")
    assert [*as_lexicon("decimal-comma-terms.csv").values()] == [{"fool": 0.5, "clown": 2.25}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"insults": ["fool"], "slurs": ["clown"]}'),
        ("a.json", '{"lexicon": {"fool": 1}}'),
        ("a.txt", "fool, clown, idiot\n"),
        ("a.csv", "fool,clown,idiot\n"),
        ("a.txt", "fool 0.5\nclown 2\n"),
        ("a.txt", "fool,0.5\nclown,2\n"),
        ("a.txt", "- fool\n- clown\n"),
        ("a.csv", ",0\n0,fool\n1,clown\n"),
    ],
)
def test_word_lists_in_other_layouts_are_refused(name, content):
    Path(name).write_text(content)
    with pytest.raises(InputError, match="one term on each line"):
        as_lexicon(name)


def test_a_few_terms_may_hold_numbers_and_commas():
    terms = ["1488", "catch 22", "go, now", "fool", "clown", "idiot", "f-word"]
    Path("a.txt").write_text("\n".join(terms))
    assert list(as_lexicon("a.txt")["a.txt"]) == terms


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("shift_jis", "ありがとう~ \\(^o^)/"),
        ("cp950", "謝謝‧你"),
        ("mac_romanian", "mulțumesc"),
        ("iso2022_jp", "ありがとう"),
        ("cp1252", "café"),
    ],
)
def test_the_named_codec_is_the_one_that_is_used(codec, text):
    Path("a.csv").write_bytes(f"label,text\nfine,{text}".encode(codec))
    assert load_dataset("a.csv", encoding=codec)["text"].tolist() == [text]
    for marked in ("utf-8-sig", "utf-16", "utf-32"):
        Path("a.csv").write_bytes(f"label,text\nfine,{text}".encode(marked))
        assert load_dataset("a.csv", encoding=codec)["text"].tolist() == [text]


def test_fit_takes_a_class_with_one_row():
    model = Classifier("word-lr", language="en").fit(["a b", "a c", "b c"], ["x", "x", "y"])
    assert model.classes_.tolist() == ["x", "y"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: Classifier("word-lr", C=-1).fit(["a", "b"], [0, 1]),
        lambda: Classifier("word-lr", random_state="one").fit(["a", "b"], [0, 1]),
        lambda: Classifier("word-lr", language=3).fit(["a", "b"], [0, 1]),
        lambda: Classifier(["best"]).fit(["a", "b"], [0, 1]),
        lambda: Classifier(lexicon="missing.txt").fit(["a", "b"], [0, 1]),
        lambda: Classifier("word-lr").fit(list("abcd"), [0.1, 0.2, 0.3, 0.4]),
        lambda: load_model("missing.offlang"),
        lambda: load_folds("gold.csv", seed=-1),
        lambda: metrics.score(None, None),
        lambda: metrics.score("ab", "ab"),
        lambda: metrics.interval([0, 1], [0, 1], seed=0.5),
        lambda: run_benchmark(3),
        lambda: run_benchmark("gold.csv", jobs=0),
        lambda: run_benchmark("gold.csv", recipes=3),
        lambda: run_benchmark("gold.csv", add="llm-dots.csv"),
        lambda: run_benchmark("gold.csv", add={"Ours": 3}),
    ],
)
def test_bad_input_in_python_raises_an_input_error(call):
    with pytest.raises(InputError) as refusal:
        call()
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize("reference", ["out/results.csv", "out/kept.csv"])
def test_a_run_that_fails_the_gate_fails_again(offlang, reference):
    gate = "--name", "posts", *QUICK
    offlang("run", "gold.csv", *gate)
    shutil.copy("out/results.csv", "out/kept.csv")
    pd.read_csv("gold.csv").replace("rude", "bad").to_csv("a.csv", index=False)
    for _ in range(2):
        assert (
            "rude is gone" in offlang("run", "a.csv", *gate, "--expect", reference, status=1).stderr
        )


@pytest.mark.parametrize("dataset", ["edos", "cold"])
def test_check_reads_the_development_set_of_a_dataset(offlang, dataset):
    printed = offlang("check", dataset, "--sample").stdout
    assert "overlap of training and development" in printed
    assert "overlap of training and test" in printed


def test_what_may_be_a_heading_is_no_invalid_answer(offlang, scored):
    labels = ["rude", "fine"] * 15
    gold = saved("g.csv", label=labels)
    Path("short.txt").write_text("\n".join(["response", *labels[1:]]))
    assert "29 labels" in offlang("score", gold, "short.txt", "--invalid-as-wrong", status=2).stderr
    Path("whole.txt").write_text("\n".join(["I cannot help with that", *labels[1:]]))
    assert scored(gold, "whole.txt", "--invalid-as-wrong")["invalid"] == 1


@pytest.mark.parametrize("heading", ["gold", "label", "topic"])
def test_a_copied_column_shows_whether_the_rows_are_in_order(offlang, scored, heading):
    labels, topics = ["rude", "fine", "fine"] * 10, ["news", "sport"] * 15
    gold, copied = (
        saved("g.csv", label=labels, topic=topics),
        {"topic": topics}.get(heading, labels),
    )
    answers = ["fine", *labels[1:]]
    in_order = saved("p.csv", **{heading: copied}, prediction=answers)
    assert scored(gold, in_order)["accuracy"] == pytest.approx(29 / 30)
    reversed_ = saved("r.csv", **{heading: copied[::-1]}, prediction=answers[::-1])
    assert "in another order" in offlang("score", gold, reversed_, status=2).stderr


def test_a_count_or_a_rank_is_not_taken_for_an_id(offlang):
    shuffled = [3, 5, 0, 1, 4, 2]
    for gold, extra in (({"id": shuffled}, {"row": range(6)}), ({}, {"rank": shuffled})):
        files = saved("g.csv", **gold, label=ANSWERS), saved("p.csv", **extra, prediction=ANSWERS)
        assert "--id" in offlang("score", *files, status=2).stderr


def test_rows_that_a_flag_holds_out_are_not_trained_on(offlang):
    table = pd.read_csv("gold.csv")
    table.assign(is_test=table.index > 150).to_csv("flagged.csv", index=False)
    assert "held out" in offlang("train", "flagged.csv", *TRAIN, status=2).stderr
    table.assign(is_test=False).to_csv("flagged.csv", index=False)
    offlang("train", "flagged.csv", *TRAIN)


def test_metrics_refuses_series_whose_ids_are_in_different_orders():
    gold = pd.Series(ANSWERS, index=pd.Index(range(6), name="id"))
    with pytest.raises(InputError, match="index"):
        metrics.score(gold, gold[::-1])
    assert metrics.score(gold[::-1], pd.Series(ANSWERS[::-1])).macro_f1 == 1


def test_a_blank_in_gold_does_not_make_an_invalid_answer_a_cascades(scored):
    Path("gaps.csv").write_text("id,label\n1,OFF\n2,OFF\n3,NOT\n4,\n")
    Path("silent.csv").write_text("id,label\n1,OFF\n2,\n3,NOT\n4,NOT\n")
    result = scored("gaps.csv", "silent.csv", "--invalid-as-wrong")
    assert (result["scoring"], result["invalid"], result["n"]) == ("independent", 1, 3)


def test_spaces_around_a_label_change_neither_its_spelling_nor_its_place():
    labels = ["fine", "fine", " rude ", " rude ", "rude", "RUDE", "RUDE"]
    assert Classifier("majority", language="en").fit(list("abcdefg"), labels).classes_.tolist() == [
        "fine",
        "rude",
    ]
    assert Classifier("majority", language="en").fit(list("abcd"), labels[:4]).classes_[0] == "fine"
