"""Opening a user's file and telling its format. Every format is read into one kind of grid."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ..._base.errors import InputError
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from .cells import with_paths
from .delimited import read_delimited
from .grid import HEAD_ROWS, BadRows, Grid, HeaderScore, NumberedRow
from .json_tables import read_json_lines, read_json_list
from .parquet import read_parquet
from .plain_text import FASTTEXT_LABEL, has_columns, has_header, read_fasttext, read_lines
from .typed_tables import read_frame
from .unpacking import inner_name, unpacked
from .workbook import read_workbook

if TYPE_CHECKING:
    import pandas as pd

_WORKBOOKS = (".xlsx", ".xlsm")
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_NOT_READ = (".xls", ".ods", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_TABLES = (*_WORKBOOKS, *_DELIMITED, *_JSON, *_PARQUET, *_NOT_READ)
# An object with its first field, or a list of objects, of strings or of nothing on this line.
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\]?$))')
_ZIP_START = "PK\x03\x04"
_ENCODING_HELP = (
    "Save it as UTF-8, or name the encoding of all your files with --encoding: gb18030 is usual "
    "for Chinese files, utf-16 for Excel's Unicode text, and cp1252 for Western ones."
)
# No decoder gives a lone surrogate, so this one can mark a bad byte until its line is known.
_BAD_BYTE = "\udfff"


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """Tell a decoder to write the mark in place of bytes that it cannot read, and to go on."""
    return _BAD_BYTE, cast(UnicodeDecodeError, error).end


codecs.register_error("offlang-mark", _mark_bad_bytes)


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table that a user gave, with the options for reading it.

    `path` is a file's path, "-" for standard input, or the name by which messages call a `frame`.
    `lines` says that the file holds one post a line. `columns` names the columns of a file that
    has no header.
    """

    path: str
    encoding: str = "utf-8"
    lines: bool = False
    columns: tuple[str, ...] = ()
    delimiter: str | None = None
    skip_bad_rows: bool = False
    frame: "pd.DataFrame | None" = None

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == "-" else self.path

    @property
    def stem(self) -> str:
        """What tables of results call the file: "posts" for posts.csv or posts.csv.gz."""
        if self.path == "-":
            return "table"
        path = Path(self.path)
        if path.suffix == ".gz":
            path = Path(path.stem)
        return path.stem

    @cached_property
    def _unpacked_name(self) -> str:
        return inner_name(self.path, _TABLES)

    @property
    def suffix(self) -> str:
        """The end of the file's name once it is unpacked, in lower case: ".csv" for a.CSV.gz."""
        return Path(self._unpacked_name).suffix.lower()

    @property
    def is_json(self) -> bool:
        """Whether the name says that it holds JSON."""
        return self.suffix in _JSON

    @property
    def is_named_as_table(self) -> bool:
        """Whether the name alone says that it is not plain text."""
        return self.frame is not None or self.suffix in _TABLES

    def read(
        self, score: HeaderScore, paths: Iterable[str] = (), *, may_be_lines: bool = False
    ) -> Grid:
        """Read the header now, and the rows lazily. `score` tells the header from a title.

        Each of the dotted `paths`, such as data.text, becomes a column of its own. With
        `may_be_lines`, text that has no header is read as one post a line.
        """
        bad_rows = BadRows(self.name, skip=self.skip_bad_rows)
        open_file = partial(unpacked, self.path, self._unpacked_name)
        if self.frame is not None:
            grid = read_frame(self.frame)
        elif self.suffix in _WORKBOOKS:
            grid = read_workbook(self.name, open_file, score, self.columns)
        elif self.suffix in _PARQUET:
            grid = read_parquet(self.name, open_file)
        elif self.suffix in _NOT_READ:
            raise InputError(
                f"{self.name}: {self.suffix} files are not read; save it as CSV or xlsx"
            )
        elif self.lines:
            grid = read_lines(self.text_lines())
        else:
            grid = self._read_text(bad_rows, score, may_be_lines=may_be_lines)
        if self.skip_bad_rows:
            grid = grid._replace(rows=_without_bad_bytes(grid, bad_rows))
        return with_paths(grid, paths)

    def _read_text(self, bad_rows: BadRows, score: HeaderScore, *, may_be_lines: bool) -> Grid:
        """Tell a text file's format by its name and its first lines, and read it so."""
        lines = self.text_lines()
        head = list(islice(lines, HEAD_ROWS))
        lines = chain(head, lines)
        filled_head = [line for line in head if line.strip()] or [""]
        first_line = filled_head[0]

        if self.is_json or (self.suffix not in _DELIMITED and _JSON_START.match(first_line)):
            if first_line.lstrip().startswith("["):
                return read_json_list(bad_rows, "".join(lines))
            return read_json_lines(bad_rows, lines)
        is_said_to_be_table = self.suffix in _DELIMITED or self.columns or self.delimiter
        if not is_said_to_be_table:
            if FASTTEXT_LABEL.search(first_line):
                return read_fasttext(lines)
            if may_be_lines and not has_header(filled_head, score):
                return self._read_as_posts(filled_head, lines)
        return read_delimited(bad_rows, lines, self._delimiters(filled_head), score, self.columns)

    def _read_as_posts(self, head: Sequence[str], lines: Iterator[str]) -> Grid:
        """Read a file with no header as one post a line, unless it seems to have columns."""
        if has_columns(head):
            raise InputError(
                f"{self.name} looks like a table with no header. Name its columns with "
                "--columns, as in --columns text,label, or give --lines if each line is a post."
            )
        note(f"{self.name}: reading one post a line (for a table, name its --text column)")
        return read_lines(lines)

    def _delimiters(self, head: Sequence[str]) -> str:
        """Return the delimiters that the file may have, the likeliest first."""
        # --delimiter covers all of a command's files, but its predictions may have another.
        if self.delimiter and any(self.delimiter in line for line in head):
            return self.delimiter
        return ",\t;" if self.suffix == ".csv" else "\t,;"

    def text_lines(self) -> Iterator[str]:
        """Yield the decoded lines, with every kind of line end read as a line feed."""
        # A JSON list is often one long line. To readline, -1 means no limit.
        read_limit = -1 if self.suffix == ".json" else MAX_LINE_CHARS + 1
        try:
            with (
                unpacked(self.path, self._unpacked_name) as stream,
                io.TextIOWrapper(stream, self.encoding, "offlang-mark") as file,
            ):
                read_line = partial(file.readline, read_limit)
                for number, line in enumerate(iter(read_line, ""), start=1):
                    if number == 1:
                        self._require_text(line)
                    if len(line) == read_limit and not line.endswith("\n"):
                        raise self._long_line_error(number)
                    if _BAD_BYTE in line and not self.skip_bad_rows:
                        raise self._bad_byte_error(number)
                    # Files that were joined end to end have a byte-order mark at each start.
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            raise InputError(f"{self.name} is not {self.encoding} text. {_ENCODING_HELP}") from None
        except LookupError:
            raise InputError(f"there is no text encoding {self.encoding!r}") from None

    def _require_text(self, first_line: str) -> None:
        """Refuse a file whose first line shows that it is a zip, or text in UTF-16."""
        if first_line.startswith(_ZIP_START):
            raise InputError(
                f"{self.name} is a model file or another zip archive, where a table is expected. "
                "Check the order of the arguments; a zipped table's name ends in .zip or .xlsx."
            )
        # UTF-16 without its mark can be valid UTF-8, in which every other character is a zero.
        if first_line.count("\0") > len(first_line) / 3:
            raise UnicodeError

    def _long_line_error(self, number: int) -> InputError:
        return InputError(
            f"{self.name}, line {number}: a line may have at most {MAX_LINE_CHARS:,} characters, "
            "except in a file named .json"
        )

    def _bad_byte_error(self, number: int) -> InputError:
        return InputError(
            f"{self.name}, line {number} is not {self.encoding} text. {_ENCODING_HELP} If only a "
            "few rows of a table are damaged, --skip-bad-rows leaves them out."
        )


def _without_bad_bytes(grid: Grid, bad_rows: BadRows) -> Iterator[NumberedRow]:
    """Leave out the rows that hold a bad byte, and at the end name every row that was left out."""
    for number, cells in grid.rows:
        if any(isinstance(cell, str) and _BAD_BYTE in cell for cell in cells):
            bad_rows.reject(number, "it holds a bad byte.")
        else:
            yield number, cells
    bad_rows.report(grid.place)
