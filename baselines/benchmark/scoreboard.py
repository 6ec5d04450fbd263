"""One source's table: every system's scores, and the paired tests between the systems.

A *column* of the table is a task and how it is scored, such as ("b", "independent") or ("b",
"cascade"). The *featured* system is the one that the report analyses in detail, usually `best`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from ..basics.types import Ints
from ..hierarchy import Column
from ..learners.folds import N_FOLDS, strata_of
from ..metrics.significance import Comparison, holm
from ..metrics.wording import ALPHA
from ..tables.dataset import Dataset
from .planning import Experiment, Plan
from .signature import signature_of
from .splits import fold_numbers
from .systems import System, SystemScore, compare_systems, score_system


class CorrectedComparison(NamedTuple):
    """A paired test, and its p-value after Holm's correction."""

    comparison: Comparison
    p_holm: float


@dataclass(frozen=True)
class Scoreboard:
    """All that the report says of one source. `score_systems` makes it.

    - `entries` has the scores, by column and then by system.
    - `comparisons` has the paired tests, by column and then by pair of systems.
    - `lexicon_gains` has what the lexicon adds, by plain recipe and then by task.
    - `featured` is the system that the report analyses in detail, usually `best`.
    - `folds` has each row's fold under the first seed, if the rows were cross-validated.
    - `warnings` are those that bear on the scores.
    """

    data: Dataset
    plan: Plan
    systems: Mapping[str, System]
    seeds: Sequence[int]
    entries: Mapping[Column, dict[str, SystemScore]]
    comparisons: Mapping[Column, dict[tuple[str, str], CorrectedComparison]]
    lexicon_gains: Mapping[str, dict[str, Comparison]]
    featured: System
    folds: Ints | None
    signature: str
    warnings: Sequence[str]

    @property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return self.data.task_names()

    @property
    def n_folds(self) -> int:
        """The number of folds, which is under five for a tiny table, or 0 for a held-out set."""
        return 0 if self.folds is None else int(self.folds.max()) + 1

    @property
    def is_stratified(self) -> bool:
        """Whether the folds are stratified by label. A very small table's folds may not be."""
        return self.data.split == "cv" and bool(strata_of(self.data.train.codes, N_FOLDS).any())

    @property
    def has_runs(self) -> bool:
        """Whether any score is a mean of several runs."""
        columns = self.entries.values()
        return any(len(entry.runs) > 1 for column in columns for entry in column.values())


def score_systems(
    experiment: Experiment,
    systems: Mapping[str, System],
    seeds: Sequence[int] = (0,),
    warnings: Sequence[str] = (),
) -> Scoreboard:
    """Score and compare the systems on every task, independently and in a cascade."""
    data, seed = experiment.data, seeds[0]

    @cache
    def compare(column: Column, first: str, second: str) -> Comparison:
        return compare_systems(data, column, (systems[first], systems[second]), seed)

    def score_column(column: Column) -> dict[str, SystemScore]:
        answering = [system for system in systems.values() if column in system.predictions]
        return {system.name: score_system(data, column, system, seed) for system in answering}

    def test_column(column: Column) -> dict[tuple[str, str], CorrectedComparison]:
        """Test every system against the top one, and the user's own against the featured one."""
        names = list(entries[column])
        rivals_of = {_top_of(ranked(entries[column], systems)): names}
        rivals_of.setdefault(featured.name, [name for name in names if systems[name].origin])
        tested: dict[tuple[str, str], CorrectedComparison] = {}
        for second, firsts in rivals_of.items():
            pairs = [(first, second) for first in firsts if first != second]
            results = [compare(column, *pair) for pair in pairs]
            corrected = holm([result.p_value for result in results])
            tested |= dict(zip(pairs, map(CorrectedComparison, results, corrected), strict=True))
        return tested

    entries = _by_column(data, score_column)
    featured = _featured(systems, [entries[task, "independent"] for task in data.task_names()])
    comparisons = _by_column(data, test_column)
    lexicon_gains = {
        plain: {
            task: compare((task, "independent"), recipe.name, plain) for task in data.task_names()
        }
        for recipe in experiment.plan.recipes
        if (plain := recipe.adds_lexicon_to) is not None and plain in systems
    }
    return Scoreboard(
        data,
        experiment.plan,
        systems,
        seeds,
        {
            column: scores | _with_marks(ranked(scores, systems), comparisons[column])
            for column, scores in entries.items()
        },
        comparisons,
        lexicon_gains,
        featured,
        fold_numbers(data, seed) if data.is_cross_validated else None,
        signature_of(experiment, seeds),
        warnings,
    )


def ranked(
    entries: Mapping[str, SystemScore], systems: Mapping[str, System]
) -> dict[str, SystemScore]:
    """Return a column's scores, except those of models trained on the scored rows."""
    return {name: entry for name, entry in entries.items() if not systems[name].leak}


_Result = TypeVar("_Result")


def _by_column(data: Dataset, compute: Callable[[Column], _Result]) -> dict[Column, _Result]:
    """Return `compute(column)` for each column of the table.

    A task with no parent scores the same in a cascade, so it is computed once for both columns.
    """
    results: dict[Column, _Result] = {}
    for task in data.task_names():
        results[task, "independent"] = independent = compute((task, "independent"))
        has_parent = data.hierarchy.task(task).parent
        results[task, "cascade"] = compute((task, "cascade")) if has_parent else independent
    return results


def _featured(systems: Mapping[str, System], by_task: list[dict[str, SystemScore]]) -> System:
    """Return the headline recipe, usually `best`, or else the system with the best macro-F1.

    Macro-F1 is summed over the tasks. Systems from --add are never chosen.
    """

    def rank(system: System) -> tuple[bool, float]:
        return system.is_headline, sum(entries[system.name].scores.macro_f1 for entries in by_task)

    return max((system for system in systems.values() if not system.is_added), key=rank)


def _top_of(entries: Mapping[str, SystemScore]) -> str:
    """Name the system with the highest macro-F1, or the first if there is a tie."""
    return max(entries, key=lambda name: entries[name].scores.macro_f1)


def _with_marks(
    entries: Mapping[str, SystemScore], comparisons: Mapping[tuple[str, str], CorrectedComparison]
) -> dict[str, SystemScore]:
    """Mark the top systems of a column, and those that are not significantly worse."""
    top = _top_of(entries)
    marked = {}
    for name, entry in entries.items():
        is_top = math.isclose(entry.scores.macro_f1, entries[top].scores.macro_f1, rel_tol=1e-12)
        is_tied = not is_top and comparisons[name, top].p_holm >= ALPHA
        marked[name] = entry._replace(is_top=is_top, is_tied=is_tied)
    return marked
