"""A user's labelled table as training data, with the hierarchy read off its label columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, product
from typing import Any

from ..basics.errors import InputError, first_few, naming
from ..basics.notes import warn
from ..basics.spelling import clean
from ..basics.types import Ints
from ..hierarchy import NONE, Hierarchy, Task
from ..labels.cells import (
    YES,
    labels_listed_in,
    learn_labels,
    match_labels,
    overruled_rows,
    read_for,
    read_listed,
    read_lists,
)
from ..labels.relabelling import Relabelling, Scale, numbers_among
from ..text.languages import UNKNOWN, named_language
from .class_names import (
    read_class_names,
    refuse_if_hidden,
    refuse_if_renumbered,
    with_class_names,
    without_hidden_labels,
)
from .dataset import Dataset, Rows, Stray
from .posts import Part, read_parts
from .reading import PARTS, Reading
from .strays import find_minus_ones, find_unlearnable, refuse_missing_values


def read_labelled(
    table: Any, reading: Reading, wanted: Sequence[str] = (), *, needs_text: bool = True
) -> Dataset:
    """Read a path or DataFrame, and those of the `wanted` held-out parts that it has.

    The labels, the hierarchy and the language come from the training rows alone.
    """
    settled = reading.with_label_columns()
    parts, held_out_texts = read_parts(table, settled, wanted, needs_text)
    training = parts.pop("train")
    class_names = read_class_names(reading.file(table), settled.labels)
    refuse_if_hidden(training.name, training.cells, class_names)
    for held_out_table in map(reading.held_out_table, parts):
        if held_out_table is not None:
            refuse_if_renumbered(reading.file(held_out_table), class_names)
    settled = without_hidden_labels(settled, class_names)
    rules = settled.relabelling
    with naming(training.name):
        hierarchy, codes = learn_labels(training.cells, rules, settled.multi, reading.under)
    train = _labelled_rows(training, hierarchy, codes, rules, reading.under)
    cells_with_labels = {
        task.name: compress(training.cells[task.name], task_codes != NONE)
        for task, task_codes in zip(hierarchy, codes.T, strict=True)
        if task.listed_in is None
    }
    scales = rules.scales(cells_with_labels)
    hierarchy, held_out = _read_held_out(
        parts, hierarchy, settled, scales, may_be_hidden=len(wanted) > 1
    )
    rules.refuse_misspelt({task.name: task.labels for task in hierarchy})
    refuse_missing_values(hierarchy, [train, *held_out.values()], rules)
    strays = find_unlearnable(hierarchy, [train, *held_out.values()], rules)
    strays += _unknown_listed(parts.values(), hierarchy, settled)
    # No recipe can answer a -1 that --cut has made a 0 or a 1.
    for rows in (train, *held_out.values()):
        strays += [stray for task, stray in rows.minus_ones.items() if task in scales]
    if needs_text:
        hierarchy = with_class_names(hierarchy, class_names, reading)

    language = named_language(reading.language or UNKNOWN.code)
    name = reading.name or clean(reading.file(table).stem)
    held_out_sizes = {part: len(texts) for part, texts in held_out_texts.items()}
    return Dataset(
        name,
        name,
        language.code,
        hierarchy,
        train,
        held_out,
        is_users=True,
        reading=reading,
        scales=scales,
        strays=tuple(strays),
        held_out_texts=tuple(chain.from_iterable(held_out_texts.values())),
        sizes={"train": len(training.rows), **held_out_sizes},
    )


def _read_held_out(
    parts: Mapping[str, Part],
    hierarchy: Hierarchy,
    reading: Reading,
    scales: Mapping[str, Scale],
    *,
    may_be_hidden: bool,
) -> tuple[Hierarchy, dict[str, Rows]]:
    """Return the rows of each held-out part, and the hierarchy with any labels that they add.

    A part whose labels are hidden is an error, or with `may_be_hidden` left out with a warning.
    """
    rules = replace(reading.relabelling, graded=list(scales))
    trained, held_out = hierarchy, {}
    for name, part in parts.items():
        if any(_has_known_label(task, part, rules, scales.get(task.name)) for task in trained):
            for task, scale in scales.items():
                if rules.is_on_other_scale(task, part.cells[task], scale):
                    raise InputError(
                        f"{part.name}: --cut would give every row of {task!r} the same label. "
                        f"Write them as the training rows are, from {scale.lowest:g} to "
                        f"{scale.highest:g}."
                    )
            hierarchy, codes = match_labels(part.cells, hierarchy, rules, reading.under)
            held_out[name] = _labelled_rows(part, hierarchy, codes, rules, reading.under)
        elif may_be_hidden:
            warn(f"leaving out {_hidden_labels_message(name, part)}")
        else:
            raise InputError(_hidden_labels_message(name, part))
    return hierarchy, held_out


def _unknown_listed(
    parts: Iterable[Part], hierarchy: Hierarchy, reading: Reading
) -> Iterator[Stray]:
    """Yield the labels that held-out cells list, and that no training row does."""
    for part, column in product(parts, reading.multi):
        known = labels_listed_in(column, hierarchy)
        lists = read_lists(column, part.cells[column], reading.relabelling, known)
        for label in sorted(set().union(*lists).difference(known)):
            if not reading.relabelling.states(label):
                row = [label in listed for listed in lists].index(True)
                yield Stray(column, label, part.rows.places[row], "is in no training row")


def _has_known_label(task: Task, part: Part, rules: Relabelling, scale: Scale | None) -> bool:
    """Tell whether any of these held-out rows has a label that the task has in training."""
    cells = list(set(part.cells[task.source_column]))
    if task.listed_in is not None:
        return YES in read_listed(task, cells, rules)
    # -1 or the like in every row is a placeholder, which --cut would turn into a 0 like any other.
    numbers = set(numbers_among(cells).values())
    if scale is not None and len(numbers) == 1 and min(numbers) < 0 <= scale.lowest:
        return False
    return not set(task.labels).isdisjoint(read_for(task, cells, rules, is_top=True))


def _hidden_labels_message(name: str, part: Part) -> str:
    first_column = next(iter(part.cells.values()))
    found = first_few([repr(cell or "") for cell in dict.fromkeys(first_column)], 3)
    return (
        f"{part.name}: no {PARTS[name]} label occurs in training (found {found}), so they are "
        "probably hidden. Label these rows with `offlang train` and `offlang predict`. Or score "
        "others with --split. If they are other names for the training labels, give --map OLD=NEW."
    )


def _labelled_rows(
    part: Part, hierarchy: Hierarchy, codes: Ints, rules: Relabelling, under: Mapping[str, str]
) -> Rows:
    """Give a part's rows their label codes, and leave out those that have no label."""
    is_unlabelled = (codes == NONE).all(axis=1)
    name, first_column = next(iter(part.cells.items()))
    cells_left_out = set(compress(first_column, is_unlabelled))
    were_mapped = cells_left_out <= rules.changes(name, cells_left_out).keys()
    overruled = {
        task: {part.rows.ids[row] for row in rows}
        for task, rows in overruled_rows(part.cells, hierarchy, codes, rules, under).items()
    }
    rows = replace(part.rows, codes=codes, overruled=overruled)
    rows = replace(rows, minus_ones=find_minus_ones(part.cells, hierarchy, rows, rules))
    return rows.labelled(part.name, suggest_map=not were_mapped)
