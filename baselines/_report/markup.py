"""Sheets as Markdown and terminal text. Users' names stay text in both."""

import re
import textwrap
from collections.abc import Callable, Sequence

from tabulate import SEPARATING_LINE

from .._base.layout import plain_table
from .sheet import TIED_MARK, Cell, Row, Sheet, legend

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_TERMINAL_WIDTH = 100


def markdown(sheets: Sequence[Sheet]) -> str:
    """Return the text of results.md."""
    parts = ["# Results", legend(sheets, "Bold")]
    for sheet in sheets:
        header = [as_markdown(heading) for heading in sheet.header]
        rows = [_row_texts(row, as_markdown, "**{}**") for row in (*sheet.rows, *sheet.published)]
        parts += [f"## {as_markdown(sheet.title)}", as_markdown(sheet.caption)]
        parts.append(plain_table(header, rows, "github"))
        parts += [f"**Warning:** {as_markdown(warning)}" for warning in sheet.warnings]
        parts += [as_markdown(line) for line in reference_lines(sheet)]
        if sheet.signature:
            parts.append(f"`{sheet.signature}`")
    return "\n\n".join(parts) + "\n"


def terminal(sheets: Sequence[Sheet]) -> str:
    """Return the tables as `run` prints them."""
    parts = []
    for sheet in sheets:
        rows = [_row_texts(row, str, "{}*") for row in sheet.rows]
        if sheet.published:
            rows.append(SEPARATING_LINE)
            rows += [_row_texts(row, str, "{}*") for row in sheet.published]
        table = plain_table(sheet.header, rows)
        parts.append(textwrap.fill(f"{sheet.title}. {sheet.caption} {sheet.hint}", _TERMINAL_WIDTH))
        parts.append("\n".join([table, *reference_lines(sheet), sheet.signature]))
    return "\n\n".join([*parts, textwrap.fill(legend(sheets, "*"), _TERMINAL_WIDTH)])


def _row_texts(row: Row, escape: Callable[[str], str], top_format: str) -> list[str]:
    """Write a row's name and cells. `top_format` marks the top of a column, as "**{}**" does."""
    return [escape(row.name), *(_cell_text(cell, escape, top_format) for cell in row.cells)]


def _cell_text(cell: Cell, escape: Callable[[str], str], top_format: str) -> str:
    """Write a figure with its marks, as in ".774† ±.012 (sd .003)"."""
    figure = top_format.format(cell.figure) if cell.is_top else cell.figure
    mark = TIED_MARK if cell.is_tied else ""
    return (figure + escape(f"{mark} {cell.spread} {cell.deviation}")).strip()


def reference_lines(sheet: Sheet) -> list[str]:
    """Number the sources of the published rows."""
    return [
        f"[{number}] {reference}." for number, reference in enumerate(sheet.references, start=1)
    ]


def as_markdown(text: str) -> str:
    """Keep a name from being read as Markdown or HTML."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text).translate(_HTML_SIGNS)
