"""Gold labels for scoring outside predictions, and those predictions lined up with them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .._base.errors import InputError, first_few
from .._base.spelling import clean, key
from .._taxonomy import Taxonomy
from .._taxonomy.labels import learn_labels
from ..metrics._confusion import ClassRule
from . import Data
from .datasets import DATASETS
from .loader import Loader
from .tables.joining import join
from .tables.label_files import Answers, read_answers
from .tables.posts import MissingColumnError
from .tables.table_file import TableFile

LabelColumn = list[str | None]


class Aligned(NamedTuple):
    """One task's gold and predicted labels, row by row."""

    task: str
    gold: LabelColumn
    predicted: LabelColumn
    is_cascade: bool


@dataclass(frozen=True)
class Gold:
    """Ids and a column of labels per task. An id,label file has no `data` behind it."""

    ids: list[str]
    taxonomy: Taxonomy
    columns: list[LabelColumn]
    data: Data | None = None

    @classmethod
    def read(
        cls, loader: Loader, source: str, task: str | None, split: str | None, *, needs_text: bool
    ) -> "Gold":
        """Read a dataset, a table with named label columns, or an id,label file."""
        table = loader.table
        is_source = source.lower() in DATASETS or not (source == "-" or Path(source).exists())
        if is_source or needs_text or table.columns.labels or table.test:
            try:
                data = loader.load(source, needs_text=needs_text)
            except MissingColumnError as error:
                if error.column != "text":
                    raise
                raise InputError(
                    f"{error} Training `best` needs texts; without any, give a second file of "
                    "predictions to compare with."
                ) from None
            rows = data.scored_rows(data.split(split))
            return cls(rows.ids, data.taxonomy, data.taxonomy.decode(rows.codes).T.tolist(), data)
        answers = read_answers(
            TableFile(source, table.encoding), task, table.columns.id, is_gold=True
        )
        taxonomy, codes = learn_labels({(task or "label").strip(): [*map(clean, answers.cells)]})
        return cls(answers.ids, taxonomy, taxonomy.decode(codes).T.tolist())

    @property
    def classes(self) -> ClassRule:
        """The classes that macro-F1 averages over."""
        return "gold" if self.data is None else self.data.classes

    def align(self, loader: Loader, path: str, task: str | None) -> Aligned:
        """Join a predictions file by id. Without a task, its labels must show which is meant."""
        if task is not None or len(self.taxonomy) == 1:
            task = self.taxonomy.names[0 if task is None else self.taxonomy.level(task)]
        answers = read_answers(
            TableFile(path, loader.table.encoding), task, loader.table.columns.id
        )
        level = self._level_of(answers) if task is None else self.taxonomy.level(task)
        own, gold = self.taxonomy.tasks[level], self.columns[level]
        predicted, is_cascade = join(answers, self.ids, gold, own)
        return Aligned(own.name, gold, predicted, is_cascade)

    def _level_of(self, answers: Answers) -> int:
        used = {key(cell) for cell in set(answers.cells)}
        shared = [len(used & set(map(key, task.labels))) for task in self.taxonomy]
        if not max(shared) or shared.count(max(shared)) > 1:
            raise InputError(
                f"the labels in {answers.name} ({first_few(sorted(used))}) do not show which task "
                f"they are for; name it with --task: {first_few(self.taxonomy.names, 20)}"
            )
        return shared.index(max(shared))
