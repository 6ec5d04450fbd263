"""A whole run: from the names of sources to scoreboards and, if asked, files."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from ._base.errors import InputError
from ._data.datasets import DATASETS, get_dataset
from ._data.datasets.fetch import Store
from ._data.loader import Loader
from ._evaluation.benchmark import run_experiments
from ._evaluation.scoreboard import Board, make_board
from ._report.result_files import result_records
from ._report.write import write_results
from ._training.experiment import Experiment, plan


def prepare(
    loader: Loader, names: Sequence[str], recipes: Sequence[str] | None
) -> list[Experiment]:
    """Read everything before any training starts; no names means every dataset."""
    order = {name: place for place, name in enumerate(DATASETS)}
    distinct = dict.fromkeys(name.lower() if name.lower() in order else name for name in names)
    ordered = sorted(distinct or DATASETS, key=lambda name: order.get(name, len(order)))
    experiments = [plan(loader, loader.load(name), recipes) for name in ordered]
    name, uses = Counter(data.name.casefold() for data, _ in experiments).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two sources would both be called {name!r} in the results; rename a file")
    return experiments


def run(
    experiments: Sequence[Experiment], split: str | None, out: Path | None, seed: int, n_jobs: int
) -> list[Board]:
    """Train, score and write."""
    started = time.perf_counter()
    for data, _ in experiments:
        data.split(split)
    if out is not None:
        # Finding out now that the folder cannot be written saves the wait.
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    outcomes = run_experiments(experiments, split, seed=seed, n_jobs=n_jobs)
    boards: list[Board] = Parallel(n_jobs)(
        delayed(make_board)(outcome, seed) for outcome in outcomes
    )
    if out is not None:
        write_results(boards, out, seed, time.perf_counter() - started)
    return boards


def run_benchmark(
    datasets: str | Sequence[str] = (),
    *,
    recipes: Sequence[str] | None = None,
    split: str | None = None,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = -1,
    seed: int = 0,
) -> pd.DataFrame:
    """Do what `offlang run` does for named datasets, and return the rows of results.csv.

    Files are written only if `out` is given. The work goes to the active joblib backend.

    >>> table = run_benchmark("cold", recipes=["majority"], sample=True, jobs=1)
    >>> table["scoring"].tolist()
    ['independent', 'cascade']
    """
    names = [
        get_dataset(name).name for name in ([datasets] if isinstance(datasets, str) else datasets)
    ]
    prepared = prepare(Loader(Store(data, sample)), names, recipes)
    boards = run(prepared, split, None if out is None else Path(out), seed, jobs)
    return pd.DataFrame(result_records(boards))
