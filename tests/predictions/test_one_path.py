"""Every path from predictions to a score agrees with a scorer that shares no code with it."""

import json
import random
from statistics import fmean

import pandas as pd
import pytest
import scenarios
from scenarios import N_ROWS

from baselines import load_model, run_benchmark

# With the seed 200, two readings score the same independently but not in the cascade.
SEEDS = [*range(20), 200]


def macro_f1(corpus, task, answers, scoring):
    """Average F1 over the gold classes, on the rows that count."""
    gold, top = corpus.gold[task.name], corpus.gold[corpus.root(task).name]
    judge = gold if scoring == "independent" else top
    pairs = [(gold[row], answers[row]) for row in range(N_ROWS) if judge[row] is not None]
    f1s = []
    for label in set(gold) - {None}:
        hits = pairs.count((label, label))
        f1s.append(2 * hits / sum(pair.count(label) for pair in pairs))
    return fmean(f1s)


def cascade_of(corpus, answers):
    """Keep a lower task's answer only where the level above passed the row on."""
    cascade = {}
    for task in corpus.tasks:
        cascade[task.name] = [
            label if task.parent is None or cascade[task.parent][row] == task.under else None
            for row, label in enumerate(answers[task.name])
        ]
    return cascade


def right_scores(corpus, runs):
    """Return the mean macro-F1 of the runs, by task and scoring."""
    scores = {}
    for task in corpus.tasks:
        independent = [run[task.name] for run in runs]
        cascades = [cascade_of(corpus, run)[task.name] for run in runs]
        for scoring, labels in [("independent", independent), ("cascade", cascades)]:
            scores[task.name, scoring] = fmean(
                macro_f1(corpus, task, answers, scoring) for answers in labels
            )
    return scores


class Submitter:
    """Writes a system's runs in one layout, and in one of the two readings."""

    def __init__(self, rng, corpus):
        self.rng, self.corpus = rng, corpus
        self.way = rng.choice(["raw", "final"])
        self.as_probabilities = rng.random() < 0.5
        self.layout = rng.choice(["id,label", "no header", "labels alone", "wide", "cascade"])

    def write(self, name, runs):
        """Write the runs, and return the pattern of their files."""
        for number, answers in enumerate(runs):
            if self.layout in ("wide", "cascade"):
                self._write_wide(f"{name}-seed{number}.csv", answers)
            else:
                for task in self.corpus.tasks:
                    self._write_task(f"{name}-{task.name}_seed{number}.csv", task, answers)
        return f"{name}-seed*.csv" if self.layout in ("wide", "cascade") else f"{name}-{{task}}_*"

    def _cells(self, task, labels):
        if self.way == "raw" and not task.is_listed:
            return scenarios.as_raw(self.rng, task, labels)
        as_probabilities = self.way == "final" and self.as_probabilities
        return scenarios.as_final(self.rng, task, labels, as_probabilities=as_probabilities)

    def _write_wide(self, path, answers):
        labels = cascade_of(self.corpus, answers) if self.layout == "cascade" else answers
        columns = {task.name: self._cells(task, labels[task.name]) for task in self.corpus.tasks}
        if "mock" in columns and self.layout == "wide" and self.rng.random() < 0.5:
            del columns["mock"], columns["scorn"]
            columns["kinds"] = scenarios.as_lists(labels)
        order = self.rng.sample(range(N_ROWS), N_ROWS)
        scenarios.write_table(path, {"id": self.corpus.ids, **columns}, order)

    def _write_task(self, path, task, answers):
        cells = self._cells(task, answers[task.name])
        if self.layout == "labels alone":
            scenarios.write_table(path, {"label": cells}, has_header=False)
            return
        if task.is_listed and self.layout == "id,label" and self.rng.random() < 0.5:
            cells = scenarios.as_lists(answers)
        order = self.rng.sample(range(N_ROWS), N_ROWS)
        columns = {"id": self.corpus.ids, "label": cells}
        scenarios.write_table(path, columns, order, has_header=self.layout == "id,label")


def by_column(printed):
    """Return what `score --json` printed, as macro-F1 by task and scoring."""
    document = json.loads(printed.stdout)
    results = document.get("results", [document])
    return {(result["task"], result["scoring"]): result["macro_f1"] for result in results}


def table_of(corpus, system, **options):
    """Return one system's row of `run`, as macro-F1 by task and scoring."""
    table = run_benchmark("gold.csv", jobs=1, **corpus.options, **options)
    rows = table[table["recipe"] == system]
    return rows.set_index(["task", "scoring"])["macro_f1"].to_dict()


def assert_right(corpus, found, right):
    """Every task must have a score, and every score must be the right one."""
    assert {task for task, _ in found} == {task.name for task in corpus.tasks}
    assert found == pytest.approx({column: right[column] for column in found})


@pytest.fixture(params=SEEDS)
def rng(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return random.Random(request.param)


def test_files_score_alike_in_score_compare_and_run(offlang, rng):
    corpus = scenarios.draw_corpus(rng)
    submitter = Submitter(rng, corpus)
    ours, theirs = (
        [scenarios.draw_answers(rng, corpus) for _ in range(rng.choice([1, 2]))] for _ in range(2)
    )
    pattern, rival = submitter.write("ours", ours), submitter.write("theirs", theirs)
    right, stated = right_scores(corpus, ours), ("--predictions-are", submitter.way)

    printed = offlang("score", "gold.csv", pattern, *corpus.flags, *stated, "--json")
    assert_right(corpus, by_column(printed), right)

    added = {"add": {"Ours": pattern}, "predictions_are": submitter.way}
    row = table_of(corpus, "Ours", recipes="majority", **added)
    assert_right(corpus, row, right)
    assert submitter.layout == "cascade" or row.keys() == right.keys()

    task = "--task", rng.choice(corpus.tasks).name
    printed = offlang(
        "compare", "gold.csv", pattern, rival, *corpus.flags, *stated, *task, "--json"
    )
    compared = json.loads(printed.stdout)
    column = compared["task"], compared["scoring"]
    assert compared["first"] == pytest.approx(right[column])
    assert compared["second"] == pytest.approx(right_scores(corpus, theirs)[column])


def test_an_unstated_reading_is_right_or_refused(offlang, rng):
    corpus = scenarios.draw_corpus(rng)
    runs = [scenarios.draw_answers(rng, corpus)]
    submitter = Submitter(rng, corpus)
    command = "score", "gold.csv", submitter.write("ours", runs), *corpus.flags, "--json"
    printed = offlang(*command, status=(0, 2))
    if printed.exit_code == 2:
        assert f"--predictions-are {submitter.way}" in printed.stderr
        return
    assert_right(corpus, by_column(printed), right_scores(corpus, runs))


def test_a_model_its_output_and_its_recipe_score_alike(offlang, rng):
    corpus = scenarios.draw_corpus(rng)
    corpus.options |= scenarios.ON_ITSELF
    offlang("train", "gold.csv", *corpus.flags, "--recipe", "word-svm", "--out", "model")
    offlang("predict", "model", "gold.csv", "--out", "predicted.csv")
    model, texts = load_model("model"), pd.read_csv("gold.csv")["text"]
    answers = {task.name: list(map(str, model.predict(texts, task.name))) for task in corpus.tasks}
    right = right_scores(corpus, [answers])

    for system in ("model", "predicted.csv"):
        printed = offlang("score", "gold.csv", system, *corpus.flags, "--json")
        assert_right(corpus, by_column(printed), right)
    assert table_of(corpus, "word-svm", recipes="word-svm") == pytest.approx(right)
    added = table_of(corpus, "Saved", recipes="majority", add={"Saved": "model"})
    assert added == pytest.approx(right)
