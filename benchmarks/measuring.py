"""Timing, memory and printing."""

import os
import platform
import re
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from baselines.basics.spelling import plain_table

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """Return the result, and the seconds that the quickest repeat took."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)


def alone(work: Callable[..., Result], *arguments: Any) -> Result:
    """Run in a new process, so that peak memory and caches are one system's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    """Return this process's peak resident memory."""
    if sys.platform == "linux":
        # getrusage would report the parent's peak if that was higher.
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    print(f"\n{title}\n\n{plain_table(header, rows, 'github')}", flush=True)


def run_parts(*parts: Callable[[], None], libraries: Sequence[str] = ()) -> None:
    """Print the hardware and the versions, then run the parts named on the command line, or all."""
    named = {part.__name__: part for part in parts}
    if not set(sys.argv[1:]) <= set(named):
        sys.exit(f"choose from {', '.join(named)}")
    cpu = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpu.read_text()) if cpu.exists() else []
    versions = (f"{name} {version(name)}" for name in ("scikit-learn", "numpy", *libraries))
    print(
        f"{next(iter(names), platform.machine())}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}, {', '.join(versions)}"
    )
    for name in sys.argv[1:] or named:
        named[name]()
