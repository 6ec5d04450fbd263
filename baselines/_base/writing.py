"""Writing CSV, and writing a file so that readers see the old content or the new."""

import csv
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    """Return rows as CSV. Cells that hold users' text must be `guarded` first."""
    csv.writer(buffer := io.StringIO(), lineterminator="\n").writerows(rows)
    return buffer.getvalue()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not path.is_file():
        # A pipe or device, such as /dev/null, is written to and must not be replaced.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".offlang-") as folder:
        scratch = Path(folder, path.name)
        yield scratch
        os.replace(scratch, path)
