"""A hash table of integers that looks a whole array up in a few operations.

It is a perfect hash, made by "hash and displace" (Belazzougui, Botelho and Dietzfelbinger 2009). A
first hash puts each key into a small bucket. Each bucket then has a second hash of its own, which
was drawn again and again until all its keys landed in free slots. So a lookup reads just one slot.

A hash multiplies by a random odd number, and keeps the top bits. Those may make a negative number,
which as an index counts from the end of an array.
"""

import numpy as np

from ..basics.types import Ints

_FREE = -(2**63)
_MOST_DRAWS = 200


class PerfectHash:
    """A hash table that gives each of the distinct `keys` its own slot, among `n_slots`."""

    def __init__(self, keys: Ints) -> None:
        bits = max(len(keys).bit_length(), 2)
        # An unlucky first hash makes a bucket too large to place. A larger table then starts anew.
        while not self._place(keys, bits):
            bits += 1

    def _place(self, keys: Ints, bits: int) -> bool:
        """Try to put the keys into a new table of `2**bits` buckets. Return True if all fit."""
        random = np.random.default_rng(bits)
        self.n_slots = 2 ** (bits + 1)
        self._shifts = np.array(64 - bits), np.array(64 - bits - 1)
        self._first = _odd_numbers(random, 1)
        self._second = _odd_numbers(random, 2**bits)
        self._key_in_slot = np.full(self.n_slots, _FREE)
        for _ in range(_MOST_DRAWS):
            buckets = keys * self._first >> self._shifts[0]
            self._second[buckets] = _odd_numbers(random, len(keys))
            slots = self.slots(keys)
            is_free = self._key_in_slot[slots] == _FREE
            # Of several keys that want one slot, the last to write gets it.
            self._key_in_slot[slots[is_free]] = keys[is_free]
            has_slot = self._key_in_slot[slots] == keys
            if has_slot.all():
                return True
            must_move = np.isin(buckets, buckets[~has_slot])
            self._key_in_slot[slots[has_slot & must_move]] = _FREE
            keys = keys[must_move]
        return False

    def slots(self, keys: Ints) -> Ints:
        """Return each key's slot. A key that is not in the table gets some slot too."""
        to_bucket, to_slot = self._shifts
        return np.asarray(keys * self._second.take(keys * self._first >> to_bucket) >> to_slot)

    def find(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return the positions of those keys that are in the table, and their slots."""
        slots = self.slots(keys)
        (found,) = (self._key_in_slot.take(slots) == keys).nonzero()
        # Taking by position is several times as fast as indexing with a mask.
        return found, slots.take(found)


def _odd_numbers(random: np.random.Generator, size: int) -> Ints:
    return random.integers(-(2**63), 2**63, size) | 1
