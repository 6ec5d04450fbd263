"""report.html: one page with no scripts and nothing to fetch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from baselines._data import CROSS_VALIDATED
from baselines._report.sheet import legend

from .. import __version__
from .._base.spelling import printable
from .._data import SAMPLE_NOTICE
from .._evaluation.scoreboard import Board
from . import diagnosis
from .sheet import TIED_MARK, lexicon_sheet, score_sheet, short

_LONGEST_COLUMN_NAME = 12


def render(boards: Sequence[Board]) -> str:
    """Return the whole page."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": short, "rows": "{:,}".format, "columns": _column_names}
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
        "independent": board.entries[name, "independent"][system.name],
        "cascade": board.entries[name, "cascade"][system.name],
        "majority": majority if system.name != "majority" else None,
        "fates": None
        if taxonomy.parents[level] is None
        else diagnosis.fates(outcome, system, level),
        "features": workings and workings.features[level],
        "mistakes": workings and diagnosis.confident_mistakes(outcome, workings, level),
    }


def _column_names(labels: Sequence[str | None]) -> list[str]:
    """Shorten long labels to their first words, such as "2.1", if those tell them apart."""
    names = ["none" if label is None else label for label in labels]
    first_words = [name.split()[0] for name in names]
    is_long = max(map(len, names)) > _LONGEST_COLUMN_NAME
    return first_words if is_long and len(set(first_words)) == len(names) else names
