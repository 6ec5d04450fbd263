"""Every file that a run writes."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from .._base.notes import note
from .._data import SAMPLE_NOTICE
from .._evaluation.scoreboard import Board
from . import markup, page, result_files
from .folder import SAMPLE_MARKER, replacing_results
from .latex import latex
from .methods import methods
from .references import references
from .sheet import class_sheet, legend, lexicon_sheet, score_sheet


def write_results(
    boards: Sequence[Board], out: Path, seconds: float, inputs: Sequence[str]
) -> None:
    """Write a whole set of results, or leave the previous set as it is."""
    sheets = list(map(score_sheet, boards))
    per_class = [class_sheet(board, task) for board in boards for task in board.tasks]
    settings = json.dumps(result_files.settings_record(boards, seconds), indent=2)
    texts = {
        Path("results.md"): markup.markdown([*sheets, *filter(None, map(lexicon_sheet, boards))]),
        Path("results.tex"): latex(sheets, legend(sheets, "Bold")),
        Path("per_class.tex"): latex(per_class),
        Path("methods.md"): methods(boards),
        Path("references.bib"): references(boards),
        Path("report.html"): page.render(boards),
        Path("run.json"): f"{settings}\n",
    }
    has_added = any(own.is_added for board in boards for own in board.outcome.systems.values())
    if boards[0].outcome.data.is_sample:
        texts[SAMPLE_MARKER] = f"These predictions are for the {SAMPLE_NOTICE}.\n"
    with replacing_results(out, inputs) as folder:
        result_files.write_records(folder / "results.csv", result_files.result_records(boards))
        result_files.write_records(folder / "per_class.csv", result_files.class_records(boards))
        if has_added or any(board.has_runs for board in boards):
            result_files.write_records(folder / "runs.csv", result_files.run_records(boards))
        for board in boards:
            result_files.write_predictions(folder, board)
        for path, text in texts.items():
            (folder / path).write_text(text, encoding="utf-8", newline="\n")
        if find_spec("matplotlib"):
            from .figure import draw

            draw(boards, folder / "results.png")
        else:
            note("results.png needs the plot extra: pip install matplotlib")
