"""The tables for people, before they are written as Markdown, LaTeX or HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from .. import __version__
from ..basics.errors import as_sentence, counted, listed
from ..basics.spelling import printable
from ..benchmark.scoreboard import Scoreboard
from ..benchmark.systems import SystemScore
from ..hierarchy import YES, Column
from ..metrics.scores import ClassScores
from ..metrics.significance import Comparison
from ..metrics.wording import ALPHA
from ..recipes import NO_LEXICON
from ..tables.dataset import SAMPLE_NOTICE, Dataset, describe_leaks
from .corpus_description import about_copies

TIED_MARK = "†"
_CASCADE_LEGEND = (
    "A plain column scores a task independently, on the rows where its gold label applies; "
    "in a cascade column each level sees what the level above predicted."
)
_RUNS_LEGEND = (
    "A cell with a standard deviation (sd) is the mean of several runs; its interval and its "
    "test allow for both the rows and the runs."
)
# LaTeX cannot break a table and what stands under it across pages.
_MOST_WARNINGS = 8
# If the two sides of an interval differ by more, "±" would misstate it.
_LOPSIDED = 0.01
_FOLDS_HINT = "To compare, predict each row out of fold; offlang folds prints the folds."
_SPLITS = {
    "dev": "trained on {train}, scored on a development set of {test}",
    "test": "trained on {train}, scored on a test set of {test}",
    "cv": "{stratified}{folds}-fold cross-validation on {train}, predictions pooled",
    "grouped-cv": "{folds}-fold cross-validation on {train} with each group in one fold, "
    "predictions pooled",
}
_CLASSES = {"gold": "the gold labels", "union": "the gold or predicted labels"}


class Cell(NamedTuple):
    """One table cell, as text that is ready to print.

    - `figure` is the score, `spread` its interval, and `deviation` its standard deviation.
    - `is_top` marks the highest score of a column.
    - `is_tied` marks a score that is not significantly below the highest.
    """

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
class ResultTable:
    """A table of results, ready to be formatted as Markdown, LaTeX, HTML or terminal text.

    - `measure` says what the numbers are, such as "macro-F1 of each system".
    - `summary` is the caption's first sentence, and `notes` are its other sentences.
    - `published` holds the rows of published scores, and `references` their sources.
    - `signature` is the line that shows whether two runs can be compared.
    - `parts` names the sub-columns under each heading, such as P, R and F1, if there are any.
    - `supports` holds the number of gold rows for each heading, in a table of classes.
    - `warnings` are about the scores, and are shown under the table in every file.
    - `hints` are short notes that the terminal prints in place of `notes`.
    """

    title: str
    measure: str
    summary: str
    notes: Sequence[str]
    header: list[str]
    rows: list[Row]
    published: tuple[Row, ...] = ()
    references: tuple[str, ...] = ()
    signature: str = ""
    parts: tuple[str, ...] = ()
    supports: tuple[int, ...] = ()
    has_cascade: bool = False
    warnings: tuple[str, ...] = ()
    hints: Sequence[str] = ()

    @property
    def caption(self) -> str:
        """The summary and the notes, as one paragraph."""
        return " ".join([self.summary, *self.notes])

    @property
    def span(self) -> int:
        """The number of cells under each heading."""
        return len(self.parts) or 1


def short(value: float, sign: str = "") -> str:
    """Format a score as papers do, such as .774. With `sign="+"`, a gain is written +.012."""
    # Adding 0.0 turns -0.0 into 0.0.
    return f"{round(value, 3) + 0.0:{sign}.3f}".replace("0.", ".")


def legend(sheets: Sequence[ResultTable], top: str) -> str:
    """Explain the marks that these sheets have. `top` is how the highest score is marked."""
    cells = [cell for sheet in sheets for row in sheet.rows for cell in row.cells]
    marks = f"{top} is the top of a column"
    if any(cell.is_tied for cell in cells):
        marks += (
            f", and {TIED_MARK} marks the systems that a paired test cannot tell from it "
            f"(p ≥ {ALPHA} after Holm's correction)"
        )
    sentences = ["Macro-F1, with its 95% bootstrap interval.", f"{marks}."]
    if any(sheet.has_cascade for sheet in sheets):
        sentences.append(_CASCADE_LEGEND)
    if any(cell.deviation for cell in cells):
        sentences.append(_RUNS_LEGEND)
    return " ".join(sentences)


def system_order(board: Scoreboard) -> list[str]:
    """Return the systems' names: the added ones, then the recipes in the order asked for.

    The default table starts with the headline recipe.
    """
    systems = board.systems
    added = [name for name, system in systems.items() if system.is_added]
    headline = [name for name, system in systems.items() if system.is_headline]
    asked = [name if name in systems else f"{name}{NO_LEXICON}" for name in board.plan.asked]
    return list(dict.fromkeys([*added, *asked, *headline, *systems]))


def _about_published(data: Dataset) -> list[str]:
    """Return a sentence if there are published figures that the table does not show."""
    if data.comparable == data.published:
        return []
    return [f"The published scores are left out: they are for the {data.standard_split} split."]


def describe_split(board: Scoreboard) -> str:
    """Say how many rows trained and which were scored, as a part of a sentence."""
    train, test = counted(len(board.data.train), "row"), f"{len(board.data.scored):,}"
    stratified = "stratified " if board.is_stratified else ""
    wording = _SPLITS[board.data.split]
    return wording.format(train=train, test=test, folds=board.n_folds, stratified=stratified)


def describe_averaging(data: Dataset) -> str:
    """Say in a sentence which classes count in macro-F1."""
    return f"Macro-F1 averages over the classes in {_CLASSES[data.classes]}."


def score_table(board: Scoreboard) -> ResultTable:
    """Return the main table, with a row for each system and a column for each task and scoring.

    The published scores come beneath.
    """
    data = board.data
    tasks = [task for task in data.hierarchy if task.name in board.tasks]
    columns: list[Column] = [(task.name, "independent") for task in tasks]
    columns += [(task.name, "cascade") for task in tasks if task.parent is not None]
    # For each column that lists several labels a cell, the yes/no tasks that were made from it.
    label_lists: dict[str, list[str]] = {}
    for task in tasks:
        if task.listed_in:
            label_lists.setdefault(task.listed_in, []).append(task.name)
    headings = [_heading(column) for column in columns]
    headings += [f"{name} mean F1" for name in label_lists]

    rows = []
    for system in system_order(board):
        scores = [_score_cell(board.entries[column].get(system)) for column in columns]
        means = [_mean_cell(board, system, names) for names in label_lists.values()]
        rows.append(Row(board.systems[system].title, scores + means))

    references = tuple(dict.fromkeys(as_sentence(row.reference) for row in data.comparable))
    published = []
    for row in data.comparable:
        cells = [Cell(row.scores[data.hierarchy.level(task.name)] or "") for task in tasks]
        blanks = [Cell() for _ in headings[len(tasks) :]]
        number = references.index(as_sentence(row.reference)) + 1
        published.append(Row(row.system, cells + blanks, number))

    notes = [*_notes(board), *_numbers_of_runs(board, columns)]
    if label_lists:
        notes.append("Mean F1 is the mean, over the labels that a cell may list, of the F1 of yes.")
    return ResultTable(
        data.title,
        "macro-F1 of each system",
        f"{describe_split(board).capitalize()}.",
        notes,
        ["recipe", *headings],
        rows,
        tuple(published),
        references,
        board.signature,
        has_cascade=len(columns) > len(tasks),
        warnings=_warnings(board),
        hints=_hints(board),
    )


def _hints(board: Scoreboard) -> list[str]:
    """Return the most important notes, which the terminal prints in place of the full ones."""
    sentences = [f"This is the {SAMPLE_NOTICE}."] if board.data.is_sample else []
    sentences += _about_published(board.data)
    if board.data.is_cross_validated:
        sentences.append(_FOLDS_HINT)
    if board.data.left_out:
        sentences.append("To compare, train on the rows that load_dataset returns.")
    return sentences


def _heading(column: Column) -> str:
    task, scoring = column
    return task if scoring == "independent" else f"{task} cascade"


def _notes(board: Scoreboard) -> list[str]:
    """Say how the main table's scores were made, and what anyone who cites them should know."""
    data = board.data
    seeds = "Seeds" if len(board.seeds) > 1 else "Seed"
    sentences = [
        *about_copies(data),
        describe_averaging(data),
        f"{seeds} {listed(map(str, board.seeds))}, offlang-baselines {__version__}.",
    ]
    if data.left_out:
        sentences.insert(0, f"We left out {describe_leaks(data, data.left_out)}.")
    if data.is_sample:
        sentences.insert(0, f"This is the {SAMPLE_NOTICE}.")
    if data.is_cross_validated and data.shaped_best and board.featured.is_headline:
        sentences.append(
            "The recipe best was designed on these rows: its scores are development estimates."
        )
    sentences += _about_published(data)
    if data.caveat:
        sentences.append(data.caveat)
    return sentences


def _numbers_of_runs(board: Scoreboard, columns: Sequence[Column]) -> list[str]:
    """Say how many runs each mean is of, as in "Ours is the mean of 3 runs (1 in b cascade)."."""
    sentences = []
    if len(board.seeds) > 1:
        sentences.append(f"Each recipe is the mean of {len(board.seeds)} runs.")
    for system in board.systems.values():
        answered = [column for column in columns if system.name in board.entries[column]]
        runs = {_heading(column): len(system.predictions[column]) for column in answered}
        most = max(runs.values(), default=0)
        if system.is_added and most > 1:
            fewer = [f"{number} in {heading}" for heading, number in runs.items() if number < most]
            exceptions = f" ({listed(fewer)})" if fewer else ""
            sentences.append(f"{system.name} is the mean of {most} runs{exceptions}.")
    return sentences


def _warnings(board: Scoreboard) -> tuple[str, ...]:
    """Return the warnings that bear on a source's scores, each as a sentence on one line."""
    messages = list(board.warnings)
    if len(messages) > _MOST_WARNINGS:
        left_out = len(messages) - _MOST_WARNINGS + 1
        messages[-left_out:] = [f"The run printed {left_out} more warnings"]
    lines = (printable(" ".join(message.split())) for message in messages)
    return tuple(map(as_sentence, lines))


def class_table(board: Scoreboard, task: str) -> ResultTable:
    """Return a table of each class's precision, recall and F1, and their weighted average."""
    entries, data = board.entries[task, "independent"], board.data
    support_of = {
        label: scores.support
        for entry in entries.values()
        for label, scores in entry.scores.per_class.items()
    }
    declared = data.hierarchy.task(task).labels
    labels = [label for label in declared if label in support_of]
    supports = [support_of[label] for label in labels]

    rows = []
    for system in system_order(board):
        if system in entries:
            scores = entries[system].scores
            cells = [cell for label in labels for cell in _class_cells(scores.per_class.get(label))]
            rows.append(Row(board.systems[system].title, cells + _class_cells(scores.weighted)))

    notes = []
    if board.has_runs:
        notes.append("With several runs, each figure is their mean.")
    if data.is_sample:
        notes.append(f"This is the {SAMPLE_NOTICE}.")
    return ResultTable(
        f"{data.title}, task {task}",
        "scores by class",
        "Precision (P), recall (R) and F1 of each class, and their average weighted by gold rows.",
        notes,
        ["recipe", *labels, "weighted average"],
        rows,
        signature=board.signature,
        parts=("P", "R", "F1"),
        supports=(*supports, sum(supports)),
    )


def lexicon_table(board: Scoreboard) -> ResultTable | None:
    """Return a table of what the lexicon adds to each recipe that ran with and without it."""
    if not board.lexicon_gains:
        return None
    return ResultTable(
        f"{board.data.title}: the lexicon's gain",
        "differences in macro-F1",
        "Independent macro-F1 with the lexicon minus without, and its paired 95% interval.",
        (),
        ["recipe", *board.tasks],
        [
            Row(recipe, [_gain_cell(gains[task]) for task in board.tasks])
            for recipe, gains in board.lexicon_gains.items()
        ],
    )


def _score_cell(entry: SystemScore | None) -> Cell:
    """Show macro-F1 and its interval, or nothing if the system has no score."""
    if entry is None:
        return Cell()
    below, above = entry.scores.macro_f1 - entry.low, entry.high - entry.scores.macro_f1
    spread = f"±{short((below + above) / 2)}"
    if abs(above - below) > _LOPSIDED:
        spread = f"({short(entry.low)} to {short(entry.high)})"
    deviation = "" if entry.deviation is None else f"(sd {short(entry.deviation)})"
    return Cell(short(entry.scores.macro_f1), spread, entry.is_top, entry.is_tied, deviation)


def _mean_cell(board: Scoreboard, system: str, tasks: list[str]) -> Cell:
    """Show the mean F1 of "yes" over some yes/no tasks, if the system answers them all."""
    f1_of_yes = []
    for task in tasks:
        entry = board.entries[task, "independent"].get(system)
        if entry is None:
            return Cell()
        if YES in entry.scores.per_class:
            f1_of_yes.append(entry.scores.per_class[YES].f1)
    return Cell(short(fmean(f1_of_yes))) if f1_of_yes else Cell()


def _class_cells(scores: ClassScores | None) -> list[Cell]:
    """Show a class's precision, recall and F1, or three blanks if it was not scored."""
    if scores is None:
        return [Cell(), Cell(), Cell()]
    return [Cell(short(figure)) for figure in (scores.precision, scores.recall, scores.f1)]


def _gain_cell(gain: Comparison) -> Cell:
    """Show a difference and its interval, as in +.012 (-.003 to +.027)."""
    return Cell(short(gain.difference, "+"), f"({short(gain.low, '+')} to {short(gain.high, '+')})")
