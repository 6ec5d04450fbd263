"""Patterns of prediction files, such as preds/{task}-seed*.csv, and the files that they match."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ..basics.errors import InputError, first_few

TASK, DATASET = "{task}", "{dataset}"


class PatternMatch(NamedTuple):
    """A file that a pattern matched.

    `run` is the text that `*` matched, and `task` the text that `{task}` matched. For the pattern
    {task}-seed*.csv and the file a-seed1.csv, they are "1" and "a".
    """

    pattern: str
    path: str
    run: str = ""
    task: str | None = None


def is_pattern(argument: str) -> bool:
    """Return True if the argument has a wildcard, and is not the name of an existing file."""
    has_wildcard = any(wildcard in argument for wildcard in ("*", TASK, DATASET))
    return has_wildcard and not os.path.exists(argument)


def possible_files(pattern: str) -> list[str]:
    """Return the files that the pattern could match, whatever the source and its tasks."""
    widest = pattern.replace(TASK, "*").replace(DATASET, "*")
    return list(_runs_by_path(widest, dataset="", task=""))


def matches(pattern: str, dataset: str, tasks: Sequence[str]) -> list[PatternMatch]:
    """Return the files that match the pattern for this dataset.

    If the pattern contains {task}, each file is assigned to one task. Otherwise its `task` is None.
    """
    if TASK not in pattern:
        found = _runs_by_path(pattern, dataset, task="")
        return [PatternMatch(pattern, path, run) for path, run in found.items()]
    claims: defaultdict[str, list[PatternMatch]] = defaultdict(list)
    for task in tasks:
        for path, run in _runs_by_path(pattern, dataset, task).items():
            claims[path].append(PatternMatch(pattern, path, run, task))
    return [_best_match(claims[path]) for path in sorted(claims)]


def no_file_matches(patterns: Sequence[str], tasks: Sequence[str]) -> str:
    """Return the message for patterns that found nothing."""
    return (
        f"no file matches {', '.join(patterns)}. {{task}} stands for one of "
        f"{first_few(tasks, 20)}, {{dataset}} for a source's name, and * for any text."
    )


def without_machine_folders(paths: Sequence[str]) -> dict[str, str]:
    """Map each path to a short form, without the leading folders that absolute paths share.

    People commit the results, which should not reveal folders such as /home/ana.
    """
    absolute = [path for path in paths if os.path.isabs(path)]
    shortened = {path: path for path in paths}
    if absolute:
        fixed_parts = (os.path.dirname(re.split(r"\*|\{", path)[0]) for path in absolute)
        by_depth = zip(*(Path(folder).parts for folder in fixed_parts), strict=False)
        n_shared = len(list(takewhile(lambda names: len(set(names)) == 1, by_depth)))
        shortened |= {path: "/".join(Path(path).parts[n_shared:]) for path in absolute}
    return shortened


def task_in_name(task: str) -> re.Pattern[str]:
    """Return a pattern that finds a task's name in a file name, as in "run-a.csv" or "subtaskA"."""
    start, end = r"((?<![^\W_])|(?<=task)|(?<=level))", r"(?![^\W_])"
    return re.compile(start + re.escape(task) + end, re.IGNORECASE)


def _runs_by_path(pattern: str, dataset: str, task: str) -> dict[str, str]:
    """Map each file that a pattern matches to its run's name: the text that `*` matched."""
    pieces = [
        piece.replace(DATASET, dataset).replace(TASK, task)
        for piece in str(Path(os.path.expanduser(pattern))).split("*")
    ]
    stars = re.compile("(.*)".join(map(re.escape, pieces)), re.IGNORECASE)
    runs = {}
    for path in sorted(glob.glob("*".join(map(glob.escape, pieces)))):
        if Path(path).is_file():
            found = stars.fullmatch(path)
            runs[path] = "-".join(found.groups()) if found else ""
    return runs


def _best_match(claims: list[PatternMatch]) -> PatternMatch:
    """Choose the task of a file that matches several: rude_word-1.csv is not a run of "rude"."""
    # "b-baseline.csv" holds an "a", but not as a word.
    start = len(re.split(r"\*|\{", str(Path(os.path.expanduser(claims[0].pattern))))[0])
    named = [claim for claim in claims if task_in_name(str(claim.task)).search(claim.path, start)]
    as_words = named or claims
    longest = max(as_words, key=lambda claim: len(str(claim.task)))
    if not all(str(claim.task) in str(longest.task) for claim in as_words):
        tasks = first_few([claim.task for claim in as_words])
        raise InputError(
            f"{longest.path} fits the pattern {longest.pattern} for several tasks ({tasks}); "
            "put more of the file's name into the pattern"
        )
    return longest
