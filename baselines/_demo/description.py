"""What the page says about a model, whatever is typed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._base.errors import counted
from .._data import SAMPLE_NOTICE
from .._data.datasets import DATASETS
from .._model import Model
from .._taxonomy import Task


def describe(name: str, model: Model) -> dict[str, Any]:
    """Return plain JSON. Labels become strings, and an analysis refers to them by position."""
    # Model files of release 0.1.0 hold no meanings, but name their dataset.
    dataset = DATASETS.get(model.about.get("dataset", ""))
    declared = {task.name: task for task in (dataset or model).taxonomy}
    summary = model.about.get("thresholds")
    return {
        "name": name,
        "dataset": model.about.get("dataset"),
        "language": model.language,
        "origin": _origin(model.about),
        "sample": bool(model.about.get("sample")),
        "probabilistic": model.weights.probabilistic,
        "harmless": model.harmless,
        "reads_words": any(block.vocabulary.unit == "word" for block in model.blocks),
        "has_lexicon": any(block.is_lexicon and block.width for block in model.blocks),
        "tasks": [
            _task(task, declared.get(task.name, task)) | {"parent": parent}
            for task, parent in zip(model.taxonomy, model.taxonomy.parents, strict=True)
        ],
        "thresholds": summary and summary | {"harmless": str(summary["harmless"])},
    }


def short_names(names: Sequence[str]) -> list[str]:
    """Leave out of paths the folders that do not tell them apart."""
    parts = [Path(name).parts if Path(name).exists() else (name,) for name in names]
    for depth in range(1, max(map(len, parts)) + 1):
        if len(set(short := ["/".join(own[-depth:]) for own in parts])) == len(names):
            return short
    return list(names)


def _task(task: Task, declared: Task) -> dict[str, Any]:
    labels = [{"name": str(own), "meaning": declared.meanings.get(own, "")} for own in task.labels]
    return {"name": task.name, "meaning": declared.question, "labels": labels}


def _origin(about: dict[str, Any]) -> str:
    if not {"recipe", "rows"} <= about.keys():
        return "The model file does not say what it was trained on."
    source = about.get("source", "its owner's data")
    if about.get("sample"):
        source = f"the {SAMPLE_NOTICE}"
    elif about.get("dataset"):
        source = f"the real {source} data"
    return f"Recipe {about['recipe']}, trained on {counted(about['rows'], 'row')} of {source}."
