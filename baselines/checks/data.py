"""The faults that `offlang check` looks for in labelled rows: copies, conflicts and bad labels."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ..basics.errors import counted, first_few
from ..basics.notes import note
from ..basics.spelling import text_key
from ..hierarchy import NONE, rows_per_label
from ..tables.dataset import NARROWED, Dataset, Rows
from ..tables.options import PARTS
from ..text.copies import first_copy_in, repeats
from .result import CheckResult

_RARE_ROWS = 10
_RARE_SHARE = 0.01
_COPIES_NAMED = 3
# The check fails if near copies across splits exceed this share of the held-out or training rows.
# Stock phrases give most corpora a few.
_MOST_NEAR_COPIES = 0.05


class _CheckedSplit:
    """One split's rows, indexed by their texts.

    - `prefix` goes before an id in messages, as in "test id 4". It is "" if there is only one
      split.
    - `places` maps each normalised text to the positions of its rows.
    - `faulty` collects the positions of the rows whose faults make a score wrong.
    """

    def __init__(self, prefix: str, rows: Rows) -> None:
        self.prefix, self.rows = prefix, rows
        self.faulty: set[int] = set()
        self.places: dict[str, list[int]] = {}
        for place, text in enumerate(map(text_key, rows.texts)):
            if text:
                self.places.setdefault(text, []).append(place)

    def id(self, place: int) -> str:
        """Name a row, as in "test id 4"."""
        return f"{self.prefix}id {self.rows.ids[place]}"

    def ids(self, places: Sequence[int]) -> str:
        """Name the first few rows of a set of copies, as in "train ids 4 = 17"."""
        ids = (self.rows.ids[place] for place in places[:_COPIES_NAMED])
        return f"{self.prefix}ids {' = '.join(ids)}"


def check_data(data: Dataset, allowed_share: float = 0) -> Iterator[CheckResult]:
    """Look for faults in the rows and their labels.

    Faults that distort a score, such as conflicting labels, fail the check. They only warn if, in
    every split, at most `allowed_share` of the rows have such a fault.
    """
    parts = [_CheckedSplit("train " if data.held_out else "", data.train)]
    parts += [_CheckedSplit(f"{name} ", rows) for name, rows in data.held_out.items()]
    faults = list(_distorting_faults(data, parts))
    share = max(len(part.faulty) / len(part.rows) for part in parts)
    if share:
        verdict = "more than" if share > allowed_share else "within"
        note(f"{share:.3%} of the rows are faulty, {verdict} --allow {allowed_share:g}")

    yield _families(parts)
    for fault in faults:
        yield fault._replace(serious=share > allowed_share)
    for held_out, part in zip(data.held_out, parts[1:], strict=True):
        yield _near_overlap(parts[0], part, PARTS[held_out], allowed_share)
    too_few = f"with under {_RARE_ROWS} training rows or {_RARE_SHARE:.0%} of its task"
    yield _finding("rare classes", _rare_labels(data), "label", too_few, serious=False)
    if data.doubtful_labels:
        yield CheckResult(
            "stray labels",
            passed=False,
            detail=f"{'; '.join(map(str, data.doubtful_labels[:3]))}; see --map",
        )
    columns = zip(data.hierarchy.names, data.train.codes.T, strict=True)
    one_class = [name for name, codes in columns if len(set(codes) - {NONE}) < 2]
    if one_class:
        complaint = "with only one class, and nothing to learn"
        yield _finding("one class", one_class, "task", complaint)


def _finding(
    name: str, cases: Sequence[str], noun: str, complaint: str, *, serious: bool = True
) -> CheckResult:
    """Return a finding that passes if there are no cases, and else counts and lists them."""
    detail = f"{counted(len(cases), noun)} {complaint}: {first_few(cases)}" if cases else "none"
    return CheckResult(name, not cases, detail, serious)


def _distorting_faults(data: Dataset, parts: list[_CheckedSplit]) -> Iterator[CheckResult]:
    """Yield a result for each kind of fault that makes a score wrong, and mark the faulty rows."""
    conflicts = [case for part in parts for case in _conflicts(part)]
    yield _finding("conflicting labels", conflicts, "text", "with different labels")
    train, *others = parts
    for held_out, part in zip(data.held_out, others, strict=True):
        kind = PARTS[held_out]
        shared = [text for text in part.places if text in train.places]
        places = [place for text in shared for place in part.places[text]]
        part.faulty.update(places)
        overlap = list(map(part.id, places))
        yield _finding(
            f"overlap of training and {kind}", overlap, f"{kind} row", "also in training"
        )
        disagreements = [case for text in shared if (case := _disagreement(train, part, text))]
        if disagreements:
            name = f"conflicting labels across training and {kind}"
            yield _finding(name, disagreements, "shared text", "with different labels")
    broken = [case for part in parts for case in _breaks_of_hierarchy(data, part)]
    yield _finding("broken hierarchy", broken, "label", "missing or not allowed")


def _conflicts(part: _CheckedSplit) -> Iterator[str]:
    """Yield the ids of each text that has different labels within a split, and mark its rows."""
    for places in part.places.values():
        if len(places) > 1 and len(_place_by_labels(part, places)) > 1:
            part.faulty.update(places)
            yield part.ids(places)


def _disagreement(train: _CheckedSplit, test: _CheckedSplit, text: str) -> str | None:
    """Name a training row and a held-out row that label this text differently, if there are any.

    A level that only one of the two rows has a label for is no disagreement.
    """
    pairs = product(*(_place_by_labels(part, part.places[text]).items() for part in (train, test)))
    for (train_codes, train_place), (test_codes, test_place) in pairs:
        levels = zip(train_codes, test_codes, strict=True)
        if any(first != second and NONE not in (first, second) for first, second in levels):
            return f"{train.id(train_place)} = {test.id(test_place)}"
    return None


def _place_by_labels(part: _CheckedSplit, places: list[int]) -> dict[tuple[int, ...], int]:
    """Return each way in which some rows are labelled, with the position of the first such row."""
    first_places: dict[tuple[int, ...], int] = {}
    for place in places:
        first_places.setdefault(tuple(part.rows.codes[place]), place)
    return first_places


def _breaks_of_hierarchy(data: Dataset, part: _CheckedSplit) -> Iterator[str]:
    """Name and mark each label that is missing, or that the label above it does not allow."""
    hierarchy, codes = data.hierarchy, part.rows.codes
    for level, task in enumerate(hierarchy):
        labels = codes[:, level]
        # A label that never occurs in training is reported as rare, not as a broken hierarchy.
        is_new = (labels != NONE) & ~np.isin(labels, data.train.codes[:, level])
        applies = hierarchy.choices(codes, level).any(axis=1)
        is_broken = part.rows.broken(hierarchy, level) & ~(is_new & applies)
        for place in np.flatnonzero(is_broken).tolist():
            part.faulty.add(place)
            yield f"{task.name} of {part.id(place)}"


def _families(parts: list[_CheckedSplit]) -> CheckResult:
    """Count the families of copies within each part, and name the rows of the first few."""
    named = [part.ids(rows) for part in parts for rows in repeats(part.rows.families.family)]
    sets = "family" if len(named) == 1 else "families"
    detail = f"{len(named):,} {sets} of copies: {first_few(named)}" if named else "none"
    if any(part.rows.families.is_narrowed for part in parts):
        detail += f". {NARROWED}"
    return CheckResult("duplicates", not named, detail, serious=False)


def _near_overlap(
    train: _CheckedSplit, test: _CheckedSplit, kind: str, allowed_share: float
) -> CheckResult:
    """Report the held-out rows that have an exact or near copy in training, naming each copy."""
    copies = first_copy_in(test.rows.texts, train.rows.texts).tolist()
    pairs = [
        f"{test.id(place)} = {train.id(copy)}" for place, copy in enumerate(copies) if copy >= 0
    ]
    share = len(pairs) / len(test.rows)
    share_of_training = (first_copy_in(train.rows.texts, test.rows.texts) >= 0).mean()
    finding = _finding(
        f"near copies across training and {kind}",
        pairs,
        f"{kind} row",
        f"({share:.1%}) with a copy in training",
        serious=bool(max(share, share_of_training) > max(_MOST_NEAR_COPIES, allowed_share)),
    )
    if share_of_training <= share:
        return finding
    return finding._replace(
        detail=f"{finding.detail}; such copies are {share_of_training:.1%} of the training rows"
    )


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
