"""Reading the rows of a user's table.

`read_posts` streams them, which is all that `predict` needs. `read_splits` gathers them into the
training, development and test rows, from one file with a split column or from several files.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from ..basics.advice import as_flag
from ..basics.errors import MAX_CLASSES, MAX_TEXT_CHARS, InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import BLANK_BELOW, clean, key
from ..basics.types import Labels
from ..hierarchy import NONE
from ..labels.cells import read_column
from ..labels.parents import require_few_classes
from .columns import (
    TEXT_NAMES,
    evident_split_column,
    id_fault,
    likely_id_column,
    require_joinable,
    split_named,
    usual_text_column,
    warn_if_rounded,
)
from .dataset import Rows
from .label_files import joined_cells
from .options import PARTS, ReadOptions
from .table import MissingColumnError, NumberedRow, Table, as_flat_cell, score_by_names
from .table_file import TableFile

_ROWS_SHOWING_IDS = 1000

# This many rows are enough to notice that a supposed label column really holds ids.
_ROWS_SHOWING_CLASSES = 10 * MAX_CLASSES


class Post(NamedTuple):
    """One row to label. Without `has_id`, its id is its position from 0.

    `split` is "train", "dev" or "test" if a split column was named.
    """

    id: str
    text: str
    has_id: bool
    split: str | None


class _ColumnPositions(NamedTuple):
    """The positions of the columns that are read. None stands for one that the table lacks.

    `labels` maps each label column's position to True if it is a --multi column.
    """

    id: int | None
    text: int | None
    group: int | None
    split: int | None
    labels: dict[int, bool]


def read_posts(file: TableFile, options: ReadOptions) -> Iterator[Post]:
    """Check the header now, and return the rows lazily as posts. Labels are not read."""
    table, places = _open_table(file, replace(options, labels=(), group=None), needs_text=True)
    return (
        Post(
            str(position) if places.id is None else clean(row[1][places.id]),
            row[1][places.text or 0],
            places.id is not None,
            _split_of(table, row, places.split),
        )
        for position, row in enumerate(table.rows)
    )


def _split_of(table: Table, row: NumberedRow, place: int | None) -> str | None:
    """Return "train", "dev" or "test" from the row's cell at `place`. None if `place` is None."""
    if place is None:
        return None
    number, cells = row
    return split_named(str(cells[place]), f"{table.where(number)}: {table.header[place]!r}")


def _open_table(
    file: TableFile, options: ReadOptions, *, needs_text: bool
) -> tuple[Table, _ColumnPositions]:
    """Find the columns that the options name. The table's rows are checked as they are read."""
    if file.lines:
        # --id may still name a column in the files of labels or predictions.
        options = replace(options, id=None)
    columns = (options.text, options.id, *options.labels, options.group, options.named_split_column)
    named = [name for name in columns if name]
    table = file.read(
        score_by_names([*named, *TEXT_NAMES, "id"]), [*named, *options.by], may_be_lines=not named
    )
    text_name = options.text or usual_text_column(table)
    if text_name is None and needs_text:
        message = f"{file.name}: name the column of texts with --text. {table.describe()}"
        if len(table.header) == 1 and table.place == "line":
            message += " If each line is a post, give --lines."
        raise MissingColumnError(message, "text")
    id_name = options.id or ("id" if "id" in table.keys else None)
    id_place, text, group, split = (
        None if name is None else table.column(name)
        for name in (id_name, text_name, options.group, options.named_split_column)
    )
    labels = {table.column(name): name in options.multi for name in options.labels}

    likely = likely_id_column(table.header) if id_place is None else None
    if likely is not None and likely not in (text, *labels):
        first_rows, table = table.peek(_ROWS_SHOWING_IDS)
        if not id_fault([row[likely] if type(row[likely]) is str else "" for row in first_rows]):
            id_place, name = likely, table.header[likely]
            if needs_text:
                note(f"{file.name}: taking the ids from {name}; --id names another column")

    places = _ColumnPositions(id_place, text, group, split, labels)
    return table._replace(rows=_checked_rows(file, table, places, needs_text=needs_text)), places


def _checked_rows(
    file: TableFile, table: Table, places: _ColumnPositions, *, needs_text: bool
) -> Iterator[NumberedRow]:
    """Yield the rows, and raise an error for a text or id cell that is not a string.

    At the end, report how many rows had an empty text.
    """
    used = (places.id, places.text if needs_text else None, places.group, places.split)
    must_be_strings = [place for place in used if place is not None]
    empty_texts = 0
    has_warned_of_rounding = False
    for row in _without_repeated_headers(file, table):
        _, cells = row
        for place in must_be_strings:
            # Checked here first, since a call for every cell would slow long files.
            if type(cells[place]) is not str or len(cells[place]) > MAX_TEXT_CHARS:
                table.text_at(row, place)
        if places.id is not None and "+" in cells[places.id] and not has_warned_of_rounding:
            has_warned_of_rounding = warn_if_rounded(file.name, [clean(cells[places.id])])
        empty_texts += needs_text and not cells[places.text or 0].strip()
        yield row
    if empty_texts:
        note(f"{file.name}: kept {counted(empty_texts, 'row')} with an empty text")


def _without_repeated_headers(file: TableFile, table: Table) -> Iterator[NumberedRow]:
    """Skip the header where it comes again, as it does in files that were joined end to end."""
    width, header_keys = len(table.header), table.keys
    repeats = 0
    # A file may start with a header although --columns gave it one.
    may_be_header = bool(file.columns)
    for number, cells in table.rows:
        is_repeat = width > 1 and cells[:width] == table.header
        if may_be_header and not is_repeat:
            is_repeat = [key(str(cell)) for cell in cells[:width]] == header_keys
        if is_repeat:
            repeats += 1
        else:
            may_be_header = False
            yield number, cells
    if repeats:
        note(f"{file.name}: skipped {counted(repeats, 'repeat')} of the header")


@dataclass(frozen=True)
class RawSplit:
    """The training, development or test rows, before their cells are parsed as labels.

    - `name` is the split's name in messages, such as "posts.csv (test rows)".
    - `rows` holds the ids and texts, with no label codes yet.
    - `cells` maps each label column's name to its cells.
    """

    name: str
    rows: Rows
    cells: dict[str, list[Any]]


def read_splits(
    source: Any, options: ReadOptions, held_out: Sequence[str], needs_text: bool
) -> tuple[dict[str, RawSplit], dict[str, list[str]]]:
    """Read a source's splits, and return two dicts that are keyed by the split's name.

    The first has the training split, and any of the `held_out` splits that the source has. The
    second has the texts of every held-out split, even one that was not asked for.

    `needs_text` is False when predictions are only scored. Texts are then optional, but ids must be
    unique.
    """
    _require_consistent(options)
    parts = _read_file("train", source, options, needs_text)
    held_out_texts: dict[str, list[str]] = {}
    # The split column divides the source. A file of held-out rows is held out whole.
    as_one_set = replace(options, split_column="none")
    for part in ("dev", "test"):
        given = options.held_out_table(part)
        if given is not None and part in parts:
            marked = parts.pop(part)
            held_out_texts.setdefault("unused", []).extend(marked.rows.texts)
            warn(f"{marked.name}: neither trained on nor scored, since --{part} takes their place")
        if given is not None and part in held_out:
            parts |= _read_file(part, given, as_one_set, needs_text)
        if part in parts:
            held_out_texts[part] = parts[part].rows.texts
        elif given is not None and needs_text:
            # Its labels may be hidden or missing.
            posts = read_posts(options.file_of_part(part, given), replace(as_one_set, id=None))
            held_out_texts[part] = [post.text for post in posts]
    has_dev = "dev" in parts or options.dev is not None
    if has_dev and list(held_out) == ["test"] and "test" not in parts:
        note("there is no test set; to score on the development set, give --split dev")
    return {part: parts[part] for part in ("train", *held_out) if part in parts}, held_out_texts


def _read_file(
    part: str, source: Any, options: ReadOptions, needs_text: bool
) -> dict[str, RawSplit]:
    """Read one split's table with its labels. A table with a split column gives several splits."""
    file, label_files = options.file_of_part(part, source), options.label_files(part)
    table, places, lines = _all_rows(part, file, options, needs_text)
    columns = table.by_column([list(map(as_flat_cell, cells)) for _, cells in lines])

    def column(place: int | None) -> list[str]:
        return ["" if place is None else str(cells[place]) for _, cells in lines]

    split_column = options.named_split_column
    if options.split_column is None:
        split_column = evident_split_column(file.name, options.without_named(columns))
    split_place = None if split_column is None else table.column(split_column)
    splits = [_split_of(table, line, split_place) for line in lines]

    ids = None if places.id is None else list(map(clean, column(places.id)))
    if ids is not None:
        # A column such as post_id is only likely to hold ids, so there a repeat is no fault.
        is_surely_ids = table.keys[places.id or 0] == "id"
        if options.id or (is_surely_ids and (label_files or not needs_text)):
            for some in [ids] if label_files else _by_split(ids, splits):
                require_joinable(file.name, some)
        faults = map(id_fault, _by_split(ids, splits) if is_surely_ids else [ids])
        if fault := next(filter(None, faults), None):
            note(f"{file.name} {fault}; so rows are numbered from 0 instead")
            ids = None
    rows = Rows(
        ids=ids or list(map(str, range(len(lines)))),
        texts=column(places.text),
        codes=np.full((len(lines), 0), NONE),
        groups=None if places.group is None else _groups(column(places.group), splits),
        has_ids=ids is not None,
        places=[table.where(number) for number, _ in lines],
        columns=columns,
    )
    if label_files:
        pairs = zip(options.labels, label_files, strict=True)
        cells = {task: joined_cells(labels, task, rows, options) for task, labels in pairs}
    else:
        cells = dict(zip(options.labels, _label_cells(table, places, lines), strict=True))
    whole = RawSplit(file.name, rows, cells)
    return {part: whole} if split_column is None else _divided(whole, splits, split_column)


def _all_rows(
    part: str, file: TableFile, options: ReadOptions, needs_text: bool
) -> tuple[Table, _ColumnPositions, list[NumberedRow]]:
    """Read every row of a split's table, but stop early if a label column has too many classes."""
    if part != "train":
        options = replace(options, group=None)
    if options.label_files(part):
        options = replace(options, labels=())
    elif options.lines:
        raise InputError(
            f"with --lines, {file.name} holds only texts; name the file of its labels with "
            f"--{part}-labels"
        )
    try:
        table, places = _open_table(file, options, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column not in options.labels:
            raise
        raise InputError(
            f"name the label columns with --labels, or a file of labels with --{part}-labels: "
            f"{error}"
        ) from None
    first_rows = list(islice(table.rows, _ROWS_SHOWING_CLASSES))
    if not first_rows:
        raise InputError(f"{file.name} has no labelled row")
    for name, cells in zip(options.labels, _label_cells(table, places, first_rows), strict=True):
        if name not in options.multi:
            labels = read_column(name, cells, options.relabelling, BLANK_BELOW)
            require_few_classes(name, dict.fromkeys(filter(None, labels)))
    return table, places, [*first_rows, *table.rows]


def _label_cells(
    table: Table, places: _ColumnPositions, rows: list[NumberedRow]
) -> list[list[Any]]:
    """Return the cells of each label column. A cell that lists several labels is a tuple."""
    return [
        [table.label_at(row, place, is_multi) for row in rows]
        for place, is_multi in places.labels.items()
    ]


def _by_split(ids: list[str], splits: list[str | None]) -> list[list[str]]:
    """Return the ids of each split. As in separate files, two splits may use the same ids."""
    return [
        list(compress(ids, [own == split for own in splits])) for split in dict.fromkeys(splits)
    ]


def _groups(cells: list[str], splits: list[str | None]) -> Labels:
    """Name each row's group. A row with an empty group cell gets a group of its own."""
    # The names decide the folds, so a row's number must be what it would be in a separate file.
    rows_so_far: Counter[str | None] = Counter()
    names = []
    for group, split in zip(map(clean, cells), splits, strict=True):
        names.append(f"group {group}" if group else f"row {rows_so_far[split]}")
        rows_so_far[split] += 1
    return np.array(names, dtype=object)


def _require_consistent(options: ReadOptions) -> None:
    """Refuse options that contradict each other, or that need one that was not given."""
    given = options.given
    for part in PARTS:
        label_files = options.label_files(part)
        has_texts = part == "train" or part in given
        if label_files and not (has_texts and len(label_files) == len(options.labels)):
            texts = "a SOURCE of texts" if part == "train" else f"--{part}"
            raise InputError(
                f"--{part}-labels goes with {texts}, once for each label column and in their "
                f"order: {first_few(options.labels, 20)}. --labels names them. If one file "
                "holds them all, name it each time."
            )
    of_columns = [name for name in ("split_column", "text", "group", "columns") if name in given]
    if options.lines and of_columns:
        raise InputError(f"--lines reads no columns, so it cannot go with {as_flag(of_columns[0])}")


def _divided(whole: RawSplit, splits: list[str | None], column: str) -> dict[str, RawSplit]:
    """Divide a table's rows into the splits that its split column names."""
    sizes = Counter(splits)
    found = [part for part in PARTS if sizes[part]]
    summary = ", ".join(counted(sizes[part], f"{PARTS[part]} row") for part in found)
    if "train" not in found:
        raise InputError(
            f"{whole.name} has no training rows: the column {column!r} gives {summary}"
        )
    note(f"{whole.name}: the column {column!r} gives {summary}; --split-column none ignores it")
    # Predictions may be for the whole table, unless two parts share an id.
    are_ids_distinct = id_fault(whole.rows.ids) is None
    parts = {}
    for part in found:
        is_in_part = np.array(splits) == part
        rows = whole.rows.select(is_in_part)
        parts[part] = RawSplit(
            f"{whole.name} ({PARTS[part]} rows)",
            rows if are_ids_distinct else replace(rows, selected_from=None),
            {name: list(compress(cells, is_in_part)) for name, cells in whole.cells.items()},
        )
    return parts
