"""Sheets as Markdown, LaTeX and terminal text. Users' names stay text in all three."""

import re
import textwrap
from collections.abc import Callable, Sequence

from tabulate import SEPARATING_LINE, tabulate

from .sheet import LEGEND, TIED_MARK, Cell, Row, Sheet

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"±": r"$\pm$", "≥": r"$\geq$", TIED_MARK: r"$^\dagger$"}
)
_WIDTH = 100


def plain_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], style: str = "simple"
) -> str:
    """Lay out cells as they are: a label such as 007 is not a number."""
    return str(tabulate(rows, header, style, disable_numparse=True))


def markdown(sheets: Sequence[Sheet]) -> str:
    """Return results.md."""
    parts = ["# Results", LEGEND.format(top="Bold")]
    for sheet in sheets:
        rows = [_cells(row, _as_markdown, "**{}**") for row in (*sheet.rows, *sheet.published)]
        table = plain_table([_as_markdown(name) for name in sheet.header], rows, "github")
        parts += [f"## {_as_markdown(sheet.title)}", _as_markdown(sheet.caption), table]
        parts += [_as_markdown(line) for line in _reference_lines(sheet)]
    return "\n\n".join(parts) + "\n"


def latex(sheets: Sequence[Sheet]) -> str:
    """Return results.tex: one table environment for each sheet."""
    lines = [r"% Needs \usepackage{booktabs}."]
    for sheet in sheets:
        caption = [
            f"{sheet.title}.",
            sheet.caption,
            LEGEND.format(top="Bold"),
            *_reference_lines(sheet),
        ]
        lines += [
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{{'l' * len(sheet.header)}}}",
            r"\toprule",
            " & ".join(map(_as_latex, sheet.header)) + r" \\",
        ]
        for rows in filter(None, (sheet.rows, sheet.published)):
            lines.append(r"\midrule")
            lines += [" & ".join(_cells(row, _as_latex, r"\textbf{{{}}}")) + r" \\" for row in rows]
        lines += [r"\bottomrule", r"\end{tabular}"]
        lines += [rf"\caption{{{_as_latex(' '.join(caption))}}}", r"\end{table*}", ""]
    return "\n".join(lines)


def terminal(sheets: Sequence[Sheet]) -> str:
    """Return the tables as `run` prints them."""
    parts = []
    for sheet in sheets:
        rows = [_cells(row, str, "{}*") for row in sheet.rows]
        if sheet.published:
            rows += [SEPARATING_LINE, *(_cells(row, str, "") for row in sheet.published)]
        parts.append(textwrap.fill(f"{sheet.title}. {sheet.caption}", _WIDTH))
        parts.append("\n".join([plain_table(sheet.header, rows), *_reference_lines(sheet)]))
    return "\n\n".join([*parts, textwrap.fill(LEGEND.format(top="*"), _WIDTH)])


def _cells(row: Row, escape: Callable[[str], str], top: str) -> list[str]:
    def written(cell: Cell) -> str:
        figure = top.format(cell.figure) if cell.is_top else cell.figure
        return (figure + escape(f"{TIED_MARK * cell.is_tied} {cell.spread}")).strip()

    return [escape(row.name), *map(written, row.cells)]


def _reference_lines(sheet: Sheet) -> list[str]:
    return [
        f"[{number}] {reference}." for number, reference in enumerate(sheet.references, start=1)
    ]


def _as_markdown(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text).translate(_HTML_SIGNS)


def _as_latex(text: str) -> str:
    return text.translate(_LATEX)
