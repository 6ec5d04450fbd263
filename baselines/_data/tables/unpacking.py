"""The bytes of a file that may be a .gz, or a .zip of one table."""

import gzip
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias, cast

from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_UNPACKED_BYTES
from . import pandas_recipes

# Opens a file's bytes, for use in a `with` statement.
Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)
_ZIP_PASSWORD_FLAG = 1
# So many of a folder's files show what it holds.
_LISTED = 1000
_GZIP = (".gz", ".gzip")
_PARQUET_START = b"PAR1"
# Parquet is compressed on the inside, but people put the method in the name: posts.parquet.zstd.
_PARQUET_WITH_METHOD = re.compile(r"\.(parquet|pq)\.(snappy|zstd?|br|brotli|lz4)$", re.IGNORECASE)


def without_compression(path: str) -> str:
    """Drop an ending such as .gz from a file's name."""
    if Path(path).suffix.lower() in _GZIP or _PARQUET_WITH_METHOD.search(path):
        return Path(path).stem
    return path


def inner_name(path: str, table_suffixes: Collection[str]) -> str:
    """Return the name of the table that is packed in a file, or else of the file itself."""
    if path != "-" and Path(path).is_dir():
        names = [str(entry.relative_to(path)) for entry in islice(Path(path).rglob("*.*"), _LISTED)]
        raise InputError(
            f"{path} is a folder, not one table. {_way_to_read(sorted(names), table_suffixes)}"
        )
    if Path(path).suffix.lower() == ".zip":
        return _table_in_zip(path, table_suffixes)
    return without_compression(path)


def _table_in_zip(path: str, table_suffixes: Collection[str]) -> str:
    """Return the name of a zip's only table, or of its only file."""
    with _reporting_damage(path), zipfile.ZipFile(path) as archive:
        all_names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    # macOS adds hidden files, and shared tasks ask for a description beside the table.
    names = [name for name in all_names if not PurePosixPath(name).name.startswith(".")]
    candidates = _tables_among(names, table_suffixes) or names
    if len(candidates) != 1:
        raise InputError(
            f"{path} holds {counted(len(names), 'file')} ({first_few(names)}), not one table. "
            f"Unpack it first. {_way_to_read(names, table_suffixes)}"
        )
    return candidates[0]


def _tables_among(names: list[str], table_suffixes: Collection[str]) -> list[str]:
    """Return the file names that end as those of tables do."""
    return [name for name in names if PurePosixPath(name).suffix.lower() in table_suffixes]


def _way_to_read(names: list[str], table_suffixes: Collection[str]) -> str:
    """Say how a folder or zip with these files can be read: as tables, or as a post a file."""
    tables = _tables_among(names, table_suffixes)
    advice = [f"Name the one to read, such as {tables[0]}." if tables else "Name the file to read."]
    if len(tables) > 1:
        advice.append(f"To join several tables, see {pandas_recipes.SEVERAL_TABLES}")
    if len(names) - len(tables) > max(len(tables), 1):
        advice.append(f"If each file is one post, see {pandas_recipes.FOLDER}")
    return " ".join(advice)


@contextmanager
def unpacked(path: str, inner: str) -> Iterator[IO[bytes]]:
    """Open a path, or "-" for standard input. Of a zip, open the file that is named `inner`."""
    suffix = Path(path).suffix.lower()
    if path == "-":
        if sys.stdin is None or sys.stdin.closed:
            raise InputError("standard input is closed; only one file can be -")
        yield sys.stdin.buffer
    elif suffix == ".zip":
        with _reporting_damage(path), zipfile.ZipFile(path) as archive:
            entry = archive.getinfo(inner)
            _require_small(path, entry.file_size)
            if entry.flag_bits & _ZIP_PASSWORD_FLAG:
                raise InputError(f"{path} has a password; unpack it first")
            with archive.open(entry) as member:
                yield member
    elif suffix in _GZIP and not _is_parquet(path):
        with _reporting_damage(path), gzip.open(path) as stream:
            # Only unpacking tells the size. Doing it first refuses a huge file before any row.
            _require_small(path, stream.seek(MAX_UNPACKED_BYTES + 1))
            stream.seek(0)
            yield cast(IO[bytes], stream)
    else:
        with open(path, "rb") as file:
            yield file


def _is_parquet(path: str) -> bool:
    """Tell whether a file is Parquet as it stands, as most that are named .parquet.gzip are."""
    with open(path, "rb") as file:
        return file.read(len(_PARQUET_START)) == _PARQUET_START


def _require_small(path: str, unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; unpack it "
            "yourself, or pipe it in as -"
        )


@contextmanager
def _reporting_damage(path: str) -> Iterator[None]:
    """Turn the errors of a damaged archive into one message that names it."""
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked ({error}); is it cut short?") from None
