"""What the page says about a model, whatever is typed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._base.errors import counted
from .._data import SAMPLE_NOTICE
from .._data.datasets import DATASETS
from .._model import Model


def describe(name: str, model: Model) -> dict[str, Any]:
    """Return a model's origin, levels, labels and held-out scores, as plain JSON.

    Labels become strings, and an analysis refers to them by position.
    """
    return {
        "name": name,
        "dataset": model.about.get("dataset"),
        "language": model.language,
        "origin": _origin(model.about),
        "sample": bool(model.about.get("sample")),
        "probabilistic": model.weights.probabilistic,
        "harmless": model.harmless,
        "reads_words": any(block.vocabulary.unit == "word" for block in model.blocks),
        "has_lexicon": any(block.is_lexicon and block.width > 0 for block in model.blocks),
        "tasks": _tasks(model),
        "thresholds": _held_out_scores(model),
    }


def short_names(names: Sequence[str]) -> list[str]:
    """Shorten the names that are paths, keeping only as many folders as tell them apart."""
    paths = [Path(name).parts if Path(name).exists() else (name,) for name in names]
    deepest = max(len(parts) for parts in paths)
    for depth in range(1, deepest + 1):
        shortened = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(shortened)) == len(names):
            return shortened
    return list(names)


def _tasks(model: Model) -> list[dict[str, Any]]:
    """Describe each level: its name, its question, its labels and the position of its parent."""
    # Model files of release 0.1.0 hold no meanings, but name the dataset that declares them.
    dataset = DATASETS.get(model.about.get("dataset", ""))
    declared_tasks = {task.name: task for task in dataset.taxonomy} if dataset else {}

    tasks = []
    for task, parent in zip(model.taxonomy, model.taxonomy.parents, strict=True):
        declared = declared_tasks.get(task.name, task)
        labels = [
            {"name": str(label), "meaning": declared.meanings.get(label, "")}
            for label in task.labels
        ]
        tasks.append(
            {"name": task.name, "meaning": declared.question, "labels": labels, "parent": parent}
        )
    return tasks


def _held_out_scores(model: Model) -> dict[str, Any] | None:
    """Return what each threshold gave on held-out rows, if the model stores that."""
    summary = model.about.get("thresholds")
    if not summary:
        return None
    return {**summary, "harmless": str(summary["harmless"])}


def _origin(about: dict[str, Any]) -> str:
    """Say in a sentence which recipe made a model, and from what."""
    if "recipe" not in about or "rows" not in about:
        return "The model file does not say what it was trained on."
    source = about.get("source", "its owner's data")
    if about.get("sample"):
        source = f"the {SAMPLE_NOTICE}"
    elif about.get("dataset"):
        source = f"the real {source} data"
    return f"Recipe {about['recipe']}, trained on {counted(about['rows'], 'row')} of {source}."
