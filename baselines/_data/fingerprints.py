"""Short hashes of texts, by which they are known again without being quoted."""

from collections.abc import Sequence
from hashlib import blake2b

from .._base.spelling import text_key

_FINGERPRINTS = 500
# One or two texts in common may be stock phrases.
_FEWEST_SHARED_TEXTS = 3


# The column of `predict`'s output that ties each row to its text, where a table has no ids.
FINGERPRINT = "fingerprint"


def fingerprint(text: str) -> str:
    """Return a cell such as "t9f3a01c4", which a spreadsheet leaves alone; "" for no text."""
    spelling = text_key(text)
    return f"t{_hash(spelling) >> 16:08x}" if spelling else ""


def fingerprints(texts: Sequence[str]) -> list[int]:
    """Return the smallest hashes of the texts, in order: a sample of them that quotes none."""
    return sorted(_hashes(texts))[:_FINGERPRINTS]


def share_seen(texts: Sequence[str], stored: Sequence[int]) -> float:
    """Estimate the share of these texts that were among those whose fingerprints are `stored`.

    The fingerprints are a sample, so a few texts out of a large training set may go unnoticed.
    """
    if not stored:
        return 0.0
    comparable = _hashes(texts)
    if len(stored) >= _FINGERPRINTS:
        # Only the smallest hashes were stored, so a larger one tells nothing.
        comparable = {text_hash for text_hash in comparable if text_hash <= stored[-1]}
    shared = len(comparable.intersection(stored))
    if shared < min(_FEWEST_SHARED_TEXTS, len(stored)):
        return 0.0
    return shared / len(comparable)


def _hashes(texts: Sequence[str]) -> set[int]:
    """Return a hash of each different text, whatever its letter case and spacing."""
    return {_hash(spelling) for spelling in map(text_key, texts) if spelling}


def _hash(spelling: str) -> int:
    return int.from_bytes(blake2b(spelling.encode(errors="replace"), digest_size=6).digest())
