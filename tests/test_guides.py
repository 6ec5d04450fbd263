"""Every command and every piece of code in the guides runs as it is written."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset

DOCS = Path(__file__).parents[1] / "docs"
# Where a guide says "save this as", by the language of the block.
SAVED_AS = {"toml": "posts.toml", "latex": "main.tex"}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def follow(offlang):
    """Do what a page says. Return the names that its Python set, and what its commands printed."""

    def run(command):
        program, *arguments = shlex.split(command, comments=True)
        if program == "offlang":
            return offlang(*arguments).stdout
        subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, check=True)
        return ""

    def follow_page(page):
        names, printed = {"__name__": "guide"}, []
        for language, code in blocks(page):
            if language == "python":
                exec(code, names)
            elif language == "sh":
                printed += map(run, code.splitlines())
            elif language in SAVED_AS:
                Path(SAVED_AS[language]).write_text(code)
        return names, printed

    return follow_page


def blocks(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def independent_scores(path, recipe):
    table = pd.read_csv(path).query("scoring == 'independent' and recipe == @recipe")
    return table.set_index("task")["macro_f1"]


def test_from_a_corpus_to_a_table_and_a_model(follow):
    names, printed = follow("your-corpus.md")
    rows = names["rows"]
    for folder, split in [("dev-results", "dev"), ("paper", "test")]:
        first_row = pd.read_csv(f"{folder}/results.csv").iloc[0]
        assert (first_row["split"], first_row["n"]) == (split, (rows["split"] == split).sum())
    best = independent_scores("paper/results.csv", "best-nolex")["sexist"]
    compared, scored = printed[3], printed[5]
    assert re.search(rf"`best-nolex` +{best:.4f}", compared)
    assert f"macro-F1     {best:.4f}" in scored
    assert pd.read_csv("labelled.csv")["id"].tolist() == rows["id"].tolist()


def test_comparing_your_model(follow):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    names, printed = follow("comparing.md")
    runs = [pd.read_csv(f"preds/binary-seed{seed}.csv")["label"] for seed in range(3)]
    mean = sum(f1_score(names["test"]["binary"], run, average="macro") for run in runs) / 3
    assert re.search(rf"seed\*\.csv +{mean:.4f}", printed[0])
    assert all(re.search(rf"^{topic} ", printed[1], re.M) for topic in ("race", "gender", "region"))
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

    (job,) = (code for language, code in blocks("ci.md") if language == "yaml")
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
    posts = load_dataset("olid", "test", sample=True)
    posts.to_csv("posts.csv", index=False)
    names, _ = follow("using-a-model.md")
    assert len(pd.read_csv("precise.csv")) == len(posts)
    page = (DOCS / "using-a-model.md").read_text(encoding="utf-8")
    question, answer = map(json.loads, re.search("POST of `(.*?)` returns `(.*?)`", page).groups())
    assert names["app"].test_client().post("/labels", json=question).json == answer


def test_checking_your_labels(follow):
    load_dataset("olid", sample=True).to_csv("posts.csv", index=False)
    _, printed = follow("checking.md")
    assert pd.read_csv("doubtful.csv").columns[0] == "id"
    assert "AUC" in printed[1]
