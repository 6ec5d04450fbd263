"""Reading a user's own system from files of predictions or saved models.

`score`, `compare` and `run --add` all read their systems here, so they cannot disagree. Each file
is one run, such as one seed. Files for different levels with the same run name, such as a-seed1.csv
and b-seed1.csv, are combined into a cascade.

A `Column` is a task and how it is scored, such as ("b", "independent") or ("b", "cascade").
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import keeping_warnings, note, note_under_table, warn
from ..basics.types import Labels, Mask
from ..benchmark.systems import Invalid, System, describe_invalid
from ..datasets.loader import warn_of_unused
from ..hierarchy import Column, Hierarchy
from ..model.model_file import is_model
from ..tables.dataset import Dataset
from ..tables.options import ReadOptions
from .files import read_predictions
from .patterns import (
    TASK,
    PatternMatch,
    is_pattern,
    matches,
    no_file_matches,
    possible_files,
    task_in_name,
    without_machine_folders,
)
from .saved_models import predict_with


class _RunLabels(NamedTuple):
    """One run's labels for one column, and the name that the user sees."""

    name: str
    labels: Labels


# {(task, scoring): {run key: labels}}. The files of one run have the same key at every level.
_Runs: TypeAlias = dict[Column, dict[str, _RunLabels]]


class Submission(NamedTuple):
    """Where to find a system's predictions.

    `path` is a file of predictions, a saved model or a pattern of file names. `column`, if given,
    is the heading of the file's column to read.
    """

    name: str
    path: str
    column: str | None = None

    @property
    def files(self) -> list[str]:
        """The paths of all the files that `path` may match."""
        return possible_files(self.path) if is_pattern(self.path) else [self.path]

    @property
    def is_model(self) -> bool:
        """Whether any of its files is a saved model, which needs the gold rows' texts."""
        return any(map(is_model, self.files))

    @property
    def answers_every_task(self) -> bool:
        """Whether it is meant for the whole hierarchy, as a model or a pattern with {task} is."""
        return self.is_model or TASK in self.path


def submissions(source: str, paths: Sequence[str], columns: Sequence[str]) -> list[Submission]:
    """Pair the files with the columns of --predicted. With no file, the columns are in gold."""
    paths = paths or [source]
    if not columns:
        return [Submission(path, path) for path in paths]
    if len(paths) == len(columns):
        pairs = list(zip(paths, columns, strict=True))
    else:
        # One file holds both columns, or two files have the same one.
        pairs = [(path, column) for path in paths for column in columns]
    is_told_by_column = len(paths) < len(columns)
    return [
        Submission(column if is_told_by_column or path == source else path, path, column)
        for path, column in pairs
    ]


def read_systems(
    data: Dataset, submitted: Sequence[Submission], task: str | None, given: ReadOptions
) -> list[System]:
    """Read the systems of `score` or `compare`. Warn of any `given` option that had no effect."""
    systems = []
    for name, path, column in submitted:
        files = _find_files(data, [path], task) if is_pattern(path) else [PatternMatch(path, path)]
        if not files:
            raise InputError(no_file_matches([path], data.hierarchy.names))
        chains = TASK in path and task is None
        systems.append(_read_system(data, name, files, task, column, chains=chains))
    reads_predictions = not all(submission.is_model for submission in submitted)
    if reads_predictions:
        note_folds(data)
    used_rules = [rule for system in systems for rule in system.used_rules]
    warn_of_unused(given, [data], used_rules, reads_predictions=reads_predictions)
    return systems


class AddedSystem(NamedTuple):
    """A row of `run --add`, the paths of its files, and the warnings that bear on its scores."""

    system: System
    paths: list[str]
    warnings: list[str]


def read_added(data: Dataset, name: str, patterns: Sequence[str]) -> AddedSystem | None:
    """Read one system of `run --add` for one source. Return None if no file matches the source."""
    files = _find_files(data, patterns, task=None)
    if not files:
        return None
    said: list[str] = []
    with keeping_warnings(said):
        system = _read_system(data, name, files, chains=True)
    predictions = dict(system.predictions)
    answered = {task for task, _ in predictions}
    for task in data.hierarchy:
        if task.name not in answered:
            note(f"{name} has no file for the task {task.name}, so its cells are empty")
        elif task.parent is None and (task.name, "independent") in predictions:
            # With no level above it, a task scores the same in a cascade.
            predictions[task.name, "cascade"] = predictions[task.name, "independent"]
    origin = ", ".join(without_machine_folders(patterns).values())
    system = replace(system, predictions=predictions, origin=origin)
    # A table does not show the names of files, so each warning must name its row.
    said = [
        line if line.startswith((f"{name} ", f"{name}:")) else f"{name}: {line}" for line in said
    ]
    return AddedSystem(system, [file.path for file in files], said)


def note_folds(data: Dataset) -> None:
    """Say that predictions for cross-validated rows must be made out of fold."""
    if data.is_cross_validated:
        note(
            f"{data.name}: if your system trains on these rows, its predictions must be out of "
            f"fold. `offlang folds {data.path or data.name} --split {data.split}`, with the same "
            "options and seed, prints the baselines' folds."
        )


def _find_files(data: Dataset, patterns: Sequence[str], task: str | None) -> list[PatternMatch]:
    """Return the files that the patterns match for the `task`, or by default for all tasks."""
    wanted = data.task_names(task)
    found: dict[str, PatternMatch] = {}
    for pattern in patterns:
        for match in matches(pattern, data.name, data.hierarchy.names):
            if match.task in wanted or (match.task is None and _may_answer(data, match, wanted)):
                found.setdefault(match.path, match)
    return list(found.values())


def _may_answer(data: Dataset, match: PatternMatch, wanted: list[str]) -> bool:
    """Return True if a file that a `*` matched may be read for the `wanted` tasks.

    A file is skipped only if a single task is wanted, and the file is named after a different task
    with the same labels. Otherwise the file's labels or headings will show its task.
    """
    named = [task for task in data.hierarchy if task_in_name(task.name).search(match.run)]
    if not named or len(wanted) > 1:
        return True
    owner = max(named, key=lambda task: len(task.name))
    task = data.hierarchy.task(wanted[0])
    if owner is task or set(owner.labels) != set(task.labels):
        return True
    note(f"leaving out {match.path}, which is named for the task {owner.name}")
    return False


def _read_system(
    data: Dataset,
    name: str,
    files: Sequence[PatternMatch],
    task: str | None = None,
    predicted: str | None = None,
    *,
    chains: bool,
) -> System:
    """Read and check a system's files.

    `task` and `predicted` are the values of --task and --predicted. With `chains`, a run that
    labels every row at every level also gets cascade predictions, made from its independent ones.
    """
    answers = {
        file: predict_with(data, file.path, file.task or task)
        if is_model(file.path)
        else read_predictions(data, file.path, file.task or task, predicted)
        for file in files
    }
    runs = _as_runs({file: found.labels for file, found in answers.items()})
    for (answered, scoring), by_key in runs.items():
        # A star may match more than was meant.
        if len(by_key) > 1 and (scoring == "independent" or (answered, "independent") not in runs):
            names = [run.name for run in by_key.values()]
            note(f"{name} has {counted(len(names), 'run')} of {answered}: {first_few(names, 10)}")
    if chains:
        runs = _with_cascades(data, name, _joined_if_one_run(files, runs))
    columns = sorted(runs, key=lambda column: data.hierarchy.names.index(column[0]))
    predictions = {column: dict(runs[column].values()) for column in columns}
    leak = next((found.leak for found in answers.values() if found.leak), None)
    used_rules = frozenset().union(*(found.used_rules for found in answers.values()))
    system = System(name, predictions, is_added=True, leak=leak, used_rules=used_rules)
    for sentence in describe_invalid(data, system):
        warn(sentence)
    return system


def _as_runs(answers: Mapping[PatternMatch, Mapping[Column, Labels]]) -> _Runs:
    """Group the files' labels by (task, scoring), and then by run.

    A run's key is the text that `*` matched, without the task's name. So a-seed1.csv and
    b-seed1.csv get the same key, whether the pattern is "{task}-*.csv" or "*.csv".
    """
    keys = {
        (file, column): file.run
        if file.task
        else task_in_name(column[0]).sub("", file.run, count=1)
        for file in answers
        for column in answers[file]
    }
    uses = Counter((column, key) for (_, column), key in keys.items())
    repeated = {key for (_, key), count in uses.items() if count > 1}
    paths = without_machine_folders([file.path for file in answers])
    runs: _Runs = defaultdict(dict)
    for (file, column), key in keys.items():
        labels, path = answers[file][column], paths[file.path]
        if key in repeated:
            # Several patterns gave this name, so the pattern, or else the path, tells runs apart.
            by_pattern = f"{file.pattern} {file.run}"
            runs[column][path if by_pattern in runs[column] else by_pattern] = _RunLabels(
                path, labels
            )
        else:
            runs[column][key] = _RunLabels(file.run or path, labels)
    return dict(runs)


def _joined_if_one_run(files: Sequence[PatternMatch], runs: _Runs) -> _Runs:
    """Treat the files as one run, if a single pattern found exactly one file for each task.

    Files such as a-seed0.csv and b-seed1.csv stay apart, since their numbers name different runs.
    """
    if len({file.pattern for file in files}) > 1 or any(len(found) > 1 for found in runs.values()):
        return runs
    keys = {key for by_key in runs.values() for key in by_key}
    if len({re.sub(r"\d+", "", key) for key in keys}) < len(keys):
        return runs
    return {column: {"": run} for column, by_key in runs.items() for run in by_key.values()}


def _with_cascades(data: Dataset, name: str, runs: _Runs) -> _Runs:
    """Return `runs`, with cascade predictions added for each child task that lacks them.

    They are derived from the same run's predictions for that task and the tasks above it.
    """
    needs = "a label for every row that the level above lets through, in runs of the same name"
    completed = dict(runs)
    for level, task in enumerate(data.hierarchy):
        independent = runs.get((task.name, "independent"))
        if task.parent is None or not independent or (task.name, "cascade") in runs:
            continue
        is_needed = data.is_scored((task.name, "cascade"))
        chained = {}
        for key, run in independent.items():
            labels = _cascade(data.hierarchy, level, key, runs, is_needed)
            if labels is not None:
                chained[key] = _RunLabels(run.name, labels)
        if not chained:
            note(f"{name} has no cascade score for {task.name}: that needs {needs}")
            continue
        completed[task.name, "cascade"] = chained
        above = runs.get((task.parent, "independent")) or runs[task.parent, "cascade"]
        offered = [*above.items(), *independent.items()]
        unpaired = dict.fromkeys(run.name for key, run in offered if key not in chained)
        if unpaired:
            note_under_table(
                f"{name}: the cascade of {task.name} leaves out the unpaired runs "
                f"{first_few(unpaired)}, since it needs {needs}"
            )
    return completed


def _cascade(
    hierarchy: Hierarchy, level: int, key: str, runs: _Runs, is_needed: Mask
) -> Labels | None:
    """Return one run's cascade down to a level, or None if it lacks a level or a needed row."""
    name, parent = hierarchy.names[level], hierarchy.parents[level]
    stated = runs.get((name, "cascade"), {}).get(key)
    if stated is not None and parent is not None:
        return stated.labels
    run = runs.get((name, "independent"), {}).get(key)
    if run is None:
        return None
    is_missing = pd.isna(run.labels) & is_needed
    if parent is None:
        return None if is_missing.any() else run.labels
    above = _cascade(hierarchy, parent, key, runs, is_needed)
    # A row that was stopped above needs no answer here.
    leading_here = hierarchy.tasks[level].allows.keys()
    if above is None or not leading_here.isdisjoint(above[is_missing]):
        return None
    return _pass_down(hierarchy, level, parent, above, run.labels)


def _pass_down(hierarchy: Hierarchy, level: int, parent: int, above: Labels, own: Labels) -> Labels:
    """Return a level's cascade answers.

    `above` holds the parent's cascade answers, and `own` this level's independent answers. An
    answer is kept if the parent label allows it. If not, it is replaced with the only allowed
    label, or with None if there is not exactly one.
    """
    labels, parent_labels = hierarchy.tasks[level].labels, hierarchy.tasks[parent].labels
    allowed_under = {
        parent_label: list(compress(labels, allowed))
        for parent_label, allowed in zip(parent_labels, hierarchy.allowed[level], strict=False)
    }
    passed = np.full(len(above), None)
    for row, (parent_label, label) in enumerate(zip(above, own, strict=True)):
        choices = allowed_under.get(parent_label, [])
        if label in choices:
            passed[row] = label
        elif len(choices) == 1:
            passed[row] = choices[0]
        elif parent_label is Invalid.ANSWER or (choices and label is Invalid.ANSWER):
            passed[row] = Invalid.ANSWER
    return passed
