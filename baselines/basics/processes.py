"""Running work in several processes, within the machine's memory, with a progress bar."""

import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, closing
from contextvars import ContextVar
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, NoReturn, TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

# Python's ProcessPoolExecutor refuses more than this on Windows.
_MOST_ON_WINDOWS = 61

Job = TypeVar("Job")
Result = TypeVar("Result")

# Forked workers share the matrix and the imports; threads would share liblinear's generator.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# In a worker, the function that it applies to every job. It may be large, so it is sent only once.
_work: Callable[[Any], Any]


def process_count(n_jobs: int) -> int:
    """Return the number of processes that `--jobs` stands for: -1 is one for each usable core."""
    if n_jobs == -1:
        # Imported only when needed. joblib's count respects a container's CPU limit.
        from joblib import cpu_count

        n_jobs = cpu_count()
    if sys.platform == "win32":
        return min(n_jobs, _MOST_ON_WINDOWS)
    return n_jobs


class _GroupFiles(NamedTuple):
    """Where Linux reports on a control group, which is how a container's memory is limited."""

    root: str
    limit: str
    usage: str
    # The line of memory.stat for cached files. They count as used, but are freed on demand.
    cache: str


_CGROUP_V2 = _GroupFiles("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file")
_CGROUP_V1 = _GroupFiles(
    "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
)


def available_bytes(system_root: Path = Path("/")) -> int:
    """Return the machine's available memory, or less if a container or a batch job allows less."""
    # Imported here, since only `run` asks.
    import psutil

    amounts = [psutil.virtual_memory().available]
    for folder, files in _control_groups(system_root):
        limit = _read(folder / files.limit)
        if limit.isdigit():
            statistics = dict(map(str.split, _read(folder / "memory.stat").splitlines()))
            used = int(_read(folder / files.usage) or 0) - int(statistics.get(files.cache, 0))
            amounts.append(max(0, int(limit) - used))
    return int(min(amounts))


def _control_groups(system_root: Path) -> list[tuple[Path, _GroupFiles]]:
    """List the folders of this process's cgroup and its ancestors. Each may set a memory limit."""
    groups = []
    for line in _read(system_root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            files = _CGROUP_V1 if controllers else _CGROUP_V2
            group = Path(name.lstrip("/"))
            groups += [(system_root / files.root / path, files) for path in [group, *group.parents]]
    return groups


def _read(path: Path) -> str:
    """Return a small file's text, or nothing if this system has no such file."""
    try:
        return path.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def progress_bar(
    doing: str, unit: str, total: int | None = None, *, delay: float = 0
) -> "tqdm[NoReturn]":
    """Return a bar on standard error. It appears after `delay` seconds, and goes when closed."""
    return tqdm(
        desc=doing,
        unit=unit,
        total=total,
        delay=delay,
        leave=False,
        # To tqdm, None means: hide the bar unless the stream is a terminal.
        disable=None,
    )


def _with_late_bar(results: Iterator[Result], total: int) -> Iterator[Result]:
    """Yield the results, and show a progress bar if they take more than a few seconds."""
    with progress_bar("fitting", "fit", total, delay=4) as progress:
        for result in results:
            progress.update()
            yield result


# The function that shows the progress of fits. The demo replaces it, to update its web page too.
PROGRESS_DISPLAY: ContextVar[Callable[[Iterator[Any], int], Iterator[Any]]] = ContextVar(
    "PROGRESS_DISPLAY", default=_with_late_bar
)


def map_in_processes(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_jobs: int
) -> Iterator[Result]:
    """Yield `work(job)` for each job in order, with a progress bar if they take long."""
    with closing(in_processes(work, jobs, min(len(jobs), process_count(n_jobs)))) as results:
        yield from PROGRESS_DISPLAY.get()(results, len(jobs))


def in_processes(
    work: Callable[[Job], Result], jobs: Iterable[Job], n_processes: int
) -> Generator[Result, None, None]:
    """Yield `work(job)` for each job in order. With `n_processes=1`, no worker is started.

    Unlike joblib, this sends `work` to each worker only once, and reads only a few jobs ahead.
    """
    if n_processes <= 1:
        yield from map(work, jobs)
        return
    waiting: deque[Future[Result]] = deque()
    with ExitStack() as cleanup:
        inherited: Callable[[Job], Result] | Path = work
        if _START_METHOD == "spawn":
            # Pass `work` in a file. A pipe would block for ever if a worker died while starting.
            inherited = Path(cleanup.enter_context(TemporaryDirectory(prefix="offlang-")), "work")
            inherited.write_bytes(pickle.dumps(work))
        pool = ProcessPoolExecutor(
            n_processes, get_context(_START_METHOD), _start_worker, (inherited,)
        )
        cleanup.callback(pool.shutdown, cancel_futures=True)
        for job in jobs:
            waiting.append(pool.submit(_do_job, job))
            if len(waiting) > 2 * n_processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _start_worker(work: Callable[[Any], Any] | Path) -> None:
    """Keep the function for the jobs to come, use one thread, and leave Ctrl-C to the parent."""
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _work = pickle.loads(work.read_bytes()) if isinstance(work, Path) else work
    threadpool_limits(1)


def _do_job(job: Any) -> Any:
    return _work(job)
