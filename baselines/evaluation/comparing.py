"""What `score` finds out about one system, and `compare` about two, in all and by slice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..basics.errors import InputError, first_few
from ..basics.notes import note
from ..basics.spelling import guarded
from ..basics.types import Labels, Mask
from ..basics.writing import csv_text, replacing
from ..hierarchy import Column
from ..metrics.significance import ClassChange, Comparison, class_changes, compare_runs
from ..tables.dataset import without_leaks
from .gold import Gold, slicing_columns
from .scoreboard import Entry
from .systems import System
from .users_systems import scored_runs

# With fewer rows than this, a score and even its interval are mostly chance.
ENOUGH_ROWS = 30


class Slice(NamedTuple):
    """The `n` scored rows that have one `value` in a `column`. An empty cell has the value ""."""

    column: str
    value: str
    n: int
    rows: Mask
    n_gold_labels: int

    @property
    def is_too_small(self) -> bool:
        """Whether it has too few rows to tell anything."""
        return self.n < ENOUGH_ROWS


class ScoredSlice(NamedTuple):
    """One system on a slice. A cascade's slice with false alarms alone has no `entry`."""

    slice: Slice
    entry: Entry | None


class ComparedSlice(NamedTuple):
    """Two systems on a slice. A cascade's slice with false alarms alone has no `comparison`."""

    slice: Slice
    comparison: Comparison | None


def score_slices(
    gold: Gold, truth: Labels, runs: Mapping[str, Labels], seed: int
) -> list[ScoredSlice]:
    """Score each slice of each column of --by, the lowest macro-F1 first.

    `truth` holds one task's gold labels, and `runs` each run's labels for the same rows.
    """
    ranked = []
    for slices in _slices_by_column(gold, truth, list(runs.values())):
        scored = []
        for part in slices:
            labels = {name: run[part.rows] for name, run in runs.items()}
            entry = None
            if part.n_gold_labels:
                families = gold.rows.families.family[part.rows]
                entry = Entry.of(truth[part.rows], labels, gold.classes, seed, families)
            scored.append(ScoredSlice(part, entry))
        ranked += sorted(scored, key=_macro_f1)
    return ranked


def compare_slices(
    gold: Gold, truth: Labels, first: Sequence[Labels], second: Sequence[Labels], seed: int
) -> list[ComparedSlice]:
    """Compare on each slice of each column of --by, starting where the first system trails most."""
    ranked = []
    for slices in _slices_by_column(gold, truth, [*first, *second]):
        compared = []
        for part in slices:
            first_runs = [run[part.rows] for run in first]
            second_runs = [run[part.rows] for run in second]
            result = None
            if part.n_gold_labels:
                families = gold.rows.families.family[part.rows]
                result = compare_runs(
                    truth[part.rows], first_runs, second_runs, gold.classes, seed, families
                )
            compared.append(ComparedSlice(part, result))
        ranked += sorted(compared, key=_difference)
    return ranked


def rows_in_play(truth: Labels, runs: Sequence[Labels]) -> Mask:
    """Mark the rows that have a label in gold or in any run. The others are in no figure."""
    has_label: Mask = pd.notna(np.vstack([truth, *runs])).any(axis=0)
    return has_label


def _slices_by_column(gold: Gold, truth: Labels, runs: Sequence[Labels]) -> Iterator[list[Slice]]:
    in_play = rows_in_play(truth, runs)
    for name, values in slicing_columns(gold).items():
        slices = []
        for value in sorted(set(values[in_play])):
            rows = in_play & (values == value)
            n_gold_labels = len(set(truth[rows]) - {None})
            slices.append(Slice(name, value, int(rows.sum()), rows, n_gold_labels))
        yield slices


def _macro_f1(scored: ScoredSlice) -> float:
    return np.inf if scored.entry is None else scored.entry.scores.macro_f1


def _difference(compared: ComparedSlice) -> float:
    return np.inf if compared.comparison is None else compared.comparison.difference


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
    wanted = [gold.hierarchy.names[level] for level in gold.levels(task)]
    lacking = [name for name in wanted if name not in answered]
    is_dataset = gold.data is not None and not gold.data.is_users
    if lacking and (is_for_every_task or len(answered) > 1 or not is_dataset):
        yield (
            f"{system.name} has no answers for {first_few(lacking, 20)}, so it cannot pass a "
            "minimum there. To check one task alone, name it with --task."
        )


@dataclass(frozen=True)
class Contrast:
    """Two systems' runs for one column, and how they differ: in all, by class and by slice."""

    column: Column
    n_rows: int
    first_runs: list[Labels]
    second_runs: list[Labels]
    comparison: Comparison
    per_class: dict[Any, ClassChange]
    slices: list[ComparedSlice]


def contrast(gold: Gold, first: System, second: System, seed: int) -> Contrast:
    """Compare two systems on the first task that both answer in the same scoring."""
    column = _shared_column(first, second)
    task, _ = column
    truth = gold.labels(task)
    first_runs = list(scored_runs(gold, first, column).values())
    second_runs = list(scored_runs(gold, second, column).values())
    return Contrast(
        column,
        int(rows_in_play(truth, [*first_runs, *second_runs]).sum()),
        first_runs,
        second_runs,
        compare_runs(truth, first_runs, second_runs, gold.classes, seed, gold.rows.families.family),
        class_changes(truth, first_runs, second_runs, gold.classes),
        compare_slices(gold, truth, first_runs, second_runs, seed),
    )


def train_best(gold: Gold, seed: int, n_jobs: int) -> System:
    """Train the recipe `best` on gold's source, as `run` would."""
    # Imported here, since comparing two files should not wait for scikit-learn to load.
    from .benchmark import run_experiments
    from .experiment import plan

    assert gold.data is not None
    experiment = plan(gold.loader, without_leaks(gold.data, gold.data.split(gold.split)), ["best"])
    (outcome,) = run_experiments([experiment], gold.split, seeds=[seed], n_jobs=n_jobs)
    (best,) = outcome.systems.values()
    return best


def write_differing_rows(gold: Gold, found: Contrast, path: Path) -> int:
    """Write the rows where the systems' first runs differ, as CSV, and return their number."""
    task, _ = found.column
    truth, first, second = gold.labels(task), found.first_runs[0], found.second_runs[0]
    lines = [["id", "text", "gold", "first", "second"]]
    for row in np.flatnonzero(first != second):
        cells = gold.rows.ids[row], gold.rows.texts[row], truth[row], first[row], second[row]
        lines.append(["" if cell is None else guarded(cell) for cell in cells])
    with replacing(path) as file:
        file.write(csv_text(lines).encode(errors="backslashreplace"))
    return len(lines) - 1


def _shared_column(first: System, second: System) -> Column:
    shared = [column for column in first.predictions if column in second.predictions]
    if not shared:
        raise InputError(_why_nothing_is_shared(first, second))
    task, _ = shared[0]
    if any(other_task != task for other_task, _ in shared):
        note(f"comparing on the task {task}; --task names another")
    return shared[0]


def _why_nothing_is_shared(first: System, second: System) -> str:
    """Return the message for systems of different tasks, or of different scorings."""
    second_tasks = [task for task, _ in second.predictions]
    for task, scoring in first.predictions:
        if task in second_tasks:
            cascade, independent = (first, second) if scoring == "cascade" else (second, first)
            return (
                f"{cascade.name} holds a cascade's labels, which are empty where the level above "
                f"stopped, and {independent.name} the task's own label for each row. Make both "
                f"alike: `offlang predict --task {task}` writes the second kind."
            )
    first_task, _ = next(iter(first.predictions))
    return (
        f"{first.name} is for the task {first_task}, and {second.name} for {second_tasks[0]}; "
        "name the task with --task"
    )
