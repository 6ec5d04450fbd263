"""Models that are trained only once the page asks for them, so that the demo starts no later."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread

from .._model import Model
from .progress import Progress


class Twin:
    """A default model's `best-blind`: the same recipe and data, but it ignores groups' names."""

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
