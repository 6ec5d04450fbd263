"""Copies of a text. Split between training and scoring, they reward a model for remembering."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from .._base.arrays import Ints
from .._base.errors import counted
from .._base.notes import note, warn
from .._base.spelling import text_key
from .records import Data

_FINGERPRINTS = 500


def places_by_text(texts: Sequence[str]) -> dict[str, list[int]]:
    """Group the rows by their text, whatever its letter case and spacing."""
    places = defaultdict(list)
    for place, text in enumerate(texts):
        places[text_key(text)].append(place)
    # Empty texts are counted when the table is read, and are no copies of each other.
    places.pop("", None)
    return dict(places)


def originals(texts: Sequence[str]) -> Ints:
    """Return for each row the first row that has its text."""
    first = np.arange(len(texts))
    for same in places_by_text(texts).values():
        if len(same) > 1:
            first[same] = same[0]
    return first


def note_copies(data: Data) -> None:
    """Count the copies among the training rows, and the test rows that training has seen."""
    places = places_by_text(data.train.texts)
    if copies := sum(len(same) - 1 for same in places.values()):
        note(
            f"{data.name}: found {counted(copies, 'row')} with the text of an earlier row; "
            "copies are kept in one fold"
        )
    if data.test and (seen := sum(text_key(text) in places for text in data.test.texts)):
        warn(
            f"{data.name}: the test rows overlap the training rows in {counted(seen, 'text')} of "
            f"{len(data.test):,}, which flatters every score; `offlang check` lists them"
        )


def fingerprints(texts: Sequence[str]) -> list[int]:
    """Return the smallest hashes of the texts: a sample of them that quotes none."""
    return sorted(_hashes(texts))[:_FINGERPRINTS]


def share_seen(texts: Sequence[str], stored: Sequence[int]) -> float:
    """Estimate the share of these texts that were among those that gave the fingerprints."""
    is_whole = len(stored) < _FINGERPRINTS
    sampled = {own for own in _hashes(texts) if is_whole or own <= stored[-1]}
    found = len(sampled.intersection(stored))
    # One or two may be stock phrases.
    return found / len(sampled) if found >= min(3, len(stored)) > 0 else 0.0


def _hashes(texts: Sequence[str]) -> set[int]:
    encoded = (text.encode(errors="replace") for text in places_by_text(texts))
    return {int.from_bytes(blake2b(text, digest_size=6).digest()) for text in encoded}
