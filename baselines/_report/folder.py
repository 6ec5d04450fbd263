"""Replacing one run's files with the next run's, as a whole set, and nobody else's files."""

import csv
import json
import re
import signal
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .._base.errors import InputError, first_few
from .._base.spelling import clean
from .._base.writing import replace_file, require_unread
from .._training.recipes import recipes
from .result_files import KEY_COLUMNS, folds_path, prediction_path

SAMPLE_MARKER = Path("predictions", "SAMPLE.txt")
STAMP = "Written by offlang-baselines. The next run into this folder replaces this file."

_KEYS = ",".join(KEY_COLUMNS)
# How each file starts, in every release. The others can only be told by their company.
_STARTS = {
    "results.csv": f"{_KEYS},n,macro_f1,",
    "per_class.csv": f"{_KEYS},class,",
    "runs.csv": f"{_KEYS},run,",
    "results.md": r"# Results\s+Macro-F1, with half",
    "results.tex": rf"% {STAMP}|% Needs .usepackage.booktabs.\.\s+.begin.table\*.\s+.centering",
    "per_class.tex": f"% {STAMP}",
    "references.bib": f"% {STAMP}",
    "methods.md": f"<!-- {STAMP}",
    "report.html": r"(?s)<!doctype html>.*<title>Baselines: ",
    "run.json": r'{\s*"format": "offlang-run"',
}


def require_replaceable(
    out: Path, predictions: Collection[tuple[str, str, str]], inputs: Iterable[str]
) -> None:
    """Refuse a folder where a run would replace an input, or a file that no run wrote."""
    planned = {*map(Path, _STARTS), Path("results.png"), SAMPLE_MARKER}
    planned |= {prediction_path(*own) for own in predictions}
    planned |= {folds_path(dataset) for dataset, _, _ in predictions}
    for path in planned:
        require_unread(out / path, inputs)
    foreign = sorted(
        str(own) for own in planned - _previous_files(out, planned) if (out / own).exists()
    )
    if foreign:
        raise InputError(
            f"{out} holds {first_few(foreign)}, which no earlier run wrote and this one would "
            "replace; move that away, or name another folder with --out"
        )
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()


@contextmanager
def replacing_results(out: Path, inputs: Iterable[str]) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `out` if the block succeeds."""
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".offlang-") as name:
        scratch = Path(name)
        yield scratch
        written = [path.relative_to(scratch) for path in scratch.rglob("*") if path.is_file()]
        read = {Path(path).resolve() for path in inputs}
        outdated = [
            own for own in _previous_files(out) - set(written) if (out / own).resolve() not in read
        ]
        with _uninterrupted():
            for path in written:
                (out / path).parent.mkdir(parents=True, exist_ok=True)
            for path in written:
                replace_file(scratch / path, out / path)
            for path in outdated:
                (out / path).unlink(missing_ok=True)
                for folder in path.parents[:-1]:
                    with suppress(OSError):
                        (out / folder).rmdir()


def _previous_files(out: Path, planned: Iterable[Path] = ()) -> set[Path]:
    """Name only what an earlier run wrote: the user's own files in the folder are not ours."""
    own = {Path(name) for name, start in _STARTS.items() if _starts(out / name, start)}
    if Path("results.csv") not in own:
        return own
    # An added system's predictions are the user's, wherever they keep them.
    trained = set(recipes("en"))
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        for dataset in json.loads((out / "run.json").read_bytes())["datasets"].values():
            trained |= {*dataset["recipes"], *dataset.get("estimators", ())}
    with (
        suppress(ValueError, csv.Error),
        (out / "results.csv").open(encoding="utf-8-sig", newline="") as file,
    ):
        for row in csv.DictReader(file, restval=""):
            dataset, task, recipe = (clean(row[name]) for name in ("dataset", "task", "recipe"))
            if recipe in trained:
                own.add(prediction_path(dataset, task, recipe))
            if row["split"].endswith("cv") and _starts(out / folds_path(dataset), "id,fold\n"):
                own.add(folds_path(dataset))
    # Git ignores predictions, so they may be those of another run than results.csv's.
    if Path("run.json") in own:
        own |= {path for path in planned if path.parts[0] == "predictions" and path.stem in trained}
    if _is_our_figure(out / "results.png"):
        own.add(Path("results.png"))
    return own | {SAMPLE_MARKER}


def _starts(path: Path, pattern: str) -> bool:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return re.match(pattern, file.read(1000).lstrip()) is not None
    except OSError:
        return False


def _is_our_figure(path: Path) -> bool:
    """Ours has the resolution of 130 dpi, or 5,118 dots a metre, and names no software."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(45)[37:] == b"pHYs" + (5118).to_bytes(4)
    return False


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
