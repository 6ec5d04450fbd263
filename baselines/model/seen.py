"""Whether a model was trained on the texts that it is scored on."""

from collections.abc import Sequence

import numpy as np

from ..basics.spelling import text_key
from ..text.copies import bare_hashes, text_hash
from .linear import Model

# One or two texts in common may be stock phrases.
_FEWEST_SHARED_TEXTS = 3
_SAMPLED_HASHES = 500


def share_seen(model: Model, texts: Sequence[str]) -> float:
    """Return the share of these texts that the model was trained on, as they are or retweeted."""
    if model.training_hashes is not None:
        stored, hashes = model.training_hashes, bare_hashes(texts)
    else:
        # Up to release 0.4.0 a model kept only its smallest hashes, so a larger one tells nothing.
        stored = np.array(model.about.get("fingerprints") or [], dtype=np.int64)
        hashes = np.array([text_hash(text_key(text)) for text in texts])
        hashes = hashes[hashes <= stored[-1]] if len(stored) >= _SAMPLED_HASHES else hashes
    is_seen = np.isin(hashes, stored)
    if len(set(hashes[is_seen])) < min(_FEWEST_SHARED_TEXTS, len(set(texts))):
        return 0.0
    return float(is_seen.mean())
