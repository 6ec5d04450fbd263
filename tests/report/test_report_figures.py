"""The report's figures on the corpus and on added systems, against counts made here."""

import html
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, f1_score

from baselines import load_dataset, run_benchmark
from baselines.benchmark.systems import Diagnostics, System
from baselines.recipes import recipes
from baselines.report.system_descriptions import describe_system

TRAIN, TEST = (load_dataset("olid", part, sample=True) for part in ("train", "test"))
ROUNDING = 0.00051


def words_of(markup):
    """Return what a reader sees of some HTML."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def tables_of(markup, kind):
    """Return the text of every cell, by table and row, for the tables of one CSS class."""
    return [
        [
            [words_of(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)]
            for row in table.split("<tr>")[1:]
        ]
        for table in re.findall(rf'<table class="[^"]*{kind}">.*?</table>', markup, re.DOTALL)
    ]


def report_on(folder, *sources, **options):
    run_benchmark(*sources, jobs=1, out=folder / "out", **options)
    return (folder / "out/report.html").read_text(encoding="utf-8")


def predictions(path):
    return pd.read_csv(path, header=None, dtype=str, index_col=0)[1]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """A folder with three noisy runs a task, and the part of the report on each task."""
    folder, random = tmp_path_factory.mktemp("compared"), np.random.RandomState(0)
    for task in "abc":
        for run in range(3):
            guesses = random.choice(TEST[task].dropna().unique(), len(TEST))
            answers = TEST[task].where(TEST[task].notna() & (random.rand(len(TEST)) > 0.4), guesses)
            answers.set_axis(TEST["id"]).to_csv(folder / f"{task}-{run}.csv", header=False)
    add = {"Ours": f"{folder}/{{task}}-*.csv"}
    page = report_on(folder, "olid", sample=True, recipes="majority,best", add=add)
    card = page.partition('class="card differences"')[2].partition('class="card"')[0]
    independent = [part for part in card.split("<h4>")[1:] if "in a cascade</h4>" not in part]
    return folder, dict(zip("abc", independent, strict=True))


@pytest.fixture(params="abc")
def task_part(request, compared):
    """One task's part of the report, with gold, our three runs and the answers of best."""
    task, (folder, parts) = request.param, compared
    gold = TEST.set_index("id")[task].dropna()
    runs = [predictions(folder / f"{task}-{run}.csv")[gold.index] for run in range(3)]
    best = predictions(folder / f"out/predictions/olid/{task}/best.csv")[gold.index]
    return parts[task], gold, runs, best


def test_the_two_confusion_matrices_are_those_of_the_first_runs(task_part):
    part, gold, runs, best = task_part
    assert re.findall("Confusion of (.*)</p>", part) == ["Ours", "best"]
    for (header, *rows), answers in zip(tables_of(part, "confusion"), [runs[0], best], strict=True):
        expected = confusion_matrix(gold, answers, labels=header[1:])
        assert [list(map(int, row[1:])) for row in rows] == expected.tolist()


def test_the_change_by_class_is_that_of_the_mean_of_the_runs(task_part):
    part, gold, runs, best = task_part
    ((_, *rows),) = tables_of(part, "changes")
    labels = [row[0].split()[0] for row in rows]
    assert labels == sorted(set(gold))
    ours = np.mean([f1_score(gold, run, labels=labels, average=None) for run in runs], axis=0)
    theirs = f1_score(gold, best, labels=labels, average=None)
    shown = np.array([row[1:] for row in rows], dtype=float)
    assert shown == pytest.approx(np.column_stack([ours, theirs, ours - theirs]), abs=ROUNDING)

    verdict = re.search(
        r"Ours scores (\S+) \(the mean of 3 runs\), and best scores (\S+)\. The difference is "
        r"(\S+) \(95% interval (\S+) to (\S+)\), which is (not )?significant",
        words_of(part),
    )
    *means, low, high = map(float, verdict.groups()[:5])
    expected = [ours.mean(), theirs.mean(), (ours - theirs).mean()]
    assert means == pytest.approx(expected, abs=ROUNDING)
    assert (low < 0 < high) == (verdict[6] == "not ")


def test_the_examples_are_rows_that_only_one_system_gets_right(task_part):
    part, gold, runs, best = task_part
    only_ours, only_best = (runs[0] == gold) & (best != gold), (best == gold) & (runs[0] != gold)
    counts = re.search(r"Only Ours is right on (\d+) rows?, and only best on (\d+)", words_of(part))
    assert list(map(int, counts.groups())) == [only_ours.sum(), only_best.sum()]

    texts = TEST.set_index("id")["text"]
    for name, is_alone, other in [("Ours", only_ours, best), ("best", only_best, runs[0])]:
        listed = "".join(re.findall(rf"only <bdi>{name}</bdi> gets.*?</details>", part, re.DOTALL))
        examples = [words_of(example) for example in listed.split("<li>")[1:]]
        ids = [re.search(r"Id (\S+)\.$", example)[1] for example in examples]
        assert len(set(ids)) == min(6, is_alone.sum())
        assert is_alone[ids].all()
        assert set(gold[ids]) == set(gold[is_alone])
        for row, example in zip(ids, examples, strict=True):
            assert re.match(
                rf"{re.escape(texts[row])} Gold {gold[row]} .* says {other[row]} ", example
            )


def test_no_file_but_the_report_quotes_a_text(compared):
    folder, _ = compared
    for path in (folder / "out").rglob("*.*"):
        content = path.read_text(encoding="utf-8", errors="replace")
        assert any(text in content for text in TEST["text"]) == (path.name == "report.html")


def test_a_system_with_only_a_cascade_or_one_task_is_compared_on_what_it_has(
    offlang, sample_models, tmp_path
):
    TEST[["id", "text"]].to_csv(tmp_path / "posts.csv", index=False)
    offlang("predict", sample_models["olid"], tmp_path / "posts.csv", "--out", tmp_path / "all.csv")
    TEST[["id", "b"]].dropna().to_csv(tmp_path / "b.csv", index=False)
    add = {"Cascade": tmp_path / "all.csv", "<i>": f"{tmp_path}/{{task}}.csv"}
    page = report_on(tmp_path, "olid", sample=True, recipes="majority", add=add)
    assert [words_of(heading) for heading in re.findall("<h4>Task .*", page)] == [
        "Task a: offensive or not",
        "Task b: type of offence, in a cascade",
        "Task c: target, in a cascade",
        "Task b: type of offence",
    ]
    assert "Confusion of &lt;i&gt;" in page
    assert "Confusion of <i>" not in page


@pytest.mark.parametrize(("option", "name"), [("test", "test"), ("dev", "development")])
def test_the_corpus_is_described_by_label_and_split(tmp_path, option, name):
    columns = ["text", "a", "b"]
    shouted = TRAIN[:7].assign(text=TRAIN["text"].str.upper())
    parts = [
        pd.concat([TRAIN, shouted])[columns],
        pd.concat([TEST, TEST[:2], shouted[:3]])[columns],
    ]
    held_out = {option: parts[1], "split": option, "keep_copies": True}
    page = report_on(tmp_path, parts[0], labels="a,b", recipes="majority", **held_out)
    (table,) = tables_of(page.partition('class="corpus"')[2].partition("</section>")[0], "classes")

    def lengths(values):
        return f"{values.median():g} ({values.min()} to {values.max()})"

    def share(part, task, label):
        return f"{(part[task] == label).sum()} ({(part[task].dropna() == label).mean():.1%})"

    train_texts, scored_texts = (part["text"].str.lower() for part in parts)
    copies = [texts.duplicated().sum() for texts in (train_texts, scored_texts)]
    overlap = scored_texts.isin(train_texts).sum()
    assert min(*copies, overlap) > 1
    assert table == [
        ["set", "training", name],
        ["rows used", *(str(len(part)) for part in parts)],
        ["characters median, and range", *(lengths(part["text"].str.len()) for part in parts)],
        ["words median, and range", *(lengths(part["text"].str.count(r"\S+")) for part in parts)],
        ["copies of an earlier text", *map(str, copies)],
        ["with a copy among the training rows used", "–", str(overlap)],
        ["task a"],
        *([label, *(share(part, "a", label) for part in parts)] for label in ("NOT", "OFF")),
        ["task b"],
        *([label, *(share(part, "b", label) for part in parts)] for label in ("TIN", "UNT")),
    ]

    offensive, texts = (parts[1]["a"] == "OFF").mean(), parts[1]["text"]
    methods, tables, latex = (
        (tmp_path / "out" / file).read_text(encoding="utf-8")
        for file in ("methods.md", "results.md", "results.tex")
    )
    assert (
        f"The {name} set has {len(texts)} rows (task a: {1 - offensive:.1%} NOT and "
        f"{offensive:.1%} OFF), with a median length of {texts.str.len().median():g} characters or "
        f"{texts.str.split().str.len().median():g} words. Of these, "
        f"{copies[1]} are copies of an earlier row and {overlap} are copies of a training row."
    ) in methods
    for text in (methods, tables, latex, page):
        assert set(re.findall(r"\b(test|dev|development) set", text)) == {name}


def test_a_cross_validated_chinese_corpus_has_one_part_and_no_words(tmp_path):
    page = report_on(tmp_path, "swsr", sample=True, recipes="majority")
    table = tables_of(page.partition('class="corpus"')[2], "classes")[0]
    rows = load_dataset("swsr", sample=True)
    assert table[:2] == [["set", "all"], ["rows used", str(len(rows))]]
    assert [row[0].split()[0] for row in table[2:5]] == ["characters", "copies", "task"]


def test_a_blank_gold_label_is_not_called_wrongly_let_through(tmp_path):
    test = TEST.copy()
    test.loc[test.index[test["b"] == "TIN"][:5], ["b", "c"]] = None
    test.loc[test.index[test["c"].notna()][:4], "c"] = None
    # The commonest labels are then OFF and TIN, so majority lets every row through to c.
    train = pd.concat([TRAIN[TRAIN["a"] == "OFF"], TRAIN[TRAIN["a"] == "NOT"][:20]])
    page = words_of(report_on(tmp_path, train, test=test, labels="a,b,c", recipes="majority"))
    let_through = re.findall(r"(\d+) more were wrongly let through", page)
    harmless, untargeted = (test["a"] == "NOT").sum(), (test["b"] == "UNT").sum()
    assert list(map(int, let_through)) == [harmless, harmless + untargeted]
    assert re.findall(r"(\d+) more got an answer where gold is blank", page) == ["5", "9"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_recipe_has_a_description_of_its_own(language):
    descriptions = {
        name: describe_system(System(name, {}, Diagnostics(recipe, None, [], [])), has_lexicon=True)
        for name, recipe in recipes(language).items()
    }
    assert max(Counter(descriptions.values()).values()) == 1
    assert descriptions["char-lr-lex"] == "logistic regression on characters and a lexicon"
    assert descriptions["wordchar-svm"] == "an SVM on words and characters"
