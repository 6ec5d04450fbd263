"""The manual: its links lead somewhere, and its examples work as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from baselines.cli.program import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / (name or page.name)
            assert target.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in headings
                ]


def test_the_readme_lists_every_page():
    pages = [*ROOT.glob("docs/*.md"), *ROOT.glob("docs/*.ipynb")]
    assert [page.name for page in pages if f"(docs/{page.name})" not in read("README.md")] == []


def test_the_readmes_headline_scores_are_the_committed_ones():
    table = pd.read_csv(ROOT / "results/results.csv")
    for (dataset, task), rows in table.groupby(["dataset", "task"]):
        (line,) = re.findall(rf"^\| {dataset.upper()} {task} .*", read("README.md"), re.MULTILINE)
        cells = rows.set_index(["recipe", "scoring"])
        expected = [
            *cells.loc[("best", "independent"), ["macro_f1", "macro_f1_low", "macro_f1_high"]]
        ]
        if task not in ("a", "binary"):
            expected.append(cells.loc[("best", "cascade"), "macro_f1"])
        expected.append(cells.loc[("wordchar-svm", "independent"), "macro_f1"])
        shown = [float(figure) for figure in re.findall(r"(?<!\d)\.\d{3}", line)]
        assert shown[: len(expected)] == pytest.approx(expected, abs=0.000551)
        # results.csv is rounded already, so results.md settles a figure that ends in 5.
        section = read("results/results.md").partition(f"## {dataset.upper()}\n")[2]
        assert f"{shown[0]:.3f}"[1:] in re.search(r"^\| best .*", section, re.MULTILINE)[0]


def test_the_readmes_first_table_is_part_of_the_committed_one():
    def rows(page):
        lines = read(page).splitlines()
        return [
            [cell.strip() for cell in line.split("|")[1:5]] for line in lines if line[:2] == "| "
        ]

    assert all(row in rows("results/results.md") for row in rows("README.md")[:4])


def test_every_option_is_in_the_manual():
    manual = "".join(map(read, PAGES))
    options = [option for command in main.commands.values() for option in command.params]
    names = {option.opts[0] for option in options if not getattr(option, "hidden", True)}
    assert [name for name in names if not re.search(rf"{name}\b(?!-)", manual)] == []


def test_adding_a_recipe(tmp_path):
    page = "docs/contributing.md"
    shutil.copytree(ROOT / "baselines", tmp_path / "baselines")
    heading, *lines = blocks(page, "diff")[0].splitlines(keepends=True)
    path = tmp_path / heading.removeprefix("# ").strip()
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    path.write_text(read(path).replace(old, new), encoding="utf-8")

    _, *arguments = shlex.split(blocks(page, "sh")[-1])
    subprocess.run(
        [sys.executable, "-m", "baselines", *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        check=True,
    )
    table = pd.read_csv(tmp_path / "results/local/results.csv")
    assert set(table["recipe"]) == {"best", "trigram-svm"}


def layouts(page, heading):
    """The arguments of each row of a "looks like this" table: its files, then its options."""
    table = re.search(rf"^\| {heading}.*\n.*\n((?:\|.*\n)+)", read(page), re.MULTILINE)
    rows = (re.findall("`(.*?)`", row.split(" | ", 1)[1]) for row in table[1].splitlines())
    return [" ".join(reversed(cells)).replace("\\|", "|") for cells in rows]


SIX_EACH = {"NOT": 6, "OFF": 6}
# The first task's rows by label: for each file, and whether it is read with a test file.
SCORED_ROWS = {
    ("guesses/cp1252.csv", False): {"böse": 30, "gut": 28},
    ("hate-is-commonest.csv", False): {"hate": 24, "neutral": 12},
    ("long-labels.csv", False): {"contains hate speech": 80, "hate speech absent": 80},
    ("headerless.txt", False): {"OFFENSE": 6, "OTHER": 6},
    ("pipes.txt", False): SIX_EACH,
    ("unicode-text.txt", False): SIX_EACH,
    ("cut-short.csv", False): SIX_EACH,
    ("r-na.csv", False): {"NOT": 6, "OFF": 12},
    ("posts.parquet", False): SIX_EACH,
    ("posts.csv.gz", False): SIX_EACH,
    ("posts.csv.gz", True): {"NOT": 2, "OFF": 2},
    ("doccano.jsonl", False): {"fine": 6, "rude": 6},
    ("label-studio.json", False): {"fine": 6, "rude": 6},
    ("fasttext.txt", False): {"fine": 6, "rude": 6},
    ("split-column.csv", False): {"ok": 2, "rude": 2},
    ("texts.txt", False): {"0": 6, "1": 6},
    ("unscored.train.csv", True): {"0": 2, "1": 2},
    ("fractions.csv", False): {"0": 6, "1": 6},
    ("zero-one-children.csv", False): {"0": 6, "1": 6},
    ("several-labels.tsv", False): {"no": 8, "yes": 4},
}


@pytest.mark.parametrize("arguments", layouts("docs/files.md", "My file looks"))
def test_each_layout_of_a_table(offlang, cases, arguments):
    cases("guesses")
    said = offlang("run", *shlex.split(arguments), "--recipes", "majority", "--jobs", 1).stderr
    assert ("warning" in said) == ("--skip-bad-rows" in arguments)
    table = pd.read_csv("results/local/per_class.csv", dtype={"class": str})
    first_task = table[(table["task"] == table["task"].iloc[0]) & (table["scoring"] == "cascade")]
    *classes, _weighted_average = zip(first_task["class"], first_task["support"], strict=True)
    assert dict(classes) == SCORED_ROWS[arguments.split()[0], "--test" in arguments]


@pytest.mark.parametrize("arguments", layouts("docs/predictions.md", "My predictions look"))
def test_each_layout_of_predictions(scored, cases, arguments):
    cases("scoring")
    expected = {"labels-only.gold.txt": 11 / 15, "gold-and-predicted.csv": 1 / 3}
    arguments = shlex.split(arguments)
    assert scored(*arguments)["macro_f1"] == pytest.approx(expected.get(arguments[0], 1), abs=1e-4)


def test_the_card(offlang, cases):
    Path("card.toml").write_text(*blocks("docs/files.md", "toml"))
    offlang("run", "card.toml", "--recipes", "majority", "--jobs", 1)
    report = read(Path("results/local/report.html").resolve())
    assert all(fact in report for fact in ("forum", "not offensive", "Their SVM", ".71"))


def test_the_students_path_is_short():
    modules = re.findall(r"\]\(\.\./(baselines/\S+\.py)\)", read("docs/how-it-works.md"))
    assert len(modules) == 6
    assert sum(read(module).count("\n") for module in modules) < 1000
