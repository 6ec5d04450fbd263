"""A user's own system, from files of predictions or saved models.

`score`, `compare` and `run --add` all read their systems here, so they cannot disagree.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import keeping_warnings, note, note_under_table
from ..basics.types import Ints, Labels, Mask
from ..datasets.loader import Loader
from ..hierarchy import NONE, Column, Hierarchy
from ..model.model_file import is_model
from ..tables.columns import MissingColumnError
from .gold import Gold, slicing_columns
from .patterns import (
    TASK,
    Match,
    as_whole_word,
    is_pattern,
    matches,
    no_file_matches,
    possible_files,
    without_machine_folders,
)
from .predictions import Aligned, read_predictions
from .saved_models import predict_with
from .systems import System


class Run(NamedTuple):
    """One run's label codes for one column. The runs of one `key` belong together across levels."""

    name: str
    key: str
    codes: Ints


def with_cascades(
    gold: Gold, system_name: str, runs: Mapping[Column, list[Run]]
) -> dict[Column, list[Run]]:
    """Add a cascade to each lower task that has none, from those of its runs that allow one."""
    completed = dict(runs)
    for level, task in enumerate(gold.hierarchy):
        independent = runs.get((task.name, "independent"))
        if task.parent is None or not independent or (task.name, "cascade") in runs:
            continue
        is_needed = gold.is_scored((task.name, "cascade"))
        chained = []
        for run in independent:
            codes = _cascade(gold.hierarchy, level, run.key, runs, is_needed)
            if codes is not None:
                chained.append(run._replace(codes=codes))
        above = runs.get((task.parent, "independent")) or runs.get((task.parent, "cascade"), [])
        _note_left_out(system_name, task.name, chained, [*above, *independent])
        if chained:
            completed[task.name, "cascade"] = chained
    return completed


def _cascade(
    hierarchy: Hierarchy, level: int, key: str, runs: Mapping[Column, list[Run]], is_needed: Mask
) -> Ints | None:
    """Return one run's cascade down to a level, or None if it lacks a level or a needed row."""
    name, parent = hierarchy.names[level], hierarchy.parents[level]
    stated = _codes_of(key, runs.get((name, "cascade"), []))
    if stated is not None and parent is not None:
        return stated
    codes = _codes_of(key, runs.get((name, "independent"), []))
    if codes is None or (codes[is_needed] == NONE).any():
        return None
    if parent is None:
        return codes
    parent_codes = _cascade(hierarchy, parent, key, runs, is_needed)
    return None if parent_codes is None else _pass_down(hierarchy, level, parent_codes, codes)


def _codes_of(key: str, runs: Sequence[Run]) -> Ints | None:
    return next((run.codes for run in runs if run.key == key), None)


def _pass_down(hierarchy: Hierarchy, level: int, parent_codes: Ints, codes: Ints) -> Ints:
    """Keep the answers that the parent's answer allows.

    Any other becomes the parent's only choice, if it leaves just one, and otherwise no answer.
    """
    # A row for each label of the parent, and a column for each of this task's. The code NONE, which
    # is -1, picks a last row that allows nothing.
    allowed = hierarchy.allowed[level]
    n_parent_labels, n_labels = len(allowed) - 1, allowed.shape[1]
    # A label that gold lacks allows nothing below it, and nothing allows it.
    choices = allowed[np.where(parent_codes < n_parent_labels, parent_codes, NONE)]
    is_answer = np.arange(n_labels) == codes[:, None]
    is_allowed = (choices & is_answer).any(axis=1)
    only_choice = np.where(choices.sum(axis=1) == 1, choices.argmax(axis=1), NONE)
    return np.where(is_allowed, codes, only_choice)


def _note_left_out(system_name: str, task: str, chained: list[Run], offered: list[Run]) -> None:
    """Say which of the runs of a task, and of the level above it, are in no cascade."""
    needs = "a label for every row, at this level and those above, in runs of the same name"
    chained_keys = {run.key for run in chained}
    unpaired = list(dict.fromkeys(run.name for run in offered if run.key not in chained_keys))
    if not chained:
        note(f"{system_name} has no cascade score for {task}: that needs {needs}")
    elif unpaired:
        note_under_table(
            f"{system_name}: the cascade of {task} leaves out the unpaired runs "
            f"{first_few(unpaired)}, since it needs {needs}"
        )


class _Answer(NamedTuple):
    """One column of labels, and the file that gave it."""

    match: Match
    aligned: Aligned


def find_files(gold: Gold, patterns: Sequence[str], task: str | None) -> list[Match]:
    """Return the patterns' files for the `task`, or else for every task that has gold labels."""
    wanted = [gold.hierarchy.names[level] for level in gold.levels(task)]
    found: dict[str, Match] = {}
    for pattern in patterns:
        for match in matches(pattern, gold.name, gold.hierarchy.names):
            if match.task in wanted or (match.task is None and _may_answer(gold, match, wanted)):
                found.setdefault(match.path, match)
    return list(found.values())


def read_system(
    gold: Gold,
    name: str,
    files: Sequence[Match],
    task: str | None = None,
    predicted: str | None = None,
    *,
    chains: bool = False,
) -> System:
    """Read and check a system's files, each of which is one run of the tasks that it answers.

    `task` and `predicted` are the options of those names. With `chains`, runs that label every
    row at every level are also passed down the hierarchy, which gives their cascade.
    """
    answers, leak = [], None
    for file in files:
        if is_model(file.path):
            columns, leak_of_file = predict_with(gold, file.path, file.task or task)
            leak = leak or leak_of_file
        else:
            columns = read_predictions(gold, file.path, file.task or task, predicted)
        answers += [_Answer(file, aligned) for aligned in columns]
    foreign = _foreign_labels(gold, answers)
    runs = _runs(gold, answers, foreign)
    _note_runs(name, runs)
    if chains:
        runs = with_cascades(gold, name, _joined_if_one_run(files, runs))
    in_order = [
        (answered, scoring)
        for task_name in gold.hierarchy.names
        for answered, scoring in runs
        if answered == task_name
    ]
    predictions = {column: {run.name: run.codes for run in runs[column]} for column in in_order}
    return System(name, predictions, is_added=True, foreign_labels=foreign, leak=leak)


def scored_runs(gold: Gold, system: System, column: Column) -> dict[str, Labels]:
    """Return each run's labels by its name, with None in the rows that are not scored."""
    task_name, _ = column
    runs = system.scored_labels(gold.hierarchy.task(task_name), column, gold.is_scored(column))
    return dict(zip(system.predictions[column], runs, strict=True))


def _may_answer(gold: Gold, match: Match, wanted: list[str]) -> bool:
    """Tell whether a file that a `*` matched may be read for the `wanted` tasks.

    It may not if just one task is wanted, and the file is named for another that has the same
    labels. In every other case, the file's labels or headings will tell its task.
    """
    named = [task for task in gold.hierarchy if as_whole_word(task.name).search(match.run)]
    if not named or len(wanted) > 1:
        return True
    owner = max(named, key=lambda task: len(task.name))
    task = gold.hierarchy.task(wanted[0])
    if owner is task or set(owner.labels) != set(task.labels):
        return True
    note(f"leaving out {match.path}, which is named for the task {owner.name}")
    return False


def _foreign_labels(gold: Gold, answers: list[_Answer]) -> dict[str, list[str]]:
    """Return, for each task, the labels that the system gave and gold does not have."""
    given: defaultdict[str, set[str]] = defaultdict(set)
    for answer in answers:
        task_name, _ = answer.aligned.column
        given[task_name].update(answer.aligned.labels)
    return {task.name: sorted(given[task.name] - {*task.labels, None}) for task in gold.hierarchy}


def _runs(
    gold: Gold, answers: list[_Answer], foreign: dict[str, list[str]]
) -> dict[Column, list[Run]]:
    """Gather the answers by column, each with the name of its run."""
    uses = Counter((answer.aligned.column, _run_key(answer)) for answer in answers)
    repeated_keys = {run_key for (_, run_key), count in uses.items() if count > 1}
    paths = without_machine_folders([answer.match.path for answer in answers])
    runs: defaultdict[Column, list[Run]] = defaultdict(list)
    for answer in answers:
        match, (column, labels) = answer
        name, run_key = match.run or paths[match.path], _run_key(answer)
        if run_key in repeated_keys:
            # Several patterns gave this name, so the pattern has to tell their runs apart.
            name, run_key = paths[match.path], f"{match.pattern} {match.run}"
        task_name, _ = column
        codes = _encode(labels, [*gold.hierarchy.task(task_name).labels, *foreign[task_name]])
        runs[column].append(Run(name, run_key, codes))
    return dict(runs)


def _run_key(answer: _Answer) -> str:
    """Return what the files of one run have in common at every level.

    Under the pattern "{task}-*.csv", a-seed1.csv has the key "seed1". Under "*.csv" the `*` also
    covers the task's name, which is taken out: a-seed1.csv and b-seed1.csv both have "-seed1".
    The name may also follow "task" or "level" directly, as in taskA-seed1.csv.
    """
    match, (task_name, _) = answer.match, answer.aligned.column
    if match.task is not None:
        return match.run
    in_name = as_whole_word(task_name)
    if not in_name.search(match.run):
        in_name = re.compile(f"(task|level){re.escape(task_name)}", re.IGNORECASE)
    return in_name.sub("", match.run, count=1)


def _joined_if_one_run(
    files: Sequence[Match], runs: dict[Column, list[Run]]
) -> dict[Column, list[Run]]:
    """Treat the files as one run if a single pattern found just one for each task.

    Files such as a-seed0.csv and b-seed1.csv stay apart, since their numbers name different runs.
    """
    patterns = {file.pattern for file in files}
    if len(patterns) > 1 or any(len(column_runs) > 1 for column_runs in runs.values()):
        return runs
    keys = {run.key for (run,) in runs.values()}
    keys_without_numbers = {re.sub(r"\d+", "", key) for key in keys}
    if len(keys_without_numbers) < len(keys):
        return runs
    return {column: [run._replace(key="")] for column, (run,) in runs.items()}


def _encode(labels: Labels, known: Sequence[str]) -> Ints:
    code_of = {label: code for code, label in enumerate(known)}
    return np.array([code_of.get(label, NONE) for label in labels])


def _note_runs(name: str, runs: dict[Column, list[Run]]) -> None:
    """Say which files were taken as runs, since a star may match more than was meant."""
    for (task, scoring), column_runs in runs.items():
        names = [run.name for run in column_runs]
        is_said_already = scoring == "cascade" and (task, "independent") in runs
        if len(names) > 1 and not is_said_already:
            note(f"{name} has {counted(len(names), 'run')} of {task}: {first_few(names, 10)}")


class Submission(NamedTuple):
    """Where a system's answers are: a file, a model or a pattern, and perhaps a column of it."""

    name: str
    path: str
    column: str | None = None

    @property
    def files(self) -> list[str]:
        """Every file that it may stand for."""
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
    """Pair the files with the columns of --predicted. A column with no file is in gold's own."""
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


def read_gold(
    loader: Loader,
    source: str,
    submitted: Sequence[Submission],
    task: str | None,
    split: str | None,
    *,
    trains_best: bool = False,
) -> Gold:
    """Read the gold labels, with their texts if a model is to label them or to train on them."""
    if is_model(source):
        raise InputError(f"{source} is a model file; the gold labels come first, then the model")
    needs_text = trains_best or any(submission.is_model for submission in submitted)
    try:
        gold = Gold.read(loader, source, task, split, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column != "text" or not trains_best:
            raise
        raise InputError(
            f"{error} Training `best` needs texts; without any, give a second file of "
            "predictions to compare with."
        ) from None
    # A column of --by that cannot serve is refused now, before any system is read or trained.
    slicing_columns(gold)
    return gold


def read_systems(gold: Gold, submitted: Sequence[Submission], task: str | None) -> list[System]:
    """Read each submission as a system, exactly as `run --add` would."""
    systems = [
        read_system(
            gold,
            submission.name,
            _files(gold, submission.path, task),
            task,
            submission.column,
            chains=TASK in submission.path and task is None,
        )
        for submission in submitted
    ]
    if not all(submission.is_model for submission in submitted):
        gold.note_folds()
    return systems


def _files(gold: Gold, path: str, task: str | None) -> list[Match]:
    if not is_pattern(path):
        return [Match(path, path)]
    files = find_files(gold, [path], task)
    if not files:
        raise InputError(no_file_matches([path], gold.hierarchy.names))
    return files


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
    for task in gold.hierarchy:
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
    tasks = [task for gold in golds for task in gold.hierarchy.names]
    return f"--add {name}: {no_file_matches(patterns, tasks)}"
