"""Finding n-grams with array operations.

A *symbol* is a positive integer that stands for a character or a word. The input is one long array
of symbols, in which a zero ends each *stretch*, such as a word or a text. No n-gram crosses a zero.
A *level* here is all the n-grams of one length. N-grams get ids level by level, from the pair (id
of the prefix, next symbol). A vocabulary is a matrix with one zero-padded n-gram a row.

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

from ..basics.types import Ints, Sparse
from .hashing import PerfectHash
from .slices import sparse_rows


class Hits(NamedTuple):
    """Occurrences of n-grams, with an entry in both arrays for each occurrence.

    `starts` holds its position in the array of symbols. `columns` says which n-gram it is: its row
    in the vocabulary, which is also its column in a matrix of counts.
    """

    starts: Ints
    columns: Ints


def char_symbols(text: str) -> Ints:
    """Return the symbol of each character, which is its Unicode code point plus one.

    Adding one keeps the symbol 0 free to mark an end, even if the text holds a NUL character.
    """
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
    """Return, for each level, its n-grams' positions in the sorted list of all n-grams.

    A *node* is a distinct n-gram of one level. `parents[level][i]` is the id of node i's prefix on
    the level above, which is one symbol shorter.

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
    """Finds the n-grams of one or more fixed vocabularies, all in one search.

    The vocabularies' rows are numbered one after another, and a hit has the number of the first row
    that spells it. `columns` holds that number for every row.

    Each level keeps a hash table of its pairs (id of the prefix, next symbol). A pair's slot in
    that table is its id, which the code calls a node.
    """

    def __init__(self, *vocabularies: Ints) -> None:
        lengths = np.concatenate([np.count_nonzero(grams, axis=1) for grams in vocabularies])
        symbols = np.concatenate([grams[grams > 0] for grams in vocabularies])
        firsts = _sums_before(lengths)
        # One more than the largest symbol stands for every symbol that the vocabularies lack.
        self._base = np.array(int(symbols.max(initial=0)) + 2)
        self._levels: list[tuple[PerfectHash, Ints]] = []
        self.columns = np.zeros(len(lengths), dtype=np.int32)
        rows = np.arange(len(lengths))
        nodes: Ints = np.zeros(len(lengths), dtype=np.int64)
        for depth in range(lengths.max(initial=1)):
            goes_on = lengths[rows] > depth
            rows = rows[goes_on]
            pairs = nodes[goes_on] * self._base + symbols[firsts[rows] + depth]
            table = PerfectHash(pd.unique(pairs))
            nodes = table.slots(pairs)
            # A node that is only a prefix of n-grams has the column -1.
            column_of_node = np.full(table.n_slots, -1, dtype=np.int32)
            ends_here = lengths[rows] == depth + 1
            ending_nodes, first = np.unique(nodes[ends_here], return_index=True)
            column_of_node[ending_nodes] = rows[ends_here][first]
            self.columns[rows[ends_here]] = column_of_node[nodes[ends_here]]
            self._levels.append((table, column_of_node))

    def find(self, symbols: Ints) -> Hits:
        """Return every occurrence of a known n-gram in `symbols`, even those that overlap."""
        symbols = np.minimum(symbols, self._base - 1, dtype=np.int64)
        wanted: Ints = symbols
        starts: Ints = np.arange(len(symbols))
        all_starts, all_columns = [], []
        for depth, (table, column_of_node) in enumerate(self._levels, start=1):
            known, nodes = table.find(wanted)
            starts = starts.take(known)
            all_starts.append(starts)
            all_columns.append(column_of_node.take(nodes))
            if not len(known) or depth == len(self._levels):
                break
            wanted = nodes * self._base + symbols[depth:].take(starts)
        columns = np.concatenate(all_columns)
        (complete,) = (columns >= 0).nonzero()
        return Hits(np.concatenate(all_starts).take(complete), columns.take(complete))


def gather(hits: Hits, lengths: Ints, n_columns: int) -> Sparse:
    """Count the hits, in a matrix with a row for each stretch and a column for each n-gram.

    `lengths` holds the number of symbols in each stretch that was searched, with its closing zero.
    """
    # Each cell of the matrix gets a number, so that sorting puts its hits side by side.
    dtype = np.uint32 if len(lengths) * n_columns < 2**32 else np.uint64
    row_starts = np.arange(len(lengths) + 1, dtype=dtype) * n_columns
    cells = row_starts[:-1].repeat(lengths).take(hits.starts) + hits.columns.astype(dtype)
    cells.sort()
    is_edge = np.empty(len(cells) + 1, dtype=bool)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(cells[1:], cells[:-1], out=is_edge[1:-1])
    (edges,) = is_edge.nonzero()
    cells, counts = cells.take(edges[:-1]), (edges[1:] - edges[:-1]).astype(np.int32)
    columns = (cells % max(n_columns, 1)).astype(np.int32)
    return sparse_rows(counts, columns, cells.searchsorted(row_starts), n_columns)
