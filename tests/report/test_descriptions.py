"""What a run says of its corpus and its recipes."""

import pytest

from baselines import load_dataset, run_benchmark
from baselines.benchmark.systems import Diagnostics, System
from baselines.datasets.fetch import DataFolder
from baselines.datasets.known import COLD
from baselines.recipes import get_recipe
from baselines.report.system_descriptions import describe_system


def methods_of(source, out, **options):
    run_benchmark(source, recipes="majority", jobs=1, out=out, **options)
    return (out / "methods.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["edos", "cold"])
def test_a_part_that_the_run_did_not_use_is_counted(tmp_path, name):
    train, dev, test = (len(load_dataset(name, s, sample=True)) for s in ("train", "dev", "test"))
    assert (
        f"The corpus has {train + dev + test} rows: {train} in the training set, {dev} in the "
        f"development set and {test} in the test set. The development set was neither trained on"
    ) in methods_of(name, tmp_path, sample=True)


def test_the_stated_sizes_are_those_of_the_files(real_data):
    held_out = COLD.load(DataFolder(real_data), list(COLD.parts)).held_out
    assert COLD.sizes == {part: len(rows) for part, rows in held_out.items()}


def test_cross_validation_accounts_for_held_out_and_unlabelled_rows(tmp_path):
    rows = load_dataset("olid", sample=True)[["text", "a"]][:300]
    rows["split"] = 210 * ["train"] + 30 * ["dev"] + 60 * ["test"]
    rows.loc[:3, "a"] = None
    text = methods_of(rows, tmp_path, labels="a", split_column="split", split="cv")
    assert "The corpus has 300 rows: 210 in the training set, 30 in the development set" in text
    assert "From the training set, we left out 4 rows with no label, which leaves 206." in text
    assert " 0 rows" not in text
    text = methods_of(rows[:210].drop(columns="split"), tmp_path, labels="a")
    assert "has 210 rows. We left out 4 rows with no label, which leaves 206." in text


@pytest.mark.parametrize("language", ["en", "zh", "de"])
def test_best_works_mainly_on_characters_outside_english_and_chinese(language):
    best = System("best", {}, Diagnostics(get_recipe("best", language), None, [], []))
    assert ("mainly on characters" in describe_system(best, has_lexicon=False)) == (
        language == "de"
    )


def test_a_rerun_writes_the_same_bytes(tmp_path):
    def written():
        run_benchmark("olid", sample=True, recipes="majority,word-svm", jobs=1, out=tmp_path)
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    first = written()
    assert written() == first
    assert b"seconds" not in first[tmp_path / "run.json"]
