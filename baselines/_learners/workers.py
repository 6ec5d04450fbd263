"""Many fits on one matrix, in order, in this process or shared among several."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from contextvars import ContextVar
from multiprocessing import get_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from .._base.processes import process_count
from .._base.progress import progress_bar

Job = TypeVar("Job")
Result = TypeVar("Result")

# Forked workers share the matrix and the imports; threads would share liblinear's generator.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# In a worker, the function that it applies to every job. It may be large, so it is sent only once.
_work: Callable[[Any], Any]


def _with_late_bar(results: Iterator[Result], total: int) -> Iterator[Result]:
    """Pass the results on, with a progress bar once they have taken a few seconds."""
    with progress_bar("fitting", "fit", total, delay=4) as progress:
        for result in results:
            progress.update()
            yield result


# What shows the progress of this thread's fits. The demo puts its own here, to tell its page too.
PROGRESS_DISPLAY: ContextVar[Callable[[Iterator[Any], int], Iterator[Any]]] = ContextVar(
    "PROGRESS_DISPLAY", default=_with_late_bar
)


def map_in_processes(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_jobs: int
) -> Iterator[Result]:
    """Yield `work(job)` for each job in order, with a progress bar if they take long.

    Up to `n_jobs` processes share the jobs. With 1 this process does them, and -1 takes every core.
    """
    n_processes = min(len(jobs), process_count(n_jobs))
    with ExitStack() as cleanup:
        results: Iterator[Result] = map(work, jobs)
        if n_processes > 1:
            context = get_context(_START_METHOD)
            pool = ProcessPoolExecutor(n_processes, context, _start_worker, (work,))
            cleanup.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(_do_job, jobs)
        yield from PROGRESS_DISPLAY.get()(results, len(jobs))


def _start_worker(work: Callable[[Any], Any]) -> None:
    """Keep the function for the jobs to come, use one thread, and leave Ctrl-C to the parent."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    _work = work


def _do_job(job: Any) -> Any:
    return _work(job)
