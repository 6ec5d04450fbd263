"""The corpus and the systems of a run, in words and figures."""

from statistics import median
from typing import Any, NamedTuple

from ..basics.errors import counted, listed
from ..evaluation.scoreboard import Board, System
from ..features.ngrams import Ngrams
from ..hierarchy import Task, rows_per_label
from ..learners.learner import Majority, OneVsRest
from ..recipes import Recipe
from ..tables.dataset import CROSS_VALIDATED, NARROWED, Dataset, Rows, describe_leaks
from ..text.languages import get_language

_UNITS = {"word": "words", "char": "characters"}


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
    `copies` counts the rows that copy an earlier row of this part, and `overlap` those that have a
    copy among the training rows.
    """

    name: str
    rows: int
    labels: dict[str, dict[Any, Share]]
    characters: Lengths
    words: Lengths | None
    copies: int
    overlap: int | None


def parts_of(board: Board) -> list[Part]:
    """Describe the training rows and, unless those were cross-validated, the scored rows."""
    data = board.data
    if board.split in CROSS_VALIDATED:
        return [_part("", data, data.train)]
    training, scored = (_part(name, data, rows) for name, rows in board.parts.items())
    return [training, scored._replace(overlap=board.overlap)]


def about_copies(board: Board) -> list[str]:
    """Return the sentences that tell a reader how copies changed the training rows or the folds."""
    data, sentences = board.data, []
    if data.left_out is not None:
        sentences.append(
            f"We left out {describe_leaks(data.left_out, data.hierarchy)}. An added system should "
            "be trained without them too."
        )
    if data.is_users and data.train.families.is_narrowed:
        sentences.append(NARROWED)
    return sentences


def describe_corpus(board: Board) -> str:
    """Give each part's size, first-level labels, lengths, copies and overlap, for a paper."""
    task = board.hierarchy.tasks[0]
    return " ".join(_describe_part(part, task) for part in parts_of(board))


def _describe_part(part: Part, task: Task) -> str:
    name = f"{part.name} set" if part.name else "corpus"
    shares = [
        f"{count.share:.1%} {task.meanings.get(label, label)}"
        for label, count in part.labels[task.name].items()
    ]
    length = f"{part.characters.median:,g} characters"
    if part.words:
        length += f" or {part.words.median:,g} words"
    repeats = f"It copies an earlier text in {counted(part.copies, 'row')}"
    if part.overlap is not None:
        repeats += f", and a text of the training set in {counted(part.overlap, 'row')}"
    return (
        f"The {name} has {counted(part.rows, 'row')} (task {task.name}: {', '.join(shares)}), "
        f"with a median length of {length}. {repeats}."
    )


def _part(name: str, data: Dataset, rows: Rows) -> Part:
    words = None
    if get_language(data.language).is_spaced:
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
    return Part(name, len(rows), labels, characters, words, rows.families.n_copies, overlap=None)


def _lengths(lengths: list[int]) -> Lengths:
    return Lengths(min(lengths), median(lengths), max(lengths))


def describe_system(system: System, *, has_lexicon: bool) -> str:
    """Say what a system is, as in "an SVM on words and a lexicon"."""
    if system.workings:
        return _describe_recipe(system.workings.recipe, has_lexicon=has_lexicon)
    return "a system added to the baselines" if system.is_added else "a scikit-learn estimator"


def _describe_recipe(recipe: Recipe, *, has_lexicon: bool) -> str:
    if isinstance(recipe.learner, Majority):
        return "always the commonest label"
    learner = "several SVMs combined,"
    if isinstance(recipe.learner, OneVsRest):
        learner = "logistic regression" if recipe.learner.gives_probabilities else "an SVM"
    evidence = listed(_evidence(recipe, has_lexicon=has_lexicon))
    if recipe.ignores_names:
        evidence += ", without the names of identity groups"
    return f"{learner} on {evidence}"


def _evidence(recipe: Recipe, *, has_lexicon: bool) -> list[str]:
    """Name what a recipe reads in a text."""
    kinds = []
    for block in recipe.blocks:
        if isinstance(block.counted, Ngrams):
            is_raw = block.weighting == "counts"
            kinds.append("counts of single words" if is_raw else _UNITS[block.counted.unit])
    if recipe.uses_lexicon and has_lexicon:
        kinds.append("a lexicon")
    return list(dict.fromkeys(kinds))
