"""The reference of `--expect`: an earlier results.csv, and what the run.json beside it adds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from .._base.errors import InputError, naming
from .._base.spelling import as_number, key
from .._data import SAMPLE_NOTICE
from .._data.tables.columns import find_column, plain_cell
from .._data.tables.grid import score_by_names
from .._data.tables.table_file import TableFile
from .class_counts import ClassCounts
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
        cascade = " cascade" if self.scoring == "cascade" else ""
        return f"{self.task}{cascade}: macro-F1 of {self.recipe}"


class Expected(NamedTuple):
    """An earlier macro-F1, and if they are known its interval's low end and the rows scored."""

    macro_f1: float
    low: float | None
    n_rows: float


class EarlierSource(NamedTuple):
    """What run.json says of one source. An older release wrote less."""

    signature: str = ""
    class_rows: ClassCounts | None = None
    hierarchy: Sequence[str] = ()

    def labels_of(self, task: str) -> list[str]:
        """Read a task's labels off lines such as "b, where a is OFF: TIN, UNT", if whole."""
        starts = f"{task}: ", f"{task}, where "
        lists = [line.rpartition(": ")[2] for line in self.hierarchy if line.startswith(starts)]
        if not lists or any(labels.endswith(" more") for labels in lists):
            return []
        return list(dict.fromkeys(", ".join(lists).split(", ")))


@dataclass(frozen=True)
class Expectation:
    """The scores that a run is held against.

    A `tolerance` of None follows the data. `release` and `sources` come from run.json, if any.
    """

    path: str
    name: str
    tolerance: Tolerance | None
    scores: dict[Cell, Expected]
    release: str | None
    sources: dict[str, EarlierSource]

    def source(self, name: str) -> EarlierSource:
        """Return what is known of the source of this name."""
        return self.sources.get(key(name), EarlierSource())

    @classmethod
    def read(cls, path: str, tolerance: Tolerance | None, *, is_sample: bool) -> "Expectation":
        """Read a reference for a run on the sample or on real data, refusing the other kind."""
        file = TableFile(path)
        scores, holds_sample = _read_scores(file, tolerance)
        if holds_sample and not is_sample:
            raise InputError(f"{file.name} holds results on the sample; add --sample")
        if is_sample and not holds_sample:
            raise InputError(f"{file.name} holds results on real data; leave out --sample")
        return cls(path, file.name, tolerance, scores, *_read_run_beside(path))


def _read_scores(file: TableFile, tolerance: Tolerance | None) -> tuple[dict[Cell, Expected], bool]:
    """Return the scores of a results file, and whether they are the sample's."""
    columns = [*KEY_COLUMNS, "macro_f1"]
    grid = file.read(score_by_names(columns))
    places = {name: find_column(file, grid, name) for name in columns}
    for name in {"n", "macro_f1_low"}.intersection(map(key, grid.header)):
        places[name] = find_column(file, grid, name)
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
                raise InputError(f"a second score for {' '.join(cell)}; keep one")
            scores[cell] = _expected(row, tolerance)
        is_sample |= any(key(str(value)) == key(SAMPLE_NOTICE) for value in cells)
    if not scores:
        raise InputError(f"{file.name} has a header but no rows")
    return scores, is_sample


def _expected(row: dict[str, str], tolerance: Tolerance | None) -> Expected:
    has_low = row.get("macro_f1_low") or tolerance == "interval"
    low = _fraction(row, "macro_f1_low") if has_low else None
    return Expected(_fraction(row, "macro_f1"), low, as_number(row.get("n") or "0"))


def _fraction(row: dict[str, str], column: str) -> float:
    value = as_number(row[column])
    if not 0 <= value <= 1:
        raise InputError(f"{column} must be a number from 0 to 1, not {row[column]!r}")
    return value


def _read_run_beside(path: str) -> tuple[str | None, dict[str, EarlierSource]]:
    """Return the release and the sources of the run.json beside a reference, if there is one."""
    beside = Path(path).parent / RUN_JSON
    if not beside.is_file():
        return None, {}
    # A damaged file must not switch the checks of the data off.
    with naming(f"{beside} is damaged", ValueError, LookupError, TypeError, AttributeError):
        run = json.loads(beside.read_bytes())
        sources = {
            key(name): EarlierSource(
                **{field: record[field] for field in record.keys() & EarlierSource._fields}
            )
            for name, record in run.get("datasets", {}).items()
        }
        return run.get("versions", {}).get("offlang-baselines"), sources
