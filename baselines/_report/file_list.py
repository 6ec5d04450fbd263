"""The list of the files that a run wrote, each with its checksum.

The list stands in run.json. Projects commit run.json but not the predictions, so a checkout can
put one run's list beside another run's predictions. The predictions therefore keep a copy of it.
"""

import json
import os
from pathlib import Path
from typing import Any

from .._data.datasets.fetch import checksum
from .file_names import LIST_COPY, RUN_JSON

RUN_FORMAT = "offlang-run"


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
