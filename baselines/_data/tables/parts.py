"""A user's training, development and test rows, from separate files or by a split column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

import numpy as np

from ..._base.arrays import Labels
from ..._base.errors import InputError, counted, first_few
from ..._base.limits import MAX_CLASSES
from ..._base.notes import note
from ..._base.spelling import key
from ..._taxonomy import NONE
from ..._taxonomy.inference import require_few_classes
from ..._taxonomy.labels import BLANK_BELOW, read_column
from ..reading import PARTS, Reading, as_flag
from ..records import Rows
from .columns import MissingColumnError
from .ids import id_fault, require_joinable
from .posts import Post, read_posts
from .separate_labels import joined_cells
from .split_column import evident_split_column, part_named
from .table_file import TableFile

# A column of ids that was taken for labels shows in this many rows, however long the file.
_ROWS_SHOWING_CLASSES = 10 * MAX_CLASSES


@dataclass(frozen=True)
class Part:
    """The training, development or test rows, before their cells are understood as labels.

    `name` is what messages call them, `rows` has no label codes yet, and `cells` holds the cells
    of each label column.
    """

    name: str
    rows: Rows
    cells: dict[str, list[Any]]


@dataclass(frozen=True)
class PartReader:
    """Reads the files of one source. Scoring needs no texts, but needs ids that differ."""

    reading: Reading
    needs_text: bool

    def read(self, source: Any, held_out: Sequence[str]) -> tuple[dict[str, Part], list[str]]:
        """Return the part "train", and those of the `held_out` parts that the source has.

        Beside them come the texts of every development and test row, asked for or not.
        """
        _require_consistent(self.reading)
        parts = self._read_file("train", source)
        for part in held_out:
            table = self.reading.held_out_table(part)
            if table is not None:
                parts |= self._read_file(part, table)
        has_dev = "dev" in parts or self.reading.dev is not None
        if has_dev and list(held_out) == ["test"] and "test" not in parts:
            note("there is no test set; to score on the development set, give --split dev")
        asked = {part: parts[part] for part in ("train", *held_out) if part in parts}
        return asked, [*self._texts("dev", parts), *self._texts("test", parts)]

    def _texts(self, part: str, parts: dict[str, Part]) -> list[str]:
        """Return a held-out part's texts, if there is one. Its labels may be hidden or missing."""
        table = self.reading.held_out_table(part)
        if part in parts:
            return parts[part].rows.texts
        if table is None or not self.needs_text:
            return []
        only_texts = replace(self.reading, labels=(), group=None, id=None)
        return [
            post.text for post in read_posts(self.reading.file_of_part(part, table), only_texts)
        ]

    def _read_file(self, part: str, table: Any) -> dict[str, Part]:
        """Read the table of one part with its labels. A split column makes several parts of it."""
        reading = self.reading
        file, label_files = reading.file_of_part(part, table), reading.label_files(part)
        posts = self._posts(part, file)
        split_column = reading.named_split_column
        if not reading.has_split:
            split_column, posts = _with_evident_split(file.name, posts, reading)
        # A column such as post_id is only likely to hold ids, so there a repeat is no fault.
        if reading.id or (posts[0].id_column == "id" and (label_files or not self.needs_text)):
            for ids in _ids_by_part(posts, as_one=bool(label_files)):
                require_joinable(file.name, ids)
        posts = _with_usable_ids(file.name, posts)
        rows = _rows(file.name, posts)
        if label_files:
            cells = {
                task: joined_cells(path, task, rows, file.name, reading)
                for task, path in zip(reading.labels, label_files, strict=True)
            }
        else:
            cells = _cells(posts, reading.labels)
        whole = Part(file.name, rows, cells)
        if split_column is None:
            return {part: whole}
        return _divided(whole, posts, split_column)

    def _posts(self, part: str, file: TableFile) -> list[Post]:
        """Read every row of a part's table, with its labels unless they are in other files."""
        reading = self.reading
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
            stream = read_posts(
                file, reading, needs_text=self.needs_text, may_hold_split=not reading.has_split
            )
        except MissingColumnError as error:
            if error.column not in reading.labels:
                raise
            raise InputError(f"{error} {_missing_labels_hint(part)}") from None
        posts = list(islice(stream, _ROWS_SHOWING_CLASSES))
        _require_few_classes(posts, reading)
        posts += stream
        if not posts:
            raise InputError(f"{file.name} has no labelled row")
        return posts


def _require_consistent(reading: Reading) -> None:
    """Refuse options that contradict each other, or that need one that was not given."""
    given = reading.given
    for part in ("dev", "test"):
        if reading.named_split_column and part in given:
            raise InputError(
                f"--split-column and --{part} both say which the {PARTS[part]} rows are; give only "
                "one of them"
            )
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


def _missing_labels_hint(part: str) -> str:
    if part == "train":
        return "Name the label columns with --labels, or a file of labels with --train-labels."
    return f"If the {PARTS[part]} labels are in a file of their own, name it with --{part}-labels."


def _cells(posts: list[Post], names: Sequence[str]) -> dict[str, list[Any]]:
    """Return the cells of each label column."""
    return {name: [post.labels[place] for post in posts] for place, name in enumerate(names)}


def _require_few_classes(posts: list[Post], reading: Reading) -> None:
    for name, cells in _cells(posts, reading.labels).items():
        if name not in reading.multi:
            labels = read_column(name, cells, reading.relabelling, BLANK_BELOW)
            require_few_classes(name, dict.fromkeys(filter(None, labels)))


def _with_evident_split(
    name: str, posts: list[Post], reading: Reading
) -> tuple[str | None, list[Post]]:
    """Find a column that holds the names of splits, and give each post its part."""
    has_role = {key(column) for column in (*reading.labels, reading.group or "")}
    unused = [heading for heading in posts[0].cells if key(heading) not in has_role]
    column = evident_split_column(
        name, {heading: [post.cells[heading] for post in posts] for heading in unused}
    )
    if column is None:
        return None, posts
    return column, [
        post._replace(part=part_named(str(post.cells[column]), f"{name}, {post.place}: {column!r}"))
        for post in posts
    ]


def _ids_by_part(posts: list[Post], *, as_one: bool = False) -> list[list[str]]:
    """Return the ids that must differ. As in separate files, those of two parts need not."""
    ids: dict[str | None, list[str]] = {}
    for post in posts:
        ids.setdefault(None if as_one else post.part, []).append(post.id)
    return list(ids.values())


def _with_usable_ids(name: str, posts: list[Post]) -> list[Post]:
    """Number the rows, with a note, if their ids are empty or repeat."""
    id_lists = _ids_by_part(posts, as_one=posts[0].id_column != "id")
    faults = [fault for fault in map(id_fault, id_lists) if fault is not None]
    if not faults:
        return posts
    note(f"{name} {faults[0]}; so rows are numbered from 0 instead")
    return [post._replace(id=str(number), id_column=None) for number, post in enumerate(posts)]


def _rows(name: str, posts: list[Post]) -> Rows:
    """Return the ids, texts and groups of the file `name`, with no label codes yet."""
    return Rows(
        ids=[post.id for post in posts],
        texts=[post.text for post in posts],
        codes=np.full((len(posts), 0), NONE),
        groups=None if posts[0].group is None else _groups(posts),
        has_ids=posts[0].id_column is not None,
        places=[f"{name}, {post.place}" for post in posts],
        columns={heading: [post.cells[heading] for post in posts] for heading in posts[0].cells},
    )


def _groups(posts: list[Post]) -> Labels:
    """Name each row's group. A row with an empty group cell gets a group of its own."""
    # The names decide the folds, so a row's number must be what it would be in a separate file.
    is_numbered = posts[0].id_column != "id" or all(
        post.id == str(number) for number, post in enumerate(posts)
    )
    rows_so_far: Counter[str | None] = Counter()
    names = []
    for post in posts:
        row = rows_so_far[post.part] if is_numbered else post.id
        names.append(f"group {post.group}" if post.group else f"row {row}")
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
            rows if are_ids_distinct else replace(rows, listed=[]),
            {name: list(compress(cells, is_in_part)) for name, cells in whole.cells.items()},
        )
    return parts
