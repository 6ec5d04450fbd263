"""Reading what `score` and `compare` are given: the gold labels, and one or two systems."""

from collections.abc import Sequence
from typing import NamedTuple

from .._base.errors import InputError
from .._data.gold import Gold
from .._data.loader import Loader
from .._data.tables.columns import MissingColumnError
from .._model.model_file import is_model
from .patterns import TASK, Match, is_pattern, no_file_matches, possible_files
from .sliced_scores import slicing_columns
from .systems import System
from .users_systems import find_files, read_system


class Submission(NamedTuple):
    """Where a system's answers are: a file, a model or a pattern, and perhaps a column of it."""

    name: str
    path: str
    column: str | None = None

    @property
    def files(self) -> list[str]:
        """Every file that it may stand for."""
        return possible_files(self.path) if is_pattern(self.path) else [self.path]

    @property
    def is_model(self) -> bool:
        """Whether any of its files is a saved model, which needs the gold rows' texts."""
        return any(map(is_model, self.files))

    @property
    def answers_every_task(self) -> bool:
        """Whether it is meant for the whole hierarchy, as a model or a pattern with {task} is."""
        return self.is_model or TASK in self.path


def submissions(source: str, paths: Sequence[str], columns: Sequence[str]) -> list[Submission]:
    """Pair the files with the columns of --predicted. A column with no file is in gold's own."""
    paths = paths or [source]
    if not columns:
        return [Submission(path, path) for path in paths]
    if len(paths) == len(columns):
        pairs = list(zip(paths, columns, strict=True))
    else:
        # One file holds both columns, or two files have the same one.
        pairs = [(path, column) for path in paths for column in columns]
    is_told_by_column = len(paths) < len(columns)
    return [
        Submission(column if is_told_by_column or path == source else path, path, column)
        for path, column in pairs
    ]


def read_gold(
    loader: Loader,
    source: str,
    submitted: Sequence[Submission],
    task: str | None,
    split: str | None,
    *,
    trains_best: bool = False,
) -> Gold:
    """Read the gold labels, with their texts if a model is to label them or to train on them."""
    if is_model(source):
        raise InputError(f"{source} is a model file; the gold labels come first, then the model")
    needs_text = trains_best or any(submission.is_model for submission in submitted)
    try:
        gold = Gold.read(loader, source, task, split, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column != "text" or not trains_best:
            raise
        raise InputError(
            f"{error} Training `best` needs texts; without any, give a second file of "
            "predictions to compare with."
        ) from None
    # A column of --by that cannot serve is refused now, before any system is read or trained.
    slicing_columns(gold)
    return gold


def read_systems(gold: Gold, submitted: Sequence[Submission], task: str | None) -> list[System]:
    """Read each submission as a system, exactly as `run --add` would."""
    systems = [
        read_system(
            gold,
            submission.name,
            _files(gold, submission.path, task),
            task,
            submission.column,
            chains=TASK in submission.path and task is None,
        )
        for submission in submitted
    ]
    if not all(submission.is_model for submission in submitted):
        gold.note_folds()
    return systems


def _files(gold: Gold, path: str, task: str | None) -> list[Match]:
    if not is_pattern(path):
        return [Match(path, path)]
    files = find_files(gold, [path], task)
    if not files:
        raise InputError(no_file_matches([path], gold.taxonomy.names))
    return files
