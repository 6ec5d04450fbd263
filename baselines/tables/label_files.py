"""Files of gold labels or predictions, which need no header and no texts.

`LabelFile` finds the labels and ids in one. `row_ids` then joins them to a table's rows: by id if
both have ids, and otherwise by position.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..basics.errors import InputError, counted, first_few
from ..basics.notes import note
from ..basics.spelling import as_number, clean, key
from ..text.copies import FINGERPRINT, fingerprint
from .columns import (
    TEXT_NAMES,
    id_fault,
    likely_id_column,
    require_joinable,
    usual_text_column,
    warn_if_rounded,
)
from .dataset import Rows
from .reading import Reading
from .table import OTHER_LAYOUTS, STORED_INDEX, SURELY_HEADER, UNNAMED, NumberedRow, trimmed
from .table_file import TableFile

PREDICTED_NAMES = ("prediction", "predicted", "pred", "label_pred")
LABEL_NAMES = ("label", "class")
# The column in which `predict` says which of its labels --map has renamed already.
MAPPED = "mapped"
_GOLD_NAMES = ("gold", "label_gold")
# pandas writes a series under this header.
_SERIES_HEADER = ["", "0"]

_IDS_ADVICE = "Otherwise both files need ids; --id names their column."

_SEPARATORS = ",;\t"


@dataclass(frozen=True)
class Answers:
    """The label cells of the file `name`, with its ids and texts if it has any.

    `column` is the heading of the cells, as `key` spells it. `fingerprints` stand for the texts,
    and may be all that `predict` wrote of them. `index` is a column with no heading, as pandas and
    R write one. It may hold ids or be left over from shuffling, so nothing is joined by it.
    """

    name: str
    cells: list[Any]
    ids: list[str] | None = None
    texts: list[str] | None = None
    column: str | None = None
    fingerprints: list[str] | None = None
    index: list[str] | None = None


class LabelFile:
    """Labels alone, id,label with or without a header, or any table that has a label column."""

    def __init__(
        self,
        file: TableFile,
        id_name: str | None = None,
        names: Sequence[str] = (),
        known: Collection[str] = (),
    ) -> None:
        """Read the file. `names` may be its label columns, and `known` may be its labels."""
        self.name = file.name
        self._file = file
        self._id_names = [key(name) for name in (id_name, "id") if name]
        self._names = set(map(key, names))
        self._known = set(map(key, known))
        table = file.read(self._header_score, [*names, *self._id_names])
        self._rows = list(table.rows)
        are_rows_wider = bool(self._rows) and all(len(cells) > 1 for _, cells in self._rows)
        if len(table.header) == 1 and table.place == "line" and are_rows_wider:
            # The first line is an id with an empty label.
            table = table._replace(header=[*table.header, ""])
        self._table = table
        self.keys = table.keys

    @cached_property
    def predicted_tasks(self) -> list[str]:
        """The label columns, if `offlang predict` wrote this file."""
        return [name for name in self.keys if self.model_labels(name)]

    def model_labels(self, column: str | None) -> list[str]:
        """Return the labels for which `offlang predict` wrote figures beside this column."""
        # The figures of a task "rude_word" start as those of a task "rude" do.
        longer_tasks = [name for name in self.keys if name.startswith(f"{column}_")]
        others = _starts_of_figures(longer_tasks)
        return [
            name.removeprefix(start)
            for start in _starts_of_figures([str(column)])
            for name in self.keys
            if name.startswith(start) and not name.startswith(others)
        ]

    @property
    def starts_with_ids(self) -> bool:
        """Whether what --columns calls the texts are in truth the ids of an id,label file."""
        if len(self.keys) != 2 or self.keys[0] in (*self._id_names, *self._names, *LABEL_NAMES):
            return False
        first_cells = (str(cells[0]).strip() for _, cells in self._rows)
        return all(cell.isdigit() or key(cell) == "id" for cell in first_cells)

    def answers(
        self,
        task: str | None = None,
        column: str | None = None,
        *,
        is_gold: bool = False,
        is_multi: bool = False,
    ) -> Answers:
        """Return the labels in `column`, or else in the one named as usual or as the task."""
        label_place = self._label_place(task, column, is_gold=is_gold)
        if label_place is None:
            # The first line is data: a label alone, or an id and a label.
            rows, headings = [(1, self._table.header), *self._rows], [""] * len(self.keys)
            label_place, id_place = (0, None) if len(self.keys) == 1 else (1, 0)
        else:
            rows, headings, id_place = self._rows, self.keys, self._id_place(label_place)

        def cells_under(heading: str | None) -> list[str] | None:
            if heading not in headings or not any(headings):
                return None
            place = headings.index(heading)
            return [str(row[place]) for _, row in rows]

        cells = [self._table.label_at(row, label_place, is_multi) for row in rows]
        ids = None if id_place is None else self._ids(rows, id_place, is_gold=is_gold)
        texts = cells_under(usual_text_column(self._table))
        prints = None if texts is None else list(map(fingerprint, texts))
        if texts is None and self.predicted_tasks:
            prints = cells_under(FINGERPRINT)
        index = cells_under("") or cells_under(STORED_INDEX)
        heading = headings[label_place] or None
        return Answers(
            self.name, cells, ids, texts, heading, prints, index and [*map(clean, index)]
        )

    @property
    def mapped(self) -> str:
        """The pairs of --map that the model behind `predict`'s output was trained with."""
        if MAPPED not in self.keys or not self._rows:
            return ""
        _, first_row = self._rows[0]
        return clean(str(first_row[self.keys.index(MAPPED)]))

    def lines(self, answers: Answers) -> list[str]:
        """Say where each of these answers stands, as in "gold.csv, line 7"."""
        numbers = [1, *(number for number, _ in self._rows)][-len(answers.cells) :]
        return list(map(self._table.where, numbers))

    def columns(self, answers: Answers) -> dict[str, list[Any]]:
        """Return the cells of every column by its heading, if these answers had a header."""
        if len(answers.cells) != len(self._rows):
            return {}
        headings = enumerate(self._table.header)
        return {name: [cells[place] for _, cells in self._rows] for place, name in headings}

    def other_columns(self, column: str | None) -> list[str]:
        """Return the headings of what may be a second column of labels."""
        if column is None or len(self.keys) <= 2:
            return []
        id_place = self._id_place(self.keys.index(column))
        figures = _starts_of_figures(self.predicted_tasks)
        return [
            name
            for place, name in enumerate(self.keys)
            if place != id_place
            and name not in (*UNNAMED, column, *TEXT_NAMES, *self.predicted_tasks)
            and not name.startswith(figures)
        ]

    @property
    def _id_column(self) -> str | None:
        return next((name for name in self._id_names if name in self.keys), None)

    def _label_place(self, task: str | None, column: str | None, *, is_gold: bool) -> int | None:
        """Return the position of the labels under the header, or None if there is no header."""
        if self.keys == [self._id_column]:
            raise InputError(f"{self.name} has only ids; it needs a column of labels beside them")
        # One table may hold both the gold labels and the predictions.
        usual = [*(_GOLD_NAMES if is_gold else PREDICTED_NAMES), key(task or ""), *LABEL_NAMES]
        candidates = [name for name in dict.fromkeys(usual) if name and name in self.keys]
        if column:
            candidates = [column]
        elif not candidates and len(self.predicted_tasks) == 1:
            candidates = self.predicted_tasks
        # The keys of a lone JSON object may be ids, so no column of it is taken by its position.
        is_one_object = self._file.is_json and len(self._rows) == 1
        if (len(self.keys) > 2 or is_one_object) and not candidates:
            raise InputError(self._no_label_column(is_gold=is_gold))
        if not column and not self._has_header(names_labels=bool(candidates)):
            return None
        if not self._rows:
            raise InputError(f"{self.name} has a header but no rows")
        if len(candidates) > 1:
            kind = "gold labels" if is_gold else "predictions"
            note(f"{self.name}: reading the {kind} from the column {candidates[0]!r}")
        if candidates:
            return self._table.column(candidates[0])
        # Of one or two columns, the labels are the last that is not the ids.
        of_ids = (self._id_column, STORED_INDEX)
        return max(place for place, name in enumerate(self.keys) if name not in of_ids)

    def _id_place(self, label_place: int) -> int | None:
        """Find the ids: in "id", beside the labels of two columns, or in one like tweet_id."""
        if self._id_column is not None:
            return self._table.column(self._id_column)
        if len(self.keys) != 2:
            place = likely_id_column(self.keys)
            return None if place == label_place else place
        beside = 1 - label_place
        if self.keys[beside] in (*TEXT_NAMES, *self._names, *UNNAMED):
            return None
        holds_chances = any(0 < as_number(str(cells[beside])) < 1 for _, cells in self._rows)
        return None if holds_chances else beside

    def _ids(self, rows: list[NumberedRow], place: int, *, is_gold: bool) -> list[str] | None:
        """Read the ids, and refuse empty or repeated ones."""
        ids = [clean(self._table.text_at(row, place)) for row in rows]
        # As in `run`, gold's column such as post_id holds no ids if they do not tell rows apart.
        if is_gold and self._id_column is None and len(self.keys) > 2 and id_fault(ids):
            return None
        warn_if_rounded(self.name, ids)
        require_joinable(self.name, ids)
        return ids

    def _header_score(self, cells: Sequence[str]) -> int:
        """Rate a line as the start of the table, so that a title above it can be skipped."""
        if key(", ".join(cells)) in self._known:
            # A label that holds a comma, with the right delimiter, is one cell.
            return 1 if len(cells) == 1 else 0
        if any(key(cell) in self._id_names for cell in cells):
            return SURELY_HEADER if len(cells) > 1 else 1
        # A title has one cell. So has an id without a label, but that must not be skipped.
        is_number = not math.isnan(as_number("".join(cells)))
        return 1 if len(trimmed(cells)) > 1 or is_number else 0

    def _has_header(self, *, names_labels: bool) -> bool:
        """Tell a header from a first row. `names_labels` says that it reads like a heading."""
        header = self._table.header
        is_certain = self._id_column or self._file.columns or len(header) > 2
        is_numbered_frame = self._file.frame is not None and header[0] == "0"
        is_json = self._file.is_json or self._table.place == "record"
        always_has_one = is_json or self._file.is_parquet or is_numbered_frame
        if is_certain or header == _SERIES_HEADER or always_has_one:
            return True
        # A header has no digit where the ids are, and its last cell never comes again as a label.
        labels = {key(str(cells[len(header) - 1])) for _, cells in self._rows}
        if _has_digit(header[0]) or key(header[-1]) in labels:
            return False
        stands_above_ids = len(header) == 2 and all(_has_digit(cells[0]) for _, cells in self._rows)
        return names_labels or stands_above_ids

    def _no_label_column(self, *, is_gold: bool) -> str:
        """Return the message for a table in which no column is named as labels are."""
        if self.predicted_tasks:
            return (
                f"{self.name} holds `predict`'s labels for the tasks "
                f"{first_few(self.predicted_tasks)}; name the one to score with --task, or its "
                "column with --predicted"
            )
        option = "--labels" if is_gold else "--predicted"
        return (
            f"{self.name} has {len(self.keys)} columns ({first_few(self._table.header)}). Name the "
            f"one with the labels with {option}. If it has no header, name them all with "
            f"--columns. {OTHER_LAYOUTS}"
        )


def _starts_of_figures(tasks: Sequence[str]) -> tuple[str, ...]:
    """Return how `offlang predict` starts the headings of these tasks' figures: p_TASK_LABEL."""
    return tuple(f"{kind}_{task}_" for kind in ("p", "score") for task in tasks)


def _has_digit(cell: object) -> bool:
    return any(character.isdigit() for character in str(cell))


class MismatchError(InputError):
    """A file is not about the rows that it is held against."""


def row_ids(
    answers: Answers, rows: Rows, needed: Sequence[str], *, is_gold_file: bool = False
) -> list[str]:
    """Return the id of the row that each answer is for. The `needed` rows must have an answer.

    `is_gold_file` says that the answers stand beside the gold labels, where no join is in doubt.
    """
    if answers.ids is not None and _both_have_ids(answers, answers.ids, rows):
        ids = answers.ids
    else:
        ids = _by_position(answers, rows, needed)
        if not is_gold_file:
            _refuse_contrary_index(answers, rows, ids)
            note(f"{answers.name}: its labels are joined to the rows by position, for want of ids")
    _require_same_texts(answers, rows, ids)
    return ids


def id_faults(ids: Collection[str], rows: Rows, needed: Sequence[str]) -> list[str]:
    """Describe the needed rows that these ids lack, and the ids that belong to no row."""
    given, known = set(ids), set(rows.ids_in_file)
    missing = [identifier for identifier in needed if identifier not in given]
    extra = [identifier for identifier in ids if identifier not in known]
    faults = []
    if missing:
        faults.append(f"{counted(len(missing), 'missing id')}: {first_few(missing)}")
    if extra:
        faults.append(f"{counted(len(extra), 'extra id')}: {first_few(extra)}")
    if {name.lstrip("0") for name in missing} & {name.lstrip("0") for name in extra}:
        faults.append("some ids differ only in leading zeros, which spreadsheets drop")
    elif missing and extra and _count_from(0, list(ids)):
        faults.append("its ids are row numbers; without them, it is joined by position")
    return faults


def _both_have_ids(answers: Answers, ids: list[str], rows: Rows) -> bool:
    """A table with no ids has its row numbers from 0 instead, as `folds` and `predict` write."""
    if rows.has_ids:
        # `predict` writes fingerprints beside the numbers that it makes up.
        has_only_fingerprints = answers.texts is None and answers.fingerprints is not None
        return not (has_only_fingerprints and _count_from(0, ids))
    return not _count_from(1, ids) and not set(ids).isdisjoint(rows.ids_in_file)


def _count_from(start: int, ids: Sequence[str]) -> bool:
    return all(identifier == str(number) for number, identifier in enumerate(ids, start))


def _by_position(answers: Answers, rows: Rows, needed: Sequence[str]) -> list[str]:
    """Match the answers with all of the file's rows, the labelled ones or the needed ones."""
    choices = [rows.ids_in_file, rows.ids, list(needed)]
    for ids in choices:
        if len(ids) == len(answers.cells):
            return ids
    sizes = " or ".join(dict.fromkeys(f"{len(ids):,}" for ids in choices))
    raise MismatchError(
        f"{answers.name} has {counted(len(answers.cells), 'label')}, but joining by position "
        f"needs one for each of {sizes} rows. {_IDS_ADVICE}"
    )


def _refuse_contrary_index(answers: Answers, rows: Rows, ids: list[str]) -> None:
    """Refuse a column with no heading that holds gold's index, or its ids, in another order."""
    index = answers.index or answers.ids
    if not index or answers.fingerprints or _count_from(0, index) or _count_from(1, index):
        return
    in_gold = [ids]
    for heading in rows.columns.keys() & UNNAMED:
        entry_of = dict(zip(rows.ids, rows.columns[heading], strict=True))
        # A row with no label was left out, and its entry with it.
        pairs = zip(ids, index, strict=True)
        in_gold.append([clean(str(entry_of.get(row_id, entry))) for row_id, entry in pairs])
    if index not in in_gold and any(set(index) >= set(entries) for entries in in_gold):
        raise MismatchError(
            f"{answers.name} has gold's ids or index in another order, but in one of the files "
            "that column has no heading. To join by it, head it `id`; to join by position, "
            "remove it."
        )


def _require_same_texts(answers: Answers, rows: Rows, ids: list[str]) -> None:
    """Refuse a file whose texts, or their fingerprints, are not those of the rows that it joins."""
    if answers.fingerprints is None:
        return
    text_of = dict(zip(rows.ids, rows.texts, strict=True))
    for number, (identifier, found) in enumerate(zip(ids, answers.fingerprints, strict=True), 1):
        expected = fingerprint(text_of.get(identifier, ""))
        if found and expected and found != expected:
            raise MismatchError(
                f"{answers.name}: its text in data row {number} is not that of gold's row with "
                f"the id {identifier}. Keep the rows in gold's order. {_IDS_ADVICE} If the texts "
                "were changed on purpose, remove their column."
            )


def joined_cells(
    source: Any, task: str, rows: Rows, texts_name: str, reading: Reading
) -> list[Any]:
    """Return each row's cell in one task's file of labels, or None if the file has none for it.

    The file holds ids and labels, or labels alone in the order of the rows. `texts_name` is what
    messages call the file that the rows came from.
    """
    file = reading.file(source, columns=())
    try:
        return _cells_of_table(file, task, rows, texts_name, reading)
    except InputError:
        # As a table, a file loses its blank lines, and a label's comma starts a second column.
        lines = _one_label_a_line(file, task, len(rows))
        is_first_level = task == reading.labels[0]
        # At the first level, a blank last line is far more likely the end of a file that is short.
        if lines is None or (is_first_level and not lines[-1]):
            raise
        return lines


def _cells_of_table(
    file: TableFile, task: str, rows: Rows, texts_name: str, reading: Reading
) -> list[Any]:
    """Read the file as a table, and join its labels to the rows by id or position."""
    label_file = LabelFile(file, reading.id, [task])
    answers = label_file.answers(task, is_gold=True, is_multi=task in reading.multi)
    if answers.ids is None and len(answers.cells) != len(rows):
        raise InputError(
            f"{file.name} has {counted(len(answers.cells), 'label')}, but {texts_name} has "
            f"{counted(len(rows), 'text')}. Labels alone need a line for each text, in the same "
            "order; otherwise give two columns, id and label."
        )
    ids = row_ids(answers, rows, needed=rows.ids)
    extra_ids = sorted(set(ids) - set(rows.ids))
    if extra_ids:
        raise InputError(
            f"{file.name} has {counted(len(extra_ids), 'id')} that {texts_name} lacks: "
            f"{first_few(extra_ids)}. --id names the column of ids, and without one the texts "
            "are numbered from 0."
        )
    cell_of = dict(zip(ids, answers.cells, strict=True))
    return [cell_of.get(identifier) for identifier in rows.ids]


def _one_label_a_line(file: TableFile, task: str, n_rows: int) -> list[str] | None:
    """Return each line as one cell, if this is a text file with a line for each row and no ids."""
    is_text = file.suffix in (".csv", ".tsv") or not file.is_named_as_table
    # Standard input and pipes cannot be read a second time.
    if not (is_text and Path(file.path).is_file()):
        return None
    # A spreadsheet may have put quotes around a line, and empty cells after it.
    lines = [line.rstrip(_SEPARATORS + " \n").strip('"') for line in file.text_lines()]
    if lines and key(lines[0]) in (key(task), "label"):
        del lines[0]
    if len(lines) != n_rows or _has_columns([line for line in lines if line]):
        return None
    return list(map(clean, lines))


def _has_columns(lines: list[str]) -> bool:
    """Tell whether every line has a separator, or every line starts with an id of its own."""
    rows = [re.split(f"[{_SEPARATORS}]", line) for line in lines]
    if all(len(cells) > 1 for cells in rows):
        return True
    numbered = {cells[0] for cells in rows if any(map(str.isdigit, cells[0]))}
    return len(numbered) == len(rows) and any(len(cells) > 1 for cells in rows)
