"""How much of a text a model knows, and whether the text is in another language."""

import re
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ..basics.spelling import normal_form
from ..features.weighting import Block
from ..text.contacts import prose
from ..text.languages import evidence_against
from ..text.preprocessing import Preprocessor
from ..text.scripts import ALL_MARKS, UNSPACED, is_in_other_script, main_scripts

_LETTER = rf"(?:[^\W\d_{UNSPACED}]|[{ALL_MARKS}])"
_WORD = re.compile(rf"(?<!#)(?<![^\W{UNSPACED}]){_LETTER}+(?:'{_LETTER}+)?(?![^\W{UNSPACED}])")

_SAMPLED_TEXTS = 40
_SAMPLED_CHARS = 200
# A model knows a script that has at least this share of its vocabulary's letters. The share is
# lower for a model of several languages, since a minority language has few of the letters.
_MAIN_SCRIPT_SHARE, _SHARE_IN_A_MIX = 0.15, 0.005
_FOREIGN_TEXT_SHARE = 0.2
# A text's language is detected only if the model knows less than this share of its words.
_USUAL_SHARE_KNOWN = 0.45
_FEWEST_UNKNOWN = 8
_ENOUGH_EVIDENCE = 40


class LanguageCheck:
    """Checks whether texts use the scripts and words that a model knows.

    For a model without word features, character n-grams take the place of words.
    """

    def __init__(
        self, blocks: Sequence[Block], preprocessor: Preprocessor, *, is_mixed: bool
    ) -> None:
        self._preprocessor = preprocessor
        samples = (block.vocabulary.sample() for block in blocks if block.weighting != "totals")
        self._scripts = main_scripts(samples, _SHARE_IN_A_MIX if is_mixed else _MAIN_SCRIPT_SHARE)
        self._known: set[str] = set()
        self._gram_length = 0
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
        self._known = set(block.vocabulary.select(columns).names())

    def known_share(self, text: str) -> float:
        """Return the share of a text's words that the model knows, or -1 for another script."""
        text = self._as_read(text)
        if is_in_other_script(text, self._scripts):
            return -1.0
        return fmean(map(self._known_part, self._words(text) or [""]))

    def warning_for(self, texts: Sequence[str]) -> str | None:
        """Return a warning if a fair share of these texts is in another language."""
        step = len(texts) // _SAMPLED_TEXTS + 1
        sample = [self._as_read(text[:_SAMPLED_CHARS]) for text in texts[::step]]
        foreign = self._in_other_script(sample) or self._in_other_language(sample)
        if not foreign:
            return None
        share = len(foreign) / len(sample)
        which = "this text" if len(texts) == 1 else f"about {share:.0%} of these texts"
        return (
            f"the model has almost no features for {which}, so its labels mean little: it seems "
            "to have been trained on another language"
        )

    def _as_read(self, text: str) -> str:
        """Remove links, user names and the like, and any group names that the model ignores.

        The model does not know those, whatever the language.
        """
        return prose(self._preprocessor.edited(text) if self._preprocessor.ignored else text)

    def _in_other_script(self, texts: list[str]) -> list[str]:
        """Return the texts in a script that the model does not know, if they are a fair share."""
        strange = [text for text in texts if is_in_other_script(text, self._scripts)]
        if len(strange) <= _FOREIGN_TEXT_SHARE * len(texts):
            return []
        # A small model of Thai words may know none, yet Thai is its language.
        return (
            [] if evidence_against(self._preprocessor.language, " ".join(strange)) == 0 else strange
        )

    def _in_other_language(self, texts: list[str]) -> list[str]:
        """Return the texts that seem to be in another language than the model's.

        First find the texts whose words are mostly unknown to the model. That alone proves nothing:
        slang has many such words, and a small model knows few. So if there are enough such texts,
        join them and detect their language.
        """
        # Most texts are cleared by a quick look at what stands between their spaces.
        doubtful = [
            text
            for text, chunks in zip(texts, map(str.split, map(str.lower, texts)), strict=True)
            if sum(map(self._known.__contains__, chunks)) < _USUAL_SHARE_KNOWN * len(chunks)
        ]
        if sum(text.count(" ") + 1 for text in doubtful) < _FEWEST_UNKNOWN:
            return []
        unfamiliar, n_unknown = [], 0.0
        for text in doubtful:
            words = self._words(text)
            n_known = sum(map(self._known_part, words))
            if n_known < _USUAL_SHARE_KNOWN * len(words):
                unfamiliar.append(text)
                n_unknown += len(words) - n_known
        if n_unknown < _FEWEST_UNKNOWN or len(unfamiliar) <= _FOREIGN_TEXT_SHARE * len(texts):
            return []
        evidence = evidence_against(self._preprocessor.language, " ".join(unfamiliar))
        return unfamiliar if evidence > _ENOUGH_EVIDENCE else []

    def _words(self, text: str) -> list[str]:
        """Return a text's words, leaving out hashtags, numbers, and scripts without spaces."""
        return _WORD.findall(normal_form(text).lower().replace("’", "'"))

    def _known_part(self, word: str) -> float:
        """Return 1 if the model knows a word, and 0 if not.

        For a character model, return the share of the word's n-grams that the model knows.
        """
        if not self._gram_length:
            return not word or word in self._known
        padded, length = f" {word} ", self._gram_length
        starts = range(len(padded) - length + 1)
        return fmean([padded[start : start + length] in self._known for start in starts] or [1])
