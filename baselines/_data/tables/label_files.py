"""Reading the ids and labels of a gold file or a predictions file."""

from collections.abc import Sequence
from typing import NamedTuple

from ..._base.errors import InputError, first_few
from ..._base.notes import note
from ..._base.spelling import clean, key
from .grid import SURELY_HEADER, Grid, NumberedRow, trimmed
from .ids import note_if_rounded, require_joinable
from .posts import TEXT_NAMES, find_column, plain_cell
from .table_file import TableFile

_PREDICTED_NAMES = ("prediction", "predicted", "pred", "label_pred")
_GOLD_NAMES = ("gold", "label_gold")
_LABEL_NAMES = ("label", "class")


class Answers(NamedTuple):
    """A file's ids and label cells.

    `by_task` says that its label column is named as the task, and `from_predict` that the
    scores of `offlang predict` stand beside it.
    """

    name: str
    ids: list[str]
    cells: list[str]
    by_task: bool
    from_predict: bool


def read_answers(
    file: TableFile, task: str | None = None, id_name: str | None = None, *, is_gold: bool = False
) -> Answers:
    """Read a headerless id,label file, or the id and label columns of a table with a header."""
    id_names = [key(name) for name in (id_name, "id") if name]

    def header_score(cells: Sequence[str]) -> int:
        # A title has one cell. So has an id without a label, but that must not be skipped.
        if len(cells) > 1 and any(key(cell) in id_names for cell in cells):
            return SURELY_HEADER
        return len(trimmed(cells)) > 1 or "".join(cells).strip().isdigit()

    grid = file.read(header_score)
    rows = list(grid.rows)
    if len(grid.header) == 1 and rows and all(len(cells) > 1 for _, cells in rows):
        # The first id has an empty label.
        grid = grid._replace(header=[*grid.header, ""])
    if len(grid.header) < 2:
        raise InputError(
            f"{file.name} needs two columns, id and label, separated by a comma, semicolon or "
            f"tab. Its first row reads: {first_few(grid.header)}"
        )
    keys = [key(cell) for cell in grid.header]
    # One table may hold both the gold labels and the predictions.
    own_names = _GOLD_NAMES if is_gold else _PREDICTED_NAMES
    label_names = [*own_names, *([key(task)] if task else []), *_LABEL_NAMES]
    id_column = next((name for name in id_names if name in keys), None)
    label_column = next((name for name in label_names if name in keys), None)
    if len(keys) > 2 and not label_column:
        raise InputError(
            f"{file.name} has {len(keys)} columns ({first_few(grid.header)}). Give it just id and "
            "label, or a header that calls the labels 'label' or by the name given to --task."
        )
    if not (id_column or len(keys) > 2 or _has_header(grid, rows, is_named=bool(label_column))):
        rows, label_column, keys = [(1, grid.header), *rows], None, ["", ""]
    if not rows:
        raise InputError(f"{file.name} has a header but no rows")
    if label_column and len(set(label_names) & set(keys)) > 1:
        kind = "gold labels" if is_gold else "predictions"
        note(f"{file.name}: reading the {kind} from the column {label_column!r}")

    label_at = find_column(file, grid, label_column) if label_column else None
    id_at = find_column(file, grid, id_column) if id_column else _unnamed_ids(keys, label_at)
    if label_at is None:
        label_at = 0 if id_at == 1 else 1
    # Gold with more columns is numbered as `run` and `predict` would number it.
    if id_at is not None and (id_column or len(keys) == 2 or not is_gold):
        ids = [clean(plain_cell(file, grid, number, row, id_at)) for number, row in rows]
    elif is_gold:
        note(f"{file.name} has no column 'id', so rows are numbered from 0; --id names another")
        ids = [str(position) for position in range(len(rows))]
    else:
        raise InputError(f"{file.name} has no column of ids; call it 'id', or name it with --id")
    note_if_rounded(file.name, ids)
    require_joinable(file.name, ids)
    return Answers(
        file.name,
        ids,
        [plain_cell(file, grid, number, row, label_at) for number, row in rows],
        by_task=task is not None and label_column == key(task),
        from_predict=any(
            name.startswith((f"p_{label_column}_", f"score_{label_column}_")) for name in keys
        ),
    )


def _has_header(grid: Grid, rows: Sequence[NumberedRow], *, is_named: bool) -> bool:
    """Tell a header from a first id and label: it has no digit, and its label never comes again."""

    def has_digit(cell: object) -> bool:
        return any(map(str.isdigit, str(cell)))

    first, second = grid.header
    if grid.header == ["", "0"]:  # as pandas writes an unnamed series
        return True
    if has_digit(first) or key(second) in map(key, {str(cells[1]) for _, cells in rows}):
        return False
    return is_named or all(has_digit(cells[0]) for _, cells in rows)


def _unnamed_ids(keys: Sequence[str], label_at: int | None) -> int | None:
    """Find the ids where no column is called "id": beside the labels, or first as in tweet_id."""
    if len(keys) > 2:
        return 0 if keys[0].endswith("id") else None
    place = 1 if label_at == 0 else 0
    return None if keys[place] in TEXT_NAMES else place
