"""What the report says about a run's systems and their mistakes, before any markup."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain, islice, pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np

from ..basics.errors import listed
from ..basics.spelling import set_apart
from ..basics.types import Ints, Labels, Mask
from ..benchmark.scoreboard import Scoreboard, ranked
from ..benchmark.systems import Diagnostics, System, SystemScore
from ..hierarchy import NONE, Column, Hierarchy, Task
from ..metrics.scores import Scores
from ..metrics.significance import ClassChange, Comparison, class_changes
from ..tables.dataset import Dataset, Rows
from ..text.contacts import POSSIBLE, with_placeholders
from .result_tables import short

_LEADERS_NAMED = 3
_MISTAKES_SHOWN = 8
# Without this limit one kind of mistake, such as the misses, would fill the list.
_MISTAKES_OF_A_KIND = 4

_EXAMPLES_SHOWN = 6


class Node(NamedTuple):
    """One node of the label tree: a label, its number of rows, and the tasks below it."""

    label: Any
    rows: int
    branches: dict[str, list["Node"]]


class CascadeOutcomes(NamedTuple):
    """Counts of what a cascade did with the rows, for one task.

    - `right` counts the rows where the task applies and the answer was correct.
    - `lost_at` counts the other rows where the task applies, by the first task that went wrong.
    - `let_through` counts the rows that got an answer although gold says the task does not apply.
    - `blank` counts the rows that got an answer where gold's label is simply missing.
    """

    right: int
    lost_at: dict[str, int]
    let_through: int
    blank: int


class Mistake(NamedTuple):
    """A wrong answer; `margin` is the chosen label's score minus the gold one's, if it is known."""

    id: str
    text: str
    gold: Any
    predicted: Any
    margin: float | None = None


def leads(board: Scoreboard) -> list[str]:
    """Say in a sentence for each task which system leads it, and whether by more than chance."""
    return [f"On task {set_apart(task)}, {_leader(board, task)}." for task in board.tasks]


def named_in_leads(board: Scoreboard) -> list[str]:
    """Return the systems that the sentences of `leads` name."""
    names = []
    for task in board.tasks:
        tops, tied = _tops_and_tied(board.entries[task, "independent"])
        names += tops[:_LEADERS_NAMED]
        if len(tied) == 1:
            names += tied
    return names


def _tops_and_tied(entries: Mapping[str, SystemScore]) -> tuple[list[str], list[str]]:
    """Name the systems with the top score, and those that a test cannot tell from them."""
    tops = [name for name, entry in entries.items() if entry.is_top]
    tied = [name for name, entry in entries.items() if entry.is_tied]
    return tops, tied


def _leader(board: Scoreboard, task: str) -> str:
    """Return the part of a sentence that says which system leads one task."""
    everyone = board.entries[task, "independent"]
    entries = ranked(everyone, board.systems)
    in_ranking = "" if len(entries) == len(everyone) else " in the ranking"
    tops, tied = _tops_and_tied(entries)
    score = short(entries[tops[0]].scores.macro_f1)
    named = [set_apart(name) for name in tops[:_LEADERS_NAMED]]
    if len(tops) > len(named):
        named.append(f"{len(tops) - len(named)} more")
    if len(entries) == 1:
        return f"{named[0]} is the only system{in_ranking}, with {score}"
    lead = f"{listed(named)} {'leads' if len(tops) == 1 else 'share the lead'} with {score}"
    if len(tops) == len(entries):
        return lead
    if not tied:
        return f"{lead}, significantly ahead of every other system{in_ranking}"
    rivals = tied[0] if len(tied) == 1 else f"{len(tied)} other systems"
    return f"{lead}, not significantly ahead of {rivals}"


def label_tree(
    hierarchy: Hierarchy, codes: Ints, parent: int | None = None
) -> dict[str, list[Node]]:
    """Count the rows of each label, for the tasks under `parent` and for those under them.

    Labels and tasks that have no rows are left out.
    """
    tree: dict[str, list[Node]] = {}
    for level, task in enumerate(hierarchy):
        if hierarchy.parents[level] != parent:
            continue
        for code, label in enumerate(task.labels):
            rows = codes[codes[:, level] == code]
            if len(rows):
                node = Node(label, len(rows), label_tree(hierarchy, rows, level))
                tree.setdefault(task.name, []).append(node)
    return tree


def fates(data: Dataset, system: System, level: int) -> CascadeOutcomes:
    """Count the rows that the cascade got right at this level, and where the others went wrong."""
    hierarchy, gold = data.hierarchy, data.scored.codes
    predicted = hierarchy.encode(
        [list(system.first_run((task, "cascade"))) for task in hierarchy.names]
    )
    is_wrong = predicted != gold
    applies = _applies(hierarchy, gold, level)

    lost_at = {}
    unexplained = applies & is_wrong[:, level]
    for step, next_step in pairwise(hierarchy.path(level)):
        # Where gold is blank above, an answer there is to blame only if it stopped the row.
        is_to_blame = (gold[:, step] != NONE) | (predicted[:, next_step] == NONE)
        is_lost = unexplained & is_wrong[:, step] & is_to_blame
        lost_at[hierarchy.names[step]] = int(is_lost.sum())
        unexplained &= ~is_lost
    lost_at[hierarchy.names[level]] = int(unexplained.sum())

    is_scored = data.is_scored((hierarchy.names[level], "cascade"))
    is_false_alarm = is_wrong[:, level] & is_scored & ~applies
    is_blank = _is_blank(hierarchy, gold, level)
    return CascadeOutcomes(
        right=int(applies.sum()) - sum(lost_at.values()),
        lost_at=lost_at,
        let_through=int((is_false_alarm & ~is_blank).sum()),
        blank=int((is_false_alarm & is_blank).sum()),
    )


def _is_blank(hierarchy: Hierarchy, gold: Ints, level: int) -> Mask:
    """Mark the rows where gold has no label at this level, although the task may apply."""
    parent = hierarchy.parents[level]
    is_open = hierarchy.choices(gold, level).any(axis=1)
    if parent is not None:
        is_open |= _is_blank(hierarchy, gold, parent)
    is_blank: Mask = (gold[:, level] == NONE) & is_open
    return is_blank


def _applies(hierarchy: Hierarchy, gold: Ints, level: int) -> Mask:
    """Mark the rows that have a gold label at this level, other than a filler label.

    A filler, such as SWSR's "non-sexist", is the only label that a harmless row may have here.
    """
    top = hierarchy.tasks[0]
    is_harmless = top.decode(gold[:, 0]) == top.harmless
    applies: Mask = (gold[:, level] != NONE) & ~(is_harmless & hierarchy.is_forced(gold, level))
    return applies


def confident_mistakes(data: Dataset, diagnostics: Diagnostics, level: int) -> list[Mistake]:
    """Return the surest wrong answers under independent scoring, with a few of each kind."""
    rows, labels = data.scored, data.hierarchy.tasks[level].labels
    scores = diagnostics.scores[:, data.hierarchy.columns[level]]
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
                Mistake(rows.ids[row], with_placeholders(rows.texts[row], POSSIBLE), *kind, margin)
            )
        if len(mistakes) == _MISTAKES_SHOWN:
            break
    return mistakes


class ComparedSystem(NamedTuple):
    """One of the two systems in a comparison.

    - `right_alone` counts the rows that this system gets right and the other gets wrong, in their
      first runs.
    - `examples` holds the other system's mistakes on a few of those rows.
    """

    name: str
    n_runs: int
    scores: Scores
    right_alone: int
    examples: list[Mistake]


class Difference(NamedTuple):
    """The user's system against the baseline on one task. Differences are user minus baseline."""

    task: Task
    is_cascade: bool
    users: ComparedSystem
    baseline: ComparedSystem
    comparison: Comparison
    per_class: dict[Any, ClassChange]


def differences(board: Scoreboard, system: System) -> list[Difference]:
    """Compare a system with the report's main one, usually `best`, on each task that it answers.

    A task with a parent may be compared twice: independently, and in a cascade.
    """
    found = []
    for task in map(board.data.hierarchy.task, board.tasks):
        columns: list[Column] = [(task.name, "independent"), (task.name, "cascade")]
        answered = [column for column in columns if column in system.predictions]
        # With no level above, the two scorings are the same.
        distinct = answered if task.parent else answered[:1]
        found += [_difference(board, system, column) for column in distinct]
    return found


def _difference(board: Scoreboard, system: System, column: Column) -> Difference:
    (task, scoring), data, featured = column, board.data, board.featured
    comparison, _ = board.comparisons[column][system.name, featured.name]

    def side(own: System, rival: System, right_alone: int) -> ComparedSystem:
        entry = board.entries[column][own.name]
        answers = (one.scored_runs(data, column)[0] for one in (own, rival))
        examples = _examples(data.scored, data.gold(task), *answers)
        return ComparedSystem(own.name, len(entry.runs), entry.scores, right_alone, examples)

    users = side(system, featured, comparison.only_first_right)
    baseline = side(featured, system, comparison.only_second_right)
    per_class = class_changes(users.scores, baseline.scores)
    return Difference(
        data.hierarchy.task(task), scoring == "cascade", users, baseline, comparison, per_class
    )


def _examples(rows: Rows, gold: Labels, right: Labels, wrong: Labels) -> list[Mistake]:
    """Pick a few rows where `right` is correct and `wrong` is not, from each kind of mistake."""
    by_kind = defaultdict(list)
    for row in np.flatnonzero((right == gold) & (wrong != gold)):
        example = Mistake(
            rows.ids[row], with_placeholders(rows.texts[row], POSSIBLE), gold[row], wrong[row]
        )
        by_kind[example.gold, example.predicted].append(example)
    commonest_first = sorted(by_kind.values(), key=len, reverse=True)
    in_turn = filter(None, chain.from_iterable(zip_longest(*commonest_first)))
    return list(islice(in_turn, _EXAMPLES_SHOWN))
