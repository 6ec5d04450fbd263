"""Systems, and the board that holds their scores on one source.

A system is a name and its predictions, however they were made. Every figure is computed from those
alone, so a recipe and a user's file are scored alike.
"""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import stdev
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from .. import __version__
from ..basics.spelling import key
from ..basics.types import Floats, Ints, Labels, Lexicon, Mask
from ..hierarchy import Column
from ..metrics.scores import Scores, score
from ..metrics.significance import Comparison, are_tied, compare_runs, interval_of_runs, mean_scores
from ..model.explanation import TopFeatures
from ..tables.dataset import CROSS_VALIDATED, Rows, copies_across
from ..tables.reading import PARTS
from .gold import Gold

if TYPE_CHECKING:
    from ..recipes import Recipe
    from .estimators import Estimator

_Result = TypeVar("_Result")
_EVERY_ROW = slice(None)


class Workings(NamedTuple):
    """What a recipe's first run can tell besides. The features are the first fold's, by level."""

    recipe: "Recipe"
    scores: Floats
    features: list[TopFeatures]


@dataclass(frozen=True)
class System:
    """For each column that the system answers, each run's labels for the gold rows, by its name.

    `origin` says where a system that is no recipe came from: a pattern of files, or an estimator.
    `leak` is a sentence, if it is a saved model that was trained on the rows that are scored.
    """

    name: str
    predictions: Mapping[Column, Mapping[str, Labels]]
    workings: Workings | None = None
    origin: str = ""
    is_added: bool = False
    leak: str | None = None

    @property
    def is_headline(self) -> bool:
        """Whether it leads the recipes."""
        return self.workings is not None and self.workings.recipe.is_headline

    def first_run(self, column: Column) -> Labels:
        """Return the first run's labels, even for the rows that are not scored."""
        return next(iter(self.predictions[column].values()))

    def scored_runs(self, gold: Gold, column: Column) -> list[Labels]:
        """Return each run's labels, with None in the rows that are not scored."""
        is_scored, nothing = gold.is_scored(column), np.array(None)
        return [np.where(is_scored, run, nothing) for run in self.predictions[column].values()]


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

    @property
    def deviation(self) -> float | None:
        """The standard deviation of macro-F1, if there are several runs."""
        return stdev(self.runs.values()) if len(self.runs) > 1 else None


def score_system(
    gold: Gold, column: Column, system: System, seed: int, rows: Mask | slice = _EVERY_ROW
) -> Entry:
    """Score each of a system's runs on these rows, and average them."""
    task, _ = column
    truth, classes = gold.labels(task)[rows], gold.data.classes
    runs = [run[rows] for run in system.scored_runs(gold, column)]
    scores = [score(truth, run, classes) for run in runs]
    low, high = interval_of_runs(truth, runs, classes, seed, gold.rows.families.family[rows])
    by_name = zip(system.predictions[column], scores, strict=True)
    return Entry(mean_scores(scores), low, high, {name: run.macro_f1 for name, run in by_name})


def paired(
    test: Callable[..., _Result],
    gold: Gold,
    column: Column,
    pair: tuple[System, System],
    seed: int,
    rows: Mask | slice = _EVERY_ROW,
) -> _Result:
    """Put two systems' runs on these rows to a paired test: `compare_runs` or `are_tied`."""
    task, _ = column
    first, second = ([run[rows] for run in system.scored_runs(gold, column)] for system in pair)
    families = gold.rows.families.family[rows]
    return test(gold.labels(task)[rows], first, second, gold.data.classes, seed, families)


@dataclass(frozen=True)
class Board(Gold):
    """One source's table: its gold rows, the systems that predicted them, and their scores.

    A board is filled in three steps, each of which returns a new one.

    1. `plan` chooses the `recipes` and the user's `estimators` to train.
    2. `train_systems` makes `systems` of them, with a run for each of the `seeds`. In
       cross-validation, `folds` has each row's fold under the first seed.
    3. `scored` adds the `entries`, by column and then by system, and the `lexicon_gains`, by plain
       recipe and then by task.

    `asked_order` has the recipes as the user named them, and `warnings` what bears on the scores.
    `added_names` are those of `--add`, even if they have no file for this source.
    """

    recipes: Sequence["Recipe"] = ()
    estimators: Sequence["Estimator"] = ()
    systems: Mapping[str, System] = field(default_factory=dict)
    seeds: Sequence[int] = (0,)
    folds: Ints | None = None
    entries: Mapping[Column, dict[str, Entry]] = field(default_factory=dict)
    lexicon_gains: Mapping[str, dict[str, Comparison]] = field(default_factory=dict)
    asked_order: Sequence[str] = ()
    added_names: Sequence[str] = ()
    warnings: list[str] = field(default_factory=list)

    def scored(self) -> "Board":
        """Score every system on every task, independently and in a cascade."""
        entries: dict[Column, dict[str, Entry]] = {}
        gains: dict[str, dict[str, Comparison]] = {}
        for task in map(self.hierarchy.task, self.tasks):
            independent: Column = task.name, "independent"
            cascade: Column = task.name, "cascade"
            entries[independent] = self._entries(independent)
            entries[cascade] = self._entries(cascade) if task.parent else entries[independent]
            for recipe in self.recipes:
                plain = recipe.adds_lexicon_to
                if plain is not None and plain in self.systems:
                    pair = self.systems[recipe.name], self.systems[plain]
                    gain = paired(compare_runs, self, independent, pair, self.seeds[0])
                    gains.setdefault(plain, {})[task.name] = gain
        return replace(self, entries=entries, lexicon_gains=gains)

    def _entries(self, column: Column) -> dict[str, Entry]:
        """Score the systems that answer a column, and mark the top ones and their ties."""
        entries = {
            name: score_system(self, column, system, self.seeds[0])
            for name, system in self.systems.items()
            if column in system.predictions
        }
        top = max(entries, key=lambda name: entries[name].scores.macro_f1)
        highest = entries[top].scores.macro_f1
        for name, entry in entries.items():
            is_top = math.isclose(entry.scores.macro_f1, highest, rel_tol=1e-12)
            pair = self.systems[name], self.systems[top]
            is_tied = not is_top and paired(are_tied, self, column, pair, self.seeds[0])
            entries[name] = entry._replace(is_top=is_top, is_tied=is_tied)
        return entries

    @cached_property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return self.task_names(None)

    @property
    def trained_names(self) -> list[str]:
        """The names of the recipes and estimators."""
        recipe_names = [recipe.name for recipe in self.recipes]
        return recipe_names + [estimator.name for estimator in self.estimators]

    @property
    def featured(self) -> System:
        """The system that the report takes apart: the headline recipe, or else the strongest."""

        def rank(system: System) -> tuple[bool, float]:
            entries = [self.entries[task, "independent"][system.name] for task in self.tasks]
            return system.is_headline, sum(entry.scores.macro_f1 for entry in entries)

        return max((self.systems[name] for name in self.trained_names), key=rank)

    @property
    def has_runs(self) -> bool:
        """Whether any entry is a mean of several runs."""
        columns = self.entries.values()
        return any(len(entry.runs) > 1 for column in columns for entry in column.values())

    @property
    def parts(self) -> dict[str, Rows]:
        """The training rows and, unless those were cross-validated, the scored rows, by name."""
        training = {PARTS["train"]: self.data.train}
        if self.split in CROSS_VALIDATED:
            return training
        return training | {PARTS[self.split]: self.rows}

    @cached_property
    def overlap(self) -> int:
        """How many held-out rows have a copy in training. Finding them reads every text."""
        return int(copies_across(self.data.train.texts, self.rows.texts)[1].sum())

    @cached_property
    def signature(self) -> str:
        """A line such as offlang:0.3.0|data:20ab612f|split:test|seed:0|classes:gold|...

        The checksums are of the rows and terms as they were read, whatever the files' format.
        """
        data = self.data
        parts = {
            "offlang": __version__,
            "data": _rows_checksum(self),
            "split": self.split,
            "seed": ",".join(map(str, self.seeds)),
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


def _rows_checksum(gold: Gold) -> str:
    """Cover the language, the texts and their labels, and the groups if they shape the folds."""
    data, rows = gold.data, gold.data.all_rows(gold.split)
    groups = None
    if data.train.groups is not None and data.keeps_groups(gold.split):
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
