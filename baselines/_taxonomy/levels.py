"""The tasks of a table and their labels, as they are read one by one from coarse to fine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.arrays import Ints
from .._base.errors import first_few
from .._base.notes import note
from .inference import infer_task
from .stated import Under, no_and_yes, statements_by_task
from .tasks import Task, Taxonomy

# With fewer rows of 1 than this, a column lies inside another too easily by chance.
_FEWEST_YES_ROWS = 2


@dataclass(frozen=True)
class Levels:
    """The `tasks` read so far and their `columns` of labels, by name. None is no label.

    `stated` holds what --under says of each task that it names, read or not.
    """

    stated: Mapping[str, Under]
    tasks: dict[str, Task] = field(default_factory=dict)
    columns: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def stated_for(cls, taxonomy: Taxonomy, under: Mapping[str, str]) -> "Levels":
        """Start on other rows of tasks that are already known."""
        column_of = {task.name: task.source_column for task in taxonomy}
        return cls(statements_by_task(under, column_of))

    def add(self, task: Task, labels: list[Any]) -> None:
        """Add the next task, with each row's label."""
        self.tasks[task.name] = task
        self.columns[task.name] = labels

    def encoded(self) -> tuple[Taxonomy, Ints]:
        """Return the taxonomy of all the tasks, and the rows' codes in it."""
        taxonomy = Taxonomy(*self.tasks.values())
        return taxonomy, taxonomy.encode(list(self.columns.values()))

    def where_it_applies(self, name: str, cells: Sequence[Any]) -> list[Any]:
        """Return a task's cells, with None where --under CHILD=PARENT:LABEL leaves a row out."""
        under = self.stated.get(name)
        if under is None or under.labels is None:
            return list(cells)
        named = under.parent_labels(self.tasks[under.parent])
        rows = zip(cells, self.columns[under.parent], strict=True)
        return [cell if parent_label in named else None for cell, parent_label in rows]

    def possible_parents(self, name: str) -> list[Task]:
        """Return the task's stated parent, or else every task so far."""
        if name in self.stated:
            return [self.tasks[self.stated[name].parent]]
        return list(self.tasks.values())

    def placed(self, name: str, labels: Sequence[Any], not_under: str | None = None) -> Task:
        """Build the task that has these labels, under its stated parent or else the likeliest.

        No task that was made from the --multi column `not_under` is inferred to be the parent.
        """
        columns = {**self.columns, name: labels}
        under = self.stated.get(name)
        if under is not None:
            task = infer_task(name, [], columns)
            return under.linked(task, labels, self.tasks[under.parent], columns[under.parent])
        earlier = list(self.tasks.values())
        if not_under is not None:
            earlier = [task for task in earlier if task.listed_in != not_under]
        return infer_task(name, earlier, columns)


def suggest_under(levels: Levels) -> None:
    """Point out 0/1 columns that are 1 only where an earlier one is, and 0 in its other rows."""
    # For each 0/1 column so far: the PARENT:LABEL that names its 1, and the rows that have it.
    rows_under: dict[str, set[int]] = {}
    options = {}
    for name, task in levels.tasks.items():
        pair = no_and_yes(task)
        if pair is None or task.listed_in is not None:
            continue
        no_rows, yes_rows = (_rows_with(label, levels.columns[name]) for label in pair)
        parents = [
            parent for parent, rows in rows_under.items() if yes_rows <= rows and no_rows - rows
        ]
        if parents and len(yes_rows) >= _FEWEST_YES_ROWS and name not in levels.stated:
            # Of several columns that hold these rows, the nearest is the finest.
            options[name] = f"--under {name}={parents[-1]}"
        rows_under[f"{name}:{pair[1]}"] = yes_rows
    if options:
        note(
            f"{first_few(options)}: scored on every row, but yes only where an earlier column is. "
            f"For a level below that column, give {' '.join(options.values())}"
        )


def _rows_with(label: Any, column: Sequence[Any]) -> set[int]:
    return {row for row, found in enumerate(column) if found == label}
