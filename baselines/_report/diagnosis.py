"""What the report says about one source's featured system, before any markup."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Ints, Mask
from .._base.errors import first_few
from .._evaluation.scoreboard import Board
from .._evaluation.systems import Outcome, System, Workings
from .._taxonomy import NONE, Taxonomy
from .sheet import short

_MISTAKES_SHOWN = 8


class Node(NamedTuple):
    """A label, the rows that reach it, and the tasks that follow it."""

    label: Any
    rows: int
    branches: dict[str, list["Node"]]


class Fates(NamedTuple):
    """The cascade on the rows where a task applies, by the task that first went wrong.

    `let_through` counts the other rows that reached the task.
    """

    right: int
    lost_at: dict[str, int]
    let_through: int


class Mistake(NamedTuple):
    """A wrong answer; `margin` is the chosen label's score minus the gold one's, with offsets."""

    id: str
    text: str
    gold: Any
    predicted: Any
    margin: float


def leads(board: Board) -> str:
    """Say in a sentence which system leads each task, and whether by more than chance."""
    clauses = []
    for task in board.tasks:
        entries = board.entries[task, "independent"]
        tops = [name for name, entry in entries.items() if entry.is_top]
        tied = [name for name, entry in entries.items() if entry.is_tied]
        score = short(entries[tops[0]].scores.macro_f1)
        if len(entries) == 1:
            clauses.append(f"on task {task}, {tops[0]} is the only system, with {score}")
        elif len(tops) > 1:
            clauses.append(f"on task {task}, {first_few(tops, 3)} share the lead with {score}")
        else:
            rivals = tied[0] if len(tied) == 1 else f"{len(tied)} other systems"
            verdict = (
                f"not significantly ahead of {rivals}"
                if tied
                else "significantly ahead of every other system"
            )
            clauses.append(f"on task {task}, {tops[0]} leads with {score}, {verdict}")
    sentence = "; ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def label_tree(taxonomy: Taxonomy, codes: Ints, above: int | None = None) -> dict[str, list[Node]]:
    """Count the labels of the tasks under `above`, leaving out those with no rows."""
    tree = {}
    for level, task in enumerate(taxonomy):
        if taxonomy.parents[level] == above:
            own = codes[:, level]
            parts = {task.labels[code]: codes[own == code] for code in np.unique(own[own != NONE])}
            tree[task.name] = [
                Node(label, len(rows), label_tree(taxonomy, rows, level))
                for label, rows in parts.items()
            ]
    return {name: nodes for name, nodes in tree.items() if nodes}


def fates(outcome: Outcome, system: System, level: int) -> Fates:
    """Follow each row down the cascade to this task."""
    taxonomy, gold = outcome.data.taxonomy, outcome.rows.codes
    said = {name: system.first_run((name, "cascade")) for name in taxonomy.names}
    is_wrong = np.column_stack(list(said.values())) != gold
    # An outside label, such as SWSR's "non-sexist", says that the task does not really apply.
    top = taxonomy.tasks[0]
    is_harmless = top.decode(gold[:, 0]) == top.harmless
    is_outside = is_harmless & (taxonomy.choices(gold, level).sum(axis=1) == 1)
    applies = (gold[:, level] != NONE) & ~is_outside
    unexplained: Mask = applies & is_wrong[:, level]
    lost_at = {}
    for step in taxonomy.path(level):
        lost_at[taxonomy.names[step]] = int((unexplained & is_wrong[:, step]).sum())
        unexplained = unexplained & ~is_wrong[:, step]
    truth, predicted = outcome.labels(system.name, (taxonomy.names[level], "cascade"))
    let_through = int((predicted != truth)[~applies].sum())
    return Fates(int(applies.sum()) - sum(lost_at.values()), lost_at, let_through)


def confident_mistakes(outcome: Outcome, workings: Workings, level: int) -> list[Mistake]:
    """Return the surest wrong answers under independent scoring, of as many kinds as fit."""
    rows, labels = outcome.rows, outcome.data.taxonomy.tasks[level].labels
    scores = workings.scores[:, outcome.data.taxonomy.columns[level]]
    gold, predicted = rows.codes[:, level], scores.argmax(axis=1)
    wrong = np.flatnonzero((gold != NONE) & (gold != predicted))
    margins = scores[wrong, predicted[wrong]] - scores[wrong, gold[wrong]]
    mistakes: list[Mistake] = []
    kinds: Counter[tuple[int, int]] = Counter()
    for place in np.argsort(-margins, kind="stable"):
        row = wrong[place]
        # Or else one kind, such as the misses, would fill the list.
        kinds[gold[row], predicted[row]] += 1
        if kinds[gold[row], predicted[row]] <= _MISTAKES_SHOWN // 2:
            answers = labels[gold[row]], labels[predicted[row]]
            mistakes.append(Mistake(rows.ids[row], rows.texts[row], *answers, margins[place]))
        if len(mistakes) == _MISTAKES_SHOWN:
            break
    return mistakes
