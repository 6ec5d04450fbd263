"""Which tasks a predictions file answers, and in which of its columns.

Tasks are passed around as their *levels*: their positions in the hierarchy.
"""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from .._base.errors import InputError, first_few
from .._base.spelling import key
from .aligning import Aligned, Aligner
from .gold import Gold
from .tables.label_files import LABEL_NAMES, PREDICTED_NAMES, Answers, LabelFile


def read_predictions(
    gold: Gold, path: str, task: str | None, column: str | None = None
) -> list[Aligned]:
    """Read a file for the `task`, or else for every task that it has labels for.

    `column` is the value of --predicted.
    """
    file = _open(gold, path, column)
    aligner = Aligner(gold, file, is_gold_file=_is_one_of(path, gold.paths))
    aligned = []
    for levels in _by_answering_column(
        gold, file, _answered_levels(gold, file, task, column), column
    ):
        answers = _answers(gold, file, levels[0], column)
        lined_up = aligner.align(answers, levels)
        if column is None:
            _refuse_another_task(gold, answers, levels[0])
            _refuse_copy_of_gold(aligner, answers, levels, lined_up)
        aligned += lined_up
    return aligned


def _open(gold: Gold, path: str, column: str | None) -> LabelFile:
    """Read the file with those of gold's options that fit it."""
    reading = gold.reading
    file = reading.file(path, columns=())
    names = [name for name in (column, *reading.labels, *gold.taxonomy.names) if name]
    if reading.columns and path != "-":
        # --columns fits only a file that is laid out as gold is, and not a plain id,label file.
        laid_out_as_gold = replace(file, columns=reading.columns, skip_bad_rows=False)
        with suppress(InputError):
            opened = LabelFile(laid_out_as_gold, reading.id, names)
            if not opened.starts_with_ids:
                return opened
    known_labels = [label for task in gold.taxonomy for label in task.labels]
    return LabelFile(file, reading.id, names, known_labels)


def _is_one_of(path: str, others: tuple[str, ...]) -> bool:
    return os.path.realpath(path) in map(os.path.realpath, others)


def _answered_levels(
    gold: Gold, file: LabelFile, task: str | None, column: str | None
) -> list[int]:
    """Return the tasks that the file's headings name, or else the one that its labels show."""
    levels = gold.levels(task)
    if len(levels) == 1:
        return levels
    # Beside a column such as "prediction", the columns named as tasks are copies of gold's.
    has_one_column = column or any(name in file.keys for name in PREDICTED_NAMES)
    named = [] if has_one_column else _named_levels(gold, file, levels)
    if named:
        return named
    if all(gold.taxonomy.tasks[level].listed_in for level in levels):
        return levels
    return [_level_of_labels(gold, file.answers(None, column))]


def _named_levels(gold: Gold, file: LabelFile, levels: list[int]) -> list[int]:
    """Return the tasks that have a column of their name, or of their --multi column's name."""
    tasks = gold.taxonomy.tasks
    by_task = {level for level in levels if key(tasks[level].name) in file.keys}
    # On its own, a column "label" may be for any task.
    headings = set(file.keys) if by_task else set(file.keys) - set(LABEL_NAMES)
    by_list = {
        level
        for level in levels
        if tasks[level].listed_in and key(str(tasks[level].listed_in)) in headings
    }
    return sorted(by_task | by_list)


def _level_of_labels(gold: Gold, answers: Answers) -> int:
    """Return the one task that shares the most labels with these answers."""
    cells = sorted(set(answers.cells))
    shared = []
    for level, task in enumerate(gold.taxonomy):
        labels = gold.answer_reader(level).read_file(cells).labels
        shared.append(len(set(labels).intersection(task.labels)))
    most = max(shared)
    if most == 0 or shared.count(most) > 1:
        raise InputError(
            f"the labels in {answers.name} ({first_few(cells)}) do not show which task they are "
            f"for; name it with --task: {first_few(gold.taxonomy.names, 20)}. If they are other "
            "names for its labels, give --map OLD=NEW."
        )
    return shared.index(most)


def _answering_column(gold: Gold, file: LabelFile, level: int, column: str | None) -> str:
    """Return the task's name, or that of its --multi column if the file has no column for it."""
    task = gold.taxonomy.tasks[level]
    has_own_column = key(task.name) in file.keys and column is None
    return task.name if task.listed_in is None or has_own_column else task.listed_in


def _by_answering_column(
    gold: Gold, file: LabelFile, levels: list[int], column: str | None
) -> list[list[int]]:
    """Group the tasks that are read from one column of listed labels. Others stand alone."""
    groups = groupby(levels, lambda level: _answering_column(gold, file, level, column))
    return [list(group) for _, group in groups]


def _answers(gold: Gold, file: LabelFile, level: int, column: str | None) -> Answers:
    source = _answering_column(gold, file, level, column)
    return file.answers(source, column, is_multi=source == gold.taxonomy.tasks[level].listed_in)


def _refuse_another_task(gold: Gold, answers: Answers, level: int) -> None:
    """Refuse a file whose only column of labels is named as another of gold's tasks."""
    name = gold.taxonomy.names[level]
    others = set(map(key, gold.taxonomy.names)) - {key(name), *LABEL_NAMES, *PREDICTED_NAMES}
    if answers.column in others:
        raise InputError(
            f"{answers.name} has labels for the task {answers.column}, and none for {name}. To "
            f"score them as {name}, give --predicted {answers.column}"
        )


def _refuse_copy_of_gold(
    aligner: Aligner, answers: Answers, levels: list[int], aligned: list[Aligned]
) -> None:
    """Refuse a perfect column if another one may hold the real predictions."""
    if not all(map(aligner.equals_gold, aligned)):
        return
    gold, file = aligner.gold, aligner.file
    gold_columns = set(map(key, [*gold.taxonomy.names, *gold.reading.labels]))
    for column in file.other_columns(answers.column):
        if column in gold_columns:
            continue
        try:
            other_answers = _answers(gold, file, levels[0], column)
        except InputError:
            continue
        if aligner.holds_other_labels(answers, other_answers, levels):
            raise InputError(
                f"{file.name}: the column {answers.column!r} equals the gold labels in every row, "
                f"and {column!r} holds labels too. Name the predictions with --predicted {column}, "
                f"or with --predicted {answers.column} if they really are perfect."
            )
