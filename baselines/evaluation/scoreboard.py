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
from ..labels.answers import Invalid
from ..metrics.scores import Scores, score
from ..metrics.significance import (
    ALPHA,
    Comparison,
    compare_runs,
    holm,
    interval_of_runs,
    mean_scores,
)
from ..model.explanation import TopFeatures
from ..tables.dataset import Dataset

if TYPE_CHECKING:
    from ..learners.learner import Effort
    from ..recipes import Recipe
    from .estimators import Estimator

_Result = TypeVar("_Result")
_EVERY_ROW = slice(None)


class Workings(NamedTuple):
    """What a recipe's first run can tell besides. The features are the first fold's, by level."""

    recipe: "Recipe"
    scores: Floats
    features: list[TopFeatures]
    efforts: list["Effort"]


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

    def scored_runs(self, data: Dataset, column: Column) -> list[Labels]:
        """Return each run's labels, with None in the rows that are not scored."""
        is_scored = data.is_scored(column)
        return [as_scored(run, is_scored) for run in self.predictions[column].values()]

    def n_invalid(self, data: Dataset, column: Column) -> int:
        """Count the scored answers that are no label, in all the runs together."""
        runs = np.array(list(self.predictions[column].values()))
        return int((runs[:, data.is_scored(column)] == Invalid.ANSWER).sum())


def as_scored(answers: Labels, is_scored: Mask) -> Labels:
    """Put None for the rows that are not scored, and for invalid answers, which are then misses."""
    return np.where(is_scored & (answers != Invalid.ANSWER), answers, np.array(None))


class Entry(NamedTuple):
    """One system's figures in one column, averaged over its runs.

    `low` and `high` bound macro-F1, and `runs` holds each run's macro-F1 by the run's name.
    `is_tied` says that the paired test, with Holm's correction, cannot tell it from the top one.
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


class Tested(NamedTuple):
    """A comparison, and its p-value corrected for all those against the same second system."""

    comparison: Comparison
    p_holm: float


def score_system(
    data: Dataset, column: Column, system: System, seed: int, rows: Mask | slice = _EVERY_ROW
) -> Entry:
    """Score each of a system's runs on these rows, and average them."""
    task, _ = column
    truth, classes = data.gold(task)[rows], data.classes
    runs = [run[rows] for run in system.scored_runs(data, column)]
    scores = [score(truth, run, classes) for run in runs]
    low, high = interval_of_runs(truth, runs, classes, seed, data.scored.families.family[rows])
    by_name = zip(system.predictions[column], scores, strict=True)
    return Entry(mean_scores(scores), low, high, {name: run.macro_f1 for name, run in by_name})


def compare_systems(
    data: Dataset,
    column: Column,
    pair: tuple[System, System],
    seed: int,
    rows: Mask | slice = _EVERY_ROW,
) -> Comparison:
    """Put two systems' runs on these rows to the paired test."""
    task, _ = column
    first, second = ([run[rows] for run in system.scored_runs(data, column)] for system in pair)
    families = data.scored.families.family[rows]
    return compare_runs(data.gold(task)[rows], first, second, data.classes, seed, families)


@dataclass(frozen=True)
class Board:
    """One source's table: its data, the systems that predicted the scored rows, and their scores.

    A board is filled in three steps, each of which returns a new one.

    1. `plan` chooses the `recipes` and the user's `estimators` to train.
    2. `train_systems` makes `systems` of them, with a run for each of the `seeds`. In
       cross-validation, `folds` has each row's fold under the first seed.
    3. `scored` adds the `entries`, by column and then by system, the `comparisons`, by column and
       then by pair of names, and the `lexicon_gains`, by plain recipe and then by task.

    `asked_order` has the recipes as the user named them, and `warnings` what bears on the scores.
    `added_names` are those of `--add`, even if they have no file for this source.
    """

    data: Dataset
    recipes: Sequence["Recipe"] = ()
    estimators: Sequence["Estimator"] = ()
    systems: Mapping[str, System] = field(default_factory=dict)
    seeds: Sequence[int] = (0,)
    folds: Ints | None = None
    entries: Mapping[Column, dict[str, Entry]] = field(default_factory=dict)
    comparisons: Mapping[Column, dict[tuple[str, str], Tested]] = field(default_factory=dict)
    lexicon_gains: Mapping[str, dict[str, Comparison]] = field(default_factory=dict)
    asked_order: Sequence[str] = ()
    added_names: Sequence[str] = ()
    warnings: list[str] = field(default_factory=list)

    def scored(self) -> "Board":
        """Score and compare the systems on every task, independently and in a cascade."""
        board = replace(self, entries=self._by_column(self._entries))
        comparisons = self._by_column(board._comparisons)
        entries = {
            column: _with_marks(of_column, comparisons[column])
            for column, of_column in board.entries.items()
        }
        return replace(self, entries=entries, comparisons=comparisons, lexicon_gains=self._gains())

    def _by_column(self, compute: Callable[[Column], _Result]) -> dict[Column, _Result]:
        """Compute something for each column. A first level's cascade is no different."""
        results: dict[Column, _Result] = {}
        for task in self.tasks:
            results[task, "independent"] = independent = compute((task, "independent"))
            has_parent = self.data.hierarchy.task(task).parent
            results[task, "cascade"] = compute((task, "cascade")) if has_parent else independent
        return results

    def _entries(self, column: Column) -> dict[str, Entry]:
        """Score the systems that answer a column."""
        return {
            name: score_system(self.data, column, system, self.seeds[0])
            for name, system in self.systems.items()
            if column in system.predictions
        }

    def _comparisons(self, column: Column) -> dict[tuple[str, str], Tested]:
        """Test every system against the top one, and the user's own against the featured one."""
        entries = self.entries[column]
        families = {_top_of(entries): list(entries)}
        users = [name for name in entries if self.systems[name].origin]
        families.setdefault(self.featured.name, users)
        tested: dict[tuple[str, str], Tested] = {}
        for second, firsts in families.items():
            pairs = [(first, second) for first in firsts if first != second]
            results = [self._compare(column, *pair) for pair in pairs]
            corrected = holm([result.p_value for result in results])
            tested |= dict(zip(pairs, map(Tested, results, corrected), strict=True))
        return tested

    def _gains(self) -> dict[str, dict[str, Comparison]]:
        """Compare each recipe that adds the lexicon with its plain twin, if that ran too."""
        return {
            plain: {
                task: self._compare((task, "independent"), recipe.name, plain)
                for task in self.tasks
            }
            for recipe in self.recipes
            if (plain := recipe.adds_lexicon_to) is not None and plain in self.systems
        }

    def _compare(self, column: Column, first: str, second: str) -> Comparison:
        pair = self.systems[first], self.systems[second]
        return compare_systems(self.data, column, pair, self.seeds[0])

    @cached_property
    def tasks(self) -> list[str]:
        """The tasks that have gold labels among the scored rows."""
        return self.data.task_names()

    @property
    def n_folds(self) -> int:
        """The number of folds, which is under five for a tiny table, or 0 for a held-out set."""
        return 0 if self.folds is None else int(self.folds.max()) + 1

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

    @cached_property
    def signature(self) -> str:
        """A line such as offlang:0.3.0|data:20ab612f|split:test|seed:0|classes:gold|...

        The checksums are of the rows and terms as they were read, whatever the files' format.
        """
        data = self.data
        parts = {
            "offlang": __version__,
            "data": _rows_checksum(data),
            "split": data.split,
            "seed": ",".join(map(str, self.seeds)),
            "classes": data.classes,
            "lexicon": _lexicon_checksum(data.lexicon) if data.lexicon else "none",
        }
        if data.group_names and data.reading.identity_terms is not None:
            parts["groups"] = _checksum(sorted(map(key, data.group_names.terms)))
        return "|".join(f"{name}:{value}" for name, value in parts.items())


def _top_of(entries: Mapping[str, Entry]) -> str:
    """Name the system with the highest macro-F1, or the first of several."""
    return max(entries, key=lambda name: entries[name].scores.macro_f1)


def _with_marks(
    entries: Mapping[str, Entry], comparisons: Mapping[tuple[str, str], Tested]
) -> dict[str, Entry]:
    """Mark the top entries of a column, and those that a corrected test cannot tell from them."""
    top = _top_of(entries)
    marked = {}
    for name, entry in entries.items():
        is_top = math.isclose(entry.scores.macro_f1, entries[top].scores.macro_f1, rel_tol=1e-12)
        is_tied = not is_top and comparisons[name, top].p_holm >= ALPHA
        marked[name] = entry._replace(is_top=is_top, is_tied=is_tied)
    return marked


def differing_parts(first: str, second: str) -> list[str]:
    """Name the parts, other than the release, in which two signatures differ."""
    unshared = set(first.split("|")) ^ set(second.split("|"))
    return sorted({part.partition(":")[0] for part in unshared} - {"offlang"})


def _rows_checksum(data: Dataset) -> str:
    """Cover the language, the texts and their labels, and the groups if they shape the folds."""
    rows = data.all_rows
    groups = None if data.kept_groups is None else data.kept_groups.tolist()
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
