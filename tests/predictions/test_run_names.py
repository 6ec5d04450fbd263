"""Which of a system's files make one run, and so give a cascade."""

import pytest

from baselines import load_dataset, run_benchmark


def cascade_scores(folder, names_of_a, names_of_b):
    """Save perfect predictions of two levels under these names, and score level b's cascade."""
    test = load_dataset("olid", "test", sample=True).fillna({"b": "TIN"})
    for task, names in (("a", names_of_a), ("b", names_of_b)):
        for name in names.split():
            test[["id", task]].to_csv(folder / f"{name}.csv", index=False, header=False)
    add = {"Ours": str(folder / "*.csv")}
    table = run_benchmark(["olid"], recipes=["majority"], sample=True, jobs=1, add=add)
    rows = table.query("recipe == 'Ours' and task == 'b' and scoring == 'cascade'")
    return rows["macro_f1"].tolist()


@pytest.mark.parametrize(
    ("names_of_a", "names_of_b"),
    [
        ("a-bert", "b-svm"),
        ("offence", "insult"),
        ("subtaskA-seed0 subtaskA-seed1", "subtaskB-seed0 subtaskB-seed1"),
        ("levela_1 levela_2", "levelb_1 levelb_2"),
    ],
)
def test_files_that_leave_no_doubt_give_a_cascade(tmp_path, names_of_a, names_of_b):
    assert cascade_scores(tmp_path, names_of_a, names_of_b) == [1]


@pytest.mark.parametrize(
    ("names_of_a", "names_of_b"), [("a-seed0", "b-seed1"), ("a-bert a-lstm", "b-svm")]
)
def test_files_of_different_runs_give_none(tmp_path, names_of_a, names_of_b):
    assert cascade_scores(tmp_path, names_of_a, names_of_b) == []


def test_two_files_whose_stars_spell_one_name_are_two_runs(tmp_path, scored):
    for name in ("gold.csv", "x-y/z.csv", "x/y-z.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("id,label\n1,OFF\n2,NOT\n")
    assert len(scored(tmp_path / "gold.csv", tmp_path / "*" / "*.csv")["runs"]) == 2
