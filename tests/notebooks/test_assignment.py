"""The assignment runs with its solutions, and what it shows and says is true."""

from pathlib import Path

import pytest
from notebooks import RESULT, execute, numbers, same_output, saved_cells, solution_cells, text_shown

ASSIGNMENT = Path(__file__).parents[2] / "docs/assignment.ipynb"
REPORT = """
import json
print(json.dumps({
    "scores": [cross_validated(model) for model in (baseline, rebuilt)],
    "strongest": list(strongest.index),
    "on_training_posts": curve.train_scores.min(),
}))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return execute(ASSIGNMENT, tmp_path_factory.mktemp("assignment"), REPORT)


def test_what_it_shows_and_says_is_what_its_code_gives(run):
    for cell in saved_cells(ASSIGNMENT):
        if cell["cell_type"] == "code":
            assert same_output(text_shown(cell), run.shown[cell["id"]]), cell["id"]

    first, *others = solution_cells(ASSIGNMENT).values()
    assert all(f'"{word}"' in first["source"] for word in run.variables["strongest"])
    assert len(others) == 6
    for cell in others:
        stated, shown = numbers(RESULT.search(cell["source"])[1]), numbers(run.shown[cell["id"]])
        assert stated
        assert all(pytest.approx(number, abs=0.0015) in shown for number in stated), cell["id"]

    baseline, rebuilt = run.variables["scores"]
    assert rebuilt == pytest.approx(baseline)
    assert run.variables["on_training_posts"] > 0.95
