"""Tasks, their labels, and which labels each parent label allows.

Inside the package, labels are stored as integer *codes*, in an array of shape (rows, tasks). A code
is the label's index in its task's `labels`, or NONE (-1) where the task does not apply.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, Literal, TypeAlias

import numpy as np

from .basics.errors import InputError, first_few
from .basics.spelling import key
from .basics.types import Floats, Ints, Labels, Mask

NONE = -1
# The labels of the yes/no tasks that --multi makes from a multi-label column.
NO, YES = "no", "yes"
# Odds must not round to 0, or a parent label's probability would have no label to go to.
_LOWEST_LOG_ODDS = -500

Scoring: TypeAlias = Literal["independent", "cascade"]
# A column of the results table: a task's name, and how it is scored.
Column: TypeAlias = tuple[str, Scoring]


@dataclass(frozen=True)
class Task:
    """One question about a text, such as "is it offensive?", and its possible labels.

    - `parent` is the name of the task above this one, if there is one.
    - `allows` maps a parent label to the labels that may follow, as in {"OFF": ("TIN", "UNT")}.
      Under a parent label that is not a key, such as "NOT", this task does not apply.
    - `question` and `meanings` describe the task and each label in words, for reports.
    - `harmless` is the label that means "nothing found". Only the first task has one.
    - `listed_in` is set for a yes/no task that --multi made from a multi-label column, whose cells
      look like "insult,threat". It is the name of that column.
    """

    name: str
    labels: tuple[Any, ...]
    parent: str | None = None
    allows: Mapping[Any, tuple[Any, ...]] = field(default_factory=dict)
    question: str = ""
    meanings: Mapping[Any, str] = field(default_factory=dict)
    harmless: Any = None
    listed_in: str | None = None

    @classmethod
    def under(
        cls, parent: str, name: str, allows: Mapping[Any, tuple[Any, ...]], **facts: Any
    ) -> "Task":
        """Build a child task from `allows`, which maps each parent label to the child's labels."""
        labels = dict.fromkeys(label for group in allows.values() for label in group)
        return cls(name, tuple(labels), parent, allows, **facts)

    @property
    def source_column(self) -> str:
        """The name of the column of a table that the task is read from."""
        return self.listed_in or self.name

    def describe(self) -> list[str]:
        """List the labels, in one line for each set of parent labels that allow the same ones."""
        if self.parent is None:
            return [f"{self.name}: {first_few(self.labels, 20)}"]
        allowed_by: dict[tuple[Any, ...], list[str]] = {}
        for parent_label, labels in self.allows.items():
            allowed_by.setdefault(labels, []).append(str(parent_label))
        lines = []
        for labels, parent_labels in allowed_by.items():
            condition = f"{self.parent} is {' or '.join(parent_labels)}"
            lines.append(f"{self.name}, where {condition}: {first_few(labels, 20)}")
        return lines

    def decode(self, codes: Ints) -> Labels:
        """Turn this task's codes into labels, with None for NONE."""
        return np.array([*self.labels, None], dtype=object)[codes]


def rows_per_label(codes: Ints, n_labels: int) -> Ints:
    """Count the rows that have each of a task's labels. Those with NONE are left out."""
    return np.bincount(codes[codes != NONE], minlength=n_labels)


class Hierarchy:
    """Tasks from coarse to fine. A task's position among them is its level.

    - `parents[level]` is the level of that task's parent, or None.
    - `columns[level]` is that task's slice of a score array, which has one column for every label
      of every task.
    """

    def __init__(self, *tasks: Task) -> None:
        self.tasks = tasks
        self.names = [task.name for task in tasks]
        self.parents = [
            None if task.parent is None else self.names[:level].index(task.parent)
            for level, task in enumerate(tasks)
        ]
        edges = list(accumulate((len(task.labels) for task in tasks), initial=0))
        self.columns = [slice(start, stop) for start, stop in pairwise(edges)]
        self.n_labels = edges[-1]
        self.allowed = [self._allowed(level) for level in range(len(tasks))]

    def __iter__(self) -> Iterator[Task]:
        return iter(self.tasks)

    def __len__(self) -> int:
        return len(self.tasks)

    def level(self, name: str) -> int:
        """Return the position of the task with this name, in any letter case."""
        for level, known in enumerate(self.names):
            if known.casefold() == name.strip().casefold():
                return level
        raise InputError(f"there is no task {name!r}; choose from {first_few(self.names, 20)}")

    def task(self, name: str) -> Task:
        """Return the task with this name, in any letter case."""
        return self.tasks[self.level(name)]

    def with_harmless(self, name: Any) -> "Hierarchy":
        """Set the harmless label, given its name or its meaning. None changes nothing."""
        if name is None:
            return self
        first, *lower = self.tasks
        label_of = {key(meaning): label for label, meaning in first.meanings.items()}
        label_of |= {key(str(label)): label for label in first.labels}
        if key(str(name)) not in label_of:
            raise InputError(
                f"--harmless: the first level has no label {name!r}; choose from "
                f"{first_few(first.labels, 20)}"
            )
        return Hierarchy(replace(first, harmless=label_of[key(str(name))]), *lower)

    def path(self, level: int) -> list[int]:
        """Return the levels from the top task down to this one, such as [0, 1, 2] for level 2."""
        parent = self.parents[level]
        return [level] if parent is None else [*self.path(parent), level]

    def _allowed(self, level: int) -> Mask:
        """Return a boolean table with a row for each parent label and a column for each label.

        True means that the parent label allows the label. An extra last row is for the parent code
        NONE (-1), and is all False. A task without a parent has just one row, which is all True.
        """
        task, parent = self.tasks[level], self.parents[level]
        if parent is None:
            groups = [task.labels]
        else:
            groups = [*(task.allows.get(label, ()) for label in self.tasks[parent].labels), ()]
        return np.array([[label in group for label in task.labels] for group in groups])

    def choices(self, codes: Ints, level: int) -> Mask:
        """Return a mask of shape (n_rows, n_labels): the labels here that a row's parent allows."""
        parent = self.parents[level]
        # As an index, NONE is -1, and so takes the last row of the table.
        parent_codes = np.full(len(codes), NONE) if parent is None else codes[:, parent]
        return self.allowed[level].take(parent_codes, axis=0)

    def is_forced(self, codes: Ints, level: int) -> Mask:
        """Mark the rows whose parent label allows just one label here, and so leaves no choice."""
        return np.asarray(self.choices(codes, level).sum(axis=1) == 1)

    def broken(self, codes: Ints, level: int) -> Mask:
        """Mark the rows whose label here is not allowed by the parent label, or is missing."""
        choices, level_codes = self.choices(codes, level), codes[:, level]
        # A task with no parent may be labelled on any share of the rows.
        needs_label = choices.any(axis=1) & (self.parents[level] is not None)
        is_allowed = choices[np.arange(len(codes)), level_codes]
        return np.where(level_codes == NONE, needs_label, ~is_allowed)

    def independent(self, scores: Floats) -> Ints:
        """Choose each task's top label, whatever the level above chose."""
        return np.column_stack([scores[:, columns].argmax(axis=1) for columns in self.columns])

    def cascade(self, scores: Floats) -> Ints:
        """Choose, level by level, the top label among those that the chosen parent allows."""
        codes = np.full((len(scores), len(self)), NONE)
        for level, columns in enumerate(self.columns):
            choices = self.choices(codes, level)
            if np.count_nonzero(choices):
                top = np.where(choices, scores[:, columns], -np.inf).argmax(axis=1)
                codes[:, level] = np.where(choices.any(axis=1), top, NONE)
        return codes

    def probabilities(self, scores: Floats) -> list[Floats]:
        """Return, for each task, the probability of reaching that task and getting each label.

        Each parent label's probability is shared among the labels that it allows. So a row sums to
        1 minus the probability that the cascade stops above the task.
        """
        joint: list[Floats] = []
        for columns, parent, allowed in zip(self.columns, self.parents, self.allowed, strict=True):
            task_scores = scores[:, columns]
            below_top = task_scores - task_scores.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(below_top, _LOWEST_LOG_ODDS))
            parent_chances: Floats
            if parent is None:
                parent_chances, follows = np.ones((len(scores), 1)), allowed
            else:
                parent_chances, follows = joint[parent], allowed[:-1]
            # For each parent label, the total odds of the labels that it allows.
            totals = odds @ follows.T
            chance_per_odds = parent_chances / np.where(totals > 0, totals, 1)
            joint.append(odds * (chance_per_odds @ follows))
        return joint

    def encode(self, columns: Sequence[Sequence[Any]]) -> Ints:
        """Turn a column of labels for each task into integer codes, of shape (n_rows, n_tasks).

        A missing label, given as None, gets the code -1 (the constant NONE).
        """
        coded = []
        for task, column in zip(self.tasks, columns, strict=True):
            code_of = {None: NONE} | {label: code for code, label in enumerate(task.labels)}
            unknown = [label for label in dict.fromkeys(column) if label not in code_of]
            if unknown:
                raise InputError(f"task {task.name} has no label {first_few(unknown)}")
            coded.append(np.array([code_of[label] for label in column], dtype=np.int64))
        return np.column_stack(coded)

    def decode(self, codes: Ints) -> Labels:
        """Turn codes back into labels, with None for NONE."""
        return np.array([task.decode(codes[:, level]) for level, task in enumerate(self.tasks)]).T

    def describe(self) -> list[str]:
        """Return lines that give each task's labels, and the parent labels that allow them."""
        return [line for task in self.tasks for line in task.describe()]
