"""Each recipe of docs/pandas.md runs as it is written, and a layout that needs one is refused."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset

pytestmark = pytest.mark.usefixtures("cases")
ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/pandas.md").read_text(encoding="utf-8")
INTRODUCTION, *SECTIONS = PAGE.split("\n## ")
POSTS = pd.read_csv(ROOT / "tests/cases/one-hot.csv")[["text"]].assign(label=["rude", "ok"] * 6)


def code_of(section):
    (code,) = re.findall(r"^```python\n(.*?)^```", section, re.DOTALL | re.MULTILINE)
    return code


RECIPES = {section.splitlines()[0]: code_of(section) for section in SECTIONS}


def run_recipe(heading):
    """Run a recipe, by default with one quick baseline, and return its variables."""
    variables = {}
    exec(code_of(INTRODUCTION), variables)
    run_benchmark = variables["run_benchmark"]

    def quick(frame, recipes=("word-svm",), **options):
        results = run_benchmark(frame, recipes=recipes, jobs=1, **options)
        return results.query("scoring == 'independent'")

    variables["run_benchmark"] = quick
    exec(RECIPES[heading], variables)
    return variables


def rows_of(frame):
    return load_dataset(frame)[["text", "label"]].to_numpy().tolist()


@pytest.fixture
def folder():
    for number, (text, label) in enumerate(rows_of(POSTS)):
        Path("posts", label).mkdir(parents=True, exist_ok=True)
        Path("posts", label, f"{number}.txt").write_text(text, encoding="utf-8-sig")


@pytest.fixture
def archive():
    with zipfile.ZipFile("corpus.zip", "w") as packed:
        packed.writestr("train.csv", POSTS[:8].to_csv(index=False))
        packed.writestr("test.csv", POSTS[8:].to_csv(index=False))


def test_rows_of_votes_give_the_majority_and_drop_a_tie():
    with open("row-per-annotator.csv", "a") as file:
        file.write("null,a,ok\nnull,b,ok\ntied,a,ok\ntied,b,rude\n")
    made = run_recipe("A row for each annotator")
    assert rows_of(made["frame"]) == [*rows_of(POSTS[:6]), ["null", "ok"]]
    assert made["results"]["n"].tolist() == [7]


def test_lists_of_votes_give_the_majority_and_drop_a_tie():
    with open("annotator-list.jsonl", "a") as file:
        print(json.dumps({"text": "tied", "annotations": [{"label": 0}, {"label": 1}]}), file=file)
    made = run_recipe("A list of votes")
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert made["results"]["n"].tolist() == [12]


def test_one_hot_columns_give_one_task():
    made = run_recipe("One-hot columns")
    assert made["frame"]["label"].tolist() == ["mock", "fine", "scorn", "fine"] * 3
    assert made["results"][["task", "n"]].to_numpy().tolist() == [["label", 12]]
    with open("one-hot.csv", "a") as file:
        file.write("both,1,1,0\n")
    with pytest.raises(ValueError, match="multi-assignment"):
        run_recipe("One-hot columns")


def test_json_keyed_by_id_keeps_its_ids():
    made = run_recipe("JSON keyed by id")
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert load_dataset(made["frame"])["id"].tolist() == [f"p{number}" for number in range(12)]
    assert made["results"]["n"].tolist() == [12]


def test_tokens_are_joined():
    made = run_recipe("Lists of tokens")
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert made["results"]["n"].tolist() == [12]


def test_a_folder_gives_a_post_a_file(folder):
    made = run_recipe("A folder of text files")
    assert sorted(rows_of(made["frame"])) == sorted(rows_of(POSTS))
    assert made["results"]["n"].tolist() == [12]


def test_a_zip_gives_its_split(archive):
    made = run_recipe("A zip of several tables")
    assert rows_of(made["frame"]) + rows_of(made["test"]) == rows_of(POSTS)
    assert made["results"][["split", "n"]].to_numpy().tolist() == [["test", 4]]


def test_the_matrix_has_the_training_corpus_in_its_rows():
    def save(name, rude_words, polite_words):
        rows = [
            (f"{word} {name} {number}", label)
            for words, label in ((rude_words, "rude"), (polite_words, "ok"))
            for word in words
            for number in range(10)
        ]
        pd.DataFrame(rows, columns=["text", "label"]).to_csv(f"{name}.csv", index=False)

    # The chat knows all of the forum's words. The forum has two of the chat's the wrong way round.
    save("forum", ["fool"], ["lovely"])
    save("chat", ["fool", "lovelyish"], ["lovely", "foolproof"])
    matrix = run_recipe("Each corpus against every other")["matrix"]
    assert matrix.to_dict("index") == {
        "forum": {"forum": 1, "chat": 0.5},
        "chat": {"forum": 1, "chat": 1},
    }


@pytest.mark.parametrize(
    ("arguments", "fact"),
    [
        ("keyed-by-id.json", "Its columns are 'p0.text', 'p0.label', 'p1.text'"),
        ("annotator-list.jsonl", "'text', 'annotations'"),
        ("annotator-list.jsonl --labels annotations", "holds a list"),
        ("token-list.jsonl", "'tokens'"),
        ("token-list.jsonl --text tokens", "holds a list"),
        ("one-hot.csv", "'mock', 'scorn', 'fine'"),
        ("posts", "posts is a folder (ok, rude)"),
        ("corpus.zip", "holds 2 files (train.csv, test.csv)"),
    ],
)
def test_a_refusal_shows_what_was_found_and_names_the_page(
    offlang, folder, archive, arguments, fact
):
    said = offlang("check", *shlex.split(arguments), status=2).stderr
    assert fact in said
    assert said.count("docs/pandas.md") == 1
    assert not re.search(r"not valid JSON|annotations\.0|tokens\.0", said)


@pytest.mark.parametrize(
    "document",
    [
        POSTS.to_json(orient="index"),
        POSTS.to_json(orient="index").replace("},", "},\n"),
        POSTS.to_json(),
        POSTS.to_json(orient="split", indent=2),
        json.dumps({"version": 1, "data": POSTS.to_dict("records")}),
        POSTS["label"].to_json(),
    ],
    ids=["one line", "a line each", "columns", "split", "wrapped", "labels"],
)
def test_any_table_in_one_json_object_names_the_page(offlang, document):
    Path("table.json").write_text(document)
    assert "docs/pandas.md" in offlang("check", "table.json", status=2).stderr
    said = offlang("score", "zero-one.gold.csv", "table.json", status=2).stderr
    assert "docs/pandas.md" in said


def test_one_json_object_is_never_taken_for_a_row_of_its_table(offlang, sample_models):
    Path("reply.json").write_text(json.dumps({"message": "ok", "data": POSTS.to_dict("records")}))
    said = offlang("predict", sample_models["olid"], "reply.json", status=2).stderr
    assert "a list under 'data'" in said
    Path("two.json").write_text(json.dumps({"11": "NOT", "12": "OFF"}))
    assert "docs/pandas.md" in offlang("score", "two.json", "two.json", status=2).stderr


@pytest.mark.parametrize("indent", [None, 2])
def test_one_record_alone_is_a_table(indent):
    Path("flat.json").write_text(json.dumps({"text": "hi", "label": "ok"}, indent=indent))
    assert rows_of("flat.json") == [["hi", "ok"]]
    Path("deep.json").write_text(json.dumps({"data": {"text": "hi", "is": "ok"}}, indent=indent))
    assert load_dataset("deep.json", text="data.text", labels="data.is")["text"].tolist() == ["hi"]


def test_a_plain_list_of_votes_names_the_page(offlang):
    POSTS.assign(label=[["ok", "rude", "rude"]] * 12).to_json("votes.json", orient="records")
    assert "docs/pandas.md" in offlang("check", "votes.json", status=2).stderr


def test_rows_of_votes_are_posts_whose_copies_are_pointed_out(offlang):
    assert len(load_dataset("row-per-annotator.csv")) == 18
    said = offlang("folds", "row-per-annotator.csv").stderr
    assert "warning: row-per-annotator: the copies of 2 texts disagree" in said


def test_one_hot_columns_stay_three_tasks(offlang):
    options = "--labels", "mock,scorn,fine", "--recipes", "majority", "--jobs", 1
    offlang("run", "one-hot.csv", *options)
    results = pd.read_csv("results/local/results.csv")
    assert results["task"].unique().tolist() == ["mock", "scorn", "fine"]


def test_several_text_columns_become_one(cases, monkeypatch):
    monkeypatch.chdir(cases("laws"))
    made = run_recipe("Several text columns")
    first = made["frame"].iloc[0]
    assert first["text"].split() == [*first["context"].split(), *first["reply"].split()]
    assert made["results"]["n"].tolist() == [300]


def test_a_hugging_face_folder_gives_its_sets():
    pytest.importorskip("pyarrow")
    Path("data").mkdir()
    rows = POSTS.assign(label=[1, 0] * 5 + [1, -1])
    for name, shard in {"train-0": rows[:4], "train-1": rows[4:8], "test-0": rows[8:]}.items():
        shard.to_parquet(f"data/{name}.parquet", index=False)
    made = run_recipe("A folder from Hugging Face")
    assert made["frame"].equals(rows[:8])
    assert made["results"][["split", "n"]].to_numpy().tolist() == [["test", 3]]


def test_a_probability_for_each_class_gives_the_likeliest(scored):
    Path("chances.csv").write_text("id,GRP,IND,OTH\n01,.2,.7,.1\n02,.1,.2,.7\n03,.5,.3,.2\n")
    Path("gold.csv").write_text("id,label\n03,GRP\n02,OTH\n01,IND\n")
    run_recipe("A probability for each class")
    assert scored("gold.csv", "predictions.csv")["macro_f1"] == 1
