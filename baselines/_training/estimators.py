"""A user's scikit-learn estimator, fitted per task as the recipes are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from .._base.arrays import Floats, Ints
from .._base.errors import InputError
from .._taxonomy import NONE, Task, Taxonomy
from .fitting import fitting_alone


@dataclass(frozen=True, eq=False)
class Estimator:
    """Anything with `fit` and `predict` that takes a list of texts. It is cloned, never fitted."""

    name: str
    estimator: Any

    def __post_init__(self) -> None:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise InputError(f"{self.name} is neither a recipe's name nor has it fit and predict")

    def rank(
        self, taxonomy: Taxonomy, texts: Sequence[str], codes: Ints, unseen: list[str], seed: int
    ) -> Floats:
        """Return unseen texts by labels, highest for the label that the estimator prefers."""
        levels = []
        for task, own in zip(taxonomy, codes.T, strict=True):
            rows = np.flatnonzero(own != NONE).tolist()
            levels.append(self._rank(task, [texts[row] for row in rows], own[rows], unseen, seed))
        return np.hstack(levels)

    def _rank(
        self, task: Task, texts: list[str], codes: Ints, unseen: list[str], seed: int
    ) -> Floats:
        sizes = np.bincount(codes, minlength=len(task.labels))
        ranks = np.tile(sizes / (len(codes) + 1), (len(unseen), 1))
        if np.count_nonzero(sizes) < 2:
            return ranks
        model = clone(self.estimator, safe=False)
        settings = model.get_params() if hasattr(model, "get_params") else {}
        if unset := [
            own for own in settings if own.endswith("random_state") and settings[own] is None
        ]:
            model.set_params(**dict.fromkeys(unset, seed))
        with fitting_alone():
            model.fit(texts, task.decode(codes))
        alone = Taxonomy(Task(task.name, task.labels))
        # Its scores say what it prefers where the level above rules its own answer out.
        scoring = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
        if scoring and np.count_nonzero(sizes) > 2 and hasattr(model, "classes_"):
            ranks[:, alone.encode([model.classes_])[:, 0]] += rankdata(scoring(unseen), axis=1)
        chosen = alone.encode([list(model.predict(unseen))])[:, 0]
        ranks[np.arange(len(unseen)), chosen] = len(task.labels) + 1
        return ranks
