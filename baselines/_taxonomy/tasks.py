"""Tasks, their labels, and which labels each parent label allows.

Inside the package labels travel as codes: a (rows, tasks) array of positions in each task's
labels, with NONE where the task does not apply.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .._base.arrays import Floats, Ints, Labels, Mask
from .._base.errors import InputError, first_few
from .._base.pickling import Pickled
from .._base.spelling import key

NONE = -1


@dataclass(frozen=True)
class Task(Pickled):
    """One level of a hierarchy.

    `allows` maps each parent label to the labels that may follow it; a parent label that is
    left out stops the row. An outside label such as SWSR's "non-sexist" needs no special
    case: it is the only label that its parent label allows. `question` and `meanings` are for
    readers, and `harmless` is the first-level label that means "nothing found". A yes/no task that
    was made from a column of several labels a cell has that column's name as `listed_in`.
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
        """Declare a task by what each label of its parent allows."""
        labels = dict.fromkeys(label for group in allows.values() for label in group)
        return cls(name, tuple(labels), parent, allows, **facts)

    def find(self, name: Any) -> Any:
        """Return the first-level label that a user means, however they spell it."""
        for label in self.labels:
            if key(str(label)) == key(str(name)):
                return label
        raise InputError(
            f"the first level has no label {name!r}; choose from {first_few(self.labels, 20)}"
        )

    def decode(self, codes: Ints) -> Labels:
        """Turn this task's codes into labels, with None for NONE."""
        return np.array([*self.labels, None], dtype=object)[codes]


class Taxonomy(Pickled):
    """Tasks from coarse to fine. Scores hold one column per label, task after task."""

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

    def path(self, level: int) -> list[int]:
        """Return the tasks from the topmost above this one down to itself."""
        parent = self.parents[level]
        return [level] if parent is None else [*self.path(parent), level]

    @cached_property
    def allowed(self) -> list[Mask]:
        """Per task, parent labels by own labels, with a last row for the parent code NONE."""
        masks = []
        for task, parent in zip(self.tasks, self.parents, strict=True):
            if parent is None:
                groups = [task.labels]
            else:
                groups = [*(task.allows.get(label, ()) for label in self.tasks[parent].labels), ()]
            masks.append(np.array([[label in group for label in task.labels] for group in groups]))
        return masks

    def choices(self, codes: Ints, level: int) -> Mask:
        """Return rows by labels: what each row's parent code leaves open at this level."""
        parent = self.parents[level]
        return self.allowed[level][
            np.full(len(codes), NONE) if parent is None else codes[:, parent]
        ]

    def broken(self, codes: Ints, level: int) -> Mask:
        """Mark the rows whose label, or lack of one, their parent label does not allow."""
        choices, own = self.choices(codes, level), codes[:, level]
        return np.where(own == NONE, choices.any(axis=1), ~choices[np.arange(len(own)), own])

    def independent(self, scores: Floats) -> Ints:
        """Choose each task's top label, whatever the level above chose."""
        return np.column_stack([scores[:, columns].argmax(axis=1) for columns in self.columns])

    def cascade(self, scores: Floats, first: Ints | None = None) -> Ints:
        """Choose the top label that the chosen parent allows; `first` overrides level one."""
        codes = np.full((len(scores), len(self)), NONE)
        for level, columns in enumerate(self.columns):
            choices = self.choices(codes, level)
            top = np.where(choices, scores[:, columns], -np.inf).argmax(axis=1)
            codes[:, level] = np.where(choices.any(axis=1), top, NONE)
            if level == 0 and first is not None:
                codes[:, 0] = first
        return codes

    def probabilities(self, scores: Floats) -> list[Floats]:
        """Per task, the chance of reaching it and getting each label.

        Each parent label's probability is shared among the labels that it allows, so a
        row sums to 1 minus the chance that the cascade stops above this task.
        """
        joint: list[Floats] = []
        for columns, parent, allowed in zip(self.columns, self.parents, self.allowed, strict=True):
            own = scores[:, columns]
            odds = np.exp(np.maximum(own - own.max(axis=1, keepdims=True), -500))
            above = np.ones((len(own), 1)) if parent is None else joint[parent]
            follows = allowed[: above.shape[1]]
            totals = odds @ follows.T
            joint.append(odds * ((above / np.where(totals > 0, totals, 1)) @ follows))
        return joint

    def encode(self, columns: Sequence[Sequence[Any]]) -> Ints:
        """Turn one column of labels per task into codes; None stands for NONE."""
        coded = []
        for task, column in zip(self.tasks, columns, strict=True):
            code_of = {None: NONE} | {label: code for code, label in enumerate(task.labels)}
            if unknown := [label for label in dict.fromkeys(column) if label not in code_of]:
                raise InputError(f"task {task.name} has no label {first_few(unknown)}")
            coded.append(np.array([code_of[label] for label in column], dtype=np.int64))
        return np.column_stack(coded)

    def decode(self, codes: Ints) -> Labels:
        """Turn codes back into labels, with None for NONE."""
        return np.column_stack([task.decode(own) for task, own in zip(self, codes.T, strict=True)])

    def describe(self) -> list[str]:
        """Say in a line per task what it holds and when it applies."""
        lines = []
        for task in self.tasks:
            if task.parent is None:
                lines.append(f"{task.name}: {first_few(task.labels, 20)}")
                continue
            above: dict[tuple[Any, ...], list[str]] = {}
            for parent_label, group in task.allows.items():
                above.setdefault(group, []).append(str(parent_label))
            lines += [
                f"{task.name}, where {task.parent} is {' or '.join(when)}: {first_few(group, 20)}"
                for group, when in above.items()
            ]
        return lines
