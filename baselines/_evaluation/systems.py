"""A system is a name and its predictions, however they were made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from .._base.arrays import Floats, Ints, Labels
from .._data import Data, Rows
from .._model.top_features import TopFeatures
from .._taxonomy import NONE, Taxonomy
from .._training.recipes import Recipe

Scoring: TypeAlias = Literal["independent", "cascade"]
# A task's name, and how it is scored.
Column: TypeAlias = tuple[str, Scoring]


class Workings(NamedTuple):
    """What a recipe can tell besides. The features are those of the first fold, by level."""

    recipe: Recipe
    scores: Floats
    features: list[TopFeatures]
    seconds: float


@dataclass(frozen=True)
class System:
    """A label code for each scored row, in each column that the system answers."""

    name: str
    predictions: Mapping[Column, Ints]
    workings: Workings | None = None

    @property
    def is_headline(self) -> bool:
        """Whether it leads the tables."""
        return self.workings is not None and self.workings.recipe.is_headline


@dataclass(frozen=True)
class Outcome:
    """Systems by name, and the rows of the data that they predicted."""

    data: Data
    split: str
    systems: Mapping[str, System]

    @property
    def rows(self) -> Rows:
        """The rows that were predicted."""
        return self.data.scored_rows(self.split)

    def labels(self, system: str, column: Column) -> tuple[Labels, Labels]:
        """Return gold and predicted labels for every row, both None where a row is not scored."""
        taxonomy, gold = self.data.taxonomy, self.rows.codes
        level = taxonomy.level(column[0])
        # In a cascade, a row that nobody labelled at the top is no false alarm.
        judged_by = level if column[1] == "independent" else taxonomy.path(level)[0]
        is_scored = (gold[:, judged_by] != NONE) | (gold[:, level] != NONE)
        predicted = np.where(is_scored, self.systems[system].predictions[column], NONE)
        task = taxonomy.tasks[level]
        return task.decode(gold[:, level]), task.decode(predicted)


def by_column(taxonomy: Taxonomy, independent: Ints, cascade: Ints) -> dict[Column, Ints]:
    """Split (rows, tasks) codes into the columns of a table."""
    ways: dict[Scoring, Ints] = {"independent": independent, "cascade": cascade}
    return {
        (task, scoring): codes[:, level]
        for level, task in enumerate(taxonomy.names)
        for scoring, codes in ways.items()
    }
