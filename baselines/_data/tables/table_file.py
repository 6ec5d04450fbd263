"""Opening a user's file and telling its format."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ..._base.errors import InputError
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from .delimited import read_delimited, split_line
from .grid import HEAD_ROWS, SURELY_HEADER, Grid, HeaderScore, NumberedRow
from .json_tables import read_json_lines, read_json_list
from .workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm")
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
_NOT_READ = (".xls", ".ods", ".parquet", ".gz", ".zip")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\]?$))')
_ENCODING_HELP = (
    "Save it as UTF-8, or name the encoding of all your files with --encoding: gb18030 is usual "
    "for Chinese files, utf-16 for Excel's Unicode text, and cp1252 for Western ones."
)


@dataclass(frozen=True)
class TableFile:
    """A path, or "-" for standard input. `lines` says that it holds one post a line."""

    path: str
    encoding: str = "utf-8"
    lines: bool = False

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == "-" else self.path

    @property
    def suffix(self) -> str:
        """The end of the name, in lower case."""
        return Path(self.path).suffix.lower()

    @property
    def is_json(self) -> bool:
        """Whether the name says that it holds JSON."""
        return self.suffix in _JSON

    @property
    def is_named_as_table(self) -> bool:
        """Whether the name alone says that it is not plain text."""
        return self.suffix in (*_WORKBOOKS, *_DELIMITED, *_JSON, *_NOT_READ)

    def read(self, score: HeaderScore, *, may_be_lines: bool = False) -> Grid:
        """Start reading; the rows come lazily."""
        if self.suffix in _WORKBOOKS:
            return read_workbook(Path(self.path), score)
        if self.suffix in _NOT_READ:
            raise InputError(
                f"{self.name}: {self.suffix} files are not read; save it as CSV or xlsx"
            )
        lines = self.text_lines()
        if self.lines:
            return Grid(["text"], _posts(lines))
        head = list(islice(lines, HEAD_ROWS))
        filled, lines = [line for line in head if line.strip()] or [""], chain(head, lines)

        if self.is_json or (self.suffix not in _DELIMITED and _JSON_START.match(filled[0])):
            if filled[0].lstrip().startswith("["):
                return read_json_list(self.name, "".join(lines))
            return read_json_lines(self.name, lines)
        delimiters = ",\t;" if self.suffix == ".csv" else "\t,;"
        if may_be_lines and self.suffix not in _DELIMITED and not _is_table(filled, score):
            note(f"{self.name}: reading one post a line (for a table, name its --text column)")
            return Grid(["text"], _posts(lines))
        return read_delimited(self.name, lines, delimiters, score)

    def text_lines(self) -> Iterator[str]:
        """Yield decoded lines, with any line end read as LF."""
        # A JSON list is often one line.
        limit = -1 if self.suffix == ".json" else MAX_LINE_CHARS + 1
        try:
            with self._open() as file:
                for number, line in enumerate(iter(lambda: file.readline(limit), ""), start=1):
                    if len(line) == limit and not line.endswith("\n"):
                        raise InputError(
                            f"{self.name}, line {number}: a line may have at most "
                            f"{MAX_LINE_CHARS:,} characters, except in a file named .json"
                        )
                    # UTF-16 without its mark can be valid UTF-8, but is not text.
                    if number == 1 and line.count("\0") > len(line) / 3:
                        raise UnicodeError
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            raise InputError(f"{self.name} is not {self.encoding} text. {_ENCODING_HELP}") from None
        except LookupError:
            raise InputError(f"there is no text encoding {self.encoding!r}") from None

    def _open(self) -> TextIO:
        if self.path != "-":
            return open(self.path, encoding=self.encoding)
        if sys.stdin is None or sys.stdin.closed:
            raise InputError("standard input is closed; only one file can be -")
        return io.TextIOWrapper(sys.stdin.buffer, encoding=self.encoding)


def _is_table(head: Sequence[str], score: HeaderScore) -> bool:
    """Tell a table from posts, the first of which may well read "nice, comment"."""
    first, *later = (split_line(line, "\t,;", score)[0] for line in head)
    if any(score(cells) >= SURELY_HEADER for cells in (first, *later)):
        return True
    as_wide = sum(len(cells) == len(first) for cells in later)
    return len(first) > 1 and score(first) > 0 and as_wide > len(later) / 2


def _posts(lines: Iterator[str]) -> Iterator[NumberedRow]:
    """Keep blank lines as empty posts, so that output lines up, except at the very end."""
    written = 0
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield from ((blank, [""]) for blank in range(written + 1, number))
            yield number, [line.rstrip("\n")]
            written = number
