"""Many fits on one matrix, in order, in this process or shared among several."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from logging import INFO
from multiprocessing import get_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .._base.notes import LOGGER

Item = TypeVar("Item")
Result = TypeVar("Result")

# Forked workers share the matrix and the imports; threads would share liblinear's generator.
_START = "fork" if sys.platform == "linux" else "spawn"
_work: list[Callable[[Any], Any]] = []


def each(work: Callable[[Item], Result], jobs: Sequence[Item], n_jobs: int) -> Iterator[Result]:
    """Yield the results, with a progress bar if they take long."""
    n_jobs = min(len(jobs), os.cpu_count() or 1 if n_jobs == -1 else n_jobs)
    with ExitStack() as stack:
        results: Iterator[Result] = map(work, jobs)
        if n_jobs > 1:
            pool = ProcessPoolExecutor(n_jobs, get_context(_START), _start, (work,))
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(_do, jobs)
        # The command line shows it even in a log; a library stays quiet off a terminal.
        hidden = False if LOGGER.isEnabledFor(INFO) else None
        yield from tqdm(
            results, "fitting", len(jobs), False, unit="fit", delay=4, mininterval=1, disable=hidden
        )


def _start(work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    _work.append(work)


def _do(job: Any) -> Any:
    return _work[0](job)
