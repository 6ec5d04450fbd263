"""A saved model's answers for gold rows, and those of anything that a path may hold."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .._base.errors import InputError, first_few
from .._base.notes import note, warn
from .._base.spelling import clean, key
from .._data import CROSS_VALIDATED, SAMPLE_NOTICE
from .._data.copies import share_seen
from .._data.gold import Aligned, Gold, LabelColumn
from .._model import Model, model_file
from .._taxonomy import Task
from .._taxonomy.labels import read_for
from .._taxonomy.relabelling import Relabelling

_SEEN_SHARE = 0.1


def answers_of(gold: Gold, path: str, task: str | None, column: str | None = None) -> list[Aligned]:
    """Line up a predictions file, or a model's answers in both scorings."""
    if not model_file.is_model(path):
        return gold.align(path, task, column)
    model = model_file.load(Path(path))
    _note_doubts(gold, model, path)
    scores = model.score(gold.rows.texts)
    independent, cascade = model.independent(scores), model.cascade(scores)
    aligned = []
    for level, (own, labels) in _pairings(gold, model, path, task).items():
        name, names = gold.taxonomy.names[level], np.array([*labels, None], dtype=object)
        aligned.append(
            Aligned(name, gold.columns[level], names[independent[:, own]].tolist(), False)
        )
        if model.taxonomy.parents[own] is not None:
            aligned.append(
                Aligned(name, gold.columns[level], names[cascade[:, own]].tolist(), True)
            )
    return aligned


def _pairings(
    gold: Gold, model: Model, path: str, task: str | None
) -> dict[int, tuple[int, LabelColumn]]:
    """Find for each gold task the model's task with its labels, and spell those as gold does."""
    pairs, unmatched = {}, []
    for level in gold.levels(task):
        wanted = gold.taxonomy.tasks[level]
        spelled = [_spelled(own, wanted, gold.reading.relabelling) for own in model.taxonomy]
        is_named = [key(own) == key(wanted.name) for own in model.taxonomy.names]
        shared = [len(set(own).intersection(wanted.labels)) for own in spelled]
        fits = [(bool(own and named), own) for own, named in zip(shared, is_named, strict=True)]
        best = fits.index(max(fits))
        # One label in common may be an outside label, and yes/no tasks all have the same.
        if not fits[best][0] and (shared[best] < min(2, level + 1) or fits.count(fits[best]) > 1):
            unmatched.append(wanted.name)
            continue
        pairs[level] = best, spelled[best]
        if strange := [repr(own) for own in spelled[best] if own not in wanted.labels]:
            warn(
                f"{path} may answer {first_few(strange)} in {wanted.name}, which gold never says; "
                "if that is another name for a gold label, give --map OLD=NEW"
            )
    if not pairs:
        raise InputError(
            f"no task of {path} has the labels of {first_few(unmatched)}. Say which are the same "
            "with --map OLD=NEW,...\n  the model has\n    "
            + "\n    ".join(model.taxonomy.describe())
            + "\n  gold has\n    "
            + "\n    ".join(gold.taxonomy.describe())
        )
    if unmatched:
        note(f"not scoring {first_few(unmatched)}: no task of {path} has those labels")
    return pairs


def _spelled(own: Task, wanted: Task, rules: Relabelling) -> LabelColumn:
    cells = [clean(str(label)) for label in own.labels]
    # A model that was trained with this --map must not be renamed twice.
    if set(map(key, cells)) == set(map(key, wanted.labels)):
        rules = Relabelling()
    return read_for(wanted, cells, replace(rules, cuts={}), is_top=True)


def _note_doubts(gold: Gold, model: Model, path: str) -> None:
    about, data = model.about, gold.data
    if about.get("sample"):
        note(f"{path} was trained on the {SAMPLE_NOTICE}")
    if warning := model.warning_for(gold.rows.texts):
        warn(warning)
    # Files of release 0.1.0 have no fingerprints, but name a known dataset.
    is_same = data and (about.get("dataset"), about.get("sample")) == (data.name, data.is_sample)
    seen = share_seen(gold.rows.texts, about.get("fingerprints") or ())
    if share := 1.0 if is_same and gold.split in CROSS_VALIDATED else seen * (seen >= _SEEN_SHARE):
        warn(
            f"{path} was trained on "
            f"{'these very' if share == 1 else f'about {share:.0%} of these'} "
            "rows, so its scores are too high; `offlang run` cross-validates"
        )
