"""A hierarchy that is stated with --under."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone

from baselines import InputError, load_dataset, load_model, make_model, run_benchmark
from baselines.datasets.loader import Loader
from baselines.tables.options import ReadOptions

pytestmark = pytest.mark.usefixtures("cases")
ZERO_ONE = "zero-one-children.csv", "--labels", "rude,mock,scorn"
UNDER_RUDE = "--under", "mock=rude:1", "--under", "scorn=rude:1"
QUICK = ("--recipes", "word-lr", "--jobs", 1, "--out", "out")


def links(source, **options):
    hierarchy = Loader(options=ReadOptions.of(**options)).load(source).hierarchy
    return {task.name: (task.parent, task.allows) for task in hierarchy}


def table(header, *rows):
    """Make a DataFrame of rows such as "rude mock", in which "." is an empty cell."""
    cells = [[cell.strip(".") for cell in row.split()] for row in rows]
    frame = pd.DataFrame(cells, columns=header.split())
    return frame.assign(text=[f"post {number}" for number in range(len(rows))])


def test_the_case_of_zero_one_children(offlang):
    assert "  mock: 0, 1" in offlang("run", *ZERO_ONE, *QUICK).stderr
    assert set(pd.read_csv("out/results.csv")["n"]) == {12}
    said = offlang("run", *ZERO_ONE, *UNDER_RUDE, *QUICK).stderr
    assert "mock, where rude is 1: 0, 1" in said
    results = pd.read_csv("out/results.csv").query("scoring == 'independent'")
    assert results["n"].tolist() == [12, 6, 6]
    assert "mock applies where rude is 1" in Path("out/methods.md").read_text()


def test_the_case_of_one_child_under_two_labels():
    assert links("same-child.csv", labels="a,b,c")["b"] == (None, {})
    stated = links("same-child.csv", labels="a,b,c", under="b=a")
    assert stated["b"] == ("a", {"ok": ("chat", "other"), "rude": ("mock", "other")})
    assert stated["c"] == ("b", {"other": ("p", "q", "x", "y")})


def test_another_hierarchy_gives_another_signature():
    def signature(**options):
        run_benchmark(
            "same-child.csv", labels="a,b", recipes="majority", jobs=1, out="out", **options
        )
        return Path("out/methods.md").read_text().partition("Signature")[2]

    assert signature() != signature(under="b=a")


def test_a_filled_column_scores_as_one_with_empty_cells():
    filled = pd.read_csv("zero-one-children.csv", dtype=str)
    emptied = filled.assign(mock=filled["mock"].where(filled["rude"] == "1"))

    def scores(frame, **options):
        options |= {"labels": "rude,mock", "test": frame[::-1], "recipes": "word-lr", "jobs": 1}
        return run_benchmark(frame, keep_copies=True, **options)[
            ["task", "scoring", "n", "macro_f1"]
        ]

    pd.testing.assert_frame_equal(scores(filled, under={"mock": "rude:1"}), scores(emptied))


def test_several_labels_in_any_spelling():
    frame = table("kind aim", "ok x", "mock x", "mock y", "scorn y")
    stated = links(frame, labels="kind,aim", under="AIM = Kind: Mock, scorn")
    assert stated["aim"] == ("kind", {"mock": ("x", "y"), "scorn": ("y",)})


def test_a_label_may_hold_a_comma_and_a_colon():
    frame = table("kind aim", "ok x", "1:a,b x", "1:a,b y")
    assert list(links(frame, labels="kind,aim", under="aim=kind:1:a,b")["aim"][1]) == ["1:a,b"]


def test_a_parent_moves_ahead_of_its_child():
    stated = links("zero-one-children.csv", labels="mock,scorn,rude", under="mock=rude:1")
    assert list(stated) == ["rude", "mock", "scorn"]


def test_the_labels_are_those_after_cut_and_map():
    frame = table("share mock", "0.9 4", "0.8 1", "0.1 -1", "0 -1")
    options = {"cut": [0.5, "mock:3"], "map": "share:1=rude,share:0=ok", "labels": "share,mock"}
    rows = load_dataset(frame, "test", test=frame, under="mock=share:rude", **options)
    assert rows["mock"].tolist() == [1, 0, None, None]


def test_na_stops_under_a_stated_parent():
    frame = table("a b", "ok NA", "ok NA", "rude x", "rude y")
    assert links(frame, labels="a,b", under="b=a")["b"] == ("a", {"rude": ("x", "y")})


@pytest.mark.parametrize("under", ["kinds=rude", "kinds=rude:1"])
def test_a_multi_column_as_the_child(under):
    frame = table("rude kinds", "0 .", "0 .", "1 .", "1 .", "1 .", "1 mock;scorn", "1 mock")
    options = {"labels": "rude,kinds", "multi": "kinds", "under": under}
    stated = links(frame, **options)
    assert stated["mock"] == stated["scorn"] == ("rude", {"1": ("no", "yes")})
    scorn = load_dataset(frame, "test", test=frame, **options)["scorn"].tolist()
    assert scorn == [None, None, "no", "no", "no", "yes", "no"]


def test_listed_labels_as_child_and_parent():
    frame = table("tags aim", "ok 0", "rude 1", "rude;mock 0", "rude;mock 1")
    options = {"labels": "tags,aim", "multi": "tags", "under": ["mock=rude:yes", "aim=mock:yes"]}
    rows = load_dataset(frame, **options).drop(columns=["id", "text"])
    assert rows.to_dict("list") == {
        "rude": ["no", "yes", "yes", "yes"],
        "mock": [None, "no", "yes", "yes"],
        "ok": ["yes", "no", "no", "no"],
        "aim": [None, None, 0, 1],
    }


def test_only_training_rows_say_what_a_parent_allows(offlang):
    rows = "ok x train", "rude y train", "rude z train", "ok y dev", "ok x test", "rude x test"
    table("a b split", *rows).to_csv("t.csv", index=False)
    options = "--labels", "a,b", "--under", "b=a", "--split-column", "split"
    printed = offlang("check", "t.csv", *options, status=1).stdout
    assert "2 labels missing or not allowed: b of dev id 3, b of test id 5" in printed


@pytest.mark.parametrize(
    ("cells", "slips"),
    [
        ("1 0 | 0 0 0", 0),
        ("1 0 | 0 1 1", 2),
        ("1 . 0 | 0 0 0", 1),
        ("x y | . . x", 1),
        ("x other | other other x", 1),
        ("x y | x y z", 0),
    ],
)
def test_check_counts_the_rows_that_contradict(offlang, cells, slips):
    inside, outside = (half.split() for half in cells.split("|"))
    rows = [f"rude {cell}" for cell in inside] + [f"ok {cell}" for cell in outside]
    table("a b", *rows).to_csv("t.csv", index=False)
    options = "--labels", "a,b", "--under", "b=a:rude", "--map", "0=0,1=1,x=x,y=y"
    printed = offlang("check", "t.csv", *options, status=min(slips, 1)).stdout
    assert f"broken hierarchy: {slips or 'none'}" in printed


def test_a_saved_model_keeps_it(offlang, scored):
    Path("c.toml").write_text(
        'train = "zero-one-children.csv"\nlabels = ["rude", "mock", "scorn"]\n'
        '[under]\nmock = "rude:1"'
    )
    offlang("train", "c.toml", "--under", "scorn=rude:1", "--recipe", "word-lr", "--out", "model")
    model = load_model("model")
    assert model.predict(["thanks, what a lovely day"]).tolist() == [[0, None, None]]
    assert model.under == {"mock": "rude:1", "scorn": "rude:1"}
    results = scored(ZERO_ONE[0], "model", *ZERO_ONE[1:], *UNDER_RUDE)["results"]
    assert [row["n"] for row in results if row["scoring"] == "independent"] == [12, 6, 6]
    said = offlang("score", ZERO_ONE[0], "model", *ZERO_ONE[1:], status=2).stderr
    assert "was trained with --under mock=rude:1 --under scorn=rude:1" in said


def test_the_classifier():
    frame = pd.read_csv("zero-one-children.csv")
    texts, labels = frame["text"], frame[["mock", "rude"]]
    model = clone(make_model("word-lr", C=100, under="mock=rude:1")).fit(texts, labels)
    assert model.tasks_ == ["rude", "mock"]
    assert model.predict(texts[:2]).tolist() == [[1, 1], [0, None]]
    model.save("model")
    for fitted in (model, pickle.loads(pickle.dumps(model)), load_model("model")):
        assert fitted.score(texts, labels) == 1
    unnamed = make_model("word-lr", C=100, under="level1=level2:1").fit(texts, labels.to_numpy())
    assert unnamed.score(texts, labels.to_numpy()) == 1


@pytest.mark.parametrize(
    ("under", "cause"),
    [
        ("mock", "takes CHILD=PARENT"),
        ("mok=rude", "no task 'mok'"),
        ("mock=rood:1", "no task 'rood'"),
        ("mock=rude:2", "rude has no label '2'"),
        ("mock=rude:", "rude has no label ''"),
        ("mock=mock", "cycle: mock under mock"),
        ("mock=scorn scorn=rude rude=mock", "cycle: rude under mock under scorn under rude"),
        ("mock=rude mock=scorn", "twice for mock"),
    ],
)
def test_a_bad_statement_is_refused(offlang, under, cause):
    options = [word for statement in under.split() for word in ("--under", statement)]
    assert cause in offlang("run", *ZERO_ONE, *options, *QUICK, status=2).stderr
    with pytest.raises(InputError, match=cause):
        load_dataset(ZERO_ONE[0], labels=ZERO_ONE[2], under=under.split())
