"""Opening a user's file and telling its format. Every format is read into one kind of grid."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

from ..._base.errors import InputError
from ..._base.limits import MAX_LINE_CHARS
from ..._base.notes import note
from .delimited import read_delimited
from .grid import HEAD_ROWS, BadRows, Grid, HeaderScore, NumberedRow
from .json_tables import read_json_lines, read_json_list
from .plain_text import FASTTEXT_LABEL, has_columns, has_header, read_fasttext, read_lines
from .typed_tables import read_frame, read_parquet, with_paths
from .unpacking import inner_name, unpacked
from .workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm")
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_NOT_READ = (".xls", ".ods", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_TABLES = (*_WORKBOOKS, *_DELIMITED, *_JSON, *_PARQUET, *_NOT_READ)
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\]?$))')
_ENCODING_HELP = (
    "Save it as UTF-8, or name the encoding of all your files with --encoding: gb18030 is usual "
    "for Chinese files, utf-16 for Excel's Unicode text, and cp1252 for Western ones."
)
# No decoder gives a lone surrogate, so this one can mark a bad byte until its line is known.
_BAD_BYTE = "\udfff"
codecs.register_error("offlang-mark", lambda error: (_BAD_BYTE, cast(Any, error).end))


@dataclass(frozen=True, eq=False)
class TableFile:
    """A path, "-" for standard input, or the name of a `frame`.

    `lines` says that it holds one post a line, and `columns` that it has no header.
    """

    path: str
    encoding: str = "utf-8"
    lines: bool = False
    columns: tuple[str, ...] = ()
    delimiter: str | None = None
    skip_bad_rows: bool = False
    frame: Any = None

    @property
    def name(self) -> str:
        """What messages call the file."""
        return "standard input" if self.path == "-" else self.path

    @property
    def stem(self) -> str:
        """What tables call the file."""
        path = Path(self.path)
        return (
            "table" if self.path == "-" else Path(path.stem if path.suffix == ".gz" else path).stem
        )

    @cached_property
    def _inner(self) -> str:
        return inner_name(self.path, _TABLES)

    @property
    def suffix(self) -> str:
        """The end of the unpacked name, in lower case."""
        return Path(self._inner).suffix.lower()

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
        """Start reading; the rows come lazily. Dotted `paths` become columns of their own."""
        bad = BadRows(self.name, skip=self.skip_bad_rows)
        opened = partial(unpacked, self.path, self._inner)
        if self.frame is not None:
            grid = read_frame(self.frame)
        elif self.suffix in _WORKBOOKS:
            grid = read_workbook(self.name, opened, score, self.columns)
        elif self.suffix in _PARQUET:
            grid = read_parquet(self.name, opened)
        elif self.suffix in _NOT_READ:
            raise InputError(
                f"{self.name}: {self.suffix} files are not read; save it as CSV or xlsx"
            )
        else:
            grid = self._read_text(bad, score, may_be_lines=may_be_lines)
        if self.skip_bad_rows:
            grid = grid._replace(rows=_decoded_rows(grid, bad))
        return with_paths(grid, paths)

    def _read_text(self, bad: BadRows, score: HeaderScore, *, may_be_lines: bool) -> Grid:
        lines = self.text_lines()
        if self.lines:
            return read_lines(lines)
        head = list(islice(lines, HEAD_ROWS))
        filled, lines = [line for line in head if line.strip()] or [""], chain(head, lines)
        is_unknown = not (self.suffix in _DELIMITED or self.columns or self.delimiter)

        if self.is_json or (self.suffix not in _DELIMITED and _JSON_START.match(filled[0])):
            if filled[0].lstrip().startswith("["):
                return read_json_list(bad, "".join(lines))
            return read_json_lines(bad, lines)
        if is_unknown and FASTTEXT_LABEL.search(filled[0]):
            return read_fasttext(lines)
        if is_unknown and may_be_lines and not has_header(filled, score):
            if has_columns(filled):
                raise InputError(
                    f"{self.name} looks like a table with no header. Name its columns with "
                    "--columns, as in --columns text,label, or give --lines if each line is a post."
                )
            note(f"{self.name}: reading one post a line (for a table, name its --text column)")
            return read_lines(lines)
        delimiters = ",\t;" if self.suffix == ".csv" else "\t,;"
        # The command's other files, such as predictions, need not have the delimiter too.
        if self.delimiter and any(self.delimiter in line for line in filled):
            delimiters = self.delimiter
        return read_delimited(bad, lines, delimiters, score, self.columns)

    def text_lines(self) -> Iterator[str]:
        """Yield decoded lines, with any line end read as LF."""
        # A JSON list is often one line.
        limit = -1 if self.suffix == ".json" else MAX_LINE_CHARS + 1
        try:
            with (
                unpacked(self.path, self._inner) as stream,
                io.TextIOWrapper(stream, self.encoding, "offlang-mark") as file,
            ):
                for number, line in enumerate(iter(lambda: file.readline(limit), ""), start=1):
                    if number == 1:
                        self._require_text(line)
                    if len(line) == limit and not line.endswith("\n"):
                        raise InputError(
                            f"{self.name}, line {number}: a line may have at most "
                            f"{MAX_LINE_CHARS:,} characters, except in a file named .json"
                        )
                    if _BAD_BYTE in line and not self.skip_bad_rows:
                        raise InputError(
                            f"{self.name}, line {number} is not {self.encoding} text. "
                            f"{_ENCODING_HELP} If only a few rows of a table are damaged, "
                            "--skip-bad-rows leaves them out."
                        )
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            raise InputError(f"{self.name} is not {self.encoding} text. {_ENCODING_HELP}") from None
        except LookupError:
            raise InputError(f"there is no text encoding {self.encoding!r}") from None

    def _require_text(self, first_line: str) -> None:
        if first_line.startswith("PK\x03\x04"):
            raise InputError(
                f"{self.name} is a model file or another zip archive, where a table is expected. "
                "Check the order of the arguments; a zipped table's name ends in .zip or .xlsx."
            )
        # UTF-16 without its mark can be valid UTF-8, but is not text.
        if first_line.count("\0") > len(first_line) / 3:
            raise UnicodeError


def _decoded_rows(grid: Grid, bad: BadRows) -> Iterator[NumberedRow]:
    """Leave out the rows that hold a bad byte, and at the end name all that were left out."""
    for number, cells in grid.rows:
        if any(isinstance(cell, str) and _BAD_BYTE in cell for cell in cells):
            bad.reject(number, "it holds a bad byte.")
        else:
            yield number, cells
    bad.report(grid.place)
