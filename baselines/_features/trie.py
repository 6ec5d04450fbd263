"""Finding n-grams with array operations.

Characters and words alike come as one long array of positive symbols, in which a zero ends
each stretch that an n-gram may not leave. N-grams get ids level by level, from the pair
(id of the prefix, next symbol). A vocabulary is a matrix with one zero-padded n-gram a row.

Take "abab", with a = 1 and b = 2. On level one, a gets the id 0 and b the id 1. On level two,
the pairs that occur are (0, b) and (1, a), which get the ids 0 and 1. So one array operation
handles a whole level, and no n-gram is ever made as a string:

>>> grams, hits = discover(np.array([1, 2, 1, 2, 0]), shortest=1, longest=2)
>>> grams.tolist()  # a, ab, b, ba
[[1, 0], [1, 2], [2, 0], [2, 1]]
>>> np.bincount(hits.columns).tolist()
[2, 2, 2, 1]

A `Trie` keeps each level's pairs, and looks new text up in them. Here is "bac":

>>> starts, columns = Trie(grams).find(np.array([2, 1, 3, 0]))
>>> starts.tolist(), columns.tolist()  # b at 0, a at 1, ba at 0
([0, 1, 0], [2, 0, 3])
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csc_matrix, csr_matrix

from .._base.arrays import Ints, Sparse

# Below this many, the cost of calling pandas or scipy outweighs their better algorithms.
_FEW_KEYS = 1000


class Hits(NamedTuple):
    """Occurrences of n-grams: where each starts, and its row in the vocabulary."""

    starts: Ints
    columns: Ints


def char_symbols(text: str) -> Ints:
    """Return each code point plus one, so that NUL stays a character like any other."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.int32) + 1


def spell_chars(grams: Ints) -> list[str]:
    """Turn a vocabulary of `char_symbols` back into strings."""
    width = grams.shape[1]
    points = np.maximum(grams - 1, 0).astype(np.int32)
    text = points.tobytes().decode("utf-32-le", "surrogatepass")
    lengths = np.count_nonzero(grams, axis=1).tolist()
    return [text[row * width : row * width + length] for row, length in enumerate(lengths)]


def discover(symbols: Ints, shortest: int, longest: int) -> tuple[Ints, Hits]:
    """Return the sorted vocabulary of all n-grams of these lengths, and their occurrences."""
    base = int(symbols.max(initial=0)) + 1
    starts = np.flatnonzero(symbols)
    nodes: Ints = np.zeros(len(starts), dtype=np.int64)
    parents, last_symbols, found = [], [], []
    for depth in range(longest):
        following = symbols[depth:][starts]
        alive = following > 0
        starts = starts[alive]
        nodes, keys = pd.factorize(nodes[alive] * base + following[alive], sort=True)
        parents.append(keys // base)
        last_symbols.append(keys % base)
        found.append((starts, nodes))

    ranks = _dictionary_order(parents, shortest)
    kept = range(shortest - 1, longest)
    grams = np.zeros((sum(len(ranks[depth]) for depth in kept), longest), dtype=np.int32)
    spelled = np.zeros((1, longest), dtype=np.int32)
    for depth in range(longest):
        spelled = spelled.take(parents[depth], axis=0)
        spelled[:, depth] = last_symbols[depth]
        if depth in kept:
            grams[ranks[depth]] = spelled
    return grams, Hits(
        np.concatenate([found[depth][0] for depth in kept]),
        np.concatenate([ranks[depth][found[depth][1]] for depth in kept]),
    )


def _dictionary_order(parents: list[Ints], shortest: int) -> list[Ints]:
    """Rank the nodes of all levels together, by counting subtrees instead of sorting."""
    is_gram = [int(depth + 1 >= shortest) for depth in range(len(parents))]
    descendants = [np.zeros(len(level), dtype=np.int64) for level in parents]
    for depth in range(len(parents) - 1, 0, -1):
        sizes = descendants[depth] + is_gram[depth]
        descendants[depth - 1][:] = np.bincount(parents[depth], sizes, len(parents[depth - 1]))

    ranks: list[Ints] = []
    ancestors_before = np.zeros(1, dtype=np.int64)
    for parent, below, own in zip(parents, descendants, is_gram, strict=True):
        rank = ancestors_before[parent] + np.cumsum(below + own) - (below + own)
        ranks.append(rank)
        ancestors_before = rank + own - (np.cumsum(below) - below)
    return ranks


class Trie:
    """Finds the n-grams of a fixed vocabulary."""

    def __init__(self, grams: Ints) -> None:
        # One more than the largest symbol stands for every symbol that the vocabulary lacks.
        self._base = int(grams.max(initial=0)) + 2
        self._keys: list[pd.Index] = []
        self._columns: list[Ints] = []
        lengths = np.count_nonzero(grams, axis=1)
        rows = np.arange(len(grams))
        nodes = np.zeros(len(grams), dtype=np.int64)
        for depth in range(lengths.max(initial=1)):
            alive = lengths[rows] > depth
            rows = rows[alive]
            nodes, keys = pd.factorize(nodes[alive] * self._base + grams[rows, depth], sort=True)
            columns = np.full(len(keys), -1, dtype=np.int32)
            ends_here = lengths[rows] == depth + 1
            columns[nodes[ends_here]] = rows[ends_here]
            self._keys.append(pd.Index(keys))
            self._columns.append(columns)
        self._first_nodes = np.full(self._base, -1)
        self._first_nodes[self._keys[0]] = np.arange(len(self._keys[0]))

    def find(self, symbols: Ints) -> Hits:
        """Return every occurrence, overlapping ones included."""
        symbols = np.minimum(symbols, self._base - 1)
        nodes = self._first_nodes.take(symbols)
        starts: Ints = np.arange(len(symbols))
        all_starts, all_columns = [], []
        for depth, column_of in enumerate(self._columns):
            if depth:
                nodes = _look_up(
                    self._keys[depth], nodes * self._base + symbols[depth:].take(starts)
                )
            # Taking by position is several times as fast as indexing with a mask.
            (known,) = (nodes >= 0).nonzero()
            starts, nodes = starts.take(known), nodes.take(known)
            columns = column_of.take(nodes)
            (grams,) = (columns >= 0).nonzero()
            all_starts.append(starts.take(grams))
            all_columns.append(columns.take(grams))
            if not len(starts):
                break
        return Hits(np.concatenate(all_starts), np.concatenate(all_columns))


def _look_up(keys: pd.Index, wanted: Ints) -> Ints:
    """Return the position of each wanted key among the sorted keys, or -1."""
    if len(wanted) > _FEW_KEYS:
        return np.asarray(keys.get_indexer(wanted))
    known = keys.values
    places = known.searchsorted(wanted)
    return np.where(known.take(places, mode="clip") == wanted, places, -1)


def gather(hits: Hits, lengths: Ints, n_columns: int) -> Sparse:
    """Return a row for each stretch of symbols, with an entry per hit; a product adds them up."""
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths).take(hits.starts)
    if len(rows) > _FEW_KEYS:
        # Turning columns into rows is scipy's counting sort, which takes linear time.
        one_each = np.arange(len(rows) + 1, dtype=np.int32)
        by_row = csc_matrix((hits.columns, rows, one_each), (len(lengths), len(rows))).tocsr()
        columns, pointers = by_row.data, by_row.indptr
    else:
        columns = hits.columns.take(rows.argsort(kind="stable"))
        pointers = np.bincount(rows + 1, minlength=len(lengths) + 1).cumsum(dtype=np.int32)
    ones = np.ones(len(rows), dtype=np.int32)
    return csr_matrix((ones, columns, pointers), shape=(len(lengths), n_columns))
