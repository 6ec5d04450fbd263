"""Sheets as LaTeX tables that fit the text width of `article`, with booktabs alone.

Nothing is scaled. Long names wrap, and columns that would not fit go into a further table.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from .._text.languages import han_positions
from .folder import STAMP
from .markup import reference_lines
from .sheet import TIED_MARK, Cell, Row, Sheet

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"±": r"$\pm$", "≥": r"$\geq$", TIED_MARK: r"$^\dagger$", "*": "{*}", '"': "''"}
    | {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"}
)
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\x7fÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
# In ems of \footnotesize. Of the sizes of `article`, 12 pt has the fewest in a line.
_TEXT_WIDTH, _NAME_WIDTH, _LONGEST_WORD = 39.0, 9.5, 16.0
_SCORE_WIDTH, _FIGURE_WIDTH, _GAP = 5.25, 1.95, 0.6
# LaTeX can hold only so many tables back.
_TABLES_A_FLUSH = 16


def latex(sheets: Sequence[Sheet], legend: str = "") -> str:
    """Return a file of table environments, which starts by saying how to compile it."""
    tables, labels = [], set[str]()
    for sheet in sheets:
        name = re.sub("[^a-z0-9]+", "-", sheet.title.lower()).strip("-") or "results"
        for number, columns in enumerate(_columns_that_fit(sheet)):
            label = next(
                own for own in _labels(name + "-classes" * bool(sheet.parts)) if own not in labels
            )
            labels.add(label)
            said = ["Continued."] if number else [sheet.caption, legend, *reference_lines(sheet)]
            caption = " ".join(filter(None, [f"{sheet.title}.", *said]))
            tables.append(_table(sheet, columns, caption, label))
            if len(labels) % _TABLES_A_FLUSH == 0:
                tables.append(r"\clearpage")
    body = "\n\n".join(tables)
    return f"% {STAMP}\n% {_needs(body)}\n\n{body}\n"


def escape(text: str) -> str:
    """Keep a name from being read as LaTeX."""
    return text.translate(_ESCAPES)


def _labels(name: str) -> Iterator[str]:
    yield f"tab:{name}"
    yield from (f"tab:{name}-{number}" for number in count(2))


def _needs(body: str) -> str:
    if han_positions(body):
        return r"Compile with xelatex. Needs \usepackage{booktabs} and \usepackage{xeCJK}."
    if _BEYOND_PDFLATEX.search(body):
        return (
            r"Compile with xelatex. Needs \usepackage{booktabs} and \usepackage{fontspec}, "
            "with a font that has the names' letters."
        )
    return r"Compile with pdflatex, xelatex or lualatex. Needs \usepackage{booktabs}."


def _table(sheet: Sheet, columns: range, caption: str, label: str) -> str:
    span = len(sheet.parts) or 1
    cells = slice(columns.start * span, columns.stop * span)
    headings = [_stacked(sheet.header[1 + at], _cell_width(sheet), "c") for at in columns]
    head = [
        _line(
            [
                escape(sheet.header[0]),
                *(rf"\multicolumn{{{span}}}{{c}}{{{own}}}" for own in headings),
            ]
        )
    ]
    if sheet.parts:
        starts = range(2, 2 + span * len(columns), span)
        head.append("".join(rf"\cmidrule(lr){{{at}-{at + span - 1}}}" for at in starts))
        head.append(_line(["", *(sheet.parts * len(columns))]))
    lines = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{0.3em}",
        rf"\begin{{tabular}}{{@{{}}l{('c' if sheet.parts else 'l') * span * len(columns)}@{{}}}}",
        r"\toprule",
        *head,
    ]
    for rows in filter(None, (sheet.rows, sheet.published)):
        lines += [r"\midrule", *([r"\textit{Published} \\"] if rows is sheet.published else [])]
        lines += [
            _line([_stacked(_title(row), _NAME_WIDTH, "l"), *map(_cell, row.cells[cells])])
            for row in rows
        ]
    signature = escape(sheet.signature).replace(r"\textbar{}", r"\textbar\allowbreak{}")
    lines += [r"\bottomrule", r"\end{tabular}", rf"\par\smallskip{{\scriptsize {signature}\par}}"]
    return "\n".join(
        [
            *lines,
            rf"\caption{{\raggedright {escape(caption)}}}",
            rf"\label{{{label}}}",
            r"\end{table*}",
        ]
    )


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _title(row: Row) -> str:
    return f"{row.system} [{row.reference}]" if row.reference else row.system


def _cell(cell: Cell) -> str:
    written = rf"\textbf{{{cell.figure}}}" if cell.is_top else cell.figure
    written += escape(TIED_MARK * cell.is_tied)
    if cell.spread:
        written += rf"\,{{\scriptsize {escape(cell.spread)}}}"
    return (
        _stack([written, rf"{{\scriptsize {cell.deviation}}}"], "l") if cell.deviation else written
    )


def _stacked(text: str, width: float, align: str) -> str:
    escaped = list(map(escape, _wrapped(text, width)))
    return _stack(escaped, align) if len(escaped) > 1 else escaped[0]


def _wrapped(text: str, width: float) -> list[str]:
    """Wrap at spaces, and inside a word only if it is too long for any table."""
    lines = [""]
    for word in text.split():
        for piece in [f" {word}"] if _width(word) <= _LONGEST_WORD else f" {word}":
            if lines[-1].strip() and _width((lines[-1] + piece).strip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _stack(lines: Sequence[str], align: str) -> str:
    joined = r"\\".join(lines)
    level = "t" if align == "l" else "b"
    return rf"\begin{{tabular}}[{level}]{{@{{}}{align}@{{}}}}{joined}\end{{tabular}}"


def _width(text: str) -> float:
    """Estimate a text's width in ems, erring on the wide side."""

    def of(sign: str) -> float:
        if unicodedata.east_asian_width(sign) in "WF" or sign in "MW@":
            return 1.1
        if sign in " .,:;!'()[]-fijlt":
            return 0.4
        return (
            0.56
            if sign.isascii() and (sign.isdigit() or sign.islower()) and sign not in "mw"
            else 0.87
        )

    return sum(map(of, text))


def _columns_that_fit(sheet: Sheet) -> list[range]:
    """Fill each table with as many columns as it holds."""
    names = (
        line
        for row in (*sheet.rows, *sheet.published)
        for line in _wrapped(_title(row), _NAME_WIDTH)
    )
    room = _TEXT_WIDTH - max(map(_width, names))
    starts, used = [0], 0.0
    for at, heading in enumerate(sheet.header[1:]):
        cells = _cell_width(sheet)
        width = _GAP + max(cells, *map(_width, _wrapped(heading, cells)))
        if at and used + width > room:
            starts.append(at)
            used = 0
        used += width
    return [range(*ends) for ends in pairwise([*starts, len(sheet.header) - 1])]


def _cell_width(sheet: Sheet) -> float:
    """Three bare figures, or one with its mark and its interval."""
    return 3 * _FIGURE_WIDTH + 2 * _GAP if sheet.parts else _SCORE_WIDTH
