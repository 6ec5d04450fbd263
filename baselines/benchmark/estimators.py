"""A user's scikit-learn estimator, fitted per task as the recipes are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from ..basics.errors import InputError
from ..basics.notes import warn
from ..basics.types import Floats, Ints
from ..hierarchy import NONE, Hierarchy, Task
from ..training import fitting_alone


@dataclass(frozen=True, eq=False)
class Estimator:
    """Anything with `fit` and `predict` that takes a list of texts. Only its clones are fitted."""

    name: str
    estimator: Any

    def __post_init__(self) -> None:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise InputError(f"{self.name} is neither a recipe's name nor has it fit and predict")

    def warn_if_seed_is_fixed(self) -> None:
        """Warn if the estimator has a fixed `random_state`, since all seeds may score the same."""
        fixed = [name for name, seed in _random_states(self.estimator).items() if seed is not None]
        if fixed:
            warn(
                f"{self.name} has a fixed {fixed[0]}, which the seeds do not override, so its sd "
                "leaves out that source of chance and may be .000. Set it to None, and each run "
                "will use its own seed"
            )

    def rank(
        self, hierarchy: Hierarchy, texts: Sequence[str], codes: Ints, unseen: list[str], seed: int
    ) -> Floats:
        """Fit a clone for each task, on the rows where that task applies.

        Return an array with a row for each `unseen` text and a column for each label of every task.
        A more likely label has a higher number.
        """
        ranks_by_task = []
        for task, task_codes in zip(hierarchy, codes.T, strict=True):
            rows = np.flatnonzero(task_codes != NONE).tolist()
            task_texts = [texts[row] for row in rows]
            ranks_by_task.append(self._rank_task(task, task_texts, task_codes[rows], unseen, seed))
        return np.hstack(ranks_by_task)

    def _rank_task(
        self, task: Task, texts: list[str], codes: Ints, unseen: list[str], seed: int
    ) -> Floats:
        """Rank one task's labels: the predicted one first, then by score, then by frequency.

        A cascade falls back on the lower ranks if the parent label does not allow the predicted
        label.
        """
        rows_per_label = np.bincount(codes, minlength=len(task.labels))
        # Each share is under 1, so it only breaks ties between the whole ranks added below.
        ranks = np.tile(rows_per_label / (len(codes) + 1), (len(unseen), 1))
        n_seen_labels = np.count_nonzero(rows_per_label)
        if n_seen_labels < 2:
            return ranks

        model = self._seeded_clone(seed)
        with fitting_alone():
            model.fit(texts, task.decode(codes))
        predicted = _encode(task, model.predict(unseen))
        scores = _scores_by_class(model, unseen) if n_seen_labels > 2 else None
        if scores is not None:
            ranks[:, _encode(task, model.classes_)] += rankdata(scores, axis=1)
        ranks[np.arange(len(unseen)), predicted] = len(task.labels) + 1
        return ranks

    def _seeded_clone(self, seed: int) -> Any:
        """Return an unfitted copy, with the seed wherever a `random_state` is left at None."""
        model = clone(self.estimator, safe=False)
        unset = [name for name, value in _random_states(model).items() if value is None]
        if unset:
            model.set_params(**dict.fromkeys(unset, seed))
        return model


def _random_states(model: Any) -> dict[str, Any]:
    """Return every `random_state` among the parameters, those of a pipeline's steps included."""
    parameters = model.get_params() if hasattr(model, "get_params") else {}
    return {name: value for name, value in parameters.items() if name.endswith("random_state")}


def _encode(task: Task, labels: Iterable[Any]) -> Ints:
    """Return each label's position among the task's labels."""
    return Hierarchy(Task(task.name, task.labels)).encode([list(labels)])[:, 0]


def _scores_by_class(model: Any, texts: list[str]) -> Floats | None:
    """Return a fitted model's scores, with a row for each text and a column for each class.

    Return None if the model gives no scores, or gives them in another shape.
    """
    if not hasattr(model, "classes_"):
        return None
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(texts)
    elif hasattr(model, "decision_function"):
        classifier = _last_step(model)
        if getattr(classifier, "decision_function_shape", None) == "ovo":
            # SVC would score each pair of classes. This changes only how it reports its scores.
            classifier.decision_function_shape = "ovr"
        scores = model.decision_function(texts)
    else:
        return None
    has_column_per_class = np.shape(scores) == (len(texts), len(model.classes_))
    return np.asarray(scores) if has_column_per_class else None


def _last_step(model: Any) -> Any:
    """Return the classifier inside fitted pipelines and parameter searches."""
    if hasattr(model, "steps"):
        return _last_step(model.steps[-1][1])
    if hasattr(model, "best_estimator_"):
        return _last_step(model.best_estimator_)
    return model
