"""The models on offer, and which of them answer a question."""

import secrets
from collections.abc import Mapping
from typing import Any

from .._model import Model
from .answer import analyse, pick_model
from .description import describe, short_names
from .examples import examples_for
from .question import BLIND, Question
from .twins import Twin


class Catalogue:
    """The models that one start of the demo serves. The page refers to them by position.

    `served` is a random mark of this start. The page sends it back with each question, so a page
    that still lists the models of an earlier start is noticed.
    """

    def __init__(self, named: Mapping[str, Model], twins: Mapping[str, Twin]) -> None:
        self.served = secrets.token_hex(8)
        self.models = list(named.values())
        self._names = list(named)
        self._short_names = short_names(self._names)
        self._twins = twins

    def describe(self) -> dict[str, Any]:
        """Return what the page needs before any text is typed: the models and the examples."""
        descriptions = [
            describe(name, model) | {"short_name": short_name}
            for name, short_name, model in zip(
                self._names, self._short_names, self.models, strict=True
            )
        ]
        languages = {model.language for model in self.models}
        datasets = [model.about.get("dataset", "") for model in self.models]
        return {
            "served": self.served,
            "models": descriptions,
            "has_twins": bool(self._twins),
            "examples": examples_for(languages, datasets),
        }

    def answer(self, question: Question) -> dict[str, Any]:
        """Return one model's analysis of the text, with another's under "second" if asked for."""
        position = question.model
        if position is None:
            position = pick_model(self.models, question.text)
        analysis = analyse(self.models[position], question.text, question.thresholds[position])
        answer = {"model": position, **analysis}

        name = self._names[position]
        if question.second == BLIND and name in self._twins:
            answer["second"] = self._answer_of_twin(name, question.text)
        elif isinstance(question.second, int):
            answer["second"] = _second_answer(
                self._short_names[question.second],
                self.models[question.second],
                question.text,
                question.thresholds[question.second],
            )
        return answer

    def _answer_of_twin(self, name: str, text: str) -> dict[str, Any]:
        """Return the analysis by a model's `best-blind`, or say that it is still being trained."""
        twin = self._twins[name].get()
        if twin is None:
            return {"is_training": True}
        return _second_answer(f"{name}, best-blind", twin, text, None)


def _second_answer(name: str, model: Model, text: str, threshold: float | None) -> dict[str, Any]:
    """Return a model's analysis together with its description, less the held-out scores."""
    about = describe(name, model) | {"thresholds": None}
    return {"about": about, **analyse(model, text, threshold)}
