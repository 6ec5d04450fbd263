"""The reference of `--expect`: an earlier results.csv, and what the run.json beside it adds."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from .._base.errors import InputError, naming
from .._base.spelling import as_number, key
from .._data import SAMPLE_NOTICE
from .._data.tables.columns import find_column, plain_cell
from .._data.tables.grid import score_by_names
from .._data.tables.table_file import TableFile
from .file_names import RUN_JSON
from .result_files import KEY_COLUMNS

# How far a score may fall: by a fixed amount, or to the low end of the reference's interval.
Tolerance: TypeAlias = float | Literal["interval"]


class Cell(NamedTuple):
    """The names that pick one score from a results table, spelt as names are compared."""

    dataset: str
    task: str
    split: str
    scoring: str
    recipe: str

    def __str__(self) -> str:
        return " ".join(self)


class Expected(NamedTuple):
    """An earlier macro-F1, the lowest score that passes, and the rows scored, or 0 if unknown."""

    macro_f1: float
    floor: float
    n_rows: float


@dataclass(frozen=True)
class Expectation:
    """The scores that a run is held against.

    `release` and the `signatures` of the datasets come from run.json, and may be unknown.
    """

    path: str
    name: str
    tolerance: Tolerance
    scores: dict[Cell, Expected]
    release: tuple[int, ...] | None
    signatures: dict[str, str]

    @classmethod
    def read(cls, path: str, tolerance: Tolerance, *, is_sample: bool) -> "Expectation":
        """Read a reference for a run on the sample or on real data, refusing the other kind."""
        file = TableFile(path)
        scores, holds_sample = _read_scores(file, tolerance)
        if holds_sample and not is_sample:
            raise InputError(f"{file.name} holds results on the sample; add --sample")
        if is_sample and not holds_sample:
            raise InputError(f"{file.name} holds results on real data; leave out --sample")
        return cls(path, file.name, tolerance, scores, *_read_run_beside(path))


def _read_scores(file: TableFile, tolerance: Tolerance) -> tuple[dict[Cell, Expected], bool]:
    """Return the scores of a results file, and whether they are the sample's."""
    columns = [*KEY_COLUMNS, "macro_f1"]
    grid = file.read(score_by_names(columns))
    places = {name: find_column(file, grid, name) for name in columns}
    if "n" in map(key, grid.header):
        places["n"] = find_column(file, grid, "n")
    if tolerance == "interval":
        with naming("--tolerance interval"):
            places["macro_f1_low"] = find_column(file, grid, "macro_f1_low")
    scores: dict[Cell, Expected] = {}
    is_sample = False
    for number, cells in grid.rows:
        row = {
            name: key(plain_cell(file, grid, number, cells, place))
            for name, place in places.items()
        }
        cell = Cell(*(row[name] for name in KEY_COLUMNS))
        with naming(f"{file.name}, {grid.place} {number}"):
            if cell in scores:
                raise InputError(f"a second score for {cell}; keep one")
            scores[cell] = _expected(row, tolerance)
        is_sample |= any(key(str(value)) == key(SAMPLE_NOTICE) for value in cells)
    if not scores:
        raise InputError(f"{file.name} has a header but no rows")
    return scores, is_sample


def _expected(row: dict[str, str], tolerance: Tolerance) -> Expected:
    macro_f1 = _fraction(row, "macro_f1")
    n_rows = as_number(row.get("n") or "0")
    if tolerance == "interval":
        # With very rare classes an interval can lie above its own score, which must still pass.
        return Expected(macro_f1, min(_fraction(row, "macro_f1_low"), macro_f1), n_rows)
    # Rounded, so that a fall of exactly the tolerance is not failed by floating-point error.
    return Expected(macro_f1, round(macro_f1 - tolerance, 8), n_rows)


def _fraction(row: dict[str, str], column: str) -> float:
    value = as_number(row[column])
    if not 0 <= value <= 1:
        raise InputError(f"{column} must be a number from 0 to 1, not {row[column]!r}")
    return value


def release_of(version: str) -> tuple[int, int]:
    """Return (0, 2) for "0.2.1". The last number is dropped, since it never changes a recipe."""
    major, minor, *_ = version.split(".")
    return int(major), int(minor)


def _read_run_beside(path: str) -> tuple[tuple[int, ...] | None, dict[str, str]]:
    """Return the release, such as (0, 2), and each dataset's signature, if they are known."""
    release, signatures = None, {}
    # The file is optional, and release 0.1.0 wrote no signatures.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        run = json.loads((Path(path).parent / RUN_JSON).read_bytes())
        release = release_of(run["versions"]["offlang-baselines"])
        signatures = {name: str(record["signature"]) for name, record in run["datasets"].items()}
    return release, signatures
