"""The known datasets, in the order of the tables."""

import os

import pandas as pd

from ..._base.errors import InputError
from .cold import COLD
from .declaration import Dataset
from .edos import EDOS
from .fetch import Store
from .lexicons import standard_lexicon
from .olid import OLID
from .swsr import SWSR

DATASETS = {dataset.name: dataset for dataset in (OLID, SWSR, EDOS, COLD)}


def get_dataset(name: str) -> Dataset:
    """Look a dataset up by name, in any letter case."""
    if name.lower() not in DATASETS:
        raise InputError(f"there is no dataset {name!r}; choose from {', '.join(DATASETS)}")
    return DATASETS[name.lower()]


def load_dataset(
    name: str,
    part: str = "train",
    *,
    sample: bool = False,
    data: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Return one part of a dataset, with the columns id, text and one for each task.

    Parameters
    ----------
    name : "olid", "swsr", "edos" or "cold"
    part : "train" or "test"
    sample : bool
        Read the bundled, model-written sample instead.
    data : path or None
        The data folder. Missing files are downloaded into it.

    Examples
    --------
    A label is None where its level does not apply.

    >>> list(load_dataset("olid", "test", sample=True).columns)
    ['id', 'text', 'a', 'b', 'c']
    """
    loaded = get_dataset(name).load(Store(data, sample))
    rows = {"train": loaded.train, "test": loaded.test}.get(part)
    if rows is None:
        parts = "only 'train'" if loaded.test is None else "'train' and 'test'"
        raise InputError(f"{loaded.name} has no part {part!r}; it has {parts}")
    labels = pd.DataFrame(
        loaded.taxonomy.decode(rows.codes), columns=loaded.taxonomy.names, dtype=object
    )
    return pd.concat([pd.DataFrame({"id": rows.ids, "text": rows.texts}), labels], axis=1)


def load_lexicon(
    language: str, *, sample: bool = False, data: str | os.PathLike[str] | None = None
) -> dict[str, dict[str, float]]:
    """Return the standard lexicon of "en" or "zh": each list's terms and their strengths.

    `sample` and `data` are as for `load_dataset`.

    >>> list(load_lexicon("zh", sample=True))
    ['SexHateLex']
    """
    lists = standard_lexicon(language, Store(data, sample))
    if not lists:
        raise InputError(f"there is no standard lexicon for {language!r}, only for 'en' and 'zh'")
    return {name: dict(terms) for name, terms in lists.items()}
