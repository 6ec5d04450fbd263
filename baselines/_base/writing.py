"""Writing CSV, and writing a file so that readers see the old content or the new."""

import csv
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """Return rows as CSV. Cells that hold users' text must be `guarded` first."""
    csv.writer(buffer := io.StringIO(), lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def is_input(out: Path, inputs: Iterable[str | Path]) -> bool:
    """Tell whether a file is among those that a command reads; "-" is standard input."""
    return out.is_file() and any(_is_same(out, 0 if path == "-" else path) for path in inputs)


def require_unread(out: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse to write over one of them."""
    if is_input(out, inputs):
        raise InputError(
            f"this command reads {out}, and would overwrite it; name another with --out"
        )


def replace_file(scratch: Path, path: Path) -> None:
    """Move a file into place, with the permissions of the one that it replaces."""
    if path.exists():
        shutil.copymode(path, scratch)
    os.replace(scratch, path)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a scratch file, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    # What the shell has opened, such as /dev/stdout, is written to and must not be replaced.
    inherited = [int(path.name)] if path.parent.name == "fd" and path.name.isdigit() else [1, 2]
    descriptor = next((number for number in inherited if _is_same(path, number)), None)
    if descriptor is not None or (path.exists() and not path.is_file()):
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".offlang-") as folder:
        with (scratch := Path(folder, path.name)).open("wb") as file:
            yield file
        replace_file(scratch, path)


def _is_same(path: Path, other: str | Path | int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.stat(other))
    except OSError:
        return False
