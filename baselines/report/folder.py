"""The files of a run's folder, and replacing them as a whole set, and nobody else's files."""

import csv
import json
import os
import re
import signal
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..basics.errors import InputError, first_few
from ..basics.spelling import clean
from ..basics.writing import is_input, is_read_only, replace_file, require_writable
from ..datasets.fetch import checksum

STAMP = "Written by offlang-baselines. The next run into this folder replaces this file."
RESULTS_CSV = Path("results.csv")
PER_CLASS_CSV = Path("per_class.csv")
RUNS_CSV = Path("runs.csv")
RESULTS_MD = Path("results.md")
RESULTS_TEX = Path("results.tex")
PER_CLASS_TEX = Path("per_class.tex")
REFERENCES_BIB = Path("references.bib")
METHODS_MD = Path("methods.md")
RESULTS_PNG = Path("results.png")
REPORT_HTML = Path("report.html")
RUN_JSON = Path("run.json")
# The predictions' own copy of the list of files in run.json.
LIST_COPY = Path("predictions", ".files.json")
SAMPLE_MARKER = Path("predictions", "SAMPLE.txt")
# What any run may write, besides its predictions and folds.
FIXED_FILES = (
    RESULTS_CSV,
    PER_CLASS_CSV,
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
_UNSAFE_IN_PATHS = re.compile(r'[<>:"/\\|?*%]|^\.|[. ]$')

RUN_FORMAT = "offlang-run"

_KEYS = b"dataset,task,split,scoring,recipe,"
_STAMP = b"Written by offlang-baselines"
# How each file starts in those releases. Later releases list their files, so this never grows.
_STARTS = {
    "results.csv": _KEYS + b"n,macro_f1,",
    "per_class.csv": _KEYS + b"class,",
    "runs.csv": _KEYS + b"run,",
    "results.md": rb"# Results\s+Macro-F1, with half",
    "results.tex": b"% "
    + _STAMP
    + rb"|% Needs .usepackage.booktabs.\.\s+.begin.table\*.\s+.center",
    "per_class.tex": b"% " + _STAMP,
    "references.bib": b"% " + _STAMP,
    "methods.md": b"<!-- " + _STAMP,
    "report.html": b"<!doctype html>.*<title>Baselines: ",
    # A resolution of 130 dpi, straight after the header.
    "results.png": b"\x89PNG.{33}pHYs\x00\x00\x13\xfe",
    "predictions/SAMPLE.txt": b"These predictions are for the bundled sample",
}


def prediction_path(dataset: str, task: str, recipe: str) -> Path:
    """Return a predictions file's place in the output folder, whatever its names hold."""
    return Path("predictions", *map(_file_name, (dataset, task, f"{recipe}.csv")))


def folds_path(dataset: str) -> Path:
    """Return the place of a source's folds."""
    return Path("folds", _file_name(f"{dataset}.csv"))


def _file_name(name: str) -> str:
    """Write the signs that a file's name cannot hold as in a URL, such as %2F for a slash."""
    return _UNSAFE_IN_PATHS.sub(lambda sign: f"%{ord(sign[0]):02X}", name) or "%"


# The list of the files that a run wrote, each with its checksum.
#
# The list stands in run.json. Projects commit run.json but not the predictions, so a checkout can
# put one run's list beside another run's predictions. The predictions therefore keep a copy of it.


def write_lists(folder: Path, settings: dict[str, Any]) -> None:
    """List every file in a folder: first in the copy, then in run.json after the settings."""
    _write_with_list(folder, LIST_COPY, {"format": RUN_FORMAT})
    _write_with_list(folder, RUN_JSON, settings)


def _write_with_list(folder: Path, place: Path, record: dict[str, Any]) -> None:
    checksums = {
        path.as_posix(): checksum((folder / path).read_bytes()) for path in files_under(folder)
    }
    text = json.dumps(record | {"files": checksums}, indent=2)
    (folder / place).parent.mkdir(exist_ok=True)
    (folder / place).write_text(f"{text}\n", encoding="utf-8", newline="\n")


def files_under(folder: Path) -> list[Path]:
    """Return the files in a folder and below it, relative to that folder."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def read_record(path: Path) -> dict[str, Any]:
    """Return the content of run.json or of the list's copy; empty unless a run wrote the file."""
    try:
        record = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) and record.get("format") == RUN_FORMAT else {}


def unchanged_files(folder: Path, record: dict[str, Any]) -> set[Path]:
    """Return the files that a record lists, and that still hold what the run wrote."""
    checksums = record.get("files")
    if not isinstance(checksums, dict):
        return set()
    return {Path(name) for name in checksums if _has_checksum(folder, Path(name), checksums[name])}


def _has_checksum(folder: Path, path: Path, listed: object) -> bool:
    """Tell whether the folder holds such a file. A path that leads out of it never counts."""
    leads_outside = bool(path.anchor) or ".." in path.parts
    if leads_outside or not os.path.isfile(folder / path):
        return False
    return checksum((folder / path).read_bytes()) == listed


def files_of_release(folder: Path) -> set[Path]:
    """Return the files in a folder that one of those releases wrote."""
    files = {Path(name) for name, start in _STARTS.items() if _starts_with(folder / name, start)}
    if Path("results.csv") not in files:
        return files
    # A damaged table or run.json vouches for no more files.
    with (
        suppress(ValueError, LookupError, TypeError, csv.Error),
        (folder / "results.csv").open(encoding="utf-8-sig", newline="") as table,
    ):
        datasets = read_record(folder / RUN_JSON)["datasets"]
        for row in csv.DictReader(table, restval=""):
            name, task, system = (clean(row[column]) for column in ("dataset", "task", "recipe"))
            # The predictions of a system that was added with --add are the user's.
            if system in [*datasets[name]["recipes"], *datasets[name].get("estimators", ())]:
                files.add(prediction_path(name, task, system))
            if row["split"].endswith("cv") and _starts_with(folder / folds_path(name), b"id,fold"):
                files.add(folds_path(name))
    return files


def _starts_with(path: Path, pattern: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000).removeprefix(b"\xef\xbb\xbf").lstrip()
    return re.match(pattern, start, re.DOTALL) is not None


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
