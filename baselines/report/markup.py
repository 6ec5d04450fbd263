"""Formatting result tables (called sheets here) as Markdown, terminal text and LaTeX.

The LaTeX fits the text width of `article`, with booktabs alone. Nothing is scaled: long names
wrap, and columns that would not fit go into a further table.
"""

import re
import string
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise

from tabulate import SEPARATING_LINE

from ..basics.spelling import parts_of_name, plain_table, unused_name
from .folder import STAMP
from .result_tables import TIED_MARK, Cell, ResultTable, Row, legend

_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SIGNS = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_TERMINAL_WIDTH = 100

_HAN = re.compile(r"[\u4e00-\u9fff]")
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"±": r"$\pm$", "≥": r"$\geq$", TIED_MARK: r"$^\dagger$", "*": "{*}", '"': "''"}
    | {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"}
)
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\x7fÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
# Widths are in ems of \footnotesize. Of the sizes of `article`, 12 pt has the fewest in a line.
_TEXT_WIDTH = 39.0
_NAME_WIDTH = 9.5
_LONGEST_WORD = 16.0
_SCORE_WIDTH = 5.25
_FIGURE_WIDTH = 1.95
_COLUMN_GAP = 0.6
# LaTeX can queue only a limited number of floats, so the page is cleared after this many tables.
_MOST_WAITING_TABLES = 16


def markdown(sheets: Sequence[ResultTable]) -> str:
    """Return the text of results.md."""
    parts = ["# Results", legend(sheets, "Bold")]
    for sheet in sheets:
        header = [as_markdown(heading) for heading in sheet.header]
        rows = [_row_texts(row, as_markdown, "**{}**") for row in (*sheet.rows, *sheet.published)]
        parts += [f"## {as_markdown(sheet.title)}", as_markdown(sheet.caption)]
        parts.append(plain_table(header, rows, "github"))
        parts += [f"**Warning:** {as_markdown(warning)}" for warning in sheet.warnings]
        parts += [as_markdown(line) for line in _reference_lines(sheet)]
        if sheet.signature:
            parts.append(f"`{sheet.signature}`")
    return "\n\n".join(parts) + "\n"


def terminal(sheets: Sequence[ResultTable]) -> str:
    """Return the tables as `run` prints them."""
    parts = []
    for sheet in sheets:
        rows = [_row_texts(row, str, "{}*") for row in sheet.rows]
        if sheet.published:
            rows.append(SEPARATING_LINE)
            rows += [_row_texts(row, str, "{}*") for row in sheet.published]
        table = plain_table(sheet.header, rows)
        heading = [_filled(f"{sheet.title}. {sheet.summary}"), *sheet.hints]
        parts.append("\n".join([*heading, table, *_reference_lines(sheet), sheet.signature]))
    return "\n\n".join([*parts, _filled(legend(sheets, "*"))])


def _filled(text: str) -> str:
    return textwrap.fill(text, _TERMINAL_WIDTH, break_on_hyphens=False)


def _row_texts(row: Row, escape: Callable[[str], str], top_format: str) -> list[str]:
    """Write a row's name and cells. `top_format` marks the top of a column, as "**{}**" does."""
    texts = [escape(row.name)]
    for cell in row.cells:
        figure = top_format.format(cell.figure) if cell.is_top else cell.figure
        mark = TIED_MARK if cell.is_tied else ""
        texts.append((figure + escape(f"{mark} {cell.spread} {cell.deviation}")).strip())
    return texts


def _reference_lines(sheet: ResultTable) -> list[str]:
    """Number the sources of the published rows."""
    return [f"[{number}] {reference}" for number, reference in enumerate(sheet.references, start=1)]


def as_markdown(text: str) -> str:
    """Keep a name from being read as Markdown or HTML."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text).translate(_HTML_SIGNS)


def latex(sheets: Sequence[ResultTable], *, has_legends: bool = False) -> str:
    """Return a file of table environments, which starts by saying how to compile it."""
    tables: list[str] = []
    labels: set[str] = set()
    for sheet in sheets:
        marks = legend([sheet], "Bold") if has_legends else ""
        # A paper refers to the tables as tab:olid, then tab:olid-2 and so on.
        name = re.sub("[^a-z0-9]+", "-", sheet.title.lower()).strip("-") or "results"
        for columns in _columns_that_fit(sheet):
            label = unused_name(f"tab:{name}-classes" if sheet.parts else f"tab:{name}", labels)
            labels.add(label)
            tables.append(_table(sheet, columns, marks, label))
            if len(labels) % _MOST_WAITING_TABLES == 0:
                tables.append(r"\clearpage")
    body = "\n\n".join(tables)
    return f"% {STAMP}\n% {_how_to_compile(body)}\n\n{body}\n"


def escape(text: str) -> str:
    """Keep a name from being read as LaTeX."""
    return text.translate(_ESCAPES)


def _caption(sheet: ResultTable, columns: range) -> str:
    """Return a table's caption. A table that continues another has only the title."""
    if columns.start > 0:
        return f"{sheet.title}. Continued."
    return f"{sheet.title}: {sheet.measure}. {sheet.summary}"


def _how_to_compile(body: str) -> str:
    """Name the engine and the packages that the tables' letters need."""
    if _HAN.search(body):
        return r"Compile with xelatex. Needs \usepackage{booktabs} and \usepackage{xeCJK}."
    if _BEYOND_PDFLATEX.search(body):
        return (
            r"Compile with xelatex. Needs \usepackage{booktabs} and \usepackage{fontspec}, "
            "with a font that has the names' letters."
        )
    return r"Compile with pdflatex, xelatex or lualatex. Needs \usepackage{booktabs}."


def _table(sheet: ResultTable, columns: range, marks: str, label: str) -> str:
    """Write one LaTeX table with these `columns` of a sheet, not counting the column of names."""
    cells = slice(columns.start * sheet.span, columns.stop * sheet.span)
    alignment = "c" if sheet.parts else "l"
    alignments = "".join(alignment for _ in range(cells.start, cells.stop))
    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{0.3em}",
        rf"\begin{{tabular}}{{@{{}}l{alignments}@{{}}}}",
        r"\toprule",
        *_heading_lines(sheet, columns),
        r"\midrule",
        *(_row_line(row, cells) for row in sheet.rows),
    ]
    if sheet.published:
        lines += [r"\midrule", r"\textit{Published} \\"]
        lines += [_row_line(row, cells) for row in sheet.published]
    if sheet.supports:
        lines += [r"\midrule", _support_line(sheet, columns)]
    lines += [
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{\raggedright {escape(_caption(sheet, columns))}}}",
        rf"\label{{{label}}}",
        *_note_lines(sheet, marks, is_first=columns.start == 0),
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _support_line(sheet: ResultTable, columns: range) -> str:
    """Write the number of gold rows under each class."""
    counts = (rf"\multicolumn{{{sheet.span}}}{{c}}{{{sheet.supports[n]:,}}}" for n in columns)
    return _line(["support", *counts])


def _note_lines(sheet: ResultTable, marks: str, *, is_first: bool) -> list[str]:
    """Write what stands under a caption. A table that continues another repeats no notes."""
    paragraphs = [rf"\textbf{{Warning:}} {_prose(warning)}" for warning in sheet.warnings]
    if is_first and (notes := " ".join([marks, *sheet.notes]).strip()):
        paragraphs.append(rf"\textit{{Notes.}} {_prose(notes)}")
    if is_first and sheet.references:
        paragraphs.append(_prose(" ".join(_reference_lines(sheet))))
    paragraphs.append(escape(sheet.signature).replace(r"\textbar{}", r"\textbar\allowbreak{}"))
    return [r"\smallskip\scriptsize\raggedright", *(rf"{text}\par" for text in paragraphs)]


def _prose(text: str) -> str:
    """Write running text, in which a long name may break."""
    words = [r"\allowbreak{}".join(map(escape, _unbreakable_parts(word))) for word in text.split()]
    # TeX would join the two hyphens of an option into a dash.
    return re.sub(r"(?<!\S)--(?=[a-z])", "-{}-", " ".join(words))


def _heading_lines(sheet: ResultTable, columns: range) -> list[str]:
    """Write the header row, and a second one if there are sub-columns such as P, R and F1."""
    headings = [escape(sheet.header[0])]
    for column in columns:
        heading = _wrapped_cell(sheet.header[1 + column], _column_width(sheet), "c")
        headings.append(rf"\multicolumn{{{sheet.span}}}{{c}}{{{heading}}}")
    if not sheet.parts:
        return [_line(headings)]
    # LaTeX counts columns from 1, and the first holds the names.
    starts = range(2, 2 + sheet.span * len(columns), sheet.span)
    rules = "".join(rf"\cmidrule(lr){{{start}-{start + sheet.span - 1}}}" for start in starts)
    parts = [part for _ in columns for part in sheet.parts]
    return [_line(headings), rules, _line(["", *parts])]


def _row_line(row: Row, cells: slice) -> str:
    """Write a system's name and some of its cells."""
    return _line([_wrapped_cell(_row_name(row), _NAME_WIDTH, "l"), *map(_cell, row.cells[cells])])


def _line(cells: Sequence[str]) -> str:
    """Join cells into one line of a table."""
    return " & ".join(cells) + r" \\"


def _row_name(row: Row) -> str:
    """Name a system, with the number of its reference if it is a published one."""
    return f"{row.system} [{row.reference}]" if row.reference else row.system


def _cell(cell: Cell) -> str:
    """Write a figure with its marks and its interval, and its standard deviation underneath."""
    text = rf"\textbf{{{cell.figure}}}" if cell.is_top else cell.figure
    if cell.is_tied:
        text += escape(TIED_MARK)
    underneath = [cell.deviation] if cell.deviation else []
    if cell.spread.startswith("±"):
        text += rf"\,{{\scriptsize {escape(cell.spread)}}}"
    elif cell.spread:
        # The two ends of an interval are too wide to stand beside the figure.
        underneath.insert(0, cell.spread)
    lines = [text, *(rf"{{\scriptsize {line}}}" for line in underneath)]
    return _cell_of_lines(lines, "l") if underneath else text


def _wrapped_cell(text: str, width: float, alignment: str) -> str:
    """Write a user's text as one cell, on several lines if it is wider than `width`."""
    lines = [escape(line) for line in _wrapped(text, width)]
    return _cell_of_lines(lines, alignment) if len(lines) > 1 else lines[0]


def _wrapped(text: str, width: float) -> list[str]:
    """Wrap at spaces, and inside a name only if it is too long for any table."""
    pieces = []
    for word in text.split():
        first, *others = _unbreakable_parts(word)
        pieces += [f" {first}", *others]
    lines = [""]
    for piece in pieces:
        if lines[-1].strip() and _width((lines[-1] + piece).strip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _unbreakable_parts(word: str) -> list[str]:
    """Split a long name at signs such as "-". A part that is still too long becomes characters."""
    if _width(word) <= _LONGEST_WORD:
        return [word]
    parts = parts_of_name(word)
    return [
        piece for part in parts for piece in ([part] if _width(part) <= _LONGEST_WORD else part)
    ]


def _cell_of_lines(lines: Sequence[str], alignment: str) -> str:
    """Stack lines in one LaTeX cell.

    "l" aligns them at the top left, and "c" at the bottom centre.
    """
    joined = r"\\".join(lines)
    anchor = "t" if alignment == "l" else "b"
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}{joined}\end{{tabular}}"


def _width(text: str) -> float:
    """Estimate a text's width in ems, erring on the wide side."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MW@":
        return 1.1
    if character in " .,:;!'()[]-fijlt":
        return 0.4
    if character in string.digits + string.ascii_lowercase and character not in "mw":
        return 0.56
    return 0.87


def _columns_that_fit(sheet: ResultTable) -> list[range]:
    """Divide a sheet's columns among tables, filling each with as many as the page holds."""
    names = [_row_name(row) for row in (*sheet.rows, *sheet.published)]
    room = _TEXT_WIDTH - max(_wrapped_width(name, _NAME_WIDTH) for name in names)
    headings, least_width = sheet.header[1:], _column_width(sheet)
    starts, used = [0], 0.0
    for column, heading in enumerate(headings):
        # A perfect score, 1.000, has one digit more than .999.
        places = range(column * sheet.span, (column + 1) * sheet.span)
        n_perfect = sum(any(row.cells[n].figure == "1.000" for row in sheet.rows) for n in places)
        figures_width = least_width + n_perfect * _width("1")
        width = _COLUMN_GAP + max(figures_width, _wrapped_width(heading, least_width))
        if column > 0 and used + width > room:
            starts.append(column)
            used = 0
        used += width
    return [range(start, stop) for start, stop in pairwise([*starts, len(headings)])]


def _wrapped_width(text: str, width: float) -> float:
    """Return the width of the longest line, once a text is wrapped to `width` where it can be."""
    return max(map(_width, _wrapped(text, width)))


def _column_width(sheet: ResultTable) -> float:
    """Return the width of one column: of P, R and F1 side by side, or a score with its interval."""
    return 3 * _FIGURE_WIDTH + 2 * _COLUMN_GAP if sheet.parts else _SCORE_WIDTH
