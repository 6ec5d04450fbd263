"""Faults in labelled data that would distort its scores. Rows are named by id, never quoted."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..._base.errors import counted, first_few
from ..._data import Data, Rows
from ..._taxonomy import NONE
from . import Finding

_RARE_ROWS = 10
_RARE_SHARE = 0.01


def check_data(data: Data) -> Iterator[Finding]:
    """Faults that make a score wrong are serious; those that make it noisy are warnings."""
    parts = {"": data.train} if data.test is None else {"train ": data.train, "test ": data.test}
    places = {part: _places_by_text(rows) for part, rows in parts.items()}
    duplicates, conflicts = [], []
    for part, rows in parts.items():
        for same in (same for same in places[part].values() if len(same) > 1):
            listed = f"{part}ids {' = '.join(rows.ids[place] for place in same[:3])}"
            duplicates.append(listed)
            if (rows.codes[same] != rows.codes[same[0]]).any():
                conflicts.append(listed)
    yield _finding("duplicates", duplicates, "text", "more than once", serious=False)
    yield _finding("conflicting labels", conflicts, "text", "with different labels")
    if data.test is not None:
        overlap = [
            f"test id {data.test.ids[place]}"
            for text, same in places["test "].items()
            if text in places["train "]
            for place in same
        ]
        yield _finding("overlap of training and test", overlap, "test row", "also in training")
    yield _finding("broken hierarchy", _broken(data, parts), "label", "missing or not allowed")
    few = f"with under {_RARE_ROWS} training rows or {_RARE_SHARE:.0%} of its task"
    yield _finding("rare classes", _rare(data), "label", few, serious=False)


def _finding(
    name: str, cases: Sequence[str], noun: str, fault: str, serious: bool = True
) -> Finding:
    detail = f"{counted(len(cases), noun)} {fault}: {first_few(cases)}" if cases else "none"
    return Finding(name, not cases, detail, serious)


def _places_by_text(rows: Rows) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, text in enumerate(rows.texts):
        places[" ".join(unicodedata.normalize("NFKC", text).casefold().split())].append(place)
    # Empty texts are counted when the table is read, and are no copies of each other.
    places.pop("", None)
    return dict(places)


def _broken(data: Data, parts: dict[str, Rows]) -> list[str]:
    broken = []
    for part, rows in parts.items():
        for level, task in enumerate(data.taxonomy):
            own = rows.codes[:, level]
            # No parent label is known to allow a label that only test rows have: that one is rare.
            is_new = (own != NONE) & ~np.isin(own, data.train.codes[:, level])
            is_new &= data.taxonomy.choices(rows.codes, level).any(axis=1)
            places = np.flatnonzero(data.taxonomy.broken(rows.codes, level) & ~is_new)
            broken += [f"{task.name} of {part}id {rows.ids[place]}" for place in places]
    return broken


def _rare(data: Data) -> list[str]:
    rare = []
    for task, codes in zip(data.taxonomy, data.train.codes.T, strict=True):
        sizes = np.bincount(codes[codes != NONE], minlength=len(task.labels))
        rare += [
            f"{task.name} {label} ({size})"
            for label, size in zip(task.labels, sizes, strict=True)
            if size < max(_RARE_ROWS, _RARE_SHARE * sizes.sum())
        ]
    return rare
