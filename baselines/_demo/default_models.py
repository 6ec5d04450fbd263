"""The models that the demo trains when it is given none."""

from dataclasses import replace
from functools import partial

from .._base.errors import MissingDataError, counted
from .._base.notes import note
from .._data import Data
from .._data.datasets.fetch import Store
from .._data.loader import Loader
from .._model import Model
from .._training.experiment import plan
from .._training.final_model import train
from .twins import Twin

_DATASETS = ("olid", "swsr")


def train_default_models(
    folder: str | None, sample: bool
) -> tuple[dict[str, Model], dict[str, Twin]]:
    """Train `best` on each dataset that is at hand, else on its sample. Nothing is downloaded."""
    models, twins = {}, {}
    for name in _DATASETS:
        loader, data = _load(name, Store(folder, sample, download=False))
        models[data.title] = _train(loader, data, "best")
        twins[data.title] = Twin(partial(_train, loader, data, "best-blind"))
    return models, twins


def _load(name: str, store: Store) -> tuple[Loader, Data]:
    """Load a dataset from the data folder, or its sample if it is not there."""
    loader = Loader(store)
    try:
        return loader, loader.load(name)
    except MissingDataError:
        note(f"{name} is not in the data folder; `offlang run {name}` downloads it")
        return _load(name, replace(store, sample=True))


def _train(loader: Loader, data: Data, recipe_name: str) -> Model:
    """Train one recipe on all the training rows, and say so in the terminal."""
    origin = data.title if data.is_sample else f"real {data.title} data"
    note(f"Training {recipe_name} on the {origin} ({counted(len(data.train), 'row')})")
    experiment = plan(loader, data, [recipe_name], cited=False)
    return train(experiment.data, experiment.recipes[0])
