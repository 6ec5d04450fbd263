"""Cells laid out as a table of plain text."""

from collections.abc import Sequence

from tabulate import tabulate


def plain_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], style: str = "simple"
) -> str:
    """Lay out cells as they are: a label such as 007 is not a number."""
    return str(tabulate(rows, header, style, disable_numparse=True))
