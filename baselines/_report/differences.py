"""Where a user's system and the featured recipe differ, before any markup."""

from collections import defaultdict
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Labels
from .._data import Rows
from .._evaluation.scoreboard import Board
from .._evaluation.systems import System
from .._taxonomy import Task
from .._taxonomy.scored_rows import Column
from .._text.contacts import with_placeholders
from ..metrics import Comparison, Scores
from ..metrics._changes import ClassChange, class_changes
from ..metrics._runs import compare_runs

_EXAMPLES_SHOWN = 6


class Example(NamedTuple):
    """A row that one system gets right, with the wrong answer of the other."""

    id: str
    text: str
    gold: Any
    wrong: Any


class Side(NamedTuple):
    """One of two systems. `right_alone` counts the rows that only its first run gets right."""

    name: str
    n_runs: int
    scores: Scores
    right_alone: int
    examples: list[Example]


class Difference(NamedTuple):
    """The user's system against the baseline on one task. Changes are the user's minus its."""

    task: Task
    is_cascade: bool
    users: Side
    baseline: Side
    comparison: Comparison
    per_class: dict[Any, ClassChange]


def differences(board: Board, system: System) -> list[Difference]:
    """Compare a system with the featured one on each task that it answers.

    The scoring is independent, unless the system gave only a cascade's labels.
    """
    found = []
    for task in board.tasks:
        columns: list[Column] = [(task, "independent"), (task, "cascade")]
        answered = [column for column in columns if column in system.predictions]
        if answered:
            found.append(_difference(board, system.name, answered[0]))
    return found


def _difference(board: Board, name: str, column: Column) -> Difference:
    outcome, baseline = board.outcome, board.featured.name
    taxonomy, classes = outcome.data.taxonomy, outcome.data.classes
    gold, users_runs = outcome.runs(name, column)
    _, baseline_runs = outcome.runs(baseline, column)
    families = outcome.rows.families.family
    comparison = compare_runs(gold, users_runs, baseline_runs, classes, outcome.seeds[0], families)
    users_side = Side(
        name,
        len(users_runs),
        board.entries[column][name].scores,
        comparison.only_first_right,
        _examples(outcome.rows, gold, users_runs[0], baseline_runs[0]),
    )
    baseline_side = Side(
        baseline,
        len(baseline_runs),
        board.entries[column][baseline].scores,
        comparison.only_second_right,
        _examples(outcome.rows, gold, baseline_runs[0], users_runs[0]),
    )
    task, scoring = column
    return Difference(
        taxonomy.task(task),
        scoring == "cascade",
        users_side,
        baseline_side,
        comparison,
        class_changes(gold, users_runs, baseline_runs, classes),
    )


def _examples(rows: Rows, gold: Labels, right: Labels, wrong: Labels) -> list[Example]:
    """Pick a few rows that only one system gets right, taking each kind of mistake in turn."""
    by_kind = defaultdict(list)
    for row in np.flatnonzero((right == gold) & (wrong != gold)):
        example = Example(rows.ids[row], with_placeholders(rows.texts[row]), gold[row], wrong[row])
        by_kind[example.gold, example.wrong].append(example)
    commonest_first = sorted(by_kind.values(), key=len, reverse=True)
    in_turn = filter(None, chain.from_iterable(zip_longest(*commonest_first)))
    return list(islice(in_turn, _EXAMPLES_SHOWN))
