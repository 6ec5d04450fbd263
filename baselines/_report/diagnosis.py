"""What the report says about one source's featured system, before any markup."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Ints, Mask
from .._base.errors import first_few
from .._evaluation.scoreboard import Board, Entry
from .._evaluation.systems import Outcome, System, Workings
from .._taxonomy import NONE, Taxonomy
from .._text.contacts import with_placeholders
from .sheet import short

_LEADERS_NAMED = 3
_MISTAKES_SHOWN = 8
# Without this limit one kind of mistake, such as the misses, would fill the list.
_MISTAKES_OF_A_KIND = 4


class Node(NamedTuple):
    """A label, the number of rows that have it, and the labels of the tasks that follow it."""

    label: Any
    rows: int
    branches: dict[str, list["Node"]]


class Fates(NamedTuple):
    """What a cascade did with the rows where a task applies.

    They were `right`, or `lost_at` the first task on their way that got a wrong label.
    Of the other rows that reached the task, `let_through` counts those where gold rules it out,
    and `blank` those where gold merely gives no label.
    """

    right: int
    lost_at: dict[str, int]
    let_through: int
    blank: int


class Mistake(NamedTuple):
    """A wrong answer; `margin` is the chosen label's score minus the gold one's, with offsets."""

    id: str
    text: str
    gold: Any
    predicted: Any
    margin: float


def leads(board: Board) -> str:
    """Say in a sentence which system leads each task, and whether by more than chance."""
    sentence = "; ".join(
        f"on task {task}, {_leader(board.entries[task, 'independent'])}" for task in board.tasks
    )
    return f"{sentence[0].upper()}{sentence[1:]}."


def named_in_leads(board: Board) -> list[str]:
    """Return the systems that the sentence of `leads` names."""
    names = []
    for task in board.tasks:
        tops, tied = _tops_and_tied(board.entries[task, "independent"])
        names += tops[:_LEADERS_NAMED]
        if len(tops) == len(tied) == 1:
            names += tied
    return names


def _tops_and_tied(entries: Mapping[str, Entry]) -> tuple[list[str], list[str]]:
    """Name the systems with the top score, and those that a test cannot tell from them."""
    tops = [name for name, entry in entries.items() if entry.is_top]
    tied = [name for name, entry in entries.items() if entry.is_tied]
    return tops, tied


def _leader(entries: Mapping[str, Entry]) -> str:
    """Say which of one task's systems leads, as a part of a sentence."""
    tops, tied = _tops_and_tied(entries)
    score = short(entries[tops[0]].scores.macro_f1)
    if len(entries) == 1:
        return f"{tops[0]} is the only system, with {score}"
    if len(tops) > 1:
        return f"{first_few(tops, _LEADERS_NAMED)} share the lead with {score}"
    if not tied:
        return f"{tops[0]} leads with {score}, significantly ahead of every other system"
    rivals = tied[0] if len(tied) == 1 else f"{len(tied)} other systems"
    return f"{tops[0]} leads with {score}, not significantly ahead of {rivals}"


def label_tree(taxonomy: Taxonomy, codes: Ints, parent: int | None = None) -> dict[str, list[Node]]:
    """Count the rows of each label, for the tasks under `parent` and for those under them.

    Labels and tasks that have no rows are left out.
    """
    tree: dict[str, list[Node]] = {}
    for level, task in enumerate(taxonomy):
        if taxonomy.parents[level] != parent:
            continue
        for code, label in enumerate(task.labels):
            rows = codes[codes[:, level] == code]
            if len(rows):
                node = Node(label, len(rows), label_tree(taxonomy, rows, level))
                tree.setdefault(task.name, []).append(node)
    return tree


def fates(outcome: Outcome, system: System, level: int) -> Fates:
    """Follow each row down the cascade to the task at this level."""
    taxonomy, gold = outcome.data.taxonomy, outcome.rows.codes
    predicted = np.column_stack([system.first_run((task, "cascade")) for task in taxonomy.names])
    is_wrong = predicted != gold
    applies = _applies(taxonomy, gold, level)

    lost_at = {}
    unexplained = applies & is_wrong[:, level]
    for step, next_step in pairwise(taxonomy.path(level)):
        # Where gold is blank above, an answer there is to blame only if it stopped the row.
        is_to_blame = (gold[:, step] != NONE) | (predicted[:, next_step] == NONE)
        is_lost = unexplained & is_wrong[:, step] & is_to_blame
        lost_at[taxonomy.names[step]] = int(is_lost.sum())
        unexplained &= ~is_lost
    lost_at[taxonomy.names[level]] = int(unexplained.sum())

    gold_labels, answers = outcome.labels(system.name, (taxonomy.names[level], "cascade"))
    is_false_alarm = (answers != gold_labels) & ~applies
    is_blank = _is_blank(taxonomy, gold, level)
    return Fates(
        right=int(applies.sum()) - sum(lost_at.values()),
        lost_at=lost_at,
        let_through=int((is_false_alarm & ~is_blank).sum()),
        blank=int((is_false_alarm & is_blank).sum()),
    )


def _is_blank(taxonomy: Taxonomy, gold: Ints, level: int) -> Mask:
    """Mark the rows that have no label at this level, although no label above rules one out."""
    parent = taxonomy.parents[level]
    is_open = taxonomy.choices(gold, level).any(axis=1)
    if parent is not None:
        is_open |= _is_blank(taxonomy, gold, parent)
    is_blank: Mask = (gold[:, level] == NONE) & is_open
    return is_blank


def _applies(taxonomy: Taxonomy, gold: Ints, level: int) -> Mask:
    """Mark the rows that have a label at this level, other than one that means "does not apply".

    Such a label, like SWSR's "non-sexist", is the only one that a harmless row may have.
    """
    top = taxonomy.tasks[0]
    is_harmless = top.decode(gold[:, 0]) == top.harmless
    has_no_choice = taxonomy.choices(gold, level).sum(axis=1) == 1
    applies: Mask = (gold[:, level] != NONE) & ~(is_harmless & has_no_choice)
    return applies


def confident_mistakes(outcome: Outcome, workings: Workings, level: int) -> list[Mistake]:
    """Return the surest wrong answers under independent scoring, with a few of each kind."""
    rows, labels = outcome.rows, outcome.data.taxonomy.tasks[level].labels
    scores = workings.scores[:, outcome.data.taxonomy.columns[level]]
    gold, predicted = rows.codes[:, level], scores.argmax(axis=1)
    wrong_rows = np.flatnonzero((gold != NONE) & (gold != predicted))
    margins = scores[wrong_rows, predicted[wrong_rows]] - scores[wrong_rows, gold[wrong_rows]]
    surest_first = np.argsort(-margins, kind="stable")

    mistakes: list[Mistake] = []
    seen: Counter[tuple[Any, Any]] = Counter()
    for row, margin in zip(wrong_rows[surest_first], margins[surest_first], strict=True):
        kind = labels[gold[row]], labels[predicted[row]]
        seen[kind] += 1
        if seen[kind] <= _MISTAKES_OF_A_KIND:
            mistakes.append(
                Mistake(rows.ids[row], with_placeholders(rows.texts[row]), *kind, margin)
            )
        if len(mistakes) == _MISTAKES_SHOWN:
            break
    return mistakes
