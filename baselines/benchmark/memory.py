"""How many processes can train at once without running out of memory."""

from collections.abc import Sequence

from joblib import effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from ..basics.errors import counted
from ..basics.notes import note
from ..basics.processes import available_bytes
from ..learners.solving import LARGE
from .planning import Experiment

# Measured on English and Chinese posts, and rounded up. An entry is a non-zero feature.
_BYTES_PER_PROCESS = 300_000_000
_ENTRIES_PER_CHARACTER = 2.5
_BYTES_PER_ENTRY = 55
_BYTES_PER_ENTRY_IN_PARTS = 28


def affordable_jobs(n_jobs: int, experiments: Sequence[Experiment]) -> int:
    """Return `n_jobs`, or a smaller number if it is -1 and memory is too short to use every core.

    An explicit number is never reduced. Nor is -1 under another joblib backend, such as a
    cluster's.
    """
    backend, _ = get_active_backend()
    if n_jobs != -1 or not isinstance(backend, LokyBackend):
        return n_jobs
    cores = effective_n_jobs(n_jobs)
    needed = max(map(_bytes_per_job, experiments), default=_BYTES_PER_PROCESS)
    available = available_bytes()
    affordable = max(1, available // needed)
    if affordable >= cores:
        return n_jobs
    note(
        f"using {affordable} of {counted(cores, 'core')}: each process may need "
        f"{needed / 1e9:.1f} GB of memory, and {available / 1e9:.1f} GB is available; "
        "--jobs overrides this"
    )
    return affordable


def _bytes_per_job(experiment: Experiment) -> int:
    """Estimate the most memory that a process needs to fit this experiment's recipes once."""
    entries = _ENTRIES_PER_CHARACTER * sum(map(len, experiment.data.train.texts))
    for_features = _BYTES_PER_ENTRY * entries
    is_in_parts = all(recipe.learner.fits_in_parts for recipe in experiment.plan.recipes)
    if entries > LARGE and is_in_parts and not experiment.plan.estimators:
        # A task or a fold with fewer rows may still be fitted whole.
        for_features = max(_BYTES_PER_ENTRY_IN_PARTS * entries, _BYTES_PER_ENTRY * LARGE)
    return int(_BYTES_PER_PROCESS + for_features)
