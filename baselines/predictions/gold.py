"""Reading the GOLD argument of `score` and `compare`, and its columns for --by."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..basics.errors import MAX_SLICES, InputError, error_prefix, first_few
from ..basics.spelling import BLANK_AT_TOP, clean, key
from ..basics.types import Labels
from ..datasets.loader import Loader, dataset_name
from ..hierarchy import NONE
from ..labels.cells import AS_WRITTEN, read_column
from ..model.model_file import is_model
from ..tables.cards import is_card
from ..tables.class_names import read_class_names
from ..tables.columns import evident_split_column
from ..tables.dataset import Dataset, Rows
from ..tables.label_files import LabelFile
from ..tables.labelled import label_splits
from ..tables.options import PARTS, ReadOptions
from ..tables.posts import RawSplit
from ..tables.table import UnusableCell
from ..text.languages import UNKNOWN


def read_gold(
    loader: Loader, source: str, task: str | None, split: str | None, *, needs_text: bool
) -> Dataset:
    """Read a dataset, a card, a table with named label columns, or an id,label file."""
    if is_model(source):
        raise InputError(f"{source} is a model file; the gold labels come first, then the model")
    if needs_text or not _is_label_file(source, loader.options):
        data = loader.load(source, split, needs_text=needs_text)
    else:
        data = _read_label_file(loader, source, task, split)
    # A column of --by that cannot serve is refused now, before any system is read or trained.
    slicing_columns(data)
    return data


def _read_label_file(loader: Loader, path: str, task: str | None, split: str | None) -> Dataset:
    """Read a plain file of gold labels as a dataset of one task, all of whose rows are scored."""
    options, name = loader.options, (task or "label").strip()
    file = options.file(path)
    label_file = LabelFile(file, options, [name, *options.by])
    answers = label_file.answers(task, is_gold=True)
    has_split = options.split_column is None and evident_split_column(file.name, answers.others)
    lacks_texts = options.text is not None and key(options.text) not in answers.others
    if has_split or lacks_texts or split in PARTS or loader.folder.sample:
        # Only the reader of full tables can handle these cases, or explain why they fail.
        as_table = replace(loader, options=replace(options, labels=(answers.column or name,)))
        return read_gold(as_table, path, task, split, needs_text=False)
    heading = answers.column or name
    names_of_classes = read_class_names(file, [heading]).get(heading)
    class_names = {name: names_of_classes} if names_of_classes else {}
    n_rows = len(answers.cells)
    ids = answers.others[answers.id_column] if answers.id_column else map(str, range(n_rows))
    rows = Rows(
        list(map(clean, ids)),
        answers.texts or [""] * n_rows,
        np.full((n_rows, 0), NONE),
        has_ids=answers.id_column is not None,
        places=label_file.lines(answers),
        columns=label_file.columns if answers.column else answers.others,
    )
    splits = {"train": RawSplit(answers.name, rows, {name: answers.cells})}
    labelled = label_splits(splits, options, class_names, keeps_unlabelled=True)
    loader.refuse_cut_of_no_task(labelled.hierarchy)
    rows = labelled.rows["train"]
    is_empty = np.array([key(cell) in BLANK_AT_TOP for cell in answers.cells])
    return Dataset(
        file.stem,
        title="",
        language=UNKNOWN.code,
        hierarchy=labelled.hierarchy,
        train=rows,
        is_users=True,
        options=options,
        scales=labelled.scales,
        used_rules=labelled.used_rules,
        empty_cells=is_empty & (rows.codes[:, 0] == NONE),
    )


def _is_label_file(source: str, options: ReadOptions) -> bool:
    """Return True for a plain file of gold labels, and False for a dataset, a card or a corpus."""
    if dataset_name(source) or is_card(source):
        return False
    return not options.describes_a_table and (source == "-" or Path(source).exists())


def slicing_columns(data: Dataset) -> dict[str, Labels]:
    """Return each gold row's value in each column of --by.

    Raise an error for an unusable column.
    """
    heading_of = {key(heading): heading for heading in data.scored.columns}
    columns = {}
    for name in data.options.by:
        if key(name) not in heading_of:
            headings = [heading for heading in data.scored.columns if heading and heading != name]
            choices = f"choose from {first_few(headings, 20)}" if headings else "it has no header"
            raise InputError(f"--by {name}: {data.name} has no such column; {choices}")
        heading = heading_of[key(name)]
        with error_prefix(f"--by {name}"):
            columns[heading] = _values(data.scored.columns[heading])
    return columns


def _values(cells: Sequence[str]) -> Labels:
    """Return a --by column's values, merging those that differ only in case or spacing."""
    for cell in cells:
        if isinstance(cell, UnusableCell):
            raise InputError(f"the column {cell.problem}")
    spelled = read_column("", list(map(clean, cells)), AS_WRITTEN, blanks=())
    n_values = len(set(spelled))
    if n_values > MAX_SLICES:
        raise InputError(
            f"the column has {n_values:,} different values, and at most {MAX_SLICES} can be "
            "shown. Group them in a column of their own first."
        )
    return np.array(spelled, dtype=object)
