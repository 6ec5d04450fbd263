"""The gate of `--expect`, which compares a run's data and scores with those of a reference.

A reference is an earlier results.csv. The run.json beside it, if there is one, adds each class's
rows and the signature.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from .. import __version__
from ..basics.errors import InputError, counted, error_prefix, first_few, listed
from ..basics.notes import note
from ..basics.spelling import as_number, key
from ..basics.writing import is_input
from ..benchmark.scoreboard import Scoreboard
from ..benchmark.signature import differing_parts
from ..migrations import recipe_of_result
from ..recipes import NAMES, NO_LEXICON
from ..report.folder import RESULTS_CSV, RUN_JSON, files_of_runs
from ..report.records import KEY_COLUMNS, ClassCounts, Record, count_classes, result_records
from ..tables.dataset import SAMPLE_NOTICE
from ..tables.table import score_by_names
from ..tables.table_file import TableFile

_MOST_SHARE_LOST = 0.1
_FEWEST_ROWS_LOST = 5

# How far a score may fall: by a fixed amount, or to the low end of the reference's interval.
Tolerance: TypeAlias = float | Literal["interval"]

# On the very same rows, only another version of a library can move a score.
_SAME_DATA_TOLERANCE = 0.005


class _ScoreKey(NamedTuple):
    """The five names, in lower case, that identify one score in results.csv."""

    dataset: str
    task: str
    split: str
    scoring: str
    recipe: str

    def __str__(self) -> str:
        cascade = " cascade" if self.scoring == "cascade" else ""
        return f"{self.task}{cascade}: macro-F1 of {self.recipe}"


class _Expected(NamedTuple):
    """One score of the reference, with the low end of its interval and its number of rows."""

    macro_f1: float
    low: float | None
    n_rows: float


class _EarlierSource(NamedTuple):
    """What run.json says of one source. Releases before 0.4.0 did not count each class's rows."""

    signature: str = ""
    class_rows: ClassCounts | None = None


@dataclass(frozen=True)
class Reference:
    """The earlier scores that a run is compared with.

    - `tolerance` is how far a score may fall. None means 0.005 if the data is unchanged, and
      otherwise down to the low end of the earlier interval.
    - `release` and `sources` come from the run.json beside the reference, if there is one.
    """

    path: str
    name: str
    tolerance: Tolerance | None
    scores: dict[_ScoreKey, _Expected]
    release: str | None
    sources: dict[str, _EarlierSource]

    @classmethod
    def read(cls, path: str, tolerance: Tolerance | None, *, is_sample: bool) -> "Reference":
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
) -> tuple[dict[_ScoreKey, _Expected], bool]:
    """Return the scores of a results file, and whether they are the sample's."""
    columns = [*KEY_COLUMNS, "macro_f1"]
    table = file.read(score_by_names(columns))
    places = {name: table.column(name) for name in columns}
    for name in {"n", "macro_f1_low"}.intersection(table.keys):
        places[name] = table.column(name)
    if tolerance == "interval":
        with error_prefix("--tolerance interval"):
            places["macro_f1_low"] = table.column("macro_f1_low")
    scores: dict[_ScoreKey, _Expected] = {}
    is_sample = False
    for number, cells in table.rows:
        row = {name: key(table.text_at((number, cells), place)) for name, place in places.items()}
        cell = _ScoreKey(*(row[name] for name in KEY_COLUMNS))
        with error_prefix(table.where(number)):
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
    with error_prefix(f"{beside} is damaged", ValueError, LookupError, TypeError, AttributeError):
        run = json.loads(beside.read_bytes())
        sources = {
            key(name): _EarlierSource(
                **{field: record[field] for field in record.keys() & _EarlierSource._fields}
            )
            for name, record in run.get("datasets", {}).items()
        }
        return run.get("versions", {}).get("offlang-baselines"), sources


def failures(
    reference: Reference, boards: Sequence[Scoreboard], added: Collection[str]
) -> list[str]:
    """Return the lines that tell the user why a run fails the gate, or none if it passes.

    `added` has the names of the rows of --add.
    """
    gates = [_Gate(reference, board, added) for board in boards]
    if not any(gate.compared or gate.vanished for gate in gates):
        raise InputError(_nothing_to_compare(reference, boards))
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


def _nothing_to_compare(reference: Reference, boards: Sequence[Scoreboard]) -> str:
    """Say that a reference has none of this run's scores, and what to do if a file was renamed."""
    message = f"{reference.name} has no row for this run's datasets, split and recipes"
    earlier = list(dict.fromkeys(cell.dataset for cell in reference.scores))
    now = [board.data.name for board in boards]
    if set(map(key, now)).isdisjoint(earlier):
        message += (
            f". It holds {first_few(earlier)}, and this run has {first_few(now)}. If a file was "
            "renamed, give its old name with --name"
        )
    return message


def would_be_lost(
    reference: Reference, boards: Sequence[Scoreboard], out: Path, *, has_failed: bool
) -> bool:
    """Return True if writing to `out` would replace a reference that must be kept.

    The reference may be replaced only if the run passed, no score is missing or lower, and the user
    has not edited the file.
    """
    is_replaced = is_input(out / RESULTS_CSV, [reference.path])
    if not (is_replaced or is_input(out / Path(reference.path).name, [reference.path])):
        return False
    scores = {_key_of(row): round(row["macro_f1"], 4) for row in result_records(boards)}
    is_matched = all(
        cell in scores and scores[cell] >= expected.macro_f1
        for cell, expected in reference.scores.items()
    )
    is_edited = is_replaced and RESULTS_CSV not in files_of_runs(out)
    return has_failed or is_edited or not is_matched


def _key_of(row: Record) -> _ScoreKey:
    return _ScoreKey(*(key(row[name]) for name in KEY_COLUMNS))


class _Gate:
    """Compares one source's scores and row counts with the reference's."""

    def __init__(self, reference: Reference, board: Scoreboard, added: Collection[str]) -> None:
        self.name = board.data.name
        self._reference, self._board = reference, board
        self._asked = set(map(key, [*(board.plan.asked or NAMES), *added]))
        self._earlier = reference.sources.get(key(self.name), _EarlierSource())
        self._parents = {key(task.name): task.parent for task in board.data.hierarchy}
        self._rows = {self._counted_as(_key_of(row)): row for row in result_records([board])}
        self._expected = self._expected_scores()
        self.compared = [cell for cell in self._rows if cell in self._expected]
        missing = [cell for cell in self._expected if cell not in self._rows]
        self.vanished = [cell for cell in missing if self._is_due(cell.recipe)]

    def _counted_as(self, cell: _ScoreKey) -> _ScoreKey:
        """Return the key under which a score is compared.

        A task with no parent scores the same in a cascade, so its key always says "independent".
        """
        return cell if self._parents[cell.task] else cell._replace(scoring="independent")

    def _expected_scores(self) -> dict[_ScoreKey, _Expected]:
        """Return the reference's scores for this source and split.

        If one comes twice, keep the higher.
        """
        found: dict[_ScoreKey, _Expected] = {}
        for cell, expected in sorted(self._reference.scores.items(), key=lambda pair: pair[1][0]):
            is_this_run = (cell.dataset, cell.split) == (key(self.name), self._board.data.split)
            if is_this_run and cell.task in self._parents:
                recipe = recipe_of_result(cell.recipe, self._earlier.signature, self._board.systems)
                found[self._counted_as(cell)._replace(recipe=recipe)] = expected
        return found

    def _is_due(self, recipe: str) -> bool:
        """Return True if this run asked for a system, so that a missing score is a failure."""
        # With a lexicon at hand, what the reference calls best-nolex has become best.
        with_lexicon = recipe.removesuffix(NO_LEXICON)
        is_known = any(cell.recipe == with_lexicon for cell in self._expected)
        return recipe in self._asked or (with_lexicon in self._asked and not is_known)

    def changes_of_data(self) -> Iterator[str]:
        """Describe the classes that are gone, new or much smaller, as far as that is known."""
        if self._earlier.class_rows:
            yield from class_changes(self._earlier.class_rows, count_classes(self._board.data))
            return
        for name, (before, after) in self._sizes().items():
            if _has_lost_many(before, after):
                yield f"{name}: the labelled rows fell from {before:,.0f} to {after:,}"

    def _sizes(self) -> dict[str, tuple[float, int]]:
        """Return each task's number of scored rows, in the reference and in this run.

        Cascades are skipped, since their number of rows depends on the predictions.
        """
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
        """Describe the reference's scores that this run asked for but did not produce."""
        for cell in self.vanished:
            yield f"{cell} is missing, and was {self._expected[cell].macro_f1:.4f}"


def class_changes(before: ClassCounts, after: ClassCounts) -> Iterator[str]:
    """Describe each class that is gone, new or much smaller, in the columns that both runs have."""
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
            yield f"the class {label} is gone, {counts}"
        elif n_after and not n_before:
            yield f"the class {label} is new, {counts}"
        elif _has_lost_many(n_before, n_after):
            yield f"the class {label} fell {counts}"


def _has_lost_many(before: float, after: float) -> bool:
    """Return True if so many rows are gone that the table was probably damaged."""
    lost = before - after
    return lost >= _FEWEST_ROWS_LOST and lost > round(_MOST_SHARE_LOST * before, 8)
