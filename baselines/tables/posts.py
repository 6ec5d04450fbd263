"""The posts in a user's table.

`read_posts` streams them, which is all that `predict` needs. `read_parts` gathers them into the
training, development and test rows, from one file with a split column or from several files.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from ..basics.advice import as_flag
from ..basics.errors import MAX_CLASSES, MAX_TEXT_CHARS, InputError, counted, first_few
from ..basics.notes import note, warn
from ..basics.spelling import clean, key
from ..basics.types import Labels
from ..hierarchy import NONE
from ..labels.cells import BLANK_BELOW, read_column
from ..labels.parents import require_few_classes
from .columns import (
    TEXT_NAMES,
    evident_split_column,
    id_fault,
    likely_id_column,
    part_named,
    require_joinable,
    usual_text_column,
    warn_if_rounded,
)
from .dataset import Rows
from .label_files import joined_cells
from .reading import PARTS, Reading
from .table import MissingColumnError, NumberedRow, Table, as_flat_cell, score_by_names
from .table_file import TableFile

_ROWS_SHOWING_IDS = 1000

# A column of ids that was taken for labels shows in this many rows, however long the file.
_ROWS_SHOWING_CLASSES = 10 * MAX_CLASSES


class Post(NamedTuple):
    """One row, and its `place`, such as "posts.csv, line 7".

    Its id is from the column `id_column`, or without one its position from 0. A label is a tuple
    if its cell lists several. `part` is what the split column says of it. `cells` is the whole row.
    """

    id: str
    text: str
    labels: list[Any]
    group: str | None
    place: str
    id_column: str | None
    part: str | None
    cells: list[str]


class _Places(NamedTuple):
    """The positions of the columns that are read. None stands for one that the table lacks.

    `labels` leads from each label column's position to whether its cells may list several.
    """

    id: int | None
    text: int | None
    group: int | None
    split: int | None
    labels: dict[int, bool]


def read_posts(
    file: TableFile, reading: Reading, *, needs_text: bool = True
) -> tuple[Table, Iterator[Post]]:
    """Check the header now. Return the table for its header, and its rows lazily as posts."""
    if file.lines:
        # --id may still name a column in the files of labels or predictions.
        reading = replace(reading, id=None)
    columns = (reading.text, reading.id, *reading.labels, reading.group, reading.named_split_column)
    named = [name for name in columns if name]
    table = file.read(
        score_by_names([*named, *TEXT_NAMES, "id"]), [*named, *reading.by], may_be_lines=not named
    )
    text_name = reading.text or usual_text_column(table)
    if text_name is None and needs_text:
        message = f"{file.name}: name the column of texts with --text. {table.describe()}"
        if len(table.header) == 1 and table.place == "line":
            message += " If each line is a post, give --lines."
        raise MissingColumnError(message, "text")
    id_name = reading.id or ("id" if "id" in table.keys else None)
    id_place, text, group, split = (
        None if name is None else table.column(name)
        for name in (id_name, text_name, reading.group, reading.named_split_column)
    )
    labels = {table.column(name): name in reading.multi for name in reading.labels}

    likely = likely_id_column(table.header) if id_place is None else None
    if likely is not None and likely not in (text, *labels):
        first_rows, table = table.peek(_ROWS_SHOWING_IDS)
        if not id_fault([row[likely] if type(row[likely]) is str else "" for row in first_rows]):
            id_place, name = likely, table.header[likely]
            if needs_text:
                note(f"{file.name}: taking the ids from {name}; --id names another column")

    places = _Places(id_place, text, group, split, labels)
    return table, _posts(file, table, places, needs_text=needs_text)


def _posts(file: TableFile, table: Table, places: _Places, *, needs_text: bool) -> Iterator[Post]:
    """Yield a post for each row, and at the end say how many had an empty text."""
    used = (places.id, places.text if needs_text else None, places.group, places.split)
    must_be_strings = [place for place in used if place is not None]
    id_column = None if places.id is None else key(table.header[places.id])
    empty_texts = 0
    has_warned_of_rounding = False
    for position, row in enumerate(_without_repeated_headers(file, table)):
        number, cells = row
        for place in must_be_strings:
            # Checked here first, since a call for every cell would slow long files.
            if type(cells[place]) is not str or len(cells[place]) > MAX_TEXT_CHARS:
                table.text_at(row, place)
        labels = [table.label_at(row, place, is_multi) for place, is_multi in places.labels.items()]
        where, part = table.where(number), None
        if places.split is not None:
            heading = table.header[places.split]
            part = part_named(cells[places.split], f"{where}: {heading!r}")
        post = Post(
            str(position) if places.id is None else clean(cells[places.id]),
            "" if places.text is None else str(cells[places.text]),
            labels,
            None if places.group is None else clean(cells[places.group]),
            where,
            id_column,
            part,
            list(map(as_flat_cell, cells)),
        )
        if "+" in post.id and not has_warned_of_rounding:
            has_warned_of_rounding = warn_if_rounded(file.name, [post.id])
        if not post.text.strip():
            empty_texts += 1
        yield post
    if empty_texts and needs_text:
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
class Part:
    """The training, development or test rows, before their cells are understood as labels.

    `name` is what messages call them, `rows` has no label codes yet, and `cells` holds the cells
    of each label column.
    """

    name: str
    rows: Rows
    cells: dict[str, list[Any]]


def read_parts(
    source: Any, reading: Reading, held_out: Sequence[str], needs_text: bool
) -> tuple[dict[str, Part], dict[str, list[str]]]:
    """Return the part "train", and those of the `held_out` parts that the source has.

    Beside them come the texts of every held-out part, asked for or not. Scoring needs no texts,
    but needs ids that differ.
    """
    _require_consistent(reading)
    parts = _read_file("train", source, reading, needs_text)
    held_out_texts: dict[str, list[str]] = {}
    # The split column divides the source. A file of held-out rows is held out whole.
    as_one_set = replace(reading, split_column="none")
    for part in ("dev", "test"):
        given = reading.held_out_table(part)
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
            only_texts = replace(as_one_set, labels=(), group=None, id=None)
            _, posts = read_posts(reading.file_of_part(part, given), only_texts)
            held_out_texts[part] = [post.text for post in posts]
    has_dev = "dev" in parts or reading.dev is not None
    if has_dev and list(held_out) == ["test"] and "test" not in parts:
        note("there is no test set; to score on the development set, give --split dev")
    return {part: parts[part] for part in ("train", *held_out) if part in parts}, held_out_texts


def _read_file(part: str, source: Any, reading: Reading, needs_text: bool) -> dict[str, Part]:
    """Read the table of one part with its labels. A split column makes several parts of it."""
    file, label_files = reading.file_of_part(part, source), reading.label_files(part)
    table, posts = _all_posts(part, file, reading, needs_text)
    columns = table.by_column([post.cells for post in posts])
    split_column = reading.named_split_column
    if reading.split_column is None:
        split_column, posts = _with_evident_split(file.name, columns, posts, reading)

    # A column such as post_id is only likely to hold ids, so there a repeat is no fault.
    is_surely_ids = posts[0].id_column == "id"
    if reading.id or (is_surely_ids and (label_files or not needs_text)):
        for ids in _ids_by_part(posts, as_one=bool(label_files)):
            require_joinable(file.name, ids)
    fault = next(filter(None, map(id_fault, _ids_by_part(posts, as_one=not is_surely_ids))), None)
    if fault:
        note(f"{file.name} {fault}; so rows are numbered from 0 instead")
        posts = [post._replace(id=str(number), id_column=None) for number, post in enumerate(posts)]

    rows = Rows(
        ids=[post.id for post in posts],
        texts=[post.text for post in posts],
        codes=np.full((len(posts), 0), NONE),
        groups=None if posts[0].group is None else _groups(posts),
        has_ids=posts[0].id_column is not None,
        places=[post.place for post in posts],
        columns=columns,
    )
    cells = {
        task: joined_cells(label_files[place], task, rows, reading)
        if label_files
        else [post.labels[place] for post in posts]
        for place, task in enumerate(reading.labels)
    }
    whole = Part(file.name, rows, cells)
    return {part: whole} if split_column is None else _divided(whole, posts, split_column)


def _all_posts(
    part: str, file: TableFile, reading: Reading, needs_text: bool
) -> tuple[Table, list[Post]]:
    """Read every row of a part's table, with its labels unless they are in other files."""
    if part != "train":
        reading = replace(reading, group=None)
    if reading.label_files(part):
        reading = replace(reading, labels=())
    elif reading.lines:
        raise InputError(
            f"with --lines, {file.name} holds only texts; name the file of its labels with "
            f"--{part}-labels"
        )
    try:
        table, stream = read_posts(file, reading, needs_text=needs_text)
    except MissingColumnError as error:
        if error.column not in reading.labels:
            raise
        raise InputError(
            f"name the label columns with --labels, or a file of labels with --{part}-labels: "
            f"{error}"
        ) from None
    posts = list(islice(stream, _ROWS_SHOWING_CLASSES))
    if not posts:
        raise InputError(f"{file.name} has no labelled row")
    for place, name in enumerate(reading.labels):
        if name not in reading.multi:
            cells = [post.labels[place] for post in posts]
            labels = read_column(name, cells, reading.relabelling, BLANK_BELOW)
            require_few_classes(name, dict.fromkeys(filter(None, labels)))
    return table, [*posts, *stream]


def _require_consistent(reading: Reading) -> None:
    """Refuse options that contradict each other, or that need one that was not given."""
    given = reading.given
    for part in PARTS:
        label_files = reading.label_files(part)
        has_texts = part == "train" or part in given
        if label_files and not (has_texts and len(label_files) == len(reading.labels)):
            texts = "a SOURCE of texts" if part == "train" else f"--{part}"
            raise InputError(
                f"--{part}-labels goes with {texts}, once for each label column and in their "
                f"order: {first_few(reading.labels, 20)}. --labels names them. If one file "
                "holds them all, name it each time."
            )
    of_columns = [name for name in ("split_column", "text", "group", "columns") if name in given]
    if reading.lines and of_columns:
        raise InputError(f"--lines reads no columns, so it cannot go with {as_flag(of_columns[0])}")


def _with_evident_split(
    name: str, columns: Mapping[str, list[str]], posts: list[Post], reading: Reading
) -> tuple[str | None, list[Post]]:
    """Find a column that holds the names of splits, and give each post its part."""
    column = evident_split_column(name, reading.without_named(columns))
    if column is None:
        return None, posts
    return column, [
        post._replace(part=part_named(cell, f"{post.place}: {column!r}"))
        for post, cell in zip(posts, columns[column], strict=True)
    ]


def _ids_by_part(posts: list[Post], *, as_one: bool) -> list[list[str]]:
    """Return the ids that must differ. As in separate files, those of two parts need not."""
    ids: dict[str | None, list[str]] = {}
    for post in posts:
        ids.setdefault(None if as_one else post.part, []).append(post.id)
    return list(ids.values())


def _groups(posts: list[Post]) -> Labels:
    """Name each row's group. A row with an empty group cell gets a group of its own."""
    # The names decide the folds, so a row's number must be what it would be in a separate file.
    rows_so_far: Counter[str | None] = Counter()
    names = []
    for post in posts:
        names.append(f"group {post.group}" if post.group else f"row {rows_so_far[post.part]}")
        rows_so_far[post.part] += 1
    return np.array(names, dtype=object)


def _divided(whole: Part, posts: list[Post], column: str) -> dict[str, Part]:
    """Share a table's rows out among the parts that its split column names."""
    sizes = Counter(post.part for post in posts)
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
        is_in_part = np.array([post.part == part for post in posts])
        rows = whole.rows.select(is_in_part)
        parts[part] = Part(
            f"{whole.name} ({PARTS[part]} rows)",
            rows if are_ids_distinct else replace(rows, selected_from=None),
            {name: list(compress(cells, is_in_part)) for name, cells in whole.cells.items()},
        )
    return parts
