"""What makes two texts copies, and how the families of copies in a table are found.

Texts are compared *bare*: without letter case, a retweet's prefix, names, links and punctuation.
Two are copies if they then have the same letters, or share half of their character 4-grams. A
family is all the texts that a chain of copies joins.

There are two searches. `first_copy_in` compares one set of texts with another, and is exact.
`find_families` compares a set with itself, and lets MinHash (Broder 1997) propose the pairs, so
that its time does not grow with the square. Its hash functions are fixed, and the texts are sorted
first, so neither a seed nor the order of the rows changes the answer.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from ..basics.spelling import text_key
from ..basics.types import Floats, Ints, Sparse
from .contacts import with_placeholders
from .scripts import visible

# Thresholds on the Jaccard similarity of two texts' 4-grams. The first defines a copy. The stricter
# ones split a family that is too large, which is usually one template filled in many times.
_LIKENESSES = (0.5, 0.7, 0.9, 1.0)
_LARGEST_SHARE = 0.1
_GRAM = 4
# Shorter texts share half of their 4-grams by chance.
_FEWEST_GRAMS = 12

_HASHES = 128
# A candidate pair must agree in this many hashes. At similarity .5, 1 pair in 100,000 falls short.
_FEWEST_AGREEING = 40
_GRAMS_AT_ONCE = 200_000
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)

_RETWEET_OR_PLACEHOLDER = re.compile(
    r"rt(?<=^rt)\b|rt(?<!\wrt) ?(?=@)|回复(?=@)|@user|url(?<!\wurl)\b"
)

# The share of a text's 4-grams, the rarest ones, by which the exact search finds candidates.
_RARE_SHARE = 0.6
_PAIRS_AT_ONCE = 10_000_000

# The column of `predict`'s output that ties each row to its text, where a table has no ids.
FINGERPRINT = "fingerprint"


class Families(NamedTuple):
    """Which rows are copies of each other. A *family* is a cluster of exact or near copies.

    - `same_text[row]` is the position of the first row that has the same text.
    - `family[row]` is the position of the first row of the same family.
    - `is_narrowed` is True if a family was too large, and was split with a stricter threshold.
    """

    same_text: Ints
    family: Ints
    is_narrowed: bool = False

    @property
    def n_copies(self) -> int:
        """How many rows copy an earlier row."""
        return int((self.family != np.arange(len(self.family))).sum())


def repeats(first_rows: Ints) -> list[list[int]]:
    """Return the row positions of each set of two or more copies.

    `first_rows` is `Families.same_text` or `Families.family`.
    """
    places: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.bincount(first_rows)[first_rows] > 1).tolist():
        places.setdefault(int(first_rows[row]), []).append(row)
    return list(places.values())


def first_with_same_text(texts: Sequence[str]) -> Ints:
    """For each text, return the position of the first that equals it, ignoring case and spacing."""
    return _first_equal(list(map(text_key, texts)))


def find_families(texts: Sequence[str]) -> Families:
    """Cluster the texts into families of exact or near copies.

    A family with over a tenth of the rows is split by stricter thresholds, down to exact copies.

    >>> texts = [*"abcdefghijklmnopqr", "What a day!", "RT @ana: what a day https://a.example"]
    >>> find_families(texts).family[-3:].tolist()
    [17, 18, 18]
    """
    same_text = first_with_same_text(texts)
    bare = list(map(_bare, texts))
    row_of = {text: row for row, text in enumerate(bare)}
    distinct = sorted(row_of)
    pairs, likeness = _alike_pairs(distinct)
    row_pairs = np.array([row_of[text] for text in distinct], dtype=np.int64)[pairs]

    same_letters = _first_equal([text.replace(" ", "") for text in bare])
    loosest_first = [joined(same_letters, row_pairs[:, likeness >= least]) for least in _LIKENESSES]
    family = loosest_first[0]
    for closer in [*loosest_first[1:], same_text]:
        is_too_large = np.bincount(family)[family] > _LARGEST_SHARE * len(texts)
        family = np.where(is_too_large, closer, family)
    return Families(same_text, family, bool((family != loosest_first[0]).any()))


def first_copy_in(texts: Sequence[str], others: Sequence[str]) -> Ints:
    """Return for each text the position of a copy of it among the others, or -1 if it has none.

    >>> first_copy_in(["RT @ana: what a day", "What a night!"], ["Hello", "What a day!"]).tolist()
    [1, -1]
    """
    bare = list(map(_bare, [*others, *texts]))
    found = _first_equal([text.replace(" ", "") for text in bare])[len(others) :]
    found[found >= len(others)] = -1
    grams = vstack(_gram_batches(bare), format="csr")
    rare, sizes = _rarest_grams(grams), np.diff(grams.indptr)
    step = _PAIRS_AT_ONCE // (len(texts) + 1) + 1
    for start in range(0, len(others), step):
        # Texts that have their copy drop out, which keeps a table of one template quick.
        rows = len(others) + np.flatnonzero(found < 0)
        shared = (rare[start : min(start + step, len(others))] @ rare[rows].T).tocoo()
        pairs = np.array([start + shared.row, rows[shared.col]])
        # Copies share half of the longer one's 4-grams, and only so many of those can be common.
        least = (_LIKENESSES[0] - (1 - _RARE_SHARE)) * sizes[pairs].max(axis=0)
        pairs = pairs[:, shared.data >= least - 1e-9]
        other, row = pairs[:, _likeness(grams, pairs) >= _LIKENESSES[0]]
        row, first = np.unique(row, return_index=True)
        found[row - len(others)] = other[first]
    return found


def _rarest_grams(grams: Sparse) -> Sparse:
    """Keep only each text's rarest 4-grams, in a matrix with a row for each text.

    Comparing just these finds the likely copies quickly, since few other texts share them. The
    method is known as prefix filtering.
    """
    _, columns, frequency = np.unique(grams.indices, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(frequency, kind="stable")).astype(np.int32)
    entries = np.ones(grams.nnz, dtype=np.int32), ranks[columns], grams.indptr.copy()
    rare = csr_array(entries, shape=(grams.shape[0], len(ranks)))
    rare.sort_indices()
    sizes = np.diff(grams.indptr)
    first_dropped = grams.indptr[:-1] + np.ceil(_RARE_SHARE * sizes).astype(np.int64)
    rare.data[np.arange(grams.nnz) >= first_dropped.repeat(sizes)] = 0
    rare.eliminate_zeros()
    return rare


def joined(first_rows: Ints, pairs: Ints) -> Ints:
    """Merge the clusters of rows that `pairs` link, as in union-find.

    `pairs` has the shape (2, n_pairs): each column holds the positions of two rows.

    `first_rows` and the result give each row's cluster, as the position of that cluster's first
    row.
    """
    first_rows = first_rows.copy()
    while np.ptp(links := first_rows[pairs], axis=0).any():
        # Hang each set under the earliest that it is linked to, and then follow the chains up.
        np.minimum.at(first_rows, links.max(axis=0), links.min(axis=0))
        while (first_rows != first_rows[first_rows]).any():
            first_rows = first_rows[first_rows]
    return first_rows


def _first_equal(texts: Sequence[str]) -> Ints:
    """Return the position of the first text that equals each. Empty texts are no copies."""
    first_row: dict[str, int] = {}
    rows = [first_row.setdefault(text, row) if text else row for row, text in enumerate(texts)]
    return np.array(rows, dtype=np.int64)


class _WithoutSigns(dict[int, int]):
    """A table for `str.translate` that turns all but letters, marks, digits and emoji to spaces."""

    def __missing__(self, code: int) -> int:
        category = unicodedata.category(chr(code))
        is_sign = category[0] in "PZ" or category in ("Cc", "Cf", "Sc", "Sk", "Sm")
        self[code] = ord(" ") if is_sign else code
        return self[code]


_WITHOUT_SIGNS = _WithoutSigns()


# A run asks for the same texts several times: for its folds, its leaks and its report.
@lru_cache(maxsize=2**15)
def _bare(text: str) -> str:
    """Return a text's words, without case, contacts or punctuation, and padded with spaces.

    Model files store hashes of this form. A text with no words is only normalised, so that such
    texts do not all count as copies of each other.
    """
    readable = text_key(with_placeholders(html.unescape(visible(text))))
    words = _RETWEET_OR_PLACEHOLDER.sub(" ", readable).translate(_WITHOUT_SIGNS).split()
    return " ".join(["", *words, ""]) if words else text_key(text)


def _alike_pairs(texts: list[str]) -> tuple[Ints, Floats]:
    """Return the pairs of texts that may be copies, and the share of 4-grams common to each pair.

    The pairs are positions in `texts`, in an array of shape (2, n_pairs).
    """
    lengths = np.array([len(text) for text in texts], dtype=np.int64)
    (long_enough,) = np.nonzero(lengths >= _FEWEST_GRAMS + _GRAM - 1)
    if len(long_enough) < 2:
        return np.zeros((2, 0), dtype=np.int64), np.zeros(0)
    batches = _gram_batches([texts[place] for place in long_enough])
    pairs = _proposed_pairs(np.vstack([_min_hashes(batch) for batch in batches]))
    return long_enough[pairs], _likeness(vstack(batches, format="csr"), pairs)


def _gram_batches(texts: list[str]) -> list[Sparse]:
    """Cut the texts into batches, and return each batch's matrix of 4-grams from `_grams`."""
    texts = [text.ljust(_GRAM) for text in texts]
    return [_grams(texts[batch]) for batch in _batches(np.array(list(map(len, texts))))]


def _batches(sizes: Ints) -> list[slice]:
    """Return slices that divide items of these sizes into batches that fit the CPU's cache."""
    starts = np.flatnonzero(np.diff(sizes.cumsum() // _GRAMS_AT_ONCE)) + 1
    return [slice(*edges) for edges in pairwise([0, *starts.tolist(), len(sizes)])]


def _grams(texts: list[str]) -> Sparse:
    """Return a sparse boolean matrix, with a row for each text, of the 4-grams that it holds.

    A 4-gram's column is its 30-bit hash.
    """
    chars = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype="<u4")
    sizes = np.array([len(text) - _GRAM + 1 for text in texts])
    # The last three characters of each text start no 4-gram.
    starts = np.arange(sizes.sum()) + (_GRAM - 1) * np.arange(len(texts)).repeat(sizes)
    hashes = np.zeros(len(starts), dtype=np.uint64)
    for step in range(_GRAM):
        hashes = (hashes ^ (hashes >> 32) ^ chars[starts + step]) * _GOLDEN_RATIO
    columns = (hashes >> 34).astype(np.int32)
    entries = np.ones(len(columns), dtype=bool), columns, np.append(0, sizes.cumsum())
    grams = csr_array(entries, shape=(len(texts), 2**30))
    grams.sum_duplicates()
    return grams


def _min_hashes(grams: Sparse) -> Ints:
    """Return each text's MinHash signature: its lowest 4-gram hash under each hash function.

    The share of positions in which two signatures agree estimates the texts' Jaccard similarity.
    """
    # RandomState, unlike Generator, promises the same stream in every numpy release.
    factors = np.random.RandomState(0).randint(2**32, size=_HASHES, dtype=np.uint32) | 1
    columns = grams.indices.astype(np.uint32)
    least = [np.minimum.reduceat(columns * factor, grams.indptr[:-1]) for factor in factors]
    return np.column_stack(least).astype("<u2")


def _proposed_pairs(hashes: Ints) -> Ints:
    """Return the pairs of texts that are worth comparing, in an array of shape (2, n_pairs).

    `hashes` has a row of MinHash values for each text. The texts are sorted by four of those values
    at a time, and two neighbours are paired if many of their values agree. So each text gets a
    bounded number of pairs, even if all the texts are alike.
    """
    pairs = []
    for four_hashes in hashes.view("<u8").T:
        order = np.argsort(four_hashes, kind="stable")
        in_order = hashes[order]
        agree = (in_order[:-1] == in_order[1:]).sum(axis=1) >= _FEWEST_AGREEING
        first, second = np.sort([order[:-1][agree], order[1:][agree]], axis=0)
        pairs.append(first * len(hashes) + second)
    return np.array(np.divmod(np.unique(np.concatenate(pairs)), len(hashes)))


def _likeness(grams: Sparse, pairs: Ints) -> Floats:
    """Return the share of their 4-grams that each pair has in common; 0 if either has too few."""
    sizes = np.diff(grams.indptr)[pairs]
    shared = np.zeros(pairs.shape[1])
    for batch in _batches(sizes.sum(axis=0)):
        first, second = pairs[:, batch]
        shared[batch] = np.diff(grams[first].multiply(grams[second]).indptr)
    return np.where((sizes >= _FEWEST_GRAMS).all(axis=0), shared / (sizes.sum(axis=0) - shared), 0)


def fingerprint(text: str) -> str:
    """Return a short hash of a text, such as "t9f3a01c4", or "" for an empty text.

    The "t" stops a spreadsheet from reading the hash as a number.
    """
    spelling = text_key(text)
    return f"t{text_hash(spelling) >> 16:08x}" if spelling else ""


def bare_hashes(texts: Sequence[str]) -> Ints:
    """Return a hash of each text's `_bare` form, so that a post and its retweet hash alike."""
    return np.array([text_hash(_bare(text).replace(" ", "")) for text in texts], dtype=np.int64)


def text_hash(spelling: str) -> int:
    """Return a 48-bit hash that is the same on every machine."""
    return int.from_bytes(blake2b(spelling.encode(errors="replace"), digest_size=6).digest())
