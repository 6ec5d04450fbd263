"""A corpus's own split: a split column, a development set, and labels in files of their own."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from baselines import InputError, load_dataset, load_folds, run_benchmark
from baselines.datasets.fetch import checksum

pytestmark = pytest.mark.usefixtures("cases")
QUICK = ("--recipes", "majority", "--jobs", 1, "--out", "out")
PARTS = ("train", "dev", "test")
LABELS = ["a", "b"]


@pytest.fixture
def corpus(cases):
    """The EDOS sample, mixed in whole.csv with a split column, and as a file for each part."""
    frames = [load_dataset("edos", part, sample=True).assign(split=part) for part in PARTS]
    whole = pd.concat(frames).sample(frac=1, random_state=0)[["text", *LABELS, "split"]]
    whole.to_csv("whole.csv", index=False)
    for part in PARTS:
        whole[whole["split"] == part].drop(columns="split").to_csv(f"{part}.csv", index=False)
    return whole.reset_index(drop=True)


def save(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def scores(source, split=None, **options):
    table = run_benchmark(source, recipes="word-svm", split=split, jobs=1, labels=LABELS, **options)
    return table[["task", "split", "scoring", "n", "macro_f1"]].to_numpy().tolist()


@pytest.mark.parametrize("split", [None, "dev", "cv"])
def test_a_split_column_scores_as_separate_files_do(corpus, split):
    separate = scores("train.csv", split, dev="dev.csv", test="test.csv")
    scored_part = {None: "test", "dev": "dev", "cv": "train"}[split]
    assert separate[0][1:4] == [split or "test", "independent", sum(corpus.split == scored_part)]
    assert scores("whole.csv", split, split_column="split") == separate
    assert scores(corpus, split, split_column="split") == separate


def test_grouped_folds_are_those_of_a_separate_file(corpus):
    corpus["thread"] = [f"t{row // 4}" if row % 3 else "" for row in range(len(corpus))]
    options = {"labels": LABELS, "group": "thread"}
    by_column = load_folds(corpus, "grouped-cv", split_column="split", **options)
    separate = load_folds(corpus[corpus.split == "train"], "grouped-cv", **options)
    assert by_column["fold"].tolist() == separate["fold"].tolist()


@pytest.mark.parametrize("header", [True, False])
def test_labels_in_files_of_their_own_score_as_columns_do(corpus, header):
    options = {"dev": "dev.txt", "test": "test.txt", "lines": True}
    for part in PARTS:
        rows = pd.read_csv(f"{part}.csv")
        save(f"{part}.txt", rows["text"])
        rows["a"].to_csv(f"{part}-a.csv", index=False, header=header)
        rows["b"].dropna()[::-1].to_csv(f"{part}-b.csv", header=header, index_label="id")
        options[f"{part}_labels"] = [f"{part}-a.csv", f"{part}-b.csv"]
    for split in ("dev", "test"):
        expected = scores("train.csv", split, dev="dev.csv", test="test.csv")
        assert scores("train.txt", split, **options) == expected


@pytest.mark.parametrize("options", [(), ("--split-column", "split")])
def test_the_case_of_a_split_column(offlang, options):
    assert (
        "8 training rows, 4 test rows"
        in offlang("run", "split-column.csv", *options, *QUICK).stderr
    )
    assert pd.read_csv("out/results.csv")[["split", "n"]].iloc[0].tolist() == ["test", 4]
    mine = save("mine.txt", ["rude", "ok"] * 2)
    assert "1.0000" in offlang("score", "split-column.csv", mine, *options).stdout


def test_by_takes_the_columns_of_the_scored_part(corpus, scored):
    corpus.loc[corpus.split == "dev", "a"].to_csv("mine.csv", header=False)
    options = "--labels", "a", "--split-column", "split", "--split", "dev", "--by", "split"
    (only,) = scored("whole.csv", "mine.csv", *options)["slices"]
    assert (only["value"], only["n"]) == ("dev", sum(corpus.split == "dev"))


@pytest.mark.parametrize(
    ("cells", "n_training"),
    [(["Train"] * 1200 + ["VAL"], 1200), (["train"] * 4, 4), (["train", "bus", "car"], 3)],
)
def test_what_is_a_split(cells, n_training):
    table = pd.DataFrame({"text": range(len(cells)), "label": "ok", "part": cells})
    assert len(load_dataset(table)) == n_training


def test_every_spelling_of_a_part():
    cells = ["TRAIN", " Training", "dev", "Val", "valid", "validation", "development", "testing"]
    frame = pd.DataFrame({"text": cells, "label": "ok", "Set": cells})
    assert [len(load_dataset(frame, part, split_column="set")) for part in PARTS] == [2, 5, 1]


def test_ids_may_start_again_in_each_part(corpus, scored):
    corpus["id"] = corpus.groupby("split").cumcount() + 1
    corpus.to_csv("whole.csv", index=False)
    corpus[corpus.split == "test"][["id", "a"]].to_csv("mine.csv", index=False)
    options = "--labels", "a", "--split-column", "split"
    assert scored("whole.csv", "mine.csv", *options)["macro_f1"] == 1


def test_predictions_may_be_for_the_part_or_for_the_whole_table(corpus, scored):
    options = "--labels", "a", "--split-column", "split"
    mine = corpus["a"].where(corpus.split == "test", "sexist")
    for predicted in (mine, mine[corpus.split == "test"]):
        predicted.to_csv("by-id.csv", header=False)
        for name in ("by-id.csv", save("in-order.txt", predicted)):
            result = scored("whole.csv", name, *options)
            assert (result["macro_f1"], result["n"]) == (1, sum(corpus.split == "test"))
        add = {"Ours": "by-id.csv"}
        table = run_benchmark(
            corpus, recipes="majority", labels="a", split_column="split", add=add, jobs=1
        )
        assert set(table[table["recipe"] == "Ours"]["macro_f1"]) == {1}


def test_train_learns_from_the_training_rows_alone(offlang, corpus):
    corpus.loc[corpus.split != "train", "a"] = "only held out"
    corpus.to_csv("whole.csv", index=False)
    corpus[corpus.split == "dev"].to_csv("dev.csv", index=False)
    options = "--labels", "a,b", "--recipe", "word-lr", "--name", "forum", "--out", "model"
    sources = ["train.csv", "train.csv --dev dev.csv", "whole.csv --split-column split"]
    models = set()
    for source in sources:
        offlang("train", *source.split(), *options)
        models.add(Path("model").read_bytes())
    assert len(models) == 1


def test_a_development_set_is_called_so(offlang, corpus):
    options = "train.csv", "--labels", "a", "--dev", "dev.csv", *QUICK
    assert "give --split dev" in offlang("run", *options).stderr
    assert set(pd.read_csv("out/results.csv")["split"]) == {"cv"}
    printed = offlang("run", *options, "--split", "dev").stdout
    written = [
        Path("out", name).read_text() for name in ("results.md", "results.tex", "methods.md")
    ]
    for text in (printed, *written):
        assert "development set" in " ".join(text.split())
        assert "test set" not in " ".join(text.split())


def test_a_card_with_a_split_column_in_every_command(offlang, corpus, scored):
    card = save("c.toml", ['train = "whole.csv"', 'labels = ["a"]', 'split_column = "split"'])
    offlang("train", card, "--recipe", "word-lr", "--out", "model")
    offlang("predict", "model", card, "--out", "mine.csv")
    assert pd.read_csv("mine.csv")["id"].tolist() == corpus.index[corpus.split == "test"].tolist()
    printed = offlang("predict", "model", "whole.csv", "--split-column", "split").stdout
    assert printed == Path("mine.csv").read_text()
    expected = run_benchmark(card, recipes="word-lr", jobs=1)["macro_f1"][0]
    assert scored(card, "mine.csv")["macro_f1"] == pytest.approx(expected, abs=1e-4)
    assert scored(card, "model")["macro_f1"] == pytest.approx(expected, abs=1e-4)
    compared = offlang("compare", card, "model", "model", "--split", "dev", "--json").stdout
    assert json.loads(compared)["n"] == sum(corpus.split == "dev")
    assert len(pd.read_csv(io.StringIO(offlang("folds", card).stdout))) == len(
        pd.read_csv("train.csv")
    )


def test_a_card_of_lines_guards_all_its_files(offlang):
    for name, original in {"d.txt": "texts.txt", "d.tags": "tags.txt"}.items():
        Path(name).write_text(Path(original).read_text())
    keys = ['train = "texts.txt"', "lines = true", 'train_labels = ["tags.txt"]']
    card = save("c.toml", [*keys, 'dev = "d.txt"', 'dev_labels = "d.tags"', "keep_copies = true"])
    offlang("train", card, "--recipe", "majority", "--out", "model")
    assert len(offlang("predict", "model", card).stdout.splitlines()) == 13
    for name in ("tags.txt", "d.txt", "d.tags"):
        before = Path(name).read_bytes()
        offlang("train", card, "--recipe", "majority", "--out", name, status=2)
        offlang("predict", "model", card, "--out", name, status=2)
        assert Path(name).read_bytes() == before


def test_the_case_of_texts_beside_their_labels():
    rows = load_dataset("texts.txt", lines=True, train_labels="tags.txt")
    assert rows["text"].tolist() == Path("texts.txt").read_text().splitlines()
    assert rows["label"].tolist() == [1, 0] * 6


def test_labels_alone_may_hold_commas_and_blank_lines():
    files = [save("a.txt", ["rude", "ok", "rude", "ok"]), save("b.txt", ["x,y", "", "y", ""])]
    options = {"lines": True, "labels": "a,b", "train_labels": files}
    rows = load_dataset(save("t.txt", "pqrs"), **options)
    assert rows["b"].tolist() == ["x,y", None, "y", None]
    assert load_dataset("t.txt", multi="b", **options)["x"].tolist() == ["yes", None, "no", None]


def test_labels_alone_as_a_spreadsheet_saves_them():
    save("tags.csv", ["label,", *["rude,", "ok,"] * 6])
    rows = load_dataset("texts.txt", lines=True, train_labels="tags.csv")
    assert rows["label"].tolist() == ["rude", "ok"] * 6


@pytest.mark.parametrize("lines", [["rude,sure", "rude,sure"], ["7\trude", "7\tok"]])
def test_a_faulty_table_is_not_taken_for_labels_alone(lines):
    with pytest.raises(InputError, match=r"tags\.txt"):
        load_dataset(save("t.txt", "pq"), lines=True, train_labels=save("tags.txt", lines))


def test_separate_labels_go_with_a_split_column_columns_and_cut():
    save("t.tsv", ["p\ttrain", "q\ttest", "r\ttrain", "s\ttest"])
    options = {"columns": "text,split", "split_column": "split", "cut": 3, "map": "0=ok,1=rude"}
    options["train_labels"] = save("ratings.txt", [5, 1, 2, 1])
    assert load_dataset("t.tsv", "train", **options)["label"].tolist() == ["rude", "ok"]
    assert load_dataset("t.tsv", "test", **options)["label"].tolist() == ["ok", "ok"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (
            "texts.txt --lines --train-labels short.txt",
            "11 labels, but joining by position needs one for each of 12",
        ),
        (
            "texts.txt --lines --train-labels padded.txt",
            "11 labels, but joining by position needs one for each of 12",
        ),
        (
            "texts.txt --lines --train-labels long.txt",
            "13 labels, but joining by position needs one for each of 12",
        ),
        ("texts.txt --lines --train-labels from-one.txt", "1 extra id: 12"),
        ("texts.txt --lines", "name the file of its labels with --train-labels"),
        ("texts.txt --lines --train-labels tags.txt --labels a,b", "once for each label column"),
        ("texts.txt --lines --train-labels tags.txt --test texts.txt", "with --test-labels"),
        ("texts.txt --lines --split-column split", "cannot go with --split-column"),
        ("plain.csv --dev-labels tags.txt", "--dev-labels goes with --dev"),
        ("plain.csv --dev absent.csv", "there is no file absent.csv"),
        ("plain.csv --split dev", "no development set; name one with --dev or --split-column"),
        ("plain.csv --split-column split", "has no column 'split'"),
        ("no-train.csv --split-column split", "no training rows"),
        ("other.csv --split-column split", "line 3: 'split' holds 'holdout'"),
        ("gap.csv --split-column split", "line 3: 'split' is empty"),
        ("edos --sample --dev plain.csv", "--dev is for your own table"),
        ("plain.csv --test hidden.test.csv", "no test label occurs in training"),
        ("plain.csv --test hidden.test.csv", "probably hidden. Label these rows with `offlang"),
        ("plain.csv --dev hidden.test.csv --split dev", "no development label occurs"),
        ("plain.csv --test hidden.test.csv --multi label", "probably hidden"),
        ("ratings.csv --test hidden.test.csv --cut 3", "probably hidden"),
        ("unlabelled.csv --split-column split", "probably hidden"),
    ],
)
def test_bad_input_is_refused_with_its_cause(offlang, arguments, cause):
    tags = Path("tags.txt").read_text().split()
    save("short.txt", tags[1:])
    save("padded.txt", [*tags[1:], ""])
    save("long.txt", [*tags, 1])
    save("from-one.txt", [f"{number},{tag}" for number, tag in enumerate(tags, start=1)][::-1])
    header = "text,label,split"
    save("no-train.csv", [header, "a,ok,dev", "b,ok,test"])
    save("other.csv", [header, "a,ok,train", "b,ok,holdout"])
    save("gap.csv", [header, "a,ok,train", "b,ok,"])
    save("unlabelled.csv", [header, "a,ok,train", "b,,test"])
    save("ratings.csv", ["text,label", "a,1", "b,5"])
    assert cause in offlang("run", *arguments.split(), *QUICK, status=2).stderr
    assert not Path("out").exists()


def test_check_reads_the_development_set_too(offlang):
    rows = ["a,ok,train", "b,rude,train", "a,rude,dev", "c,ok,test"]
    table = save("t.csv", ["text,label,split", *rows])
    result = offlang("check", table, "--split-column", "split", status=1)
    assert "1 development row also in training: dev id 2" in result.stdout
    assert "train id 0 = dev id 2" in result.stdout
    assert "overlap of training and test: none" in result.stdout
    assert "(100.0%) with a copy in training: dev id 2 = train id 0" in result.stdout


def test_hidden_test_labels_stop_only_the_scoring_of_them(offlang):
    source = "plain.csv", "--test", "hidden.test.csv", "--keep-copies"
    offlang("run", *source, "--split", "cv", *QUICK)
    offlang("train", *source, "--recipe", "majority", "--out", "model")
    assert "probably hidden" in offlang("check", *source).stderr
    with pytest.raises(InputError, match="predict"):
        load_dataset("plain.csv", "test", test="hidden.test.csv")


def test_run_benchmark_warns_of_options_that_a_dataset_ignores(caplog):
    run_benchmark("cold", recipes="majority", sample=True, jobs=1, split_column="split")
    assert "ignored --split-column" in caplog.text


def test_files_of_one_name_each_keep_their_checksum(corpus):
    paths = [Path(part, "0000.csv") for part in ("train", "test")]
    for path in paths:
        path.parent.mkdir()
        Path(f"{path.parent}.csv").rename(path)
    train, test = paths
    run_benchmark(train, test=test, labels=LABELS, recipes="majority", jobs=1, out="out")
    record = json.loads(Path("out/run.json").read_text(encoding="utf-8"))["datasets"]["0000"]
    assert record["checksums"] == {
        "0000.csv": checksum(train.read_bytes()),
        "0000.csv-2": checksum(test.read_bytes()),
    }


@pytest.mark.parametrize(
    ("dataset", "parts", "splits"),
    [
        ("edos", "'train', 'test' and 'dev'", "test, dev, cv"),
        ("olid", "'train' and 'test'", "test, cv"),
        ("swsr", "only 'train'", "cv, grouped-cv"),
    ],
)
def test_a_misnamed_part_is_answered_with_those_that_the_dataset_has(dataset, parts, splits):
    with pytest.raises(InputError, match=f"it has {parts}$"):
        load_dataset(dataset, "validation", sample=True)
    with pytest.raises(InputError, match=f"choose from {splits}"):
        run_benchmark(dataset, split="validation", recipes="majority", sample=True, jobs=1)
