"""A whole run: from sources to scoreboards and, if asked, files."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, product
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import Parallel, delayed

from .basics.advice import offering
from .basics.errors import InputError, as_seed, error_prefix
from .basics.notes import keeping_warnings
from .basics.processes import process_count
from .basics.spelling import clean
from .basics.writing import is_input, require_writable
from .benchmark.planning import Experiment, by_row_name, plan_experiment
from .benchmark.running import train_systems
from .benchmark.scoreboard import Scoreboard, score_systems
from .benchmark.systems import System
from .datasets.fetch import DataFolder
from .datasets.known import DATASETS
from .datasets.loader import Loader, dataset_name, input_paths, warn_of_unused
from .model.model_file import is_model
from .predictions.patterns import no_file_matches
from .predictions.runs import AddedSystem, note_folds, read_added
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
from .tables.dataset import Dataset, without_leaks
from .tables.options import ANSWER_OPTIONS, OPTIONS, ReadOptions


class _Source(NamedTuple):
    """One source's experiment, its systems from --add, and the warnings for its table."""

    experiment: Experiment
    added: dict[str, System]
    warnings: list[str]


@dataclass(frozen=True)
class Run:
    """A run that has read and checked its data, and has not trained yet.

    `inputs` lists the paths of the run's input files, which no output may overwrite.
    """

    sources: list[_Source]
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
        """Read the sources and any added predictions.

        `add` maps the name of each system of --add to the patterns of its prediction files.
        """
        sources = _in_table_order(sources) if sources else _datasets_with(split)
        asked = {} if recipes is None else by_row_name(recipes)
        experiments = []
        warnings: list[list[str]] = [[] for _ in sources]
        for source, kept in zip(sources, warnings, strict=True):
            with keeping_warnings(kept):
                data = without_leaks(loader.load(source, split))
                experiments.append(plan_experiment(loader.folder, data, asked))
        _require_distinct_names(experiments, add)
        datasets = [experiment.data for experiment in experiments]
        added = _read_added_systems(datasets, add)
        files = [path for rows in added for row in rows for path in row.paths]
        if not add:
            loader.options.warn_if_given(ANSWER_OPTIONS, "without --add, no predictions are read")
        used_rules = [rule for rows in added for row in rows for rule in row.system.used_rules]
        reads_predictions = not all(map(is_model, files))
        warn_of_unused(loader.options, datasets, used_rules, reads_predictions=reads_predictions)
        prepared = [
            _Source(
                experiment,
                {row.system.name: row.system for row in rows},
                [*kept, *(warning for row in rows for warning in row.warnings)],
            )
            for experiment, rows, kept in zip(experiments, added, warnings, strict=True)
        ]
        return cls(prepared, input_paths(loader, *sources, *files))

    def require_writable(self, out: Path, reference: str | None = None) -> None:
        """Check before training that the results can be written to the folder `out`.

        `reference` is the file of --expect, which is protected like any other input. The exception
        is `out`/results.csv itself: after training, `gate.would_be_lost` decides whether that file
        may be replaced.
        """
        planned = list(FIXED_FILES)
        for (data, plan), _, _ in self.sources:
            if data.is_cross_validated:
                planned.append(folds_path(data.name))
            for task, system in product(data.hierarchy.names, plan.to_train):
                planned.append(prediction_path(data.name, task, system.name))
        inputs = self.inputs
        if reference is not None and is_input(out / RESULTS_CSV, [reference]):
            require_writable(out / RESULTS_CSV, inputs)
            planned.remove(RESULTS_CSV)
        elif reference is not None:
            inputs = [*inputs, reference]
        require_replaceable(out, planned, inputs)

    def train(self, seeds: Sequence[int], n_jobs: int) -> list[Scoreboard]:
        """Train the recipes, and return each source's scores for them and the added systems."""
        about_training: list[str] = []
        with keeping_warnings(about_training):
            experiments = [source.experiment for source in self.sources]
            trained = train_systems(experiments, seeds=seeds, n_jobs=n_jobs)
        calls = [
            delayed(score_systems)(
                experiment,
                systems | added,
                seeds,
                _without_folders(kept + about_training, self.inputs),
            )
            for (experiment, added, kept), systems in zip(self.sources, trained, strict=True)
        ]
        # More workers than sources would only take memory.
        return list(Parallel(min(process_count(n_jobs), len(calls)))(calls))


def _read_added_systems(
    datasets: Sequence[Dataset], add: Mapping[str, Sequence[str]]
) -> list[list[AddedSystem]]:
    """Return the systems of --add for each source. Refuse a system that matches no file at all."""
    added: list[list[AddedSystem]] = [[] for _ in datasets]
    for name, patterns in add.items():
        found = [read_added(data, name, patterns) for data in datasets]
        if not any(found):
            tasks = [task for data in datasets for task in data.hierarchy.names]
            raise InputError(f"--add {name}: {no_file_matches(patterns, tasks)}")
        for rows, row in zip(added, found, strict=True):
            rows.extend([row] if row else [])
    for data in compress(datasets, added):
        note_folds(data)
    return added


def _datasets_with(split: str | None) -> list[str]:
    """Name the known datasets. If `split` is "dev", name only those with a development set."""
    return [name for name, dataset in DATASETS.items() if split != "dev" or split in dataset.parts]


def _in_table_order(sources: Sequence[Any]) -> list[Any]:
    """Return each source once: the known datasets in their fixed order, then the user's tables."""
    named = {dataset_name(source) for source in sources}
    tables = {}
    for source in sources:
        if dataset_name(source) is None:
            # A DataFrame cannot be a key, so its id() is used.
            tables[source if isinstance(source, str) else id(source)] = source
    return [*(name for name in DATASETS if name in named), *tables.values()]


def _require_distinct_names(experiments: Sequence[Experiment], added_names: Iterable[str]) -> None:
    """Refuse two sources with the same name, and an added system that is named like a recipe."""
    names = Counter(data.name.casefold() for data, _ in experiments)
    name, uses = names.most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"two sources would both be called {name!r} in the results; rename a file, or "
            "give each a card with a name"
        )
    taken = {"", *recipes("en"), *(system.name for system in experiments[0].plan.to_train)}
    for added in added_names:
        if added in taken:
            raise InputError(f"--add needs a name that no recipe has, not {added!r}")


def _without_folders(messages: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Drop repeated messages, and shorten their paths to file names, since tables get shared."""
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
    **options: Any,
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
    **options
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
    loader = Loader(DataFolder(data, sample), ReadOptions.of(**options))
    run = Run.prepare(loader, sources, recipes, split, patterns)
    if out is not None:
        run.require_writable(Path(out))
    boards = run.train(chosen_seeds, jobs)
    if out is not None:
        write_results(boards, Path(out), run.inputs)
    return pd.DataFrame(result_records(boards))


def _as_patterns(given: Any) -> list[str]:
    """Return a path or pattern, or a list of them, as a list of strings."""
    patterns = given if isinstance(given, list | tuple) else [given]
    with error_prefix("add takes paths or patterns", TypeError):
        return [os.fspath(pattern) for pattern in patterns]
