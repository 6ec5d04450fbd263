"""results.png: every score with its interval, beside the published ones."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from textwrap import fill
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..basics.notes import note
from ..benchmark.scoreboard import Scoreboard
from ..benchmark.systems import System
from ..tables.dataset import SAMPLE_NOTICE
from .result_tables import score_table, short, system_order

_CHINESE_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei",
    "Arial Unicode MS", "WenQuanYi Zen Hei",
)  # fmt: skip
_PANELS_ACROSS = 3
_PANEL_INCHES = 2.0
_GAP_INCHES = 0.6
_ROW_INCHES = 0.15
_CHARACTER_INCHES = 0.056
# Longer names and titles are wrapped.
_LONGEST_LINE = 60
_LONGEST_TITLE_LINE = 34
_USERS_COLOUR = "#1b7a43"
_HEADLINE_COLOUR = "#b3400a"
_PLAIN_COLOUR = "#1f5d99"
_INDEPENDENT_MARK: dict[str, Any] = {"marker": "o", "ms": 4, "color": _PLAIN_COLOUR}
_CASCADE_MARK: dict[str, Any] = _INDEPENDENT_MARK | {"mfc": "white", "ls": ""}
_PUBLISHED_MARK: dict[str, Any] = {"marker": "D", "ms": 3.6, "color": "#333333", "ls": ""}


def draw(boards: Sequence[Scoreboard]) -> bytes:
    """Return a PNG with a panel for each task, and each source's tasks side by side."""
    image = BytesIO()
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
        _figure(boards).savefig(image, format="png", dpi=130, metadata={"Software": None})
    if any("missing from" in str(warning.message) for warning in caught):
        note("results.png shows boxes for characters that no font has; install Noto Sans CJK")
    return image.getvalue()


def _figure(boards: Sequence[Scoreboard]) -> Figure:
    """Lay the panels out in strips, each of which holds up to three tasks of one source."""
    strips = [
        (board, board.tasks[start : start + _PANELS_ACROSS])
        for board in boards
        for start in range(0, len(board.tasks), _PANELS_ACROSS)
    ]
    most_panels = max(len(tasks) for _, tasks in strips)
    strip_heights = [_strip_height(_row_names(board)) for board, _ in strips]
    titles = (_title(board, task) for board in boards for task in board.tasks)
    gap = _GAP_INCHES + _ROW_INCHES * max(title.count("\n") for title in titles)
    names = "\n".join(name for board in boards for name in _row_names(board))
    longest_name = max(map(len, names.splitlines()))
    names_width = 0.3 + _CHARACTER_INCHES * longest_name
    width = max(names_width + most_panels * (_PANEL_INCHES + _GAP_INCHES), 6.5)
    height = sum(strip_heights) + len(strips) * gap + 0.7

    # Placed by hand: matplotlib's automatic layout would double the time.
    figure, bottom = Figure(figsize=(width, height)), height - 0.1
    for (board, tasks), strip_height in zip(strips, strip_heights, strict=True):
        bottom -= gap + strip_height
        for place, task in enumerate(tasks):
            left = names_width + place * (_PANEL_INCHES + _GAP_INCHES)
            box = left / width, bottom / height, _PANEL_INCHES / width, strip_height / height
            panel = figure.add_axes(box)
            panel.set_title(_title(board, task), loc="left", size=8.5, weight="bold")
            _draw_panel(panel, board, task, shows_names=place == 0)

    is_sample = boards[0].data.is_sample
    title = f"Macro-F1 on the {SAMPLE_NOTICE}" if is_sample else "Macro-F1"
    figure.suptitle(title, y=1 - 0.1 / height, size=9)
    figure.legend(handles=_legend(boards), loc="lower center", ncols=3, frameon=False)
    return figure


def _legend(boards: Sequence[Scoreboard]) -> list[Line2D]:
    """Return a labelled example of each kind of mark that the figure has."""
    marks = {"independent, with its 95% interval": _INDEPENDENT_MARK}
    if any(score_table(board).has_cascade for board in boards):
        marks["cascade"] = _CASCADE_MARK
    if any(board.data.comparable for board in boards):
        marks["published"] = _PUBLISHED_MARK
    return [Line2D([], [], label=meaning, **mark) for meaning, mark in marks.items()]


def _row_names(board: Scoreboard) -> list[str]:
    """Name the systems and then the published rows, with a long name on several lines."""
    names = [board.systems[name].title for name in system_order(board)]
    names += [f"{row.system} (published)" for row in board.data.comparable]
    return [fill(name, _LONGEST_LINE) for name in names]


def _strip_height(row_names: Sequence[str]) -> float:
    """Return the height in inches of rows that each have room for the tallest name."""
    most_lines = 1 + max(name.count("\n") for name in row_names)
    return _ROW_INCHES * most_lines * (len(row_names) + 0.4)


def _title(board: Scoreboard, task: str) -> str:
    return fill(f"{board.data.title}: {task}", _LONGEST_TITLE_LINE)


def _draw_panel(panel: Axes, board: Scoreboard, task: str, *, shows_names: bool) -> None:
    """Draw one task: a row for each system, between its name and its score."""
    data, systems, names = board.data, system_order(board), _row_names(board)
    scores = [_plot_system(panel, board, task, name, row) for row, name in enumerate(systems)]
    for row, published in enumerate(data.comparable, start=len(systems)):
        score = published.scores[data.hierarchy.level(task)]
        if score:
            panel.plot(float(score), row, **_PUBLISHED_MARK)
        scores.append(score or "")

    # In this transform, x runs from 0 to 1 across the panel, and y is the row's number.
    by_row = panel.get_yaxis_transform()
    for row, (name, score) in enumerate(zip(names, scores, strict=True)):
        panel.text(1.02, row, score, size=7, color="#444444", va="center", transform=by_row)
        if shows_names:
            panel.text(-0.04, row, name, ha="right", va="center", transform=by_row)
    panel.hlines(range(len(names)), 0, 1, "#eeeeee", lw=0.6, zorder=0, transform=by_row)
    if data.comparable:
        panel.axhline(len(systems) - 0.5, color="#999999", lw=0.6)
    panel.set(yticks=[], ylim=(len(names) - 0.3, -0.7))
    panel.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    panel.grid(color="#dddddd", lw=0.6)
    panel.tick_params(length=0, labelsize=7)
    panel.spines[:].set_visible(False)


def _plot_system(panel: Axes, board: Scoreboard, task: str, name: str, row: int) -> str:
    """Plot a system's scores in one row. Return its independent macro-F1 as text, or else ""."""
    hierarchy = board.data.hierarchy
    colour: dict[str, Any] = {"color": _colour(board.systems[name])}
    cascade = board.entries[task, "cascade"].get(name)
    if cascade and hierarchy.task(task).parent is not None:
        panel.plot(cascade.scores.macro_f1, row, clip_on=False, **_CASCADE_MARK | colour)
    independent = board.entries[task, "independent"].get(name)
    if independent is None:
        return ""
    panel.plot([independent.low, independent.high], [row, row], lw=1.2, **colour)
    panel.plot(independent.scores.macro_f1, row, clip_on=False, **_INDEPENDENT_MARK | colour)
    return short(independent.scores.macro_f1)


def _colour(system: System) -> str:
    """Return the colour of a system. The user's own and the headline recipe stand out."""
    if system.origin:
        return _USERS_COLOUR
    return _HEADLINE_COLOUR if system.is_headline else _PLAIN_COLOUR
