"""Reading a file of predictions: the tasks that it answers, and its labels in gold's order.

A `Column` is one of the results table: a task's name with "independent" or "cascade". A `level`
is a task's position in the hierarchy. `Answers` are the cells under one heading of the file.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any

import numpy as np

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import key
from ..basics.types import Labels
from ..hierarchy import NONE, Column
from ..labels.answers import FINAL, OTHER_WAY, RAW, AnswerReader, Interpretation, UnknownListed
from ..labels.cells import BLANK_BELOW, labels_listed_in
from ..metrics.scores import score
from ..tables.dataset import Dataset
from ..tables.label_files import (
    LABEL_NAMES,
    PREDICTED_NAMES,
    Answers,
    LabelFile,
    MismatchError,
    id_faults,
    row_ids,
)

_WAYS = {
    RAW: "raw, with --map and --cut applied",
    FINAL: "final, holding the labels that are scored",
}


def read_predictions(
    data: Dataset, path: str, task: str | None, predicted: str | None = None
) -> dict[Column, Labels]:
    """Return a label or None for each gold row, for the `task` or else for all the file answers.

    `predicted` is the value of --predicted.
    """
    is_gold_file = os.path.realpath(path) in map(os.path.realpath, data.inputs)
    file = _PredictionsFile(data, _open(data, path, predicted), predicted, is_gold_file)
    found: dict[Column, Labels] = {}
    # The tasks of a --multi column may all be read from one column of listed labels.
    for _, levels in groupby(file.answered_levels(task), file.heading_for):
        found |= file.read(list(levels))
    return found


def answer_reader(data: Dataset, level: int, *, may_list: bool = False) -> AnswerReader:
    """Return what turns a system's answers into this task's labels.

    With `may_list`, an answer for a task made by --multi may list labels as gold's cells do.
    """
    task = data.hierarchy.tasks[level]
    has_gaps = bool((data.scored.codes[:, level] == NONE).any())
    return AnswerReader(
        task,
        data.reading.relabelling,
        data.reading.predictions_are,
        data.scales.get(task.name),
        is_top=task.parent is None and not has_gaps,
        listable=labels_listed_in(task.listed_in, data.hierarchy) if may_list else (),
    )


def refuse_if_readings_differ(
    data: Dataset, source: str, column: Column, way: str, labels: Labels, other_labels: Labels
) -> None:
    """Refuse answers that were read in one `way`, raw or final, if the other fits and differs."""
    task, _ = column
    if (labels == other_labels)[data.is_scored((task, "cascade"))].all():
        return
    is_scored = data.is_scored(column)
    truth = data.gold(task)[is_scored]
    macro_f1 = score(truth, labels[is_scored], data.classes).macro_f1
    other_macro_f1 = score(truth, other_labels[is_scored], data.classes).macro_f1
    # Labels that happen to score the same on their own may still give different cascades.
    has_cascades = any(parent is not None for parent in data.hierarchy.parents)
    if macro_f1 != other_macro_f1 or has_cascades:
        raise InputError(
            f"{source} can be read in two ways for the task {task}. As {_WAYS[way]}, it scores "
            f"{macro_f1:.4f}. As {_WAYS[OTHER_WAY[way]]}, it scores {other_macro_f1:.4f}. Say "
            f"which is meant with --predictions-are {RAW} or --predictions-are {FINAL}."
        )


def _open(data: Dataset, path: str, column: str | None) -> LabelFile:
    """Read the file with those of gold's options that fit it."""
    reading = data.reading
    file = reading.file(path, columns=())
    names = [name for name in (column, *reading.labels, *data.hierarchy.names) if name]
    if reading.columns and path != "-":
        # --columns fits only a file that is laid out as gold is, and not a plain id,label file.
        laid_out_as_gold = replace(file, columns=reading.columns, skip_bad_rows=False)
        with suppress(InputError):
            opened = LabelFile(laid_out_as_gold, reading.id, names)
            if not opened.starts_with_ids:
                return opened
    known_labels = [label for task in data.hierarchy for label in task.labels]
    return LabelFile(file, reading.id, names, known_labels)


@dataclass(frozen=True)
class _PredictionsFile:
    """One file beside the gold labels, which may be the gold file itself."""

    data: Dataset
    file: LabelFile
    predicted: str | None
    is_gold_file: bool

    def answered_levels(self, task: str | None) -> list[int]:
        """Return the tasks that the headings name, or else the one that the labels show."""
        tasks, levels = self.data.hierarchy.tasks, self.data.levels(task)
        headings = set(self.file.keys)
        if len(levels) == 1:
            return levels
        # Beside a column such as "prediction", the columns named as tasks are copies of gold's.
        if not self.predicted and headings.isdisjoint(PREDICTED_NAMES):
            if not any(key(tasks[level].name) in headings for level in levels):
                # On its own, a column "label" may be for any task.
                headings -= set(LABEL_NAMES)
            named = [
                level
                for level in levels
                if {key(tasks[level].name), key(tasks[level].source_column)} & headings
            ]
            if named:
                return named
        if all(tasks[level].listed_in for level in levels):
            return levels
        return [_level_of_labels(self.data, self.file.answers(None, self.predicted))]

    def heading_for(self, level: int) -> str:
        """Return the task's name, or its --multi column's if the file has no column for it."""
        task = self.data.hierarchy.tasks[level]
        has_own_column = key(task.name) in self.file.keys and self.predicted is None
        return task.name if has_own_column else task.source_column

    def read(self, levels: list[int]) -> dict[Column, Labels]:
        """Read the answers for one task, or for all the tasks whose labels its cells list."""
        heading = self.heading_for(levels[0])
        is_multi = heading == self.data.hierarchy.tasks[levels[0]].listed_in
        answers = self.file.answers(heading, self.predicted, is_multi=is_multi)
        interpreted = self._interpret(answers, levels)
        columns = {level: self._column(answers, level, interpreted[level]) for level in levels}
        ids = self._row_ids(answers, columns[levels[0]])
        found = {
            column: self._checked_labels(answers, ids, column, interpreted[level])
            for level, column in columns.items()
        }
        if self.predicted is None:
            _refuse_another_task(self.data, answers, levels[0])
            if all(self._equals_gold(column, labels) for column, labels in found.items()):
                self._refuse_copy_of_gold(answers, interpreted, heading, is_multi=is_multi)
        return found

    def _interpret(self, answers: Answers, levels: list[int]) -> dict[int, Interpretation]:
        """Turn the cells into labels of each of the levels that they answer."""
        # If `offlang predict` wrote the file, its other headings name all the labels of its model.
        model_labels = self.file.model_labels(answers.column)
        interpreted = {}
        for level in levels:
            # Under the heading "mock" stand answers for the yes/no task "mock", and no lists.
            is_named_as_task = answers.column == key(self.data.hierarchy.names[level])
            reader = answer_reader(self.data, level, may_list=not is_named_as_task)
            reader = replace(reader, lists_only=len(levels) > 1)
            if model_labels:
                interpreted[level] = reader.read_model(
                    answers.cells, model_labels, self.file.mapped
                )
            else:
                interpreted[level] = reader.read_file(answers.cells)
        return interpreted

    def _column(self, answers: Answers, level: int, interpreted: Interpretation) -> Column:
        """Decide whether the answers are scored independently or as a cascade's.

        A cascade's stand under the name of a lower task. They either have empty cells, where the
        level above stopped, or are `predict`'s output for a task that has a parent in gold.
        """
        task, empty_cells = self.data.hierarchy.tasks[level], self.data.empty_cells
        has_parent = task.parent is not None
        is_lower = has_parent or (empty_cells is not None and empty_cells.any())
        is_from_predict = has_parent and answers.column in self.file.predicted_tasks
        may_stop = None in interpreted.labels or is_from_predict
        if answers.column == key(task.name) and is_lower and may_stop:
            return task.name, "cascade"
        return task.name, "independent"

    def _row_ids(self, answers: Answers, column: Column) -> list[str]:
        """Return the row that each answer is for, refusing missing and extra ones."""
        task, scoring = column
        rows = self.data.scored
        needed = list(compress(rows.ids, self.data.is_scored(column)))
        try:
            ids = row_ids(answers, rows, needed, is_gold_file=self.is_gold_file)
        except MismatchError as error:
            raise InputError("\n  ".join([str(error), *_advice_on_split(self.data)])) from None
        faults = id_faults(ids, rows, needed)
        if faults and scoring == "cascade" and len(ids) < len(needed):
            faults.append(
                "a cascade is scored on every row; `predict --task` labels one level alone"
            )
        if faults:
            raise _mismatch(answers, [*faults, *_advice_on_split(self.data)])
        if len(needed) < len(rows):
            note(
                f"{answers.name}: not scoring {counted(len(rows) - len(needed), 'row')} for the "
                f"task {task}, since gold has no label there"
            )
        return ids

    def _checked_labels(
        self, answers: Answers, ids: list[str], column: Column, interpreted: Interpretation
    ) -> Labels:
        """Refuse unknown labels and a doubtful reading, and put the labels in gold's order."""
        data, (name, scoring) = self.data, column
        level = data.hierarchy.names.index(name)
        known = set(data.hierarchy.tasks[level].labels)
        valid = known | {None} if scoring == "cascade" else known
        needed = set(compress(data.scored.ids, data.is_scored(column)))

        def unknown_places(labels: list[Any]) -> list[int]:
            return [n for n, label in enumerate(labels) if ids[n] in needed and label not in valid]

        def in_gold_order(labels: list[Any]) -> Labels:
            label_of = {ids[n]: label for n, label in enumerate(labels) if label in known}
            return np.array([label_of.get(row_id) for row_id in data.scored.ids], dtype=object)

        way, other_labels = interpreted.name, interpreted.other_labels
        if other_labels is not None and unknown_places(other_labels):
            other_labels = None
        if unknown := unknown_places(interpreted.labels):
            faults = self._about_unknown(answers, ids, level, interpreted.labels, unknown)
            if other_labels is not None:
                faults.append(f"with --predictions-are {OTHER_WAY[way]}, every label is known")
            raise _mismatch(answers, faults)
        labels, reader = in_gold_order(interpreted.labels), answer_reader(data, level)
        if other_labels is not None:
            refuse_if_readings_differ(
                data, answers.name, column, way, labels, in_gold_order(other_labels)
            )
        elif way == RAW and not reader.stated and reader.is_on_other_scale(answers.cells):
            raise InputError(
                f"{answers.name} is not on the scale of gold's ratings, so --cut gives every row "
                f"the same label. If that is meant, give --predictions-are {RAW}."
            )
        return labels

    def _about_unknown(
        self, answers: Answers, ids: list[str], level: int, labels: list[Any], places: list[int]
    ) -> list[str]:
        """Name the unknown labels, the known ones, and the option that may settle it."""
        task = self.data.hierarchy.tasks[level]
        is_list = isinstance(labels[places[0]], UnknownListed)
        written = [labels[place].label if is_list else answers.cells[place] for place in places]
        found = [
            f"{cell!r} for id {ids[place]}" for cell, place in zip(written, places, strict=True)
        ]
        known = labels_listed_in(task.listed_in, self.data.hierarchy) if is_list else task.labels
        if is_list:
            remedy = "--map OLD=NEW renames labels. If the file answers one label, name its --task"
        else:
            remedy = _remedy(written[0], task.labels)
        return [
            f"{counted(len(places), 'unknown label')}: {first_few(found)}",
            f"the labels are {first_few(known, 20)}",
            remedy,
        ]

    def _equals_gold(self, column: Column, labels: Labels) -> bool:
        task, _ = column
        return bool((labels == self.data.gold(task))[self.data.is_scored(column)].all())

    def _refuse_copy_of_gold(
        self, answers: Answers, perfect: dict[int, Interpretation], heading: str, *, is_multi: bool
    ) -> None:
        """Refuse a perfect column if another one holds the same tasks' labels, but not these."""
        hierarchy = self.data.hierarchy
        gold_columns = set(map(key, [*hierarchy.names, *self.data.reading.labels]))
        for name in self.file.other_columns(answers.column):
            try:
                cells = self.file.answers(heading, name, is_multi=is_multi)
            except InputError:
                continue
            if name in gold_columns or not any(cells.cells):
                continue
            other = self._interpret(cells, list(perfect))
            holds_labels = all(
                set(other[level].labels) <= {*hierarchy.tasks[level].labels, None}
                for level in other
            )
            if holds_labels and any(
                other[level].labels != perfect[level].labels for level in other
            ):
                raise InputError(
                    f"{self.file.name}: the column {answers.column!r} equals the gold labels in "
                    f"every row, and {name!r} holds labels too. Name the predictions with "
                    f"--predicted {name}, or with --predicted {answers.column} if they really are "
                    "perfect."
                )


def _level_of_labels(data: Dataset, answers: Answers) -> int:
    """Return the one task that shares the most labels with these answers."""
    cells = sorted(set(answers.cells))
    shared = []
    for level, task in enumerate(data.hierarchy):
        labels = answer_reader(data, level).read_file(cells).labels
        shared.append(len(set(labels).intersection(task.labels)))
    most = max(shared)
    if most == 0 or shared.count(most) > 1:
        raise InputError(
            f"the labels in {answers.name} ({first_few(cells)}) do not show which task they are "
            f"for; name it with --task: {first_few(data.hierarchy.names, 20)}. If they are other "
            "names for its labels, give --map OLD=NEW."
        )
    return shared.index(most)


def _refuse_another_task(data: Dataset, answers: Answers, level: int) -> None:
    """Refuse a file whose only column of labels is named as another of gold's tasks."""
    name = data.hierarchy.names[level]
    others = set(map(key, data.hierarchy.names)) - {key(name), *LABEL_NAMES, *PREDICTED_NAMES}
    if answers.column in others:
        raise InputError(
            f"{answers.name} has labels for the task {answers.column}, and none for {name}. To "
            f"score them as {name}, give --predicted {answers.column}"
        )


def _mismatch(answers: Answers, faults: list[str]) -> InputError:
    return InputError("\n  ".join([f"{answers.name} does not match the gold labels", *faults]))


def _advice_on_split(data: Dataset) -> list[str]:
    """Name the other held-out set, if the source has both a development and a test set."""
    has_dev = "dev" in data.sizes
    if data.is_users:
        has_dev = data.reading.dev is not None or len(data.held_out_texts) > len(data.scored)
    part, title = ("test", "test") if data.split == "dev" else ("dev", "development")
    return [f"they may be for the {title} set: give --split {part}"] if has_dev else []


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
