"""Files of gold labels or predictions, which need no header and no texts.

`LabelFile` finds the labels in one, and joining.py finds the rows that they belong to.
"""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..basics.errors import InputError, first_few
from ..basics.notes import note
from ..basics.spelling import as_number, clean, key
from ..text.copies import FINGERPRINT, fingerprint
from .columns import (
    INDEX_NAMES,
    TEXT_NAMES,
    counts_rows,
    id_fault,
    likely_id_column,
    require_joinable,
    usual_text_column,
    warn_if_rounded,
)
from .dataset import Rows
from .joining import GOLD_NAMES, LabelColumn, row_ids
from .options import ReadOptions
from .table import HEAD_ROWS, OTHER_LAYOUTS, SURELY_HEADER, score_by_names, trimmed
from .table_file import TableFile

PREDICTED_NAMES = ("prediction", "predicted", "pred", "label_pred")
LABEL_NAMES = ("label", "class")
# The column in which `offlang predict` records the --map pairs that the model was trained with.
MAPPED = "mapped"
# pandas writes a series under this header.
_SERIES_HEADER = ["", "0"]

# In a file with fewer rows, a column of labels could be mistaken for a column of ids.
_FEW_ROWS = 20
_SEPARATORS = ",;\t"
_FRACTION_OR_PROSE = re.compile(r"-?\d*[.,]\d+(e-\d+)?|.* .*")


class LabelFile:
    """A file of labels: labels alone, id,label with or without a header, or a wider table."""

    def __init__(
        self,
        file: TableFile,
        options: ReadOptions,
        names: Sequence[str],
        known: Collection[str] = (),
    ) -> None:
        """Read the file.

        `names` are the headings that its label columns may have, and `known` the labels to expect.
        """
        self.name = file.name
        self._file = file
        self._id_names = [key(name) for name in (options.id, "id") if name]
        self._names = set(map(key, names))
        self._known = set(map(key, known))
        named = [name for name in (*names, *self._id_names, options.text) if name]
        self._count_names = score_by_names([*named, *TEXT_NAMES, *LABEL_NAMES, *PREDICTED_NAMES])
        table = file.read(self._header_score, named)
        self._rows = list(table.rows)
        are_rows_wider = bool(self._rows) and all(len(cells) > 1 for _, cells in self._rows)
        if len(table.header) == 1 and table.place == "line" and are_rows_wider:
            # The first line is an id with an empty label.
            table = table._replace(header=[*table.header, ""])
        self._table = table
        self.keys = table.keys
        has_named_texts = options.text is not None and key(options.text) in self.keys
        self._text_column = key(str(options.text)) if has_named_texts else usual_text_column(table)

    @cached_property
    def predicted_tasks(self) -> list[str]:
        """The label columns, if `offlang predict` wrote this file."""
        return [name for name in self.keys if self.model_labels(name)]

    def model_labels(self, column: str | None) -> list[str]:
        """Return the model's labels for a task, from `predict`'s headings such as p_TASK_LABEL."""
        # "p_rude_word_yes" belongs to the task "rude_word", although it also starts "p_rude_".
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
        """Whether this is an id,label file, although --columns calls its first column the texts."""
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
    ) -> LabelColumn:
        """Return the labels in `column`.

        By default, find the column by the task's name, or by a usual heading such as "label".
        """
        label_place = self._label_place(task, column, is_gold=is_gold)
        rows, columns = self._rows, self.columns
        if label_place is None:
            # The first line is data: a label alone, or an id and a label.
            rows, label_place, heading = [(1, self._table.header), *rows], len(self.keys) - 1, None
            columns = {"id": [self._table.text_at(row, 0) for row in rows]} if label_place else {}
        else:
            heading = self.keys[label_place]
        cells: list[Any] = [self._table.label_at(row, label_place, is_multi) for row in rows]
        others = {
            key(name): cells
            for name, cells in columns.items()
            if key(name) in self._id_names
            or not (key(name) == heading or (len(rows) < _FEW_ROWS and self._are_labels(cells)))
        }
        texts = others.get(self._text_column or TEXT_NAMES[0])
        prints = None if texts is None else list(map(fingerprint, texts))
        if texts is None and self.predicted_tasks and FINGERPRINT in others:
            # `predict` writes fingerprints beside the row numbers that it makes up.
            prints, others = others[FINGERPRINT], {"index": others.get("id", others[FINGERPRINT])}
        id_column = self._ids_among(others)
        return LabelColumn(self.name, cells, heading or None, others, id_column, texts, prints)

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """Map each heading in the first row to the cells below it."""
        return self._table.by_column([cells for _, cells in self._rows])

    @property
    def mapped(self) -> str:
        """The --map pairs that the model was trained with, if `offlang predict` wrote this file."""
        if MAPPED not in self.keys or not self._rows:
            return ""
        _, first_row = self._rows[0]
        return clean(str(first_row[self.keys.index(MAPPED)]))

    def lines(self, answers: LabelColumn) -> list[str]:
        """Return each answer's location for messages, such as "gold.csv, line 7"."""
        numbers = [1, *(number for number, _ in self._rows)][-len(answers.cells) :]
        return list(map(self._table.where, numbers))

    def other_columns(self, answers: LabelColumn) -> list[str]:
        """Return the headings of the other columns that might hold answers."""
        figures = _starts_of_figures(self.predicted_tasks)
        taken = (answers.column, answers.id_column, self._text_column, *self.predicted_tasks)
        return [
            name
            for name in (self.keys if answers.column else ())
            if name not in (*INDEX_NAMES, *self._id_names, *taken, FINGERPRINT, MAPPED)
            and not name.startswith(figures)
        ]

    def _are_labels(self, cells: Sequence[str]) -> bool:
        """Return True if most cells are known labels."""
        first_cells = cells[:HEAD_ROWS]
        return sum(key(cell) in self._known for cell in first_cells) > len(first_cells) / 2

    @property
    def _id_column(self) -> str | None:
        return next((name for name in self._id_names if name in self.keys), None)

    def _label_place(self, task: str | None, column: str | None, *, is_gold: bool) -> int | None:
        """Return the position of the labels under the header, or None if there is no header."""
        if self.keys == [self._id_column]:
            raise InputError(f"{self.name} has only ids; it needs a column of labels beside them")
        # One table may hold both the gold labels and the predictions.
        usual = [*(GOLD_NAMES if is_gold else PREDICTED_NAMES), key(task or ""), *LABEL_NAMES]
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
        # Of one or two columns, the labels are the one that holds neither ids nor texts.
        columns = dict(enumerate(self.columns.items()))
        no_keys = [
            at for at, (name, cells) in columns.items() if not self._is_key(key(name), cells)
        ]
        with_labels = [at for at, (_, cells) in columns.items() if self._are_labels(cells)]
        unnamed = [at for at in columns if self.keys[at] not in (self._id_column, *INDEX_NAMES)]
        for places in (list(columns), unnamed, no_keys, with_labels):
            if len(places) == 1:
                return places[0]
        raise InputError(self._no_label_column(is_gold=is_gold))

    def _is_key(self, heading: str, cells: Sequence[str]) -> bool:
        """Return True if a column holds texts or ids, going by its heading or its cells."""
        return heading == self._text_column or heading.endswith("_id") or _are_ids(cells)

    def _ids_among(self, others: Mapping[str, list[str]]) -> str | None:
        """Find the column that is meant to hold ids: "id", the only one, or one like tweet_id."""
        for name in self._id_names:
            if name in others:
                warn_if_rounded(self.name, others[name])
                require_joinable(self.name, list(map(clean, others[name])))
                return name
        place = likely_id_column(self.keys)
        likely = [*others] if len(self.keys) == 2 else [] if place is None else [self.keys[place]]
        for name in set(likely).intersection(others).difference(self._names, [self._text_column]):
            warn_if_rounded(self.name, others[name])
            is_index = name in INDEX_NAMES and (name != "index" or counts_rows(others[name]))
            if _are_ids(others[name]) and not is_index:
                return name
        return None

    def _header_score(self, cells: Sequence[str]) -> int:
        """Score how much a line looks like the table's first row, so that titles are skipped."""
        if key(", ".join(cells)) in self._known:
            # A label that holds a comma, with the right delimiter, is one cell.
            return 1 if len(cells) == 1 else 0
        if any(key(cell) in self._id_names for cell in cells) or self._count_names(cells) > 1:
            return SURELY_HEADER if len(cells) > 1 else 1
        # A line of one cell is a title, unless it is a number, which may be an id with no label.
        is_number = not math.isnan(as_number("".join(cells)))
        return 1 if len(trimmed(cells)) > 1 or is_number else 0

    def _has_header(self, *, names_labels: bool) -> bool:
        """Return True if the first row is a header, and not data.

        `names_labels` says that one of its cells is a usual heading for labels.
        """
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
        stands_above_ids = len(header) == 2 and any(
            not _has_digit(heading) and all(map(_has_digit, cells))
            for heading, cells in self.columns.items()
        )
        return names_labels or stands_above_ids or (len(header) == 2 and bool(self._text_column))

    def _no_label_column(self, *, is_gold: bool) -> str:
        """Return the error message for a table in which no label column was found."""
        if self.predicted_tasks:
            return (
                f"{self.name} holds `predict`'s labels for the tasks "
                f"{first_few(self.predicted_tasks)}. Keep only the one to score. Or name it with "
                "--task, or its column with --predicted."
            )
        heading, option = ("label", "--labels") if is_gold else ("prediction", "--predicted")
        return (
            f"{self.name} has {len(self.keys)} columns ({first_few(self._table.header)}). Head the "
            f"one with the labels `{heading}`. Or name it with {option}. If the file has no "
            f"header, name all its columns with --columns, as in --columns run,id,{heading}. "
            f"{OTHER_LAYOUTS}"
        )


def _are_ids(cells: Sequence[str]) -> bool:
    """Return True if the cells differ, and are neither probabilities nor sentences."""
    return not id_fault(cells) and not any(map(_FRACTION_OR_PROSE.fullmatch, map(clean, cells)))


def _starts_of_figures(tasks: Sequence[str]) -> tuple[str, ...]:
    """Return the prefixes, such as "p_TASK_", of the probability and score columns of `predict`."""
    return tuple(f"{kind}_{task}_" for kind in ("p", "score") for task in tasks)


def _has_digit(cell: object) -> bool:
    return any(character.isdigit() for character in str(cell))


def joined_cells(source: Any, task: str, rows: Rows, options: ReadOptions) -> list[Any]:
    """Return each row's cell in one task's file of labels, or None if the file has none for it.

    The file holds ids and labels, or labels alone in the order of the rows.
    """

    def cells_in(file: TableFile) -> list[Any]:
        label_file = LabelFile(file, options, [task])
        answers = label_file.answers(task, is_gold=True, is_multi=task in options.multi)
        # With --lines, --id can only be meant for other files.
        ids = row_ids(answers, rows, (), options.id if rows.has_ids else None)
        cell_of = dict(zip(ids, answers.cells, strict=True))
        return [cell_of.get(identifier) for identifier in rows.ids]

    file = options.file(source, columns=())
    try:
        return cells_in(file)
    except InputError:
        lines = one_label_a_line(file, task, [len(rows)], may_end_blank=task != options.labels[0])
        if lines is None:
            raise
        return cells_in(lines)


def one_label_a_line(
    file: TableFile, heading: str, sizes: Collection[int], *, may_end_blank: bool = False
) -> TableFile | None:
    """Read a text file as one label on each line, or return None if it is not such a file.

    This is a fallback for the table reader, which drops blank lines and splits a label at its
    commas. The file must have no ids, and its number of lines must be among `sizes`. A blank last
    line is accepted only with `may_end_blank`, since it more likely means that the file is a line
    short.
    """
    is_text = file.suffix in (".csv", ".tsv") or not file.is_named_as_table
    # Standard input and pipes cannot be read a second time.
    if not (is_text and Path(file.path).is_file()):
        return None
    # A spreadsheet may have put quotes around a line, and empty cells after it.
    lines = [line.rstrip(_SEPARATORS + " \n").strip('"') for line in file.text_lines()]
    if lines and key(lines[0]) in (key(heading), *LABEL_NAMES, *PREDICTED_NAMES):
        del lines[0]
    if len(lines) not in sizes or _has_columns([line for line in lines if line]):
        return None
    return (
        replace(file, frame=pd.DataFrame({heading: lines})) if lines[-1] or may_end_blank else None
    )


def _has_columns(lines: list[str]) -> bool:
    """Return True if every line has a separator, or most lines start with a distinct id."""
    rows = [re.split(f"[{_SEPARATORS}]", line) for line in lines]
    has_separator = [len(cells) > 1 for cells in rows]
    ids = {cells[0] for cells in rows if len(cells) > 1 or _has_digit(cells[0])}
    return all(has_separator) or (any(has_separator) and len(ids) > len(rows) / 2)
