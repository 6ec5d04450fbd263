"""A system is a name and its predictions, however they were made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from ..basics.types import Floats, Ints, Labels, Mask
from ..hierarchy import NONE, Column, Task, is_scored
from ..model.explanation import TopFeatures
from ..tables.dataset import Dataset, Rows, copies_across

if TYPE_CHECKING:
    from ..recipes import Recipe


# The label codes of each run, by the run's name.
Runs: TypeAlias = Mapping[str, Ints]


class Workings(NamedTuple):
    """What a recipe's first run can tell besides. The features are the first fold's, by level."""

    recipe: "Recipe"
    scores: Floats
    features: list[TopFeatures]
    seconds: float


@dataclass(frozen=True)
class System:
    """For each column that the system answers, each of its runs' label codes for the gold rows.

    `origin` says where a system that is no recipe came from: a pattern of files, or an estimator.
    A saved model may give `foreign_labels`, which gold lacks; their codes follow the task's own.
    `leak` is a sentence, if such a model was trained on the rows that are scored.
    """

    name: str
    predictions: Mapping[Column, Runs]
    workings: Workings | None = None
    origin: str = ""
    is_added: bool = False
    foreign_labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    leak: str | None = None

    @property
    def is_headline(self) -> bool:
        """Whether it leads the recipes."""
        return self.workings is not None and self.workings.recipe.is_headline

    def first_run(self, column: Column) -> Ints:
        """Return the run that predictions files, confusion matrices and mistakes show."""
        return next(iter(self.predictions[column].values()))

    def scored_labels(self, task: Task, column: Column, counts: Mask) -> list[Labels]:
        """Return each run's labels for the task, with None in the rows that do not count."""
        foreign = self.foreign_labels.get(task.name, ())
        label_of_code = np.array([*task.labels, *foreign, None], dtype=object)
        runs = self.predictions[column].values()
        return [label_of_code[np.where(counts, codes, NONE)] for codes in runs]


@dataclass(frozen=True)
class Outcome:
    """Systems by name, and the rows of the data that they predicted."""

    data: Dataset
    split: str
    systems: Mapping[str, System]
    seeds: Sequence[int] = (0,)
    # For cross-validation, each row's fold under the first seed.
    folds: Ints | None = None

    @property
    def rows(self) -> Rows:
        """The rows that were predicted."""
        return self.data.scored_rows(self.split)

    @cached_property
    def overlap(self) -> int:
        """How many held-out rows have a copy in training. Finding them reads every text."""
        return int(copies_across(self.data.train.texts, self.rows.texts)[1].sum())

    def labels(self, system: str, column: Column) -> tuple[Labels, Labels]:
        """Return gold and the first run's labels, both None where a row is not scored."""
        gold, runs = self.runs(system, column)
        return gold, runs[0]

    def runs(self, system: str, column: Column) -> tuple[Labels, list[Labels]]:
        """Return gold and every run's labels, all None where a row is not scored."""
        hierarchy, gold_codes = self.data.hierarchy, self.rows.codes
        task_name, _ = column
        level = hierarchy.level(task_name)
        task, counts = hierarchy.tasks[level], is_scored(hierarchy, gold_codes, column)
        runs = self.systems[system].scored_labels(task, column, counts)
        return task.decode(gold_codes[:, level]), runs
