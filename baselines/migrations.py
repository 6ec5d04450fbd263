"""Converting the model files, pickles and results of earlier releases to the current format.

A model is stored as a *document* (a dict of plain values) and some named arrays; see
docs/model-files.md. Pickles from releases up to 0.3.0 also refer to private classes that no longer
exist. Such objects are loaded as `SimpleNamespace`, and converted to a document and arrays.
"""

import sys
from collections.abc import Container
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

VERSION = 5
_OPTIONAL_IN_TASKS = {"question": "", "meanings": (), "harmless": None, "listed_in": None}
_OPTIONAL_IN_BLOCKS = {"length_power": 1.0, "is_bare": False, "titles": ()}

_FIRST_STEPS = [
    "decode-entities",
    "nfkc",
    "ascii-hashtag-words",
    "lower-case",
    "cut-stretched-letters",
]
_SECOND_STEPS = ["drop-invisible", "dotless-i", "keep-joined-words-and-emoji", "unspaced-scripts"]
# Before version 4, a number stood for a fixed list of the steps by which text is read.
STEPS_OF_REVISION = {1: _FIRST_STEPS, 2: _FIRST_STEPS + _SECOND_STEPS}

# The modules that old pickles name.
_OLD_MODULES = (
    "_classifier",
    "_features",
    "_features.blocks",
    "_features.ngrams",
    "_features.trie",
    "_learners",
    "_learners.weights",
    "_model",
    "_model.linear_model",
    "_taxonomy",
    "_taxonomy.tasks",
    "_text",
    "_text.group_names",
    "_text.rules",
)


def upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """Convert a model's document to the current format, and fill in every optional field."""
    version = document["version"]
    if version == 2 and "ignored" not in document:
        raise ValueError("it has format version 2 without its list of names")
    tasks = [_OPTIONAL_IN_TASKS | task for task in document["tasks"]]
    blocks = [_OPTIONAL_IN_BLOCKS | block for block in document["blocks"]]
    document = {"ignored": None} | document | {"tasks": tasks, "blocks": blocks}
    if version >= 4:
        return document
    if tasks and tasks[0]["harmless"] is None:
        tasks[0]["harmless"] = _harmless_of_first_release(document, tasks)
    steps = STEPS_OF_REVISION[document["text_rules"]["revision"] if version == 3 else 1]
    rules = {"steps": steps, "traditional": "", "simplified": ""}
    return document | {"text_rules": rules, "longest_text": None}


def _harmless_of_first_release(document: dict[str, Any], tasks: list[dict[str, Any]]) -> Any:
    """Find the harmless label of a 0.1.0 model: in its threshold summary, or else by inference."""
    # Imported here, since baselines/__init__.py loads this module and must start quickly.
    from .hierarchy import Hierarchy, Task
    from .labels.harmless import certain_harmless

    summary = document["about"].get("thresholds")
    if summary:
        return summary["harmless"]
    levels = (
        Task(task["name"], task["labels"], task["parent"], dict(task["allows"])) for task in tasks
    )
    return certain_harmless(Hierarchy(*levels))


def recipe_of_result(recipe: str, signature: str, systems: Container[str]) -> str:
    """Return today's name for a row of results.csv. Before 0.4.0, `best-nolex` was `best`."""
    renamed = f"{recipe}-nolex"
    return renamed if "lexicon:none" in signature and renamed in systems else recipe


def contents_of_pickled(model: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the document and the arrays of a pickled estimator's model."""
    if not isinstance(model, SimpleNamespace):
        return tuple(model)
    weights, ignored = model.weights, getattr(model, "ignored", None)
    arrays = {name: getattr(weights, name) for name in ("matrix", "intercepts", "offsets")}
    blocks = []
    for number, block in enumerate(model.blocks):
        blocks.append(vars(block) | vars(block.vocabulary))
        arrays |= {f"grams{number}": block.vocabulary.grams, f"table{number}": block.table}
    tasks = [
        vars(task)
        | {"allows": task.allows.items(), "meanings": vars(task).get("meanings", {}).items()}
        for task in model.taxonomy.tasks
    ]
    document = {
        "version": 3,
        "language": model.language,
        "probabilistic": weights.probabilistic,
        "tasks": tasks,
        "blocks": blocks,
        "about": model.about,
        "ignored": vars(ignored) if ignored else None,
        "text_rules": vars(model.text_rules) if hasattr(model, "text_rules") else {"revision": 1},
    }
    return document, arrays


def answer_for_old_modules() -> None:
    """Register stand-ins for removed modules, so that old pickles can still find their classes."""
    for name in _OLD_MODULES:
        module = ModuleType(f"baselines.{name}")
        vars(module)["__getattr__"] = _old_class
        sys.modules[module.__name__] = module


def _old_class(name: str) -> type:
    if name == "Classifier":
        return import_module("baselines").Classifier  # type: ignore[no-any-return]
    if name in (
        "Block",
        "GroupNames",
        "Model",
        "Task",
        "Taxonomy",
        "TextRules",
        "Trie",
        "Vocabulary",
        "Weights",
    ):
        return SimpleNamespace
    raise AttributeError(name)
