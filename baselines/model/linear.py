"""A trained model: blocks of features and one weight matrix. It needs no scikit-learn.

A *block* is one set of features, such as word n-grams, with its own vocabulary and weighting.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from ..basics.errors import InputError, first_few
from ..basics.types import Floats, Ints, Sparse
from ..features.corpus import Corpus
from ..features.joint import JointBlocks
from ..features.slices import product
from ..features.weighting import Block, hit_scales
from ..hierarchy import Hierarchy
from ..learners.linear import Weights
from ..text.group_names import GroupNames
from ..text.rules import TextRules
from .language_check import LanguageCheck

_BATCH_ROWS = 20_000
_BATCH_CHARS = 1_500_000

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Model:
    """All that is needed to score and label texts.

    - `blocks` turn a text into features.
    - `weights` turn the features into a score for each label of the `hierarchy`.
    - `ignored` holds the names of identity groups that `best-blind` does not read.
    - `longest_text` is the 99th percentile of the training texts' lengths.
    - `about` holds plain JSON on how the model was made; see docs/model-files.md.
    - `training_hashes` holds a hash of each training text, to detect scoring on training data.
    """

    hierarchy: Hierarchy
    language: str
    blocks: tuple[Block, ...]
    weights: Weights
    text_rules: TextRules
    ignored: GroupNames | None = None
    longest_text: int | None = None
    about: dict[str, Any] = field(default_factory=dict)
    training_hashes: Ints | None = None

    def read(self, texts: Sequence[str]) -> Corpus:
        """Normalise texts and cut them up, exactly as the training texts were."""
        return Corpus(texts, self.language, self.ignored, self.text_rules)

    @cached_property
    def block_weights(self) -> list[Floats]:
        """The rows of the weight matrix that belong to each block."""
        edges = accumulate((block.width for block in self.blocks), initial=0)
        return [
            self.weights.matrix[start:stop].astype(np.float64) for start, stop in pairwise(edges)
        ]

    @cached_property
    def harmless(self) -> int | None:
        """The code of the first-level label that means "nothing found", if that is known."""
        task = self.hierarchy.tasks[0]
        return None if task.harmless is None else task.labels.index(task.harmless)

    def require_harmless(self) -> int:
        """Return the harmless label's code. Raise an error if no label is known to be harmless."""
        if self.harmless is None:
            labels = first_few(self.hierarchy.tasks[0].labels, 20)
            raise InputError(
                "this needs the label that means 'nothing found', and the model has none. Name it "
                f"with --harmless, or harmless= in Python: {labels}"
            )
        return self.harmless

    def with_harmless(self, named: Any) -> "Model":
        """Return a copy with another harmless label, and that label's threshold figures."""
        hierarchy = self.hierarchy.with_harmless(named)
        first = hierarchy.tasks[0]
        if named is None or first.labels.index(first.harmless) == self.harmless:
            return self
        summaries = self.about.get("thresholds_if_harmless", ())
        summary = next((one for one in summaries if one["harmless"] == first.harmless), None)
        return replace(self, hierarchy=hierarchy, about=self.about | {"thresholds": summary})

    @property
    def mapped(self) -> str:
        """The --map pairs used in training, which must not be applied to predictions again."""
        return str(self.about.get("mapped", ""))

    def score_counts(self, counts: Sequence[Sparse], lengths: Ints) -> Floats:
        """Return each row's score for each label, given what each block counted in the rows."""
        return self._sum(zip(self.blocks, counts, self.block_weights, strict=True), lengths)

    def _sum(self, parts: Iterable[tuple[Block, Sparse, Floats]], lengths: Ints) -> Floats:
        """Weigh each block's counts, multiply them by its weights, and add the intercepts."""
        scores = np.zeros((len(lengths), 1)) + self.weights.intercepts
        scales = hit_scales(lengths, self.longest_text)
        for block, counts, weights in parts:
            features = block.weigh(counts, scales)
            scores += (
                features.dot(weights) if block.weighting == "totals" else product(features, weights)
            )
        return scores

    def score(self, texts: Sequence[str]) -> Floats:
        """Return scores, with a row for each text and a column for each label of every task.

        They do not include `weights.offsets`, which are added only when labels are chosen.
        """
        parts: list[Floats] = [np.zeros((0, self.hierarchy.n_labels))]
        for batch in batches(texts, len):
            corpus = self.read(batch)
            parts.append(self._sum(self._joint.count(corpus), corpus.lengths))
        return np.concatenate(parts)

    @cached_property
    def _joint(self) -> JointBlocks:
        return JointBlocks(self.blocks, self.block_weights)

    def warning_for(self, texts: Sequence[str]) -> str | None:
        """Return a warning if the model has almost no features for these texts."""
        return self.language_check.warning_for(texts)

    @cached_property
    def language_check(self) -> LanguageCheck:
        """The helper that checks whether texts are in the model's language."""
        return LanguageCheck(self.blocks, self.read([]).preprocessor, is_mixed="+" in self.language)

    def independent(self, scores: Floats) -> Ints:
        """Return each row's label code for each task, whatever the level above says."""
        return self.hierarchy.independent(scores + self.weights.offsets)

    def cascade(self, scores: Floats) -> Ints:
        """Return each row's label code for each task, as far as the level above allows."""
        return self.hierarchy.cascade(scores + self.weights.offsets)


def batches(rows: Iterable[Item], chars_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group rows so that the memory needed for one group is bounded."""
    batch: list[Item] = []
    chars = 0
    for row in rows:
        batch.append(row)
        chars += chars_of(row)
        if len(batch) == _BATCH_ROWS or chars >= _BATCH_CHARS:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch
