"""The bytes of a file that may be a .gz, or a .zip of one table."""

import gzip
import sys
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias, cast

from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_UNPACKED_BYTES

# Opens a file's bytes, for use in a `with` statement.
Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)
_ZIP_PASSWORD_FLAG = 1


def inner_name(path: str, table_suffixes: Collection[str]) -> str:
    """Return the name of the table that is packed in a file, or else of the file itself."""
    suffix = Path(path).suffix.lower()
    if suffix == ".zip":
        return _table_in_zip(path, table_suffixes)
    if suffix == ".gz":
        return Path(path).stem
    return path


def _table_in_zip(path: str, table_suffixes: Collection[str]) -> str:
    """Return the name of a zip's only table, or of its only file."""
    with _reporting_damage(path), zipfile.ZipFile(path) as archive:
        all_names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    # macOS adds hidden files, and shared tasks ask for a description beside the table.
    names = [name for name in all_names if not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in names if PurePosixPath(name).suffix.lower() in table_suffixes]
    candidates = tables or names
    if len(candidates) != 1:
        raise InputError(
            f"{path} holds {counted(len(names), 'file')} ({first_few(names)}), not one table; "
            "unpack it and name the one to read"
        )
    return candidates[0]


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
    elif suffix == ".gz":
        with _reporting_damage(path), gzip.open(path) as stream:
            # Only unpacking tells the size. Doing it first refuses a huge file before any row.
            _require_small(path, stream.seek(MAX_UNPACKED_BYTES + 1))
            stream.seek(0)
            yield cast(IO[bytes], stream)
    else:
        with open(path, "rb") as file:
            yield file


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
