"""report.html: one page with no scripts and nothing to fetch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import __version__
from .._base.spelling import printable
from .._data import CROSS_VALIDATED, SAMPLE_NOTICE
from .._evaluation.scoreboard import Board
from . import diagnosis
from .sheet import TIED_MARK, class_sheet, legend, lexicon_sheet, score_sheet, short


def render(boards: Sequence[Board]) -> str:
    """Return the whole page."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": short, "rows": "{:,}".format}
    page = environment.get_template("report.html").render(
        sources=[_source(board) for board in boards],
        notice=SAMPLE_NOTICE if boards[0].outcome.data.is_sample else None,
        legend=legend(list(map(score_sheet, boards)), "Bold"),
        tied_mark=TIED_MARK,
        version=__version__,
    )
    return printable(page)


def _source(board: Board) -> dict[str, Any]:
    outcome, data = board.outcome, board.outcome.data
    return {
        "data": data,
        "leads": diagnosis.leads(board),
        "has_runs": len(outcome.seeds) > 1,
        "declared": {task.name: task for task in data.taxonomy},
        "recipe": board.featured.name,
        "is_pooled": outcome.split in CROSS_VALIDATED,
        "tree": diagnosis.label_tree(data.taxonomy, data.train.codes),
        "scores": score_sheet(board),
        "lexicon": lexicon_sheet(board),
        "tasks": [_task(board, name) for name in board.tasks],
    }


def _task(board: Board, name: str) -> dict[str, Any]:
    outcome, taxonomy = board.outcome, board.outcome.data.taxonomy
    level, system = taxonomy.level(name), board.featured
    workings = system.workings
    majority = board.entries[name, "independent"].get("majority")
    return {
        "name": name,
        "declared": taxonomy.tasks[level],
        "classes": class_sheet(board, name) if len(outcome.systems) > 1 else None,
        "independent": board.entries[name, "independent"][system.name],
        "cascade": board.entries[name, "cascade"][system.name],
        "majority": majority if system.name != "majority" else None,
        "fates": None
        if taxonomy.parents[level] is None
        else diagnosis.fates(outcome, system, level),
        "features": workings and workings.features[level],
        "mistakes": workings and diagnosis.confident_mistakes(outcome, workings, level),
    }
