"""Labelling a stream of posts, in order and in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple, TextIO

import numpy as np

from .basics.errors import InputError
from .basics.notes import warn
from .basics.processes import in_processes, process_count, progress_bar
from .basics.spelling import guarded
from .basics.types import Floats, Ints
from .basics.writing import csv_text
from .model.linear import Model, batches
from .model.thresholds import decide
from .tables.cards import Card, is_card
from .tables.label_files import MAPPED
from .tables.options import ReadOptions
from .tables.posts import Post, read_posts
from .text.copies import FINGERPRINT, fingerprint


class _Batch(NamedTuple):
    ids: list[str]
    texts: list[str]


class _Labelled(NamedTuple):
    """One labelled batch: its CSV text, its number of rows, and any language warning."""

    lines: str
    rows: int
    warning: str | None


@dataclass(frozen=True)
class Labeller:
    """Turns texts into the CSV that `offlang predict` writes.

    By default, a row has the cascade's labels and scores. With `level`, it has just that task's
    label.
    """

    model: Model
    level: int | None = None
    threshold: float | None = None
    with_fingerprints: bool = False

    def header(self) -> str:
        """Return the header line, or "" for a single task, as in OffensEval's headerless format."""
        if self.level is not None:
            return ""
        hierarchy = self.model.hierarchy
        kind = "p" if self.model.weights.probabilistic else "score"
        figures = [f"{kind}_{task.name}_{label}" for task in hierarchy for label in task.labels]
        for_score = self._for_score([])
        return csv_text([map(guarded, ["id", *hierarchy.names, *figures, *for_score])])

    def __call__(self, batch: _Batch) -> _Labelled:
        """Label one batch of texts."""
        scores = self.model.score(batch.texts)
        codes = decide(self.model, scores, self.level, self.threshold)
        columns = [[guarded(post_id) for post_id in batch.ids]]
        if self.level is None:
            columns += [self._labels(level, column) for level, column in enumerate(codes.T)]
            columns += self._figures(scores)
            columns += self._for_score(batch.texts).values()
        else:
            columns.append(self._labels(self.level, codes))
        lines = csv_text(zip(*columns, strict=True))
        return _Labelled(lines, len(batch.ids), self.model.warning_for(batch.texts))

    def _for_score(self, texts: list[str]) -> dict[str, list[str]]:
        """Return the extra columns that `offlang score` needs in order to read this output.

        They are the texts' fingerprints, for joining rows that have no ids, and the --map pairs
        that the model was trained with.
        """
        columns = {}
        if self.with_fingerprints:
            columns[FINGERPRINT] = list(map(fingerprint, texts))
        if self.model.mapped:
            columns[MAPPED] = [guarded(self.model.mapped)] * len(texts)
        return columns

    def _labels(self, level: int, codes: Ints) -> list[str]:
        """Turn one level's codes into CSV cells. The code -1, for no label, gives an empty cell."""
        labels = self.model.hierarchy.tasks[level].labels
        cells = [*(guarded(str(label)) for label in labels), ""]
        return [cells[code] for code in codes.tolist()]

    def _figures(self, scores: Floats) -> list[list[str]]:
        """Return a column for each label: its probabilities, or an SVM's scores."""
        if self.model.weights.probabilistic:
            scores = np.hstack(self.model.hierarchy.probabilities(scores))
        return [[f"{figure:.6f}" for figure in column] for column in scores.T.tolist()]


def posts_to_label(path: str, options: ReadOptions) -> Iterator[Post]:
    """Start reading the posts of a file. With --split-column, keep only the test rows.

    If the path is a card, read the card's test file, or its training file if there is no test file.
    """
    file = options.file(path, lines=bool(options.lines))
    if is_card(path):
        card = Card.read(path)
        options = options.over(card.options)
        if options.test is None:
            file = options.file_of_part("train", card.train)
        else:
            file = options.file_of_part("test", options.test)
            options = replace(options, split_column=None)
    posts = read_posts(file, options)
    return posts if options.named_split_column is None else _test_rows(posts, file.name)


def _test_rows(posts: Iterator[Post], name: str) -> Iterator[Post]:
    """Keep only the test rows. If there are none, raise an error now, before any output."""
    test_rows = (post for post in posts if post.split == "test")
    first = next(test_rows, None)
    if first is None:
        raise InputError(
            f"{name} has no test rows; to label every row, name the table itself and give no "
            "--split-column"
        )
    return chain([first], test_rows)


def write_labels(labeller: Labeller, posts: Iterator[Post], out: TextIO, n_jobs: int) -> None:
    """Label every post. Show progress on a terminal, and give only the model's first warning."""
    first = list(islice(posts, 1))
    labeller = replace(labeller, with_fingerprints=any(not post.has_id for post in first))
    results = in_processes(labeller, _in_batches(chain(first, posts)), process_count(n_jobs))
    out.write(labeller.header())
    has_warned = False
    with closing(results), progress_bar("labelled", " rows", delay=2) as progress:
        for lines, rows, warning in results:
            out.write(lines)
            out.flush()
            progress.update(rows)
            if warning and not has_warned:
                warn(warning)
                has_warned = True


def _in_batches(posts: Iterable[Post]) -> Iterator[_Batch]:
    for batch in batches(posts, lambda post: len(post.text)):
        yield _Batch([post.id for post in batch], [post.text for post in batch])
