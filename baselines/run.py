"""A whole run: from sources to scoreboards and, if asked, files."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from .basics.errors import InputError
from .basics.notes import keeping_warnings
from .basics.processes import process_count
from .basics.spelling import clean
from .basics.writing import is_input, require_writable
from .datasets.fetch import Store
from .datasets.known import DATASETS
from .datasets.loader import Loader, dataset_name, input_paths
from .evaluation.benchmark import run_experiments
from .evaluation.experiment import Experiment, by_row_name, plan
from .evaluation.gold import Gold
from .evaluation.scoreboard import Board, make_board
from .evaluation.systems import Outcome, System
from .evaluation.users_systems import read_added_systems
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
from .tables.dataset import CROSS_VALIDATED, without_leaks
from .tables.reading import Reading


@dataclass(frozen=True)
class Run:
    """A run whose inputs are all read and checked, and which has not trained yet.

    For each experiment, `added` holds the systems of `--add`, and `warnings` what was said about
    its scores while it was read. `asked_order` has the recipes as the user named them, and
    `inputs` the files that the run reads.
    """

    experiments: list[Experiment]
    added: list[list[System]]
    warnings: list[list[str]]
    asked_order: tuple[str, ...]
    split: str | None
    inputs: list[str]
    started: float = field(default_factory=time.perf_counter)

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
        experiments = []
        warnings: list[list[str]] = [[] for _ in sources]
        for source, messages in zip(sources, warnings, strict=True):
            with keeping_warnings(messages):
                data = loader.load(source, split)
                experiments.append(plan(loader, without_leaks(data, data.split(split)), asked))
        _require_distinct_names(experiments)
        _require_unused_names(add, experiments[0])
        golds = [Gold.of(loader, experiment.data, split) for experiment in experiments]
        added, added_files = read_added_systems(golds, add, warnings)
        inputs = input_paths(loader, *sources, *added_files)
        return cls(experiments, added, warnings, tuple(asked), split, inputs)

    def require_writable(self, out: Path, reference: str | None = None) -> None:
        """Find out now, and not after the wait, that the results could not go to this folder.

        The `reference` of `--expect` is an input, unless it is the folder's own results.csv. That
        one is never in the way, since the run writes nothing where it would have to be kept.
        """
        planned = [*FIXED_FILES, *self._files_of_predictions()]
        inputs = self.inputs
        if reference is not None and is_input(out / RESULTS_CSV, [reference]):
            require_writable(out / RESULTS_CSV, inputs)
            planned.remove(RESULTS_CSV)
        elif reference is not None:
            inputs = [*inputs, reference]
        require_replaceable(out, planned, inputs)

    def _files_of_predictions(self) -> Iterator[Path]:
        """Yield the places of the predictions and folds in the output folder."""
        for experiment in self.experiments:
            data = experiment.data
            if data.split(self.split) in CROSS_VALIDATED:
                yield folds_path(data.name)
            for task, system in product(data.hierarchy.names, experiment.names):
                yield prediction_path(data.name, task, system)

    def train(self, seeds: Sequence[int], n_jobs: int) -> list[Board]:
        """Train the recipes, and return each source's scores for them and the added systems."""
        about_training: list[str] = []
        with keeping_warnings(about_training):
            outcomes = run_experiments(self.experiments, self.split, seeds=seeds, n_jobs=n_jobs)
        with_added = map(_with_systems, outcomes, self.added)
        # More workers than sources would only take memory.
        n_workers = min(process_count(n_jobs), len(outcomes))
        scored = Parallel(n_workers)(delayed(make_board)(outcome) for outcome in with_added)
        added_names = tuple(system.name for systems in self.added for system in systems)
        boards = []
        for board, messages in zip(scored, self.warnings, strict=True):
            warnings = _without_folders([*messages, *about_training], self.inputs)
            boards.append(
                replace(
                    board, asked_order=self.asked_order, warnings=warnings, added_names=added_names
                )
            )
        return boards

    def write(self, boards: Sequence[Board], out: Path) -> None:
        """Write the tables, the report and the predictions to a folder."""
        write_results(boards, out, time.perf_counter() - self.started, self.inputs)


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


def _require_distinct_names(experiments: Sequence[Experiment]) -> None:
    names = Counter(experiment.data.name.casefold() for experiment in experiments)
    name, uses = names.most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"two sources would both be called {name!r} in the results; rename a file, or "
            "give each a card with a name"
        )


def _require_unused_names(names: Iterable[str], experiment: Experiment) -> None:
    """Refuse an added system that has no name, or the name of a recipe or estimator."""
    for name in names:
        if not name or name in experiment.names or name in recipes("en"):
            raise InputError(f"--add needs a name that no recipe has, not {name!r}")


def _without_folders(messages: Iterable[str], paths: Iterable[str]) -> tuple[str, ...]:
    """Return each message once, naming files without their folders: tables get passed on."""
    longest_first = sorted(set(paths), key=len, reverse=True)
    shortened = []
    for message in messages:
        text = message
        for path in longest_first:
            text = text.replace(path, Path(path).name or path)
        shortened.append(text)
    return tuple(dict.fromkeys(shortened))


def _with_systems(outcome: Outcome, systems: Sequence[System]) -> Outcome:
    by_name = {system.name: system for system in systems}
    return replace(outcome, systems={**outcome.systems, **by_name})


def seeds_to_run(seed: int | None, seeds: Iterable[int] | None) -> list[int]:
    """Return `seeds` without repeats, or else `seed` alone, which is 0 by default."""
    if seeds is None:
        seeds = [0 if seed is None else seed]
    elif seed is not None:
        raise InputError("give --seed or --seeds, not both")
    chosen = list(seeds) if isinstance(seeds, Iterable) else []
    if not chosen or not all(map(_is_seed, chosen)):
        raise InputError("seeds must be a list of whole numbers from 0 to 2**32 - 1")
    return list(dict.fromkeys(map(int, chosen)))


def _is_seed(value: object) -> bool:
    return isinstance(value, Integral) and 0 <= int(value) < 2**32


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
    is_one_source = isinstance(datasets, str | os.PathLike) or hasattr(datasets, "columns")
    sources = [datasets] if is_one_source else list(datasets)
    chosen_seeds = seeds_to_run(seed, seeds)
    patterns = {clean(name): _as_patterns(given) for name, given in (add or {}).items()}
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
    return [os.fspath(pattern) for pattern in patterns]
