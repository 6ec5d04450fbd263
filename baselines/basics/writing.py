"""Writing files safely.

No input or read-only file is replaced, and no file is left half written.
"""

import csv
import errno
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from signal import Signals
from types import SimpleNamespace
from typing import BinaryIO

from .errors import InputError, error_prefix
from .spelling import guarded

# Windows has no SIGHUP, which a process gets when its terminal is closed.
TERMINATING_SIGNALS = [number for number in Signals if number.name in ("SIGTERM", "SIGHUP")]
_STDIN, _STDOUT, _STDERR = 0, 1, 2
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Only its age shows that a scratch file is abandoned, since its owner may be on another host.
_ABANDONED_SECONDS = 7 * 24 * 3600
_OTHER_FORMATS = (".xlsx", ".xls", ".tsv", ".json", ".jsonl", ".parquet", ".gz", ".zip")


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """Return rows as CSV, with each cell as it is."""
    # Before Python 3.13, a carriage return is quoted only if the line terminator has one too.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n").writerows(rows)
    return "".join(f"{line[:-2]}\n" for line in lines)


def guarded_csv(rows: Iterable[Iterable[object]], decimals: int = 4) -> bytes:
    """Return rows of any values as a CSV file, in which users' text is never a formula."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.{decimals}f}"
        return "" if value is None else guarded(str(value))

    return csv_text(map(cell, row) for row in rows).encode(errors="backslashreplace")


def require_writable(out: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse an output that is one of the inputs, is read-only, or cannot be made.

    Every command calls this before its work, with the `input_paths` of what it reads.
    """
    with error_prefix(
        f"{out} is no file name in this locale; try PYTHONUTF8=1", UnicodeEncodeError
    ):
        os.fsencode(out)
    if is_input(out, inputs):
        raise InputError(
            f"{out} is an input of this command, which would overwrite it; name another output"
        )
    _require_replaceable(out)
    if not _is_stream(out):
        _require_writable_folder(out)


def _require_replaceable(out: Path) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a file")
    if is_read_only(out) and not _is_stream(out):
        raise InputError(f"{out} is read-only; make it writable, or name another output")


def require_writable_csv(out: Path, inputs: Iterable[str | Path]) -> None:
    """Check a CSV output as `require_writable` does, and refuse an extension such as .xlsx."""
    require_writable(out, inputs)
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{out} would hold plain CSV, whatever its name says; end it in .csv")


def _require_writable_folder(out: Path) -> None:
    """Check that the output's nearest existing parent folder is writable.

    Any missing folders below it are created later.
    """
    folder = next(parent for parent in _real_path(out).parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"cannot write {out}, because {folder} is a file and not a folder")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {out}, because the folder {folder} is read-only")


def is_input(out: Path, inputs: Iterable[str | Path]) -> bool:
    """Return True if a file is one of the inputs, under any name or link. "-" is standard input."""
    return out.is_file() and any(
        _is_same_file(out, _STDIN if path == "-" else path) for path in inputs
    )


def is_read_only(path: Path) -> bool:
    """Return True if a file exists and is protected, even if we are root and could ignore that."""
    if not path.exists():
        return False
    owner_may_write = path.stat().st_mode & stat.S_IWUSR
    return not (owner_may_write and os.access(path, os.W_OK))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a scratch file, which takes the place of `path` if the block succeeds.

    A stream, such as a pipe or /dev/stdout, cannot be replaced and is written to directly.
    """
    _require_replaceable(path)
    if _is_stream(path):
        descriptor = _inherited_descriptor(path)
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    target = _real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with output_errors(path), scratch_in(target.parent) as scratch:
        with scratch.open("xb") as file:
            yield file
        replace_file(scratch, target)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Yield an unused path for a temporary file or folder, and remove it when the block ends.

    Temporary files that a killed process left in `folder` are removed too, once they are a week
    old. `tempfile` is not used, because on Windows its files stay private to their owner after a
    move.
    """
    for left in folder.glob(".offlang-*.partial"):
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                _remove(left)
    scratch = folder / f".offlang-{token_hex(8)}.partial"
    try:
        yield scratch
    finally:
        _remove(scratch)


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


@contextmanager
def output_errors(path: Path) -> Iterator[None]:
    """Make an OSError in this block name the output `path`, and not our temporary file."""
    try:
        yield
    except OSError as error:
        is_ours = ".offlang-" in str(error.filename) or error.filename == str(path)
        if not is_ours and error.errno not in _NO_ROOM:
            raise
        reason = error.strerror
        if isinstance(error, PermissionError):
            reason = f"{reason}; if another program has it open, close it there and run again"
        raise OSError(error.errno, reason, str(path)) from error


def replace_file(scratch: Path, path: Path) -> None:
    """Move a file into place, with the permissions of the one that it replaces."""
    if path.exists():
        shutil.copymode(path, scratch)
    os.replace(scratch, path)


def _is_stream(path: Path) -> bool:
    """Return True if a path is a pipe, a device, or a file that the shell has opened for us."""
    is_special = path.exists() and not path.is_file()
    return is_special or _inherited_descriptor(path) is not None


def _inherited_descriptor(path: Path) -> int | None:
    """Return the file descriptor if this file is already open, such as 1 for /dev/stdout."""
    is_numbered = path.parent.name == "fd" and path.name.isdigit()
    candidates = [int(path.name)] if is_numbered else [_STDOUT, _STDERR]
    return next((number for number in candidates if _is_same_file(path, number)), None)


def _real_path(path: Path) -> Path:
    # Path.resolve raises a RuntimeError on a loop of links before Python 3.13.
    return Path(os.path.realpath(path))


def _is_same_file(path: Path, other: str | Path | int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.stat(other))
    except OSError:
        return False
