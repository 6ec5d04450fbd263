"""Every file that a run writes."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from .._base.notes import note
from .._data import SAMPLE_NOTICE
from .._evaluation.scoreboard import Board
from . import file_names, markup, page, result_files
from .file_list import write_lists
from .folder import replacing_results
from .latex import latex
from .methods import methods
from .references import references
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

            draw(boards, folder / file_names.RESULTS_PNG)
        else:
            note("results.png needs the plot extra: pip install matplotlib")
        write_lists(folder, result_files.settings_record(boards, seconds))


def _write_csv_files(boards: Sequence[Board], folder: Path) -> None:
    result_files.write_records(folder / file_names.RESULTS_CSV, result_files.result_records(boards))
    result_files.write_records(
        folder / file_names.PER_CLASS_CSV, result_files.class_records(boards)
    )
    systems = [system for board in boards for system in board.outcome.systems.values()]
    if any(system.is_added for system in systems) or any(board.has_runs for board in boards):
        result_files.write_records(folder / file_names.RUNS_CSV, result_files.run_records(boards))
    for board in boards:
        result_files.write_predictions(folder, board)


def _documents(boards: Sequence[Board]) -> dict[Path, str]:
    """Return the text of each file that is meant for people, by its place in the folder."""
    sheets = [score_sheet(board) for board in boards]
    lexicon_sheets = filter(None, map(lexicon_sheet, boards))
    per_class = [class_sheet(board, task) for board in boards for task in board.tasks]
    documents = {
        file_names.RESULTS_MD: markup.markdown([*sheets, *lexicon_sheets]),
        file_names.RESULTS_TEX: latex(sheets, has_legends=True),
        file_names.PER_CLASS_TEX: latex(per_class),
        file_names.METHODS_MD: methods(boards),
        file_names.REFERENCES_BIB: references(boards),
        file_names.REPORT_HTML: page.render(boards),
    }
    if boards[0].outcome.data.is_sample:
        documents[file_names.SAMPLE_MARKER] = f"These predictions are for the {SAMPLE_NOTICE}.\n"
    return documents
