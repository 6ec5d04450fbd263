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
from scipy.sparse import csc_array, csr_array

from ..basics.types import Ints, Sparse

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


class _Level(NamedTuple):
    """The distinct n-grams of one length, called nodes, and where they occur.

    Node i is the node `parents[i]` of the level above, followed by `last_symbols[i]`. The node
    `nodes[k]` occurs at `starts[k]`.
    """

    parents: Ints
    last_symbols: Ints
    starts: Ints
    nodes: Ints


def discover(symbols: Ints, shortest: int, longest: int) -> tuple[Ints, Hits]:
    """Return the sorted vocabulary of all n-grams of these lengths, and their occurrences."""
    levels = _grow_levels(symbols, longest)
    ranks = _dictionary_order([level.parents for level in levels], shortest)
    n_grams = sum(len(level.parents) for level in levels[shortest - 1 :])
    grams = np.zeros((n_grams, longest), dtype=np.int32)
    starts, columns = [], []
    spellings = np.zeros((1, longest), dtype=np.int32)
    for depth, (level, rank_of_node) in enumerate(zip(levels, ranks, strict=True)):
        spellings = spellings.take(level.parents, axis=0)
        spellings[:, depth] = level.last_symbols
        if depth + 1 >= shortest:
            grams[rank_of_node] = spellings
            starts.append(level.starts)
            columns.append(rank_of_node[level.nodes])
    return grams, Hits(np.concatenate(starts), np.concatenate(columns))


def _grow_levels(symbols: Ints, longest: int) -> list[_Level]:
    """Find the n-grams of each length from 1 to `longest`, by extending those one shorter."""
    # A pair (parent, symbol) is packed into the one number parent * base + symbol.
    base = int(symbols.max(initial=0)) + 1
    starts = np.flatnonzero(symbols)
    nodes: Ints = np.zeros(len(starts), dtype=np.int64)
    levels = []
    for depth in range(longest):
        following = symbols[depth:][starts]
        goes_on = following > 0
        starts = starts[goes_on]
        nodes, pairs = pd.factorize(nodes[goes_on] * base + following[goes_on], sort=True)
        levels.append(_Level(pairs // base, pairs % base, starts, nodes))
    return levels


def _dictionary_order(parents: list[Ints], shortest: int) -> list[Ints]:
    """Return for each level its nodes' places in the sorted list of all the n-grams.

    Nothing needs sorting, since each level is in order already. A node's place is the number of
    n-grams before it: those on higher levels, and those in the subtrees of the earlier nodes
    of its own level. A node shorter than `shortest` is no n-gram, and takes up no place.
    """
    places_taken = [1 if depth + 1 >= shortest else 0 for depth in range(len(parents))]
    descendants = [np.zeros(len(level), dtype=np.int64) for level in parents]
    for depth in range(len(parents) - 1, 0, -1):
        subtree_sizes = descendants[depth] + places_taken[depth]
        n_parents = len(parents[depth - 1])
        descendants[depth - 1][:] = np.bincount(parents[depth], subtree_sizes, n_parents)

    ranks: list[Ints] = []
    # For each node of the level above: the n-grams, on that level or higher, before its children.
    higher_before: Ints = np.zeros(1, dtype=np.int64)
    for parent, below, taken in zip(parents, descendants, places_taken, strict=True):
        rank = higher_before[parent] + _sums_before(below + taken)
        ranks.append(rank)
        higher_before = rank + taken - _sums_before(below)
    return ranks


def _sums_before(values: Ints) -> Ints:
    """Return for each value the sum of those before it."""
    return np.asarray(np.cumsum(values) - values)


class Trie:
    """Finds the n-grams of a fixed vocabulary.

    For each level it keeps the sorted pairs (parent, symbol), each packed into one key, and each
    node's column in the vocabulary. A node that is only a prefix of n-grams has the column -1.
    """

    def __init__(self, grams: Ints) -> None:
        # One more than the largest symbol stands for every symbol that the vocabulary lacks.
        self._base = int(grams.max(initial=0)) + 2
        self._keys: list[pd.Index] = []
        self._columns: list[Ints] = []
        lengths = np.count_nonzero(grams, axis=1)
        rows = np.arange(len(grams))
        nodes = np.zeros(len(grams), dtype=np.int64)
        for depth in range(lengths.max(initial=1)):
            goes_on = lengths[rows] > depth
            rows = rows[goes_on]
            nodes, keys = pd.factorize(nodes[goes_on] * self._base + grams[rows, depth], sort=True)
            columns = np.full(len(keys), -1, dtype=np.int32)
            ends_here = lengths[rows] == depth + 1
            columns[nodes[ends_here]] = rows[ends_here]
            self._keys.append(pd.Index(keys))
            self._columns.append(columns)
        # On the first level a key is just a symbol, so a plain array can look it up.
        self._first_nodes = np.full(self._base, -1)
        self._first_nodes[self._keys[0]] = np.arange(len(self._keys[0]))

    def find(self, symbols: Ints) -> Hits:
        """Return every occurrence, overlapping ones included."""
        symbols = np.minimum(symbols, self._base - 1)
        nodes = self._first_nodes.take(symbols)
        starts: Ints = np.arange(len(symbols))
        all_starts, all_columns = [], []
        for depth, column_of_node in enumerate(self._columns):
            if depth > 0:
                following = symbols[depth:].take(starts)
                nodes = _look_up(self._keys[depth], nodes * self._base + following)
            # Taking by position is several times as fast as indexing with a mask.
            (known,) = (nodes >= 0).nonzero()
            starts, nodes = starts.take(known), nodes.take(known)
            columns = column_of_node.take(nodes)
            (complete,) = (columns >= 0).nonzero()
            all_starts.append(starts.take(complete))
            all_columns.append(columns.take(complete))
            if len(starts) == 0:
                break
        return Hits(np.concatenate(all_starts), np.concatenate(all_columns))


def _look_up(keys: pd.Index, wanted: Ints) -> Ints:
    """Return the position of each wanted key among the sorted keys, or -1."""
    if len(wanted) > _FEW_KEYS:
        return np.asarray(keys.get_indexer(wanted))
    sorted_keys = keys.values
    places = sorted_keys.searchsorted(wanted)
    return np.where(sorted_keys.take(places, mode="clip") == wanted, places, -1)


def gather(hits: Hits, lengths: Ints, n_columns: int) -> Sparse:
    """Return stretches by n-grams, with a 1 for each hit. `lengths` are those of the stretches.

    An n-gram that is repeated has several entries in its cell. A matrix product adds them up.
    """
    hits = hits._replace(columns=hits.columns.astype(np.int32, copy=False))
    row_of_symbol = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    rows = row_of_symbol.take(hits.starts)
    if len(rows) > _FEW_KEYS:
        # Turning columns into rows is scipy's counting sort, which takes linear time.
        one_per_column = np.arange(len(rows) + 1, dtype=np.int32)
        by_hit = csc_array((hits.columns, rows, one_per_column), (len(lengths), len(rows)))
        by_row = by_hit.tocsr()
        columns, row_starts = by_row.data, by_row.indptr
    else:
        columns = hits.columns.take(rows.argsort(kind="stable"))
        row_starts = np.bincount(rows + 1, minlength=len(lengths) + 1).cumsum(dtype=np.int32)
    ones = np.ones(len(rows), dtype=np.int32)
    return csr_array((ones, columns, row_starts), shape=(len(lengths), n_columns))
