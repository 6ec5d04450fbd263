"""The files for a paper: LaTeX that compiles and fits, the methods, references and signature."""

import html
import json
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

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


def test_a_caption_has_two_sentences_and_the_rest_stands_in_notes(folders):
    tables = read(folders["samples"] / "results.tex")
    captions = re.findall(r"\\caption\{(.*)\}", tables + read(folders["samples"] / "per_class.tex"))
    assert {caption.count(".") for caption in captions} == {2}
    assert re.search(r"Notes\..*top of a column.*not a benchmark result.*Seeds 0 and 1", tables)


def test_per_class_has_the_figures_of_the_csv(folders):
    figures = pd.read_csv(folders["samples"] / "per_class.csv").query(
        "dataset == 'olid' and task == 'a' and scoring == 'independent' and recipe == 'majority'"
    )
    row = re.findall(
        r"^majority & (.*) \\\\", read(folders["samples"] / "per_class.tex"), re.MULTILINE
    )[0]
    expected = figures[["precision", "recall", "f1"]].to_numpy().ravel()
    assert [float(cell) for cell in row.split("&")] == pytest.approx(expected, abs=6e-4)
    supports = re.findall("^support & .*", read(folders["samples"] / "per_class.tex"), re.MULTILINE)
    assert list(map(int, re.findall(r"\{c\}\{(\d+)\}", supports[0]))) == list(figures["support"])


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
        "stratified 5-fold cross-validation",
        "seeds were 0 and 1",
        "SexHateLex",
    ):
        assert fact in methods
    assert "logistic" not in methods
    assert len(re.findall("^@", references, re.MULTILINE)) == 6
    assert "lexicon was" not in read(folders["names"] / "methods.md")
    assert "@" not in read(folders["names"] / "references.bib")


def rebuilt_from(methods):
    """Build wordchar-svm in plain scikit-learn, with the settings that methods.md gives."""
    row = r"wordchar-svm . word (\d)–(\d)-grams; character (\d)–(\d)-grams . balanced .* = (.*)\)"
    *sizes, C = re.search(row, methods).groups()
    words, characters = (tuple(map(int, pair)) for pair in (sizes[:2], sizes[2:]))
    tokens = re.search("the pattern `(.*?)`", methods)[1]

    def with_words(hashtag):
        parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", hashtag[0])
        return " ".join([hashtag[0], *parts]) if len(parts) > 1 else hashtag[0]

    def preprocess(text):
        text = re.sub(r"#\w+", with_words, unicodedata.normalize("NFKC", html.unescape(text)))
        return re.sub(r"([a-z])\1\1+", r"\1\1", text.lower().replace("’", "'"))

    min_df = int(re.search(r"at least (\d+) training texts", methods)[1])
    shared = {"preprocessor": preprocess, "min_df": min_df, "sublinear_tf": True}
    features = make_union(
        TfidfVectorizer(token_pattern=tokens, ngram_range=words, **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=characters, **shared),
    )
    return make_pipeline(features, LinearSVC(C=float(C), class_weight="balanced"))


def test_the_methods_are_enough_to_rebuild_a_recipe(real_data, tmp_path):
    table = run_benchmark("olid", recipes="wordchar-svm", data=real_data, jobs=1, out=tmp_path)
    train, test = (load_dataset("olid", part, data=real_data) for part in ("train", "test"))
    model = rebuilt_from(read(tmp_path / "methods.md")).fit(train["text"], train["a"])
    rebuilt = f1_score(test["a"], model.predict(test["text"]), average="macro")
    assert rebuilt == pytest.approx(table["macro_f1"][0], abs=0.01)


def test_the_signature_changes_with_all_that_moves_a_score_and_with_nothing_else(tmp_path):
    def signature(source=ROWS, **options):
        options = {"recipes": "word-svm-lex", "lexicon": ["fool"], "labels": "a,b"} | options
        run_benchmark(source, jobs=1, out=tmp_path / "out", **options)
        return re.findall("`(offlang:.*)`", read(tmp_path / "out/results.md"))[0]

    ROWS.to_json(tmp_path / "same.jsonl", orient="records", lines=True)
    assert signature(tmp_path / "same.jsonl", recipes="char-svm-lex") == (plain := signature())
    changes = [{"seed": 1}, {"map": "UNT=TIN"}, {"lexicon": ["idiot"]}, {"source": ROWS[1:]}]
    assert len({plain, *(signature(**change) for change in changes)}) == 5
