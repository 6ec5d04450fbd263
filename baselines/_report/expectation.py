"""Holding a run against an earlier results.csv."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .._base.errors import InputError, counted, first_few
from .._base.notes import note
from .._base.spelling import as_number, key
from .._data import SAMPLE_NOTICE
from .._data.tables.grid import counting
from .._data.tables.posts import find_column, plain_cell
from .._data.tables.table_file import TableFile
from .._evaluation.scoreboard import Board
from .._evaluation.signature import differences
from .result_files import KEY_COLUMNS, result_records

# The recipes that release 0.2.0 defined anew. Only run.json tells which release made a table.
_REDEFINED = re.compile(r"best|.*-lr(-lex)?")
_REDEFINED_IN = (0, 2)


@dataclass(frozen=True)
class Expectation:
    """The macro-F1 of each row of a results file."""

    name: str
    macro_f1: dict[tuple[str, ...], float]
    is_sample: bool
    version: tuple[int, ...] | None
    signatures: dict[str, str]

    @classmethod
    def read(cls, file: TableFile) -> "Expectation":
        """Read and check it."""
        columns = (*KEY_COLUMNS, "macro_f1")
        grid = file.read(counting(columns))
        places = [find_column(file, grid, name) for name in columns]
        expected: dict[tuple[str, ...], float] = {}
        is_sample = False
        for number, cells in grid.rows:
            *names, figure = (key(plain_cell(file, grid, number, cells, place)) for place in places)
            where = f"{file.name}, {grid.place} {number}"
            if tuple(names) in expected:
                raise InputError(f"{where}: a second score for {' '.join(names)}; keep one")
            expected[tuple(names)] = _fraction(figure, where)
            is_sample |= key(SAMPLE_NOTICE) in map(key, map(str, cells))
        if not expected:
            raise InputError(f"{file.name} has a header but no rows")
        return cls(file.name, expected, is_sample, *_run_beside(file.path))

    def require_comparable(self, *, is_sample: bool) -> None:
        """Refuse to hold the sample against real data."""
        if self.is_sample != is_sample:
            kind = "the sample; add" if self.is_sample else "real data; leave out"
            raise InputError(f"{self.name} holds results on {kind} --sample")

    def regressions(self, boards: Sequence[Board], tolerance: float) -> list[str]:
        """Describe each score that fell by more than the tolerance."""
        scores = _by_names(boards)
        # A first level's cascade score is its independent score over again.
        repeats = {
            (key(board.outcome.data.name), key(task.name))
            for board in boards
            for task in board.outcome.data.taxonomy
            if task.parent is None
        }
        shared = [names for names in scores if names in self.macro_f1]
        if not shared:
            raise InputError(f"{self.name} has no row for this run's datasets, split and recipes")
        note(
            f"compared {counted(len(shared), 'score')} with {self.name}; "
            f"{len(scores) - len(shared)} are only in this run and "
            f"{len(self.macro_f1) - len(shared)} only in that file"
        )
        self._note_signatures(boards)
        fallen: dict[tuple[str, ...], str] = {}
        for names in shared:
            if round(self.macro_f1[names] - scores[names], 8) > tolerance:
                fall = f"{' '.join(names)}: from {self.macro_f1[names]:.4f} to {scores[names]:.4f}"
                fallen.setdefault((*names[:3], names[4]) if names[:2] in repeats else names, fall)
        self._note_redefined(sorted({names[-1] for names in fallen}))
        return list(fallen.values())

    def _note_signatures(self, boards: Sequence[Board]) -> None:
        for board in boards:
            name = board.outcome.data.name
            theirs = self.signatures.get(name, board.signature)
            if changed := differences(theirs, board.signature):
                note(
                    f"{name}: this run and {self.name} differ in their {', '.join(changed)}, "
                    "which can move a score by itself"
                )

    def _note_redefined(self, recipes: list[str]) -> None:
        changed = [name for name in recipes if _REDEFINED.fullmatch(name)]
        if changed and (self.version is None or self.version < _REDEFINED_IN):
            when = "If" if self.version is None else "Since"
            note(
                f"The definition of {first_few(changed)} changed in release 0.2.0. {when} "
                f"{self.name} was made before that, the fall may not be yours: make the reference "
                "again from the same data, and keep its run.json beside it."
            )

    def is_matched_by(self, boards: Sequence[Board]) -> bool:
        """Tell whether a run has every one of these scores, and none of them lower."""
        scores = _by_names(boards)
        return all(scores.get(names, -1) >= expected for names, expected in self.macro_f1.items())


def _run_beside(path: str) -> tuple[tuple[int, ...] | None, dict[str, str]]:
    """Read the release and the signatures, as far as a run.json gives them."""
    version, signatures = None, {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        run = json.loads(Path(path).with_name("run.json").read_bytes())
        version = tuple(map(int, run["versions"]["offlang-baselines"].split(".")[:2]))
        signatures = {name: str(own["signature"]) for name, own in run["datasets"].items()}
    return version, signatures


def _by_names(boards: Sequence[Board]) -> dict[tuple[str, ...], float]:
    return {
        tuple(key(row[name]) for name in KEY_COLUMNS): round(row["macro_f1"], 4)
        for row in result_records(boards)
    }


def _fraction(cell: str, place: str) -> float:
    if not 0 <= (value := as_number(cell)) <= 1:
        raise InputError(f"{place}: macro_f1 must be a number from 0 to 1, not {cell!r}")
    return value
