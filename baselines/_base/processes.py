"""How many worker processes to start."""

import sys

# Python's ProcessPoolExecutor refuses more than this on Windows.
_MOST_ON_WINDOWS = 61


def process_count(n_jobs: int) -> int:
    """Return the number of processes that `--jobs` stands for: -1 is one for each usable core."""
    if n_jobs == -1:
        # Imported here, since one process needs none of it. It knows a container's share of cores.
        from joblib import cpu_count

        n_jobs = cpu_count()
    if sys.platform == "win32":
        return min(n_jobs, _MOST_ON_WINDOWS)
    return n_jobs
