"""Every figure of the results table, computed from predictions alone."""

from dataclasses import dataclass
from typing import NamedTuple

from .._taxonomy import NONE
from ..metrics import Comparison, Scores, compare, interval, score
from ..metrics._significance import ALPHA
from .systems import Column, Outcome, System


class Entry(NamedTuple):
    """One system's figures. `is_tied` says that the paired test cannot tell it from the top."""

    scores: Scores
    low: float
    high: float
    is_top: bool
    is_tied: bool


@dataclass(frozen=True)
class Board:
    """One source's entries by column, then system; and what each lexicon recipe gains."""

    outcome: Outcome
    entries: dict[Column, dict[str, Entry]]
    lexicon_gains: dict[str, dict[str, Comparison]]

    @property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return list(dict.fromkeys(task for task, _ in self.entries))

    @property
    def featured(self) -> System:
        """The system that the report takes apart: the headline recipe, or else the strongest."""

        def rank(system: System) -> tuple[bool, float]:
            own = [self.entries[task, "independent"].get(system.name) for task in self.tasks]
            return system.is_headline, sum(entry.scores.macro_f1 for entry in own if entry)

        return max(self.outcome.systems.values(), key=rank)


def make_board(outcome: Outcome, seed: int) -> Board:
    """Score every system on every task, in both ways."""
    entries: dict[Column, dict[str, Entry]] = {}
    gains: dict[str, dict[str, Comparison]] = {}
    for task, codes in zip(outcome.data.taxonomy, outcome.rows.codes.T, strict=True):
        if (codes == NONE).all():
            continue
        alone: Column = task.name, "independent"
        cascade: Column = task.name, "cascade"
        entries[alone] = _entries(outcome, alone, seed)
        entries[cascade] = _entries(outcome, cascade, seed) if task.parent else entries[alone]
        for name, system in outcome.systems.items():
            plain = system.workings.recipe.adds_lexicon_to if system.workings else None
            if plain and plain in outcome.systems:
                labels = *outcome.labels(name, alone), outcome.labels(plain, alone)[1]
                gain = compare(*labels, outcome.data.classes, seed=seed)
                gains.setdefault(plain, {})[task.name] = gain
    return Board(outcome, entries, gains)


def _entries(outcome: Outcome, column: Column, seed: int) -> dict[str, Entry]:
    classes = outcome.data.classes
    labels = {name: outcome.labels(name, column) for name in outcome.systems}
    scores = {name: score(*pair, classes) for name, pair in labels.items()}
    top = max(scores, key=lambda name: scores[name].macro_f1)
    entries = {}
    for name, pair in labels.items():
        is_top = scores[name].macro_f1 == scores[top].macro_f1
        is_tied = not is_top and compare(*pair, labels[top][1], classes, seed=seed).p_value >= ALPHA
        entries[name] = Entry(scores[name], *interval(*pair, classes, seed=seed), is_top, is_tied)
    return entries
