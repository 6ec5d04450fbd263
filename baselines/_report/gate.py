"""Holding a run against a reference: how its data changed, and which scores fell or vanished."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import __version__
from .._base.errors import InputError, counted, first_few, listed
from .._base.notes import note
from .._base.spelling import key
from .._base.writing import is_input
from .._evaluation.scoreboard import Board
from .._evaluation.signature import differing_parts
from .._training.recipes import NAMES, NO_LEXICON
from .class_counts import class_changes, count_classes, has_lost_many
from .expectation import Cell, Expectation, Expected, Tolerance
from .file_names import RESULTS_CSV
from .folder import files_of_runs
from .result_files import KEY_COLUMNS, Record, result_records

# On the very same rows, only another version of a library can move a score.
_SAME_DATA_TOLERANCE = 0.005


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
    if lines and reference.release not in (None, __version__):
        lines.append(
            f"The reference is from release {reference.release}; docs/changelog.md says which "
            "recipes have changed since."
        )
    return lines


def would_be_lost(
    reference: Expectation, boards: Sequence[Board], out: Path, *, has_failed: bool
) -> bool:
    """Tell whether the reference is the results.csv of `out`, and this run must not replace it.

    A run that passes may, if the user has not edited it, and no score is missing or lower.
    """
    if not is_input(out / RESULTS_CSV, [reference.path]):
        return False
    scores = {_cell_of(row): round(row["macro_f1"], 4) for row in result_records(boards)}
    is_matched = all(
        cell in scores and scores[cell] >= expected.macro_f1
        for cell, expected in reference.scores.items()
    )
    return has_failed or not (is_matched and RESULTS_CSV in files_of_runs(out))


def _cell_of(row: Record) -> Cell:
    return Cell(*(key(row[name]) for name in KEY_COLUMNS))


class _Gate:
    """One source's scores and rows, beside those of the reference."""

    def __init__(self, reference: Expectation, board: Board) -> None:
        self.name = board.outcome.data.name
        self._reference, self._board = reference, board
        self._earlier = reference.source(self.name)
        self._parents = {key(task.name): task.parent for task in board.outcome.data.taxonomy}
        self._rows = {self._counted_as(_cell_of(row)): row for row in result_records([board])}
        self._expected = self._expected_scores()
        self.compared = [cell for cell in self._rows if cell in self._expected]
        missing = [cell for cell in self._expected if cell not in self._rows]
        self.vanished = [cell for cell in missing if self._is_due(cell.recipe)]

    def _counted_as(self, cell: Cell) -> Cell:
        """A first level's cascade score is its independent score over again."""
        return cell if self._parents[cell.task] else cell._replace(scoring="independent")

    def _expected_scores(self) -> dict[Cell, Expected]:
        """Return the reference's scores for this source, split and tasks; of two, the higher."""
        found: dict[Cell, Expected] = {}
        for cell, expected in sorted(self._reference.scores.items(), key=lambda pair: pair[1][0]):
            is_this_run = (cell.dataset, cell.split) == (key(self.name), self._board.outcome.split)
            if is_this_run and cell.task in self._parents:
                found[self._counted_as(cell)._replace(recipe=self._name_now(cell.recipe))] = (
                    expected
                )
        return found

    def _name_now(self, recipe: str) -> str:
        """Before release 0.4.0, `best` kept its name where it had no lexicon."""
        had_none = "lexicon:none" in self._earlier.signature
        is_renamed = had_none and recipe + NO_LEXICON in self._board.outcome.systems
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
            yield from class_changes(self._earlier.class_rows, count_classes(self._board.outcome))
            return
        for name, (before, after) in self._sizes().items():
            if has_lost_many(before, after):
                yield f"{name}: the labelled rows fell from {before:,.0f} to {after:,}"
        for task in self._board.outcome.data.taxonomy:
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

    def _tolerance(self) -> Tolerance:
        if self._reference.tolerance is not None:
            return self._reference.tolerance
        return "interval" if "data" in self.differences() else _SAME_DATA_TOLERANCE

    def falls(self) -> Iterator[str]:
        """Describe the scores that fell further than the tolerance allows."""
        tolerance = self._tolerance()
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
