"""A description of the rows that a run used: how many, with which labels, and how long."""

from statistics import median
from typing import Any, NamedTuple

from .._base.errors import counted
from .._data import CROSS_VALIDATED, Data, Rows
from .._data.copies import describe_overlap
from .._data.reading import PARTS
from .._evaluation.systems import Outcome
from .._taxonomy import Task
from .._taxonomy.tasks import rows_per_label
from .._text.languages import get_language


class Share(NamedTuple):
    """The rows with one label, and their share of the rows that have a label in that task."""

    rows: int
    share: float


class Lengths(NamedTuple):
    """How long the texts are, in characters or in words."""

    shortest: int
    median: float
    longest: int


class Part(NamedTuple):
    """The training rows, or the test or development rows. `name` is "" if there is one part.

    `labels` goes by task, then by label. `words` is None for a language that has no spaces.
    `copies` counts the rows that repeat the text of an earlier row of this part, and `overlap`
    those whose text is also among the training rows.
    """

    name: str
    rows: int
    labels: dict[str, dict[Any, Share]]
    characters: Lengths
    words: Lengths | None
    copies: int
    overlap: int | None


def parts_of(outcome: Outcome) -> list[Part]:
    """Describe the training rows and, unless those were cross-validated, the scored rows."""
    data, copies = outcome.data, outcome.copies
    if outcome.split in CROSS_VALIDATED:
        return [_part("", data, data.train, copies.in_training)]
    scored = _part(PARTS[outcome.split], data, outcome.rows, copies.in_scored)
    return [
        _part("training", data, data.train, copies.in_training),
        scored._replace(overlap=copies.overlap),
    ]


def overlap_warning(outcome: Outcome) -> str | None:
    """Warn if the user's own test or development rows are among their training rows."""
    if outcome.split in CROSS_VALIDATED or not outcome.data.is_users:
        return None
    overlap = outcome.copies.overlap
    if not overlap:
        return None
    return f"The {describe_overlap(outcome.split, overlap, len(outcome.rows))}"


def describe_corpus(outcome: Outcome) -> str:
    """Give each part's size, first-level labels, lengths, copies and overlap, for a paper."""
    task = outcome.data.taxonomy.tasks[0]
    return " ".join(_describe_part(part, task) for part in parts_of(outcome))


def _describe_part(part: Part, task: Task) -> str:
    name = f"{part.name} set" if part.name else "corpus"
    shares = [
        f"{count.share:.1%} {task.meanings.get(label, label)}"
        for label, count in part.labels[task.name].items()
    ]
    length = f"{part.characters.median:,g} characters"
    if part.words:
        length += f" or {part.words.median:,g} words"
    repeats = f"It repeats an earlier text in {counted(part.copies, 'row')}"
    if part.overlap is not None:
        repeats += f", and a text of the training set in {counted(part.overlap, 'row')}"
    return (
        f"The {name} has {counted(part.rows, 'row')} (task {task.name}: {', '.join(shares)}), "
        f"with a median length of {length}. {repeats}."
    )


def _part(name: str, data: Data, rows: Rows, copies: int) -> Part:
    words = None
    if get_language(data.language).is_spaced:
        words = _lengths([len(text.split()) for text in rows.texts])
    labels = {}
    for task, codes in zip(data.taxonomy, rows.codes.T, strict=True):
        counts = rows_per_label(codes, len(task.labels)).tolist()
        labelled = max(sum(counts), 1)
        labels[task.name] = {
            label: Share(count, count / labelled)
            for label, count in zip(task.labels, counts, strict=True)
        }
    characters = _lengths([len(text) for text in rows.texts])
    return Part(name, len(rows), labels, characters, words, copies, overlap=None)


def _lengths(lengths: list[int]) -> Lengths:
    return Lengths(min(lengths), median(lengths), max(lengths))
