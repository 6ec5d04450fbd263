"""The place of each file in a run's output folder, and the stamp that says who wrote it."""

import re
from pathlib import Path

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


def prediction_path(dataset: str, task: str, recipe: str) -> Path:
    """Return a predictions file's place in the output folder, whatever its names hold."""
    return Path("predictions", *map(_file_name, (dataset, task, f"{recipe}.csv")))


def folds_path(dataset: str) -> Path:
    """Return the place of a source's folds."""
    return Path("folds", _file_name(f"{dataset}.csv"))


def _file_name(name: str) -> str:
    """Write the signs that a file's name cannot hold as in a URL, such as %2F for a slash."""
    return _UNSAFE_IN_PATHS.sub(lambda sign: f"%{ord(sign[0]):02X}", name) or "%"
