"""Running a notebook with its solutions, and comparing what it shows with what was saved."""

import json
import re
from typing import NamedTuple

import pytest

SOLUTION = re.compile(r"<details>\s*<summary>Solution</summary>\s*```python\n(.*?)```", re.DOTALL)
RESULT = re.compile(r"^\*\*Result:\*\* (.*)", re.MULTILINE)
# The 1 of "F1" is not a number.
NUMBER = re.compile(r"(?<![\w.])([+-]?\d+(?:\.\d+)?)")


class Run(NamedTuple):
    """The text that each code cell and solution showed, by its cell's id, and the variables."""

    shown: dict
    variables: dict


def saved_cells(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def solution_cells(path):
    """Return the cell of each solution, by the exercise's number."""
    cells = [cell for cell in saved_cells(path) if SOLUTION.match(cell["source"])]
    return dict(enumerate(cells, start=1))


def execute(path, folder, last_cell, use_sample=True):
    """Run a notebook with each solution in its place. `last_cell` prints variables as JSON."""
    nbclient = pytest.importorskip("nbclient", reason="needs the dev extra's nbclient")
    from nbformat.v4 import new_code_cell, new_notebook

    cells = []
    for cell in saved_cells(path):
        solution = SOLUTION.match(cell["source"])
        if solution:
            cells.append(new_code_cell(solution[1], id=cell["id"]))
        elif cell["cell_type"] == "code":
            source = cell["source"].replace("use_sample = True", f"use_sample = {use_sample}")
            cells.append(new_code_cell(source, id=cell["id"]))
    report = new_code_cell(last_cell)
    notebook = new_notebook()
    notebook.cells = [*cells, report]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(folder))
        nbclient.execute(notebook, cwd=str(folder))

    outputs = [output for cell in notebook.cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = {cell.id: text_shown(cell) for cell in notebook.cells}
    return Run(shown, json.loads(shown[report.id]))


def text_shown(cell):
    """Join what a cell printed and the value that it ended with, leaving out pictures."""
    lines = []
    for output in cell["outputs"]:
        if output["output_type"] == "stream":
            lines += output["text"]
        elif output["output_type"] == "execute_result":
            lines += output["data"]["text/plain"]
    return "".join(lines)


def numbers(text):
    return [float(number) for number in NUMBER.findall(text)]


def roughly(number):
    """Turn a number as printed into what equals it: a decimal may be off in its last digit."""
    _, _, decimals = number.partition(".")
    if not decimals:
        return int(number)
    return pytest.approx(float(number), abs=1.5 * 10 ** -len(decimals))


def same_numbers(saved, fresh):
    return [roughly(number) for number in NUMBER.findall(saved)] == numbers(fresh)


def same_output(saved, fresh):
    """Say whether two texts differ in no more than spacing and the last digits of decimals."""
    same_words = NUMBER.sub("#", saved).split() == NUMBER.sub("#", fresh).split()
    return same_words and same_numbers(saved, fresh)
