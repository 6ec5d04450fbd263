"""One line that is equal for two tables if their scores can be compared."""

import hashlib
import json
from typing import Any

from .. import __version__
from .._base.spelling import key
from .systems import Outcome


def sign(outcome: Outcome) -> str:
    """The checksums are of the rows as they were read, so a file's format does not matter."""
    data, rows = outcome.data, outcome.data.all_rows(outcome.split)
    groups = data.train.groups if data.is_users or outcome.split == "grouped-cv" else None
    read = [
        data.language,
        len(data.train),
        rows.texts,
        data.taxonomy.decode(rows.codes).tolist(),
        None if groups is None else groups.tolist(),
    ]
    lists = sorted(
        sorted(zip(map(key, terms), terms.values(), strict=True)) for terms in data.lexicon.values()
    )
    parts = {
        "offlang": __version__,
        "data": _digest(read),
        "split": outcome.split,
        "seed": ",".join(map(str, outcome.seeds)),
        "classes": data.classes,
        "lexicon": _digest(lists) if lists else "none",
    }
    if data.group_names and data.reading.identity_terms is not None:
        parts["groups"] = _digest(sorted(map(key, data.group_names.terms)))
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def differences(first: str, second: str) -> list[str]:
    """Name the parts, other than the release, in which two signatures differ."""
    unshared = set(first.split("|")) ^ set(second.split("|"))
    return sorted({part.partition(":")[0] for part in unshared} - {"offlang"})


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
