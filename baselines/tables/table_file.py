"""Opening a user's file, unpacking it and detecting its format. Every format gives a `Table`."""

import codecs
import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

import chardet

from ..basics.errors import (
    MAX_LINE_CHARS,
    MAX_UNPACKED_BYTES,
    InputError,
    counted,
    first_few,
)
from ..basics.notes import note
from ..basics.spelling import key
from .table import HEAD_ROWS, OTHER_LAYOUTS, HeaderScore, Table, with_paths
from .text_formats import (
    FASTTEXT_LABEL,
    BadRows,
    has_header,
    read_delimited,
    read_fasttext,
    read_json,
    read_lines,
    seems_to_have_columns,
)
from .typed_formats import read_frame, read_parquet, read_workbook

if TYPE_CHECKING:
    import pandas as pd


_WORKBOOKS = (".xlsx", ".xlsm")
_DELIMITED = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_NOT_READ = (".xls", ".ods", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_TABLES = (*_WORKBOOKS, *_DELIMITED, *_JSON, *_PARQUET, *_NOT_READ)
_GZIP = (".gz", ".gzip")
# Parquet is compressed on the inside, but people put the method in the name: posts.parquet.zstd.
_PARQUET_WITH_METHOD = re.compile(r"\.(parquet|pq)\.(snappy|zstd?|br|brotli|lz4)$", re.IGNORECASE)

_PARQUET_START = b"PAR1"
_ZIP_START = "PK\x03\x04"
# An object with its first field, or a list of objects, of strings or of nothing on this line.
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\]?$))')

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)
_ZIP_PASSWORD_FLAG = 1

# The encodings that are detected automatically. Any other file is read as --encoding says.
_SELF_EVIDENT = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# With --encoding, sniff this many bytes: a file looks like UTF-8 until its first non-ASCII letter.
_BYTES_SHOWING_ENCODING = 2**24
# What a byte that cannot be decoded is read as.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ENCODING_HELP = (
    "Mend it, or save the file as UTF-8. If the whole file has another encoding, name that with "
    "--encoding: gb18030 is usual for Chinese files, and cp1252 for Western ones."
)


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table that a user gave, with the options for reading it.

    - `path` is a file's path, or "-" for standard input. For a DataFrame, it is a name for
      messages.
    - `lines` is True if the file holds one post on each line.
    - `columns` names the columns of a file that has no header.
    - `frame` is the DataFrame, if the table is not a file.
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
        return Path(self._without_compression).stem

    @cached_property
    def suffix(self) -> str:
        """The end of the file's name once it is unpacked, in lower case: ".csv" for a.CSV.gz."""
        if Path(self.path).suffix.lower() != ".zip":
            return Path(self._without_compression).suffix.lower()
        with self._reporting_faults(), zipfile.ZipFile(self.path) as archive:
            return Path(self._table_in(archive).filename).suffix.lower()

    @property
    def is_json(self) -> bool:
        """Whether the name says that it holds JSON."""
        return self.suffix in _JSON

    @property
    def is_named_as_table(self) -> bool:
        """Whether this is a DataFrame, or has a table's extension, such as .csv or .xlsx."""
        return self.frame is not None or self.suffix in _TABLES

    @property
    def is_parquet(self) -> bool:
        """Whether the name says that it is a Parquet file."""
        return self.suffix in _PARQUET

    def read(
        self, score: HeaderScore, paths: Collection[str] = (), *, may_be_lines: bool = False
    ) -> Table:
        """Read the header now, and the rows lazily. `score` rates how header-like a line is.

        Each of the dotted `paths`, such as data.text, becomes a column of its own. With
        `may_be_lines`, text that has no header is read as one post a line.
        """
        bad_rows = BadRows(self.name, skip=self.skip_bad_rows)
        if self.frame is not None:
            table = read_frame(self.frame)
        elif self.suffix in _WORKBOOKS:
            table = read_workbook(self.name, self.open, score, self.columns)
        elif self.is_parquet:
            table = read_parquet(self.name, self.open)
        elif self.suffix in _NOT_READ:
            raise InputError(
                f"{self.name}: {self.suffix} files are not read; save it as CSV or xlsx"
            )
        else:
            table = self._read_text(bad_rows, score, may_be_lines=may_be_lines)
        named = ("text",) if self.lines else self.columns
        if named and table.keys != list(map(key, named)):
            option = "--lines" if self.lines else "--columns"
            note(f"{self.name} has a header of its own, so {option} does not apply to it")
        if self.skip_bad_rows:
            table = table._replace(rows=bad_rows.reported_after(table))
        return with_paths(table._replace(name=self.name), paths)

    def _read_text(self, bad_rows: BadRows, score: HeaderScore, *, may_be_lines: bool) -> Table:
        """Detect a text file's format from its name and its first lines, and read it."""
        lines = self.text_lines()
        if self.lines:
            return read_lines(lines)
        head = list(islice(lines, HEAD_ROWS))
        lines = chain(head, lines)
        filled_head = [line for line in head if line.strip()] or [""]
        first_line = filled_head[0]

        if self.is_json or (self.suffix not in _DELIMITED and _JSON_START.match(first_line)):
            return read_json(bad_rows, lines, is_document=self.suffix == ".json")
        is_said_to_be_table = self.suffix in _DELIMITED or self.columns or self.delimiter
        if not is_said_to_be_table and FASTTEXT_LABEL.search(first_line):
            return read_fasttext(lines)
        if not is_said_to_be_table and may_be_lines and not has_header(filled_head, score):
            if seems_to_have_columns(filled_head):
                raise InputError(
                    f"{self.name} looks like a table with no header. Name its columns with "
                    "--columns, as in --columns text,label, or give --lines if each line is a post."
                )
            note(f"{self.name}: reading one post a line (for a table, name its --text column)")
            return read_lines(lines)

        delimiters = ",\t;" if self.suffix == ".csv" else "\t,;"
        # --delimiter covers all of a command's files, but its predictions may have another.
        if self.delimiter and any(self.delimiter in line for line in filled_head):
            delimiters = self.delimiter
        return read_delimited(bad_rows, lines, delimiters, score, self.columns)

    def text_lines(self) -> Iterator[str]:
        """Yield the lines, with a line feed for every kind of line end."""
        # A JSON list is often one long line. To readline, -1 means no limit.
        read_limit = -1 if self.suffix == ".json" else MAX_LINE_CHARS + 1
        try:
            with self.open() as stream, self._decoded(stream) as file:
                read_line = partial(file.readline, read_limit)
                for number, line in enumerate(iter(read_line, ""), start=1):
                    if number == 1:
                        self._require_text(line)
                    if not line.isascii() and _STRAY_BYTE.search(line):
                        raise InputError(
                            f"{self.name}, line {number} is not {file.encoding} text. "
                            f"{_ENCODING_HELP}"
                        )
                    if len(line) == read_limit and not line.endswith("\n"):
                        raise InputError(
                            f"{self.name}, line {number}: a line may have at most "
                            f"{MAX_LINE_CHARS:,} characters, except in a file named .json"
                        )
                    # Files that were joined end to end have a byte-order mark at each start.
                    yield line.lstrip("\ufeff")
        except UnicodeError:
            raise InputError(f"{self.name} is not {self.encoding} text. {_ENCODING_HELP}") from None

    def _decoded(self, stream: IO[bytes]) -> io.TextIOWrapper:
        n_bytes = io.DEFAULT_BUFFER_SIZE if self.encoding == "utf-8" else _BYTES_SHOWING_ENCODING
        buffered = io.BufferedReader(cast(io.RawIOBase, stream), n_bytes)
        start = buffered.peek()
        found = chardet.detect(
            # The line feed shows that a last byte outside ASCII starts no letter of UTF-8.
            start + b"\n",
            # Show chardet only the byte-order mark, or one stray byte would make it ignore that.
            max_bytes=len(codecs.BOM_UTF32) if start.startswith(_MARKS) else n_bytes,
            include_encodings=_SELF_EVIDENT,
            no_match_encoding=None,
            compat_names=False,
        )
        return io.TextIOWrapper(buffered, found["encoding"] or self.encoding, "surrogateescape")

    def _require_text(self, first_line: str) -> None:
        """Refuse a file whose first line shows that it is a zip, or text in UTF-16."""
        if first_line.startswith(_ZIP_START):
            raise InputError(
                f"{self.name} is a model file or another zip archive, where a table is expected. "
                "Check the order of the arguments; a zipped table's name ends in .zip or .xlsx."
            )
        # UTF-16 without its mark can be valid UTF-8, in which every other character is a zero.
        if first_line.count("\0") > len(first_line) / 3:
            raise InputError(
                f"{self.name} seems to be UTF-16. Save it as UTF-8. Or give --encoding utf-16-le."
            )

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file's bytes, unpacked."""
        if self.path == "-":
            if sys.stdin is None or sys.stdin.closed:
                raise InputError("standard input is closed; only one file can be -")
            # A terminal says only once that the input has ended, and a peek would swallow that.
            yield io.BytesIO(sys.stdin.buffer.read()) if sys.stdin.isatty() else sys.stdin.buffer
            return
        if Path(self.path).is_dir():
            names = sorted(entry.name for entry in Path(self.path).iterdir())
            raise InputError(
                f"{self.path} is a folder ({first_few(names)}), not one table. Name the file to "
                f"read. {OTHER_LAYOUTS}"
            )
        packing = Path(self.path).suffix.lower()
        with self._reporting_faults(), open(self.path, "rb") as file:
            if packing == ".zip":
                archive = zipfile.ZipFile(file)
                entry = self._table_in(archive)
                self._require_small(entry.file_size)
                if entry.flag_bits & _ZIP_PASSWORD_FLAG:
                    raise InputError(f"{self.path} has a password; unpack it first")
                with archive.open(entry) as member:
                    yield member
            # Most files that are named .parquet.gzip are Parquet as they stand.
            elif packing in _GZIP and not file.peek().startswith(_PARQUET_START):
                with gzip.open(file) as stream:
                    # Only unpacking tells the size. Doing it first refuses a huge file at once.
                    self._require_small(stream.seek(MAX_UNPACKED_BYTES + 1))
                    stream.seek(0)
                    yield cast(IO[bytes], stream)
            else:
                yield file

    @property
    def _without_compression(self) -> str:
        """The path, less an ending such as .gz."""
        if Path(self.path).suffix.lower() in _GZIP or _PARQUET_WITH_METHOD.search(self.path):
            return Path(self.path).stem
        return self.path

    def _table_in(self, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
        """Return a zip's only table, or its only file."""
        # macOS adds hidden files, and shared tasks ask for a description beside the table.
        files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        names = [name for name in files if not Path(name).name.startswith(".")]
        candidates = [name for name in names if Path(name).suffix.lower() in _TABLES] or names
        if len(candidates) != 1:
            raise InputError(
                f"{self.path} holds {counted(len(names), 'file')} ({first_few(names)}), not one "
                f"table. Unpack it, and name the file to read. {OTHER_LAYOUTS}"
            )
        return archive.getinfo(candidates[0])

    def _require_small(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.path} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; "
                "unpack it yourself, or pipe it in as -"
            )

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        """Turn the errors of a missing file or a damaged archive into a message that names it."""
        try:
            yield
        except FileNotFoundError:
            raise InputError(f"there is no file {self.path}") from None
        except _DAMAGE as error:
            raise InputError(
                f"{self.path} cannot be unpacked ({error}); is it cut short?"
            ) from None
