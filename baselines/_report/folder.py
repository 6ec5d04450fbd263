"""Replacing one run's files with the next run's, as a whole set, and nobody else's files."""

import os
import signal
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._base.errors import InputError, first_few
from .._base.writing import is_input, is_read_only, replace_file, require_writable
from .file_list import files_under, read_record, unchanged_files
from .file_names import LIST_COPY, REPORT_HTML, RUN_JSON
from .released_folders import files_of_release


def require_replaceable(out: Path, planned: Collection[Path], inputs: Collection[str]) -> None:
    """Refuse a folder where a planned file is an input, is read-only, or is not a run's."""
    # Windows marks folders such as Documents read-only, and means nothing by it.
    if os.name == "posix" and is_read_only(out):
        raise InputError(f"{out} is read-only; make it writable, or name another folder with --out")
    for path in planned:
        require_writable(out / path, inputs)
    in_the_way = {path for path in planned if os.path.lexists(out / path)}
    users_files = sorted(in_the_way - files_of_runs(out))
    if users_files:
        raise InputError(
            f"{out} holds {first_few(users_files)}, which no earlier run wrote, or which changed "
            "since. This run would replace that; move it away, or name another folder with --out"
        )


def files_of_runs(out: Path) -> set[Path]:
    """Return the files in a folder that are still as an earlier run wrote them."""
    records = {place: read_record(out / place) for place in (RUN_JSON, LIST_COPY)}
    files = {place for place, record in records.items() if record}
    for record in records.values():
        files |= unchanged_files(out, record)
    if "files" not in (records[RUN_JSON] or records[LIST_COPY]):
        return files | files_of_release(out)
    if not records[LIST_COPY] and REPORT_HTML not in files:
        return files | _left_behind_by_git(out)
    return files


def _left_behind_by_git(out: Path) -> set[Path]:
    """Return a release's report, predictions and folds, which stay when git updates the tables."""
    released = files_of_release(out)
    if REPORT_HTML not in released:
        return set()
    return {path for path in released if path == REPORT_HTML or len(path.parts) > 1}


@contextmanager
def replacing_results(out: Path, inputs: Collection[str]) -> Iterator[Path]:
    """Yield a scratch folder, whose files take the previous run's place if the block succeeds."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".offlang-") as name:
        scratch = Path(name)
        yield scratch
        written = files_under(scratch)
        # The user may have put a file there while the run was training.
        require_replaceable(out, written, inputs)
        outdated = [
            path
            for path in files_of_runs(out).difference(written)
            if not is_input(out / path, inputs) and not is_read_only(out / path)
        ]
        with _uninterrupted():
            _remove(out, outdated)
            _move_in(scratch, out, written)


def _move_in(scratch: Path, out: Path, written: Collection[Path]) -> None:
    """Move the new list in first and the old one out last, so that a crash leaves all listed."""
    others = [path for path in written if path not in (LIST_COPY, RUN_JSON)]
    for path in [LIST_COPY, *others, RUN_JSON]:
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        replace_file(scratch / path, out / path)


def _remove(out: Path, outdated: Iterable[Path]) -> None:
    """Delete these files, and the folders under `out` that this leaves empty."""
    for path in outdated:
        (out / path).unlink(missing_ok=True)
        for folder in path.parents[:-1]:
            with suppress(OSError):
                (out / folder).rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and SIGTERM until the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        # Only the main thread is interrupted, and only it may set handlers.
        yield
        return
    postponed: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _: postponed.append(caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in postponed:
            signal.raise_signal(caught)
