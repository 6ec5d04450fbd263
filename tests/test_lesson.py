"""The lesson runs on the public API, solutions included, and what its prose says is true."""

import json
import re
from pathlib import Path

import pytest

from baselines import load_dataset

LESSON = Path(__file__).parents[1] / "docs/lesson.ipynb"
SOLUTION = re.compile(r"<details>\s*<summary>Solution</summary>\s*```python\n(.*?)```", re.DOTALL)

# A last cell, which hands the lesson's variables over to the tests.
REPORT = """
import json
print(json.dumps({
    "features": rows,
    "scores": scores.to_dict(),
    "weights": [weights, library_weights],
    "intercepts": [intercept, library_intercept],
    "adds": [by_hand["adds"].to_dict(), library_adds],
    "margins": svm.decision_function(points).tolist(),
    "f1": [f1, result.per_class["OFF"].f1],
    "trade": trade.to_dict("list"),
    "cascades": [[cascade(text) for text in test["text"][:100]],
                 three_models.predict(test["text"][:100]).tolist()],
    "still_right": [int(count) for count in still_right],
    "level_c": [independent, in_cascade],
    "n_train": len(train),
}))
"""


def saved_cells():
    cells = json.loads(LESSON.read_text(encoding="utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def execute(folder, use_sample):
    """Run the lesson with each solution in its place. Return what they print, and the variables."""
    nbclient = pytest.importorskip("nbclient", reason="needs the dev extra's nbclient")
    from nbformat.v4 import new_code_cell, new_notebook

    cells, solutions = [], []
    for cell in saved_cells():
        solution = SOLUTION.match(cell["source"])
        if solution:
            solutions.append(new_code_cell(solution[1]))
            cells.append(solutions[-1])
        elif cell["cell_type"] == "code":
            source = cell["source"].replace("use_sample = True", f"use_sample = {use_sample}")
            cells.append(new_code_cell(source))
    notebook = new_notebook()
    notebook.cells = [*cells, new_code_cell(REPORT)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        nbclient.execute(notebook, cwd=str(folder))

    assert [printed(cell, "stderr") for cell in notebook.cells if printed(cell, "stderr")] == []
    return [printed(cell) for cell in solutions], json.loads(printed(notebook.cells[-1]))


def printed(cell, stream="stdout"):
    return "".join(output.text for output in cell.outputs if output.get("name") == stream)


def numbers(text):
    return [float(number) for number in re.findall(r"[+-]?\d+\.\d+", text)]


@pytest.fixture(scope="module")
def on_sample(tmp_path_factory):
    return execute(tmp_path_factory.mktemp("lesson"), use_sample=True)


@pytest.fixture
def solutions(on_sample):
    """What each solution printed, by the exercise's number."""
    return dict(enumerate(on_sample[0], start=1))


@pytest.fixture
def variables(on_sample):
    return on_sample[1]


def test_the_library_gives_the_numbers_that_were_worked_by_hand(variables):
    scores = variables["scores"]
    assert scores["library"] == pytest.approx(scores["by hand"], abs=0.002)
    for name in ("weights", "intercepts"):
        by_hand, library = variables[name]
        assert library == pytest.approx(by_hand, abs=0.002)
    by_hand, library = variables["adds"]
    assert library == pytest.approx(by_hand | {"for": 0, "nothing": 0}, abs=0.002)


def test_the_prose_on_the_four_sentences_is_true(variables):
    features = variables["features"][1]
    assert features == pytest.approx({"idiot": 0.90, "you": 0.43, "thanks": 0}, abs=0.005)
    weights = variables["weights"][0]
    assert weights["idiot"] > weights["you"] > 0 > weights["thanks"]
    assert 0 < variables["scores"]["by hand"]["thanks for nothing you idiot"] < 0.1
    on_margin = [abs(score) == pytest.approx(1, abs=0.01) for score in variables["margins"]]
    assert on_margin == [True, False, True, False]


def test_the_prose_on_the_sample_is_true(variables):
    by_hand, library = variables["f1"]
    assert by_hand == pytest.approx(library)
    precision, recall = variables["trade"]["precision"], variables["trade"]["recall"]
    assert precision[0] < 0.7 < 0.9 < precision[-1]
    assert recall[0] > 0.9 > 0.6 > recall[-1]

    by_hand, library = variables["cascades"]
    assert by_hand == library
    assert variables["still_right"][0] > variables["still_right"][1] > variables["still_right"][3]
    independent, in_cascade = variables["level_c"]
    assert independent > in_cascade


def test_the_solutions_of_the_lesson_print_what_they_claim(solutions, variables):
    assert solutions[1] == "{'idiot': 0.0, 'you': 0.43, 'thanks': 0.9}\n"
    negated, plain = numbers(solutions[2])
    assert negated == plain > 0
    assert solutions[3] == "accuracy 0.95, macro-F1 0.49\n"
    _, strict_precision, strict_recall, _, lax_precision, lax_recall = numbers(solutions[4])
    assert strict_precision > lax_precision
    assert strict_recall < lax_recall
    with_target, _, reach_c, _ = variables["still_right"]
    assert solutions[5].startswith(f"{reach_c} of {with_target},")


def test_the_solutions_after_the_lesson_print_what_they_claim(solutions):
    of_words, of_characters = numbers(solutions[6])
    assert of_words == 0 < of_characters
    assert solutions[7] == "['我们去公园散步']\n['我们', '去', '公园', '散步']\n"
    gain, low, high = numbers(solutions[8])
    assert low < gain < high
    assert solutions[9].splitlines()[-1].startswith("OTH")
    assert numbers(solutions[9])[-1] == min(numbers(solutions[9]))
    assert solutions[10].count("OFF, most of all for 'am'") == 2


def test_every_exercise_has_a_hidden_solution():
    sources = [cell["source"] for cell in saved_cells()]
    exercises = [place for place, source in enumerate(sources) if source.startswith("### Exercise")]
    hidden = [place for place, source in enumerate(sources) if SOLUTION.match(source)]
    assert len(exercises) == 10
    # Between the two stands an empty cell for the reader's own answer.
    assert hidden == [place + 2 for place in exercises]


def test_the_four_pictures_are_saved():
    outputs = [output for cell in saved_cells() for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 4


def test_it_runs_on_the_real_data(real_data, monkeypatch, tmp_path):
    monkeypatch.setenv("OFFLANG_DATA", str(real_data))
    _, variables = execute(tmp_path, use_sample=False)
    assert variables["n_train"] == 13_240


def test_it_uses_nothing_private():
    assert re.findall(r"[\w)\]]\._\w+|import _\w+", LESSON.read_text(encoding="utf-8")) == []


def test_it_quotes_no_post(real_data):
    lesson = LESSON.read_text(encoding="utf-8")
    for name, part, length in [("olid", "train", 30), ("olid", "test", 30), ("swsr", "train", 10)]:
        texts = load_dataset(name, part, data=real_data)["text"]
        starts = {text[:length] for text in texts if len(text) >= length}
        assert not starts & {lesson[place : place + length] for place in range(len(lesson))}
