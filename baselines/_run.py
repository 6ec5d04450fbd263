"""A whole run: from sources to scoreboards and, if asked, files."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from ._base.errors import InputError, first_few
from ._base.spelling import clean
from ._data.datasets import DATASETS
from ._data.datasets.fetch import Store
from ._data.gold import Gold
from ._data.loader import Loader, dataset_name
from ._data.reading import Reading
from ._evaluation.added import read_added
from ._evaluation.benchmark import run_experiments
from ._evaluation.scoreboard import Board, make_board
from ._evaluation.systems import System
from ._report.folder import require_replaceable
from ._report.result_files import result_records
from ._report.write import write_results
from ._training.experiment import Experiment, plan
from ._training.recipes import recipes as known_recipes


@dataclass(frozen=True)
class Run:
    """Everything read and checked, before any training. `added` has a list for each experiment."""

    experiments: list[Experiment]
    added: list[list[System]]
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
        """Read the sources, by default every dataset that has the split, and the added systems."""
        named = {dataset_name(own) for own in sources}
        datasets = [
            name
            for name, dataset in DATASETS.items()
            if (name in named if sources else split != "dev" or split in dataset.parts)
        ]
        tables = {
            own if isinstance(own, str) else id(own): own
            for own in sources
            if not dataset_name(own)
        }
        experiments = [
            plan(loader, loader.load(own, split), recipes) for own in (*datasets, *tables.values())
        ]
        name, uses = Counter(own.data.name.casefold() for own in experiments).most_common(1)[0]
        if uses > 1:
            raise InputError(
                f"two sources would both be called {name!r} in the results; rename a file, or "
                "give each a card with a name"
            )
        golds = [Gold.of(loader, own.data, split) for own in experiments]
        inputs = [path for own in experiments for path in own.data.inputs]
        added: list[list[System]] = [[] for _ in experiments]
        for name, patterns in add.items():
            if not name or name in experiments[0].names or name in known_recipes("en"):
                raise InputError(f"--add needs a name that no recipe has, not {name!r}")
            read = [read_added(gold, name, patterns) for gold in golds]
            if not any(paths for _, paths in read):
                tasks = [task for gold in golds for task in gold.taxonomy.names]
                raise InputError(
                    f"--add {name}: no file matches {', '.join(patterns)}. {{task}} stands for one "
                    f"of {first_few(tasks, 20)}, {{dataset}} for a source's name, and * "
                    f"for any text."
                )
            for systems, (system, paths) in zip(added, read, strict=True):
                systems += [system] if paths else []
                inputs += paths
        for gold, systems in zip(golds, added, strict=True):
            if systems:
                gold.note_folds()
        return cls(experiments, added, split, inputs)

    def require_writable(self, out: Path) -> None:
        """Find out now, and not after the wait, that the results could not go to this folder."""
        predictions = [
            (own.data.name, task, name)
            for own in self.experiments
            for task in own.data.taxonomy.names
            for name in own.names
        ]
        require_replaceable(out, predictions, self.inputs)

    def train(self, seeds: Sequence[int], n_jobs: int) -> list[Board]:
        """Train and score."""
        outcomes = run_experiments(self.experiments, self.split, seeds=seeds, n_jobs=n_jobs)
        joined = (
            replace(outcome, systems={**outcome.systems, **{own.name: own for own in added}})
            for outcome, added in zip(outcomes, self.added, strict=True)
        )
        return list(Parallel(n_jobs)(map(delayed(make_board), joined)))

    def write(self, boards: Sequence[Board], out: Path) -> None:
        """Write every file."""
        write_results(boards, out, time.perf_counter() - self.started, self.inputs)


def run_benchmark(
    datasets: Any = (),
    *,
    recipes: str | Iterable[Any] | Mapping[str, Any] | None = None,
    split: str | None = None,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = -1,
    seed: int = 0,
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
    is_one = isinstance(datasets, str | os.PathLike) or hasattr(datasets, "columns")
    given = list(
        dict.fromkeys([seed] if seeds is None else seeds if isinstance(seeds, Iterable) else [])
    )
    if not given or not all(isinstance(own, Integral) and 0 <= int(own) < 2**32 for own in given):
        raise InputError("seeds must be a list of whole numbers from 0 to 2**32 - 1")
    patterns = {
        clean(name): list(map(os.fspath, own if isinstance(own, list | tuple) else [own]))
        for name, own in (add or {}).items()
    }
    loader = Loader(Store(data, sample), Reading.of(**reading))
    run = Run.prepare(loader, [datasets] if is_one else list(datasets), recipes, split, patterns)
    if out is not None:
        run.require_writable(Path(out))
    boards = run.train(list(map(int, given)), jobs)
    loader.reading.relabelling.warn_of_unused()
    if out is not None:
        run.write(boards, Path(out))
    return pd.DataFrame(result_records(boards))
