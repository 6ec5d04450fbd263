"""Replacing one run's files with the next run's, so that an interruption leaves a whole set."""

import csv
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._base.spelling import clean
from .result_files import prediction_path

SAMPLE_MARKER = Path("predictions", "SAMPLE.txt")
_OPTIONAL_FILES = (Path("results.png"), SAMPLE_MARKER)


@contextmanager
def replacing_results(out: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `out` if the block succeeds."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".offlang-") as name:
        scratch = Path(name)
        yield scratch
        written = [path.relative_to(scratch) for path in scratch.rglob("*") if path.is_file()]
        outdated = _previous_files(out) - set(written)
        with _uninterrupted():
            for path in written:
                (out / path).parent.mkdir(parents=True, exist_ok=True)
            for path in written:
                os.replace(scratch / path, out / path)
            for path in outdated:
                (out / path).unlink(missing_ok=True)
                for folder in path.parents[:-1]:
                    with suppress(OSError):
                        (out / folder).rmdir()


def _previous_files(out: Path) -> set[Path]:
    """Name only what an earlier run wrote: the user's own files in the folder are not ours."""
    try:
        with (out / "results.csv").open(encoding="utf-8", newline="") as file:
            keys = [
                (row["dataset"], row["task"], row["recipe"])
                for row in csv.DictReader(file, restval="")
            ]
    except (OSError, ValueError, KeyError, csv.Error):
        return set()
    return {*_OPTIONAL_FILES, *(prediction_path(*map(clean, key)) for key in keys)}


@contextmanager
def _uninterrupted() -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    postponed: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _: postponed.append(caught))
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in postponed:
            signal.raise_signal(caught)
