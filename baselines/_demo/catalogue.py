"""The models on offer, and which of them answer a question."""

import secrets
from collections.abc import Mapping
from typing import Any

from .._model import Model
from .answer import analyse
from .description import describe, short_names
from .examples import examples_for
from .picking import pick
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
        for model in self.models:
            # Otherwise the first keystroke would wait for jieba's dictionary.
            analyse(model, "ready", None)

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
            position = pick(self.models, question.text)
        analysis = analyse(self.models[position], question.text, question.thresholds[position])
        answer = {"model": position, **analysis}

        if question.second == BLIND and self._names[position] in self._twins:
            answer["second"] = self._answer_of_twin(position, question)
        elif isinstance(question.second, int):
            answer["second"] = _second_answer(
                self._short_names[question.second],
                self.models[question.second],
                question.text,
                question.thresholds[question.second],
            )
        return answer

    def _answer_of_twin(self, position: int, question: Question) -> dict[str, Any]:
        """Return the analysis by a model's `best-blind`, or say how far its training is."""
        name = self._names[position]
        twin = self._twins[name]
        model = twin.get()
        if model is None:
            return {"is_training": True, "progress": twin.progress.describe()}
        threshold = question.twin_thresholds[position]
        return _second_answer(f"{name}, best-blind", model, question.text, threshold)


def _second_answer(name: str, model: Model, text: str, threshold: float | None) -> dict[str, Any]:
    """Return a model's analysis together with its description."""
    return {"about": describe(name, model), **analyse(model, text, threshold)}
