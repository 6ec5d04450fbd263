"""A system is a name and its predictions, however they were made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from .._base.arrays import Floats, Ints, Labels
from .._data import Data, Rows
from .._model.top_features import TopFeatures
from .._taxonomy import NONE
from .._training.recipes import Recipe

Scoring: TypeAlias = Literal["independent", "cascade"]
# A task's name, and how it is scored.
Column: TypeAlias = tuple[str, Scoring]
Runs: TypeAlias = Mapping[str, Ints]


class Workings(NamedTuple):
    """What a recipe's first run can tell besides. The features are the first fold's, by level."""

    recipe: Recipe
    scores: Floats
    features: list[TopFeatures]
    seconds: float


@dataclass(frozen=True)
class System:
    """For each column that the system answers, each of its runs' label codes for the scored rows.

    `origin` says where a system that is no recipe came from: a pattern of files, or an estimator.
    """

    name: str
    predictions: Mapping[Column, Runs]
    workings: Workings | None = None
    origin: str = ""
    is_added: bool = False

    @property
    def is_headline(self) -> bool:
        """Whether it leads the recipes."""
        return self.workings is not None and self.workings.recipe.is_headline

    def first_run(self, column: Column) -> Ints:
        """Return the run that predictions files, confusion matrices and mistakes show."""
        return next(iter(self.predictions[column].values()))


@dataclass(frozen=True)
class Outcome:
    """Systems by name, and the rows of the data that they predicted."""

    data: Data
    split: str
    systems: Mapping[str, System]
    seeds: Sequence[int] = (0,)
    # For cross-validation, each row's fold under the first seed.
    folds: Ints | None = None

    @property
    def rows(self) -> Rows:
        """The rows that were predicted."""
        return self.data.scored_rows(self.split)

    def labels(self, system: str, column: Column) -> tuple[Labels, Labels]:
        """Return gold and the first run's labels, both None where a row is not scored."""
        gold, runs = self.runs(system, column)
        return gold, runs[0]

    def runs(self, system: str, column: Column) -> tuple[Labels, list[Labels]]:
        """Return gold and every run's labels."""
        taxonomy, gold = self.data.taxonomy, self.rows.codes
        level = taxonomy.level(column[0])
        # In a cascade, a row that nobody labelled at the top is no false alarm.
        judged_by = level if column[1] == "independent" else taxonomy.path(level)[0]
        is_scored = (gold[:, judged_by] != NONE) | (gold[:, level] != NONE)
        task, runs = taxonomy.tasks[level], self.systems[system].predictions[column].values()
        return task.decode(gold[:, level]), [
            task.decode(np.where(is_scored, own, NONE)) for own in runs
        ]
