"""What R's write.table does unlike CSV: row names with no heading, and \\" for a quote."""

import csv
import re
from collections.abc import Sequence

from .grid import HEAD_ROWS


def has_row_names(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """Tell whether each of the first rows starts with a name, and so is wider than the header."""
    quoted_name_or_number = rf'("[^"\s]+"|\d+){re.escape(delimiter)}'
    if not lines or not re.match(quoted_name_or_number, lines[0]):
        return False
    without_escapes = (line.replace('\\"', "") for line in lines)
    rows = [cells for cells in csv.reader(without_escapes, delimiter=delimiter) if cells]
    # If the file goes on, these lines may end inside a text of several lines.
    is_whole_file = len(lines) < HEAD_ROWS - 1
    whole_rows = rows if is_whole_file else rows[:-1]
    if len(rows) < 2 or any(len(cells) != width + 1 for cells in whole_rows):
        return False
    names_differ = len({cells[0] for cells in rows}) == len(rows)
    # Rows that merely end in a delimiter are one cell too wide as well.
    last_column_is_used = any(cells[-1].strip() for cells in rows)
    return names_differ and last_column_is_used


def with_doubled_quotes(line: str, delimiter: str) -> str:
    """Rewrite the quotes inside a text from R's form, after a backslash, to CSV's doubled form."""
    if '\\"' not in line:
        return line
    # R does not escape a backslash, so one may end a text, just before the closing quote. Then
    # the line ends, or the next cell starts: with a quote of its own, or as a number or NA.
    sign = re.escape(delimiter)
    next_cell = rf'{sign}("(?!{sign}|$)|(-?[\d.]+|NA|TRUE|FALSE)({sign}|$))'
    return re.sub(rf'\\"(?!{next_cell}|$)', '""', line)
