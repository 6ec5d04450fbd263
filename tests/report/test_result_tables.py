"""What the tables of a run say, in the terminal and in each kind of file."""

import re

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset, metrics

TABLE_FILES = ("results.md", "results.tex", "report.html")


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
