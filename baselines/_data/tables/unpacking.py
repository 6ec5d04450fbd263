"""The bytes of a file that may be a .gz, or a .zip of one table."""

import gzip
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_UNPACKED_BYTES

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


def inner_name(path: str, table_suffixes: Collection[str]) -> str:
    """Return the name of the file itself, or of the table that is packed in it."""
    suffix = Path(path).suffix.lower()
    if suffix != ".zip":
        return Path(path).stem if suffix == ".gz" else path
    with _named_damage(path), zipfile.ZipFile(path) as archive:
        # macOS adds hidden files, and shared tasks ask for a description beside the table.
        names = [own.filename for own in archive.infolist() if not own.is_dir()]
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in names if PurePosixPath(name).suffix.lower() in table_suffixes]
    if len(tables or names) != 1:
        raise InputError(
            f"{path} holds {counted(len(names), 'file')} ({first_few(names)}), not one table; "
            "unpack it and name the one to read"
        )
    return (tables or names)[0]


@contextmanager
def unpacked(path: str, inner: str) -> Iterator[IO[bytes] | Any]:
    """Open a path, or "-" for standard input."""
    suffix = Path(path).suffix.lower()
    if path == "-":
        if sys.stdin is None or sys.stdin.closed:
            raise InputError("standard input is closed; only one file can be -")
        yield sys.stdin.buffer
    elif suffix == ".zip":
        with _named_damage(path), zipfile.ZipFile(path) as archive:
            entry = archive.getinfo(inner)
            _require_small(path, entry.file_size)
            if entry.flag_bits & 1:
                raise InputError(f"{path} has a password; unpack it first")
            with archive.open(entry) as member:
                yield member
    elif suffix == ".gz":
        with _named_damage(path), gzip.open(path) as stream:
            # Only unpacking tells the size. Doing it first refuses a bomb before any row is read.
            _require_small(path, stream.seek(MAX_UNPACKED_BYTES + 1))
            stream.seek(0)
            yield stream
    else:
        with open(path, "rb") as file:
            yield file


def _require_small(path: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes; unpack it "
            "yourself, or pipe it in as -"
        )


@contextmanager
def _named_damage(path: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be unpacked ({error}); is it cut short?") from None
