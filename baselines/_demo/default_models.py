"""The models that the demo trains when it is given none."""

from dataclasses import replace

from .._base.errors import MissingDataError, counted
from .._base.notes import note
from .._data.datasets.fetch import Store
from .._data.loader import Loader
from .._model import Model
from .._training.experiment import plan
from .._training.final_model import train

_DATASETS = ("olid", "swsr")


def train_default_models(folder: str | None, sample: bool) -> dict[str, Model]:
    """Train `best` on each dataset that is at hand, else on its sample. Nothing is downloaded."""
    models = [_train(name, Store(folder, sample, download=False)) for name in _DATASETS]
    return {model.about["source"]: model for model in models}


def _train(name: str, store: Store) -> Model:
    loader = Loader(store)
    try:
        data = loader.load(name)
    except MissingDataError:
        note(f"{name} is not in the data folder; `offlang run {name}` downloads it")
        return _train(name, replace(store, sample=True))
    origin = data.title if data.is_sample else f"real {data.title} data"
    note(f"Training best on the {origin} ({counted(len(data.train), 'row')})")
    data, (recipe,), _ = plan(loader, data, ["best"], cited=False)
    return train(data, recipe)
