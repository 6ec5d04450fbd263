"""Models that are trained only once the page asks for them, so that the demo starts no later."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread

from .._model import Model


class Twin:
    """A default model's `best-blind`."""

    def __init__(self, train: Callable[[], Model]) -> None:
        self._train, self._started = train, Lock()
        self._model: Future[Model] = Future()

    def get(self) -> Model | None:
        """Return the model, or None while it trains."""
        if self._started.acquire(blocking=False):
            # A daemon, so that Ctrl+C need not wait for it.
            Thread(target=self._work, daemon=True).start()
        return self._model.result() if self._model.done() else None

    def _work(self) -> None:
        try:
            self._model.set_result(self._train())
        except Exception as error:
            self._model.set_exception(error)
