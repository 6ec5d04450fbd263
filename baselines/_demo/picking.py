"""Choosing the model for a text: the first one in the language that knows its words best."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from .._model import Model
from .._text.languages import CHINESE, UNKNOWN, detect_language

# These are in Latin letters whatever the language of the post.
_LINK_OR_MENTION = re.compile(r"(?:https?://|www\.)[!-~]*|@[\w.-]*\w|\bURL\b", re.ASCII)
# Added to the share of texts that hold a word, so that one unknown word does not rule a model out.
_UNKNOWN_WORD_SHARE = 0.0001


def prose(text: str) -> str:
    """Return the text without its links and mentions."""
    return _LINK_OR_MENTION.sub(" ", text)


class Picker:
    """Picks one of some models for each text."""

    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models
        self._frequencies = [_WordFrequencies(model) for model in models]

    def pick(self, text: str) -> int:
        """Return the position of the model that should read a text.

        Of several models in one language the first is taken, so that the page does not jump
        between them from word to word.
        """
        text = prose(text)
        candidates = self._suited_to_script(text)
        best = max(candidates, key=lambda position: self._frequencies[position].familiarity(text))

        language = self._models[best].language
        if language == UNKNOWN.code:
            return best
        return min(
            position for position in candidates if self._models[position].language == language
        )

    def _suited_to_script(self, text: str) -> list[int]:
        """Return the positions of the models that can read a text's script, or else of all."""
        everyone = list(range(len(self._models)))
        # A model warns of a text in a script for which it has almost no features.
        readers = [
            position for position in everyone if self._models[position].warning_for([text]) is None
        ]
        readers = readers or everyone
        # Chinese is always recognised, so it goes to a Chinese model, and nothing else does.
        is_chinese = detect_language([text]) == CHINESE
        matching = [
            position
            for position in readers
            if (self._models[position].language == CHINESE.code) == is_chinese
        ]
        return matching or readers


class _WordFrequencies:
    """The share of a model's training texts that hold each word, worked back from its IDF."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._of_words = _shares_of_texts(model, "word")
        self._of_pieces = {} if self._of_words else _shares_of_texts(model, "char")
        self._longest_piece = max(map(len, self._of_pieces), default=1)

    def familiarity(self, text: str) -> float:
        """Return a number that is higher, the more common a text's words were in training."""
        tokens = self._model.read([text]).words.sequence(0)
        words = [token for token in tokens if token[0].isalpha()]
        frequencies = [self._frequency(word) for word in words] or [0.0]
        # A mean and not a sum, since models may cut one text into different numbers of words.
        return fmean(math.log(_UNKNOWN_WORD_SHARE + frequency) for frequency in frequencies)

    def _frequency(self, word: str) -> float:
        """Look a word up. For a model of characters, it is as common as its rarest piece."""
        if self._of_words:
            return self._of_words.get(word, 0.0)
        padded = f" {word} "
        length = min(self._longest_piece, len(padded))
        pieces = [padded[start : start + length] for start in range(len(padded) - length + 1)]
        return min(self._of_pieces.get(piece, 0.0) for piece in pieces)


def _shares_of_texts(model: Model, unit: str) -> dict[str, float]:
    """Return a model's word or character n-grams, each with the share of texts that held it."""
    for block in model.blocks:
        # A block of "totals" sums its counts, and so has no IDF to tell the shares by.
        if block.vocabulary.unit == unit and block.weighting != "totals" and not block.is_lexicon:
            # The IDF is 1 - log(share).
            shares = np.exp(1 - block.table)
            return dict(zip(block.vocabulary.names(), shares.tolist(), strict=True))
    return {}
