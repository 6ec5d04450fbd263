"""Which first-level label means "nothing found"."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._base.arrays import Ints
from .._base.errors import naming
from .._base.notes import warn
from .._base.spelling import key
from .tasks import Task, Taxonomy

_HARMLESS = re.compile(
    "not|non|none|nothing|neither|neutral|normal|safe|clean|ok|okay|fine|benign|harmless|innocuous"
    "|acceptable|appropriate|civil|正常|中性|安全|无"
)
_HARMFUL = re.compile(
    r"off$|hof$|offen|hat(e|red)|abus|toxi|sexis|racis|misogyn|insult|aggress|harass|bull(y|ie)"
    "|profan|obscen|threat|rude|harm(?!less)|spam|冒犯|仇恨|辱骂|歧视"
)
_NEGATION = re.compile(r"(not|non|no|un|in|非|不|无)[\W_]*(?P<rest>.+)|(?P<start>.+?)[\W_]+absent")
_YES_NO = ({"0", "1"}, {"no", "yes"}, {"false", "true"}, {"n", "y"})


def with_harmless(taxonomy: Taxonomy, first_level: Ints, named: Any = None) -> Taxonomy:
    """Store the harmless label: the one named, declared or evident, or else a guess."""
    first, *below = taxonomy
    with naming("--harmless"):
        label = first.harmless if named is None else first.find(named)
    if label is None:
        label = guess_harmless(taxonomy, first_level)
        if _evident(taxonomy) is None:
            warn(
                f"guessing that {label!r} is the label of {first.name} that means 'nothing found'. "
                "Thresholds, the audit and the demo rest on it; name it with --harmless."
            )
    return Taxonomy(replace(first, harmless=label), *below)


def guess_harmless(taxonomy: Taxonomy, first_level: Sequence[int] | Ints = ()) -> Any:
    """Return the label that the names or the hierarchy point to, or else the commonest."""
    labels, rows = taxonomy.tasks[0].labels, Counter(first_level)
    code = _evident(taxonomy)
    return labels[max(range(len(labels)), key=rows.__getitem__) if code is None else code]


def _evident(taxonomy: Taxonomy) -> int | None:
    task = taxonomy.tasks[0]
    names = [key(str(label)) for label in task.labels]
    is_pair = len(names) == 2
    below = [level for level, parent in enumerate(taxonomy.parents) if parent == 0]
    choices = [
        max((taxonomy.allowed[level][code].sum() for level in below), default=2)
        for code in range(len(names))
    ]
    clues = (
        [_says_harmless(name, names) for name in names],
        [own == 0 for own in choices],
        [is_pair and not _HARMFUL.search(name) for name in names],
        [is_pair and own == 1 for own in choices],
        [_answers_harmless(task, name, names) for name in names],
        [True] * len(names),
    )
    return next((clue.index(True) for clue in clues if sum(clue) == 1), None)


def _says_harmless(name: str, names: list[str]) -> bool:
    if _HARMLESS.fullmatch(name):
        return True
    negated = _NEGATION.fullmatch(name)
    denied = negated and (negated["rest"] or negated["start"])
    return bool(
        denied and not _HARMLESS.fullmatch(denied) and (denied in names or _HARMFUL.match(denied))
    )


def _answers_harmless(task: Task, name: str, names: list[str]) -> bool:
    """In a yes/no column "no" is harmless, unless the column asks "safe?" or "not hate?"."""
    is_reversed = _says_harmless(re.sub(r"^is[\W_]?", "", key(task.name)), [])
    return set(names) in _YES_NO and name == (max if is_reversed else min)(names)
