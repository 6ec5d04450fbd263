"""The names that a Hugging Face Parquet file gives to its numbered classes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from ..basics.errors import InputError, first_few
from ..basics.notes import note
from ..basics.spelling import clean, key
from ..hierarchy import NO, YES, Hierarchy, Task
from ..labels.cells import listed_label
from ..labels.harmless import certain_harmless, says_harmless
from ..labels.relabelling import Relabelling, parse_map
from .options import ReadOptions
from .table_file import TableFile
from .typed_formats import opened_parquet

# Each label column that has class names, with the names of its classes 0, 1, 2 and so on.
ClassNames: TypeAlias = Mapping[str, Sequence[str]]

# Hugging Face writes this for a row whose label is withheld.
_HIDDEN = "-1"


def read_class_names(file: TableFile, columns: Sequence[str]) -> ClassNames:
    """Return the class names of these label columns. Most files have none."""
    if not file.is_parquet:
        return {}
    with opened_parquet(file.name, file.open) as parquet:
        metadata = parquet.schema_arrow.metadata or {}
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}
    found = {column: _names_of_column(features, column) for column in columns}
    return {column: names for column, names in found.items() if names}


def _names_of_column(features: Any, column: str) -> list[str]:
    """Find the class names of a column, or of a dotted path, in Hugging Face's description."""
    feature = _field(features, column)
    if feature is None:
        feature = features
        # A number in a path is a place in a list, and all entries of a list are of one kind.
        for step in column.split("."):
            if not step.isdecimal():
                feature = _field(_entry_of_list(feature), step)
    feature = _entry_of_list(feature)
    is_class_label = _field(feature, "_type") == "ClassLabel"
    if not is_class_label or not isinstance(feature.get("names"), list):
        return []
    return [clean(str(name)) for name in feature["names"]]


def _field(description: Any, name: str) -> Any:
    """Look up a field of a JSON object in any letter case. Return None if it is missing."""
    if not isinstance(description, dict):
        return None
    return {key(field): content for field, content in description.items()}.get(key(name))


def _entry_of_list(feature: Any) -> Any:
    """If a Hugging Face feature describes a list, return the feature of its entries."""
    if isinstance(feature, list) and feature:
        return feature[0]
    if _field(feature, "_type") in ("Sequence", "List", "LargeList"):
        return feature.get("feature")
    return feature


def without_hidden_labels(options: ReadOptions, class_names: ClassNames) -> ReadOptions:
    """Read -1 as no label in the columns that have class names, unless --map says what it is."""
    if _HIDDEN in options.map:
        return options
    pairs = parse_map({column: {_HIDDEN: None} for column in class_names})
    return replace(options, map={**pairs, **options.map})


def refuse_if_hidden(name: str, cells: Mapping[str, Sequence[Any]], names: ClassNames) -> None:
    """Refuse a gold file whose labels are all -1, which is how Hugging Face withholds labels."""
    if all(column in names and set(cells[column]) == {_HIDDEN} for column in cells):
        raise InputError(
            f"{name}: every label is -1, which is how Hugging Face hides the labels of a test "
            "set. `offlang predict` labels such rows."
        )


def refuse_if_renumbered(file: TableFile, training_names: ClassNames) -> None:
    """Refuse a held-out file whose numbers stand for other classes than in training."""
    for column, names in read_class_names(file, list(training_names)).items():
        trained = training_names[column]
        if any(key(name) != key(other) for name, other in zip(names, trained, strict=False)):
            raise InputError(
                f"{file.name} numbers the classes of {column} as {first_few(names)}, but the "
                f"training file as {first_few(trained)}. Number them alike."
            )


def with_class_names(
    hierarchy: Hierarchy, class_names: ClassNames, options: ReadOptions
) -> Hierarchy:
    """Use the file's class names as the labels' meanings, and find the harmless label."""
    rules = options.relabelling
    names_of_label = {
        column: _names_by_label(column, names, rules) for column, names in class_names.items()
    }
    for column, names_of in names_of_label.items():
        pairs = [f"{label} is {' or '.join(names)}" for label, names in names_of.items()]
        note(f"{column}: by the file's class names, {first_few(pairs, 10)}")

    tasks = [_explained(task, names_of_label.get(task.source_column, {})) for task in hierarchy]
    first, names_of = tasks[0], names_of_label.get(tasks[0].source_column, {})
    if first.listed_in is not None and names_of:
        harmless = YES if any(map(says_harmless, names_of.get(listed_label(first), []))) else NO
    else:
        harmless = certain_harmless(hierarchy, names_of)
    return Hierarchy(replace(first, harmless=harmless), *tasks[1:])


def _names_by_label(column: str, names: Sequence[str], rules: Relabelling) -> dict[str, list[str]]:
    """Return the class names behind each label, once --map and --cut have renamed or merged."""
    name_of_number = {str(number): name for number, name in enumerate(names)}
    changes = rules.changes(column, name_of_number)
    names_of: dict[str, list[str]] = {}
    for number, name in name_of_number.items():
        label = changes.get(number, number)
        if label:
            names_of.setdefault(label, []).append(name)
    return names_of


def _explained(task: Task, names_of: Mapping[str, list[str]]) -> Task:
    """Add the class names to a task, as its labels' meanings.

    A yes/no task from --multi stands for one class, so that class's name becomes the task's
    question.
    """
    if not names_of:
        return task
    if task.listed_in is not None:
        return replace(task, question=" or ".join(names_of.get(listed_label(task), [])))
    meanings = {label: " or ".join(names_of[label]) for label in task.labels if label in names_of}
    return replace(task, meanings=meanings)
