"""Gold labels for scoring outside predictions, and those predictions lined up with them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from .._base.errors import InputError, MissingDataError, counted, first_few, naming
from .._base.notes import note
from .._base.spelling import key
from .._taxonomy import NONE, Taxonomy
from .._taxonomy.labels import NO, YES, learn_labels, read_for, read_listed
from ..metrics._confusion import ClassRule
from .cards import is_card
from .datasets import DATASETS
from .loader import Loader, dataset_name
from .reading import Reading
from .records import CROSS_VALIDATED, Data, Rows
from .tables.joining import MismatchError, join
from .tables.label_files import Answers, LabelFile

LabelColumn: TypeAlias = list[str | None]


class Aligned(NamedTuple):
    """One task's gold labels and a system's answers. `is_complete` says that no row lacks one."""

    task: str
    gold: LabelColumn
    answers: LabelColumn
    is_cascade: bool
    is_complete: bool = True

    @property
    def predicted(self) -> LabelColumn:
        """The answers that are scored."""
        pairs = zip(self.gold, self.answers, strict=True)
        return [own if self.is_cascade or gold is not None else None for gold, own in pairs]


@dataclass(frozen=True)
class Gold:
    """The rows that are scored. An id,label file has no `data` behind it."""

    loader: Loader
    taxonomy: Taxonomy
    rows: Rows
    data: Data | None = None
    split: str | None = None

    @classmethod
    def of(cls, loader: Loader, data: Data, split: str | None) -> "Gold":
        """Take the rows of a source that a split scores."""
        split = data.split(split)
        return cls(loader, data.taxonomy, data.scored_rows(split), data, split)

    @classmethod
    def read(
        cls, loader: Loader, source: str, task: str | None, split: str | None, *, needs_text: bool
    ) -> "Gold":
        """Read a dataset, a card, a table with named label columns, or an id,label file."""
        reading = loader.reading
        is_source = (
            dataset_name(source) or is_card(source) or not (source == "-" or Path(source).exists())
        )
        if is_source or needs_text or reading.labels or reading.multi or reading.test:
            data = loader.load(source, split, needs_text=needs_text, needs_ids=not needs_text)
            return cls.of(loader, data, split)
        name = (task or "label").strip()
        answers = LabelFile(reading.file(source), reading.id, [name]).answers(task, is_gold=True)
        if answers.ids is None:
            note(
                f"{answers.name} has no column 'id', so rows are numbered from 0; --id "
                f"names another"
            )
        ids = answers.ids or list(map(str, range(len(answers.cells))))
        with naming(answers.name):
            taxonomy, codes = learn_labels({name: answers.cells}, reading.relabelling)
        aliases = dict(zip(answers.aliases or (), ids, strict=False))
        return cls(
            loader, taxonomy, Rows(ids, answers.texts or [""] * len(ids), codes, aliases=aliases)
        )

    @property
    def classes(self) -> ClassRule:
        """The classes that macro-F1 averages over."""
        return "gold" if self.data is None else self.data.classes

    @cached_property
    def columns(self) -> list[LabelColumn]:
        """The gold labels of each task."""
        return list(self.taxonomy.decode(self.rows.codes).T.tolist())

    @property
    def reading(self) -> Reading:
        """The options, with a card's if there is one."""
        return self.loader.reading if self.data is None else self.data.reading

    def levels(self, task: str | None) -> list[int]:
        """Return the task that was named, or else all that have gold labels."""
        if task is not None:
            return [self.taxonomy.level(task)]
        return [level for level, own in enumerate(self.rows.codes.T) if (own != NONE).any()]

    def note_folds(self) -> None:
        """Say what predictions for cross-validated rows must be."""
        if self.data is not None and self.split in CROSS_VALIDATED:
            source = (
                self.data.inputs[0] if self.data.inputs and self.data.is_users else self.data.name
            )
            note(
                f"{self.data.name}: if your system trains on these rows, its predictions must be "
                f"out of fold. `offlang folds {source} --split {self.split}`, with the same "
                "options and seed, prints the baselines' folds."
            )

    def align(self, path: str, task: str | None, column: str | None = None) -> list[Aligned]:
        """Read a predictions file, for every task that it has a column for or else for one."""
        file = self._open(path, column)
        levels = self.levels(task)
        named = [own for own in levels if key(self.taxonomy.names[own]) in file.keys]
        is_listed = all(self.taxonomy.tasks[level].listed_in for level in levels)
        if len(levels) > 1 and (column or not named) and not is_listed:
            answers = file.answers(None, column)
            return [self._join(answers, self._level_of(answers))]
        return [self._join(self._answers(file, level, column), level) for level in named or levels]

    def _open(self, path: str, column: str | None) -> LabelFile:
        # A card's encoding is its corpus's, and --columns fits only a file laid out as gold is.
        reading, known = self.reading, [label for task in self.taxonomy for label in task.labels]
        file = replace(reading, encoding=self.loader.reading.encoding).file(path, columns=())
        names = [*filter(None, [column]), *reading.labels, *self.taxonomy.names]
        if reading.columns and path != "-":
            with suppress(InputError):
                like_gold = LabelFile(
                    replace(file, columns=reading.columns, skip_bad_rows=False), reading.id, names
                )
                if not like_gold.starts_with_ids:
                    return like_gold
        return LabelFile(file, reading.id, names, known)

    def _answers(self, file: LabelFile, level: int, column: str | None) -> Answers:
        task = self.taxonomy.tasks[level]
        if task.listed_in is None or (key(task.name) in file.keys and not column):
            return file.answers(task.name, column)
        answers = file.answers(task.listed_in, column, is_multi=True)
        if set(map(str, answers.cells)) <= {NO, YES}:
            return answers
        listed = read_listed(task, answers.cells, self.reading.relabelling)
        return replace(answers, cells=listed, by_task=False)

    def _level_of(self, answers: Answers) -> int:
        shared = [
            len(set(self._labels(list(set(answers.cells)), level)).intersection(task.labels))
            for level, task in enumerate(self.taxonomy)
        ]
        if not max(shared) or shared.count(max(shared)) > 1:
            raise InputError(
                f"the labels in {answers.name} "
                f"({first_few(sorted(set(answers.cells)))}) do not show "
                f"which task they are for; name it with --task: "
                f"{first_few(self.taxonomy.names, 20)}"
                ". If they are other names for its labels, give --map OLD=NEW."
            )
        return shared.index(max(shared))

    def _labels(self, cells: Sequence[str], level: int) -> LabelColumn:
        task = self.taxonomy.tasks[level]
        return read_for(task, cells, self.reading.relabelling, is_top=not self._is_lower(level))

    def _is_lower(self, level: int) -> bool:
        return self.taxonomy.parents[level] is not None or None in self.columns[level]

    def _join(self, answers: Answers, level: int) -> Aligned:
        """Only a column named as the task, as `predict` writes it, may say "does not apply"."""
        task, gold, labels = (
            self.taxonomy.tasks[level],
            self.columns[level],
            self._labels(answers.cells, level),
        )
        is_cascade = (
            self._is_lower(level) and answers.by_task and (answers.from_predict or None in labels)
        )
        needed = [
            i for i, own in zip(self.rows.ids, gold, strict=True) if is_cascade or own is not None
        ]
        try:
            joined = join(answers, labels, self.rows, needed, task, may_stop=is_cascade)
        except MismatchError as error:
            raise InputError(f"{error}{self._other_split(answers)}") from None
        if ignored := len(self.rows) - len(needed):
            note(
                f"{answers.name}: not scoring {counted(ignored, 'row')} independently, since "
                f"task {task.name} has no gold label there"
            )
        return Aligned(task.name, gold, joined.labels, is_cascade, joined.is_complete)

    def _other_split(self, answers: Answers) -> str:
        """Notice development ids that are scored against the test set, or the reverse."""
        dataset = DATASETS.get(self.data.name) if self.data and not self.data.is_users else None
        if dataset is None or "dev" not in dataset.parts:
            return ""
        part, title = ("test", "test") if self.split == "dev" else ("dev", "development")
        try:
            ids = (
                dataset.load(replace(self.loader.store, download=False), part).scored_rows(part).ids
            )
        except MissingDataError:
            return f"\n  if they are for the {title} set, give --split {part}"
        # Row numbers, as COLD has, fit any set that is large enough.
        own = set(answers.ids or ())
        is_other = len(answers.cells) == len(ids) or (own and own <= set(ids) - set(self.rows.ids))
        return f"\n  these are the rows of the {title} set: give --split {part}" if is_other else ""
