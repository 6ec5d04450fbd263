"""Every example in the guides runs as it is written, and prints what the page shows."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset, make_model

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"^(?:[^\n]*this as `(\S+)`:\n\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
DECIMAL = re.compile(r"[+-]?\d*\.\d+")


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def is_same_line(shown, printed):
    """Allow for the rounding of another processor or another version of a library."""
    figures = [list(map(float, DECIMAL.findall(line))) for line in (shown, printed)]
    words = [DECIMAL.sub("#", line).split() for line in (shown, printed)]
    return words[0] == words[1] and figures[0] == pytest.approx(figures[1], abs=0.003)


def is_shown_truly(shown, printed):
    """Return True if `shown` are the `printed` lines. A line of "..." stands for any lines."""
    if not shown:
        return not printed
    if shown[0] == "...":
        return any(is_shown_truly(shown[1:], printed[at:]) for at in range(len(printed) + 1))
    if not printed or not is_same_line(shown[0], printed[0]):
        return False
    return is_shown_truly(shown[1:], printed[1:])


def check(shown, output):
    assert is_shown_truly(shown, output.strip().splitlines()), output


@pytest.fixture
def follow(offlang):
    """Do what a page says. Return the names that its Python set, and what its commands printed."""

    def run(command):
        program, *arguments = shlex.split(command, comments=True)
        if program == "offlang":
            return offlang(*arguments).output
        if program != "./run_all.sh":
            subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, check=True)
        return ""

    def follow_page(page):
        names, printed = {"__name__": "guide"}, []
        for file_name, language, code in blocks(page):
            if file_name:
                Path(file_name).write_text(code)
            elif language == "python":
                with redirect_stdout(io.StringIO()) as output:
                    exec(code, names)
            elif language == "text":
                check(code.splitlines(), output.getvalue())
            elif language == "sh":
                printed += map(run, code.splitlines())
            elif language == "console":
                for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                    command, *shown = exchange.splitlines()
                    printed.append(run(command))
                    check(shown, printed[-1])
        return names, printed

    return follow_page


def blocks(page):
    return BLOCK.findall((DOCS / page).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("shown", "is_true"),
    [
        ("a .50|b|c", True),
        ("a .501|...", True),
        ("...|c|...", True),
        ("a .51|...", False),
        ("a .50|c", False),
        ("...|b", False),
    ],
)
def test_a_page_may_leave_lines_out_only_where_it_says_so(shown, is_true):
    assert is_shown_truly(shown.split("|"), ["a .50", "b", "c"]) == is_true


@pytest.mark.parametrize(
    "page", ["../README.md", "commands.md", "predictions.md", "python.md", "recipes.md", "audit.md"]
)
def test_a_page_shows_what_its_examples_print(follow, page):
    assert {"console", "text"}.intersection(language for _, language, _ in blocks(page))
    follow(page)


def test_how_it_works_builds_the_recipe(follow):
    names, _ = follow("how-it-works.md")
    for task, built in names["predicted"].items():
        known, asked = (names[part].dropna(subset=task) for part in ("train", "test"))
        recipe = make_model("wordchar-svm-lex", lexicon=names["lexicon"])
        assert list(recipe.fit(known["text"], known[task]).predict(asked["text"])) == list(built)


def independent_scores(path, recipe):
    table = pd.read_csv(path).query("scoring == 'independent' and recipe == @recipe")
    return table.set_index("task")["macro_f1"]


def test_from_a_corpus_to_a_table_and_a_model(follow):
    names, printed = follow("your-corpus.md")
    rows = names["rows"]
    for folder, split in [("dev-results", "dev"), ("paper", "test")]:
        first_row = pd.read_csv(f"{folder}/results.csv").iloc[0]
        assert (first_row["split"], first_row["n"]) == (split, (rows["split"] == split).sum())
    best = independent_scores("paper/results.csv", "best")["sexist"]
    compared, scored = printed[3], printed[5]
    assert re.search(rf"`best` +{best:.4f}", compared)
    assert f"macro-F1     {best:.4f}" in scored
    assert pd.read_csv("labelled.csv")["id"].tolist() == rows["id"].tolist()


def test_comparing_your_model(follow):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    names, printed = follow("comparing.md")
    runs = [pd.read_csv(f"preds/binary-seed{seed}.csv")["label"] for seed in range(3)]
    mean = sum(f1_score(names["test"]["binary"], run, average="macro") for run in runs) / 3
    assert re.search(rf"seed\*\.csv +{mean:.4f}", printed[0])
    differences = pd.read_csv("differences.csv")
    assert (differences["first"] != differences["second"]).all()
    assert Path("main.pdf").exists()
    assert len(independent_scores("paper/results.csv", "Ours")) == 3
    assert "not sexist" in printed[-1]


def test_gating_a_ci_job(follow, offlang):
    Path("data").mkdir()
    posts = load_dataset("olid", sample=True).rename(columns={"a": "abusive"})
    posts[["id", "text", "abusive"]].to_csv("data/posts.csv", index=False)
    posts[["id", "text", "abusive"]].to_csv("data/gold.csv", index=False)
    posts[["id", "abusive"]].to_csv("answers.csv", index=False, header=False)
    Path("data/terms.txt").write_text("idiot\nstupid\n")
    Path("predict.py").write_text("print(open('answers.csv').read())")
    subprocess.run(["git", "init", "--quiet"], check=True)
    follow("ci.md")

    (job,) = (code for _, language, code in blocks("ci.md") if language == "yaml")
    installation, *steps = re.findall(r"- run: (?:>-)?(.*(?:\n {10}.*)*)", job)
    assert installation.startswith("pip install")
    # A pull request from a fork gets no variable and no secret.
    assert "${{" not in job
    assert "--tolerance" not in job
    said = ""
    for step in steps:
        command, _, output = step.partition(">")
        program, *arguments = shlex.split(command)
        if program == "offlang":
            said += offlang(*arguments).stderr
        else:
            Path(output.strip()).write_bytes(subprocess.check_output([sys.executable, *arguments]))
    assert "compared 1 score" in said
    assert "the gate passes" in said


def test_teaching_a_class(follow, monkeypatch):
    pytest.importorskip("flask")
    from baselines.demo import server

    served = []

    def serve_one_page(demo):
        served.append(demo.app.test_client().get("/models", base_url="http://127.0.0.1").json)
        demo.server_close()

    listen = server.listen
    monkeypatch.setattr(server, "listen", lambda port: listen(0))
    monkeypatch.setattr(server.BaseWSGIServer, "serve_forever", serve_one_page)
    follow("teaching.md")
    assert len(served) == 2
    assert all(name in json.dumps(served[1]) for name in ("en.offlang", "zh.offlang"))


def test_using_a_saved_model(follow):
    pytest.importorskip("flask")
    names, _ = follow("using-a-model.md")
    assert len(pd.read_csv("precise.csv")) == 2
    page = (DOCS / "using-a-model.md").read_text(encoding="utf-8")
    question, answer = map(json.loads, re.search("POST of `(.*?)` returns `(.*?)`", page).groups())
    assert names["app"].test_client().post("/labels", json=question).json == answer


def test_checking_your_labels(follow):
    follow("checking.md")
    assert pd.read_csv("doubtful.csv").columns[0] == "id"
