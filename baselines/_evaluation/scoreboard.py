"""Every figure of the results table, computed from predictions alone."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import NamedTuple

from .._base.arrays import Labels
from .._taxonomy import NONE
from ..metrics import ClassScores, Comparison, Scores, score
from ..metrics._confusion import ClassRule
from ..metrics._runs import are_tied, compare_runs, interval_of_runs
from .signature import sign
from .systems import Column, Outcome, System


class Entry(NamedTuple):
    """One system's figures, averaged over its `runs`, whose macro-F1 stands by their names.

    `is_tied` says that the paired test cannot tell it from the top.
    """

    scores: Scores
    low: float
    high: float
    is_top: bool
    is_tied: bool
    runs: dict[str, float]

    @property
    def deviation(self) -> float | None:
        """The standard deviation of macro-F1, if there are several runs."""
        return stdev(self.runs.values()) if len(self.runs) > 1 else None


@dataclass(frozen=True)
class Board:
    """One source's entries by column, then system; and what each lexicon recipe gains.

    `asked_order` has the recipes as the user named them, and `warnings` what bears on the scores.
    """

    outcome: Outcome
    entries: dict[Column, dict[str, Entry]]
    lexicon_gains: dict[str, dict[str, Comparison]]
    asked_order: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return list(dict.fromkeys(task for task, _ in self.entries))

    @property
    def featured(self) -> System:
        """The system that the report takes apart: the headline recipe, or else the strongest."""

        def rank(system: System) -> tuple[bool, float]:
            own = (self.entries[task, "independent"][system.name] for task in self.tasks)
            return system.is_headline, sum(entry.scores.macro_f1 for entry in own)

        return max((own for own in self.outcome.systems.values() if not own.is_added), key=rank)

    @cached_property
    def signature(self) -> str:
        """The line that stands under each table."""
        return sign(self.outcome)

    @property
    def has_runs(self) -> bool:
        """Whether any entry is a mean."""
        return any(len(own.runs) > 1 for column in self.entries.values() for own in column.values())


def make_board(outcome: Outcome) -> Board:
    """Score every system on every task, in both ways."""
    entries: dict[Column, dict[str, Entry]] = {}
    gains: dict[str, dict[str, Comparison]] = {}
    for task, codes in zip(outcome.data.taxonomy, outcome.rows.codes.T, strict=True):
        if (codes == NONE).all():
            continue
        alone: Column = task.name, "independent"
        cascade: Column = task.name, "cascade"
        entries[alone] = _entries(outcome, alone)
        entries[cascade] = _entries(outcome, cascade) if task.parent else entries[alone]
        for name, system in outcome.systems.items():
            plain = system.workings.recipe.adds_lexicon_to if system.workings else None
            if plain and plain in entries[alone]:
                gain = compare_runs(*_paired(outcome, alone, name, plain))
                gains.setdefault(plain, {})[task.name] = gain
    return Board(outcome, entries, gains)


def _entries(outcome: Outcome, column: Column) -> dict[str, Entry]:
    classes, entries = outcome.data.classes, {}
    for name, system in outcome.systems.items():
        if column in system.predictions:
            gold, runs = outcome.runs(name, column)
            scores = [score(gold, run, classes) for run in runs]
            by_run = dict(
                zip(system.predictions[column], (own.macro_f1 for own in scores), strict=True)
            )
            low, high = interval_of_runs(gold, runs, classes, outcome.seeds[0])
            entries[name] = Entry(_mean(scores), low, high, False, False, by_run)
    top = max(entries, key=lambda name: entries[name].scores.macro_f1)
    for name, entry in entries.items():
        is_top = math.isclose(entry.scores.macro_f1, entries[top].scores.macro_f1, rel_tol=1e-12)
        is_tied = not is_top and are_tied(*_paired(outcome, column, name, top))
        entries[name] = entry._replace(is_top=is_top, is_tied=is_tied)
    return entries


def _paired(
    outcome: Outcome, column: Column, first: str, second: str
) -> tuple[Labels, Sequence[Labels], Sequence[Labels], ClassRule, int]:
    """Gather what a test between two systems takes."""
    runs = *outcome.runs(first, column), outcome.runs(second, column)[1]
    return *runs, outcome.data.classes, outcome.seeds[0]


def _mean(runs: Sequence[Scores]) -> Scores:
    """Average every figure. The confusion matrix is the first run's."""

    def of_class(each: Sequence[ClassScores]) -> ClassScores:
        precision, recall, f1, _ = map(fmean, zip(*map(astuple, each), strict=True))
        return ClassScores(precision, recall, f1, each[0].support)

    labels = dict.fromkeys(label for run in runs for label in run.per_class)
    return Scores(
        round(fmean(run.n for run in runs)),
        fmean(run.macro_f1 for run in runs),
        fmean(run.accuracy for run in runs),
        fmean(run.weighted_f1 for run in runs),
        {
            own: of_class([run.per_class[own] for run in runs if own in run.per_class])
            for own in labels
        },
        of_class([run.weighted for run in runs]),
        runs[0].confusion,
    )
