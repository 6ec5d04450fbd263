"""Reading a file of predictions: which tasks it answers, and its answer for each gold row.

The answers are put in the same order as the rows of the gold labels.

A task can be scored in two ways: "independent" of the level above, or in a "cascade". The type
`Column` is a pair of a task's name and one of those words, such as ("b", "cascade"). Each such pair
is one column of the results table. A `level` is a task's position in the hierarchy.
"""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import key
from ..basics.types import Labels
from ..benchmark.systems import Invalid, as_scored
from ..hierarchy import NONE, Column
from ..labels.cells import labels_listed_in
from ..labels.relabelling import numbers_among
from ..metrics.scores import score_run
from ..tables.dataset import Dataset
from ..tables.doubtful_labels import refuse_doubtful_labels
from ..tables.joining import LabelColumn, MismatchError, row_ids
from ..tables.label_files import LABEL_NAMES, PREDICTED_NAMES, LabelFile, one_label_a_line
from ..tables.table import UnusableCell
from ..tables.table_file import TableFile
from .answers import FINAL, OTHER_WAY, RAW, AnswerReader, Interpretation, UnknownListed

_KINDS_SHOWN = 10
# On this many rows or fewer, a real system may get a perfect score by luck.
_PERFECT_BY_LUCK = 10
_WAYS = {
    RAW: "raw, with --map and --cut applied",
    FINAL: "final, holding the labels that are scored",
}


class FileAnswers(NamedTuple):
    """The answers that were read from one file.

    - `labels` maps each (task, scoring) pair to a label, or None, for each gold row.
    - `used_rules` holds the rules of --map and --cut that applied.
    - `leak` is a warning, if the file is a model that was trained on the scored rows.
    """

    labels: dict[Column, Labels]
    used_rules: set[str]
    leak: str | None = None


def read_predictions(
    data: Dataset, path: str, task: str | None, predicted: str | None = None
) -> FileAnswers:
    """Read a file's answers for the `task`, or else for every task that it answers.

    `predicted` is the value of --predicted.
    """
    file = data.options.file(path, columns=())
    try:
        return _PredictionsFile(data, _open(data, file, predicted), predicted).read_all(task)
    except InputError:
        sizes = [len(data.scored.whole_file), *(data.scored.codes != NONE).sum(axis=0)]
        lines = one_label_a_line(file, predicted or PREDICTED_NAMES[0], [len(data.scored), *sizes])
        if lines is None or _may_start_with_heading(data, lines):
            raise
        return _PredictionsFile(data, _open(data, lines, predicted), predicted).read_all(task)


def _may_start_with_heading(data: Dataset, lines: TableFile) -> bool:
    """Return True if the first line may be a heading, since it is one word that is not a label."""
    first, *others = map(key, cast("pd.DataFrame", lines.frame).iloc[:, 0])
    labels = {key(label) for task in data.hierarchy for label in task.labels}
    return first.isidentifier() and first not in {*labels, *others, *map(key, data.options.map)}


def refuse_unanswered_minus_one(data: Dataset, task: str, answers: Collection[Any]) -> None:
    """Raise an error if gold has a -1 that the system never predicts: it may mean "not scored"."""
    if task in data.scored.minus_ones and "-1" not in answers:
        refuse_doubtful_labels([data.scored.minus_ones[task]])


def answer_reader(data: Dataset, level: int, *, may_list: bool = False) -> AnswerReader:
    """Return the `AnswerReader` for the task at this level.

    With `may_list`, an answer for a task made by --multi may list several labels, as gold's cells
    do.
    """
    task = data.hierarchy.tasks[level]
    has_gaps = bool((data.scored.codes[:, level] == NONE).any())
    return AnswerReader(
        task,
        data.options.relabelling,
        data.options.predictions_are,
        data.scales.get(task.name),
        is_top=task.parent is None and not has_gaps,
        listable=labels_listed_in(task.listed_in, data.hierarchy) if may_list else (),
    )


def refuse_if_readings_differ(
    data: Dataset, source: str, column: Column, way: str, labels: Labels, other_labels: Labels
) -> None:
    """Raise an error if the answers are valid both as raw and as final, and score differently.

    *Raw* answers still need --map and --cut, and *final* answers do not. `labels` holds the answers
    as read in one `way`, and `other_labels` as read in the other.
    """
    task, _ = column
    if (labels == other_labels)[data.is_scored((task, "cascade"))].all():
        return
    is_scored = data.is_scored(column)
    truth = data.gold(task)[is_scored]
    macro_f1, other_macro_f1 = (
        score_run(truth, as_scored(some, is_scored)[is_scored], data.classes).macro_f1
        for some in (labels, other_labels)
    )
    # Labels that happen to score the same on their own may still give different cascades.
    has_cascades = any(parent is not None for parent in data.hierarchy.parents)
    if macro_f1 != other_macro_f1 or has_cascades:
        raise InputError(
            f"{source} can be read in two ways for the task {task}. As {_WAYS[way]}, it scores "
            f"{macro_f1:.4f}. As {_WAYS[OTHER_WAY[way]]}, it scores {other_macro_f1:.4f}. Say "
            f"which is meant with --predictions-are {RAW} or --predictions-are {FINAL}."
        )


def _open(data: Dataset, file: TableFile, column: str | None) -> LabelFile:
    """Open a file of predictions. --columns is applied only if the file has that many columns."""
    options = data.options
    names = [name for name in (column, *options.labels, *data.hierarchy.names) if name]
    known_labels = [label for task in data.hierarchy for label in task.labels]
    if options.columns and file.path != "-":
        # --columns fits only a file that has such columns, and not a plain id,label file.
        with_columns = replace(file, columns=options.columns, skip_bad_rows=False)
        with suppress(InputError):
            opened = LabelFile(with_columns, options, names)
            if not opened.starts_with_ids:
                return opened
    return LabelFile(file, options, names, known_labels)


@dataclass(frozen=True)
class _PredictionsFile:
    """A file of predictions that is being read against gold. It may be the gold file itself."""

    data: Dataset
    file: LabelFile
    predicted: str | None

    def read_all(self, task: str | None) -> FileAnswers:
        """Read the answers for the `task`, or else for each task that the file answers."""
        # The tasks of a --multi column may all be read from one column of listed labels.
        by_heading = groupby(self.answered_levels(task), self.heading_for)
        parts = [self.read(list(levels)) for _, levels in by_heading]
        labels = {column: found for part in parts for column, found in part.labels.items()}
        return FileAnswers(labels, set().union(*(part.used_rules for part in parts)))

    def answered_levels(self, task: str | None) -> list[int]:
        """Return the levels that the file answers, going by its headings or else by its labels."""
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
        """Return the heading to read for a level: the task's name, or else its --multi column's."""
        task = self.data.hierarchy.tasks[level]
        has_own_column = key(task.name) in self.file.keys and self.predicted is None
        return task.name if has_own_column else task.source_column

    def read(self, levels: list[int]) -> FileAnswers:
        """Read one column of answers: for one task, or for several tasks of a --multi column."""
        heading = self.heading_for(levels[0])
        is_multi = heading == self.data.hierarchy.tasks[levels[0]].listed_in
        answers = self.file.answers(heading, self.predicted, is_multi=is_multi)
        interpreted = self._interpret(answers, levels)
        for level in levels:
            given = [*answers.cells, *interpreted[level].labels]
            refuse_unanswered_minus_one(self.data, self.data.hierarchy.names[level], given)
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
        cells = [*set(answers.cells), *self.file.model_labels(answers.column)]
        readers = (answer_reader(self.data, level, may_list=True) for level in levels)
        return FileAnswers(found, set().union(*(reader.rules_met(cells) for reader in readers)))

    def _interpret(self, answers: LabelColumn, levels: list[int]) -> dict[int, Interpretation]:
        """Turn the cells into labels of each of the levels that they answer."""
        # If `offlang predict` wrote the file, its other headings name all the labels of its model.
        model_labels = self.file.model_labels(answers.column)
        interpreted = {}
        for level in levels:
            # A column that is named after one yes/no task holds yes and no, not lists of labels.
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

    def _column(self, answers: LabelColumn, level: int, interpreted: Interpretation) -> Column:
        """Decide whether the answers are scored independently or as a cascade.

        They are a cascade's if their column is named after a lower task, and one of these holds:

        - Some cells are empty, which shows that the level above stopped those rows.
        - `offlang predict` wrote the file, and the task has a parent in gold.
        """
        task, empty_cells = self.data.hierarchy.tasks[level], self.data.empty_cells
        has_parent = task.parent is not None
        # Empty cells in a lone column of gold suggest a lower level. But with --invalid-as-wrong,
        # the user has said that an empty answer is a miss.
        has_gaps = empty_cells is not None and empty_cells.any()
        is_lower = has_parent or (has_gaps and not self.data.options.invalid_as_wrong)
        is_from_predict = has_parent and answers.column in self.file.predicted_tasks
        may_stop = None in interpreted.labels or is_from_predict
        if answers.column == key(task.name) and is_lower and may_stop:
            return task.name, "cascade"
        return task.name, "independent"

    def _row_ids(self, answers: LabelColumn, column: Column) -> list[str]:
        """Return the row that each answer is for, refusing missing and extra ones."""
        task, scoring = column
        rows = self.data.scored
        needed = list(compress(rows.ids, self.data.is_scored(column)))
        try:
            ids = row_ids(answers, rows, needed, self.data.options.id)
        except MismatchError as error:
            lines = [str(error), *_advice_on_split(self.data)]
            if scoring == "cascade" and len(answers.cells) < len(needed):
                lines.append("a cascade is scored on every row, and so needs every row's answer")
            raise InputError("\n  ".join(lines)) from None
        if len(needed) < len(rows):
            note(
                f"{answers.name}: not scoring {counted(len(rows) - len(needed), 'row')} for the "
                f"task {task}, since gold has no label there"
            )
        return ids

    def _checked_labels(
        self, answers: LabelColumn, ids: list[str], column: Column, interpreted: Interpretation
    ) -> Labels:
        """Check that the labels are known and unambiguous, and return them in gold's row order."""
        data, (name, scoring) = self.data, column
        level = data.hierarchy.names.index(name)
        known = set(data.hierarchy.tasks[level].labels)
        valid = known | {None} if scoring == "cascade" else known
        needed = set(compress(data.scored.ids, data.is_scored(column)))

        def unknown_places(labels: list[Any]) -> set[int]:
            return {n for n, label in enumerate(labels) if ids[n] in needed and label not in valid}

        def in_gold_order(labels: list[Any]) -> Labels:
            label_of = {ids[n]: label for n, label in enumerate(labels) if label in known}
            if data.options.invalid_as_wrong:
                # Rows that this task does not score may still count in a cascade.
                given = {n for n, label in enumerate(labels) if label not in known | {None}}
                label_of |= {ids[n]: Invalid.ANSWER for n in unknown_places(labels) | given}
            return np.array([label_of.get(row_id) for row_id in data.scored.ids], dtype=object)

        way, other_labels = interpreted.name, interpreted.other_labels
        unknown = unknown_places(interpreted.labels)
        if other_labels is not None and not unknown_places(other_labels) <= unknown:
            other_labels = None
        if unknown and not data.options.invalid_as_wrong:
            faults = self._about_unknown(answers, ids, level, interpreted.labels, sorted(unknown))
            if other_labels is not None and not unknown_places(other_labels):
                faults.append(f"with --predictions-are {OTHER_WAY[way]}, every label is known")
            raise InputError(
                "\n  ".join([f"{answers.name} does not match the gold labels", *faults])
            )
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
        self, answers: LabelColumn, ids: list[str], level: int, labels: list[Any], places: list[int]
    ) -> list[str]:
        """Return the lines of the error about unknown labels, with the options that may help."""
        task = self.data.hierarchy.tasks[level]
        is_list = isinstance(labels[places[0]], UnknownListed)
        ids_of: dict[Any, list[str]] = {}
        for place in places:
            written = labels[place].label if is_list else answers.cells[place]
            ids_of.setdefault(written, []).append(ids[place])
        found = [
            f"{first_few([repr(cell)])} for id {first_few(rows, 1)}"
            for cell, rows in ids_of.items()
        ]
        if len(found) > _KINDS_SHOWN:
            found[_KINDS_SHOWN:] = [f"and {len(found) - _KINDS_SHOWN:,} other answers"]
        known = labels_listed_in(task.listed_in, self.data.hierarchy) if is_list else task.labels
        lines = [
            f"{counted(len(places), 'unknown label')}: {'; '.join(found)}",
            f"the labels are {first_few(known, 20)}",
            "--invalid-as-wrong counts each such answer as a miss",
            "--map OLD=NEW says which label an answer stands for",
        ]
        if is_list:
            lines.append("if the file answers one label, name its --task")
        elif any(0 < number < 1 for number in numbers_among(ids_of).values()):
            lines.append("--cut 0.5 turns probabilities into 0 and 1, which --map can then name")
        return lines

    def _equals_gold(self, column: Column, labels: Labels) -> bool:
        task, _ = column
        return bool((labels == self.data.gold(task))[self.data.is_scored(column)].all())

    def _refuse_copy_of_gold(
        self,
        answers: LabelColumn,
        perfect: dict[int, Interpretation],
        heading: str,
        *,
        is_multi: bool,
    ) -> None:
        """Refuse answers that equal gold exactly, if another column may hold the real answers."""
        hierarchy = self.data.hierarchy
        gold_columns = set(map(key, [*hierarchy.names, *self.data.options.labels]))
        for name in sorted(set(self.file.other_columns(answers)) - gold_columns):
            cells: list[Any] = answers.others.get(name, [""])
            with suppress(InputError):
                cells = self.file.answers(heading, name, is_multi=is_multi).cells
            other = self._interpret(replace(answers, cells=cells, column=name), list(perfect))
            if any(
                other[level].labels != perfect[level].labels
                and self._could_hold_answers(answers, name, cells, other[level].labels, level)
                for level in perfect
            ):
                raise InputError(
                    f"{self.file.name}: the column {answers.column!r} equals the gold labels in "
                    f"every row, and {name!r} may hold the answers. Remove the one that does not. "
                    f"Or name the answers with --predicted {name}, or with --predicted "
                    f"{answers.column} if they really are perfect."
                )

    def _could_hold_answers(
        self, perfect: LabelColumn, name: str, cells: list[Any], labels: list[Any], level: int
    ) -> bool:
        """Return True if the column `name` looks like predictions, such as labels or probabilities.

        `cells` are the column's cells, and `labels` are those cells read as answers for this level.
        """
        task, written = self.data.hierarchy.tasks[level], [key(str(cell)) for cell in cells]
        filled = [label for label, cell in zip(labels, written, strict=True) if cell]
        known = [label for label in filled if label in task.labels]
        if len(known) > len(filled) / 2 and (len(set(known)) > 1 or len(known) == len(filled)):
            return True
        if perfect.column in PREDICTED_NAMES or name in map(key, self.data.scored.columns):
            return False
        # A language model may put its label into a sentence.
        words = [re.escape(key(label)) for label in task.labels if not label.isdecimal()]
        if words and re.search(rf"(?<![a-z])({'|'.join(words)})(?![a-z])", " ".join(written)):
            return True
        numbers = numbers_among(set(written)).values()
        are_probabilities = bool(numbers) and 0 <= min(numbers) < 0.5 <= max(numbers) <= 1
        commonest = Counter(filter(None, written)).most_common(len(task.labels))
        has_few_values = len(commonest) > 1 and sum(n for _, n in commonest) > 0.8 * len(written)
        is_nested = isinstance(cells[0], UnusableCell)
        return len(cells) > _PERFECT_BY_LUCK and (are_probabilities or has_few_values or is_nested)


def _level_of_labels(data: Dataset, answers: LabelColumn) -> int:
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
            f"for. Head their column with its name: {first_few(data.hierarchy.names, 20)}. Or name "
            "it with --task. If they are other names for its labels, give --map OLD=NEW."
        )
    return shared.index(most)


def _refuse_another_task(data: Dataset, answers: LabelColumn, level: int) -> None:
    """Refuse a file whose only column of labels is named as another of gold's tasks."""
    name = data.hierarchy.names[level]
    others = set(map(key, data.hierarchy.names)) - {key(name), *LABEL_NAMES, *PREDICTED_NAMES}
    if answers.column in others:
        raise InputError(
            f"{answers.name} has labels for the task {answers.column}, and none for {name}. To "
            f"score them as {name}, give --predicted {answers.column}"
        )


def _advice_on_split(data: Dataset) -> list[str]:
    """Return a hint that the answers may be for the other held-out set, or [] if there is none."""
    has_dev = "dev" in data.sizes
    if data.is_users:
        has_dev = data.options.dev is not None or len(data.held_out_texts) > len(data.scored)
    part, title = ("test", "test") if data.split == "dev" else ("dev", "development")
    return [f"they may be for the {title} set: give --split {part}"] if has_dev else []
