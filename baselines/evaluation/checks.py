"""What `offlang check` looks at: the installation, or faults in some labelled data."""

import math
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..basics.errors import counted, first_few
from ..basics.notes import note
from ..basics.spelling import text_key
from ..datasets.fetch import Store
from ..datasets.loader import Loader
from ..hierarchy import NONE, rows_per_label
from ..metrics.scores import ClassRule, score
from ..model import model_file
from ..recipes import Recipe
from ..tables.dataset import NARROWED, Dataset, Rows
from ..tables.reading import PARTS
from ..text.copies import find_families, repeats
from ..training import train
from .benchmark import train_systems
from .experiment import plan
from .scoreboard import Board

_RARE_ROWS = 10
_RARE_SHARE = 0.01
_COPIES_NAMED = 3
# Of the held-out rows. Stock phrases give most corpora a few near copies.
_MOST_NEAR_COPIES = 0.05

_DATASETS = ("olid", "swsr")
# How far a score must be from the majority class, or from chance, to count as different.
_MARGIN = 0.1
# Gold, predicted ("-" is no label), the classes averaged, and macro-F1 worked out by hand.
_KNOWN_CASES: tuple[tuple[str, str, ClassRule, float], ...] = (
    ("AABB", "AABB", "gold", 1.0),
    ("AAAB", "AAAA", "gold", (6 / 7 + 0) / 2),
    ("AABB", "ACBB", "gold", (2 / 3 + 1) / 2),
    ("AABB", "ACBB", "union", (2 / 3 + 1 + 0) / 3),
    ("AAB--", "A-BB-", "gold", (2 / 3 + 2 / 3) / 2),
)


class Finding(NamedTuple):
    """One check's result. A failure that is not `serious` is only a warning."""

    name: str
    passed: bool
    detail: str
    serious: bool = True

    @property
    def status(self) -> str:
        """The word that starts its line: "ok", "warn" or "FAIL"."""
        if self.passed:
            return "ok"
        return "FAIL" if self.serious else "warn"


class _Part(NamedTuple):
    """The training, development or test rows, and the positions of each text among them.

    `prefix` stands before their ids in a message. It is empty if there are only training rows.
    """

    prefix: str
    rows: Rows
    places: dict[str, list[int]]

    @classmethod
    def of(cls, prefix: str, rows: Rows) -> "_Part":
        places: dict[str, list[int]] = {}
        for place, text in enumerate(map(text_key, rows.texts)):
            if text:
                places.setdefault(text, []).append(place)
        return cls(prefix, rows, places)

    def ids(self, places: Sequence[int]) -> str:
        """Name the first few of some copies, as in "train ids 4 = 17"."""
        ids = (self.rows.ids[place] for place in places[:_COPIES_NAMED])
        return f"{self.prefix}ids {' = '.join(ids)}"


class _Case(NamedTuple):
    """One case of a fault: how a message lists it, and the positions of its rows in a part."""

    listed: str
    part: _Part
    places: Sequence[int]


class _Fault(NamedTuple):
    """A kind of fault and its cases. Its message is such as "2 texts with different labels"."""

    name: str
    noun: str
    complaint: str
    cases: list[_Case]

    def finding(self, *, serious: bool) -> Finding:
        listed = [case.listed for case in self.cases]
        return _finding(self.name, listed, self.noun, self.complaint, serious=serious)


def check_data(data: Dataset, allowed_share: float = 0) -> Iterator[Finding]:
    """Look for faults in the rows and their labels.

    Those that make a score wrong fail the check, unless at most `allowed_share` of the training
    rows, and of each held-out set, have any of them.
    """
    parts = [_Part.of("train " if data.held_out else "", data.train)]
    parts += [_Part.of(f"{name} ", rows) for name, rows in data.held_out.items()]
    duplicates = [case for part in parts for case in _duplicates(part)]
    faults = list(_distorting_faults(data, parts, duplicates))
    are_serious = _are_too_many(faults, parts, allowed_share)

    yield _families(parts)
    for fault in faults:
        yield fault.finding(serious=are_serious)
    for held_out, part in zip(data.held_out, parts[1:], strict=True):
        yield _near_overlap(parts[0], part, PARTS[held_out], allowed_share)
    too_few = f"with under {_RARE_ROWS} training rows or {_RARE_SHARE:.0%} of its task"
    yield _finding("rare classes", _rare_labels(data), "label", too_few, serious=False)
    if data.strays:
        yield Finding(
            "stray labels",
            passed=False,
            detail=f"{'; '.join(map(str, data.strays[:3]))}; see --map",
        )
    one_class = _tasks_with_one_class(data)
    if one_class:
        complaint = "with only one class, and nothing to learn"
        yield _finding("one class", one_class, "task", complaint, serious=True)


def _finding(
    name: str, cases: Sequence[str], noun: str, complaint: str, *, serious: bool
) -> Finding:
    """Return a finding that passes if there are no cases, and else counts and lists them."""
    detail = f"{counted(len(cases), noun)} {complaint}: {first_few(cases)}" if cases else "none"
    return Finding(name, not cases, detail, serious)


def _distorting_faults(
    data: Dataset, parts: list[_Part], duplicates: list[_Case]
) -> Iterator[_Fault]:
    """Yield the kinds of fault that make a score wrong."""
    conflicts = [case for case in duplicates if _has_different_labels(case)]
    yield _Fault("conflicting labels", "text", "with different labels", conflicts)
    train, *others = parts
    for held_out, part in zip(data.held_out, others, strict=True):
        kind = PARTS[held_out]
        overlap = _overlap(train, part)
        yield _Fault(f"overlap of training and {kind}", f"{kind} row", "also in training", overlap)
        disagreements = list(_disagreements(train, part))
        if disagreements:
            name = f"conflicting labels across training and {kind}"
            yield _Fault(name, "shared text", "with different labels", disagreements)
    broken = [case for part in parts for case in _breaks_of_hierarchy(data, part)]
    yield _Fault("broken hierarchy", "label", "missing or not allowed", broken)


def _are_too_many(faults: list[_Fault], parts: list[_Part], allowed_share: float) -> bool:
    """Tell whether more than the allowed share of a part's rows is faulty, and note the share."""
    cases = [case for fault in faults for case in fault.cases]
    if not cases:
        return False
    shares = []
    for part in parts:
        faulty = {place for case in cases if case.part is part for place in case.places}
        shares.append(len(faulty) / len(part.rows))
    are_too_many = max(shares) > allowed_share
    verdict = "more than" if are_too_many else "within"
    note(f"{max(shares):.3%} of the rows are faulty, {verdict} --allow {allowed_share:g}")
    return are_too_many


def _duplicates(part: _Part) -> Iterator[_Case]:
    """Yield each text that a part holds more than once."""
    for places in part.places.values():
        if len(places) > 1:
            yield _Case(part.ids(places), part, places)


def _families(parts: list[_Part]) -> Finding:
    """Count the families of copies within each part, and name the rows of the first few."""
    named = [part.ids(rows) for part in parts for rows in repeats(part.rows.families.family)]
    sets = "family" if len(named) == 1 else "families"
    detail = f"{len(named):,} {sets} of copies: {first_few(named)}" if named else "none"
    if any(part.rows.families.is_narrowed for part in parts):
        detail += f". {NARROWED}"
    return Finding("duplicates", not named, detail, serious=False)


def _near_overlap(train: _Part, test: _Part, kind: str, allowed_share: float) -> Finding:
    """Pair each test or development row that has a copy in training with the first such copy."""
    family = find_families([*train.rows.texts, *test.rows.texts]).family[len(train.rows) :]
    pairs = [
        f"{test.prefix}id {row_id} = train id {train.rows.ids[first]}"
        for row_id, first in zip(test.rows.ids, family.tolist(), strict=True)
        if first < len(train.rows)
    ]
    share = len(pairs) / len(test.rows)
    return _finding(
        f"near copies across training and {kind}",
        pairs,
        f"{kind} row",
        f"({share:.1%}) with a copy in training",
        serious=share > max(_MOST_NEAR_COPIES, allowed_share),
    )


def _has_different_labels(duplicate: _Case) -> bool:
    codes = duplicate.part.rows.codes[duplicate.places]
    return bool((codes != codes[0]).any())


def _overlap(train: _Part, test: _Part) -> list[_Case]:
    """Return the test or development rows whose text is among the training rows too."""
    return [
        _Case(f"{test.prefix}id {test.rows.ids[place]}", test, [place])
        for text, places in test.places.items()
        if text in train.places
        for place in places
    ]


def _disagreements(train: _Part, test: _Part) -> Iterator[_Case]:
    """Yield each text that a training row and a held-out row label differently at some level.

    A level that only one of the two rows has a label for is no disagreement.
    """
    for text, test_places in test.places.items():
        if text not in train.places:
            continue
        pairs = product(
            _ids_by_labels(train, train.places[text]).items(),
            _ids_by_labels(test, test_places).items(),
        )
        for (train_codes, train_id), (test_codes, test_id) in pairs:
            levels = zip(train_codes, test_codes, strict=True)
            if any(first != second and NONE not in (first, second) for first, second in levels):
                yield _Case(f"train id {train_id} = {test.prefix}id {test_id}", test, test_places)
                break


def _ids_by_labels(part: _Part, places: list[int]) -> dict[tuple[int, ...], str]:
    """Return each way in which some rows are labelled, with the id of the first such row."""
    ids: dict[tuple[int, ...], str] = {}
    for place in places:
        ids.setdefault(tuple(part.rows.codes[place]), part.rows.ids[place])
    return ids


def _breaks_of_hierarchy(data: Dataset, part: _Part) -> Iterator[_Case]:
    """Yield each label that is missing, or that the label above it does not allow."""
    hierarchy, codes = data.hierarchy, part.rows.codes
    for level, task in enumerate(hierarchy):
        labels = codes[:, level]
        # No parent label is known to allow a label that only test rows have: that one is rare.
        is_new = (labels != NONE) & ~np.isin(labels, data.train.codes[:, level])
        applies = hierarchy.choices(codes, level).any(axis=1)
        is_broken = part.rows.broken(hierarchy, level) & ~(is_new & applies)
        for place in np.flatnonzero(is_broken).tolist():
            yield _Case(f"{task.name} of {part.prefix}id {part.rows.ids[place]}", part, [place])


def _rare_labels(data: Dataset) -> list[str]:
    """Return each rare label with its task and its number of training rows."""
    rare = []
    for task, codes in zip(data.hierarchy, data.train.codes.T, strict=True):
        sizes = rows_per_label(codes, len(task.labels))
        rare += [
            f"{task.name} {label} ({size})"
            for label, size in zip(task.labels, sizes, strict=True)
            if size < max(_RARE_ROWS, _RARE_SHARE * sizes.sum())
        ]
    return rare


def _tasks_with_one_class(data: Dataset) -> list[str]:
    columns = zip(data.hierarchy.names, data.train.codes.T, strict=True)
    return [name for name, codes in columns if len(set(codes) - {NONE}) < 2]


def check_installation() -> Iterator[Finding]:
    """Check the metrics, then training and saving in both languages."""
    yield _known_metrics()
    loader = Loader(Store(sample=True))
    for name in _DATASETS:
        board = plan(loader, loader.load(name), ["majority", "best"], split="cv")
        real, shuffled = train_systems([board, _with_shuffled_labels(board)], n_jobs=1)
        best, majority = _macro_f1(real, "best"), _macro_f1(real, "majority")
        yield Finding(
            f"{name}: best beats the majority class",
            best > majority + _MARGIN,
            f"macro-F1 {best:.3f} against {majority:.3f}",
        )
        by_chance = _macro_f1(shuffled, "best")
        yield Finding(
            f"{name}: shuffled labels fall to chance",
            by_chance < 0.5 + _MARGIN,
            f"macro-F1 {by_chance:.3f}, where up to {0.5 + _MARGIN:g} counts as chance",
        )
        yield _round_trip(board.data, board.recipes[-1])


def _known_metrics() -> Finding:
    """Check macro-F1 on the cases that were worked out by hand."""

    def labels(letters: str) -> list[str | None]:
        return [None if letter == "-" else letter for letter in letters]

    right = sum(
        math.isclose(score(labels(gold), labels(predicted), classes).macro_f1, expected)
        for gold, predicted, classes, expected in _KNOWN_CASES
    )
    return Finding(
        "known metric cases", right == len(_KNOWN_CASES), f"{right} of {len(_KNOWN_CASES)} right"
    )


def _with_shuffled_labels(board: Board) -> Board:
    rows = board.data.train
    shuffled = replace(rows, codes=np.random.RandomState(0).permutation(rows.codes))
    return replace(board, data=replace(board.data, train=shuffled))


def _macro_f1(board: Board, recipe: str) -> float:
    """Return a recipe's score on the first level."""
    task = board.hierarchy.names[0]
    (predicted,) = board.systems[recipe].scored_runs(board, (task, "independent"))
    return score(board.labels(task), predicted).macro_f1


def _round_trip(data: Dataset, recipe: Recipe) -> Finding:
    """Check that a model gives the same scores and labels once it is saved and loaded."""
    model, texts = train(data, recipe), data.train.texts
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        model_file.save(model, path)
        loaded = model_file.load(path)
    before, after = model.score(texts), loaded.score(texts)
    has_other_scores = (before != after).any(axis=1)
    has_other_labels = (model.cascade(before) != loaded.cascade(after)).any(axis=1)
    differs = has_other_scores | has_other_labels
    return Finding(
        f"{data.name}: saving and loading changes nothing",
        not differs.any(),
        f"{differs.sum()} of {len(texts)} texts differ",
    )
