"""Counting for all of a model's blocks at once: one search of characters, and one of words.

A *block* is one set of features, such as word n-grams, with its own vocabulary.

Each search gives one matrix of counts for several blocks. Its columns start with the n-grams of the
small blocks, such as word lists, so that those blocks need only its first columns. Each block's
weights and `table` (such as its IDF values) are padded to match the columns that it reads, with
zeros for the n-grams of the other blocks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..basics.types import Floats, Ints, Sparse
from .corpus import Corpus
from .ngrams import NgramFinder, Unit
from .slices import first_columns
from .weighting import Block


class _Part(NamedTuple):
    """A block and its weights, padded with zeros to fit the first `n_columns` of a search.

    `finder` does that search, for this block and others.
    """

    block: Block
    weights: Floats
    finder: NgramFinder
    n_columns: int


class JointBlocks:
    """Some blocks and their weights, arranged to share their searches."""

    def __init__(self, blocks: Sequence[Block], weights: Sequence[Floats]) -> None:
        by_search: dict[tuple[bool, bool], list[tuple[Block, Floats]]] = {}
        pairs = sorted(zip(blocks, weights, strict=True), key=lambda pair: len(pair[0].vocabulary))
        for block, own_weights in pairs:
            if len(block.vocabulary):
                search = block.vocabulary.unit == "char", block.vocabulary.is_bare
                by_search.setdefault(search, []).append((block, own_weights))
        self._parts: list[_Part] = []
        for members in by_search.values():
            finder = NgramFinder([block.vocabulary for block, _ in members])
            n_small = finder.n_columns - len(finder.columns[-1])
            for (block, own_weights), columns in zip(members, finder.columns, strict=True):
                n_columns = finder.n_columns if columns is finder.columns[-1] else n_small
                spread = replace(block, table=_spread(block.table, columns, n_columns))
                # The weights of totals go by word list, and not by n-gram.
                is_totals = block.weighting == "totals"
                spread_weights = (
                    own_weights if is_totals else _spread(own_weights, columns, n_columns)
                )
                self._parts.append(_Part(spread, spread_weights, finder, n_columns))

    def count(self, corpus: Corpus) -> Iterator[tuple[Block, Sparse, Floats]]:
        """Yield (block, counts, weights) for each block. `counts` has a row for each text."""
        counts: dict[tuple[NgramFinder, Unit, int], Sparse] = {}
        for block, weights, finder, n_columns in self._parts:
            unit = block.vocabulary.unit
            if unit == "piece" and corpus.pieces is corpus.words:
                unit = "word"
            whole, wanted = (finder, unit, finder.n_columns), (finder, unit, n_columns)
            if whole not in counts:
                counts[whole] = finder.count(corpus, unit)
            if wanted not in counts:
                counts[wanted] = first_columns(counts[whole], n_columns)
            yield block, counts[wanted], weights


def _spread(rows: Floats, columns: Ints, n_columns: int) -> Floats:
    """Return an array of `n_columns` rows, with `rows[i]` at `columns[i]` and zeros elsewhere."""
    spread = np.zeros((n_columns, *rows.shape[1:]))
    spread[columns] = rows
    return spread
