"""A whole run: from sources to scoreboards and, if asked, files."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from .basics.advice import offering
from .basics.errors import InputError, as_seed, naming
from .basics.notes import keeping_warnings
from .basics.processes import process_count
from .basics.spelling import clean
from .basics.writing import is_input, require_writable
from .datasets.fetch import Store
from .datasets.known import DATASETS
from .datasets.loader import Loader, dataset_name, input_paths
from .evaluation.benchmark import train_systems
from .evaluation.planning import by_row_name, plan
from .evaluation.scoreboard import Board
from .evaluation.users_systems import add_systems
from .recipes import recipes
from .report.folder import (
    FIXED_FILES,
    RESULTS_CSV,
    folds_path,
    prediction_path,
    require_replaceable,
)
from .report.records import result_records
from .report.write import write_results
from .tables.dataset import without_leaks
from .tables.reading import ANSWER_OPTIONS, OPTIONS, Reading


@dataclass(frozen=True)
class Run:
    """A run whose inputs are all read and checked, and which has not trained yet.

    It has a planned board for each source. `inputs` are the files that it reads.
    """

    boards: list[Board]
    inputs: list[str]

    @classmethod
    def prepare(
        cls,
        loader: Loader,
        sources: Sequence[Any],
        recipes: Any,
        split: str | None,
        add: Mapping[str, Sequence[str]],
    ) -> "Run":
        """Read the sources, and the predictions that `add` names by a row's name and patterns."""
        sources = _in_table_order(sources) if sources else _datasets_with(split)
        asked = {} if recipes is None else by_row_name(recipes)
        boards = []
        for source in sources:
            warnings: list[str] = []
            with keeping_warnings(warnings):
                board = plan(loader, without_leaks(loader.load(source, split)), asked)
            boards.append(replace(board, asked_order=list(asked), warnings=warnings))
        _require_distinct_names(boards, add)
        if not add:
            loader.reading.warn_if_given(ANSWER_OPTIONS, "without --add, no predictions are read")
        boards, added_files = add_systems(boards, add)
        return cls(boards, input_paths(loader, *sources, *added_files))

    def require_writable(self, out: Path, reference: str | None = None) -> None:
        """Find out now, and not after the wait, that the results could not go to this folder.

        The `reference` of `--expect` is an input, unless it is the folder's own results.csv. That
        one is never in the way, since the run writes nothing where it would have to be kept.
        """
        planned = list(FIXED_FILES)
        for board in self.boards:
            if board.data.is_cross_validated:
                planned.append(folds_path(board.data.name))
            for task, system in product(board.data.hierarchy.names, board.trained_names):
                planned.append(prediction_path(board.data.name, task, system))
        inputs = self.inputs
        if reference is not None and is_input(out / RESULTS_CSV, [reference]):
            require_writable(out / RESULTS_CSV, inputs)
            planned.remove(RESULTS_CSV)
        elif reference is not None:
            inputs = [*inputs, reference]
        require_replaceable(out, planned, inputs)

    def train(self, seeds: Sequence[int], n_jobs: int) -> list[Board]:
        """Train the recipes, and return each source's scores for them and the added systems."""
        about_training: list[str] = []
        with keeping_warnings(about_training):
            trained = train_systems(self.boards, seeds=seeds, n_jobs=n_jobs)
        boards = [
            replace(board, warnings=_without_folders(board.warnings + about_training, self.inputs))
            for board in trained
        ]
        # More workers than sources would only take memory.
        n_workers = min(process_count(n_jobs), len(boards))
        return list(Parallel(n_workers)(map(delayed(Board.scored), boards)))

    def write(self, boards: Sequence[Board], out: Path) -> None:
        """Write the tables, the report and the predictions to a folder."""
        write_results(boards, out, self.inputs)


def _datasets_with(split: str | None) -> list[str]:
    """Return every known dataset, or for the development split those that have one."""
    return [name for name, dataset in DATASETS.items() if split != "dev" or split in dataset.parts]


def _in_table_order(sources: Sequence[Any]) -> list[Any]:
    """Return each source once: the known datasets in their fixed order, then the user's tables."""
    named = {dataset_name(source) for source in sources}
    tables = {}
    for source in sources:
        if dataset_name(source) is None:
            # A DataFrame cannot be a key, so it goes by its identity.
            tables[source if isinstance(source, str) else id(source)] = source
    return [*(name for name in DATASETS if name in named), *tables.values()]


def _require_distinct_names(boards: Sequence[Board], added_names: Iterable[str]) -> None:
    """Refuse two sources of one name, and an added system without a name of its own."""
    names = Counter(board.data.name.casefold() for board in boards)
    name, uses = names.most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"two sources would both be called {name!r} in the results; rename a file, or "
            "give each a card with a name"
        )
    for added in added_names:
        if not added or added in boards[0].trained_names or added in recipes("en"):
            raise InputError(f"--add needs a name that no recipe has, not {added!r}")


def _without_folders(messages: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return each message once, naming files without their folders: tables get passed on."""
    longest_first = sorted(set(paths), key=len, reverse=True)
    shortened = []
    for message in messages:
        text = message
        for path in longest_first:
            text = text.replace(path, Path(path).name or path)
        shortened.append(text)
    return list(dict.fromkeys(shortened))


def seeds_to_run(seed: int | None, seeds: Iterable[int] | None) -> list[int]:
    """Return `seeds` without repeats, or else `seed` alone, which is 0 by default."""
    if seeds is None:
        seeds = [0 if seed is None else seed]
    elif seed is not None:
        raise InputError("give --seed or --seeds, not both")
    chosen = list(seeds) if isinstance(seeds, Iterable) else []
    if not chosen:
        raise InputError("seeds must be a list of whole numbers")
    return list(dict.fromkeys(map(as_seed, chosen)))


@offering([*OPTIONS, "recipes", "split", "sample", "data", "out", "jobs", "seed", "seeds", "add"])
def run_benchmark(
    datasets: Any = (),
    *,
    recipes: str | Iterable[Any] | Mapping[str, Any] | None = None,
    split: str | None = None,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = -1,
    seed: int | None = None,
    seeds: Iterable[int] | None = None,
    add: Mapping[str, Any] | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """Do what `offlang run` does, and return the rows of results.csv.

    Parameters
    ----------
    datasets : a dataset's name, a DataFrame, the path of a table or card, or a list of them
    recipes : names of recipes, or a dict from row names to such names or to estimators
        A scikit-learn estimator that takes texts is cloned and fitted per task and fold.
    seed : int
        Moves the folds and the resampling. The default is 0.
    seeds : list of int
        Several runs in place of `seed`; the scores are their means.
    add : dict from row names to patterns of prediction files, as for `--add`
    out : path or None
        Files are written only if it is given.
    jobs : int
        The work goes to the active joblib backend.
    **reading
        The options of docs/files.md, such as `text="post"` and `labels=["abusive"]`.

    Examples
    --------
    >>> table = run_benchmark("cold", recipes=["majority"], sample=True, jobs=1)
    >>> table["scoring"].tolist()
    ['independent', 'cascade']
    """
    is_list = isinstance(datasets, Iterable) and not isinstance(datasets, str)
    sources = list(datasets) if is_list and not hasattr(datasets, "columns") else [datasets]
    if not isinstance(jobs, Integral) or jobs == 0:
        raise InputError(f"jobs is a number of processes, or -1 for one per core, not {jobs!r}")
    if not isinstance(add, Mapping | None):
        raise InputError(
            f"add is a dict from names to files, as in {{'Ours': 'ours.csv'}}, not {add!r}"
        )
    chosen_seeds = seeds_to_run(seed, seeds)
    patterns = {clean(str(name)): _as_patterns(given) for name, given in (add or {}).items()}
    loader = Loader(Store(data, sample), Reading.of(**reading))
    run = Run.prepare(loader, sources, recipes, split, patterns)
    if out is not None:
        run.require_writable(Path(out))
    boards = run.train(chosen_seeds, jobs)
    loader.warn_of_unused()
    if out is not None:
        run.write(boards, Path(out))
    return pd.DataFrame(result_records(boards))


def _as_patterns(given: Any) -> list[str]:
    """Return a path or pattern, or a list of them, as a list of strings."""
    patterns = given if isinstance(given, list | tuple) else [given]
    with naming("add takes paths or patterns", TypeError):
        return [os.fspath(pattern) for pattern in patterns]
