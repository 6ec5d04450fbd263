"""The tables for people, before any markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from .. import __version__
from .._base.errors import counted
from .._data import CROSS_VALIDATED, SAMPLE_NOTICE, Data, Published
from .._evaluation.scoreboard import Board, Entry
from .._evaluation.systems import Column, Outcome
from .._taxonomy.labels import YES
from ..metrics import ClassScores, Comparison
from ..metrics._significance import ALPHA

TIED_MARK = "†"
_LEGEND = (
    "Macro-F1, with half the width of its 95% bootstrap interval. {top} is the top of a column, "
    f"and {TIED_MARK} marks the recipes that a paired test cannot tell from it (p ≥ {ALPHA}). "
    "A plain column scores a task independently, on the rows where its gold label applies; "
    "in a cascade column each level sees what the level above predicted."
)
_RUNS_LEGEND = (
    " A cell with a standard deviation (sd) is the mean of several runs; its interval and its "
    "test allow for both the rows and the runs."
)
_SPLITS = {
    "dev": "trained on {train}, scored on a development set of {test}",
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
    deviation: str = ""


class Row(NamedTuple):
    """A system and its cells. A published row has the number of its reference."""

    system: str
    cells: list[Cell]
    reference: int | None = None

    @property
    def name(self) -> str:
        """What the first column says."""
        return f"{self.system} (published) [{self.reference}]" if self.reference else self.system


@dataclass(frozen=True)
class Sheet:
    """A titled table. If it has `parts`, each heading spans a cell for each of them."""

    title: str
    caption: str
    header: list[str]
    rows: list[Row]
    published: tuple[Row, ...] = ()
    references: tuple[str, ...] = ()
    signature: str = ""
    parts: tuple[str, ...] = ()


def short(value: float, sign: str = "") -> str:
    """Write a score as the field does, .774."""
    return f"{round(value, 3) + 0.0:{sign}.3f}".replace("0.", ".")


def legend(sheets: Sequence[Sheet], top: str) -> str:
    """Explain the cells of these sheets, in which `top` marks the highest."""
    has_runs = any(cell.deviation for sheet in sheets for row in sheet.rows for cell in row.cells)
    return _LEGEND.format(top=top) + _RUNS_LEGEND * has_runs


def system_order(board: Board) -> list[str]:
    """Return the systems' names: the user's own, the headline recipe, then the rest."""
    systems = board.outcome.systems
    return sorted(
        systems, key=lambda name: (not systems[name].origin, not systems[name].is_headline)
    )


def published_rows(board: Board) -> tuple[Published, ...]:
    """Return the published figures, which compare only on the standard split."""
    data = board.outcome.data
    return data.published if board.outcome.split == data.split(None) else ()


def method(outcome: Outcome) -> str:
    """Say how the rows were split."""
    train, test = counted(len(outcome.data.train), "row"), f"{len(outcome.rows):,}"
    return _SPLITS[outcome.split].format(train=train, test=test)


def averaging(data: Data) -> str:
    """Say which classes count."""
    return f"Macro-F1 averages over the classes in {_CLASSES[data.classes]}."


def score_sheet(board: Board) -> Sheet:
    """Systems down, tasks across, and the published rows beneath."""
    data = board.outcome.data
    tasks = [task for task in data.taxonomy if task.name in board.tasks]
    columns: list[Column] = [(task.name, "independent") for task in tasks]
    columns += [(task.name, "cascade") for task in tasks if task.parent is not None]
    lists = {
        name: [task.name for task in tasks if task.listed_in == name]
        for name in dict.fromkeys(task.listed_in for task in tasks if task.listed_in)
    }
    header = [task if how == "independent" else f"{task} cascade" for task, how in columns]
    header += [f"{name} mean F1" for name in lists]
    rows = [
        Row(
            name,
            [_score_cell(board.entries[column].get(name)) for column in columns]
            + [_mean_cell(board, name, own) for own in lists.values()],
        )
        for name in system_order(board)
    ]
    references = tuple(dict.fromkeys(row.reference for row in published_rows(board)))
    published = tuple(
        Row(
            row.system,
            [Cell(row.scores[data.taxonomy.level(task.name)] or "") for task in tasks]
            + [Cell()] * (len(header) - len(tasks)),
            references.index(row.reference) + 1,
        )
        for row in published_rows(board)
    )
    caption = _caption(board)
    if lists:
        caption += " Mean F1 is the mean, over the labels that a cell may list, of the F1 of yes."
    return Sheet(
        data.title,
        caption,
        ["recipe", *header],
        rows,
        published,
        references,
        board.signature,
    )


def _caption(board: Board) -> str:
    outcome, data = board.outcome, board.outcome.data
    seeds = f"Seed{'s' * (len(outcome.seeds) > 1)} {', '.join(map(str, outcome.seeds))}"
    sentences = [
        f"This is the {SAMPLE_NOTICE}." * data.is_sample,
        f"{method(outcome).capitalize()}. {averaging(data)}",
        f"{seeds}, offlang-baselines {__version__}.",
    ]
    if outcome.split in CROSS_VALIDATED:
        sentences.append(
            "To compare, predict each row out of fold; offlang folds prints the folds."
        )
        if data.shaped_best and board.featured.is_headline:
            sentences.append(
                "The recipe best was designed on these rows: its scores are development estimates."
            )
    return " ".join(filter(None, [*sentences, data.caveat]))


def class_sheet(board: Board, task: str) -> Sheet:
    """Precision, recall and F1 of each class and their weighted average, three cells a column."""
    entries, data = board.entries[task, "independent"], board.outcome.data
    known = {label for entry in entries.values() for label in entry.scores.per_class}
    labels = [
        label for label in data.taxonomy.tasks[data.taxonomy.level(task)].labels if label in known
    ]

    def cells(own: ClassScores | None) -> list[Cell]:
        return (
            [Cell(short(x)) for x in (own.precision, own.recall, own.f1)] if own else 3 * [Cell()]
        )

    rows = []
    for name in filter(entries.__contains__, system_order(board)):
        scores = entries[name].scores
        figures = [*map(scores.per_class.get, labels), scores.weighted]
        rows.append(Row(name, [cell for own in figures for cell in cells(own)]))
    caption = (
        "Precision (P), recall (R) and F1 of each class, and their average weighted by gold rows."
    )
    caption += " With several runs, each figure is their mean." * board.has_runs
    caption += f" This is the {SAMPLE_NOTICE}." * data.is_sample
    header = ["recipe", *labels, "weighted average"]
    return Sheet(
        f"{data.title}, task {task}",
        caption,
        header,
        rows,
        signature=board.signature,
        parts=("P", "R", "F1"),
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


def _score_cell(entry: Entry | None) -> Cell:
    if entry is None:
        return Cell()
    spread = f"±{short((entry.high - entry.low) / 2)}"
    deviation = "" if entry.deviation is None else f"(sd {short(entry.deviation)})"
    return Cell(short(entry.scores.macro_f1), spread, entry.is_top, entry.is_tied, deviation)


def _mean_cell(board: Board, system: str, tasks: list[str]) -> Cell:
    entries = [board.entries[task, "independent"].get(system) for task in tasks]
    if not all(entries):
        return Cell()
    found = [own.scores.per_class[YES].f1 for own in entries if own and YES in own.scores.per_class]
    return Cell(short(fmean(found)) if found else "")


def _gain_cell(gain: Comparison) -> Cell:
    return Cell(short(gain.difference, "+"), f"({short(gain.low, '+')} to {short(gain.high, '+')})")
