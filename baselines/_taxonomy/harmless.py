"""Which first-level label means "nothing found"."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._base.arrays import Ints
from .._base.errors import naming
from .._base.notes import warn
from .._base.spelling import key
from .stated import NO_AND_YES
from .tasks import Task, Taxonomy

_HARMLESS = re.compile(
    "not|non|none|nothing|neither|neutral|normal|safe|clean|ok|okay|fine|benign|harmless|innocuous"
    "|acceptable|appropriate|civil|正常|中性|安全|无"
)
_HARMFUL = re.compile(
    r"off$|hof$|offen|hat(e|red)|abus|toxi|sexis|racis|misogyn|insult|aggress|harass|bull(y|ie)"
    "|profan|obscen|threat|rude|harm(?!less)|spam|冒犯|仇恨|辱骂|歧视"
)
# A word that is denied, as in "not_hate", "unsafe" or "hate absent".
_NEGATION = re.compile(
    r"(not|non|no|un|in|非|不|无)[\W_]*(?P<after_prefix>.+)|(?P<before_absent>.+?)[\W_]+absent"
)
_ANSWER_PAIRS = (*NO_AND_YES, ("n", "y"))


def with_harmless(taxonomy: Taxonomy, first_level: Ints, named: Any = None) -> Taxonomy:
    """Return the taxonomy with its harmless label set. `first_level` holds the rows' label codes.

    That is the label which the user `named`, the one which the dataset declares, or an evident
    one. Failing those it is the commonest, and a warning says that this is a guess.
    """
    first_task, *lower_tasks = taxonomy
    with naming("--harmless"):
        label = first_task.harmless if named is None else _find(first_task, named)
    if label is None:
        label = guess_harmless(taxonomy, first_level)
        if _evident_label(taxonomy, _label_names(first_task)) is None:
            warn(
                f"guessing that {label!r} is the label of {first_task.name} that means 'nothing "
                "found'. Thresholds, the audit and the demo rest on it; name it with --harmless.",
                under_table=False,
            )
    return Taxonomy(replace(first_task, harmless=label), *lower_tasks)


def guess_harmless(taxonomy: Taxonomy, first_level: Sequence[int] | Ints = ()) -> Any:
    """Return the label that the names or the hierarchy point to, or else the commonest."""
    evident = _evident_label(taxonomy, _label_names(taxonomy.tasks[0]))
    if evident is not None:
        return evident
    labels = taxonomy.tasks[0].labels
    rows_of_code = Counter(first_level)
    commonest_code = max(range(len(labels)), key=lambda code: rows_of_code[code])
    return labels[commonest_code]


def harmless_by_names(taxonomy: Taxonomy, names_of: Mapping[Any, Sequence[str]]) -> Any:
    """Return the first-level label that its class names show to be harmless, or else None.

    `names_of` holds the names of the classes that each label, such as 0 or 1, stands for.
    """
    name_of = _label_names(taxonomy.tasks[0])
    all_names = [key(name) for names in names_of.values() for name in names]
    for label, label_name in name_of.items():
        names = [key(name) for name in names_of.get(label, ())]
        # Classes that --map has merged are harmless if one of them is, or if it names them so.
        if any(says_harmless(name, all_names) for name in [label_name, *names]):
            name_of[label] = "harmless"
        elif names:
            name_of[label] = " ".join(names)
    return _evident_label(taxonomy, name_of)


def _find(task: Task, named: Any) -> Any:
    """Return the label that a user names, by itself or by its meaning, such as a class name."""
    wanted = key(str(named))
    if wanted not in _label_names(task).values():
        for label, meaning in task.meanings.items():
            if key(meaning) == wanted:
                return label
    return task.find(named)


def _label_names(task: Task) -> dict[Any, str]:
    """Return each label as text, spelt as names are compared."""
    return {label: key(str(label)) for label in task.labels}


def _evident_label(taxonomy: Taxonomy, name_of: Mapping[Any, str]) -> Any:
    """Try the clues from the strongest down, and return the first label that one singles out.

    `name_of` says what each first-level label is called. Return None if no clue points to just one.
    """
    task = taxonomy.tasks[0]
    clues = [_named_as_harmless(name_of), _followed_by(taxonomy, choices=0)]
    if len(task.labels) == 2:
        clues.append(_not_named_as_harmful(name_of))
        # As in SWSR, where "non-sexist" leads to a single label below, and "sexist" to several.
        clues.append(_followed_by(taxonomy, choices=1))
    clues.append(_harmless_answers(task, name_of))
    if len(task.labels) == 1:
        clues.append(list(task.labels))
    for labels in clues:
        if len(labels) == 1:
            return labels[0]
    return None


def _named_as_harmless(name_of: Mapping[Any, str]) -> list[Any]:
    """Return the labels with a name such as "neutral" or "not hate"."""
    names = list(name_of.values())
    return [label for label, name in name_of.items() if says_harmless(name, names)]


def _not_named_as_harmful(name_of: Mapping[Any, str]) -> list[Any]:
    """Return the labels whose name holds no word such as "hate" or "toxic"."""
    return [label for label, name in name_of.items() if not _HARMFUL.search(name)]


def _followed_by(taxonomy: Taxonomy, choices: int) -> list[Any]:
    """Return the first-level labels that leave just so many labels open in the tasks below."""
    child_levels = [level for level, parent in enumerate(taxonomy.parents) if parent == 0]
    if not child_levels:
        return []
    labels = []
    for code, label in enumerate(taxonomy.tasks[0].labels):
        most_choices = max(taxonomy.allowed[level][code].sum() for level in child_levels)
        if most_choices == choices:
            labels.append(label)
    return labels


def _harmless_answers(task: Task, name_of: Mapping[Any, str]) -> list[Any]:
    """Return a yes/no column's "no", or its "yes" if the column asks "safe?" or "not hate?"."""
    question = re.sub(r"^is[\W_]?", "", key(task.name))
    for no, yes in _ANSWER_PAIRS:
        if set(name_of.values()) == {no, yes}:
            answer = yes if says_harmless(question) else no
            return [label for label, name in name_of.items() if name == answer]
    return []


def says_harmless(name: str, all_names: Collection[str] = ()) -> bool:
    """Tell whether a name is a word such as "neutral", or denies a harm or another label."""
    if _HARMLESS.fullmatch(name):
        return True
    negation = _NEGATION.fullmatch(name)
    if negation is None:
        return False
    denied = negation["after_prefix"] or negation["before_absent"]
    if _HARMLESS.fullmatch(denied):
        return False
    return denied in all_names or _HARMFUL.match(denied) is not None
