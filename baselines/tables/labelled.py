"""Reading a user's labelled table as a `Dataset`. The hierarchy comes from its label columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, product
from typing import Any, NamedTuple

from ..basics.errors import InputError, error_prefix, first_few
from ..basics.notes import warn
from ..basics.spelling import clean
from ..basics.types import Ints
from ..hierarchy import NONE, YES, Hierarchy, Task
from ..labels.cells import (
    labels_listed_in,
    learn_labels,
    match_labels,
    overruled_rows,
    read_for,
    read_listed,
    read_lists,
    rules_met_in,
)
from ..labels.relabelling import RatingRange, Relabelling, numbers_among
from ..text.languages import UNKNOWN, named_language
from .class_names import (
    ClassNames,
    read_class_names,
    refuse_if_hidden,
    refuse_if_renumbered,
    with_class_names,
    without_hidden_labels,
)
from .dataset import Dataset, DoubtfulLabel, Rows
from .doubtful_labels import find_minus_ones, find_unlearnable, refuse_missing_values
from .options import PARTS, ReadOptions
from .posts import RawSplit, read_splits


def read_labelled(
    table: Any, options: ReadOptions, wanted: Sequence[str] = (), *, needs_text: bool = True
) -> Dataset:
    """Read a path or DataFrame, with any of the `wanted` held-out splits, such as "test"."""
    file, settled = options.file(table), options.with_label_columns()
    splits, held_out_texts = read_splits(table, settled, wanted, needs_text)
    class_names = read_class_names(file, settled.labels)
    for name in splits.keys() - {"train"}:
        if (held_out_table := options.held_out_table(name)) is not None:
            refuse_if_renumbered(options.file(held_out_table), class_names)
    labelled = label_splits(splits, settled, class_names, may_be_hidden=len(wanted) > 1)
    hierarchy = labelled.hierarchy
    if needs_text:
        hierarchy = with_class_names(hierarchy, class_names, options)
    # A pair of --map may be for a label that only unread test rows have.
    has_unread_rows = held_out_texts or options.dev is not None or options.test is not None
    maybe_used = options.map if has_unread_rows and len(labelled.rows) == 1 else ()
    name = options.name or clean(file.stem)
    return Dataset(
        name,
        name,
        named_language(options.language or UNKNOWN.code).code,
        hierarchy,
        labelled.rows["train"],
        {split: rows for split, rows in labelled.rows.items() if split != "train"},
        is_users=True,
        options=options,
        scales=labelled.scales,
        doubtful_labels=_doubtful_labels(labelled, splits, settled),
        used_rules=labelled.used_rules.union(maybe_used),
        held_out_texts=tuple(chain.from_iterable(held_out_texts.values())),
        sizes={"train": len(splits["train"].rows)}
        | {split: len(texts) for split, texts in held_out_texts.items()},
    )


class LabelledSplits(NamedTuple):
    """Each split's rows with their label codes. The other fields are as in `Dataset`."""

    hierarchy: Hierarchy
    rows: dict[str, Rows]
    scales: Mapping[str, RatingRange]
    used_rules: frozenset[str]


def label_splits(
    splits: Mapping[str, RawSplit],
    options: ReadOptions,
    class_names: ClassNames,
    *,
    may_be_hidden: bool = False,
    keeps_unlabelled: bool = False,
) -> LabelledSplits:
    """Turn the cells of each split into labels. The hierarchy comes from the training rows."""
    training = splits["train"]
    refuse_if_hidden(training.name, training.cells, class_names)
    options = without_hidden_labels(options, class_names)
    rules = options.relabelling
    with error_prefix(training.name):
        hierarchy, codes = learn_labels(training.cells, rules, options.multi, options.under)
    rows = _coded_rows(training, hierarchy, codes, rules, options.under)
    train = rows if keeps_unlabelled else _without_unlabelled(training, rows, rules)
    cells_with_labels = {
        task.name: compress(training.cells[task.name], task_codes != NONE)
        for task, task_codes in zip(hierarchy, codes.T, strict=True)
        if task.listed_in is None
    }
    scales = rules.scales(cells_with_labels)
    others = {name: split for name, split in splits.items() if split is not training}
    hierarchy, held_out = _read_held_out(
        others, hierarchy, options, scales, may_be_hidden=may_be_hidden
    )
    used = frozenset(
        rule
        for split in splits.values()
        for name, cells in split.cells.items()
        for rule in rules_met_in(name, cells, rules, is_list=name in options.multi)
    )
    rules.refuse_misspelt({task.name: task.labels for task in hierarchy}, used)
    refuse_missing_values(hierarchy, [train, *held_out.values()], rules)
    return LabelledSplits(hierarchy, {"train": train, **held_out}, scales, used)


def _doubtful_labels(
    labelled: LabelledSplits, splits: Mapping[str, RawSplit], options: ReadOptions
) -> tuple[DoubtfulLabel, ...]:
    """List the labels that can be scored but not trained on, such as a class with one row."""
    hierarchy, all_rows = labelled.hierarchy, list(labelled.rows.values())
    held_out = [split for name, split in splits.items() if name != "train"]
    return (
        *find_unlearnable(hierarchy, all_rows, options.relabelling),
        *_unknown_listed(held_out, hierarchy, options),
        # A -1 may mean "not scored", but --cut has turned it into an ordinary 0 or 1.
        *(
            label
            for rows in all_rows
            for task, label in rows.minus_ones.items()
            if task in labelled.scales
        ),
    )


def _read_held_out(
    parts: Mapping[str, RawSplit],
    hierarchy: Hierarchy,
    options: ReadOptions,
    scales: Mapping[str, RatingRange],
    *,
    may_be_hidden: bool,
) -> tuple[Hierarchy, dict[str, Rows]]:
    """Return the hierarchy, extended by any labels unseen in training, and each part's rows.

    If a part has none of the training labels, its labels are probably withheld. That raises an
    error, or with `may_be_hidden` the part is skipped with a warning.
    """
    rules = replace(options.relabelling, graded=list(scales))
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
            hierarchy, codes = match_labels(part.cells, hierarchy, rules, options.under)
            rows = _coded_rows(part, hierarchy, codes, rules, options.under)
            held_out[name] = _without_unlabelled(part, rows, rules)
        elif may_be_hidden:
            warn(f"leaving out {_hidden_labels_message(name, part)}")
        else:
            raise InputError(_hidden_labels_message(name, part))
    return hierarchy, held_out


def _unknown_listed(
    parts: Iterable[RawSplit], hierarchy: Hierarchy, options: ReadOptions
) -> Iterator[DoubtfulLabel]:
    """Yield the labels of --multi columns that occur in held-out rows but in no training row."""
    for part, column in product(parts, options.multi):
        known = labels_listed_in(column, hierarchy)
        lists = read_lists(column, part.cells[column], options.relabelling, known)
        for label in sorted(set().union(*lists).difference(known)):
            if not options.relabelling.states(label):
                row = [label in listed for listed in lists].index(True)
                yield DoubtfulLabel(column, label, part.rows.places[row], "is in no training row")


def _has_known_label(
    task: Task, part: RawSplit, rules: Relabelling, scale: RatingRange | None
) -> bool:
    """Return True if any of these held-out rows has a label that the task has in training."""
    cells = list(set(part.cells[task.source_column]))
    if task.listed_in is not None:
        return YES in read_listed(task, cells, rules)
    # -1 or the like in every row is a placeholder, which --cut would turn into a 0 like any other.
    numbers = set(numbers_among(cells).values())
    if scale is not None and len(numbers) == 1 and min(numbers) < 0 <= scale.lowest:
        return False
    return not set(task.labels).isdisjoint(read_for(task, cells, rules, is_top=True))


def _hidden_labels_message(name: str, part: RawSplit) -> str:
    first_column = next(iter(part.cells.values()))
    found = first_few([repr(cell or "") for cell in dict.fromkeys(first_column)], 3)
    return (
        f"{part.name}: no {PARTS[name]} label occurs in training (found {found}), so they are "
        "probably hidden. Label these rows with `offlang train` and `offlang predict`. Or score "
        "others with --split. If they are other names for the training labels, give --map OLD=NEW."
    )


def _coded_rows(
    part: RawSplit, hierarchy: Hierarchy, codes: Ints, rules: Relabelling, under: Mapping[str, str]
) -> Rows:
    """Give a split's rows their label codes."""
    overruled = {
        task: {part.rows.ids[row] for row in rows}
        for task, rows in overruled_rows(part.cells, hierarchy, codes, rules, under).items()
    }
    rows = replace(part.rows, codes=codes, overruled=overruled)
    return replace(rows, minus_ones=find_minus_ones(part.cells, hierarchy, rows, rules))


def _without_unlabelled(part: RawSplit, rows: Rows, rules: Relabelling) -> Rows:
    """Leave out the rows that have no label. Warn of them, unless --map removed their labels."""
    name, first_column = next(iter(part.cells.items()))
    cells_left_out = set(compress(first_column, (rows.codes == NONE).all(axis=1)))
    were_mapped = cells_left_out <= rules.changes(name, cells_left_out).keys()
    return rows.labelled(part.name, suggest_map=not were_mapped)
