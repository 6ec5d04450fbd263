"""The models that the demo serves: their descriptions, and choosing one for a text."""

import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..basics.errors import counted
from ..datasets.known import DATASETS
from ..model.linear import Model
from ..tables.dataset import SAMPLE_NOTICE
from ..text.contacts import prose
from ..text.languages import UNKNOWN
from .answer import analyse
from .examples import examples_for
from .training import Twin

BLIND = "blind"
# The demo switches to another model only if that model knows this many more of the text's words.
# So a single word, such as a name, is never enough.
_CLEAR_LEAD = 1.5
# What stands between spaces and has a letter, unless it is a hashtag.
_WORD = re.compile(r"(?<!\S)(?!#)\S*[^\W\d_]")


class Question(NamedTuple):
    """One request from the page. It refers to each model by its position in the catalogue.

    - `model` is the model that the user chose from the menu, or None.
    - `present` is the model on the screen. It answers unless the text is in another's language.
    - `second` is a model to show beside the first, or BLIND for the first one's `best-blind`.
    - `thresholds` has one for each model, and `twin_thresholds` one for each model's `best-blind`.
      None stands for a model's own decision.
    """

    text: str
    model: int | None
    present: int | None
    second: int | str | None
    thresholds: list[float | None]
    twin_thresholds: list[float | None]


class Catalogue:
    """The models that the demo serves. The page refers to them by position.

    `served` is a random token that changes whenever the server starts. The page sends it with each
    request, so the server notices a page that was loaded before a restart.
    """

    def __init__(self, named: Mapping[str, Model], twins: Mapping[str, Twin]) -> None:
        self.served = secrets.token_hex(8)
        self.models = list(named.values())
        self._names = list(named)
        self._short_names = _short_names(self._names)
        self._twins = twins
        for model in self.models:
            # Otherwise the first keystroke would wait for jieba's dictionary.
            analyse(model, "ready", None)

    def describe(self) -> dict[str, Any]:
        """Return what the page needs before any text is typed: the models and the examples."""
        descriptions = [
            _describe(name, model) | {"short_name": short_name}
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
        position = self._pick(question) if question.model is None else question.model
        analysis = analyse(self.models[position], question.text, question.thresholds[position])
        answer = {"model": position, **analysis}

        second = question.second
        if second == BLIND and self._names[position] in self._twins:
            answer["second"] = self._answer_of_twin(position, question)
        elif isinstance(second, int) and second != position:
            name, model = self._short_names[second], self.models[second]
            analysis = analyse(model, question.text, question.thresholds[second])
            answer["second"] = {"about": _describe(name, model), **analysis}
        return answer

    def _pick(self, question: Question) -> int:
        """Choose the model for a text. Keep the one on screen, unless the language has changed.

        If it has, return the position of the first model in the text's language.
        """
        position = _most_familiar(self.models, question.text, question.present)
        languages = [model.language for model in self.models]
        if languages[position] == UNKNOWN.code:
            return position
        if question.present is not None and languages[question.present] == languages[position]:
            return question.present
        return languages.index(languages[position])

    def _answer_of_twin(self, position: int, question: Question) -> dict[str, Any]:
        """Return the analysis by a model's `best-blind`, or say how far its training is."""
        name = self._names[position]
        twin = self._twins[name]
        model = twin.get()
        if model is None:
            return {"is_training": True, "progress": twin.progress.describe()}
        analysis = analyse(model, question.text, question.twin_thresholds[position])
        return {"about": _describe(f"{name}, best-blind", model), **analysis}


def _most_familiar(models: Sequence[Model], text: str, present: int | None) -> int:
    """Return the position of the model that knows the largest share of a text's words.

    The `present` model is kept, unless the text is in a script that it does not know, or another
    model knows clearly more words.
    """
    shares = [model.language_check.known_share(text) for model in models]
    best = shares.index(max(shares))
    if present is None or shares[present] < 0 <= shares[best]:
        return best
    lead = (shares[best] - shares[present]) * len(_WORD.findall(prose(text)))
    return best if lead >= _CLEAR_LEAD else present


def _describe(name: str, model: Model) -> dict[str, Any]:
    """Return a model's origin, levels, labels and held-out scores, as plain JSON.

    Labels become strings, and an analysis refers to them by position.
    """
    held_out = model.about.get("thresholds")
    return {
        "name": name,
        "dataset": model.about.get("dataset"),
        "language": model.language,
        "origin": _origin(model.about),
        "sample": bool(model.about.get("sample")),
        "probabilistic": model.weights.probabilistic,
        "harmless": model.harmless,
        "reads_words": any(block.vocabulary.unit == "word" for block in model.blocks),
        "has_lexicon": any(block.is_lexicon and block.width > 0 for block in model.blocks),
        "tasks": _tasks(model),
        "thresholds": {**held_out, "harmless": str(held_out["harmless"])} if held_out else None,
    }


def _short_names(names: Sequence[str]) -> list[str]:
    """Shorten the names that are paths, keeping only as many folders as tell them apart."""
    paths = [Path(name).parts if Path(name).exists() else (name,) for name in names]
    deepest = max(len(parts) for parts in paths)
    for depth in range(1, deepest + 1):
        shortened = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(shortened)) == len(names):
            return shortened
    return list(names)


def _tasks(model: Model) -> list[dict[str, Any]]:
    """Describe each level: its name, its question, its labels and the position of its parent."""
    # Model files of release 0.1.0 hold no meanings, but name the dataset that declares them.
    dataset = DATASETS.get(model.about.get("dataset", ""))
    declared_tasks = {task.name: task for task in dataset.hierarchy} if dataset else {}

    tasks = []
    for task, parent in zip(model.hierarchy, model.hierarchy.parents, strict=True):
        declared = task if task.question else declared_tasks.get(task.name, task)
        labels = [
            {"name": str(label), "meaning": declared.meanings.get(label, "")}
            for label in task.labels
        ]
        tasks.append(
            {"name": task.name, "meaning": declared.question, "labels": labels, "parent": parent}
        )
    return tasks


def _origin(about: dict[str, Any]) -> str:
    """Say in a sentence which recipe made a model, and from what."""
    if "recipe" not in about or "rows" not in about:
        return "The model file does not say what it was trained on."
    source = about.get("source", "its owner's data")
    if about.get("sample"):
        source = f"the {SAMPLE_NOTICE}"
    elif about.get("dataset"):
        source = f"the real {source} data"
    return f"Recipe {about['recipe']}, trained on {counted(about['rows'], 'row')} of {source}."
