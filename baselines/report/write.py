"""Every file that a run writes, and what goes into it."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from ..basics.notes import note
from ..basics.writing import guarded_csv
from ..benchmark.scoreboard import Scoreboard
from ..tables.dataset import SAMPLE_NOTICE
from . import folder, page, records
from .bibliography import references
from .markup import latex, markdown
from .methods import methods
from .result_tables import class_table, lexicon_table, score_table


def write_results(boards: Sequence[Scoreboard], out: Path, inputs: Sequence[str]) -> None:
    """Write a whole set of results, or leave the previous set as it is."""
    folder.replace_results(out, _files(boards), records.settings_record(boards), inputs)


def _files(boards: Sequence[Scoreboard]) -> Iterator[tuple[Path, bytes]]:
    """Yield the path and the content of each output file except run.json."""
    yield folder.RESULTS_CSV, _table(records.result_records(boards))
    yield folder.PER_CLASS_CSV, _table(records.class_records(boards))
    yield (
        folder.COMPARISONS_CSV,
        _table(records.comparison_records(boards), records.COMPARISON_COLUMNS),
    )
    systems = [system for board in boards for system in board.systems.values()]
    if any(system.is_added for system in systems) or any(board.has_runs for board in boards):
        yield folder.RUNS_CSV, _table(records.run_records(boards))
    for board in boards:
        yield from _predictions(board)

    sheets = [score_table(board) for board in boards]
    per_class = [class_table(board, task) for board in boards for task in board.tasks]
    yield folder.RESULTS_MD, markdown([*sheets, *filter(None, map(lexicon_table, boards))]).encode()
    yield folder.RESULTS_TEX, latex(sheets, has_legends=True).encode()
    yield folder.PER_CLASS_TEX, latex(per_class).encode()
    yield folder.METHODS_MD, methods(boards).encode()
    yield folder.REFERENCES_BIB, references(boards).encode()
    yield folder.REPORT_HTML, page.render(boards).encode()
    if boards[0].data.is_sample:
        yield folder.SAMPLE_MARKER, f"These predictions are for the {SAMPLE_NOTICE}.\n".encode()
    if find_spec("matplotlib"):
        from .figure import draw

        yield folder.RESULTS_PNG, draw(boards)
    else:
        note("results.png needs the plot extra: pip install matplotlib")


def _predictions(board: Scoreboard) -> Iterator[tuple[Path, bytes]]:
    """Yield the folds, and each trained system's independent predictions for the scored rows."""
    dataset, ids = board.data.name, board.data.scored.ids
    if board.folds is not None:
        folds = zip(ids, board.folds, strict=True)
        yield folder.folds_path(dataset), guarded_csv([("id", "fold"), *folds])
    trained = [name for name, system in board.systems.items() if not system.is_added]
    for task, name in product(board.tasks, trained):
        labels = board.systems[name].scored_runs(board.data, (task, "independent"))[0]
        pairs = zip(ids, labels, strict=True)
        scored = [(row_id, label) for row_id, label in pairs if label is not None]
        yield folder.prediction_path(dataset, task, name), guarded_csv(scored)


def _table(rows: Iterable[records.Record], header_if_empty: Sequence[str] = ()) -> bytes:
    """Return records as CSV, with their keys as its header."""
    listed = list(rows)
    header = listed[0].keys() if listed else header_if_empty
    return guarded_csv([header, *(row.values() for row in listed)])
