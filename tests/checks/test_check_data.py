"""`offlang check SOURCE`."""

import pytest

from baselines.datasets.known import DATASETS

LABELS = ["NOT,", "OFF,TIN", "OFF,UNT"]
SOUND = [f"{number},post no {number},{LABELS[number % 3]}" for number in range(30)]


@pytest.fixture
def check(offlang, tmp_path):
    """Check a sound table with some rows added, and return the lines that are not "ok"."""

    def save(name, rows):
        (path := tmp_path / name).write_text("\n".join(["id,text,a,b", *rows]), encoding="utf-8")
        return path

    def invoke(*rows, test=None, status=0, extra_lines=0):
        options = ["--labels", "a,b", *(["--test", save("test.csv", test)] if test else [])]
        result = offlang("check", save("train.csv", [*SOUND, *rows]), *options, status=status)
        lines = result.stdout.splitlines()
        assert len(lines) == (6 if test else 4) + extra_lines
        assert "post no" not in result.output
        return [line for line in lines if not line.startswith("ok ")]

    return invoke


def test_a_sound_table_passes(check):
    assert check() == []
    assert check(test=["1,another post,OFF,TIN"]) == []


def test_duplicates_are_a_warning_whatever_their_case_and_spacing(check):
    assert check("x, POST  no ３,NOT,") == ["warn  duplicates: 1 family of copies: ids 3 = x"]


def test_conflicting_labels_fail_at_any_level(check):
    lines = check("x,post no 1,OFF,UNT", status=1)
    assert lines[1] == "FAIL  conflicting labels: 1 text with different labels: ids 1 = x"


def test_empty_texts_are_no_copies_of_each_other(check):
    assert check("x,,NOT,", "y, ,OFF,TIN", test=["z,,NOT,"]) == []


def test_overlap_of_training_and_test_fails(check):
    assert check(test=["x,new,NOT,", "y,Post no 3,NOT,"], status=1) == [
        "FAIL  overlap of training and test: 1 test row also in training: test id y",
        "FAIL  near copies across training and test: 1 test row (50.0%) with a copy in training: "
        "test id y = train id 3",
    ]


def test_shared_texts_with_different_labels_are_counted(check):
    same, other_a, other_b = "post no 3,NOT,", "post no 6,OFF,TIN", "post no 1,OFF,UNT"
    test = [f"w,{same}", f"x,{other_a}", f"y,{other_b}", f"z,{other_b.upper()}"]
    assert check(test=test, status=1, extra_lines=1)[-2] == (
        "FAIL  conflicting labels across training and test: 2 shared texts with different labels: "
        "train id 6 = test id x, train id 1 = test id y"
    )


def test_a_label_that_a_shared_text_lacks_is_no_conflict(check):
    lines = check(test=["x,post no 1,OFF,"], status=1)
    assert not any("conflicting" in line for line in lines)


@pytest.mark.parametrize(("labels", "task"), [("NOT,TIN", "b"), ("OFF,", "b"), (",TIN", "b")])
def test_a_broken_hierarchy_fails(check, labels, task):
    (line,) = check(f"x,new,{labels}", status=1)
    assert line.startswith("FAIL  broken hierarchy")
    assert f"not allowed: {task} of id x" in line


def test_a_broken_test_row_fails(check):
    assert "b of test id x" in check(test=["x,new,NOT,TIN"], status=1)[0]


def test_rare_classes_are_a_warning(check):
    (line,) = check("x,new,OFF,ODD", "y,newer,OFF,ODD")
    assert line.startswith("warn  rare classes: 1 label")
    assert line.endswith("b ODD (2)")


def test_a_class_under_one_percent_is_rare(check):
    (line,) = check(*(f"x{number},n{number},OFF,TIN" for number in range(1000)))
    assert line.endswith("a NOT (10), b UNT (10)")


def test_a_label_that_only_test_rows_have_is_a_stray_and_breaks_nothing(check):
    rare, stray = check(test=["x,new,OFF,ODD"], status=1, extra_lines=1)
    assert rare.endswith("b ODD (0)")
    assert "test.csv, line 2: in b, the label 'ODD' is in no training row" in stray


@pytest.mark.parametrize("name", DATASETS)
def test_the_samples_have_no_serious_fault(offlang, name):
    assert "ok    broken hierarchy: none" in offlang("check", name, "--sample").stdout


def test_a_table_that_cannot_be_read_is_bad_input(offlang, tmp_path):
    (path := tmp_path / "mine.csv").write_text("text,abusive\nhello,no\n")
    assert "--labels" in offlang("check", path, status=2).stderr
    assert "neither a file nor a dataset" in offlang("check", tmp_path / "x.csv", status=2).stderr
