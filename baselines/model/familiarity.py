"""How much of a text a model knows. With few of its words known, it is in another language."""

import re
import unicodedata
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ..features.weighting import Block
from ..text.contacts import prose
from ..text.reader import Reader
from ..text.scripts import ALL_MARKS, UNSPACED, is_in_other_script, main_scripts

_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[{ALL_MARKS}])"
_WORD = re.compile(rf"(?<!#)(?<![^\W{UNSPACED}]){_LETTER}+(?:'{_LETTER}+)?(?![^\W{UNSPACED}])")

_SAMPLED_TEXTS = 40
_SAMPLED_CHARS = 200
# Of the letters in a vocabulary. In a mix of languages, the smaller one has few of them.
_MAIN_SCRIPT_SHARE, _SHARE_IN_A_MIX = 0.15, 0.005
_FOREIGN_TEXT_SHARE = 0.2
# A text is foreign if the model knows under this part of what it would know of its own language.
_PART_OF_USUAL = 0.65
_FEWEST_UNKNOWN = 3
# A model of so few texts, or of a script without spaces, knows few words even of its own language.
_LEAST_USUAL_SHARE = 0.8
# By Zipf's law, about so many more words occur in one text than in two.
_ONCE_PER_TWICE = 3.5


class Familiarity:
    """What one model knows: its scripts, and its words or else its longest character n-grams."""

    def __init__(self, blocks: Sequence[Block], reader: Reader, *, is_mixed: bool) -> None:
        self._reader = reader
        samples = (block.vocabulary.sample() for block in blocks if block.weighting != "totals")
        self._scripts = main_scripts(samples, _SHARE_IN_A_MIX if is_mixed else _MAIN_SCRIPT_SHARE)
        self._known: set[str] = set()
        self._gram_length = 0
        self._usual_share = 0.0
        learned = [
            block for block in blocks if block.weighting != "totals" and not block.is_lexicon
        ]
        if learned:
            self._learn(min(learned, key=lambda block: block.vocabulary.unit != "word"))

    def _learn(self, block: Block) -> None:
        lengths = np.count_nonzero(block.vocabulary.grams, axis=1)
        if block.vocabulary.unit == "char":
            self._gram_length = int(lengths.max(initial=1))
        (columns,) = np.nonzero(lengths == (self._gram_length or 1))
        if not len(columns):
            return
        self._known = set(block.vocabulary.select(columns).names())
        # The IDF tells how many texts held each, if the rarest were in two. What fewer than three
        # held would have been unknown without one of them, as it is in a new text (Good-Turing).
        idf = block.table[columns]
        n_texts = np.round(3 * np.exp(idf.max() - idf) - 1)
        n_twice = (n_texts == 2).sum()
        self._usual_share = n_texts[n_texts > 2].sum() / (n_texts.sum() + _ONCE_PER_TWICE * n_twice)

    def known_share(self, text: str) -> float:
        """Return the share of a text's words that the model knows, or -1 for another script."""
        text = self._as_read(text)
        if is_in_other_script(text, self._scripts):
            return -1.0
        return fmean(map(self._known_part, self._words(text) or [""]))

    def warning_for(self, texts: Sequence[str]) -> str | None:
        """Return a warning if a fair share of these texts is in another language."""
        step = len(texts) // _SAMPLED_TEXTS + 1
        is_foreign = [self._is_foreign(text[:_SAMPLED_CHARS]) for text in texts[::step]]
        if not any(is_foreign) or fmean(is_foreign) < _FOREIGN_TEXT_SHARE:
            return None
        which = "this text" if len(texts) == 1 else f"about {fmean(is_foreign):.0%} of these texts"
        return (
            f"the model has almost no features for {which}, so its labels mean little: it seems "
            "to have been trained on another language"
        )

    def _as_read(self, text: str) -> str:
        """Take out contacts and ignored names, which are unknown but no sign of a language."""
        return prose(self._reader.edited(text) if self._reader.ignored else text)

    def _is_foreign(self, text: str) -> bool:
        text = self._as_read(text)
        if is_in_other_script(text, self._scripts):
            return True
        words = self._words(text) if self._usual_share >= _LEAST_USUAL_SHARE else []
        n_known = sum(map(self._known_part, words))
        n_usual = self._usual_share * len(words)
        return len(words) - n_known >= _FEWEST_UNKNOWN and n_known < _PART_OF_USUAL * n_usual

    def _words(self, text: str) -> list[str]:
        """Return the words of the scripts that have spaces, but for hashtags and numbers."""
        return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))

    def _known_part(self, word: str) -> float:
        """Look a word up or, for a model of characters, its n-grams, if it has any."""
        if not self._gram_length:
            return not word or word in self._known
        padded, length = f" {word} ", self._gram_length
        starts = range(len(padded) - length + 1)
        return fmean([padded[start : start + length] in self._known for start in starts] or [1])
