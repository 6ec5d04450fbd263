"""A system is a name and its predictions, however they were made.

Every figure is computed from those alone, so a recipe and a user's file are scored alike.

A `Column` is a task and how it is scored, such as ("b", "independent") or ("b", "cascade"). Each is
one column of the results table. A *run* is one set of predictions, such as one seed's.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import stdev
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..basics.errors import counted
from ..basics.types import Floats, Labels, Mask
from ..hierarchy import Column
from ..metrics.scores import Scores, score_run
from ..metrics.significance import Comparison, compare_runs, interval_of_runs, mean_scores
from ..model.explanation import TopFeatures
from ..tables.dataset import Dataset

if TYPE_CHECKING:
    # Only for types, since scoring a file should not wait for the learners to load.
    from ..learners.learner import FitRecord
    from ..recipes import Recipe

_EVERY_ROW = slice(None)


class Invalid(Enum):
    """Marks an answer that is not a valid label, under --invalid-as-wrong. It is never a class."""

    ANSWER = "invalid"


class Diagnostics(NamedTuple):
    """What the report shows of a recipe, apart from its predictions.

    - `scores` holds each row's score for each label, in the first run.
    - `features` holds each level's most heavily weighted n-grams, in the first fold.
    - `fit_records` say what the learner did in each fold of each run.
    """

    recipe: "Recipe"
    scores: Floats
    features: Sequence[TopFeatures]
    fit_records: list["FitRecord"]


@dataclass(frozen=True)
class System:
    """A system's name and its predictions.

    - `predictions[column][run]` holds a label for each row.
    - `origin` is the pattern of an added system's files, or an estimator's repr. A recipe has "".
    - `leak` is a warning, if the system is a saved model that was trained on the scored rows.
    - `used_rules` are the rules of --map and --cut that applied to its files.
    """

    name: str
    predictions: Mapping[Column, Mapping[str, Labels]]
    diagnostics: Diagnostics | None = None
    origin: str = ""
    is_added: bool = False
    leak: str | None = None
    used_rules: frozenset[str] = frozenset()

    @property
    def title(self) -> str:
        """The name to show in tables, with a remark if the system trained on the scored rows."""
        return f"{self.name} (trained on the scored rows)" if self.leak else self.name

    @property
    def is_headline(self) -> bool:
        """Whether this is the headline recipe, `best`, which comes first in the default table."""
        return self.diagnostics is not None and self.diagnostics.recipe.is_headline

    def first_run(self, column: Column) -> Labels:
        """Return the first run's labels, even for the rows that are not scored."""
        return next(iter(self.predictions[column].values()))

    def scored_runs(self, data: Dataset, column: Column) -> list[Labels]:
        """Return each run's labels, with None in the rows that are not scored."""
        is_scored = data.is_scored(column)
        return [as_scored(run, is_scored) for run in self.predictions[column].values()]

    def n_invalid(self, data: Dataset, column: Column) -> int:
        """Count the scored answers that are no label, in all the runs together."""
        runs = np.array(list(self.predictions[column].values()))
        return int((runs[:, data.is_scored(column)] == Invalid.ANSWER).sum())


def as_scored(answers: Labels, is_scored: Mask) -> Labels:
    """Replace invalid answers, and those in unscored rows, with None.

    An invalid answer then counts as a miss.
    """
    return np.where(is_scored & (answers != Invalid.ANSWER), answers, np.array(None))


def describe_invalid(data: Dataset, system: System) -> Iterator[str]:
    """Count, for each task, the answers that --invalid-as-wrong has scored as misses."""
    for (task, scoring), runs in system.predictions.items():
        n_invalid = system.n_invalid(data, (task, scoring))
        is_first_levels_copy = (
            scoring == "cascade"
            and data.hierarchy.task(task).parent is None
            and (task, "independent") in system.predictions
        )
        if n_invalid and not is_first_levels_copy:
            where = f"the task {task}" if scoring == "independent" else f"the cascade of {task}"
            in_all = f" over {len(runs)} runs" if len(runs) > 1 else ""
            yield (
                f"{system.name} has {counted(n_invalid, 'invalid answer')} in {where}{in_all}, "
                "scored as wrong."
            )


class SystemScore(NamedTuple):
    """One system's scores in one column of the table, averaged over its runs.

    - `low` and `high` are the ends of the 95% interval of macro-F1.
    - `runs` maps each run's name to its macro-F1.
    - `is_top` marks the highest macro-F1 of the column.
    - `is_tied` marks a system that is not significantly worse than the top one, by the paired test
      with Holm's correction.
    """

    scores: Scores
    low: float
    high: float
    runs: dict[str, float]
    is_top: bool = False
    is_tied: bool = False

    @property
    def deviation(self) -> float | None:
        """The standard deviation of macro-F1, if there are several runs."""
        return stdev(self.runs.values()) if len(self.runs) > 1 else None


def score_system(
    data: Dataset, column: Column, system: System, seed: int, rows: Mask | slice = _EVERY_ROW
) -> SystemScore:
    """Score each of a system's runs on these rows, and average them."""
    task, _ = column
    truth, classes = data.gold(task)[rows], data.classes
    runs = [run[rows] for run in system.scored_runs(data, column)]
    scores = [score_run(truth, run, classes) for run in runs]
    low, high = interval_of_runs(truth, runs, classes, seed, data.scored.families.family[rows])
    by_name = zip(system.predictions[column], scores, strict=True)
    return SystemScore(
        mean_scores(scores), low, high, {name: run.macro_f1 for name, run in by_name}
    )


def compare_systems(
    data: Dataset,
    column: Column,
    pair: tuple[System, System],
    seed: int,
    rows: Mask | slice = _EVERY_ROW,
) -> Comparison:
    """Compare two systems on these rows with the paired significance test."""
    task, _ = column
    first, second = ([run[rows] for run in system.scored_runs(data, column)] for system in pair)
    families = data.scored.families.family[rows]
    return compare_runs(data.gold(task)[rows], first, second, data.classes, seed, families)
