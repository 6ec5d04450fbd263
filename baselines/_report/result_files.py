"""The files for programs: the CSV tables, run.json, the folds and the predictions."""

import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .. import __version__
from .._base.spelling import guarded
from .._base.writing import csv_text
from .._data import SAMPLE_NOTICE
from .._evaluation.scoreboard import Board, Entry
from ..metrics._significance import ROUNDS

KEY_COLUMNS = ("dataset", "task", "split", "scoring", "recipe")
Record = dict[str, Any]

_LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "jieba", "joblib")
_UNSAFE_IN_PATHS = re.compile(r'[<>:"/\\|?*%]|^\.|[. ]$')


def result_records(boards: Sequence[Board]) -> Iterator[Record]:
    """Yield the rows of results.csv."""
    for key, entry, note in _entries(boards):
        figures = {
            "n": entry.scores.n,
            "macro_f1": entry.scores.macro_f1,
            "macro_f1_low": entry.low,
            "macro_f1_high": entry.high,
            "accuracy": entry.scores.accuracy,
            "weighted_f1": entry.scores.weighted_f1,
        }
        yield key | figures | note


def class_records(boards: Sequence[Board]) -> Iterator[Record]:
    """Yield the rows of per_class.csv."""
    for key, entry, note in _entries(boards):
        for label, own in [
            *entry.scores.per_class.items(),
            ("weighted avg", entry.scores.weighted),
        ]:
            yield key | {"class": label} | vars(own) | note


def run_records(boards: Sequence[Board]) -> Iterator[Record]:
    """Yield the rows of runs.csv."""
    for key, entry, note in _entries(boards):
        for run, macro_f1 in entry.runs.items():
            yield key | {"run": run, "macro_f1": macro_f1} | note


def _entries(boards: Sequence[Board]) -> Iterator[tuple[Record, Entry, Record]]:
    for board in boards:
        data, split = board.outcome.data, board.outcome.split
        note = {"note": SAMPLE_NOTICE} if data.is_sample else {}
        for (task, scoring), entries in board.entries.items():
            for recipe, entry in entries.items():
                key = dict(zip(KEY_COLUMNS, (data.name, task, split, scoring, recipe), strict=True))
                yield key, entry, note


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write a CSV file with a header."""
    rows = list(records)
    _write_rows(path, [list(rows[0]), *(row.values() for row in rows)])


def prediction_path(dataset: str, task: str, recipe: str) -> Path:
    """Return a predictions file's place in the output folder, whatever its names hold."""
    return Path("predictions", *map(_file_name, (dataset, task, f"{recipe}.csv")))


def folds_path(dataset: str) -> Path:
    """Return the place of a source's folds."""
    return Path("folds", _file_name(f"{dataset}.csv"))


def _file_name(name: str) -> str:
    return _UNSAFE_IN_PATHS.sub(lambda sign: f"%{ord(sign[0]):02X}", name) or "%"


def write_predictions(folder: Path, board: Board) -> None:
    """Write the folds, and each trained system's independent predictions for the scored rows."""
    outcome, ids = board.outcome, board.outcome.rows.ids
    if outcome.folds is not None:
        folds = zip(ids, outcome.folds, strict=True)
        _write_rows(folder / folds_path(outcome.data.name), [("id", "fold"), *folds])
    for task in board.tasks:
        for name in (name for name, system in outcome.systems.items() if not system.is_added):
            _, labels = outcome.labels(name, (task, "independent"))
            rows = (row for row in zip(ids, labels, strict=True) if row[1] is not None)
            _write_rows(folder / prediction_path(outcome.data.name, task, name), rows)


def _write_rows(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    cells = ([f"{c:.4f}" if isinstance(c, float) else guarded(str(c)) for c in row] for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(csv_text(cells), encoding="utf-8", newline="")


def settings_record(boards: Sequence[Board], seconds: float) -> Record:
    """Return the content of run.json."""
    is_sample = boards[0].outcome.data.is_sample
    return {
        "format": "offlang-run",
        "version": 1,
        "sample": is_sample,
        **({"note": SAMPLE_NOTICE} if is_sample else {}),
        "seed": boards[0].outcome.seeds[0],
        "seeds": list(boards[0].outcome.seeds),
        "bootstrap_rounds": ROUNDS,
        "seconds": round(seconds, 1),
        "versions": {
            "offlang-baselines": __version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
        },
        "datasets": {board.outcome.data.name: _dataset_record(board) for board in boards},
    }


def _dataset_record(board: Board) -> Record:
    outcome, data = board.outcome, board.outcome.data
    others = [system for system in outcome.systems.values() if system.origin]
    return {
        "split": outcome.split,
        "language": data.language,
        "classes": data.classes,
        "training_rows": len(data.train),
        "scored_rows": len(outcome.rows),
        "hierarchy": data.taxonomy.describe(),
        "lexicon_terms": {name: len(terms) for name, terms in data.lexicon.items()},
        "checksums": data.checksums,
        "signature": board.signature,
        "recipes": {
            name: {
                "features": [repr(block) for block in workings.recipe.blocks],
                "learner": repr(workings.recipe.learner),
                "fit_seconds": round(workings.seconds, 2),
            }
            for name, system in outcome.systems.items()
            if (workings := system.workings)
        },
        "estimators": {own.name: own.origin for own in others if not own.is_added},
        "added": {own.name: own.origin for own in others if own.is_added},
    }
