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
from .progress import Progress
from .twins import Twin

DEFAULT_DATASETS = ("olid", "swsr")


def train_default_models(
    folder: str | None, sample: bool, progress: Progress | None = None
) -> tuple[dict[str, Model], dict[str, Twin]]:
    """Train `best` on each dataset that is at hand, else on its sample. Nothing is downloaded."""
    progress = progress or Progress(len(DEFAULT_DATASETS))
    models, twins = {}, {}
    for name in DEFAULT_DATASETS:
        loader, data = _load(name, Store(folder, sample, download=False))
        models[data.title] = _train(loader, data, "best", progress)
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


def _train(loader: Loader, data: Data, recipe_name: str, progress: Progress) -> Model:
    """Train one recipe on all the training rows, saying how far it is."""
    origin = data.title if data.is_sample else f"real {data.title} data"
    rows = counted(len(data.train), "row")
    with progress.training(f"Training {recipe_name} on the {origin} ({rows})"):
        experiment = plan(loader, data, [recipe_name], cited=False)
        return train(experiment.data, experiment.recipes[0])
