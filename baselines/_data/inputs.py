"""The files that a command reads. No output may replace one of them."""

import os
from collections.abc import Iterator
from typing import Any

from .cards import Card, is_card
from .datasets import DATASETS
from .datasets.fetch import RemoteFile
from .datasets.lexicons import STANDARD_FILES
from .loader import Loader, dataset_name


def input_paths(loader: Loader, *sources: Any) -> list[str]:
    """Return every file behind some sources, the reading options and the standard lexicons.

    A source is a dataset's name, a DataFrame, or the path of a table, a card, a model or
    predictions. All of a card's files count, even those that this command has no use for.
    """
    paths = loader.reading.paths()
    standard = [*STANDARD_FILES.values()]
    for source in sources:
        name = dataset_name(source)
        if name is not None:
            standard += _files_of_dataset(name)
        elif isinstance(source, str | os.PathLike):
            path = os.fspath(source)
            paths += [path, *_files_of_card(path)]
    return paths + [str(loader.store.path_of(file)) for file in standard]


def _files_of_dataset(name: str) -> Iterator[RemoteFile]:
    """Yield the files of all the splits of a known dataset."""
    yield from DATASETS[name].files
    for files in DATASETS[name].parts.values():
        yield from files


def _files_of_card(path: str) -> list[str]:
    """Return the files that a card names, or none if the path is not a card's."""
    if not (is_card(path) and os.path.isfile(path)):
        return []
    card = Card.read(path)
    return [card.train, *card.reading.paths()]
