"""Results that show themselves: as text in a terminal, and as HTML in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple, TypeAlias

from .spelling import plain_table, printable


class Grid(NamedTuple):
    """A small table of cells that are ready to print."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]


# A paragraph or a table.
Piece: TypeAlias = str | Grid


class Displayed:
    """A result that prints as the commands print it, and is a table in a notebook."""

    def _pieces(self) -> Iterable[Piece]:
        raise NotImplementedError

    def __str__(self) -> str:
        return as_text(self._pieces())

    def _repr_html_(self) -> str:
        return notebook_html(map(_as_html, self._pieces()))


def as_text(pieces: Iterable[Piece]) -> str:
    """Write paragraphs and tables, with a blank line between them."""
    return "\n\n".join(
        printable(piece) if isinstance(piece, str) else plain_table(*_printable_cells(piece))
        for piece in pieces
    )


def notebook_html(parts: Iterable[str]) -> str:
    """Join HTML for a notebook, which must not take the dollar signs in a text for mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_html_text(text: object) -> str:
    """Keep a user's text from being read as HTML."""
    return escape(printable(str(text)))


def _as_html(piece: Piece) -> str:
    if isinstance(piece, str):
        return f'<p style="white-space: pre-line">{as_html_text(piece)}</p>'
    rows = [("th", piece.header), *(("td", row) for row in piece.rows)]
    lines = ("".join(f"<{tag}>{as_html_text(cell)}</{tag}>" for cell in row) for tag, row in rows)
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def _printable_cells(grid: Grid) -> tuple[list[str], list[list[str]]]:
    header, *rows = ([printable(str(cell)) for cell in row] for row in (grid.header, *grid.rows))
    return header, rows
