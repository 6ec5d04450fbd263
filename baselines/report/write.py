"""Every file that a run writes."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..basics.notes import note
from ..evaluation.scoreboard import Board
from ..tables.dataset import SAMPLE_NOTICE
from . import page
from .folder import (
    METHODS_MD,
    PER_CLASS_CSV,
    PER_CLASS_TEX,
    REFERENCES_BIB,
    REPORT_HTML,
    RESULTS_CSV,
    RESULTS_MD,
    RESULTS_PNG,
    RESULTS_TEX,
    RUNS_CSV,
    SAMPLE_MARKER,
    replacing_results,
    write_lists,
)
from .markup import latex, markdown
from .methods import methods, references
from .records import (
    class_records,
    result_records,
    run_records,
    settings_record,
    write_predictions,
    write_records,
)
from .sheet import class_sheet, lexicon_sheet, score_sheet


def write_results(
    boards: Sequence[Board], out: Path, seconds: float, inputs: Sequence[str]
) -> None:
    """Write a whole set of results, or leave the previous set as it is."""
    with replacing_results(out, inputs) as folder:
        _write_csv_files(boards, folder)
        for path, text in _documents(boards).items():
            (folder / path).write_text(text, encoding="utf-8", newline="\n")
        if find_spec("matplotlib"):
            from .figure import draw

            draw(boards, folder / RESULTS_PNG)
        else:
            note("results.png needs the plot extra: pip install matplotlib")
        write_lists(folder, settings_record(boards, seconds))


def _write_csv_files(boards: Sequence[Board], folder: Path) -> None:
    write_records(folder / RESULTS_CSV, result_records(boards))
    write_records(folder / PER_CLASS_CSV, class_records(boards))
    systems = [system for board in boards for system in board.outcome.systems.values()]
    if any(system.is_added for system in systems) or any(board.has_runs for board in boards):
        write_records(folder / RUNS_CSV, run_records(boards))
    for board in boards:
        write_predictions(folder, board)


def _documents(boards: Sequence[Board]) -> dict[Path, str]:
    """Return the text of each file that is meant for people, by its place in the folder."""
    sheets = [score_sheet(board) for board in boards]
    lexicon_sheets = filter(None, map(lexicon_sheet, boards))
    per_class = [class_sheet(board, task) for board in boards for task in board.tasks]
    documents = {
        RESULTS_MD: markdown([*sheets, *lexicon_sheets]),
        RESULTS_TEX: latex(sheets, has_legends=True),
        PER_CLASS_TEX: latex(per_class),
        METHODS_MD: methods(boards),
        REFERENCES_BIB: references(boards),
        REPORT_HTML: page.render(boards),
    }
    if boards[0].outcome.data.is_sample:
        documents[SAMPLE_MARKER] = f"These predictions are for the {SAMPLE_NOTICE}.\n"
    return documents
