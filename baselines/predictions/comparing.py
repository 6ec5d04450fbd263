"""What `score` and `compare` show beyond a score: the slices of --by, and where systems differ.

A *slice* is the scored rows that share one value, such as one topic, in a column that --by names. A
`Column` argument is a task and how it is scored, such as ("b", "cascade").
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..basics.errors import InputError
from ..basics.notes import note
from ..basics.types import Mask
from ..basics.writing import guarded_csv, replacing
from ..benchmark.systems import System, compare_systems, score_system
from ..datasets.loader import Loader
from ..hierarchy import Column
from ..tables.dataset import Dataset, without_leaks
from .gold import slicing_columns

# With fewer rows than this, a score and even its interval are mostly chance.
_ENOUGH_ROWS = 30
_SCORE_FIGURES = ("macro_f1", "macro_f1_low", "macro_f1_high")
_COMPARISON_FIGURES = ("first", "second", "difference", "low", "high")


class Slice(NamedTuple):
    """The scored rows that share one value in a --by column, and their scores.

    - `column` and `value` identify the slice. An empty cell has the value "".
    - `n` is the number of rows, and `n_gold_labels` the number of distinct gold labels in them.
    - `figures` holds the scores by name. They are all None if no row has a gold label, as when a
      cascade's slice holds only false alarms.
    """

    column: str
    value: str
    n: int
    n_gold_labels: int
    figures: Mapping[str, float | None]

    @property
    def is_too_small(self) -> bool:
        """Whether it has too few rows to tell anything."""
        return self.n < _ENOUGH_ROWS


def score_slices(data: Dataset, column: Column, system: System, seed: int) -> list[Slice]:
    """Score each slice of each column of --by, the lowest macro-F1 first."""

    def measure(rows: Mask) -> Sequence[float]:
        entry = score_system(data, column, system, seed, rows)
        return entry.scores.macro_f1, entry.low, entry.high

    return _slices(data, column, [system], measure, _SCORE_FIGURES, order_by="macro_f1")


def compare_slices(
    data: Dataset, column: Column, pair: tuple[System, System], seed: int
) -> list[Slice]:
    """Compare on each slice of each column of --by, starting where the first system trails most."""

    def measure(rows: Mask) -> Sequence[float]:
        comparison = compare_systems(data, column, pair, seed, rows)
        return [getattr(comparison, name) for name in _COMPARISON_FIGURES]

    return _slices(data, column, pair, measure, _COMPARISON_FIGURES, order_by="difference")


def _slices(
    data: Dataset,
    column: Column,
    systems: Sequence[System],
    measure: Callable[[Mask], Sequence[float]],
    names: Sequence[str],
    order_by: str,
) -> list[Slice]:
    """Compute the figures on every slice, and sort each column's slices by `order_by`."""

    def rank(part: Slice) -> float:
        figure = part.figures[order_by]
        return np.inf if figure is None else figure

    task, _ = column
    truth, in_play = data.gold(task), rows_in_play(data, column, systems)
    ranked = []
    for heading, values in slicing_columns(data).items():
        slices = []
        for value in sorted(set(values[in_play])):
            rows = in_play & (values == value)
            n_labels = len(set(truth[rows]) - {None})
            figures = (
                dict(zip(names, measure(rows), strict=True)) if n_labels else dict.fromkeys(names)
            )
            slices.append(Slice(heading, value, int(rows.sum()), n_labels, figures))
        ranked += sorted(slices, key=rank)
    return ranked


def rows_in_play(data: Dataset, column: Column, systems: Sequence[System]) -> Mask:
    """Mark the rows that have a label in gold or in some run. The other rows affect no score."""
    task, _ = column
    runs = [run for system in systems for run in system.scored_runs(data, column)]
    has_label: Mask = pd.notna(np.vstack([data.gold(task), *runs])).any(axis=0)
    return has_label


def train_best(loader: Loader, data: Dataset, seed: int, n_jobs: int) -> System:
    """Train the recipe `best` on the training rows of `data`, as `offlang run` would."""
    # Imported here, since comparing two files should not wait for scikit-learn to load.
    from ..benchmark.planning import plan_experiment
    from ..benchmark.running import train_systems

    experiment = plan_experiment(loader.folder, without_leaks(data), ["best"])
    (best,) = train_systems([experiment], seeds=[seed], n_jobs=n_jobs)[0].values()
    return best


def shared_column(first: System, second: System) -> Column:
    """Return the first (task, "independent" or "cascade") pair that both systems answer."""
    shared = [column for column in first.predictions if column in second.predictions]
    if not shared:
        raise InputError(_why_nothing_is_shared(first, second))
    task, _ = shared[0]
    if any(other_task != task for other_task, _ in shared):
        note(f"comparing on the task {task}; --task names another")
    return shared[0]


def _why_nothing_is_shared(first: System, second: System) -> str:
    """Return the error message for two systems that cannot be compared.

    Either they answer different tasks, or one is a cascade and the other answers independently.
    """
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


def write_differing_rows(
    data: Dataset, column: Column, pair: tuple[System, System], path: Path
) -> int:
    """Write the rows where the systems' first runs differ, as CSV, and return their number."""
    task, _ = column
    truth = data.gold(task)
    first, second = (system.scored_runs(data, column)[0] for system in pair)
    rows = zip(data.scored.ids, data.scored.texts, truth, first, second, strict=True)
    differing = list(compress(rows, first != second))
    with replacing(path) as file:
        file.write(guarded_csv([("id", "text", "gold", "first", "second"), *differing]))
    return len(differing)
