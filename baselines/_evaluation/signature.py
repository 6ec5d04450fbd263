"""One line that is equal for two tables if their scores can be compared."""

import hashlib
import json
from typing import Any

from .. import __version__
from .._base.spelling import key
from .._data.records import Lexicon
from .systems import Outcome


def sign(outcome: Outcome) -> str:
    """Return a line such as offlang:0.3.0|data:20ab612f|split:test|seed:0|classes:gold|...

    The checksums are of the rows and terms as they were read, so a file's format does not matter.
    """
    data = outcome.data
    parts = {
        "offlang": __version__,
        "data": _rows_checksum(outcome),
        "split": outcome.split,
        "seed": ",".join(map(str, outcome.seeds)),
        "classes": data.classes,
        "lexicon": _lexicon_checksum(data.lexicon) if data.lexicon else "none",
    }
    if data.group_names and data.reading.identity_terms is not None:
        parts["groups"] = _checksum(sorted(map(key, data.group_names.terms)))
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def differing_parts(first: str, second: str) -> list[str]:
    """Name the parts, other than the release, in which two signatures differ."""
    unshared = set(first.split("|")) ^ set(second.split("|"))
    return sorted({part.partition(":")[0] for part in unshared} - {"offlang"})


def _rows_checksum(outcome: Outcome) -> str:
    """Cover the language, the texts and their labels, and the groups if they shape the folds."""
    data, rows = outcome.data, outcome.data.all_rows(outcome.split)
    groups = None
    if data.train.groups is not None and data.keeps_groups(outcome.split):
        groups = data.train.groups.tolist()
    labels = data.taxonomy.decode(rows.codes).tolist()
    covered: list[Any] = [data.language, len(data.train), rows.texts, labels, groups]
    if data.is_users and data.reading.under:
        # An inferred hierarchy follows from the labels, but a stated one does not.
        covered.append([(task.parent, list(task.allows.items())) for task in data.taxonomy])
    return _checksum(covered)


def _lexicon_checksum(lexicon: Lexicon) -> str:
    """Cover each list's terms and their strengths, whatever their order and the lists' names."""
    word_lists = [
        sorted((key(term), strength) for term, strength in terms.items())
        for terms in lexicon.values()
    ]
    return _checksum(sorted(word_lists))


def _checksum(content: Any) -> str:
    """Return eight hexadecimal digits that stand for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
