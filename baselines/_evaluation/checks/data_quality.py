"""Faults in labelled data that would distort its scores. Rows are named by id, never quoted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._base.errors import counted, first_few
from ..._base.notes import note
from ..._data import Data, Rows
from ..._data.copies import places_by_text
from ..._taxonomy import NONE
from .finding import Finding

_RARE_ROWS = 10
_RARE_SHARE = 0.01


class _Fault(NamedTuple):
    """How a case is listed, and its rows in the training or test part."""

    listed: str
    part: str
    rows: Sequence[int]


def check_data(data: Data, allowed_share: float = 0) -> Iterator[Finding]:
    """Faults that make a score wrong are serious, unless few enough rows have any of them."""
    parts = {"": data.train} if data.test is None else {"train ": data.train, "test ": data.test}
    places = {part: places_by_text(rows.texts) for part, rows in parts.items()}
    duplicates = [
        _Fault(f"{part}ids {' = '.join(rows.ids[place] for place in same[:3])}", part, same)
        for part, rows in parts.items()
        for same in places[part].values()
        if len(same) > 1
    ]
    conflicts = [own for own in duplicates if np.ptp(parts[own.part].codes[own.rows], axis=0).any()]
    faults = {"conflicting labels": (conflicts, "text", "with different labels")}
    if data.test is not None:
        overlap = [
            _Fault(f"test id {data.test.ids[place]}", "test ", [place])
            for text, same in places["test "].items()
            if text in places["train "]
            for place in same
        ]
        faults["overlap of training and test"] = overlap, "test row", "also in training"
    faults["broken hierarchy"] = _broken(data, parts), "label", "missing or not allowed"
    cases = [case for own, _, _ in faults.values() for case in own]
    share = max(
        len({row for case in cases if case.part == part for row in case.rows}) / len(rows)
        for part, rows in parts.items()
    )
    if cases:
        verdict = "within" if share <= allowed_share else "more than"
        note(f"{share:.3%} of the rows are faulty, {verdict} --allow {allowed_share:g}")

    yield _finding("duplicates", [own.listed for own in duplicates], "text", "more than once")
    for name, (own, noun, fault) in faults.items():
        yield _finding(name, [case.listed for case in own], noun, fault, share > allowed_share)
    few = f"with under {_RARE_ROWS} training rows or {_RARE_SHARE:.0%} of its task"
    yield _finding("rare classes", _rare(data), "label", few)
    columns = zip(data.taxonomy.names, data.train.codes.T, strict=True)
    if single := [name for name, codes in columns if len(set(codes) - {NONE}) < 2]:
        yield _finding(
            "one class", single, "task", "with only one class, and nothing to learn", True
        )


def _finding(
    name: str, cases: Sequence[str], noun: str, fault: str, serious: bool = False
) -> Finding:
    detail = f"{counted(len(cases), noun)} {fault}: {first_few(cases)}" if cases else "none"
    return Finding(name, not cases, detail, serious)


def _broken(data: Data, parts: dict[str, Rows]) -> list[_Fault]:
    broken = []
    for part, rows in parts.items():
        for level, task in enumerate(data.taxonomy):
            own = rows.codes[:, level]
            # No parent label is known to allow a label that only test rows have: that one is rare.
            is_new = (own != NONE) & ~np.isin(own, data.train.codes[:, level])
            is_new &= data.taxonomy.choices(rows.codes, level).any(axis=1)
            places = np.flatnonzero(data.taxonomy.broken(rows.codes, level) & ~is_new).tolist()
            broken += [
                _Fault(f"{task.name} of {part}id {rows.ids[at]}", part, [at]) for at in places
            ]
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
