"""Making a cascade of a system's own labels for each level, as `predict` would pass them down."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Ints, Mask
from .._base.errors import first_few
from .._base.notes import note, note_under_table
from .._data.gold import Gold
from .._taxonomy import NONE, Taxonomy
from .._taxonomy.scored_rows import Column


class Run(NamedTuple):
    """One run's label codes for one column. The runs of one `key` belong together across levels."""

    name: str
    key: str
    codes: Ints


def with_cascades(
    gold: Gold, system_name: str, runs: Mapping[Column, list[Run]]
) -> dict[Column, list[Run]]:
    """Add a cascade to each lower task that has none, from those of its runs that allow one."""
    completed = dict(runs)
    for level, task in enumerate(gold.taxonomy):
        independent = runs.get((task.name, "independent"))
        if task.parent is None or not independent or (task.name, "cascade") in runs:
            continue
        is_needed = gold.is_scored((task.name, "cascade"))
        chained = []
        for run in independent:
            codes = _cascade(gold.taxonomy, level, run.key, runs, is_needed)
            if codes is not None:
                chained.append(run._replace(codes=codes))
        above = runs.get((task.parent, "independent")) or runs.get((task.parent, "cascade"), [])
        _note_left_out(system_name, task.name, chained, [*above, *independent])
        if chained:
            completed[task.name, "cascade"] = chained
    return completed


def _cascade(
    taxonomy: Taxonomy, level: int, key: str, runs: Mapping[Column, list[Run]], is_needed: Mask
) -> Ints | None:
    """Return one run's cascade down to a level, or None if it lacks a level or a needed row."""
    name, parent = taxonomy.names[level], taxonomy.parents[level]
    stated = _codes_of(key, runs.get((name, "cascade"), []))
    if stated is not None and parent is not None:
        return stated
    codes = _codes_of(key, runs.get((name, "independent"), []))
    if codes is None or (codes[is_needed] == NONE).any():
        return None
    if parent is None:
        return codes
    parent_codes = _cascade(taxonomy, parent, key, runs, is_needed)
    return None if parent_codes is None else _pass_down(taxonomy, level, parent_codes, codes)


def _codes_of(key: str, runs: Sequence[Run]) -> Ints | None:
    return next((run.codes for run in runs if run.key == key), None)


def _pass_down(taxonomy: Taxonomy, level: int, parent_codes: Ints, codes: Ints) -> Ints:
    """Keep the answers that the parent's answer allows.

    Any other becomes the parent's only choice, if it leaves just one, and otherwise no answer.
    """
    # A row for each label of the parent, and a column for each of this task's. The code NONE, which
    # is -1, picks a last row that allows nothing.
    allowed = taxonomy.allowed[level]
    n_parent_labels, n_labels = len(allowed) - 1, allowed.shape[1]
    # A label that gold lacks allows nothing below it, and nothing allows it.
    choices = allowed[np.where(parent_codes < n_parent_labels, parent_codes, NONE)]
    is_answer = np.arange(n_labels) == codes[:, None]
    is_allowed = (choices & is_answer).any(axis=1)
    only_choice = np.where(choices.sum(axis=1) == 1, choices.argmax(axis=1), NONE)
    return np.where(is_allowed, codes, only_choice)


def _note_left_out(system_name: str, task: str, chained: list[Run], offered: list[Run]) -> None:
    """Say which of the runs of a task, and of the level above it, are in no cascade."""
    needs = "a label for every row, at this level and those above, in runs of the same name"
    chained_keys = {run.key for run in chained}
    unpaired = list(dict.fromkeys(run.name for run in offered if run.key not in chained_keys))
    if not chained:
        note(f"{system_name} has no cascade score for {task}: that needs {needs}")
    elif unpaired:
        note_under_table(
            f"{system_name}: the cascade of {task} leaves out the unpaired runs "
            f"{first_few(unpaired)}, since it needs {needs}"
        )
