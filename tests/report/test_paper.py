"""The files for a paper: LaTeX that compiles and fits, the methods, references and signature."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from baselines import load_dataset, run_benchmark

ROWS = load_dataset("olid", sample=True)


def read(path):
    return path.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Runs on the samples, with published rows, and on a table with awkward names."""
    root = tmp_path_factory.mktemp("paper")
    recipes = ["majority", "wordchar-svm-lex"]
    run_benchmark(recipes=recipes, sample=True, seeds=[0, 1], jobs=1, out=root / "samples")
    names = {
        "a": "是否冒犯",
        "b": "WHAT_KIND_OF_OFFENCE_THE_POST_HOLDS 100%",
        "c": "[target] & more",
    }
    ROWS.rename(columns=names).to_csv(root / "mine.csv")
    # Its skipped row and its overlap with the training rows put warnings under the table.
    test_name = f"100% of {8 * 'LONG_NAME_'}&#.csv"
    test_rows = ROWS.rename(columns=names)[:50].to_csv()
    (root / test_name).write_text(f"{test_rows}1,2,3,4,5,6,7,8\n", encoding="utf-8")
    (root / "card.toml").write_text(
        f'train = "mine.csv"\nlabels = {json.dumps(list(names.values()))}\n[[published]]\n'
        'system = "A long name for a published system"\nscores = { "是否冒犯" = 0.7 '
        '}\nreference = "A_B"',
        encoding="utf-8",
    )
    run_benchmark(
        root / "card.toml",
        recipes={"* a very long name for a row": "word-svm"},
        test=root / test_name,
        skip_bad_rows=True,
        keep_copies=True,
        jobs=1,
        out=root / "names",
    )
    assert read(root / "names/results.tex").count("Warning:") >= 2
    return {
        "samples": root / "samples",
        "names": root / "names",
        "committed": Path(__file__).parents[2] / "results",
    }


@pytest.mark.parametrize("options", ["", "12pt", "twocolumn"])
@pytest.mark.parametrize("run", ["samples", "names", "committed"])
def test_the_tables_compile_as_they_say_and_fit(folders, tmp_path, run, options):
    tables = read(folders[run] / "results.tex") + read(folders[run] / "per_class.tex")
    needs = tables.splitlines()[1]
    engine, packages = re.findall(r"\w+latex", needs)[0], re.findall(r"\\usepackage\{\w+\}", needs)
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    (tmp_path / "paper.tex").write_text(
        f"\\documentclass[{options}]{{article}}{''.join(packages)}\\begin{{document}}Text.\n{tables}\\end{{document}}",
        encoding="utf-8",
    )
    subprocess.run(
        [engine, "-interaction=nonstopmode", "paper"], cwd=tmp_path, check=True, capture_output=True
    )
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert re.findall("Overfull.*|Missing character.*|Float too large.*", log) == []
    labels = re.findall(r"\\label\{(.*)\}", tables)
    assert len(set(labels)) == len(labels) == tables.count(r"\begin{table*}")


def test_per_class_has_the_figures_of_the_csv(folders):
    figures = pd.read_csv(folders["samples"] / "per_class.csv").query(
        "dataset == 'olid' and task == 'a' and scoring == 'independent' and recipe == 'majority'"
    )
    row = re.findall(
        r"^majority & (.*) \\\\", read(folders["samples"] / "per_class.tex"), re.MULTILINE
    )[0]
    expected = figures[["precision", "recall", "f1"]].to_numpy().ravel()
    assert [float(cell) for cell in row.split("&")] == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize(("recipe", "has_words"), [("char-svm-lex", False), ("word-svm", True)])
def test_the_methods_name_jieba_only_if_a_recipe_reads_words(offlang, tmp_path, recipe, has_words):
    offlang("run", "swsr", "--sample", "--recipes", recipe, "--jobs", 1, "--out", tmp_path)
    assert ("jieba" in read(tmp_path / "methods.md")) == has_words


def test_the_methods_and_references_are_those_of_the_run(folders):
    methods, references = (
        read(folders["samples"] / name) for name in ("methods.md", "references.bib")
    )
    for fact in (
        "character 1–3-grams",
        "linear SVM (C = 0.15)",
        "(5 folds)",
        "seeds were 0 and 1",
        "SexHateLex",
    ):
        assert fact in methods
    assert "logistic" not in methods
    assert len(re.findall("^@", references, re.MULTILINE)) == 6
    assert "lexicon was" not in read(folders["names"] / "methods.md")
    assert "@" not in read(folders["names"] / "references.bib")


def test_the_signature_changes_with_all_that_moves_a_score_and_with_nothing_else(tmp_path):
    def signature(source=ROWS, **options):
        options = {"recipes": "word-svm-lex", "lexicon": ["fool"], "labels": "a,b"} | options
        run_benchmark(source, jobs=1, out=tmp_path / "out", **options)
        return re.findall("`(offlang:.*)`", read(tmp_path / "out/results.md"))[0]

    ROWS.to_json(tmp_path / "same.jsonl", orient="records", lines=True)
    assert signature(tmp_path / "same.jsonl", recipes="char-svm-lex") == (plain := signature())
    changes = [{"seed": 1}, {"map": "UNT=TIN"}, {"lexicon": ["idiot"]}, {"source": ROWS[1:]}]
    assert len({plain, *(signature(**change) for change in changes)}) == 5
