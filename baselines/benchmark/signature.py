"""The line under each table that tells whether two runs' scores can be compared."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import __version__
from ..basics.spelling import key
from ..basics.types import Lexicon
from ..tables.dataset import Dataset
from .planning import Experiment


def signature_of(experiment: Experiment, seeds: Sequence[int]) -> str:
    """Return a line such as offlang:0.3.0|data:20ab612f|split:test|seed:0|classes:gold|...

    The checksums are of the rows and terms as they were read, whatever the files' format.
    """
    data, plan = experiment.data, experiment.plan
    parts = {
        "offlang": __version__,
        "data": _rows_checksum(data, plan.language),
        "split": data.split,
        "seed": ",".join(map(str, seeds)),
        "classes": data.classes,
        "lexicon": _lexicon_checksum(plan.lexicon) if plan.lexicon else "none",
    }
    if plan.group_names and data.options.identity_terms is not None:
        parts["groups"] = _checksum(sorted(map(key, plan.group_names.terms)))
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _rows_checksum(data: Dataset, language: str) -> str:
    """Return a checksum of the language, the texts, their labels, and any groups."""
    groups = None if data.kept_groups is None else data.kept_groups.tolist()
    labels = data.hierarchy.decode(np.vstack([rows.codes for rows in data.parts.values()])).tolist()
    covered = [language, len(data.train), data.train.texts + data.unseen_texts, labels, groups]
    if data.is_users and data.options.under:
        # An inferred hierarchy follows from the labels, but a stated one does not.
        covered.append([(task.parent, list(task.allows.items())) for task in data.hierarchy])
    return _checksum(covered)


def differing_parts(first: str, second: str) -> list[str]:
    """Name the parts, other than the release, in which two signatures differ."""
    unshared = set(first.split("|")) ^ set(second.split("|"))
    return sorted({part.partition(":")[0] for part in unshared} - {"offlang"})


def _lexicon_checksum(lexicon: Lexicon) -> str:
    """Return a checksum of the terms and strengths.

    Their order and the lists' names do not count.
    """
    word_lists = [
        sorted((key(term), strength) for term, strength in terms.items())
        for terms in lexicon.values()
    ]
    return _checksum(sorted(word_lists))


def _checksum(content: Any) -> str:
    """Return eight hexadecimal digits that stand for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
