"""`offlang run`: its files, and what it promises about them."""

import inspect
import json
import os
import re
import signal
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import InputError, load_dataset, run_benchmark
from baselines.cli.program import main
from baselines.recipes import NAMES
from baselines.report import folder as file_names
from baselines.report import records as result_files
from baselines.report import write
from baselines.tables.dataset import SAMPLE_NOTICE
from baselines.tables.options import OPTIONS

pytestmark = pytest.mark.draws_the_figure
COLUMNS = "dataset,task,split,scoring,recipe,n,macro_f1,macro_f1_low,macro_f1_high,accuracy"
QUICK = ("olid", "--sample", "--jobs", 1, "--recipes")


@pytest.fixture(scope="module")
def whole(offlang, tmp_path_factory):
    """The output folder and the printed text of every recipe on every sample."""
    out = tmp_path_factory.mktemp("whole")
    return out, offlang("run", "--sample", "--out", out, "--jobs", 1)


@pytest.fixture
def no_figure(monkeypatch):
    """As if matplotlib were not installed, which also saves its time."""
    monkeypatch.setattr(write, "find_spec", lambda name: None)


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def read(path):
    return path.read_text(encoding="utf-8")


def test_the_table_has_every_dataset_task_scoring_and_recipe(whole):
    out, _ = whole
    table = pd.read_csv(out / "results.csv", dtype=str)
    assert ",".join(table.columns) == f"{COLUMNS},weighted_f1,note"
    assert table["dataset"].unique().tolist() == ["olid", "swsr", "edos", "cold"]
    assert len(table.drop_duplicates(list(result_files.KEY_COLUMNS))) == len(table)
    assert len(table) == 10 * 2 * len(NAMES)
    assert table["macro_f1"].str.fullmatch(r"[01]\.\d{4}").all()
    assert set(table.query("split == 'cv'")["dataset"]) == {"swsr"}


@pytest.mark.parametrize(("dataset", "part"), [("olid", "test"), ("swsr", "train")])
def test_anyone_can_recompute_the_scores_from_the_predictions(whole, dataset, part):
    out, _ = whole
    gold = load_dataset(dataset, part, sample=True).set_index("id")
    table = pd.read_csv(out / "results.csv").query("scoring == 'independent'")
    rows = table[table["dataset"] == dataset]
    assert len(rows) == 3 * len(NAMES)
    for row in rows.itertuples():
        path = out / "predictions" / dataset / row.task / f"{row.recipe}.csv"
        predicted = pd.read_csv(path, names=["id", "label"], dtype=str).set_index("id")["label"]
        truth = gold[row.task].dropna()
        assert sorted(predicted.index) == sorted(truth.index)
        expected = f1_score(truth, predicted[truth.index], average="macro")
        assert (row.n, row.macro_f1) == (len(truth), pytest.approx(expected, abs=5.1e-5))


def test_every_output_of_the_sample_says_so(whole):
    out, printed = whole
    for name in ("results.csv", "per_class.csv", "results.md", "results.tex", "report.html"):
        assert SAMPLE_NOTICE in read(out / name), name
    assert json.loads(read(out / "run.json"))["note"] == SAMPLE_NOTICE
    assert SAMPLE_NOTICE in read(out / file_names.SAMPLE_MARKER)
    assert SAMPLE_NOTICE in printed.stdout
    assert "(published)" not in printed.stdout


def test_the_figure_is_drawn(whole):
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    assert (whole[0] / "results.png").read_bytes().startswith(b"\x89PNG")


def test_the_top_is_bold_and_its_ties_are_marked(whole):
    out, _ = whole
    scores = pd.read_csv(out / "results.csv").query("dataset == 'olid' and task == 'a'")
    section = read(out / "results.md").split("## ")[1]
    lines = [line.split("|") for line in section.splitlines() if "±" in line or " to " in line]
    cells = {line[1].strip(): line[2].strip() for line in lines}
    top = scores[scores["macro_f1"] == scores["macro_f1"].max()]["recipe"]
    assert {name for name, cell in cells.items() if cell.startswith("**")} == set(top)
    assert next(iter(cells)) == "best"
    assert "†" in "".join(cells.values())
    assert "†" not in cells["majority"]


def test_jobs_change_nothing(offlang, tmp_path):
    written = []
    for jobs in (1, 2):
        out = tmp_path / str(jobs)
        recipes = "best,char-lr,wordchar-svm-lex"
        offlang(
            "run", "olid", "swsr", "--sample", "--recipes", recipes, "--jobs", jobs, "--out", out
        )
        written.append(contents(out))
    assert written[0] == written[1]


def test_the_seed_and_the_split_move_the_folds():
    def score(**options):
        table = run_benchmark("swsr", recipes=["char-svm"], sample=True, jobs=1, **options)
        return tuple(table["macro_f1"])

    assert score() == score(split="cv", seed=0)
    assert len({score(), score(seed=1), score(split="grouped-cv")}) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"datasets": "swsr", "split": "test"}, "swsr has no test set"),
        ({"datasets": "olid", "split": "grouped-cv"}, "olid has no groups"),
        ({"datasets": "olid", "split": "dev"}, "there is no split"),
        ({"datasets": "olid", "recipes": ["bert"]}, "there is no recipe"),
        ({"datasets": "imdb"}, "there is no dataset"),
    ],
)
def test_what_does_not_exist_is_named(options, message):
    with pytest.raises(InputError, match=message):
        run_benchmark(**options, sample=True)


@pytest.mark.usefixtures("no_figure")
def test_without_matplotlib_the_tables_are_written_with_a_note(offlang, tmp_path):
    result = offlang("run", *QUICK, "majority", "--out", tmp_path)
    assert "pip install matplotlib" in result.stderr
    assert {path.name for path in tmp_path.glob("re*")} == {
        "report.html",
        "references.bib",
        *(f"results.{kind}" for kind in ("csv", "md", "tex")),
    }


@pytest.mark.usefixtures("no_figure")
def test_a_run_interrupted_while_writing_leaves_the_previous_results(
    offlang, tmp_path, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    offlang("run", *QUICK, "majority", "--out", tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr(write, "_predictions", interrupt)
    offlang("run", *QUICK, "word-svm", "--out", tmp_path, status=130)
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("no_figure")
def test_an_interruption_waits_until_every_file_is_in_place(offlang, tmp_path, monkeypatch):
    def interrupted_replace(source, target, replace=os.replace):
        signal.raise_signal(signal.SIGINT)
        replace(source, target)

    offlang("run", *QUICK, "majority", "--out", tmp_path)
    monkeypatch.setattr(os, "replace", interrupted_replace)
    # A shell starts background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        offlang("run", *QUICK, "word-svm", "--out", tmp_path, status=130)
    finally:
        signal.signal(signal.SIGINT, inherited)
    assert {path.name for path in tmp_path.rglob("*/?/*.csv")} == {"word-svm.csv"}
    # One system has nothing to be compared with.
    silent = [path.name for path in tmp_path.glob("*.*") if "word-svm" not in read(path)]
    assert silent == ["comparisons.csv"]


@pytest.mark.usefixtures("no_figure")
def test_a_new_run_removes_the_old_runs_files_and_no_others(offlang, tmp_path):
    offlang("run", *QUICK, "majority", "--out", tmp_path)
    (tmp_path / "predictions/olid/a/mine.csv").write_text("1,OFF\n")
    offlang("run", *QUICK, "word-svm", "--out", tmp_path)
    left = {path.name for path in (tmp_path / "predictions/olid/a").iterdir()}
    assert left == {"mine.csv", "word-svm.csv"}


def test_missing_data_is_an_error_that_names_the_file(offlang, tmp_path):
    result = offlang("run", "olid", "--out", tmp_path / "out", status=2)
    assert "olid-training-v1.0.tsv is missing" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.usefixtures("no_figure")
def test_the_fallback_to_the_sample_leaves_the_committed_table_alone(offlang, tmp_path):
    (tmp_path / "results.csv").write_text("committed")
    local = tmp_path / "local"
    result = offlang("run", "--recipes", "majority", "--out", tmp_path, "--or-sample-into", local)
    assert "this run uses the bundled sample" in result.stderr
    assert read(tmp_path / "results.csv") == "committed"
    assert SAMPLE_NOTICE in read(local / "results.csv")


@pytest.mark.usefixtures("no_figure")
def test_a_users_table_scores_as_the_same_rows_do_as_a_dataset(offlang, tmp_path):
    for part in ("train", "test"):
        load_dataset("olid", part, sample=True).to_csv(tmp_path / f"{part}.csv", index=False)
    result = offlang(
        *("run", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--labels", "a,b,c"),
        *("--recipes", "wordchar-svm", "--jobs", 1, "--out", tmp_path / "out"),
    )
    assert "c, where b is TIN: GRP, IND, OTH" in result.stderr
    expected = run_benchmark("olid", recipes=["wordchar-svm"], sample=True, jobs=1)["macro_f1"]
    as_table = pd.read_csv(tmp_path / "out/results.csv")["macro_f1"]
    assert as_table.tolist() == pytest.approx(expected.tolist(), abs=5.1e-5)


def test_users_names_stay_text_in_every_file(offlang, tmp_path):
    task = r"=../<b>_|$\x"
    rows = load_dataset("olid", sample=True)
    table = {"id": "@" + rows["id"], "text": rows["text"], task: "=" + rows["a"]}
    pd.DataFrame(table).to_csv(source := tmp_path / "mine.csv", index=False)
    out = tmp_path / "out"
    offlang("run", source, "--labels", task, "--recipes", "word-svm", "--jobs", 1, "--out", out)
    assert r"=../&lt;b&gt;\_\|\$\\x" in read(out / "results.md")
    escaped = r"=../\textless{}b\textgreater{}\_\textbar{}\$\textbackslash{}x"
    assert escaped in read(out / "results.tex")
    assert f"mine,'{task},cv,independent,word-svm,'=OFF," in read(out / "per_class.csv")
    (predictions,) = (out / "predictions/mine").glob("*/word-svm.csv")
    assert all(line.startswith("'@") for line in read(predictions).splitlines())
    scored = json.loads(offlang("score", source, predictions, "--labels", task, "--json").stdout)
    assert f",{scored['macro_f1']:.4f}," in read(out / "results.csv")


@pytest.mark.parametrize("seed", [0, 1])
def test_seed_and_seeds_are_refused_together(offlang, seed):
    with pytest.raises(ValueError, match="not both"):
        run_benchmark("swsr", sample=True, seed=seed, seeds=[1])
    assert "not both" in offlang("run", "--sample", "--seed", seed, "--seeds", 1, status=2).stderr


def test_run_benchmark_takes_every_option_of_run_that_the_manual_does_not_except():
    keywords = {*inspect.signature(run_benchmark).parameters, *OPTIONS}
    shown = [
        option for option in main.commands["run"].params if not getattr(option, "hidden", True)
    ]
    lacking = {option.opts[0] for option in shown if option.name not in keywords}
    manual = read(Path(__file__).parents[1] / "docs/python.md")
    (promise,) = re.findall(r"[^.]* only on the command line", manual)
    assert lacking == set(re.findall(r"--[\w-]+", promise))


def test_a_lopsided_interval_is_given_by_its_ends(whole):
    out, _ = whole
    table, is_lopsided = read(out / "results.md"), set()
    for row in pd.read_csv(out / "results.csv").query("recipe == 'best'").itertuples():
        gap = abs(row.macro_f1_low + row.macro_f1_high - 2 * row.macro_f1)
        is_lopsided.add(gap > 0.01)
        shown = [map(float, ends) for ends in re.findall(r"\(([\d.]+) to ([\d.]+)\)", table)]
        ends = pytest.approx([row.macro_f1_low, row.macro_f1_high], abs=0.0006)
        assert gap < 0.0103 or any(list(pair) == ends for pair in shown)
    assert is_lopsided == {True, False}
    assert "±" in table
