"""Reading a file of predictions: the tasks that it answers, and its labels in gold's order."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any, NamedTuple

import numpy as np

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import key
from ..basics.types import Labels
from ..hierarchy import Column, Scoring
from ..labels.answers import FINAL, OTHER_WAY, RAW, Interpretation, UnknownListed
from ..labels.cells import BLANK_BELOW, labels_listed_in
from ..metrics.scores import score
from ..tables.label_files import (
    LABEL_NAMES,
    PREDICTED_NAMES,
    Answers,
    LabelFile,
    MismatchError,
    id_faults,
    row_ids,
)
from .gold import Gold

_WAYS = {
    RAW: "raw, with --map and --cut applied",
    FINAL: "final, holding the labels that are scored",
}


# Putting a file's predictions into the order of the gold rows, as one task's labels.
#
# A `Column` here is one of the results table: a task's name with "independent" or "cascade". A
# `level` is a task's position in the hierarchy.


class Aligned(NamedTuple):
    """A system's label for each gold row in one column of the table; None where it gives none."""

    column: Column
    labels: Labels


@dataclass(frozen=True)
class Aligner:
    """Lines up the columns of one predictions file, which may be the gold file itself."""

    gold: Gold
    file: LabelFile
    is_gold_file: bool = False

    def align(self, answers: Answers, levels: Sequence[int]) -> list[Aligned]:
        """Read the answers for one task, or for all the tasks whose labels its cells list."""
        interpretations = [self._interpret(answers, level, levels) for level in levels]
        column = self._column(answers, levels[0], interpretations[0].labels)
        ids = self._row_ids(answers, column)
        return [
            self._align_task(answers, ids, level, interpreted)
            for level, interpreted in zip(levels, interpretations, strict=True)
        ]

    def equals_gold(self, aligned: Aligned) -> bool:
        """Tell whether the labels are right in every row that is scored."""
        task, _ = aligned.column
        truth = self.gold.labels(task)
        return bool((aligned.labels == truth)[self.gold.is_scored(aligned.column)].all())

    def holds_other_labels(self, perfect: Answers, other: Answers, levels: Sequence[int]) -> bool:
        """Tell whether another column of the file holds these tasks' labels, but not the same."""
        if not any(other.cells):
            return False
        differs = False
        for level in levels:
            right = self._interpret(perfect, level, levels).labels
            labels = self._interpret(other, level, levels).labels
            task_labels = set(self.gold.hierarchy.tasks[level].labels)
            if not set(labels) - {None} <= task_labels:
                return False
            differs = differs or labels != right
        return differs

    def _interpret(self, answers: Answers, level: int, levels: Sequence[int]) -> Interpretation:
        """Turn the cells into labels of one of the `levels` that they answer."""
        # Under the heading "mock" stand answers for the yes/no task "mock", and no lists.
        is_named_as_task = answers.column == key(self.gold.hierarchy.names[level])
        reader = self.gold.answer_reader(level, may_list=not is_named_as_task)
        reader = replace(reader, lists_only=len(levels) > 1)
        # If `offlang predict` wrote the file, its other headings name all the labels of its model.
        model_labels = self.file.model_labels(answers.column)
        if model_labels:
            return reader.read_model(answers.cells, model_labels, self.file.mapped)
        return reader.read_file(answers.cells)

    def _column(self, answers: Answers, level: int, labels: list[Any]) -> Column:
        """Decide whether the answers are scored independently or as a cascade's.

        A cascade's stand under the name of a lower task. They either have empty cells, where the
        level above stopped, or are `predict`'s output for a task that has a parent in gold.
        """
        task = self.gold.hierarchy.tasks[level]
        scoring: Scoring = "independent"
        if answers.column == key(task.name) and self.gold.is_lower(level):
            is_from_predict = answers.column in self.file.predicted_tasks
            if None in labels or (is_from_predict and task.parent is not None):
                scoring = "cascade"
        return task.name, scoring

    def _needed_ids(self, column: Column) -> list[str]:
        return list(compress(self.gold.rows.ids, self.gold.is_scored(column)))

    def _row_ids(self, answers: Answers, column: Column) -> list[str]:
        """Return the row that each answer is for, refusing missing and extra ones."""
        task, scoring = column
        rows, needed = self.gold.rows, self._needed_ids(column)
        try:
            ids = row_ids(answers, rows, needed, is_gold_file=self.is_gold_file)
        except MismatchError as error:
            raise InputError(
                "\n  ".join([str(error), *self.gold.advice_on_split(answers)])
            ) from None
        faults = id_faults(ids, rows, needed)
        if faults and scoring == "cascade" and len(ids) < len(needed):
            faults.append(
                "a cascade is scored on every row; `predict --task` labels one level alone"
            )
        if faults:
            raise _mismatch(answers, [*faults, *self.gold.advice_on_split(answers)])
        if len(needed) < len(rows):
            note(
                f"{answers.name}: not scoring {counted(len(rows) - len(needed), 'row')} for the "
                f"task {task}, since gold has no label there"
            )
        return ids

    def _align_task(
        self, answers: Answers, ids: list[str], level: int, interpreted: Interpretation
    ) -> Aligned:
        """Refuse unknown labels and a doubtful reading, and put the labels in gold's order."""
        column = self._column(answers, level, interpreted.labels)
        unknown = self._unknown_places(column, ids, interpreted.labels)
        is_other_possible = interpreted.other_labels is not None and not self._unknown_places(
            column, ids, interpreted.other_labels
        )
        if unknown:
            faults = self._about_unknown(answers, ids, level, interpreted.labels, unknown)
            if is_other_possible:
                faults.append(
                    f"with --predictions-are {OTHER_WAY[interpreted.name]}, every label is known"
                )
            raise _mismatch(answers, faults)
        reader = self.gold.answer_reader(level)
        is_unsure = interpreted.name == RAW and not reader.stated and not is_other_possible
        if is_unsure and reader.is_on_other_scale(answers.cells):
            raise InputError(
                f"{answers.name} is not on the scale of gold's ratings, so --cut gives every row "
                f"the same label. If that is meant, give --predictions-are {RAW}."
            )
        aligned = Aligned(column, self._in_gold_order(level, ids, interpreted.labels))
        if is_other_possible and interpreted.other_labels is not None:
            other_labels = self._in_gold_order(level, ids, interpreted.other_labels)
            refuse_if_readings_differ(
                self.gold, answers.name, aligned, interpreted.name, other_labels
            )
        return aligned

    def _unknown_places(self, column: Column, ids: list[str], labels: list[Any]) -> list[int]:
        """Return the places of the answers that are scored but are no label of the task."""
        name, scoring = column
        valid = set(self.gold.hierarchy.task(name).labels)
        if scoring == "cascade":
            valid.add(None)
        needed = set(self._needed_ids(column))
        return [
            place
            for place, (identifier, label) in enumerate(zip(ids, labels, strict=True))
            if identifier in needed and label not in valid
        ]

    def _in_gold_order(self, level: int, ids: list[str], labels: list[Any]) -> Labels:
        """Return a label for each gold row. Rows that are not scored may have none."""
        valid = set(self.gold.hierarchy.tasks[level].labels)
        label_of = {
            identifier: label
            for identifier, label in zip(ids, labels, strict=True)
            if label in valid
        }
        return np.array(
            [label_of.get(identifier) for identifier in self.gold.rows.ids], dtype=object
        )

    def _about_unknown(
        self, answers: Answers, ids: list[str], level: int, labels: list[Any], places: list[int]
    ) -> list[str]:
        """Name the unknown labels, the known ones, and the option that may settle it."""
        task = self.gold.hierarchy.tasks[level]
        is_list = isinstance(labels[places[0]], UnknownListed)
        written = [labels[place].label if is_list else answers.cells[place] for place in places]
        found = [
            f"{cell!r} for id {ids[place]}" for cell, place in zip(written, places, strict=True)
        ]
        known = labels_listed_in(task.listed_in, self.gold.hierarchy) if is_list else task.labels
        if is_list:
            remedy = "--map OLD=NEW renames labels. If the file answers one label, name its --task"
        else:
            remedy = _remedy(written[0], task.labels)
        return [
            f"{counted(len(places), 'unknown label')}: {first_few(found)}",
            f"the labels are {first_few(known, 20)}",
            remedy,
        ]


def refuse_if_readings_differ(
    gold: Gold, source: str, aligned: Aligned, way: str, other_labels: Labels
) -> None:
    """Refuse answers that were read in one `way`, raw or final, if the other fits and differs."""
    task, _ = aligned.column
    if (aligned.labels == other_labels)[gold.is_scored((task, "cascade"))].all():
        return
    is_scored = gold.is_scored(aligned.column)
    truth = gold.labels(task)[is_scored]
    macro_f1 = score(truth, aligned.labels[is_scored], gold.classes).macro_f1
    other_macro_f1 = score(truth, other_labels[is_scored], gold.classes).macro_f1
    # Labels that happen to score the same on their own may still give different cascades.
    has_cascades = any(parent is not None for parent in gold.hierarchy.parents)
    if macro_f1 != other_macro_f1 or has_cascades:
        raise InputError(
            f"{source} can be read in two ways for the task {task}. As {_WAYS[way]}, it scores "
            f"{macro_f1:.4f}. As {_WAYS[OTHER_WAY[way]]}, it scores {other_macro_f1:.4f}. Say "
            f"which is meant with --predictions-are {RAW} or --predictions-are {FINAL}."
        )


def _mismatch(answers: Answers, faults: list[str]) -> InputError:
    return InputError("\n  ".join([f"{answers.name} does not match the gold labels", *faults]))


def _remedy(cell: object, labels: Sequence[str]) -> str:
    """Say how a cell that is no label can be made one."""
    if key(str(cell)) in BLANK_BELOW:
        return f"an empty or NULL cell is no label; --map {cell}=LABEL gives it one"
    example = ",".join(f"{number}={label}" for number, label in enumerate(labels[:3]))
    if "0" in labels:
        example = f"{cell}={labels[0]}"
    return (
        f"--map OLD=NEW renames labels, as in --map '{example}', and --cut 0.5 turns "
        "probabilities into 0 and 1 first"
    )


# Which tasks a predictions file answers, and in which of its columns.
#
# Tasks are passed around as their *levels*: their positions in the hierarchy.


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
    names = [name for name in (column, *reading.labels, *gold.hierarchy.names) if name]
    if reading.columns and path != "-":
        # --columns fits only a file that is laid out as gold is, and not a plain id,label file.
        laid_out_as_gold = replace(file, columns=reading.columns, skip_bad_rows=False)
        with suppress(InputError):
            opened = LabelFile(laid_out_as_gold, reading.id, names)
            if not opened.starts_with_ids:
                return opened
    known_labels = [label for task in gold.hierarchy for label in task.labels]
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
    if all(gold.hierarchy.tasks[level].listed_in for level in levels):
        return levels
    return [_level_of_labels(gold, file.answers(None, column))]


def _named_levels(gold: Gold, file: LabelFile, levels: list[int]) -> list[int]:
    """Return the tasks that have a column of their name, or of their --multi column's name."""
    tasks = gold.hierarchy.tasks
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
    for level, task in enumerate(gold.hierarchy):
        labels = gold.answer_reader(level).read_file(cells).labels
        shared.append(len(set(labels).intersection(task.labels)))
    most = max(shared)
    if most == 0 or shared.count(most) > 1:
        raise InputError(
            f"the labels in {answers.name} ({first_few(cells)}) do not show which task they are "
            f"for; name it with --task: {first_few(gold.hierarchy.names, 20)}. If they are other "
            "names for its labels, give --map OLD=NEW."
        )
    return shared.index(most)


def _answering_column(gold: Gold, file: LabelFile, level: int, column: str | None) -> str:
    """Return the task's name, or that of its --multi column if the file has no column for it."""
    task = gold.hierarchy.tasks[level]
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
    return file.answers(source, column, is_multi=source == gold.hierarchy.tasks[level].listed_in)


def _refuse_another_task(gold: Gold, answers: Answers, level: int) -> None:
    """Refuse a file whose only column of labels is named as another of gold's tasks."""
    name = gold.hierarchy.names[level]
    others = set(map(key, gold.hierarchy.names)) - {key(name), *LABEL_NAMES, *PREDICTED_NAMES}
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
    gold_columns = set(map(key, [*gold.hierarchy.names, *gold.reading.labels]))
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
