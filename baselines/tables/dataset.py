"""A dataset or a user's table after it has been read: its rows, labels and splits.

`without_leaks` takes out the training rows that copy a held-out one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import set_apart
from ..basics.types import Ints, Labels, Mask
from ..hierarchy import NONE, Column, Hierarchy
from ..labels.relabelling import RatingRange
from ..metrics.scores import ClassRule
from ..text.copies import Families, find_families, first_copy_in
from .citations import Citation
from .options import PARTS, ReadOptions

SAMPLE_NOTICE = "bundled sample: model-written and model-labelled; not a benchmark result"
CROSS_VALIDATED = ("cv", "grouped-cv")
_LARGE_LOSS = 0.1

NARROWED = (
    "So many texts are alike that one family of copies would hold over a tenth of the rows. Among "
    "those, only closer or exact copies count."
)


class Published(NamedTuple):
    """A published system's macro-F1 in each task, as printed. A missing score is None.

    `citation` is the reference in full, if it is a paper other than the dataset's own.
    """

    system: str
    scores: tuple[str | None, ...]
    reference: str
    citation: Citation | None = None


class DoubtfulLabel(NamedTuple):
    """A label that is probably a mistake.

    `place` says where it first occurs, and `problem` what is wrong, as in "has only this row".
    """

    task: str
    label: str
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: in {self.task}, the label {self.label!r} {self.problem}"


@dataclass(frozen=True)
class Rows:
    """Texts with their ids and label codes.

    - `groups` holds each row's group, such as its thread, if there are groups.
    - `selected_from` holds all the file's rows, if these are a subset. Predictions may cover the
      whole file.
    - `has_ids` is False if the file has no ids. `ids` then holds row numbers from 0.
    - `places` gives each row's location for messages, such as "posts.csv, line 7".
    - `columns` maps each heading of the file to that column's cells.
    - `overruled` maps a task to the ids of the rows that have a label although --under says that
      the task does not apply.
    - `minus_ones` maps a task to its first label -1, if -1 may mean "not scored" there.
    """

    ids: list[str]
    texts: list[str]
    codes: Ints
    groups: Labels | None = None
    selected_from: "Rows | None" = None
    has_ids: bool = True
    places: list[str] = field(default_factory=list)
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    overruled: Mapping[str, set[str]] = field(default_factory=dict)
    minus_ones: Mapping[str, DoubtfulLabel] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def whole_file(self) -> "Rows":
        """Every row of the file, those that were left out included."""
        return self.selected_from or self

    @cached_property
    def families(self) -> Families:
        """Which of these rows are copies of each other."""
        return find_families(self.texts)

    def broken(self, hierarchy: Hierarchy, level: int) -> Mask:
        """Mark the rows whose label at this level contradicts its parent in the file."""
        overruled = self.overruled.get(hierarchy.names[level], ())
        is_overruled = np.array([identifier in overruled for identifier in self.ids], dtype=bool)
        return np.asarray(hierarchy.broken(self.codes, level) | is_overruled)

    def select(self, kept: Mask) -> "Rows":
        """Return only the marked rows. The others stay in `whole_file`."""
        return replace(
            self,
            ids=list(compress(self.ids, kept)),
            texts=list(compress(self.texts, kept)),
            codes=self.codes[kept],
            groups=None if self.groups is None else self.groups[kept],
            selected_from=self.whole_file,
            places=list(compress(self.places, kept)),
            columns={name: list(compress(cells, kept)) for name, cells in self.columns.items()},
        )

    def labelled(self, name: str, *, suggest_map: bool = True) -> "Rows":
        """Drop the rows that have no label at any level, and tell the user.

        `name` is the file's name, for the message.
        """
        has_label = (self.codes != NONE).any(axis=1)
        if has_label.all():
            return self
        if not has_label.any():
            raise InputError(f"{name} has no labelled row")
        left_out = list(compress(self.ids, ~has_label))
        message = (
            f"{name}: leaving out {counted(len(left_out), 'row')} with no label "
            f"(ids {first_few(left_out)})."
        )
        if suggest_map:
            advice = "If empty or NULL cells are a class, name it with --map."
            warn(f"{message} {advice}", under_table=False)
        else:
            note(message)
        return self.select(has_label)


@dataclass(frozen=True)
class Dataset:
    """Everything that is needed to train on one source and to score it.

    - `held_out` maps "dev" and "test" to their rows, if those parts were read.
    - `split` says which rows are scored: "dev", "test", or the training rows under "cv" or
      "grouped-cv". It is "train" until `with_split` is called.
    """

    name: str
    title: str
    language: str
    hierarchy: Hierarchy
    train: Rows
    held_out: Mapping[str, Rows] = field(default_factory=dict)
    split: str = "train"
    classes: ClassRule = "gold"

    # Where the data came from. `is_users` is True for a user's table, and False for a built-in one.
    # `sizes` counts the rows of every part, even of a part that was not read. Its key "unused"
    # counts the rows that a split column held out, but that a --dev or --test file replaced.
    is_sample: bool = False
    is_users: bool = False
    options: ReadOptions = field(default_factory=ReadOptions)
    path: str | None = None
    checksums: dict[str, str] = field(default_factory=dict)
    sizes: Mapping[str, int] = field(default_factory=dict)

    # Shown with the results. `shaped_best` is True if the recipe `best` was designed on this data.
    citation: Citation | None = None
    published: tuple[Published, ...] = ()
    caveat: str = ""
    shaped_best: bool = False

    # What was found while reading a user's table:
    # - `scales`: the range of each task's ratings before --cut.
    # - `doubtful_labels`: the labels that cannot be trained on.
    # - `used_rules`: the rules of --map and --cut that applied.
    # - `held_out_texts`: the texts of all development and test rows.
    scales: Mapping[str, RatingRange] = field(default_factory=dict)
    doubtful_labels: tuple[DoubtfulLabel, ...] = ()
    used_rules: frozenset[str] = frozenset()
    held_out_texts: tuple[str, ...] = ()
    # The rows that were taken out of `train`, because they copy a held-out text.
    left_out: Rows | None = None
    # For gold from an id,label file: the rows with an empty label. The file has no parent task, so
    # an empty cell is taken to mean that the task does not apply.
    empty_cells: Mask | None = None

    def with_split(self, asked: str | None) -> "Dataset":
        """Choose which rows are scored.

        Raise an error if the data lacks the split that is asked for.
        """
        if asked is None:
            return replace(self, split="test" if "test" in self.held_out else self.usual_folds)
        parts = [part for part in ("test", "dev") if self.is_users or part in self.sizes]
        if asked not in ("test", *parts, *CROSS_VALIDATED):
            choices = ", ".join([*parts, *CROSS_VALIDATED])
            raise InputError(f"there is no split {asked!r} of {self.name}; choose from {choices}")
        if asked in PARTS and asked not in self.held_out:
            name_one = f"name one with --{asked} or --split-column"
            way_out = name_one if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no {PARTS[asked]} set; {way_out}")
        if asked == "grouped-cv" and self.train.groups is None:
            way_out = "name their column with --group" if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no groups; {way_out}")
        return replace(self, split=asked)

    @property
    def usual_folds(self) -> str:
        """The default kind of cross-validation: "grouped-cv" if a user gave groups, else "cv"."""
        return "grouped-cv" if self.is_users and self.train.groups is not None else "cv"

    @property
    def is_cross_validated(self) -> bool:
        """Whether the training rows themselves are scored, each by a model that did not see it."""
        return self.split in CROSS_VALIDATED

    @property
    def standard_split(self) -> str:
        """The split on which published scores are measured."""
        return "test" if "test" in self.sizes else "cv"

    @property
    def comparable(self) -> tuple[Published, ...]:
        """The published scores, or () if they were measured on another split than this run's."""
        return self.published if self.split == self.standard_split else ()

    @property
    def scored(self) -> Rows:
        """The rows that are predicted and scored."""
        return self.held_out.get(self.split, self.train)

    @property
    def parts(self) -> dict[str, Rows]:
        """The training rows and any scored held-out rows, by names such as "training"."""
        if self.split not in self.held_out:
            return {PARTS["train"]: self.train}
        return {PARTS["train"]: self.train, PARTS[self.split]: self.scored}

    @property
    def unseen_texts(self) -> list[str]:
        """The texts of the scored held-out rows, or [] if the training rows are scored."""
        return self.scored.texts if self.split in self.held_out else []

    @property
    def kept_groups(self) -> Labels | None:
        """Each training row's group, or None if folds need not keep groups together.

        A user's groups are always kept together. A built-in dataset's are only under grouped-cv.
        """
        return self.train.groups if self.is_users or self.split == "grouped-cv" else None

    @cached_property
    def overlap(self) -> int:
        """How many held-out rows have a copy in training. Finding them reads every text."""
        return int((first_copy_in(self.scored.texts, self.train.texts) >= 0).sum())

    def gold(self, task: str) -> Labels:
        """Return the scored rows' labels in a task, with None where a row has none."""
        return self.hierarchy.task(task).decode(self.scored.codes[:, self.hierarchy.level(task)])

    def levels(self, task: str | None = None) -> list[int]:
        """Return the level of `task` in a list, or by default every level that has gold labels."""
        if task is not None:
            return [self.hierarchy.level(task)]
        return [level for level, codes in enumerate(self.scored.codes.T) if (codes != NONE).any()]

    def task_names(self, task: str | None = None) -> list[str]:
        """Return the named task, or by default the name of every task that has gold labels."""
        return [self.hierarchy.names[level] for level in self.levels(task)]

    def is_scored(self, column: Column) -> Mask:
        """Mark the rows that are scored in one column of the results table.

        - Independent scoring uses the rows that have a gold label for the task.
        - Cascade scoring also uses every row that has a gold label for the task's top ancestor,
          since an answer where the task does not apply is a false alarm.
        """
        task, scoring = column
        level, codes = self.hierarchy.level(task), self.scored.codes
        counts: Mask = codes[:, level] != NONE
        if scoring == "cascade":
            counts |= codes[:, self.hierarchy.path(level)[0]] != NONE
            if self.empty_cells is not None:
                counts |= self.empty_cells
        return counts


def without_leaks(data: Dataset) -> Dataset:
    """Leave out the training rows that copy a held-out row, unless --keep-copies was given.

    Cross-validation scores the training rows themselves, so it keeps them all.
    """
    if not data.held_out_texts or data.is_cross_validated:
        return data
    leaks = first_copy_in(data.train.texts, data.held_out_texts) >= 0
    if not leaks.any():
        return data
    left_out, kept = data.train.select(leaks), data.train.select(~leaks)
    if data.options.keep_copies:
        warn(
            f"{data.name}: --keep-copies trains on {describe_leaks(data, left_out)}, "
            "which flatters the scores"
        )
        return data
    for task, before, after in zip(data.hierarchy, data.train.codes.T, kept.codes.T, strict=True):
        lost = [repr(task.labels[code]) for code in np.setdiff1d(before, [*after, NONE])]
        if lost:
            raise InputError(
                f"{data.name}: in {task.name}, every training row of {first_few(lost)} copies a "
                "development or test row, so nothing of it is left to train on. --keep-copies "
                "trains on them all the same, which flatters the scores."
            )
    message = f"{data.name}: leaving out {describe_leaks(data, left_out)}"
    if leaks.mean() > _LARGE_LOSS:
        warn(f"{message}, which is {leaks.mean():.0%} of the training rows", under_table=False)
    else:
        note(message)
    return replace(data, train=kept, left_out=left_out)


def describe_leaks(data: Dataset, rows: Rows) -> str:
    """Count the training rows that copy a held-out row, in all and for each task."""
    labelled = (rows.codes != NONE).sum(axis=0)
    by_task = [
        f"{n:,} in task {set_apart(task)}"
        for task, n in zip(data.hierarchy.names, labelled, strict=True)
    ]
    held_out = " or ".join(
        PARTS.get(name, "other held-out") for name in data.sizes if name != "train"
    )
    return (
        f"{counted(len(rows), 'training row')} with a copy among the {held_out} rows "
        f"({', '.join(by_task)})"
    )


def describe_copies(rows: Rows) -> list[str]:
    """Return the lines that tell the user of the copies among some rows, if there are any."""
    lines = []
    if rows.families.n_copies:
        lines.append(
            f"found {counted(rows.families.n_copies, 'row')} with the text of an earlier row, or "
            "nearly; copies are kept in one fold"
        )
    if rows.families.is_narrowed:
        lines.append(NARROWED)
    return lines
