"""methods.md: what was really run, in paragraphs for a paper."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .. import __version__
from ..basics.errors import counted, listed
from ..datasets.resources import CITATIONS
from ..evaluation.scoreboard import Board, System, Workings
from ..evaluation.users_systems import describe_invalid
from ..features.ngrams import Ngrams
from ..features.weighting import BlockPlan
from ..hierarchy import NONE
from ..labels.parents import Levels
from ..metrics.resampling import RARE_ROWS, ROUNDS, has_rare_class
from ..metrics.significance import ALPHA
from ..tables.citations import Citation
from ..tables.dataset import SAMPLE_NOTICE, Dataset
from ..tables.reading import PARTS, Reading
from ..text.languages import UNKNOWN, get_language
from ..text.reader import ASCII_TOKEN
from .descriptions import about_copies, describe_corpus
from .folder import STAMP
from .markup import as_markdown
from .sheet import describe_averaging
from .systems import (
    SETTINGS_HEADER,
    blocks_in_use,
    explain_features,
    explain_learners,
    settings_row,
)


def methods(boards: Sequence[Board]) -> str:
    """Return the text of methods.md: a section for each source, and then what they share."""
    parts = [f"<!-- {STAMP} -->", "# Methods"]
    for board in boards:
        parts += [
            f"## {as_markdown(board.data.title)}",
            f"**Data.** {_paragraph(_about_data(board))}",
            _paragraph([describe_corpus(board.data), *_about_copies(board)]),
            f"Signature: `{board.signature}`.",
        ]
    if len(boards) > 1:
        parts.append("## All the datasets")
    parts += _once_each("**Preprocessing.** ", boards, _preprocessing, escape=str)
    parts += _once_each("**Systems.** ", boards, _about_systems)
    parts += _settings_tables(boards)
    parts += _once_each("**Features.** ", boards, _about_features)
    parts += _once_each("**Classifiers.** ", boards, _about_classifiers)
    parts += _once_each("**Scoring.** ", boards, _about_scoring)
    return "\n\n".join(parts) + "\n"


def _by_sources(
    boards: Sequence[Board], statements_of: Callable[[Board], Iterable[str]]
) -> dict[str, list[str]]:
    """Group statements by the sources for which they hold. Those for all come first, under ""."""
    titles_of: dict[str, list[str]] = {}
    for board in boards:
        for statement in dict.fromkeys(statements_of(board)):
            titles_of.setdefault(statement, []).append(board.data.title)
    grouped: dict[str, list[str]] = {}
    for statement, titles in sorted(titles_of.items(), key=lambda item: -len(item[1])):
        lead = "" if len(titles) == len(boards) else f"*For {as_markdown(listed(titles))}:* "
        grouped.setdefault(lead, []).append(statement)
    return grouped


def _once_each(
    heading: str,
    boards: Sequence[Board],
    sentences_of: Callable[[Board], list[str]],
    escape: Callable[[str], str] = as_markdown,
) -> list[str]:
    """Return one topic's paragraph, if it has any sentences, with none of them repeated."""
    grouped = _by_sources(boards, sentences_of)
    parts = [lead + escape(" ".join(sentences)) for lead, sentences in grouped.items()]
    return [heading + "\n\n".join(parts)] if parts else []


def _trained(board: Board) -> list[Workings]:
    return [system.workings for system in board.systems.values() if system.workings]


def _blocks(board: Board) -> list[BlockPlan]:
    recipes, has_lexicon = [one.recipe for one in _trained(board)], bool(board.data.lexicon)
    return [block for recipe in recipes for block in blocks_in_use(recipe, has_lexicon=has_lexicon)]


def _paragraph(sentences: Sequence[str]) -> str:
    return as_markdown(" ".join(sentences))


def _about_data(board: Board) -> list[str]:
    """Say which corpus and tasks were used, how the rows were split, and how labels were read."""
    data = board.data
    corpus = f"{data.title}{_cited(data.citation)}"
    language = get_language(data.language)
    if language is not UNKNOWN:
        corpus += f", in {language.name}"
    tasks = "tasks" if len(board.tasks) > 1 else "task"

    sentences = []
    if data.is_sample:
        sentences.append(f"This is the {SAMPLE_NOTICE}.")
    sentences.append(f"We used {corpus}, with the {tasks} {listed(board.tasks)}.")
    sentences.append(_about_split(board))
    return sentences + _about_relabelling(data.reading) + _about_stated_levels(data)


def _about_split(board: Board) -> str:
    """Say which rows trained, and which were scored."""
    if board.folds is None:
        return f"We trained on the training set and scored the {PARTS[board.data.split]} set."
    method = f"{board.n_folds}-fold cross-validation"
    if board.data.split == "grouped-cv":
        return f"We ran {method} with each group in one fold, and pooled the predictions."
    return f"We ran stratified {method}, and pooled the predictions."


def _about_copies(board: Board) -> list[str]:
    """Say what became of the rows that copy each other."""
    data, sentences = board.data, []
    if data.is_users and board.folds is not None and data.train.families.n_copies:
        first_rows = data.train.families.family
        n_parted = len(set(first_rows[board.folds != board.folds[first_rows]]))
        sentences.append("Copies of a text, exact or near, were kept in one fold.")
        if n_parted:
            sentences[0] = (
                f"The groups put the copies of {counted(n_parted, 'text')} into several folds. A "
                "fold that scored one of them was not trained on the others."
            )
    return sentences + about_copies(data)


def _about_stated_levels(data: Dataset) -> list[str]:
    """Say where each task that --under names applies."""
    if not (data.is_users and data.reading.under):
        return []
    stated = Levels.stated_for(data.hierarchy, data.reading.under).stated
    conditions = [
        f"{task.name} applies where {task.parent} is {' or '.join(task.allows)}"
        for task in data.hierarchy
        if task.name in stated
    ]
    return [f"We stated the hierarchy: {listed(conditions)}."]


def _about_relabelling(reading: Reading) -> list[str]:
    """Say what --map and --cut did to the labels."""
    sentences = []
    if reading.map:
        changes = [f"{old} to {new or 'no label'}" for old, new in reading.map.items()]
        sentences.append(f"Labels were mapped: {listed(changes)}.")
    for task, cut in sorted(reading.cut.items()):
        labels = f"In the task {task}, numeric labels" if task else "Numeric labels"
        sentences.append(f"{labels} became 1 from {cut:g} up, and 0 below.")
    return sentences


def _preprocessing(board: Board) -> list[str]:
    """Say in Markdown what was done to the texts, if any recipe reads them."""
    blocks, language = _blocks(board), get_language(board.data.language)
    if not blocks:
        return []
    sentences = [
        "Links became `URL`. User names, e-mail addresses and phone numbers became `@USER`, unless "
        "they could be words. Runs of over 30 signs were cut short. Invisible characters were "
        "dropped, HTML entities were decoded, and the text was NFKC-normalised.",
        "A hashtag of several words, told apart by capitals and digits, was followed by those "
        "words, so `#GoHome` became `#GoHome Go Home`. The text was then lower-cased, curly "
        "apostrophes were straightened, and a letter from a to z that stood three or more times "
        "in a row was cut to two. Nothing was stemmed, and no stop words were removed.",
    ]
    if language.has_two_scripts:
        sentences.append(
            "Traditional characters were simplified by OpenCC's tables, and 妳 became 你."
        )
    if any(isinstance(block.counted, Ngrams) and block.counted.unit == "word" for block in blocks):
        sentences.append(
            "A token is a word, with any leading `#` or `@` and any apostrophes and asterisks "
            "inside it, or else one punctuation mark or emoji. For ASCII text, that is the "
            f"pattern `{ASCII_TOKEN.pattern}`."
            if language.is_spaced
            else "The words were found by jieba."
        )
    return sentences


def _about_systems(board: Board) -> list[str]:
    """Introduce the recipes, and name the user's own systems."""
    sentences = []
    if _trained(board):
        sentences.append(
            f"The baselines in the table come from offlang-baselines {__version__}. Each learns a "
            "task from the training rows that have a label in that task."
        )
    users = [system for system in board.systems.values() if not system.workings]
    for system in users:
        sentences += [_about_users_system(system), *describe_invalid(board.data, system)]
    return sentences


def _settings_tables(boards: Sequence[Board]) -> list[str]:
    """Return a table of the recipes that all sources share, and one for each set of the others."""

    def rows_of(board: Board) -> Iterable[str]:
        rows = (settings_row(one, has_lexicon=bool(board.data.lexicon)) for one in _trained(board))
        return (_table_line(map(as_markdown, row)) for row in rows)

    header = [_table_line(SETTINGS_HEADER), _table_line("---" for _ in SETTINGS_HEADER)]
    return [
        (f"{lead.strip()}\n\n" if lead else "") + "\n".join([*header, *rows])
        for lead, rows in _by_sources(boards, rows_of).items()
    ]


def _table_line(cells: Iterable[str]) -> str:
    # Cells that were padded to the longest would make every line very wide.
    return f"| {' | '.join(cells)} |"


def _about_features(board: Board) -> list[str]:
    language = get_language(board.data.language)
    return [*explain_features(_blocks(board), language), *_about_lexicon(board.data)]


def _about_classifiers(board: Board) -> list[str]:
    return [*explain_learners(_trained(board)), *_about_design(board)]


def _about_design(board: Board) -> list[str]:
    """Own up if the headline recipe was designed on this source."""
    if not (board.data.shaped_best and board.featured.is_headline):
        return []
    return ["The recipe best was designed by cross-validation on the training rows, among others."]


def _about_users_system(system: System) -> str:
    """Say where a system that is not one of the recipes came from."""
    if not system.is_added:
        return f"{system.name} is the scikit-learn estimator {system.origin}."
    most_runs = max(len(runs) for runs in system.predictions.values())
    return f"{system.name} was scored from its own predictions ({counted(most_runs, 'run')})."


def _about_lexicon(data: Dataset) -> list[str]:
    """Name each word list with its source and its size."""
    if not data.lexicon:
        return []
    word_lists = [
        f"{name}{_cited(CITATIONS.get(name))}, {counted(len(terms), 'term')}"
        for name, terms in data.lexicon.items()
    ]
    return [f"The lexicon was: {'; '.join(word_lists)}."]


def _about_scoring(board: Board) -> list[str]:
    """Describe the metric, its intervals and tests, and the seeds."""
    sentences = ["We report macro-F1.", describe_averaging(board.data)]
    if any(task.parent is not None for task in board.data.hierarchy):
        sentences.append(
            "Each lower task was scored independently, on the rows where its gold label applies, "
            "and in a cascade, where it sees what the level above predicted."
        )
    sentences.append(f"The 95% intervals are percentile bootstraps ({ROUNDS:,} resamples of rows).")
    with_rare_class = [
        task
        for task, codes in zip(board.data.hierarchy.names, board.data.scored.codes.T, strict=True)
        if has_rare_class(np.bincount(codes[codes != NONE]))
    ]
    if with_rare_class:
        sentences.append(
            f"Since a class has under {RARE_ROWS} scored rows in {listed(with_rare_class)}, the "
            "bootstrap there is Bayesian (Rubin 1981), with a prior of one imaginary row for each "
            "class."
        )
    if board.data.scored.families.n_copies:
        sentences.append("Intervals and tests count a text and its copies as one row.")
    if any(board.comparisons.values()):
        pairs = "Each system was compared with the top one"
        if any(system.origin for system in board.systems.values() if system is not board.featured):
            pairs += f", and each of ours with {board.featured.name},"
        sentences.append(
            f"{pairs} by a two-sided paired permutation test ({ROUNDS:,} rounds). The p-values "
            "against one system, in one task and scoring, were corrected by Holm's method and "
            f"judged at {ALPHA}."
        )
    if board.has_runs:
        sentences.append(
            "For several runs we report the mean and standard deviation; there, the interval and "
            "the test add the variance between runs to the bootstrap variance over rows, and use "
            "Student's t with conservative Welch degrees of freedom."
        )
    seeds = listed(map(str, board.seeds))
    if len(board.seeds) > 1:
        sentences.append(f"The seeds were {seeds}.")
    else:
        sentences.append(f"The seed was {seeds}.")
    return sentences


def _cited(citation: Citation | None) -> str:
    """Return what follows a work's name, as in " (Kirk et al. 2023)", or nothing."""
    return f" ({citation.in_brief})" if citation and citation.in_brief else ""
