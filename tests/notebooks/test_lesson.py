"""The lesson runs on the public API, solutions included, and what it shows and says is true."""

import re
from pathlib import Path

import pytest
from notebooks import (
    RESULT,
    SOLUTION,
    execute,
    numbers,
    same_numbers,
    same_output,
    saved_cells,
    solution_cells,
    text_shown,
)
from sklearn.svm import SVC

from baselines import load_dataset

LESSON = Path(__file__).parents[2] / "docs/lesson.ipynb"

# A last cell, which hands the lesson's variables over to the tests.
REPORT = """
import json, warnings
# A few real tweets are not in English.
warnings.filterwarnings("ignore", "the model has almost no features")
print(json.dumps({
    "features": rows,
    "scores": scores.to_dict(),
    "weights": [weights, learned, dict(zip(vocabulary, library_weights.tolist()))],
    "intercepts": [intercept, learned_intercept, library_intercept],
    "errors": [first_errors, second_errors],
    "adds": adds.to_dict(),
    "gap": gap,
    "f1": [f1, result.per_class["OFF"].f1],
    "trade": trade.to_dict("list"),
    "cascades": [[cascade(text) for text in test["text"][:100]],
                 three_models.predict(test["text"][:100]).tolist()],
    "still_right": still_right,
    "n_let_through": len(let_through),
    "table": table.to_dict("index"),
    "f1_in_cascade": {label: marks.f1 for label, marks in in_cascade.per_class.items()},
    "level_c": [independent.macro_f1, in_cascade.macro_f1],
    "group_name_adds": model.decision_function(["gay"])[0] - model.decision_function([""])[0],
    "labels_with_am": train["a"][train["text"].str.contains(r"\\bam\\b")].tolist(),
    "n_train": len(train),
}))
"""


@pytest.fixture(scope="module")
def on_sample(tmp_path_factory):
    return execute(LESSON, tmp_path_factory.mktemp("lesson"), REPORT)


@pytest.fixture
def solutions(on_sample):
    """What each solution printed, by the exercise's number."""
    return {number: on_sample.shown[cell["id"]] for number, cell in solution_cells(LESSON).items()}


@pytest.fixture
def variables(on_sample):
    return on_sample.variables


@pytest.mark.parametrize(
    ("fresh", "is_same"),
    [
        ("OFF   32  F1 0.842\n", True),
        ("OFF 32 F1 0.843", True),
        ("OFF 32 F1 0.844", False),
        ("OFF 32 F1 -0.842", False),
        ("OFF 33 F1 0.842", False),
        ("NOT 32 F1 0.842", False),
        ("OFF 32 F1", False),
    ],
)
def test_outputs_may_differ_only_in_spacing_and_a_last_decimal(fresh, is_same):
    assert same_output("OFF 32 F1 0.842", fresh) == is_same


def test_the_saved_outputs_are_those_of_a_fresh_run(on_sample):
    for cell in saved_cells(LESSON):
        if cell["cell_type"] == "code":
            saved, fresh = text_shown(cell), on_sample.shown[cell["id"]]
            assert same_output(saved, fresh), f"{cell['id']} holds\n{saved}\nbut gives\n{fresh}"


def test_the_library_gives_the_numbers_that_were_worked_by_hand(variables):
    scores = variables["scores"]
    assert scores["library"] == pytest.approx(scores["by hand"], abs=0.002)
    for name in ("weights", "intercepts"):
        quoted, learned, library = variables[name]
        assert learned == pytest.approx(quoted, abs=0.002)
        assert library == pytest.approx(learned, abs=0.002)
    assert variables["adds"]["gap"] == pytest.approx(variables["adds"]["by hand"], abs=0.002)


def test_the_prose_on_the_four_sentences_is_true(variables):
    features = variables["features"][1]
    assert features == pytest.approx({"idiot": 0.902, "you": 0.431, "thanks": 0}, abs=0.0005)
    weights = variables["weights"][0]
    assert weights["idiot"] > weights["you"] > 0 > weights["thanks"]
    assert 0 < variables["scores"]["by hand"]["thanks for nothing you idiot"] < 0.1
    for before, after in zip(*variables["errors"], strict=True):
        assert abs(after) < abs(before)


def test_the_line_in_the_picture_is_the_one_that_an_svm_finds(variables):
    points = [[row["thanks"], row["idiot"]] for row in variables["features"]]
    # So large a C allows no point inside the margin, whose edges score -1 and +1.
    svm = SVC(kernel="linear", C=1000).fit(points, ["OFF", "OFF", "NOT", "NOT"])
    assert svm.coef_[0] * variables["gap"] == pytest.approx([-1, 1], abs=0.01)
    assert svm.intercept_[0] == pytest.approx(0, abs=0.01)


def test_the_prose_on_the_sample_is_true(variables):
    by_hand, library = variables["f1"]
    assert by_hand == pytest.approx(library)
    precision, recall = variables["trade"]["precision"], variables["trade"]["recall"]
    assert [precision[-1], recall[-1]] == pytest.approx([1, 0.36], abs=0.005)
    assert [precision[0], recall[0]] == pytest.approx([0.56, 1], abs=0.005)
    assert variables["labels_with_am"] == ["OFF", "OFF"]
    assert variables["group_name_adds"] == 0


def test_the_prose_on_the_cascade_is_true(variables):
    by_hand, library = variables["cascades"]
    assert by_hand == library
    targeted, passed_a, passed_b, passed_c = variables["still_right"]
    assert targeted > passed_a > passed_c
    assert (targeted - passed_b, variables["n_let_through"]) == (7, 4)
    independent, in_cascade = variables["level_c"]
    assert independent > in_cascade


def test_lost_posts_count_as_misses_and_those_let_through_as_false_alarms(variables):
    table = variables["table"]
    assert table["None"]["None"] == 54
    counts = {}
    for label, f1 in variables["f1_in_cascade"].items():
        right = table[label][label]
        in_column = sum(row[label] for row in table.values())
        in_row = sum(table[label].values())
        assert f1 == pytest.approx(2 * right / (in_column + in_row))
        counts[label] = (right, in_column, in_row)
    assert counts["IND"] == (7, 11, 14)


@pytest.mark.parametrize("exercise", solution_cells(LESSON))
def test_a_solution_states_the_numbers_that_its_code_prints(exercise, solutions):
    stated = RESULT.search(solution_cells(LESSON)[exercise]["source"])[1]
    assert same_numbers(stated, solutions[exercise]), f"{stated}\n{solutions[exercise]}"


def test_the_solutions_of_the_lesson_bear_out_their_words(solutions):
    assert solutions[1] == "idiot 0.000\nyou 0.431\nthanks 0.902\n"
    negated, plain = numbers(solutions[3])
    assert negated == plain > 0
    _, strict_precision, strict_recall, _, lax_precision, lax_recall = numbers(solutions[4])
    assert strict_precision > lax_precision
    assert strict_recall < lax_recall


def test_the_solutions_of_the_extras_bear_out_their_words(solutions):
    assert solutions[5] == "accuracy 0.95, macro-F1 0.49\n"
    assert re.findall(r"^\w+", solutions[6], re.MULTILINE) == ["IND", "GRP", "OTH"]
    assert numbers(solutions[6])[-1] == min(numbers(solutions[6]))
    assert solutions[7].count("OFF, most of all for 'am'") == 2
    of_words, of_characters = numbers(solutions[8])
    assert of_words == 0 < of_characters
    assert solutions[9] == "1 我们去公园散步\n4 我们 / 去 / 公园 / 散步\n"
    gain, low, high = numbers(solutions[10])
    assert low < 0 < gain < high


def test_every_exercise_has_a_hidden_solution():
    sources = [cell["source"] for cell in saved_cells(LESSON)]
    exercises = [place for place, source in enumerate(sources) if source.startswith("### Exercise")]
    hidden = [place for place, source in enumerate(sources) if SOLUTION.match(source)]
    assert len(exercises) == 10
    # Between the two stands an empty cell for the reader's own answer.
    assert hidden == [place + 2 for place in exercises]


def test_the_four_pictures_are_saved():
    outputs = [output for cell in saved_cells(LESSON) for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4


def test_it_runs_on_the_real_data(real_data, monkeypatch, tmp_path):
    monkeypatch.setenv("OFFLANG_DATA", str(real_data))
    variables = execute(LESSON, tmp_path, REPORT, use_sample=False).variables
    assert variables["n_train"] == 13_240
    assert variables["group_name_adds"] > 0


def test_it_uses_nothing_private():
    assert re.findall(r"[\w)\]]\._\w+|import _\w+", LESSON.read_text(encoding="utf-8")) == []


def test_it_quotes_no_post(real_data):
    lesson = LESSON.read_text(encoding="utf-8")
    for name, part, length in [("olid", "train", 30), ("olid", "test", 30), ("swsr", "train", 10)]:
        texts = load_dataset(name, part, data=real_data)["text"]
        starts = {text[:length] for text in texts if len(text) >= length}
        assert not starts & {lesson[place : place + length] for place in range(len(lesson))}
