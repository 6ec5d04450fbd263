"""Copies of a text. Split between training and scoring, they reward a model for remembering."""

from collections import defaultdict
from collections.abc import Container, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from .._base.arrays import Ints
from .._base.errors import counted
from .._base.notes import note, warn
from .._base.spelling import text_key
from .reading import PARTS
from .records import Data, Rows

_FINGERPRINTS = 500
# One or two texts in common may be stock phrases.
_FEWEST_SHARED_TEXTS = 3


def places_by_text(texts: Sequence[str]) -> dict[str, list[int]]:
    """Return the positions at which each text occurs, whatever its letter case and spacing."""
    places = defaultdict(list)
    for place, text in enumerate(texts):
        places[text_key(text)].append(place)
    # Empty texts are counted when the table is read, and are no copies of each other.
    places.pop("", None)
    return dict(places)


def originals(texts: Sequence[str]) -> Ints:
    """Return for each row the position of the first row that has its text."""
    original_of = np.arange(len(texts))
    for places in places_by_text(texts).values():
        if len(places) > 1:
            original_of[places] = places[0]
    return original_of


class CopyCounts(NamedTuple):
    """How many rows repeat a text.

    `in_training` and `in_scored` count the rows that repeat an earlier row of their own set, and
    `overlap` the scored rows whose text is among the training rows.
    """

    in_training: int
    in_scored: int
    overlap: int

    @classmethod
    def of(cls, train: Rows, scored: Rows) -> "CopyCounts":
        """Count them. In cross-validation, `scored` is `train` itself."""
        training_places = places_by_text(train.texts)
        scored_places = training_places if scored is train else places_by_text(scored.texts)
        overlap = _count_seen(scored_places, training_places)
        return cls(_count_copies(training_places), _count_copies(scored_places), overlap)


def _count_copies(places_of: dict[str, list[int]]) -> int:
    """Count the rows that repeat the text of an earlier one."""
    return sum(len(places) - 1 for places in places_of.values())


def _count_seen(places_of: dict[str, list[int]], seen: Container[str]) -> int:
    """Count the rows whose text is among the `seen` ones."""
    return sum(len(places) for text, places in places_of.items() if text in seen)


def describe_overlap(part: str, overlap: int, n_rows: int) -> str:
    """Return the warning about "test" or "dev" rows that were trained on, without its "the"."""
    return (
        f"{PARTS[part]} rows overlap the training rows in {counted(overlap, 'text')} of "
        f"{n_rows:,}, which flatters every score"
    )


def note_copies(data: Data) -> None:
    """Tell the user of copies among the training rows, and of held-out rows seen in training."""
    training_places = places_by_text(data.train.texts)
    copies = _count_copies(training_places)
    if copies:
        note(
            f"{data.name}: found {counted(copies, 'row')} with the text of an earlier row; "
            "copies are kept in one fold"
        )
    for part, rows in data.held_out.items():
        seen = _count_seen(places_by_text(rows.texts), training_places)
        if seen:
            warn(
                f"{data.name}: the {describe_overlap(part, seen, len(rows))}; "
                "`offlang check` lists them",
                # The tables say so themselves, if these are the rows that they score.
                under_table=False,
            )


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
    encoded = (text.encode(errors="replace") for text in places_by_text(texts))
    return {int.from_bytes(blake2b(text, digest_size=6).digest()) for text in encoded}
