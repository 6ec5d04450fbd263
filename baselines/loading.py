"""Datasets, lexicons and folds as Python objects."""

import os
from typing import Any

import pandas as pd

from .basics.advice import offering
from .basics.errors import InputError, as_seed, listed
from .datasets.fetch import DataFolder
from .datasets.loader import Loader, warn_of_unused
from .datasets.resources import standard_lexicon
from .hierarchy import NONE
from .labels.numbers import with_whole_numbers
from .tables.dataset import Dataset, without_leaks
from .tables.doubtful_labels import refuse_doubtful_labels
from .tables.options import ANSWER_OPTIONS, OPTIONS, WORD_LIST_OPTIONS, ReadOptions

# A table with fewer rows is probably just a preview, so labels that occur once are not refused.
_FEWEST_ROWS_TO_LEARN = 20


@offering([*OPTIONS, "sample", "data"])
def load_dataset(
    name: str | os.PathLike[str] | pd.DataFrame,
    part: str = "train",
    *,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return one part of a dataset, with the columns id, text and one for each task.

    Parameters
    ----------
    name : "olid", "swsr", "edos", "cold", the path of a card or table, or a DataFrame
    part : "train", "test" or "dev"
        Training rows that copy a development or test row are left out, unless `keep_copies=True`.
    sample : bool
        Read the bundled, model-written sample instead.
    data : path or None
        The data folder. Missing files are downloaded into it.
    **options
        The options of docs/files.md, such as `text="post"` or `map={"0": "NOT"}`.

    Examples
    --------
    A label is None where its level does not apply.

    >>> list(load_dataset("olid", "test", sample=True).columns)
    ['id', 'text', 'a', 'b', 'c']
    """
    loader = Loader(DataFolder(data, sample), ReadOptions.of(**options))
    loaded = loader.read(name, [part])
    _warn_of_unused(loader.options, loaded)
    if len(loaded.train) >= _FEWEST_ROWS_TO_LEARN:
        refuse_doubtful_labels(loaded.doubtful_labels)
    if part == "train":
        loaded = without_leaks(loaded)
    rows = {"train": loaded.train, **loaded.held_out}.get(part)
    if rows is None:
        if loaded.is_users:
            parts = "'train', and 'dev' or 'test' where split_column=, dev= or test= gives one"
        elif len(loaded.sizes) > 1:
            parts = listed(repr(name) for name in ("train", "test", "dev") if name in loaded.sizes)
        else:
            parts = "only 'train'"
        raise InputError(f"{loaded.name} has no part {part!r}; it has {parts}")
    table = pd.DataFrame({"id": rows.ids, "text": rows.texts})
    for task, codes in zip(with_whole_numbers(loaded.hierarchy), rows.codes.T, strict=True):
        # scikit-learn takes numbers as classes only in a column of integers, which has no None.
        is_integers = isinstance(task.labels[0], int) and (codes != NONE).all()
        labels = pd.Series(task.decode(codes), dtype=int if is_integers else object)
        table.insert(table.shape[1], task.name, labels, allow_duplicates=True)
    return table


def load_lexicon(
    language: str, *, sample: bool = False, data: str | os.PathLike[str] | None = None
) -> dict[str, dict[str, float]]:
    """Return the standard lexicon of "en" or "zh": each list's terms and their strengths.

    `sample` and `data` are as for `load_dataset`.

    >>> list(load_lexicon("zh", sample=True))
    ['SexHateLex']
    """
    word_lists = standard_lexicon(language, DataFolder(data, sample))
    if not word_lists:
        raise InputError(f"there is no standard lexicon for {language!r}, only for 'en' and 'zh'")
    return {name: dict(terms) for name, terms in word_lists.items()}


@offering([*OPTIONS, "sample", "data", "split", "seed"])
def load_folds(
    source: str | os.PathLike[str] | pd.DataFrame,
    split: str | None = None,
    seed: int = 0,
    *,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Return the columns id and fold: the folds in which `run_benchmark` cross-validates.

    `split` is "cv" or "grouped-cv". The default is "grouped-cv" if `group` is given, and else "cv".
    The other arguments are as for `load_dataset`.

    >>> sorted(load_folds("swsr", sample=True)["fold"].unique().tolist())
    [0, 1, 2, 3, 4]
    """
    from .benchmark.splits import fold_numbers

    loader = Loader(DataFolder(data, sample), ReadOptions.of(**options))
    loaded = loader.load_for_folds(source, split)
    _warn_of_unused(loader.options, loaded)
    return pd.DataFrame({"id": loaded.train.ids, "fold": fold_numbers(loaded, as_seed(seed))})


def _warn_of_unused(options: ReadOptions, data: Dataset) -> None:
    options.warn_if_given([*WORD_LIST_OPTIONS, *ANSWER_OPTIONS], "this only reads a table")
    warn_of_unused(options, [data])
