"""Choosing the model for a text: the one that knows most of its words."""

from collections.abc import Sequence

from .._model import Model
from .._text.languages import UNKNOWN


def pick(models: Sequence[Model], text: str) -> int:
    """Return the position of the model that should read a text.

    Of several models in one language the first is taken, so that the page does not jump between
    them from word to word.
    """
    best = max(models, key=lambda model: model.familiarity.known_share(text))
    if best.language == UNKNOWN.code:
        return models.index(best)
    return [model.language for model in models].index(best.language)
