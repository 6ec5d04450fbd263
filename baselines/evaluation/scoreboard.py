"""Every figure of the results table, computed from predictions alone."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import stdev
from typing import Any, NamedTuple

from .. import __version__
from ..basics.spelling import key
from ..basics.types import Ints, Labels, Lexicon
from ..hierarchy import NONE, Column
from ..metrics.scores import ClassRule, Scores, score
from ..metrics.significance import Comparison, are_tied, compare_runs, interval_of_runs, mean_scores
from .systems import Outcome, System


class Entry(NamedTuple):
    """One system's figures in one column, averaged over its runs.

    `low` and `high` bound macro-F1, and `runs` holds each run's macro-F1 by the run's name.
    `is_tied` says that the paired test cannot tell the system from the top one.
    """

    scores: Scores
    low: float
    high: float
    runs: dict[str, float]
    is_top: bool = False
    is_tied: bool = False

    @classmethod
    def of(
        cls, gold: Labels, runs: Mapping[str, Labels], classes: ClassRule, seed: int, families: Ints
    ) -> "Entry":
        """Score each run's labels, and average them."""
        scores = {name: score(gold, labels, classes) for name, labels in runs.items()}
        low, high = interval_of_runs(gold, list(runs.values()), classes, seed, families)
        macro_f1s = {name: run_scores.macro_f1 for name, run_scores in scores.items()}
        return cls(mean_scores(list(scores.values())), low, high, macro_f1s)

    @property
    def deviation(self) -> float | None:
        """The standard deviation of macro-F1, if there are several runs."""
        return stdev(self.runs.values()) if len(self.runs) > 1 else None


@dataclass(frozen=True)
class Board:
    """One source's entries, by column and then by system.

    `lexicon_gains` says what a lexicon adds to each plain recipe, by recipe and then by task.
    `asked_order` has the recipes as the user named them, and `warnings` what bears on the scores.
    `added_names` are those of `--add`, even if they have no file for this source.
    """

    outcome: Outcome
    entries: dict[Column, dict[str, Entry]]
    lexicon_gains: dict[str, dict[str, Comparison]]
    asked_order: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    added_names: tuple[str, ...] = ()

    @property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return list(dict.fromkeys(task for task, _ in self.entries))

    @property
    def featured(self) -> System:
        """The system that the report takes apart: the headline recipe, or else the strongest."""

        def rank(system: System) -> tuple[bool, float]:
            entries = [self.entries[task, "independent"][system.name] for task in self.tasks]
            return system.is_headline, sum(entry.scores.macro_f1 for entry in entries)

        trained = [system for system in self.outcome.systems.values() if not system.is_added]
        return max(trained, key=rank)

    @cached_property
    def signature(self) -> str:
        """The line that stands under each table."""
        return sign(self.outcome)

    @property
    def has_runs(self) -> bool:
        """Whether any entry is a mean of several runs."""
        columns = self.entries.values()
        return any(len(entry.runs) > 1 for column in columns for entry in column.values())


def make_board(outcome: Outcome) -> Board:
    """Score every system on every task, independently and in a cascade."""
    entries: dict[Column, dict[str, Entry]] = {}
    gains: dict[str, dict[str, Comparison]] = {}
    for task, codes in zip(outcome.data.hierarchy, outcome.rows.codes.T, strict=True):
        if (codes == NONE).all():
            continue
        independent: Column = task.name, "independent"
        cascade: Column = task.name, "cascade"
        entries[independent] = _entries(outcome, independent)
        entries[cascade] = _entries(outcome, cascade) if task.parent else entries[independent]
        for with_lexicon, plain in _lexicon_pairs(outcome):
            gain = compare_runs(*_test_arguments(outcome, independent, with_lexicon, plain))
            gains.setdefault(plain, {})[task.name] = gain
    return Board(outcome, entries, gains)


def _lexicon_pairs(outcome: Outcome) -> list[tuple[str, str]]:
    """Return each recipe that adds a lexicon to a plain one, with that one, if both were run."""
    pairs = []
    for name, system in outcome.systems.items():
        plain = system.workings.recipe.adds_lexicon_to if system.workings else None
        if plain is not None and plain in outcome.systems:
            pairs.append((name, plain))
    return pairs


def _entries(outcome: Outcome, column: Column) -> dict[str, Entry]:
    """Score the systems that answer a column, and mark the top ones and those tied with them."""
    entries = {}
    for name, system in outcome.systems.items():
        if column in system.predictions:
            gold, runs = outcome.runs(name, column)
            runs_by_name = dict(zip(system.predictions[column], runs, strict=True))
            entries[name] = Entry.of(
                gold,
                runs_by_name,
                outcome.data.classes,
                outcome.seeds[0],
                outcome.rows.families.family,
            )
    top = max(entries, key=lambda name: entries[name].scores.macro_f1)
    for name, entry in entries.items():
        is_top = math.isclose(entry.scores.macro_f1, entries[top].scores.macro_f1, rel_tol=1e-12)
        is_tied = not is_top and are_tied(*_test_arguments(outcome, column, name, top))
        entries[name] = entry._replace(is_top=is_top, is_tied=is_tied)
    return entries


def _test_arguments(
    outcome: Outcome, column: Column, first: str, second: str
) -> tuple[Labels, Sequence[Labels], Sequence[Labels], ClassRule, int, Ints]:
    """Return gold, both systems' runs, the class rule, the seed and the families of copies."""
    gold, first_runs = outcome.runs(first, column)
    _, second_runs = outcome.runs(second, column)
    families = outcome.rows.families.family
    return gold, first_runs, second_runs, outcome.data.classes, outcome.seeds[0], families


def sign(outcome: Outcome) -> str:
    """Return a line such as offlang:0.3.0|data:20ab612f|split:test|seed:0|classes:gold|...

    The checksums are of the rows and terms as they were read, so a file's format does not matter.
    """
    data = outcome.data
    parts = {
        "offlang": __version__,
        "data": _rows_checksum(outcome),
        "split": outcome.split,
        "seed": ",".join(map(str, outcome.seeds)),
        "classes": data.classes,
        "lexicon": _lexicon_checksum(data.lexicon) if data.lexicon else "none",
    }
    if data.group_names and data.reading.identity_terms is not None:
        parts["groups"] = _checksum(sorted(map(key, data.group_names.terms)))
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def differing_parts(first: str, second: str) -> list[str]:
    """Name the parts, other than the release, in which two signatures differ."""
    unshared = set(first.split("|")) ^ set(second.split("|"))
    return sorted({part.partition(":")[0] for part in unshared} - {"offlang"})


def _rows_checksum(outcome: Outcome) -> str:
    """Cover the language, the texts and their labels, and the groups if they shape the folds."""
    data, rows = outcome.data, outcome.data.all_rows(outcome.split)
    groups = None
    if data.train.groups is not None and data.keeps_groups(outcome.split):
        groups = data.train.groups.tolist()
    labels = data.hierarchy.decode(rows.codes).tolist()
    covered: list[Any] = [data.language, len(data.train), rows.texts, labels, groups]
    if data.is_users and data.reading.under:
        # An inferred hierarchy follows from the labels, but a stated one does not.
        covered.append([(task.parent, list(task.allows.items())) for task in data.hierarchy])
    return _checksum(covered)


def _lexicon_checksum(lexicon: Lexicon) -> str:
    """Cover each list's terms and their strengths, whatever their order and the lists' names."""
    word_lists = [
        sorted((key(term), strength) for term, strength in terms.items())
        for terms in lexicon.values()
    ]
    return _checksum(sorted(word_lists))


def _checksum(content: Any) -> str:
    """Return eight hexadecimal digits that stand for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
