"""Labels in a file of their own, as --train-labels, --dev-labels and --test-labels name it."""

import re
from pathlib import Path
from typing import Any

from ..._base.errors import InputError, counted, first_few
from ..._base.spelling import clean, key
from ..reading import Reading
from ..records import Rows
from .joining import row_ids
from .label_files import LabelFile
from .table_file import TableFile

_SEPARATORS = ",;\t"


def joined_cells(table: Any, task: str, rows: Rows, texts_name: str, reading: Reading) -> list[Any]:
    """Return each row's cell in one task's file of labels, or None if the file has none for it.

    The file holds ids and labels, or labels alone in the order of the rows. `texts_name` is what
    messages call the file that the rows came from.
    """
    file = reading.file(table, columns=())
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
