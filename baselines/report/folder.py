"""A run's folder: the names of its files, and replacing them safely.

A run lists the files that it wrote in run.json, each with its checksum. Only a file that still
matches such a list is ever replaced or removed.
"""

import json
import os
import re
import shutil
import signal
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import SoftFileLock, Timeout

from ..basics.errors import InputError, error_prefix, first_few
from ..basics.writing import (
    TERMINATING_SIGNALS,
    is_input,
    is_read_only,
    output_errors,
    replace_file,
    require_writable,
    scratch_in,
)
from ..datasets.fetch import checksum

RUN_FORMAT = "offlang-run"
STAMP = "Written by offlang-baselines. The next run into this folder replaces this file."
RESULTS_CSV = Path("results.csv")
PER_CLASS_CSV = Path("per_class.csv")
COMPARISONS_CSV = Path("comparisons.csv")
RUNS_CSV = Path("runs.csv")
RESULTS_MD = Path("results.md")
RESULTS_TEX = Path("results.tex")
PER_CLASS_TEX = Path("per_class.tex")
REFERENCES_BIB = Path("references.bib")
METHODS_MD = Path("methods.md")
RESULTS_PNG = Path("results.png")
REPORT_HTML = Path("report.html")
RUN_JSON = Path("run.json")
# Projects commit run.json but not the predictions, so a checkout can put one run's list beside
# another run's predictions. The predictions therefore keep a copy of their list.
LIST_COPY = Path("predictions", ".files.json")
SAMPLE_MARKER = Path("predictions", "SAMPLE.txt")
# What any run may write, besides its predictions and folds.
FIXED_FILES = (
    RESULTS_CSV,
    PER_CLASS_CSV,
    COMPARISONS_CSV,
    RUNS_CSV,
    RESULTS_MD,
    RESULTS_TEX,
    PER_CLASS_TEX,
    REFERENCES_BIB,
    METHODS_MD,
    RESULTS_PNG,
    REPORT_HTML,
    RUN_JSON,
    LIST_COPY,
    SAMPLE_MARKER,
)
_LONGEST_SWAP_SECONDS = 60
_UNSAFE_IN_PATHS = re.compile(r'[<>:"/\\|?*%]|^\.|[. ]$')


def prediction_path(dataset: str, task: str, recipe: str) -> Path:
    """Return a predictions file's path in the output folder, with unsafe characters escaped."""
    return Path("predictions", *map(_file_name, (dataset, task, f"{recipe}.csv")))


def folds_path(dataset: str) -> Path:
    """Return the path of a source's file of folds in the output folder, such as folds/swsr.csv."""
    return Path("folds", _file_name(f"{dataset}.csv"))


def _file_name(name: str) -> str:
    """Percent-encode the characters that a file name cannot hold, such as %2F for a slash."""
    return _UNSAFE_IN_PATHS.sub(lambda sign: f"%{ord(sign[0]):02X}", name) or "%"


def files_of_runs(out: Path) -> set[Path]:
    """Return the files in a folder that are still as an earlier run wrote them."""
    files = set()
    for place in (RUN_JSON, LIST_COPY):
        checksums = _read_list(out / place)
        if checksums:
            files.add(place)
        for name, listed in checksums.items():
            path = Path(name)
            is_inside = not path.anchor and ".." not in path.parts and os.path.isfile(out / path)
            if is_inside and checksum((out / path).read_bytes()) == listed:
                files.add(path)
    return files


def _read_list(path: Path) -> dict[str, Any]:
    """Return the checksums in run.json or `LIST_COPY`, or {} if no run wrote that file."""
    with suppress(OSError, ValueError, RecursionError):
        match json.loads(path.read_bytes()) if path.is_file() else None:
            case {"format": kind, "files": dict(checksums)} if kind == RUN_FORMAT:
                return checksums
    return {}


def require_replaceable(out: Path, planned: Collection[Path], inputs: Collection[str]) -> None:
    """Raise an error if the run would overwrite a file that it must keep.

    Those are its inputs, read-only files, and files that the user has added or edited.
    """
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
            "since, or which a release before 0.3.0 left. This run would replace that; move it "
            "away, or name another folder with --out"
        )


def replace_results(
    out: Path, files: Iterable[tuple[Path, bytes]], settings: dict[str, Any], inputs: Sequence[str]
) -> None:
    """Put these files, and a run.json of the `settings`, in the previous run's place.

    If any of that fails, the previous run stays whole.
    """
    with scratch_in(out) as scratch:
        new, old = scratch / "new", scratch / "old"
        checksums: dict[Path, str] = {}

        def stage(path: Path, content: bytes) -> None:
            with output_errors(out / path):
                (new / path).parent.mkdir(parents=True, exist_ok=True)
                (new / path).write_bytes(content)
            checksums[path] = checksum(content)

        for path, content in files:
            stage(path, content)
        others = sorted(checksums)
        for place, record in ((LIST_COPY, {"format": RUN_FORMAT}), (RUN_JSON, settings)):
            listed = {path.as_posix(): checksums[path] for path in sorted(checksums)}
            stage(place, f"{json.dumps(record | {'files': listed}, indent=2)}\n".encode())

        # Of two runs that finish together, one must replace the other's files whole.
        lock = out / ".offlang.lock"
        with (
            error_prefix(f"another run is writing to {out}; if none is, delete {lock}", Timeout),
            SoftFileLock(lock, timeout=_LONGEST_SWAP_SECONDS),
        ):
            # The user may have put a file there while the run was training.
            require_replaceable(out, checksums, inputs)
            outdated = [
                path
                for path in sorted(files_of_runs(out).difference(checksums))
                if not is_input(out / path, inputs) and not is_read_only(out / path)
            ]
            # LIST_COPY is replaced first and run.json last. So even if the process is killed
            # midway, each file is listed in one of the two.
            _swap(out, [*outdated, LIST_COPY, *others, RUN_JSON], new, old)


def _swap(out: Path, paths: Sequence[Path], new: Path, old: Path) -> None:
    """Move the files at `paths` from `new` into `out`. If a move fails, restore the old files."""
    for path in paths:
        if (out / path).exists():
            with output_errors(out / path):
                (old / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(out / path, old / path)
    with _uninterrupted():
        for n_done, path in enumerate(paths):
            try:
                _take(path, new, out)
            except OSError:
                for done in reversed(paths[:n_done]):
                    _take(done, old, out)
                raise


def _take(path: Path, source: Path, out: Path) -> None:
    """Move one file from `source` to `out`. If `source` lacks it, delete it from `out`."""
    with output_errors(out / path):
        if (source / path).exists():
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            replace_file(source / path, out / path)
            return
        (out / path).unlink(missing_ok=True)
    for folder in path.parents[:-1]:
        with suppress(OSError):
            (out / folder).rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C, SIGTERM and the closing of the terminal until the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        # Only the main thread is interrupted, and only it may set handlers.
        yield
        return
    postponed: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _: postponed.append(caught))
        for number in (signal.SIGINT, *TERMINATING_SIGNALS)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in postponed:
            signal.raise_signal(caught)
