"""Holding a run against a reference: which scores fell or vanished, and what may explain it."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from .._base.errors import InputError, counted, first_few
from .._base.notes import note, warn
from .._base.spelling import key
from .._base.writing import is_input
from .._evaluation.scoreboard import Board
from .._evaluation.signature import differing_parts
from .expectation import Cell, Expectation, Expected, release_of
from .file_names import RESULTS_CSV
from .folder import files_of_runs
from .result_files import KEY_COLUMNS, Record, result_records

# A table that is left with under this share of its labelled rows has probably been damaged.
_KEPT_SHARE = 0.9


class _Change(NamedTuple):
    """A release defined some recipes anew, for all languages but those that it `spared`."""

    release: tuple[int, int]
    recipes: str
    spared: tuple[str, ...] = ()


_LR_RECIPES = r".*-lr(-lex)?"
_CHANGES = (
    _Change((0, 2), f"best|{_LR_RECIPES}"),
    _Change((0, 3), _LR_RECIPES),
    _Change((0, 3), "best|best-blind", spared=("en", "zh")),
    _Change((0, 3), "best-blind", spared=("en",)),
)


def failures(reference: Expectation, boards: Sequence[Board]) -> list[str]:
    """Return the lines that tell the user why a run fails the gate, or none if it passes."""
    scores = _scores_counted_once(boards)
    expected = _expected_counted_once(reference, boards)
    compared = [cell for cell in scores if cell in expected]
    vanished = [cell for cell in expected if cell not in scores and _is_due(cell, boards)]
    if not compared and not vanished:
        raise InputError(f"{reference.name} has no row for this run's datasets, split and recipes")
    note(
        f"compared {counted(len(compared), 'score')} with {reference.name}; "
        f"{len(scores) - len(compared)} are only in this run and "
        f"{len(expected) - len(compared)} only in that file"
    )
    _note_other_signatures(reference, boards)
    _warn_of_lost_rows(reference, boards)
    fallen = [cell for cell in compared if scores[cell] < expected[cell].floor]
    lines = []
    if fallen:
        lines.append(f"{counted(len(fallen), 'score')} fell {_how_far(reference)}:")
        lines += [f"  {cell}: {_fall(reference, expected[cell], scores[cell])}" for cell in fallen]
        lines += _about_redefined_recipes(reference, boards, fallen)
        lines += _about_changed_data(reference, boards, fallen)
    if vanished:
        lines.append(f"This run lacks {counted(len(vanished), 'score')} of {reference.name}:")
        lines += [f"  {cell}: was {expected[cell].macro_f1:.4f}" for cell in vanished]
    return lines


def would_be_lost(reference: Expectation, boards: Sequence[Board], out: Path) -> bool:
    """Tell whether the reference is the results.csv of `out`, and this run must not replace it.

    A run may replace it if the user has not edited it, and none of its scores is missing or lower.
    """
    if not is_input(out / RESULTS_CSV, [reference.path]):
        return False
    scores = _scores(boards)
    is_matched = all(
        cell in scores and scores[cell] >= expected.macro_f1
        for cell, expected in reference.scores.items()
    )
    return not (is_matched and RESULTS_CSV in files_of_runs(out))


def _warn_of_lost_rows(reference: Expectation, boards: Sequence[Board]) -> None:
    """Point out tasks that have far fewer labelled rows than before, which no score need show."""
    shrunk = {}
    for row in result_records(boards):
        expected = reference.scores.get(_cell_of(row))
        # In a cascade the number of rows also depends on the predictions.
        if expected is None or row["scoring"] == "cascade":
            continue
        if row["n"] < _KEPT_SHARE * expected.n_rows:
            shrunk[f"{row['dataset']} {row['task']}"] = row["n"], expected.n_rows
    for task, (now, before) in shrunk.items():
        warn(f"{task} is scored on {counted(now, 'row')}, against {before:,.0f} in the reference")


def _cell_of(row: Record) -> Cell:
    return Cell(*(key(row[name]) for name in KEY_COLUMNS))


def _scores(boards: Sequence[Board]) -> dict[Cell, float]:
    """Return this run's macro-F1 in each cell, to the four places of results.csv."""
    return {_cell_of(row): round(row["macro_f1"], 4) for row in result_records(boards)}


def _scores_counted_once(boards: Sequence[Board]) -> dict[Cell, float]:
    """Leave out each first level's cascade score, which is its independent score over again."""
    parents = _parents(boards)
    return {
        cell: score
        for cell, score in _scores(boards).items()
        if cell.scoring == "independent" or parents[cell.dataset, cell.task] is not None
    }


def _expected_counted_once(reference: Expectation, boards: Sequence[Board]) -> dict[Cell, Expected]:
    """Merge each first level's two rows in the reference. If they differ, the stricter counts."""
    parents = _parents(boards)
    merged: dict[Cell, Expected] = {}
    for cell, expected in reference.scores.items():
        independent = cell._replace(scoring="independent")
        if (cell.dataset, cell.task) in parents:
            is_first_level = parents[cell.dataset, cell.task] is None
        else:
            # This run does not know the task, so only its two equal rows show a first level.
            is_first_level = reference.scores.get(independent) == expected
        counted_as = independent if is_first_level else cell
        if counted_as not in merged or expected.floor > merged[counted_as].floor:
            merged[counted_as] = expected
    return merged


def _parents(boards: Sequence[Board]) -> dict[tuple[str, str], str | None]:
    """Return the parent of each task of this run, by dataset and task; None at a first level."""
    return {
        (key(board.outcome.data.name), key(task.name)): task.parent
        for board in boards
        for task in board.outcome.data.taxonomy
    }


def _is_due(cell: Cell, boards: Sequence[Board]) -> bool:
    """Tell whether a cell's system, task and split are all in this run, so it needs a score."""
    systems = {key(name) for board in boards for name in board.outcome.systems}
    tasks = {
        (key(board.outcome.data.name), key(task), board.outcome.split)
        for board in boards
        for task in board.outcome.data.taxonomy.names
    }
    return cell.recipe in systems and (cell.dataset, cell.task, cell.split) in tasks


def _how_far(reference: Expectation) -> str:
    if reference.tolerance == "interval":
        return "under the reference's 95% interval"
    return f"by more than {reference.tolerance}"


def _fall(reference: Expectation, expected: Expected, score: float) -> str:
    fall = f"from {expected.macro_f1:.4f} to {score:.4f}"
    if reference.tolerance == "interval":
        return f"{fall}; the interval starts at {expected.floor:.4f}"
    return fall


def _changed_parts(reference: Expectation, board: Board) -> list[str]:
    """Name what differs between a source's two runs, such as "data" or "seed", if that is known."""
    earlier = reference.signatures.get(board.outcome.data.name)
    return [] if earlier is None else differing_parts(earlier, board.signature)


def _note_other_signatures(reference: Expectation, boards: Sequence[Board]) -> None:
    for board in boards:
        changed = _changed_parts(reference, board)
        if changed:
            note(
                f"{board.outcome.data.name}: this run and {reference.name} differ in their "
                f"{', '.join(changed)}, which can move a score by itself"
            )


def _about_changed_data(
    reference: Expectation, boards: Sequence[Board], fallen: Collection[Cell]
) -> Iterator[str]:
    """Point to --tolerance interval if a fixed tolerance failed on data that may have changed."""
    if reference.tolerance == "interval":
        return
    datasets = {cell.dataset for cell in fallen}
    failed = [board for board in boards if key(board.outcome.data.name) in datasets]
    advice = "--tolerance interval allows for the noise that added or shuffled rows bring."
    if any("data" in _changed_parts(reference, board) for board in failed):
        yield f"The data differs from the reference's. {advice}"
    elif any(board.outcome.data.name not in reference.signatures for board in failed):
        yield f"The data may differ from the reference's. {advice}"


def _about_redefined_recipes(
    reference: Expectation, boards: Sequence[Board], fallen: Collection[Cell]
) -> Iterator[str]:
    """Say so if a release later than the reference's changed a recipe whose score fell."""
    languages = {key(board.outcome.data.name): board.outcome.data.language for board in boards}
    made_by = reference.release or (0, 0)
    changed_in = {
        cell.recipe: change.release
        for change in _CHANGES
        if made_by < change.release <= release_of(__version__)
        for cell in fallen
        if re.fullmatch(change.recipes, cell.recipe)
        and languages[cell.dataset] not in change.spared
    }
    for release in sorted(set(changed_in.values())):
        recipes = sorted(recipe for recipe in changed_in if changed_in[recipe] == release)
        major, minor = release
        when = "If" if reference.release is None else "Since"
        yield (
            f"The definition of {first_few(recipes)} changed in release {major}.{minor}.0. "
            f"{when} {reference.name} was made before that, the fall may not be yours: make the "
            "reference again from the same data, and keep its run.json beside it."
        )
