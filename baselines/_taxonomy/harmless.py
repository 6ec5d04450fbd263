"""Which first-level label means "nothing found"."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .._base.arrays import Ints
from . import Taxonomy

_HARMLESS_NAMES = (
    "0",
    "0.0",
    "false",
    "no",
    "not",
    "non",
    "safe",
    "clean",
    "neither",
    "normal",
    "ok",
)


def guess_harmless(taxonomy: Taxonomy, first_level: Sequence[int] | Ints = ()) -> Any:
    """Guess which first-level label means "nothing found".

    It is the one that leaves the fewest choices below, else one named like "not" or "safe",
    else the commonest.
    """
    labels = taxonomy.tasks[0].labels
    below = [level for level, parent in enumerate(taxonomy.parents) if parent == 0]
    rows = Counter(first_level)

    def rank(code: int) -> tuple[int, bool, int]:
        first_word = (
            str(labels[code]).casefold().replace("-", " ").replace("_", " ").partition(" ")[0]
        )
        choices = sum(int(taxonomy.allowed[level][code].sum()) for level in below)
        return choices, first_word not in _HARMLESS_NAMES, -int(rows[code])

    return labels[min(range(len(labels)), key=rank)]
