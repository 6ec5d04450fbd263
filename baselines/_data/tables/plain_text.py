"""Text with one post a line, bare or with fastText's labels, and how to tell it from a table."""

import re
from collections.abc import Iterator, Sequence

from .delimited import split_line
from .grid import SURELY_HEADER, Grid, HeaderScore, NumberedRow

_LABEL_PREFIX = "__label__"
FASTTEXT_LABEL = re.compile(rf"(?<!\S){_LABEL_PREFIX}\S+")
# In prose a space follows a comma. In a table the next cell does.
_FIRST_CELL = re.compile(r"^([^,;|]+)[,;|]\S")
_LAST_CELL = re.compile(r"[,;|]([^\s,;|][^,;|]*)$")


def read_lines(lines: Iterator[str]) -> Grid:
    """Read one post a line, as a table with the one column "text"."""
    return Grid(["text"], _numbered_posts(lines))


def _numbered_posts(lines: Iterator[str]) -> Iterator[NumberedRow]:
    """Keep blank lines as empty posts, so that the output lines up, except at the very end."""
    last_post_at = 0
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        for blank_at in range(last_post_at + 1, number):
            yield blank_at, [""]
        yield number, [line.rstrip("\n")]
        last_post_at = number


def read_fasttext(lines: Iterator[str]) -> Grid:
    """Read lines such as `__label__NAME the post` as the columns text and label."""
    rows = (
        (number, [FASTTEXT_LABEL.sub("", line).strip(), _fasttext_labels(line)])
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    return Grid(["text", "label"], rows)


def _fasttext_labels(line: str) -> list[str]:
    """Return a line's labels, without the commas that some files put between them."""
    parts = "".join(FASTTEXT_LABEL.findall(line)).split(_LABEL_PREFIX)
    return [part.rstrip(",;") or part for part in parts if part]


def has_header(head: Sequence[str], score: HeaderScore) -> bool:
    """Tell whether a file's first lines are a table with a header, and not posts.

    One known column name is not enough, since the first post may well read "nice, comment".
    """
    rows = [split_line(line, "\t,;", score).cells for line in head]
    if any(score(cells) >= SURELY_HEADER for cells in rows):
        return True
    first_row, *later_rows = rows
    rows_as_wide = sum(len(cells) == len(first_row) for cells in later_rows)
    return len(first_row) > 1 and score(first_row) > 0 and rows_as_wide > len(later_rows) / 2


def has_columns(head: Sequence[str]) -> bool:
    """Tell whether every line has a tab, or something like a label stands at one end of them."""
    lines = [line.strip() for line in head]
    if _finds_labels(_FIRST_CELL, lines) or _finds_labels(_LAST_CELL, lines):
        return True
    return len(lines) > 1 and all("\t" in line for line in lines)


def _finds_labels(cell_pattern: re.Pattern[str], lines: Sequence[str]) -> bool:
    """Tell whether the pattern finds a cell in every line, and a few values keep recurring."""
    matches = [cell_pattern.search(line) for line in lines]
    cells = [match[1] for match in matches if match]
    return len(cells) == len(lines) and len(set(cells)) <= len(lines) / 2
