"""Recognising the files of releases 0.1.0 and 0.2.0, whose run.json has no list of them."""

import csv
import re
from contextlib import suppress
from pathlib import Path

from .._base.spelling import clean
from .file_list import read_record
from .file_names import RUN_JSON, folds_path, prediction_path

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
