"""The rows that `run --add` puts into the table beside the recipes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .._base.errors import InputError
from .._base.notes import keeping_warnings, note
from .._data.gold import Gold
from .patterns import no_file_matches, without_machine_folders
from .systems import System
from .users_systems import find_files, read_system


def read_added_systems(
    golds: Sequence[Gold], add: Mapping[str, Sequence[str]], warnings: Sequence[list[str]]
) -> tuple[list[list[System]], list[str]]:
    """Return the added systems of each source, and the paths of all their files.

    What is said about them is added to each source's list of `warnings`.
    """
    added: list[list[System]] = [[] for _ in golds]
    all_paths: list[str] = []
    for name, patterns in add.items():
        found = []
        for gold, messages in zip(golds, warnings, strict=True):
            about_system: list[str] = []
            with keeping_warnings(about_system):
                found.append(_read_added(gold, name, patterns))
            messages += [_naming_the_row(name, message) for message in about_system]
        if not any(paths for _, paths in found):
            raise InputError(_nothing_matches(name, patterns, golds))
        for systems, (system, paths) in zip(added, found, strict=True):
            if paths:
                systems.append(system)
                all_paths += paths
    for gold, systems in zip(golds, added, strict=True):
        if systems:
            gold.note_folds()
    return added, all_paths


def _read_added(gold: Gold, name: str, patterns: Sequence[str]) -> tuple[System, list[str]]:
    """Read one row of `run --add` for one source. Return it, and the paths of its files."""
    files = find_files(gold, patterns, task=None)
    system = read_system(gold, name, files, chains=True)
    predictions = dict(system.predictions)
    answered = {task for task, _ in predictions}
    for task in gold.taxonomy:
        if task.name not in answered and files:
            note(f"{name} has no file for the task {task.name}, so its cells are empty")
        elif task.parent is None and (task.name, "independent") in predictions:
            # With no level above it, a task scores the same in a cascade.
            predictions[task.name, "cascade"] = predictions[task.name, "independent"]
    system = replace(
        system,
        predictions=predictions,
        origin=", ".join(without_machine_folders(patterns).values()),
    )
    return system, [file.path for file in files]


def _naming_the_row(name: str, message: str) -> str:
    """Say which row a warning is about, since a table does not show the names of files."""
    return message if message.startswith((f"{name} ", f"{name}:")) else f"{name}: {message}"


def _nothing_matches(name: str, patterns: Sequence[str], golds: Sequence[Gold]) -> str:
    tasks = [task for gold in golds for task in gold.taxonomy.names]
    return f"--add {name}: {no_file_matches(patterns, tasks)}"
