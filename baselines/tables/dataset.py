"""What a source holds once it is read: its rows, and the facts about them.

`without_leaks` takes out the training rows that copy a held-out one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.types import Ints, Labels, Lexicon, Mask
from ..hierarchy import NONE, Hierarchy
from ..labels.relabelling import Scale
from ..metrics.scores import ClassRule
from ..text.copies import Families, find_families
from ..text.group_names import GroupNames
from .citations import Citation
from .reading import PARTS, Reading

SAMPLE_NOTICE = "bundled sample: model-written and model-labelled; not a benchmark result"
CROSS_VALIDATED = ("cv", "grouped-cv")
# Asked for in place of a split, this loads a user's development set beside their test set.
EVERY_PART = "every part"

NARROWED = (
    "So many texts are alike that one family of copies would hold over a tenth of the rows. Among "
    "those, only closer or exact copies count."
)


class Published(NamedTuple):
    """Macro-F1 per task as its reference prints it, with None where it gives no figure.

    `citation` is the reference in full, if it is a paper other than the dataset's own.
    """

    system: str
    scores: tuple[str | None, ...]
    reference: str
    citation: Citation | None = None


class Stray(NamedTuple):
    """A label, the place of its first row, and the end of a sentence on what is wrong with it."""

    task: str
    label: str
    place: str
    problem: str

    def __str__(self) -> str:
        return f"{self.place}: in {self.task}, the label {self.label!r} {self.problem}"


@dataclass(frozen=True)
class Rows:
    """Texts with their ids, label codes and, optionally, groups.

    Predictions are made for whole files, so `listed` keeps every id of the file if some rows
    were left out. Without `has_ids`, the ids are row numbers from 0. `places` says where each row
    of a user's table stands, as in "posts.csv, line 7". `columns` holds the cells of the
    file's columns by their headings, for --by. `overruled` holds, by task, the ids of the rows
    that have a label where --under says that the task does not apply.
    """

    ids: list[str]
    texts: list[str]
    codes: Ints
    groups: Labels | None = None
    listed: list[str] = field(default_factory=list)
    has_ids: bool = True
    places: list[str] = field(default_factory=list)
    columns: Mapping[str, list[Any]] = field(default_factory=dict)
    overruled: Mapping[str, set[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def ids_in_file(self) -> list[str]:
        """Every id of the file, those of the rows that were left out included."""
        return self.listed or self.ids

    @cached_property
    def families(self) -> Families:
        """Which of these rows are copies of each other."""
        return find_families(self.texts)

    def frame(self, hierarchy: Hierarchy) -> pd.DataFrame:
        """Return a DataFrame with the columns id, text and one for each task."""
        labels = pd.DataFrame(hierarchy.decode(self.codes), columns=hierarchy.names, dtype=object)
        return pd.concat([pd.DataFrame({"id": self.ids, "text": self.texts}), labels], axis=1)

    def broken(self, hierarchy: Hierarchy, level: int) -> Mask:
        """Mark the rows that contradict the hierarchy at this level, as their file has them."""
        overruled = self.overruled.get(hierarchy.names[level], ())
        is_overruled = np.array([identifier in overruled for identifier in self.ids], dtype=bool)
        return np.asarray(hierarchy.broken(self.codes, level) | is_overruled)

    def select(self, kept: Mask) -> "Rows":
        """Return only the marked rows. The ids of the others stay in `listed`."""
        return replace(
            self,
            ids=list(compress(self.ids, kept)),
            texts=list(compress(self.texts, kept)),
            codes=self.codes[kept],
            groups=None if self.groups is None else self.groups[kept],
            listed=self.ids_in_file,
            places=list(compress(self.places, kept)),
            columns={name: list(compress(cells, kept)) for name, cells in self.columns.items()},
        )

    def labelled(self, name: str, *, suggest_map: bool = True) -> "Rows":
        """Leave out the rows that have no label at any level, and tell the user, naming `name`."""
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

    `test` holds the held-out rows that are scored: the development set if `test_name` is "dev".
    `dev` is filled only where EVERY_PART was loaded. `is_users` says that the source is the
    user's own table and not a known dataset, and `inputs` are the paths of the user's files.
    `shaped_best` says that the recipe `best` was designed on these training rows.
    `scales` has an entry for each task whose labels --cut made from ratings or shares.
    `held_out_names` are the held-out sets that a known dataset has, loaded or not; a user's table
    may have either. `held_out_texts` are those of all a user's development and test rows, scored
    or not, and `left_out` the rows that were taken out of `train` because they copy one of them.
    `strays` are the labels that may be scored, but that nothing can be trained for.
    `sizes` counts the rows of each part that the source has, loaded or not and labelled or not.
    """

    name: str
    title: str
    language: str
    hierarchy: Hierarchy
    train: Rows
    test: Rows | None = None
    classes: ClassRule = "gold"
    checksums: dict[str, str] = field(default_factory=dict)
    published: tuple[Published, ...] = ()
    citation: Citation | None = None
    lexicon: Lexicon = field(default_factory=dict)
    group_names: GroupNames | None = None
    caveat: str = ""
    shaped_best: bool = False
    is_sample: bool = False
    is_users: bool = False
    test_name: str = "test"
    reading: Reading = field(default_factory=Reading)
    inputs: tuple[str, ...] = ()
    scales: Mapping[str, Scale] = field(default_factory=dict)
    dev: Rows | None = None
    held_out_names: tuple[str, ...] = ("test", "dev")
    held_out_texts: tuple[str, ...] = ()
    left_out: Rows | None = None
    strays: tuple[Stray, ...] = ()
    sizes: Mapping[str, int] = field(default_factory=dict)

    @property
    def held_out(self) -> dict[str, Rows]:
        """The development and test rows that were loaded, under "dev" and "test"."""
        parts = {"dev": self.dev, self.test_name: self.test}
        return {part: rows for part, rows in parts.items() if rows is not None}

    def split(self, asked: str | None) -> str:
        """Return the split to use, refusing one that this data does not have."""
        if asked not in (None, self.test_name, *CROSS_VALIDATED):
            choices = ", ".join([*self.held_out_names, *CROSS_VALIDATED])
            raise InputError(f"there is no split {asked!r} of {self.name}; choose from {choices}")
        if asked == self.test_name and self.test is None:
            name_one = f"name one with --{asked} or --split-column"
            way_out = name_one if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no {PARTS[self.test_name]} set; {way_out}")
        if asked == "grouped-cv" and self.train.groups is None:
            way_out = "name their column with --group" if self.is_users else "use --split cv"
            raise InputError(f"{self.name} has no groups; {way_out}")
        if asked is not None:
            return asked
        return "cv" if self.test is None else self.test_name

    def keeps_groups(self, split: str) -> bool:
        """Tell whether the folds inside training keep each group of rows together.

        A user's groups always count. A known dataset's count only under the split grouped-cv.
        """
        return self.is_users or split == "grouped-cv"

    def scored_rows(self, split: str) -> Rows:
        """Return the rows that a split predicts."""
        return self.train if split in CROSS_VALIDATED or self.test is None else self.test

    def all_rows(self, split: str) -> Rows:
        """Return the rows that a split touches, the training rows first."""
        train, scored = self.train, self.scored_rows(split)
        if scored is train:
            return train
        codes = np.vstack([train.codes, scored.codes])
        return Rows(train.ids + scored.ids, train.texts + scored.texts, codes)


def copies_across(first: Sequence[str], second: Sequence[str]) -> tuple[Mask, Mask]:
    """Mark the texts of each set that have a copy in the other."""
    of_first, of_second = np.split(find_families([*first, *second]).family, [len(first)])
    return np.isin(of_first, of_second), np.isin(of_second, of_first)


def without_leaks(data: Dataset, split: str = "train") -> Dataset:
    """Leave out the training rows that copy a held-out row, unless --keep-copies was given.

    Cross-validation scores the training rows themselves, so it keeps them all.
    """
    if not data.held_out_texts or split in CROSS_VALIDATED:
        return data
    leaks, _ = copies_across(data.train.texts, data.held_out_texts)
    if not leaks.any():
        return data
    left_out, kept = data.train.select(leaks), data.train.select(~leaks)
    if data.reading.keep_copies:
        warn(
            f"{data.name}: --keep-copies trains on {describe_leaks(left_out, data.hierarchy)}, "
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
    note(f"{data.name}: leaving out {describe_leaks(left_out, data.hierarchy)}")
    return replace(data, train=kept, left_out=left_out)


def describe_leaks(rows: Rows, hierarchy: Hierarchy) -> str:
    """Count such rows, in all and for each task."""
    labelled = (rows.codes != NONE).sum(axis=0)
    by_task = [f"{n:,} in task {task}" for task, n in zip(hierarchy.names, labelled, strict=True)]
    return (
        f"{counted(len(rows), 'training row')} with a copy among the development or test rows "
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
