"""Training the demo's default models, and reporting the progress."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Lock, Thread
from typing import Any

from ..basics.errors import MissingDataError, counted
from ..basics.notes import note
from ..basics.processes import PROGRESS_DISPLAY, progress_bar
from ..benchmark.planning import plan_experiment
from ..datasets.fetch import DataFolder
from ..datasets.loader import Loader
from ..model.linear import Model
from ..tables.dataset import Dataset

DEFAULT_DATASETS = ("olid", "swsr")


class Progress:
    """The progress of training. The training thread writes it, and the web server reads it."""

    def __init__(self, n_models: int = 1) -> None:
        self._n_models = n_models
        self._models_done = 0
        self._share_of_model = 0.0
        self._step = "Reading the data"

    def describe(self) -> dict[str, Any]:
        """Return the current step as a phrase, and the share of the whole work that is done."""
        share = (self._models_done + self._share_of_model) / self._n_models
        return {"step": self._step, "share": share}

    @contextmanager
    def training(self, announcement: str) -> Iterator[None]:
        """Announce the training of the next model, and follow its fits until the block ends."""
        if self._n_models > 1:
            announcement += f", model {self._models_done + 1} of {self._n_models}"
        note(announcement)
        self._step = announcement
        earlier_display = PROGRESS_DISPLAY.set(self._follow)
        try:
            yield
        finally:
            PROGRESS_DISPLAY.reset(earlier_display)
        self._models_done, self._share_of_model = self._models_done + 1, 0.0

    def _follow(self, fits: Iterator[Any], total: int) -> Iterator[Any]:
        """Yield each fit unchanged, and update the page's progress and the terminal's bar."""
        with progress_bar("fitting", "fit", total) as bar:
            for done, fit in enumerate(fits, start=1):
                self._share_of_model = done / total
                bar.update()
                yield fit


class Twin:
    """The `best-blind` version of a default model, which is trained when it is first asked for.

    It uses the same data as `best`, but ignores the names of identity groups.
    """

    def __init__(self, train: Callable[[Progress], Model]) -> None:
        self.progress = Progress()
        self._train = train
        # Taken by the first request and never released, so that only one starts the training.
        self._started = Lock()
        self._model: Future[Model] = Future()

    def get(self) -> Model | None:
        """Return the model, or None while it trains. The first call starts the training."""
        is_first_call = self._started.acquire(blocking=False)
        if is_first_call:
            # A daemon, so that Ctrl+C need not wait for it.
            Thread(target=self._train_and_keep, daemon=True).start()
        if not self._model.done():
            return None
        return self._model.result()

    def _train_and_keep(self) -> None:
        """Train the model, and keep it, or the error that stopped it, for `get`."""
        try:
            self._model.set_result(self._train(self.progress))
        except Exception as error:
            self._model.set_exception(error)


def train_default_models(
    folder: str | None, sample: bool, progress: Progress
) -> tuple[dict[str, Model], dict[str, Twin]]:
    """Train `best` on each dataset that is at hand, else on its sample. Nothing is downloaded.

    Return the models, and their `best-blind` twins, which are trained only when they are needed.
    """
    models, twins = {}, {}
    for name in DEFAULT_DATASETS:
        loader, data = _load(name, DataFolder(folder, sample, download=False))
        models[data.title] = _train(loader, data, "best", progress)
        twins[data.title] = Twin(partial(_train, loader, data, "best-blind"))
    return models, twins


def _load(name: str, store: DataFolder) -> tuple[Loader, Dataset]:
    """Load a dataset from the data folder, or its sample if it is not there."""
    loader = Loader(store)
    try:
        return loader, loader.read(name)
    except MissingDataError:
        note(f"{name} is not in the data folder; `offlang run {name}` downloads it")
        return _load(name, replace(store, sample=True))


def _train(loader: Loader, data: Dataset, recipe_name: str, progress: Progress) -> Model:
    """Train one recipe on all the training rows, saying how far it is."""
    origin = data.title if data.is_sample else f"real {data.title} data"
    rows = counted(len(data.train), "row")
    with progress.training(f"Training {recipe_name} on the {origin} ({rows})"):
        return plan_experiment(loader.folder, data, [recipe_name], cited=False).train_model()
