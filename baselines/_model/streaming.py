"""Labelling a stream of posts, in order and in bounded memory."""

import os
import pickle
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TextIO

import numpy as np
from tqdm import tqdm

from .._base.arrays import Labels
from .._base.notes import warn
from .._base.spelling import guarded
from .._base.writing import csv_text
from .._data.tables.posts import Post
from .linear_model import Model, batches
from .thresholds import decide

_Batch = tuple[list[str], list[str]]


class _Labelled(NamedTuple):
    lines: str
    rows: int
    warning: str | None


@dataclass(frozen=True)
class Labeller:
    """Writes the cascade with its scores or, given a level, that task's own labels."""

    model: Model
    level: int | None = None
    threshold: float | None = None

    def header(self) -> str:
        """Return the first line; the submission format has none."""
        if self.level is not None:
            return ""
        taxonomy = self.model.taxonomy
        kind = "p" if self.model.weights.probabilistic else "score"
        figures = [f"{kind}_{task.name}_{label}" for task in taxonomy for label in task.labels]
        return csv_text([map(guarded, ["id", *taxonomy.names, *figures])])

    def __call__(self, batch: _Batch) -> _Labelled:
        """Label some ids and their texts."""
        (ids, texts), model = batch, self.model
        scores = model.score(texts)
        columns = [[guarded(identifier) for identifier in ids]]
        codes = decide(model, scores, self.level, self.threshold)
        if self.level is None:
            columns += [self._names(level)[own].tolist() for level, own in enumerate(codes.T)]
            if model.weights.probabilistic:
                scores = np.hstack(model.taxonomy.probabilities(scores))
            columns += [[f"{figure:.6f}" for figure in own] for own in scores.T.tolist()]
        else:
            columns.append(self._names(self.level)[codes].tolist())
        return _Labelled(csv_text(zip(*columns, strict=True)), len(ids), model.warning_for(texts))

    def _names(self, level: int) -> Labels:
        labels = self.model.taxonomy.tasks[level].labels
        return np.array([*(guarded(str(label)) for label in labels), ""], dtype=object)


def write_labels(labeller: Labeller, posts: Iterable[Post], out: TextIO, n_jobs: int) -> None:
    """Label every post, showing progress and warning once."""
    work = (
        (
            [post.id if post.alias is None else post.alias for post in batch],
            [post.text for post in batch],
        )
        for batch in batches(posts, lambda post: len(post.text))
    )
    n_jobs = os.cpu_count() or 1 if n_jobs == -1 else n_jobs
    out.write(labeller.header())
    warned = False
    with tqdm(desc="labelled", unit=" rows", unit_scale=True, delay=2, mininterval=1) as progress:
        for lines, rows, warning in (
            map(labeller, work) if n_jobs == 1 else _shared(labeller, work, n_jobs)
        ):
            out.write(lines)
            out.flush()
            progress.update(rows)
            if warning and not warned:
                warn(warning)
                warned = True


_worker_labeller: list[Labeller] = []


def _shared(labeller: Labeller, work: Iterable[_Batch], n_jobs: int) -> Iterator[_Labelled]:
    """Unlike joblib, send the model once and read no further ahead than the output is taken."""
    waiting: deque[Future[_Labelled]] = deque()
    with ExitStack() as stack:
        # Sent down a pipe, the model would block for ever on a worker that died while starting.
        path = Path(stack.enter_context(TemporaryDirectory(prefix="offlang-")), "labeller")
        path.write_bytes(pickle.dumps(labeller))
        pool = ProcessPoolExecutor(n_jobs, get_context("spawn"), _start_worker, (path,))
        stack.callback(pool.shutdown, cancel_futures=True)
        for batch in work:
            waiting.append(pool.submit(_label_in_worker, batch))
            if len(waiting) > n_jobs + 1:
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()


def _start_worker(path: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker_labeller.append(pickle.loads(path.read_bytes()))


def _label_in_worker(batch: _Batch) -> _Labelled:
    return _worker_labeller[0](batch)
