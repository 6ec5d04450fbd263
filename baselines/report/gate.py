"""The gate of `--expect`: reading a reference, and holding a run's data and scores against it.

A reference is an earlier results.csv. The run.json beside it, if there is one, adds each class's
rows and the signature.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from .. import __version__
from ..basics.errors import InputError, counted, first_few, listed, naming
from ..basics.notes import note
from ..basics.spelling import as_number, key
from ..basics.writing import is_input
from ..evaluation.scoreboard import Board, differing_parts
from ..recipes import NAMES, NO_LEXICON
from ..tables.dataset import SAMPLE_NOTICE
from ..tables.table import score_by_names
from ..tables.table_file import TableFile
from .folder import RESULTS_CSV, RUN_JSON, files_of_runs
from .records import KEY_COLUMNS, ClassCounts, Record, count_classes, result_records

_MOST_SHARE_LOST = 0.1
_FEWEST_ROWS_LOST = 5

# How far a score may fall: by a fixed amount, or to the low end of the reference's interval.
Tolerance: TypeAlias = float | Literal["interval"]

# On the very same rows, only another version of a library can move a score.
_SAME_DATA_TOLERANCE = 0.005


class _Cell(NamedTuple):
    """The names that pick one score from a results table, spelt as names are compared."""

    dataset: str
    task: str
    split: str
    scoring: str
    recipe: str

    def __str__(self) -> str:
        cascade = " cascade" if self.scoring == "cascade" else ""
        return f"{self.task}{cascade}: macro-F1 of {self.recipe}"


class _Expected(NamedTuple):
    """An earlier macro-F1, and if they are known its interval's low end and the rows scored."""

    macro_f1: float
    low: float | None
    n_rows: float


class _EarlierSource(NamedTuple):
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
    scores: dict[_Cell, _Expected]
    release: str | None
    sources: dict[str, _EarlierSource]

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


def _read_scores(
    file: TableFile, tolerance: Tolerance | None
) -> tuple[dict[_Cell, _Expected], bool]:
    """Return the scores of a results file, and whether they are the sample's."""
    columns = [*KEY_COLUMNS, "macro_f1"]
    table = file.read(score_by_names(columns))
    places = {name: table.column(name) for name in columns}
    for name in {"n", "macro_f1_low"}.intersection(table.keys):
        places[name] = table.column(name)
    if tolerance == "interval":
        with naming("--tolerance interval"):
            places["macro_f1_low"] = table.column("macro_f1_low")
    scores: dict[_Cell, _Expected] = {}
    is_sample = False
    for number, cells in table.rows:
        row = {name: key(table.text_at((number, cells), place)) for name, place in places.items()}
        cell = _Cell(*(row[name] for name in KEY_COLUMNS))
        with naming(table.where(number)):
            if cell in scores:
                raise InputError(f"a second score for {' '.join(cell)}; keep one")
            has_low = row.get("macro_f1_low") or tolerance == "interval"
            low = _fraction(row, "macro_f1_low") if has_low else None
            scores[cell] = _Expected(
                _fraction(row, "macro_f1"), low, as_number(row.get("n") or "0")
            )
        is_sample |= any(key(str(value)) == key(SAMPLE_NOTICE) for value in cells)
    if not scores:
        raise InputError(f"{file.name} has a header but no rows")
    return scores, is_sample


def _fraction(row: dict[str, str], column: str) -> float:
    value = as_number(row[column])
    if not 0 <= value <= 1:
        raise InputError(f"{column} must be a number from 0 to 1, not {row[column]!r}")
    return value


def _read_run_beside(path: str) -> tuple[str | None, dict[str, _EarlierSource]]:
    """Return the release and the sources of the run.json beside a reference, if there is one."""
    beside = Path(path).parent / RUN_JSON
    if not beside.is_file():
        return None, {}
    # A damaged file must not switch the checks of the data off.
    with naming(f"{beside} is damaged", ValueError, LookupError, TypeError, AttributeError):
        run = json.loads(beside.read_bytes())
        sources = {
            key(name): _EarlierSource(
                **{field: record[field] for field in record.keys() & _EarlierSource._fields}
            )
            for name, record in run.get("datasets", {}).items()
        }
        return run.get("versions", {}).get("offlang-baselines"), sources


def failures(reference: Expectation, boards: Sequence[Board]) -> list[str]:
    """Return the lines that tell the user why a run fails the gate, or none if it passes."""
    gates = [_Gate(reference, board) for board in boards]
    if not any(gate.compared or gate.vanished for gate in gates):
        raise InputError(f"{reference.name} has no row for this run's datasets, split and recipes")
    n_compared = sum(len(gate.compared) for gate in gates)
    note(f"compared {counted(n_compared, 'score')} with {reference.name}")
    lines = []
    for gate in gates:
        differences = gate.differences()
        if differences:
            note(f"{gate.name}: this run and the reference differ in their {listed(differences)}")
        found = [*gate.changes_of_data(), *gate.falls(), *gate.gaps()]
        if found:
            lines.append(f"{gate.name} fails against {reference.name}:")
            lines += [f"  {line}" for line in found]
    if not lines:
        note("the gate passes")
    elif reference.release not in (None, __version__):
        lines.append(
            f"The reference is from release {reference.release}; docs/changelog.md says which "
            "recipes have changed since."
        )
    return lines


def would_be_lost(
    reference: Expectation, boards: Sequence[Board], out: Path, *, has_failed: bool
) -> bool:
    """Tell whether the reference lies in `out`, and this run must not replace it or its run.json.

    A run that passes may, if no score is missing or lower, and the user has not edited the file.
    """
    is_replaced = is_input(out / RESULTS_CSV, [reference.path])
    if not (is_replaced or is_input(out / Path(reference.path).name, [reference.path])):
        return False
    scores = {_cell_of(row): round(row["macro_f1"], 4) for row in result_records(boards)}
    is_matched = all(
        cell in scores and scores[cell] >= expected.macro_f1
        for cell, expected in reference.scores.items()
    )
    is_edited = is_replaced and RESULTS_CSV not in files_of_runs(out)
    return has_failed or is_edited or not is_matched


def _cell_of(row: Record) -> _Cell:
    return _Cell(*(key(row[name]) for name in KEY_COLUMNS))


class _Gate:
    """One source's scores and rows, beside those of the reference."""

    def __init__(self, reference: Expectation, board: Board) -> None:
        self.name = board.data.name
        self._reference, self._board = reference, board
        self._earlier = reference.sources.get(key(self.name), _EarlierSource())
        self._parents = {key(task.name): task.parent for task in board.data.hierarchy}
        self._rows = {self._counted_as(_cell_of(row)): row for row in result_records([board])}
        self._expected = self._expected_scores()
        self.compared = [cell for cell in self._rows if cell in self._expected]
        missing = [cell for cell in self._expected if cell not in self._rows]
        self.vanished = [cell for cell in missing if self._is_due(cell.recipe)]

    def _counted_as(self, cell: _Cell) -> _Cell:
        """A first level's cascade score is its independent score over again."""
        return cell if self._parents[cell.task] else cell._replace(scoring="independent")

    def _expected_scores(self) -> dict[_Cell, _Expected]:
        """Return the reference's scores for this source, split and tasks; of two, the higher."""
        found: dict[_Cell, _Expected] = {}
        for cell, expected in sorted(self._reference.scores.items(), key=lambda pair: pair[1][0]):
            is_this_run = (cell.dataset, cell.split) == (key(self.name), self._board.data.split)
            if is_this_run and cell.task in self._parents:
                found[self._counted_as(cell)._replace(recipe=self._name_now(cell.recipe))] = (
                    expected
                )
        return found

    def _name_now(self, recipe: str) -> str:
        """Before release 0.4.0, `best` kept its name where it had no lexicon."""
        had_none = "lexicon:none" in self._earlier.signature
        is_renamed = had_none and recipe + NO_LEXICON in self._board.systems
        return recipe + NO_LEXICON if is_renamed else recipe

    def _is_due(self, recipe: str) -> bool:
        """Tell whether this run asked for a system, so that it needs a score."""
        asked = {*map(key, self._board.asked_order or NAMES), *map(key, self._board.added_names)}
        # With a lexicon at hand, what the reference calls best-nolex has become best.
        with_lexicon = recipe.removesuffix(NO_LEXICON)
        is_known = any(cell.recipe == with_lexicon for cell in self._expected)
        return recipe in asked or (with_lexicon in asked and not is_known)

    def changes_of_data(self) -> Iterator[str]:
        """Describe the classes that are gone, new or much smaller, as far as that is known."""
        if self._earlier.class_rows:
            yield from class_changes(self._earlier.class_rows, count_classes(self._board.data))
            return
        for name, (before, after) in self._sizes().items():
            if _has_lost_many(before, after):
                yield f"{name}: the labelled rows fell from {before:,.0f} to {after:,}"
        for task in self._board.data.hierarchy:
            # Parted as the reference's are, in case a label holds a comma.
            then, now = self._earlier.labels_of(task.name), ", ".join(task.labels).split(", ")
            if then and set(map(key, then)) != set(map(key, now)):
                yield f"{task.name}: the classes were {first_few(then)}, and are {first_few(now)}"

    def _sizes(self) -> dict[str, tuple[float, int]]:
        """Return each task's scored rows before and now. A cascade's depend on the predictions."""
        return {
            cell.task: (self._expected[cell].n_rows, self._rows[cell]["n"])
            for cell in self.compared
            if cell.scoring == "independent" and self._expected[cell].n_rows
        }

    def differences(self) -> list[str]:
        """Name what differs between the two runs, such as "data" or "seed", if that is known."""
        if self._earlier.signature:
            return differing_parts(self._earlier.signature, self._board.signature)
        return ["data"] if any(before != after for before, after in self._sizes().values()) else []

    def falls(self) -> Iterator[str]:
        """Describe the scores that fell further than the tolerance allows."""
        tolerance = self._reference.tolerance
        if tolerance is None:
            tolerance = "interval" if "data" in self.differences() else _SAME_DATA_TOLERANCE
        for cell in self.compared:
            expected, score = self._expected[cell], round(self._rows[cell]["macro_f1"], 4)
            if tolerance == "interval" and expected.low is not None:
                # With very rare classes an interval can lie above its own score.
                floor = min(expected.low, expected.macro_f1)
                limit = f"under its 95% interval, which started at {floor:.4f}"
            else:
                allowed = _SAME_DATA_TOLERANCE if tolerance == "interval" else tolerance
                # Rounded, so that a fall of exactly the tolerance is not failed by rounding error.
                floor, limit = round(expected.macro_f1 - allowed, 8), f"by more than {allowed}"
            if score < floor:
                yield f"{cell} fell from {expected.macro_f1:.4f} to {score:.4f}, {limit}"

    def gaps(self) -> Iterator[str]:
        """Describe the scores that the run asked for, and did not get."""
        for cell in self.vanished:
            yield f"{cell} is missing, and was {self._expected[cell].macro_f1:.4f}"


def class_changes(before: ClassCounts, after: ClassCounts) -> Iterator[str]:
    """Describe each class that is gone or new, or has lost many rows, in the columns of both."""
    for part, columns in after.items():
        earlier = {key(column): counts for column, counts in before.get(part, {}).items()}
        rows = f"{part} rows" if len(after) > 1 else "rows"
        for column, counts in columns.items():
            if key(column) in earlier:
                for change in _changes(earlier[key(column)], counts):
                    yield f"{column}: {change} {rows}"


def _changes(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    old, new = ({key(label): n for label, n in counts.items()} for counts in (before, after))
    for name, label in {key(label): label for label in (*before, *after)}.items():
        n_before, n_after = old.get(name, 0), new.get(name, 0)
        counts = f"from {n_before:,} to {n_after:,}"
        if n_before and not n_after:
            yield f"{label} is gone, {counts}"
        elif n_after and not n_before:
            yield f"{label} is new, {counts}"
        elif _has_lost_many(n_before, n_after):
            yield f"{label} fell {counts}"


def _has_lost_many(before: float, after: float) -> bool:
    """Tell whether so many rows are gone that the table was probably damaged."""
    lost = before - after
    return lost >= _FEWEST_ROWS_LOST and lost > round(_MOST_SHARE_LOST * before, 8)
