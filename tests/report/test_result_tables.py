"""What the tables of a run say, in the terminal and in each kind of file."""

import html
import logging
import re

import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from baselines import load_dataset, metrics, run_benchmark
from baselines.datasets.fetch import DataFolder
from baselines.datasets.loader import Loader
from baselines.run import Run

TABLE_FILES = ("results.md", "results.tex", "report.html")
ROWS = load_dataset("olid", sample=True)


def read(path):
    return path.read_text(encoding="utf-8")


def markdown_rows(text):
    """Return the cells of each row of the Markdown tables in a text, by the row's name."""
    rows = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("| ")]
    return {name.strip(): [cell.strip() for cell in cells] for name, *cells in rows}


def test_the_lexicons_gain_is_the_difference_between_the_two_recipes(offlang, tmp_path):
    recipes = "word-svm,word-svm-lex,char-svm,char-svm-lex,word-lr-lex"
    offlang("run", "olid", "--sample", "--recipes", recipes, "--jobs", 1, "--out", tmp_path)
    gains = markdown_rows(read(tmp_path / "results.md").partition("the lexicon's gain")[2])
    assert gains.pop("recipe") == ["a", "b", "c"]
    assert list(gains) == ["word-svm", "char-svm"]

    rows = load_dataset("olid", "test", sample=True).set_index("id")
    differences = []
    for recipe, cells in gains.items():
        for task, cell in zip("abc", cells, strict=True):
            gold = rows[task].dropna()
            with_lexicon, without = (
                pd.read_csv(path, header=None, dtype=str, index_col=0)[1][gold.index]
                for path in (
                    tmp_path / f"predictions/olid/{task}/{recipe}-lex.csv",
                    tmp_path / f"predictions/olid/{task}/{recipe}.csv",
                )
            )
            difference = f1_score(gold, with_lexicon, average="macro") - f1_score(
                gold, without, average="macro"
            )
            test = metrics.compare(gold, with_lexicon, without)
            shown = [float(figure) for figure in re.findall(r"[-+]\.\d{3}", cell)]
            assert shown == pytest.approx([difference, test.low, test.high], abs=0.00051)
            assert cell in re.sub("</?small>", "", read(tmp_path / "report.html"))
            differences.append(difference)
    assert max(map(abs, differences)) > 0.01


@pytest.mark.parametrize(("dataset", "has_folds"), [("swsr", True), ("cold", False)])
def test_only_the_terminal_says_how_to_get_the_folds(offlang, tmp_path, dataset, has_folds):
    run = offlang(
        "run", dataset, "--sample", "--recipes", "majority", "--jobs", 1, "--out", tmp_path
    )
    assert ("offlang folds prints the folds" in " ".join(run.stdout.split())) == has_folds
    for name in TABLE_FILES:
        assert "offlang folds" not in read(tmp_path / name)


def row_names(folder):
    """Return the first column of the main table, once for each kind of file."""
    latex_rows = read(folder / "results.tex").split(r"\midrule")[1].split(r"\bottomrule")[0]
    page_rows = read(folder / "report.html").split('class="sheet"')[1].split("</table>")[0]
    return [
        list(markdown_rows(read(folder / "results.md")))[1:],
        re.findall(r"^(\S+) &", latex_rows, re.MULTILINE),
        re.findall(r'<th scope="row">(?:<bdi>)?([^\s<]+)', page_rows),
    ]


def test_rows_follow_the_order_of_the_recipes(offlang, tmp_path):
    load_dataset("cold", "test", sample=True)[["id", "binary"]].to_csv(
        tmp_path / "ours.csv", index=False
    )
    recipes = ["char-svm", "majority", "best", "char-lr"]
    options = ["--recipes", ",".join(recipes), "--add", f"Ours={tmp_path}/ours.csv", "--jobs", 1]
    run = offlang("run", "cold", "--sample", *options, "--out", tmp_path / "out")
    assert row_names(tmp_path / "out") == 3 * [["Ours", *recipes]]
    assert re.findall(r"^(\S+) +\d?\.\d{3}", run.stdout, re.MULTILINE) == ["Ours", *recipes]


def estimator(**settings):
    return make_pipeline(CountVectorizer(), SGDClassifier(**settings))


def test_an_estimator_keeps_its_place_among_the_recipes(tmp_path):
    recipes = {"majority": "majority", "mine": estimator(), "svm": "word-svm"}
    run_benchmark(ROWS, labels="a", recipes=recipes, jobs=1, out=tmp_path)
    assert row_names(tmp_path) == 3 * [list(recipes)]


def test_a_legend_explains_only_the_marks_of_its_table(tmp_path):
    def explained(text):
        words = ("cannot tell", "cascade column", "standard deviation")
        return [mark for mark in words if mark in text]

    options = {"recipes": "majority,char-svm", "sample": True, "jobs": 1, "out": tmp_path}
    run_benchmark(["olid", "cold"], **options)
    for name, heading in {"results.tex": r"\caption", "report.html": "<article"}.items():
        tables = read(tmp_path / name).split(heading)[1:]
        assert list(map(explained, tables)) == [["cascade column"], []]
    run_benchmark("cold", **options)
    assert explained(read(tmp_path / "results.md")) == []
    run_benchmark("cold", **options | {"recipes": "char-svm,word-svm,char-lr", "seeds": [0, 1]})
    for name in TABLE_FILES:
        assert explained(read(tmp_path / name)) == ["cannot tell", "standard deviation"]
        assert "Each recipe is the mean of 2 runs." in read(tmp_path / name)


def warnings_under_tables(folder):
    """Return the warnings of results.md, after checking that the other files have as many."""
    lines = re.findall(r"^\*\*Warning:\*\* (.*)", read(folder / "results.md"), re.MULTILINE)
    warnings = [html.unescape(line.replace("\\", "")) for line in lines]
    on_page = re.findall('warning"><b>Warning:</b> (.*?)</p>', read(folder / "report.html"))
    assert list(map(html.unescape, on_page)) == warnings
    assert read(folder / "results.tex").count(r"\textbf{Warning:}") == len(warnings)
    return warnings


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        (
            "test",
            [
                "table: --keep-copies trains on 10 training rows with a copy among the test "
                "rows (10 in task a), which flatters the scores."
            ],
        ),
        ("cv", []),
    ],
)
def test_an_overlap_stands_under_the_table_if_those_rows_are_scored(tmp_path, split, expected):
    rows = ROWS.drop_duplicates("text")
    test = rows[90:130].assign(text=rows["text"].str.upper())
    options = {"labels": "a", "recipes": "majority", "jobs": 1, "out": tmp_path}
    run_benchmark(rows[:100], test=test, split=split, keep_copies=True, **options)
    assert warnings_under_tables(tmp_path) == expected


def test_a_warning_names_its_row_and_no_folder(offlang, sample_models, tmp_path):
    model = tmp_path / "<b>my_model&.offlang"
    model.write_bytes(sample_models["olid"].read_bytes())
    options = ["--split", "cv", "--recipes", "majority", "--jobs", 1, "--out", tmp_path / "out"]
    offlang("run", "olid", "--sample", "--add", f"Ours={model}", *options)
    warnings = warnings_under_tables(tmp_path / "out")
    assert any(
        line.startswith(f"Ours: {model.name} was trained on these very rows") for line in warnings
    )
    for name in TABLE_FILES:
        assert tmp_path.name not in read(tmp_path / "out" / name)
        assert model.name not in read(tmp_path / "out" / name)


def test_a_fixed_seed_is_explained_under_the_table_even_if_logging_is_silenced(tmp_path, caplog):
    caplog.set_level(logging.ERROR, "baselines")
    recipes = {"mine": estimator(random_state=0)}
    run_benchmark("olid", recipes=recipes, seeds=[0, 1], sample=True, jobs=1, out=tmp_path)
    (warning,) = warnings_under_tables(tmp_path)
    assert "(sd .000)" in read(tmp_path / "results.md")
    assert re.match("mine has a fixed .*random_state", warning)


def test_a_warning_stands_only_under_the_table_of_its_source(tmp_path):
    rows = ROWS[:60][["text", "a"]]
    rows.to_csv(tmp_path / "clean.csv", index=False)
    (tmp_path / "ragged.csv").write_text(rows.to_csv(index=False) + "one,cell,too many\n")
    sources = [tmp_path / "ragged.csv", tmp_path / "clean.csv"]
    options = {"labels": "a", "recipes": "majority", "jobs": 1, "out": tmp_path / "out"}
    run_benchmark(sources, skip_bad_rows=True, **options)
    (warning,) = warnings_under_tables(tmp_path / "out")
    assert warning.startswith("ragged.csv: skipped 1 ")
    assert "Warning" not in read(tmp_path / "out/results.md").partition("## clean")[2]


def test_unpaired_runs_and_the_number_of_runs_stand_with_the_table(tmp_path):
    rows = load_dataset("olid", "test", sample=True).fillna({"b": "TIN"})
    for task, run in [("a", 0), ("a", 1), ("b", 1)]:
        rows[["id", task]].to_csv(tmp_path / f"{task}-seed{run}.csv", index=False)
    add = {"Ours": f"{tmp_path}/{{task}}-*.csv"}
    run_benchmark("olid", sample=True, recipes="majority", add=add, jobs=1, out=tmp_path / "out")
    (warning,) = warnings_under_tables(tmp_path / "out")
    assert warning.startswith("Ours: the cascade of b leaves out the unpaired runs seed0")
    for name in TABLE_FILES:
        assert "Ours is the mean of 2 runs (1 in b and 1 in b cascade)." in read(
            tmp_path / "out" / name
        )


def test_a_flood_of_warnings_is_cut_short(tmp_path):
    rows = load_dataset("cold", "test", sample=True)[["id", "binary"]]
    for run in range(12):
        (tmp_path / f"run{run}.csv").write_text(rows.to_csv(index=False) + "one,cell,too many\n")
    options = {"add": {"Ours": f"{tmp_path}/run*.csv"}, "skip_bad_rows": True, "jobs": 1}
    run_benchmark("cold", sample=True, recipes="majority", out=tmp_path / "out", **options)
    *shown, last = warnings_under_tables(tmp_path / "out")
    assert (len(shown), last) == (7, "The run printed 5 more warnings.")


def test_a_note_that_moves_no_score_stays_out_of_the_tables(tmp_path, caplog):
    caplog.set_level("INFO", "baselines")
    rows = ROWS[:60].assign(a=ROWS["a"].map({"NOT": "red", "OFF": "blue"}))
    run_benchmark(rows, labels="a", recipes="majority", jobs=1, out=tmp_path)
    assert "no label is known to be harmless" in caplog.text
    assert warnings_under_tables(tmp_path) == []


@pytest.mark.parametrize(("dataset", "marks"), [("cold", []), ("olid", ["cascade"])])
def test_the_figures_legend_has_only_the_marks_that_it_draws(dataset, marks):
    figure = pytest.importorskip("baselines.report.figure", reason="needs matplotlib")
    boards = Run.prepare(Loader(DataFolder(sample=True)), [dataset], "majority", None, {}).train(
        [0], 1
    )
    (legend,) = figure._figure(boards).legends
    assert [text.get_text() for text in legend.texts][1:] == marks
