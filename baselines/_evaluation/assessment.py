"""What `score` finds out about one system."""

from dataclasses import dataclass

from .._base.errors import first_few
from .._base.notes import warn
from .._data.gold import Gold
from .._taxonomy.scored_rows import Column
from .scoreboard import Entry
from .sliced_scores import ScoredSlice, score_slices
from .systems import System
from .users_systems import scored_runs


@dataclass(frozen=True)
class Assessment:
    """A system's figures for one task in one scoring: on all the rows, and on each slice."""

    column: Column
    entry: Entry
    slices: list[ScoredSlice]


def assess(gold: Gold, system: System, seed: int) -> list[Assessment]:
    """Score every column that the system answers."""
    assessments = []
    for column in system.predictions:
        task, _ = column
        truth, runs = gold.labels(task), scored_runs(gold, system, column)
        entry = Entry.of(truth, runs, gold.classes, seed, gold.rows.families.family)
        assessments.append(Assessment(column, entry, score_slices(gold, truth, runs, seed)))
    return assessments


def below_minimum(assessments: list[Assessment], minimum: float) -> dict[str, float]:
    """Return the macro-F1 of each task that misses the minimum.

    A task is judged by its independent score, or by its cascade if it has no other.
    """
    macro_f1s: dict[str, float] = {}
    for assessment in assessments:
        task, _ = assessment.column
        macro_f1s.setdefault(task, assessment.entry.scores.macro_f1)
    # Rounded, so that a score of exactly the minimum is not failed by floating-point error.
    return {task: score for task, score in macro_f1s.items() if round(score, 12) < minimum}


def warn_of_unchecked_tasks(gold: Gold, system: System, task: str | None) -> None:
    """Warn that a minimum says nothing about the tasks of gold's that the system lacks."""
    answered = {name for name, _ in system.predictions}
    wanted = [gold.taxonomy.names[level] for level in gold.levels(task)]
    unchecked = [name for name in wanted if name not in answered]
    if unchecked:
        warn(
            f"{system.name} has no answers for {first_few(unchecked, 20)}, so --min-macro-f1 "
            "checks nothing there. If that is meant, name the one task to check with --task."
        )
