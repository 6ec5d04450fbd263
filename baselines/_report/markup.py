"""Sheets as Markdown and terminal text. Users' names stay text in both."""

import re
import textwrap
from collections.abc import Callable, Sequence

from tabulate import SEPARATING_LINE

from .._base.layout import plain_table
from .sheet import TIED_MARK, Cell, Row, Sheet, legend

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_WIDTH = 100


def markdown(sheets: Sequence[Sheet]) -> str:
    """Return results.md."""
    parts = ["# Results", legend(sheets, "Bold")]
    for sheet in sheets:
        rows = [_cells(row, as_markdown, "**{}**") for row in (*sheet.rows, *sheet.published)]
        table = plain_table([as_markdown(name) for name in sheet.header], rows, "github")
        parts += [f"## {as_markdown(sheet.title)}", as_markdown(sheet.caption), table]
        parts += [as_markdown(line) for line in reference_lines(sheet)]
        parts += [f"`{sheet.signature}`"] if sheet.signature else []
    return "\n\n".join(parts) + "\n"


def terminal(sheets: Sequence[Sheet]) -> str:
    """Return the tables as `run` prints them."""
    parts = []
    for sheet in sheets:
        rows = [_cells(row, str, "{}*") for row in sheet.rows]
        if sheet.published:
            rows += [SEPARATING_LINE, *(_cells(row, str, "") for row in sheet.published)]
        parts.append(textwrap.fill(f"{sheet.title}. {sheet.caption}", _WIDTH))
        parts.append(
            "\n".join([plain_table(sheet.header, rows), *reference_lines(sheet), sheet.signature])
        )
    return "\n\n".join([*parts, textwrap.fill(legend(sheets, "*"), _WIDTH)])


def _cells(row: Row, escape: Callable[[str], str], top: str) -> list[str]:
    def written(cell: Cell) -> str:
        figure = top.format(cell.figure) if cell.is_top else cell.figure
        return (
            figure + escape(f"{TIED_MARK * cell.is_tied} {cell.spread} {cell.deviation}")
        ).strip()

    return [escape(row.name), *map(written, row.cells)]


def reference_lines(sheet: Sheet) -> list[str]:
    """Number the sources of the published rows."""
    return [
        f"[{number}] {reference}." for number, reference in enumerate(sheet.references, start=1)
    ]


def as_markdown(text: str) -> str:
    """Keep a name from being read as Markdown or HTML."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text).translate(_HTML_SIGNS)
