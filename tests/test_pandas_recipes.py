"""Each recipe of docs/pandas.md runs as it is written, and each message leads to its recipe."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset
from baselines.tables import table as pandas_recipes

pytestmark = pytest.mark.usefixtures("cases")
ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/pandas.md").read_text(encoding="utf-8")
INTRODUCTION, *SECTIONS = PAGE.split("\n## ")
POSTS = pd.read_csv(ROOT / "tests/cases/one-hot.csv")[["text"]].assign(label=["rude", "ok"] * 6)


def code_of(section):
    (code,) = re.findall(r"^```python\n(.*?)^```", section, re.DOTALL | re.MULTILINE)
    return code


RECIPES = {
    "docs/pandas.md#" + section.splitlines()[0].lower().replace(" ", "-"): code_of(section)
    for section in SECTIONS
}
MATRIX = "docs/pandas.md#each-corpus-against-every-other"


def run_recipe(address):
    """Run a recipe, by default with one quick baseline, and return its variables."""
    variables = {}
    exec(code_of(INTRODUCTION), variables)
    run_benchmark = variables["run_benchmark"]

    def quick(frame, recipes=("word-svm",), **options):
        results = run_benchmark(frame, recipes=recipes, jobs=1, **options)
        return results.query("scoring == 'independent'")

    variables["run_benchmark"] = quick
    exec(RECIPES[address], variables)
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


def test_the_page_has_every_recipe_that_a_message_names():
    named = {address for name, address in vars(pandas_recipes).items() if name[0].isupper()}
    assert named | {MATRIX} == set(RECIPES)


def test_rows_of_votes_give_the_majority_and_drop_a_tie():
    with open("row-per-annotator.csv", "a") as file:
        file.write("null,a,ok\nnull,b,ok\ntied,a,ok\ntied,b,rude\n")
    made = run_recipe(pandas_recipes.VOTES_IN_ROWS)
    assert rows_of(made["frame"]) == [*rows_of(POSTS[:6]), ["null", "ok"]]
    assert made["results"]["n"].tolist() == [7]


def test_lists_of_votes_give_the_majority_and_drop_a_tie():
    with open("annotator-list.jsonl", "a") as file:
        print(json.dumps({"text": "tied", "annotations": [{"label": 0}, {"label": 1}]}), file=file)
    made = run_recipe(pandas_recipes.VOTES_IN_A_LIST)
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert made["results"]["n"].tolist() == [12]


def test_one_hot_columns_give_one_task():
    made = run_recipe(pandas_recipes.ONE_HOT)
    assert made["frame"]["label"].tolist() == ["mock", "fine", "scorn", "fine"] * 3
    assert made["results"][["task", "n"]].to_numpy().tolist() == [["label", 12]]
    with open("one-hot.csv", "a") as file:
        file.write("both,1,1,0\n")
    with pytest.raises(ValueError, match="multi-assignment"):
        run_recipe(pandas_recipes.ONE_HOT)


def test_json_keyed_by_id_keeps_its_ids():
    made = run_recipe(pandas_recipes.KEYED_BY_ID)
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert load_dataset(made["frame"])["id"].tolist() == [f"p{number}" for number in range(12)]
    assert made["results"]["n"].tolist() == [12]


def test_tokens_are_joined():
    made = run_recipe(pandas_recipes.TOKENS)
    assert rows_of(made["frame"]) == rows_of(POSTS)
    assert made["results"]["n"].tolist() == [12]


def test_a_folder_gives_a_post_a_file(folder):
    made = run_recipe(pandas_recipes.FOLDER)
    assert sorted(rows_of(made["frame"])) == sorted(rows_of(POSTS))
    assert made["results"]["n"].tolist() == [12]


def test_a_zip_gives_its_split(archive):
    made = run_recipe(pandas_recipes.SEVERAL_TABLES)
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
    matrix = run_recipe(MATRIX)["matrix"]
    assert matrix.to_dict("index") == {
        "forum": {"forum": 1, "chat": 0.5},
        "chat": {"forum": 1, "chat": 1},
    }


@pytest.mark.parametrize(
    ("arguments", "fact", "recipe"),
    [
        ("keyed-by-id.json", "one JSON object, with the keys p0, p1", "KEYED_BY_ID"),
        ("annotator-list.jsonl", "'annotations' holds lists of objects", "VOTES_IN_A_LIST"),
        ("annotator-list.jsonl --labels annotations", "holds a list", "VOTES_IN_A_LIST"),
        ("token-list.jsonl", "'tokens' holds lists", "TOKENS"),
        ("token-list.jsonl --text tokens", "holds a list", "TOKENS"),
        ("one-hot.csv", "a 1 in just one of mock, scorn, fine", "ONE_HOT"),
        ("posts", "posts is a folder", "FOLDER"),
        ("corpus.zip", "holds 2 files (train.csv, test.csv)", "SEVERAL_TABLES"),
    ],
)
def test_a_refusal_says_what_is_true_and_names_one_recipe(
    offlang, folder, archive, arguments, fact, recipe
):
    said = offlang("check", *shlex.split(arguments), status=2).stderr
    assert fact in said
    assert re.findall(r"docs/pandas\.md#[\w-]+", said) == [getattr(pandas_recipes, recipe)]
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
def test_any_table_in_one_json_object_names_the_recipe(offlang, document):
    Path("table.json").write_text(document)
    assert pandas_recipes.KEYED_BY_ID in offlang("check", "table.json", status=2).stderr
    said = offlang("score", "zero-one.gold.csv", "table.json", status=2).stderr
    assert pandas_recipes.KEYED_BY_ID in said


@pytest.mark.parametrize("indent", [None, 2])
def test_one_record_alone_is_a_table(indent):
    Path("flat.json").write_text(json.dumps({"text": "hi", "label": "ok"}, indent=indent))
    assert rows_of("flat.json") == [["hi", "ok"]]
    Path("deep.json").write_text(json.dumps({"data": {"text": "hi", "is": "ok"}}, indent=indent))
    assert load_dataset("deep.json", text="data.text", labels="data.is")["text"].tolist() == ["hi"]


def test_a_plain_list_of_votes_names_the_recipe(offlang):
    POSTS.assign(label=[["ok", "rude", "rude"]] * 12).to_json("votes.json", orient="records")
    assert pandas_recipes.VOTES_IN_A_LIST in offlang("check", "votes.json", status=2).stderr


def test_copies_that_disagree_are_taken_for_votes(caplog):
    assert len(load_dataset("row-per-annotator.csv")) == 18
    assert "warning: row-per-annotator: the copies of 2 texts disagree" in caplog.text
    assert pandas_recipes.VOTES_IN_ROWS in caplog.text


def test_copies_that_agree_or_are_few_are_not_votes(caplog):
    load_dataset(pd.concat([POSTS, POSTS]))
    load_dataset(pd.concat([POSTS, POSTS[:1].assign(label="ok")]))
    assert "disagree" not in caplog.text


@pytest.mark.parametrize("name", ["olid", "swsr", "edos", "cold"])
def test_no_real_dataset_is_taken_for_votes(real_data, caplog, name):
    frame = load_dataset(name, data=real_data)
    load_dataset(frame, labels=list(frame.columns[2:]))
    assert "disagree" not in caplog.text


def test_one_hot_columns_stay_three_tasks_with_a_note(offlang):
    options = "--labels", "mock,scorn,fine", "--recipes", "majority", "--jobs", 1
    assert pandas_recipes.ONE_HOT in offlang("run", "one-hot.csv", *options).stderr
    results = pd.read_csv("results/local/results.csv")
    assert results["task"].unique().tolist() == ["mock", "scorn", "fine"]
    assert "pandas.md" not in offlang("check", "one-hot.csv", "--labels", "mock,scorn").stderr
