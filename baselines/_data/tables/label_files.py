"""Reading the ids and labels of a gold file or a predictions file."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._base.errors import InputError, first_few
from ..._base.notes import note
from ..._base.spelling import as_number, clean, key
from .grid import SURELY_HEADER, Grid, NumberedRow, trimmed
from .ids import likely_id_column, note_if_rounded, require_joinable
from .posts import TEXT_NAMES, find_column, label_cell, plain_cell, usual_text_column
from .table_file import TableFile

_PREDICTED_NAMES = ("prediction", "predicted", "pred", "label_pred")
_GOLD_NAMES = ("gold", "label_gold")
_LABEL_NAMES = ("label", "class")


@dataclass(frozen=True)
class Answers:
    """A file's label cells, with its ids and texts if it has any.

    `by_task` says that its label column is named as the task, and `from_predict` that the
    scores of `offlang predict` stand beside it. `aliases` are as a `Post`'s.
    """

    name: str
    cells: list[Any]
    ids: list[str] | None = None
    texts: list[str] | None = None
    aliases: list[str] | None = None
    by_task: bool = False
    from_predict: bool = False


class LabelFile:
    """Labels alone, id,label with or without a header, or any table that has a label column."""

    def __init__(
        self,
        file: TableFile,
        id_name: str | None = None,
        names: Sequence[str] = (),
        known: Collection[str] = (),
    ) -> None:
        """`names` may be its label columns, and `known` its labels."""
        self._id_names = [key(name) for name in (id_name, "id") if name]
        self._names, self._known = set(map(key, names)), set(map(key, known))
        self._file, self.name = file, file.name
        grid = file.read(self._header_score, [*names, *self._id_names])
        self._rows = list(grid.rows)
        if len(grid.header) == 1 and self._rows and grid.place == "line":
            # The first id may have an empty label.
            is_wider = all(len(cells) > 1 for _, cells in self._rows)
            grid = grid._replace(header=grid.header + [""] * is_wider)
        self._grid, self.keys = grid, [key(cell) for cell in grid.header]

    @property
    def predicted_tasks(self) -> list[str]:
        """The label columns, if `offlang predict` wrote this file."""
        return [
            name
            for name in self.keys
            if any(own.startswith((f"p_{name}_", f"score_{name}_")) for own in self.keys)
        ]

    @property
    def starts_with_ids(self) -> bool:
        """Whether what --columns calls the texts are in truth the ids of an id,label file."""
        firsts = (str(cells[0]).split() for _, cells in self._rows)
        return (
            len(self.keys) == 2
            and self.keys[0] not in self._id_names
            and all(len(own) == 1 and (own[0].isdigit() or key(own[0]) == "id") for own in firsts)
            and self.keys[0] not in (*self._names, *_LABEL_NAMES)
        )

    def answers(
        self,
        task: str | None = None,
        column: str | None = None,
        *,
        is_gold: bool = False,
        is_multi: bool = False,
    ) -> Answers:
        """Return the labels in `column`, or else in the one named as usual or as the task."""
        file, grid, keys, rows = self._file, self._grid, self.keys, self._rows
        # One table may hold both the gold labels and the predictions.
        usual = [
            *(_GOLD_NAMES if is_gold else _PREDICTED_NAMES),
            *([key(task)] if task else []),
            *_LABEL_NAMES,
        ]
        found = [name for name in dict.fromkeys(usual) if name in keys] or self._only_task()
        label_column = key(column) if column else next(iter(found), None)
        id_column = next((name for name in self._id_names if name in keys), None)
        if keys == [id_column]:
            raise InputError(f"{file.name} has only ids; it needs a column of labels beside them")
        if len(keys) > 2 and not label_column:
            raise InputError(self._no_label_column(is_gold))
        is_sure = id_column or column or file.columns or len(keys) > 2
        if not (is_sure or _has_header(grid, rows, is_named=bool(label_column))):
            rows, label_column, keys = [(1, grid.header), *rows], None, [""] * len(keys)
        if not rows:
            raise InputError(f"{file.name} has a header but no rows")
        if label_column and len(found) > 1 and not column:
            kind = "gold labels" if is_gold else "predictions"
            note(f"{file.name}: reading the {kind} from the column {label_column!r}")

        label_at = find_column(file, grid, column or label_column) if label_column else None
        id_at = (
            find_column(file, grid, id_column) if id_column else self._unnamed_ids(keys, label_at)
        )
        if label_at is None:
            label_at = 0 if id_at == 1 or len(keys) == 1 else 1
        ids = (
            None if id_at is None else [clean(plain_cell(file, grid, *row, id_at)) for row in rows]
        )
        text_name = usual_text_column(grid._replace(header=keys))
        answers = Answers(
            file.name,
            [label_cell(file, grid, *row, label_at, is_multi) for row in rows],
            ids,
            None if text_name is None else [str(cells[keys.index(text_name)]) for _, cells in rows],
            by_task=task is not None and label_column == key(task),
            from_predict=label_column in self.predicted_tasks,
        )
        # Gold with more columns is numbered as `run` would number it.
        if is_gold and not id_column and len(keys) > 2:
            return replace(answers, ids=None, aliases=ids)
        if ids is not None:
            note_if_rounded(file.name, ids)
            require_joinable(file.name, ids)
        return answers

    def _header_score(self, cells: Sequence[str]) -> int:
        if key(", ".join(cells)) in self._known:
            return len(cells) == 1
        if any(key(cell) in self._id_names for cell in cells):
            return SURELY_HEADER if len(cells) > 1 else 1
        # A title has one cell. So has an id without a label, but that must not be skipped.
        return len(trimmed(cells)) > 1 or not math.isnan(as_number("".join(cells)))

    def _only_task(self) -> list[str]:
        return self.predicted_tasks if len(self.predicted_tasks) == 1 else []

    def _no_label_column(self, is_gold: bool) -> str:
        if tasks := self.predicted_tasks:
            return (
                f"{self.name} holds `predict`'s labels for the tasks {first_few(tasks)}; name the "
                "one to score with --task, or its column with --predicted"
            )
        return (
            f"{self.name} has {len(self.keys)} columns ({first_few(self._grid.header)}). Name the "
            f"one with the labels with {'--labels' if is_gold else '--predicted'}. If it has no "
            "header, name them all with --columns."
        )

    def _unnamed_ids(self, keys: Sequence[str], label_at: int | None) -> int | None:
        """Find the ids where no column is called "id": beside the labels, or as in tweet_id."""
        if len(keys) != 2:
            place = likely_id_column(keys)
            return None if place == label_at else place
        place = 1 if label_at == 0 else 0
        return None if keys[place] in (*TEXT_NAMES, *self._names) else place


def _has_header(grid: Grid, rows: Sequence[NumberedRow], *, is_named: bool) -> bool:
    """Tell a header from a first id and label: it has no digit, and its label never comes again."""

    def has_digit(cell: object) -> bool:
        return any(map(str.isdigit, str(cell)))

    if grid.header == ["", "0"] or grid.place == "record":  # pandas writes a series so
        return True
    last = len(grid.header) - 1
    if has_digit(grid.header[0]) or key(grid.header[last]) in map(
        key, {str(cells[last]) for _, cells in rows}
    ):
        return False
    return is_named or (bool(last) and all(has_digit(cells[0]) for _, cells in rows))
