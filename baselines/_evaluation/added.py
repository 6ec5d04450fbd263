"""Users' own systems, from a pattern of prediction files: what `run --add` puts in the table."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from .._base.arrays import Ints
from .._base.notes import note
from .._data.gold import Gold
from .._taxonomy import NONE, Taxonomy
from .saved_models import answers_of
from .systems import Column, Runs, System


def matching_files(pattern: str, dataset: str, task: str = "") -> dict[str, str]:
    """Return the files of a pattern, each with the name of its run: what its stars stand for."""
    filled = os.path.expanduser(pattern).replace("{dataset}", dataset).replace("{task}", task)
    pieces = str(Path(filled)).split("*")
    stars = re.compile("(.*)".join(map(re.escape, pieces)))
    paths = sorted(
        path for path in glob.glob("*".join(map(glob.escape, pieces))) if Path(path).is_file()
    )
    return {
        path: "-".join(found.groups()) if (found := stars.fullmatch(path)) else "" for path in paths
    }


def read_added(gold: Gold, name: str, patterns: Sequence[str]) -> tuple[System, list[str]]:
    """Read and check one system's files for one source. Return it, and their paths."""
    taxonomy, paths = gold.taxonomy, []
    predictions: defaultdict[Column, dict[str, Ints]] = defaultdict(dict)
    incomplete = set()
    for path, run, task in _files(gold, patterns):
        paths.append(path)
        for own in answers_of(gold, path, task):
            labels = taxonomy.tasks[taxonomy.level(own.task)].labels
            code_of = {label: code for code, label in enumerate(labels)}
            runs = predictions[own.task, "cascade" if own.is_cascade else "independent"]
            codes = np.array([code_of.get(label, NONE) for label in own.answers])
            runs[run if run and run not in runs else path] = codes
            if not own.is_complete:
                incomplete.add(own.task)
    for level, task in enumerate(taxonomy.names):
        alone = predictions.get((task, "independent"))
        if alone is None:
            if paths and (task, "cascade") not in predictions:
                note(f"{name} has no file for the task {task}, so its cells are empty")
        elif taxonomy.parents[level] is None:
            predictions[task, "cascade"] = alone
        elif (task, "cascade") not in predictions:
            if task not in incomplete and (chained := _cascade(taxonomy, level, predictions)):
                predictions[task, "cascade"] = chained
            else:
                note(
                    f"{name} has no cascade score for {task}: that needs a label for every row, "
                    "at this level and those above, from equally many runs"
                )
    return System(name, dict(predictions), origin=", ".join(patterns), is_added=True), paths


def _files(gold: Gold, patterns: Sequence[str]) -> Iterator[tuple[str, str, str | None]]:
    assert gold.data is not None
    for pattern in patterns:
        tasks = [gold.taxonomy.names[level] for level in gold.levels(None)]
        for task in tasks if "{task}" in pattern else [""]:
            for path, run in matching_files(pattern, gold.data.name, task).items():
                yield path, run, task or None


def _cascade(taxonomy: Taxonomy, level: int, known: Mapping[Column, Runs]) -> dict[str, Ints]:
    """Pass each run's answers down. One that the parent rules out counts as no answer."""
    task, parent = taxonomy.tasks[level], taxonomy.parents[level]
    assert parent is not None
    runs, above = (
        known[task.name, "independent"],
        known.get((taxonomy.names[parent], "cascade"), {}),
    )
    if len(runs) != len(above):
        return {}
    chained = {}
    for (run, own), parents in zip(runs.items(), above.values(), strict=True):
        choices = taxonomy.allowed[level][parents]
        is_allowed = choices[np.arange(len(own)), own] & (own != NONE)
        forced = np.where(choices.sum(axis=1) == 1, choices.argmax(axis=1), NONE)
        chained[run] = np.where(is_allowed, own, forced)
    return chained
