"""What `compare` finds out about two systems on one task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._base.arrays import Labels
from .._base.errors import InputError
from .._base.notes import note
from .._base.spelling import guarded
from .._base.writing import csv_text, replacing
from .._data.gold import Gold
from .._data.leaks import without_leaks
from .._taxonomy.scored_rows import Column
from ..metrics import Comparison
from ..metrics._changes import ClassChange, class_changes
from ..metrics._runs import compare_runs
from .sliced_scores import ComparedSlice, compare_slices, rows_in_play
from .systems import System
from .users_systems import scored_runs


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
    from .._training.experiment import plan
    from .benchmark import run_experiments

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
