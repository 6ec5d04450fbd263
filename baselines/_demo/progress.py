"""How far a training is, for the terminal and for the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._base.notes import note
from .._base.progress import progress_bar
from .._learners.workers import PROGRESS_DISPLAY


class Progress:
    """One thread reports here what it is doing, and those that answer the page read it."""

    def __init__(self, n_models: int = 1) -> None:
        self._n_models = n_models
        self._models_done = 0
        self._share_of_model = 0.0
        self._step = "Reading the data"

    def describe(self) -> dict[str, Any]:
        """Return the step in hand as a phrase, and the share of the whole work that is done."""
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
        """Pass the fits on, counting them for the page and in a bar in the terminal."""
        with progress_bar("fitting", "fit", total) as bar:
            for done, fit in enumerate(fits, start=1):
                self._share_of_model = done / total
                bar.update()
                yield fit
