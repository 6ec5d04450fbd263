"""Text with one post a line, bare or with fastText's labels, and how to tell it from a table."""

import re
from collections.abc import Iterator, Sequence

from .delimited import split_line
from .grid import SURELY_HEADER, Grid, HeaderScore, NumberedRow

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")


def read_lines(lines: Iterator[str]) -> Grid:
    """Keep blank lines as empty posts, so that output lines up, except at the very end."""

    def rows() -> Iterator[NumberedRow]:
        written = 0
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield from ((blank, [""]) for blank in range(written + 1, number))
                yield number, [line.rstrip("\n")]
                written = number

    return Grid(["text"], rows())


def read_fasttext(lines: Iterator[str]) -> Grid:
    """Read `__label__NAME text` as the columns text and label."""
    rows = (
        (number, [FASTTEXT_LABEL.sub("", line).strip(), FASTTEXT_LABEL.findall(line)])
        for number, line in enumerate(lines, start=1)
        if line.strip()
    )
    return Grid(["text", "label"], rows)


def has_header(head: Sequence[str], score: HeaderScore) -> bool:
    """Tell a table from posts, the first of which may well read "nice, comment"."""
    first, *later = (split_line(line, "\t,;", score)[0] for line in head)
    if any(score(cells) >= SURELY_HEADER for cells in (first, *later)):
        return True
    as_wide = sum(len(cells) == len(first) for cells in later)
    return len(first) > 1 and score(first) > 0 and as_wide > len(later) / 2


def has_columns(head: Sequence[str]) -> bool:
    """Tell whether every line has a tab, or a few recurring values stand at one end of them."""
    for end in (r"^([^,;|]+)[,;|]\S", r"[,;|]([^\s,;|][^,;|]*)$"):
        cells = [found[1] for line in head if (found := re.search(end, line.strip()))]
        if len(cells) == len(head) >= 2 * len(set(cells)):
            return True
    return len(head) > 1 and all("\t" in line.strip() for line in head)
