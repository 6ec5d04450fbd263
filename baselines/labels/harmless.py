"""Inferring the harmless label: the first-level label that means "nothing found".

The label is never guessed. If the evidence is unclear, the result is None.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..basics.spelling import key
from ..hierarchy import Hierarchy, Task
from .parents import NO_AND_YES

_KNOWN_NAMES = (
    "not|non|none|nothing|neither|neutral|normal|safe|clean|ok|okay|fine|benign|harmless|innocuous"
    "|acceptable|appropriate|civil|正常|中性|安全|无"
)
_HARM = (
    "(off|hof|(offen|hate|hatred|abus|toxi|sexis|racis|misogyn|insult|aggress|harass|bully"
    r"|cyberbully|profan|obscen|threat|rude|harmful|harm\b|spam|attack|troll|hostil|violen"
    "|vulgar|swear|slur|homophob|transphob|xenophob)[a-z]*|冒犯|仇恨|辱骂|(性别)?歧视)"
    r"([\W_]*(speech|language|content|言论))?"
)
_HARMLESS = re.compile(
    rf"{_KNOWN_NAMES}|(not|non|no|un|in|非|不|无)[\W_]*{_HARM}|{_HARM}[\W_]+absent"
)
# Column names that ask whether there is a harm, as "severe_toxic" does and "hate_free" does not.
_NAMES_A_HARM = re.compile(rf"(?<![a-z])(is|has|contains)?({_HARM}|hs|flagged)(?![a-z])")
_DENIES = re.compile(
    r"(?<![a-z])(is)?(not?|non|anti|counter|without)(?![a-z])|free|less|absent|[非不无]"
)
_PLAIN_NAME = re.compile(r"((true|gold|binary|final|labels?|class|target|level|y|标签)[\W_\d]*)+")
_ANSWER_PAIRS = (*NO_AND_YES, ("n", "y"))


def says_harmless(name: object) -> bool:
    """Return True if a name is a known one such as "neutral", or denies a harm: "not hate"."""
    return bool(_HARMLESS.fullmatch(key(str(name))))


def certain_harmless(
    hierarchy: Hierarchy, class_names: Mapping[Any, Sequence[str]] | None = None
) -> Any:
    """Return the harmless label, or None if it is not certain.

    The first of these clues that fits exactly one label decides:

    - The label has a name such as "neutral" or "not hate".
    - No lower task applies under the label.
    - The label is the "no" of a yes/no column with a name such as "toxic".

    `class_names` maps numeric labels to the names that a file gives them. If 0 and 1 have such
    names, the names are used, and the numbers are not read as no and yes.
    """
    task, names_of = hierarchy.tasks[0], class_names or {}
    children = [child for child in hierarchy if child.parent == task.name]
    passed_on = {label for child in children for label in child.allows}
    clues = [
        [
            label
            for label in task.labels
            if any(map(says_harmless, [label, *names_of.get(label, ())]))
        ],
        [label for label in task.labels if children and label not in passed_on],
        _harmless_answer(task, {label: names_of.get(label, [label]) for label in task.labels}),
    ]
    return next((labels[0] for labels in clues if len(labels) == 1), None)


def _harmless_answer(task: Task, names_of: Mapping[Any, Sequence[Any]]) -> list[Any]:
    """Return the "no" of a column such as "toxic" or "label", or the "yes" of one such as "safe".

    Of any other yes/no column, such as "approved", either answer may be the harmless one.
    """
    label_of = {key(str(name)): label for label, names in names_of.items() for name in names}
    question = re.sub(r"^is[\W_]?", "", key(task.name))
    asks_for_harm = _NAMES_A_HARM.search(question) and not _DENIES.search(question)
    # The "no" of a task that --multi made says that a cell does not list the label.
    is_plain = task.listed_in or _PLAIN_NAME.fullmatch(question)
    if not (asks_for_harm or is_plain or says_harmless(question)):
        return []
    return [
        label_of[yes if says_harmless(question) else no]
        for no, yes in _ANSWER_PAIRS
        if label_of.keys() == {no, yes}
    ]
