"""The gold labels against which outside predictions and saved models are scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..basics.errors import MAX_SLICES, InputError, MissingDataError, first_few, naming
from ..basics.notes import note
from ..basics.spelling import clean, key
from ..basics.types import Labels, Mask
from ..datasets.known import DATASETS
from ..datasets.loader import Loader, dataset_name
from ..hierarchy import NONE, Column, Hierarchy, is_scored
from ..labels.answers import AnswerReader
from ..labels.cells import AS_WRITTEN, BLANK_AT_TOP, labels_listed_in, learn_labels, read_column
from ..labels.relabelling import Scale
from ..metrics.scores import ClassRule
from ..tables.cards import is_card
from ..tables.class_names import read_class_names, refuse_if_hidden, without_hidden_labels
from ..tables.columns import evident_split_column
from ..tables.dataset import CROSS_VALIDATED, Dataset, Rows
from ..tables.label_files import Answers, LabelFile
from ..tables.reading import Reading
from ..tables.strays import refuse_missing_values
from ..tables.table import UnusableCell


@dataclass(frozen=True)
class Gold:
    """The rows that are scored, from the source called `name` and the files at `paths`.

    An id,label file has no `data` behind it, and no level above its one task. Its `empty_cells`
    are taken for the rows where such a level stopped.
    """

    loader: Loader
    name: str
    hierarchy: Hierarchy
    rows: Rows
    paths: tuple[str, ...] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)
    data: Dataset | None = None
    split: str | None = None
    empty_cells: Mask | None = None

    @classmethod
    def of(cls, loader: Loader, data: Dataset, split: str | None) -> "Gold":
        """Take the rows of a source that a split scores."""
        split = data.split(split)
        rows = data.scored_rows(split)
        return cls(loader, data.name, data.hierarchy, rows, data.inputs, data.scales, data, split)

    @classmethod
    def read(
        cls,
        loader: Loader,
        source: str,
        task: str | None,
        split: str | None,
        *,
        needs_text: bool,
    ) -> "Gold":
        """Read a dataset, a card, a table with named label columns, or an id,label file."""
        if not needs_text and _is_label_file(source, loader.reading):
            return cls._of_label_file(loader, source, task, split)
        data = loader.load(source, split, needs_text=needs_text)
        return cls.of(loader, data, split)

    @classmethod
    def _of_label_file(
        cls, loader: Loader, path: str, task: str | None, split: str | None
    ) -> "Gold":
        reading, name = loader.reading, (task or "label").strip()
        file = reading.file(path)
        label_file = LabelFile(file, reading.id, [name, *reading.by])
        answers = label_file.answers(task, is_gold=True)
        every_column = label_file.columns(answers)
        others = {
            name: cells for name, cells in every_column.items() if key(name) != answers.column
        }
        if not reading.has_split and evident_split_column(answers.name, others):
            as_table = replace(loader, reading=replace(reading, labels=(str(answers.column),)))
            return cls.read(as_table, path, task, split, needs_text=False)
        columns = {name: answers.cells}
        heading = answers.column or name
        names_of_classes = read_class_names(file, [heading]).get(heading)
        class_names = {name: names_of_classes} if names_of_classes else {}
        refuse_if_hidden(answers.name, columns, class_names)
        reading = without_hidden_labels(reading, class_names)
        with naming(answers.name):
            hierarchy, codes = learn_labels(columns, reading.relabelling)

        loader.refuse_cut_of_no_task(hierarchy)
        ids = answers.ids or [str(number) for number in range(len(codes))]
        texts = answers.texts or ["" for _ in ids]
        rows = Rows(
            ids,
            texts,
            codes,
            has_ids=answers.ids is not None,
            places=label_file.lines(answers),
            columns=every_column,
        )
        reading.relabelling.refuse_misspelt({name: hierarchy.tasks[0].labels})
        refuse_missing_values(hierarchy, [rows], reading.relabelling)
        is_empty = np.array([key(cell) in BLANK_AT_TOP for cell in answers.cells])
        scales = reading.relabelling.scales(columns)
        empty_cells = is_empty & (codes[:, 0] == NONE)
        return cls(loader, file.stem, hierarchy, rows, (path,), scales, empty_cells=empty_cells)

    @property
    def classes(self) -> ClassRule:
        """The classes that macro-F1 averages over."""
        return "gold" if self.data is None else self.data.classes

    @property
    def reading(self) -> Reading:
        """The options, with a card's if there is one."""
        return self.loader.reading if self.data is None else self.data.reading

    def labels(self, task: str) -> Labels:
        """Return a task's gold labels, with None where a row has none."""
        return self.hierarchy.task(task).decode(self.rows.codes[:, self.hierarchy.level(task)])

    def levels(self, task: str | None) -> list[int]:
        """Return the task that was named, or else all that have gold labels."""
        if task is not None:
            return [self.hierarchy.level(task)]
        return [level for level, codes in enumerate(self.rows.codes.T) if (codes != NONE).any()]

    def is_lower(self, level: int) -> bool:
        """Tell whether a level above this task may stop a row."""
        if self.empty_cells is not None:
            return bool(self.empty_cells.any())
        return self.hierarchy.parents[level] is not None

    def is_scored(self, column: Column) -> Mask:
        """Mark the rows that count for a task, scored independently or in a cascade."""
        counts = is_scored(self.hierarchy, self.rows.codes, column)
        _, scoring = column
        if scoring == "cascade" and self.empty_cells is not None:
            return counts | self.empty_cells
        return counts

    def answer_reader(self, level: int, *, may_list: bool = False) -> AnswerReader:
        """Return what turns a system's answers into this task's labels.

        With `may_list`, an answer for a task made by --multi may list labels as gold's cells do.
        """
        task = self.hierarchy.tasks[level]
        has_gaps = bool((self.rows.codes[:, level] == NONE).any())
        return AnswerReader(
            task,
            self.reading.relabelling,
            self.reading.predictions_are,
            self.scales.get(task.name),
            is_top=task.parent is None and not has_gaps,
            listable=labels_listed_in(task.listed_in, self.hierarchy) if may_list else (),
        )

    def note_folds(self) -> None:
        """Say that predictions for cross-validated rows must be made out of fold."""
        if self.data is None or self.split not in CROSS_VALIDATED:
            return
        source = self.paths[0] if self.paths and self.data.is_users else self.name
        note(
            f"{self.name}: if your system trains on these rows, its predictions must be out of "
            f"fold. `offlang folds {source} --split {self.split}`, with the same options and "
            "seed, prints the baselines' folds."
        )

    @property
    def _may_have_dev(self) -> bool:
        if self.data is not None and not self.data.is_users:
            return "dev" in DATASETS[self.name].parts
        return self.reading.dev is not None or bool(
            self.data and len(self.data.held_out_texts) > len(self.rows)
        )

    def advice_on_split(self, answers: Answers) -> list[str]:
        """Notice development ids that are held against the test set, or the reverse."""
        if self.data is None or not self._may_have_dev:
            return []
        part, title = ("test", "test") if self.split == "dev" else ("dev", "development")
        in_case = f"if they are for the {title} set, give --split {part}"
        if self.data.is_users:
            return [in_case]
        store = replace(self.loader.store, download=False)
        try:
            other_ids = DATASETS[self.name].load(store, part).scored_rows(part).ids
        except MissingDataError:
            return [in_case]
        # Row numbers, as COLD has, fit any set that is large enough, so the size tells too.
        has_its_size = len(answers.cells) == len(other_ids)
        only_there = set(other_ids) - set(self.rows.ids)
        has_its_ids = answers.ids is not None and only_there.issuperset(answers.ids)
        if has_its_size or has_its_ids:
            return [f"these are the rows of the {title} set: give --split {part}"]
        return []


def _is_label_file(source: str, reading: Reading) -> bool:
    """Tell a plain file of gold labels from a dataset, a card and a table that options describe."""
    if dataset_name(source) or is_card(source):
        return False
    return not reading.describes_a_table and (source == "-" or Path(source).exists())


def slicing_columns(gold: Gold) -> dict[str, Labels]:
    """Return each gold row's value in each column of --by, refusing a column that cannot serve."""
    heading_of = {key(heading): heading for heading in gold.rows.columns}
    columns = {}
    for name in gold.reading.by:
        if key(name) not in heading_of:
            headings = [heading for heading in gold.rows.columns if heading and heading != name]
            choices = f"choose from {first_few(headings, 20)}" if headings else "it has no header"
            raise InputError(f"--by {name}: {gold.name} has no such column; {choices}")
        heading = heading_of[key(name)]
        with naming(f"--by {name}"):
            columns[heading] = _values(gold.rows.columns[heading])
    return columns


def _values(cells: Sequence[Any]) -> Labels:
    """Read cells as labels are read: values that differ only in case or spacing are one."""
    for cell in cells:
        if isinstance(cell, UnusableCell):
            raise InputError(f"the column {cell.problem}")
        if not isinstance(cell, str):
            raise InputError("the column holds lists or objects; a dotted path names a part of it")
    spelled = read_column("", list(map(clean, cells)), AS_WRITTEN, blanks=())
    n_values = len(set(spelled))
    if n_values > MAX_SLICES:
        raise InputError(
            f"the column has {n_values:,} different values, and at most {MAX_SLICES} can be "
            "shown. Group them in a column of their own first."
        )
    return np.array(spelled, dtype=object)
