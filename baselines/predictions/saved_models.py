"""A saved model's answers for gold rows, whose tasks and labels may have other names."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..basics.errors import InputError, first_few
from ..basics.notes import note, note_under_table, warn
from ..basics.spelling import clean, key
from ..basics.types import Labels
from ..benchmark.systems import Invalid
from ..hierarchy import Column, Hierarchy
from ..labels.parents import parse_under
from ..model import model_file
from ..model.linear import Model
from ..model.seen import share_seen
from ..tables.dataset import SAMPLE_NOTICE, Dataset
from .answers import Interpretation
from .files import (
    FileAnswers,
    answer_reader,
    refuse_if_readings_differ,
    refuse_unanswered_minus_one,
)

# Warn if a model was trained on at least this share of the scored rows.
_SEEN_SHARE = 0.1


class _Candidate(NamedTuple):
    """A task of the model that might correspond to a given task in gold.

    - `interpreted` holds the model task's labels, translated into gold's spelling.
    - `shared` is the number of those labels that the gold task has too.
    """

    model_level: int
    interpreted: Interpretation
    shared: int
    has_same_name: bool


def predict_with(data: Dataset, path: str, task: str | None) -> FileAnswers:
    """Label the gold rows with a saved model, for each task independently and in a cascade."""
    model = model_file.load(Path(path))
    if model.about.get("sample"):
        note_under_table(f"{path} was trained on the {SAMPLE_NOTICE}")
    if language_warning := model.warning_for(data.scored.texts):
        warn(language_warning)
    pairs = _pair_tasks(data, model, path, task)
    _require_stated_levels(data, model, path, pairs)
    scores = model.score(data.scored.texts)
    independent, cascade = model.independent(scores), model.cascade(scores)
    answers: dict[Column, Labels] = {}
    used_rules: set[str] = set()
    for level, candidate in pairs.items():
        name, model_level = data.hierarchy.names[level], candidate.model_level
        interpreted, codes = candidate.interpreted, independent[:, model_level]
        model_labels = [clean(str(label)) for label in model.hierarchy.tasks[model_level].labels]
        refuse_unanswered_minus_one(data, name, [*model_labels, *interpreted.labels])
        used_rules |= answer_reader(data, level).rules_met(model_labels)
        labels = np.array([*interpreted.labels, None], dtype=object)
        if data.options.invalid_as_wrong:
            labels[:-1][~np.isin(labels[:-1], data.hierarchy.tasks[level].labels)] = Invalid.ANSWER
        column: Column = name, "independent"
        answers[column] = labels[codes]
        other = interpreted.other_labels
        if other is not None and set(other) <= set(data.hierarchy.tasks[level].labels):
            other_labels = np.array(other, dtype=object)[codes]
            refuse_if_readings_differ(
                data, path, column, interpreted.name, labels[codes], other_labels
            )
        if model.hierarchy.parents[model_level] is not None:
            answers[name, "cascade"] = labels[cascade[:, model_level]]
    return FileAnswers(answers, used_rules, _leak(data, model, path))


def _pair_tasks(data: Dataset, model: Model, path: str, task: str | None) -> dict[int, _Candidate]:
    """Pair each of gold's levels with one of the model's tasks, by name or else by labels."""
    candidates = {level: _candidates(data, level, model) for level in data.levels(task)}
    by_name = {
        level: candidate
        for level in candidates
        for candidate in candidates[level]
        if candidate.has_same_name and candidate.shared
    }
    taken = {candidate.model_level for candidate in by_name.values()}
    pairs = {}
    for level, choices in candidates.items():
        # All yes/no tasks have the same labels, so only a name or --task pairs them.
        may_go_by_labels = task is not None or data.hierarchy.tasks[level].listed_in is None
        chosen = by_name.get(level)
        if chosen is None and may_go_by_labels:
            free = [candidate for candidate in choices if candidate.model_level not in taken]
            chosen = _by_labels(free, level)
        if chosen is not None:
            pairs[level] = chosen
            _check_pair(data, level, chosen, model.hierarchy, path)
    unpaired = [data.hierarchy.names[level] for level in candidates if level not in pairs]
    if not pairs:
        raise InputError(_no_task_in_common(data, model.hierarchy, path, unpaired))
    if unpaired:
        note(f"not scoring {first_few(unpaired)}: no task of {path} has those labels")
    return pairs


def _candidates(data: Dataset, level: int, model: Model) -> list[_Candidate]:
    """Return each of the model's tasks as a candidate for the gold task at this level."""
    wanted, reader = data.hierarchy.tasks[level], answer_reader(data, level)
    candidates = []
    for model_level, model_task in enumerate(model.hierarchy):
        labels = [clean(str(label)) for label in model_task.labels]
        interpreted = reader.read_model(labels, labels, model.mapped)
        shared = len(set(interpreted.labels).intersection(wanted.labels))
        has_same_name = key(model_task.name) == key(wanted.name)
        candidates.append(_Candidate(model_level, interpreted, shared, has_same_name))
    return candidates


def _by_labels(candidates: list[_Candidate], level: int) -> _Candidate | None:
    """Return the one candidate that shares the most labels with gold, if it shares enough."""
    most = max((candidate.shared for candidate in candidates), default=0)
    leaders = [candidate for candidate in candidates if candidate.shared == most]
    # Below the first level, one label in common may be just a filler, such as "non-sexist".
    enough = 1 if level == 0 else 2
    return leaders[0] if most >= enough and len(leaders) == 1 else None


def _check_pair(data: Dataset, level: int, chosen: _Candidate, model: Hierarchy, path: str) -> None:
    """Check the labels of a model's task against those of the gold task that it is paired with.

    Raise an error if each task has a label that the other lacks, since the two labels may be
    different names for one class. Also tell the user if the tasks' names differ.
    """
    wanted = data.hierarchy.tasks[level]
    if not chosen.has_same_name:
        note(f"scoring the task {model.names[chosen.model_level]} of {path} as {wanted.name}")
    rules, answered = data.options.relabelling, chosen.interpreted.labels
    foreign = [label for label in answered if label not in wanted.labels]
    unanswered = [label for label in wanted.labels if label not in answered]
    unstated = [label for label in foreign if label is not None and not rules.states(label)]
    if unstated and unanswered:
        raise InputError(
            f"{path} may answer {first_few(unstated)} in {wanted.name}, which gold never says, "
            f"and cannot answer {first_few(unanswered)}. Say which label it stands for with --map "
            f"'{unstated[0]}=LABEL', or keep it as a class with --map "
            f"'{unstated[0]}={unstated[0]}'."
        )
    if foreign:
        note_under_table(
            f"{path} may answer {first_few(foreign)} in {wanted.name}, which gold never says"
        )


def _no_task_in_common(data: Dataset, model: Hierarchy, path: str, unpaired: list[str]) -> str:
    lines = [
        f"no task of {path} has the labels of {first_few(unpaired)}. Say which are the same "
        "with --map OLD=NEW. Or name one task with --task.",
        "  the model has",
        *(f"    {line}" for line in model.describe()),
        "  gold has",
        *(f"    {line}" for line in data.hierarchy.describe()),
    ]
    return "\n".join(lines)


def _leak(data: Dataset, model: Model, path: str) -> str | None:
    """Warn of a model that was trained on the rows that are scored, and return the warning."""
    about = model.about
    # Files of release 0.1.0 have no fingerprints, but name a known dataset.
    trained_on = about.get("dataset"), about.get("sample")
    is_same_dataset = trained_on == (data.name, data.is_sample)
    seen = share_seen(model, data.scored.texts)
    if is_same_dataset and data.is_cross_validated:
        seen = 1
    if seen < _SEEN_SHARE:
        return None
    rows = "these very rows" if seen == 1 else f"about {seen:.0%} of these rows"
    message = f"{path} was trained on {rows}, so its scores are too high"
    warn(f"{message}; `offlang run` cross-validates")
    return message


def _require_stated_levels(data: Dataset, model: Model, path: str, levels: Iterable[int]) -> None:
    """Raise an error if --under gave a task a parent in training, but gold gives it none."""
    scored = [data.hierarchy.tasks[level] for level in levels]
    on_top = {key(task.name) for task in scored if task.parent is None}
    stated = parse_under(model.about.get("under", ()))
    options = [f"--under {child}={parent}" for child, parent in stated.items() if child in on_top]
    if options:
        raise InputError(f"{path} was trained with {' '.join(options)}; give that here too")
