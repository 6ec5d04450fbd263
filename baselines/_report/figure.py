"""results.png: every score with its interval, beside the published ones."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .._base.notes import note
from .._data import SAMPLE_NOTICE
from .._evaluation.scoreboard import Board
from .sheet import published_rows, short, system_order

_CHINESE_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei",
    "Arial Unicode MS", "WenQuanYi Zen Hei",
)  # fmt: skip
_PANELS_ACROSS = 3
_PANEL_INCHES, _GAP_INCHES, _ROW_INCHES, _CHAR_INCHES = 2.0, 0.6, 0.15, 0.056
_OWN, _BEST, _PLAIN, _PUBLISHED = "#1b7a43", "#b3400a", "#1f5d99", "#333333"
_MARKS: dict[str, dict[str, Any]] = {
    "independent, with its 95% interval": {"marker": "o", "ms": 4, "color": _PLAIN},
    "cascade": {"marker": "o", "ms": 4, "color": _PLAIN, "mfc": "white", "ls": ""},
    "published": {"marker": "D", "ms": 3.6, "color": _PUBLISHED, "ls": ""},
}
_INDEPENDENT_MARK, _CASCADE_MARK, _PUBLISHED_MARK = _MARKS.values()


def draw(boards: Sequence[Board], path: Path) -> None:
    """Draw a panel for each task, with each source's tasks side by side."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    style: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)],
        "font.size": 8,
        # Users' names are text, even with a dollar sign in them.
        "text.parse_math": False,
        "text.usetex": False,
    }
    with rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        _figure(boards).savefig(path, dpi=130, metadata={"Software": None})
    if any("missing from" in str(warning.message) for warning in caught):
        note("results.png shows boxes for characters that no font has; install Noto Sans CJK")


def _figure(boards: Sequence[Board]) -> Figure:
    strips = [
        (board, board.tasks[start : start + _PANELS_ACROSS])
        for board in boards
        for start in range(0, len(board.tasks), _PANELS_ACROSS)
    ]
    across = max(len(tasks) for _, tasks in strips)
    heights = [_ROW_INCHES * (len(_row_names(board)) + 0.4) for board, _ in strips]
    longest_name = max(len(name) for board in boards for name in _row_names(board))
    left = 0.3 + _CHAR_INCHES * longest_name
    width = max(left + across * (_PANEL_INCHES + _GAP_INCHES), 6.5)
    height = sum(heights) + len(strips) * _GAP_INCHES + 0.7
    # Placed by hand: matplotlib's automatic layout would double the time.
    figure, bottom = Figure(figsize=(width, height)), height - 0.1
    for (board, tasks), tall in zip(strips, heights, strict=True):
        bottom -= _GAP_INCHES + tall
        for place, task in enumerate(tasks):
            start = left + place * (_PANEL_INCHES + _GAP_INCHES)
            box = start / width, bottom / height, _PANEL_INCHES / width, tall / height
            _panel(figure.add_axes(box), board, task, names_rows=place == 0)
    is_sample = boards[0].outcome.data.is_sample
    title = f"Macro-F1 on the {SAMPLE_NOTICE}" if is_sample else "Macro-F1"
    figure.suptitle(title, y=1 - 0.1 / height, size=9)
    handles = [Line2D([], [], label=name, **mark) for name, mark in _MARKS.items()]
    figure.legend(handles=handles, loc="lower center", ncols=3, frameon=False)
    return figure


def _row_names(board: Board) -> list[str]:
    names = [*system_order(board), *(f"{row.system} (published)" for row in published_rows(board))]
    return [name if len(name) <= 60 else f"{name[:59]}…" for name in names]


def _panel(panel: Any, board: Board, task: str, *, names_rows: bool) -> None:
    data, recipes = board.outcome.data, system_order(board)
    level = data.taxonomy.level(task)
    figures = {}
    for row, recipe in enumerate(recipes):
        system = board.outcome.systems[recipe]
        colour = {"color": _OWN if system.origin else _BEST if system.is_headline else _PLAIN}
        cascade = board.entries[task, "cascade"].get(recipe)
        if cascade and data.taxonomy.parents[level] is not None:
            panel.plot(cascade.scores.macro_f1, row, clip_on=False, **_CASCADE_MARK | colour)
        if entry := board.entries[task, "independent"].get(recipe):
            panel.plot([entry.low, entry.high], [row, row], lw=1.2, **colour)
            panel.plot(entry.scores.macro_f1, row, clip_on=False, **_INDEPENDENT_MARK | colour)
            figures[row] = short(entry.scores.macro_f1)
    for row, published in enumerate(published_rows(board), start=len(recipes)):
        if figure := published.scores[level]:
            panel.plot(float(figure), row, **_PUBLISHED_MARK)
            figures[row] = figure
    beside = {"transform": panel.get_yaxis_transform(), "va": "center"}
    names = _row_names(board)
    for row, name in enumerate(names):
        panel.text(1.02, row, figures.get(row, ""), size=7, color="#444444", **beside)
        if names_rows:
            panel.text(-0.04, row, name, ha="right", **beside)
    panel.hlines(
        range(len(names)), 0, 1, "#eeeeee", lw=0.6, zorder=0, transform=beside["transform"]
    )
    if published_rows(board):
        panel.axhline(len(recipes) - 0.5, color="#999999", lw=0.6)
    panel.set_title(f"{data.title[:24]}: {task[:24]}", loc="left", size=8.5, weight="bold")
    panel.set(yticks=[], ylim=(len(names) - 0.3, -0.7))
    panel.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    panel.grid(color="#dddddd", lw=0.6)
    panel.tick_params(length=0, labelsize=7)
    panel.spines[:].set_visible(False)
