"""Labels such as "0" and "1". A file holds them as text, but Python code expects numbers."""

import re
from dataclasses import replace
from typing import Any

from ..hierarchy import Hierarchy

_WHOLE_NUMBER = re.compile("0|-?[1-9][0-9]{0,17}")


def with_whole_numbers(hierarchy: Hierarchy) -> Hierarchy:
    """Turn a task's labels into numbers if all of them are whole numbers. "007" stays a text."""
    new_label: dict[str | None, dict[Any, Any]] = {None: {}}
    tasks = []
    for task in hierarchy:
        are_numbers = all(_WHOLE_NUMBER.fullmatch(str(label)) for label in task.labels)
        new = new_label[task.name] = {old: int(old) if are_numbers else old for old in task.labels}
        allows = {
            new_label[task.parent][above]: tuple(map(new.get, below))
            for above, below in task.allows.items()
        }
        meanings = {new.get(old, old): meaning for old, meaning in task.meanings.items()}
        labels, harmless = tuple(new.values()), new.get(task.harmless)
        tasks.append(
            replace(task, labels=labels, allows=allows, meanings=meanings, harmless=harmless)
        )
    return Hierarchy(*tasks)
