"""The check of `score --min-macro-f1`."""

from collections.abc import Iterator, Mapping

from ..basics.errors import first_few
from ..benchmark.systems import System, SystemScore
from ..hierarchy import Column
from ..tables.dataset import Dataset


def below_minimum(entries: Mapping[Column, SystemScore], minimum: float) -> Iterator[str]:
    """Describe each task that misses the minimum.

    A task is judged by its independent score, or by its cascade if it has no other.
    """
    macro_f1s: dict[str, float] = {}
    for (task, _), entry in entries.items():
        macro_f1s.setdefault(task, entry.scores.macro_f1)
    for task, score in macro_f1s.items():
        # Rounded, so that a score of exactly the minimum is not failed by floating-point error.
        if round(score, 12) < minimum:
            yield f"{task}: macro-F1 {score:.6f} is below the minimum of {minimum}"


def reasons_to_fail(
    data: Dataset, system: System, task: str | None, *, is_for_every_task: bool
) -> Iterator[str]:
    """Yield the reasons why a system fails --min-macro-f1 whatever its score.

    The system may have been trained on the scored rows, or may lack answers for some tasks. A file
    for a single task of a built-in dataset is accepted, since such datasets are often scored task
    by task.
    """
    if system.leak:
        yield f"{system.leak}, and cannot pass a minimum. Score it on held-out rows."
    answered = {name for name, _ in system.predictions}
    lacking = [name for name in data.task_names(task) if name not in answered]
    if lacking and (is_for_every_task or len(answered) > 1 or data.is_users):
        yield (
            f"{system.name} has no answers for {first_few(lacking, 20)}, so it cannot pass a "
            "minimum there. To check one task alone, name it with --task."
        )
