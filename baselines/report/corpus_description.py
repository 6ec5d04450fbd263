"""The corpus of a run, in words and figures."""

import re
from statistics import median
from typing import Any, NamedTuple

from ..basics.errors import counted, listed
from ..basics.spelling import set_apart
from ..hierarchy import NONE, Task, rows_per_label
from ..tables.dataset import NARROWED, Dataset, Rows, describe_leaks
from ..tables.options import PARTS
from ..text.scripts import UNSPACED

_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_SETS = PARTS | {"unused": "other held-out"}


class Share(NamedTuple):
    """The rows with one label, and their share of the rows that have a label in that task."""

    rows: int
    share: float


class Lengths(NamedTuple):
    """How long the texts are, in characters or in words."""

    shortest: int
    median: float
    longest: int


class SplitSummary(NamedTuple):
    """Statistics of one split: the training, development or test rows.

    - `name` is a word such as "training", or "" if these rows are the whole corpus.
    - `labels[task][label]` is that label's number and share of rows.
    - `characters` and `words` give the texts' lengths. `words` is None for a script without spaces.
    - `copies` counts the rows that copy an earlier row of this split.
    - `overlap` counts the held-out rows that have a copy among the training rows that were used.
    - `is_reduced` is True if some of the split's rows were left out.
    """

    name: str
    rows: int
    labels: dict[str, dict[Any, Share]]
    characters: Lengths
    words: Lengths | None
    copies: int
    overlap: int | None
    is_reduced: bool


def parts_of(data: Dataset) -> list[SplitSummary]:
    """Describe the training rows and, unless those were cross-validated, the scored rows."""
    if data.is_cross_validated:
        name = PARTS["train"] if len(data.sizes) > 1 else "labelled"
        return [_part("" if _uses_every_row(data) else name, data, data.train)]
    training, scored = (_part(name, data, rows) for name, rows in data.parts.items())
    return [training, scored._replace(overlap=data.overlap)]


def about_copies(data: Dataset) -> list[str]:
    """Return a sentence if so many texts were alike that a stricter rule for copies was used."""
    return [NARROWED] if data.is_users and data.train.families.is_narrowed else []


def describe_corpus(data: Dataset) -> str:
    """Account for every row of a source, then describe the parts that the run used."""
    task = data.hierarchy.tasks[0]
    sentences = [] if _uses_every_row(data) else _about_all_rows(data)
    sentences += [_describe_part(part, task) for part in parts_of(data)]
    return " ".join([*sentences, *_about_blanks(data)])


def _about_blanks(data: Dataset) -> list[str]:
    """Count the rows that lack a label in a task that applies to them."""
    sentences = []
    for level in data.levels():
        task, blanks = data.hierarchy.tasks[level], []
        for name, rows in data.parts.items():
            applies = data.hierarchy.choices(rows.codes, level).any(axis=1)
            if n_blank := int((applies & (rows.codes[:, level] == NONE)).sum()):
                blanks.append(counted(n_blank, f"{name} row" if len(data.parts) > 1 else "row"))
        if blanks:
            in_cascade = ", but a cascade's answer there is a false alarm" if task.parent else ""
            sentences.append(
                f"Task {set_apart(task.name)} has no label in {listed(blanks)} where it applies. "
                f"It is neither trained on those nor scored on them independently{in_cascade}."
            )
    return sentences


def _uses_every_row(data: Dataset) -> bool:
    """Return True if the training rows are the whole source."""
    return sum(data.sizes.values()) <= len(data.train)


def _about_all_rows(data: Dataset) -> list[str]:
    """Give the size of every part, and say which parts and rows the run left out."""
    sizes = {name: data.sizes[part] for part, name in _SETS.items() if part in data.sizes}
    whole = f"The corpus has {counted(sum(sizes.values()), 'row')}"
    if len(sizes) > 1:
        whole += ": " + listed(f"{size:,} in the {name} set" for name, size in sizes.items())
    sentences = [f"{whole}."]

    if unused := [name for name in sizes if name not in data.parts]:
        sets = "sets were" if len(unused) > 1 else "set was"
        sentences.append(f"The {listed(unused)} {sets} neither trained on nor scored.")
    for name, rows in data.parts.items():
        copies = data.left_out if rows is data.train else None
        n_unlabelled = sizes[name] - len(rows) - len(copies or ())
        reasons = [f"{counted(n_unlabelled, 'row')} with no label"] if n_unlabelled else []
        reasons += [describe_leaks(data, copies)] if copies else []
        if reasons:
            of_set = f"From the {name} set, we" if len(sizes) > 1 else "We"
            sentences.append(f"{of_set} left out {listed(reasons)}, which leaves {len(rows):,}.")
    return sentences


def _describe_part(part: SplitSummary, task: Task) -> str:
    subject = f"The {part.name} set" if part.name else "The corpus"
    shares = [
        f"{count.share:.1%} {set_apart(str(task.meanings.get(label, label)))}"
        for label, count in part.labels[task.name].items()
    ]
    length = counted(part.characters.median, "character")
    if part.words:
        length += f" or {counted(part.words.median, 'word')}"
    description = (
        f"{subject}{' that we used' if part.is_reduced else ''} has {counted(part.rows, 'row')} "
        f"(task {set_apart(task.name)}: {listed(shares)}), with a median length of {length}."
    )
    originals = {"an earlier row": part.copies, "a training row": part.overlap}
    copies = [
        f"{n_rows:,} {'is a copy' if n_rows == 1 else 'are copies'} of {original}"
        for original, n_rows in originals.items()
        if n_rows
    ]
    return f"{description} Of these, {listed(copies)}." if copies else description


def _part(name: str, data: Dataset, rows: Rows) -> SplitSummary:
    words = None
    if _has_spaces(data.train.texts):
        words = _lengths([len(text.split()) for text in rows.texts])
    labels = {}
    for task, codes in zip(data.hierarchy, rows.codes.T, strict=True):
        counts = rows_per_label(codes, len(task.labels)).tolist()
        labelled = max(sum(counts), 1)
        labels[task.name] = {
            label: Share(count, count / labelled)
            for label, count in zip(task.labels, counts, strict=True)
        }
    characters = _lengths([len(text) for text in rows.texts])
    size = data.sizes.get("train" if rows is data.train else data.split, 0)
    n_copies = rows.families.n_copies
    return SplitSummary(
        name, len(rows), labels, characters, words, n_copies, None, size > len(rows)
    )


def _has_spaces(texts: list[str]) -> bool:
    """Return True if most texts put spaces between words, unlike Japanese or Thai."""
    return sum(bool(_UNSPACED_LETTER.search(text)) for text in texts) < len(texts) / 2


def _lengths(lengths: list[int]) -> Lengths:
    return Lengths(min(lengths), median(lengths), max(lengths))
