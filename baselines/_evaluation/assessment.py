"""What `score` finds out about one system."""

from collections.abc import Iterator
from dataclasses import dataclass

from .._base.errors import first_few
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


def below_minimum(assessments: list[Assessment], minimum: float) -> Iterator[str]:
    """Describe each task that misses the minimum.

    A task is judged by its independent score, or by its cascade if it has no other.
    """
    macro_f1s: dict[str, float] = {}
    for assessment in assessments:
        task, _ = assessment.column
        macro_f1s.setdefault(task, assessment.entry.scores.macro_f1)
    for task, score in macro_f1s.items():
        # Rounded, so that a score of exactly the minimum is not failed by floating-point error.
        if round(score, 12) < minimum:
            yield f"{task}: macro-F1 {score:.6f} is below the minimum of {minimum}"


def why_invalid(
    gold: Gold, system: System, task: str | None, *, is_for_every_task: bool
) -> Iterator[str]:
    """Say why a system's scores cannot pass a minimum, however high they are.

    A known dataset is often scored a file at a time, so there a file for one task lacks nothing.
    """
    if system.leak:
        yield f"{system.leak}, and cannot pass a minimum. Score it on held-out rows."
    answered = {name for name, _ in system.predictions}
    wanted = [gold.taxonomy.names[level] for level in gold.levels(task)]
    lacking = [name for name in wanted if name not in answered]
    is_dataset = gold.data is not None and not gold.data.is_users
    if lacking and (is_for_every_task or len(answered) > 1 or not is_dataset):
        yield (
            f"{system.name} has no answers for {first_few(lacking, 20)}, so it cannot pass a "
            "minimum there. To check one task alone, name it with --task."
        )
