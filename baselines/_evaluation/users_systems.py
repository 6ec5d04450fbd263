"""A user's own system, from files of predictions or saved models.

`score`, `compare` and `run --add` all read their systems here, so they cannot disagree.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Ints, Labels
from .._base.errors import counted, first_few
from .._base.notes import note
from .._data.aligning import Aligned
from .._data.gold import Gold
from .._data.prediction_files import read_predictions
from .._model.model_file import is_model
from .._taxonomy import NONE
from .._taxonomy.scored_rows import Column
from .cascades import Run, with_cascades
from .patterns import Match, as_whole_word, matches, without_machine_folders
from .saved_models import predict_with
from .systems import System


class _Answer(NamedTuple):
    """One column of labels, and the file that gave it."""

    match: Match
    aligned: Aligned


def find_files(gold: Gold, patterns: Sequence[str], task: str | None) -> list[Match]:
    """Return the patterns' files for the `task`, or else for every task that has gold labels."""
    wanted = [gold.taxonomy.names[level] for level in gold.levels(task)]
    found: dict[str, Match] = {}
    for pattern in patterns:
        for match in matches(pattern, gold.name, gold.taxonomy.names):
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
        for task_name in gold.taxonomy.names
        for answered, scoring in runs
        if answered == task_name
    ]
    predictions = {column: {run.name: run.codes for run in runs[column]} for column in in_order}
    return System(name, predictions, is_added=True, foreign_labels=foreign, leak=leak)


def scored_runs(gold: Gold, system: System, column: Column) -> dict[str, Labels]:
    """Return each run's labels by its name, with None in the rows that are not scored."""
    task_name, _ = column
    runs = system.scored_labels(gold.taxonomy.task(task_name), column, gold.is_scored(column))
    return dict(zip(system.predictions[column], runs, strict=True))


def _may_answer(gold: Gold, match: Match, wanted: list[str]) -> bool:
    """Tell whether a file that a `*` matched may be read for the `wanted` tasks.

    It may not if just one task is wanted, and the file is named for another that has the same
    labels. In every other case, the file's labels or headings will tell its task.
    """
    named = [task for task in gold.taxonomy if as_whole_word(task.name).search(match.run)]
    if not named or len(wanted) > 1:
        return True
    owner = max(named, key=lambda task: len(task.name))
    task = gold.taxonomy.task(wanted[0])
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
    return {task.name: sorted(given[task.name] - {*task.labels, None}) for task in gold.taxonomy}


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
        codes = _encode(labels, [*gold.taxonomy.task(task_name).labels, *foreign[task_name]])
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
