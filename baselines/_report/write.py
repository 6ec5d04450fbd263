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
from .sheet import lexicon_sheet, score_sheet


def write_results(boards: Sequence[Board], out: Path, seed: int, seconds: float) -> None:
    """Write a whole set of results, or leave the previous set as it is."""
    sheets = [score_sheet(board, seed) for board in boards]
    texts = {
        Path("results.md"): markup.markdown([*sheets, *filter(None, map(lexicon_sheet, boards))]),
        Path("results.tex"): markup.latex(sheets),
        Path("report.html"): page.render(boards, seed),
        Path("run.json"): json.dumps(result_files.run_record(boards, seed, seconds), indent=2)
        + "\n",
    }
    if boards[0].outcome.data.is_sample:
        texts[SAMPLE_MARKER] = f"These predictions are for the {SAMPLE_NOTICE}.\n"
    with replacing_results(out) as folder:
        result_files.write_records(folder / "results.csv", result_files.result_records(boards))
        result_files.write_records(folder / "per_class.csv", result_files.class_records(boards))
        for board in boards:
            result_files.write_predictions(folder, board)
        for path, text in texts.items():
            (folder / path).write_text(text, encoding="utf-8", newline="\n")
        if find_spec("matplotlib"):
            from .figure import draw

            draw(boards, folder / "results.png")
        else:
            note("results.png needs the plot extra: pip install matplotlib")
