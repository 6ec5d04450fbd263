"""The tables for people, before any markup."""

from dataclasses import dataclass
from typing import NamedTuple

from .. import __version__
from .._base.errors import counted
from .._data import SAMPLE_NOTICE, Published
from .._evaluation.scoreboard import Board, Entry
from .._evaluation.systems import Column
from ..metrics import Comparison
from ..metrics._significance import ALPHA

TIED_MARK = "†"
LEGEND = (
    "Macro-F1, with half the width of its 95% bootstrap interval. {top} is the top of a column, "
    f"and {TIED_MARK} marks the recipes that a paired test cannot tell from it (p ≥ {ALPHA}). "
    "A plain column scores a task independently, on the rows where its gold label applies; "
    "in a cascade column each level sees what the level above predicted."
)
_SPLITS = {
    "test": "trained on {train}, scored on a test set of {test}",
    "cv": "stratified cross-validation on {train}, predictions pooled",
    "grouped-cv": "cross-validation on {train} with each group in one fold, predictions pooled",
}
_CLASSES = {"gold": "the gold labels", "union": "the gold or predicted labels"}


class Cell(NamedTuple):
    """A figure, and what qualifies it."""

    figure: str = ""
    spread: str = ""
    is_top: bool = False
    is_tied: bool = False


class Row(NamedTuple):
    """A system and its cells."""

    name: str
    cells: list[Cell]


@dataclass(frozen=True)
class Sheet:
    """A titled table. Published rows refer to `references` by number."""

    title: str
    caption: str
    header: list[str]
    rows: list[Row]
    published: tuple[Row, ...] = ()
    references: tuple[str, ...] = ()


def short(value: float, sign: str = "") -> str:
    """Write a score as the field does, .774."""
    return f"{round(value, 3) + 0.0:{sign}.3f}".replace("0.", ".")


def system_order(board: Board) -> list[str]:
    """Return the systems' names, with the headline recipe first."""
    systems = board.outcome.systems
    return sorted(systems, key=lambda name: not systems[name].is_headline)


def published_rows(board: Board) -> tuple[Published, ...]:
    """Return the published figures, which compare only on the standard split."""
    data = board.outcome.data
    return data.published if board.outcome.split == data.split(None) else ()


def score_sheet(board: Board, seed: int) -> Sheet:
    """Recipes down, tasks across, and the published rows beneath."""
    data, outcome = board.outcome.data, board.outcome
    tasks = [task for task in data.taxonomy if task.name in board.tasks]
    columns: list[Column] = [(task.name, "independent") for task in tasks]
    columns += [(task.name, "cascade") for task in tasks if task.parent is not None]
    references = tuple(dict.fromkeys(row.reference for row in published_rows(board)))
    published = tuple(
        Row(
            f"{row.system} (published) [{references.index(row.reference) + 1}]",
            [Cell(figure or "") for figure in row.scores] + [Cell()] * (len(columns) - len(tasks)),
        )
        for row in published_rows(board)
    )
    method = _SPLITS[outcome.split].format(
        train=counted(len(data.train), "row"), test=f"{len(outcome.rows):,}"
    )
    caption = (
        f"{method.capitalize()}. Macro-F1 averages over the classes in {_CLASSES[data.classes]}. "
        f"Seed {seed}, offlang-baselines {__version__}."
    )
    if outcome.split != "test" and data.shaped_best and board.featured.is_headline:
        caption += (
            " The recipe best was designed on these rows: its scores are development estimates."
        )
    return Sheet(
        data.title,
        f"This is the {SAMPLE_NOTICE}. {caption}" if data.is_sample else caption,
        ["recipe", *(task if how == "independent" else f"{task} cascade" for task, how in columns)],
        [
            Row(name, [_score_cell(board.entries[column][name]) for column in columns])
            for name in system_order(board)
        ],
        published,
        references,
    )


def lexicon_sheet(board: Board) -> Sheet | None:
    """What adding the lexicon does to each plain recipe, if both forms were run."""
    if not board.lexicon_gains:
        return None
    return Sheet(
        f"{board.outcome.data.title}: the lexicon's gain",
        "Independent macro-F1 with the lexicon minus without, and its paired 95% interval.",
        ["recipe", *board.tasks],
        [
            Row(name, [_gain_cell(gains[task]) for task in board.tasks])
            for name, gains in board.lexicon_gains.items()
        ],
    )


def _score_cell(entry: Entry) -> Cell:
    spread = f"±{short((entry.high - entry.low) / 2)}"
    return Cell(short(entry.scores.macro_f1), spread, entry.is_top, entry.is_tied)


def _gain_cell(gain: Comparison) -> Cell:
    return Cell(short(gain.difference, "+"), f"({short(gain.low, '+')} to {short(gain.high, '+')})")
