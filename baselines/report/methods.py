"""methods.md: what was really run, in paragraphs for a paper."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from .. import __version__
from ..basics.errors import counted, listed
from ..basics.spelling import key
from ..benchmark.scoreboard import Scoreboard
from ..benchmark.systems import Diagnostics, System, describe_invalid
from ..datasets.resources import CITATIONS
from ..features.ngrams import Ngrams
from ..features.weighting import BlockPlan
from ..hierarchy import NONE
from ..labels.parents import Levels
from ..metrics.resampling import RARE_ROWS, ROUNDS, has_rare_class
from ..metrics.significance import are_equal
from ..metrics.wording import ALPHA
from ..tables.citations import Citation
from ..tables.dataset import SAMPLE_NOTICE, Dataset
from ..tables.options import PARTS
from ..text.languages import UNKNOWN, get_language
from ..text.preprocessing import ASCII_TOKEN
from .corpus_description import about_copies, describe_corpus
from .folder import STAMP
from .markup import as_markdown
from .result_tables import describe_averaging
from .system_descriptions import (
    SETTINGS_HEADER,
    blocks_in_use,
    explain_features,
    explain_learners,
    settings_row,
)


def methods(boards: Sequence[Scoreboard]) -> str:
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
    boards: Sequence[Scoreboard], statements_of: Callable[[Scoreboard], Iterable[str]]
) -> dict[str, list[str]]:
    """Group statements under lead-ins such as "*For OLID:* ", by the sources that they hold for.

    The statements that hold for every source come first, under the key "".
    """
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
    boards: Sequence[Scoreboard],
    sentences_of: Callable[[Scoreboard], list[str]],
    escape: Callable[[str], str] = as_markdown,
) -> list[str]:
    """Return the paragraph on one topic.

    A sentence that holds for several sources comes only once.
    """
    grouped = _by_sources(boards, sentences_of)
    parts = [lead + escape(" ".join(sentences)) for lead, sentences in grouped.items()]
    return [heading + "\n\n".join(parts)] if parts else []


def _trained(board: Scoreboard) -> list[Diagnostics]:
    return [system.diagnostics for system in board.systems.values() if system.diagnostics]


def _blocks(board: Scoreboard) -> list[BlockPlan]:
    recipes, has_lexicon = [one.recipe for one in _trained(board)], bool(board.plan.lexicon)
    return [block for recipe in recipes for block in blocks_in_use(recipe, has_lexicon=has_lexicon)]


def _paragraph(sentences: Sequence[str]) -> str:
    return as_markdown(" ".join(sentences))


def _about_data(board: Scoreboard) -> list[str]:
    """Say which corpus and tasks were used, how the rows were split, and how labels were read."""
    data = board.data
    corpus = f"{data.title}{_cited(data.citation)}"
    language = get_language(board.plan.language)
    if language is not UNKNOWN:
        corpus += f", read as {language.name}"
    tasks = "tasks" if len(board.tasks) > 1 else "task"

    sentences = []
    if data.is_sample:
        sentences.append(f"This is the {SAMPLE_NOTICE}.")
    sentences.append(f"We used {corpus}, with the {tasks} {listed(board.tasks)}.")
    if unscored := [name for name in data.hierarchy.names if name not in board.tasks]:
        sentences.append(f"We also trained for {listed(unscored)}, which no scored row has.")
    sentences.append(_about_split(board))
    return sentences + _about_relabelling(data) + _about_stated_levels(data)


def _about_split(board: Scoreboard) -> str:
    """Say which rows trained, and which were scored."""
    if board.folds is None:
        return f"We trained on the training set and scored the {PARTS[board.data.split]} set."
    method = f"{board.n_folds}-fold cross-validation"
    if board.data.split == "grouped-cv":
        return f"We ran {method} with each group in one fold, and pooled the predictions."
    stratified = "stratified " if board.is_stratified else ""
    return f"We ran {stratified}{method}, and pooled the predictions."


def _about_copies(board: Scoreboard) -> list[str]:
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
    if not (data.is_users and data.options.under):
        return []
    stated = Levels.stated_for(data.hierarchy, data.options.under).stated
    conditions = [
        f"{task.name} applies where {task.parent} is {' or '.join(task.allows)}"
        for task in data.hierarchy
        if task.name in stated
    ]
    return [f"We stated the hierarchy: {listed(conditions)}."]


def _about_relabelling(data: Dataset) -> list[str]:
    """Say what --map and --cut did to the labels."""
    sentences = []
    if changes := _mappings(data, data.used_rules):
        sentences.append(f"Labels were mapped: {changes}.")
    for task, cut in sorted(data.options.cut.items() if data.scales else ()):
        labels = f"In the task {task}, numeric labels" if task else "Numeric labels"
        sentences.append(f"{labels} became 1 from {cut:g} up, and 0 below.")
    return sentences


def _mappings(data: Dataset, used_rules: Collection[str]) -> str:
    """List the rules of --map that changed a label, as in "0 to NOT and 1 to OFF", or return ""."""
    changes = [
        f"{old} to {new or 'no label'}"
        for old, new in data.options.map.items()
        if old in used_rules and old != key(new)
    ]
    return listed(changes) if changes else ""


def _preprocessing(board: Scoreboard) -> list[str]:
    """Say in Markdown what was done to the texts, if any recipe reads them."""
    blocks, language = _blocks(board), get_language(board.plan.language)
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


def _about_systems(board: Scoreboard) -> list[str]:
    """Introduce the recipes, and name the user's own systems."""
    sentences = []
    if _trained(board):
        sentences.append(
            f"The baselines in the table come from offlang-baselines {__version__}. Each learns a "
            "task from the training rows that have a label in that task."
        )
    users = [system for system in board.systems.values() if not system.diagnostics]
    for system in users:
        sentences += [_about_users_system(system), *describe_invalid(board.data, system)]
        if changes := _mappings(board.data, system.used_rules):
            sentences.append(f"The answers of {system.name} were mapped: {changes}.")
    return sentences


def _settings_tables(boards: Sequence[Scoreboard]) -> list[str]:
    """Return the tables of recipe settings, grouped by the sources that share those settings."""

    def rows_of(board: Scoreboard) -> Iterable[str]:
        rows = (settings_row(one, has_lexicon=bool(board.plan.lexicon)) for one in _trained(board))
        return (_table_line(map(as_markdown, row)) for row in rows)

    header = [_table_line(SETTINGS_HEADER), _table_line("---" for _ in SETTINGS_HEADER)]
    return [
        (f"{lead.strip()}\n\n" if lead else "") + "\n".join([*header, *rows])
        for lead, rows in _by_sources(boards, rows_of).items()
    ]


def _table_line(cells: Iterable[str]) -> str:
    # Cells that were padded to the longest would make every line very wide.
    return f"| {' | '.join(cells)} |"


def _about_features(board: Scoreboard) -> list[str]:
    language = get_language(board.plan.language)
    return [*explain_features(_blocks(board), language), *_about_lexicon(board)]


def _about_classifiers(board: Scoreboard) -> list[str]:
    return [*explain_learners(_trained(board), board.data), *_about_design(board)]


def _about_design(board: Scoreboard) -> list[str]:
    """Return a sentence if the recipe `best` was designed on this source's rows."""
    if not (board.data.shaped_best and board.featured.is_headline):
        return []
    return ["The recipe best was designed by cross-validation on the training rows, among others."]


def _about_users_system(system: System) -> str:
    """Say where a system that is not one of the recipes came from."""
    if not system.is_added:
        return f"{system.name} is the scikit-learn estimator {system.origin}."
    most_runs = max(len(runs) for runs in system.predictions.values())
    return f"{system.name} was scored from its own predictions ({counted(most_runs, 'run')})."


def _about_lexicon(board: Scoreboard) -> list[str]:
    """Name each word list with its source and its size."""
    if not board.plan.lexicon:
        return []
    word_lists = [
        f"{name}{_cited(CITATIONS.get(name))}, {counted(len(terms), 'term')}"
        for name, terms in board.plan.lexicon.items()
    ]
    return [f"The lexicon was: {'; '.join(word_lists)}."]


def _about_scoring(board: Scoreboard) -> list[str]:
    """Describe the metric, its intervals and tests, and the seeds."""
    sentences = ["We report macro-F1.", describe_averaging(board.data)]
    if any(task.parent is not None for task in board.data.hierarchy):
        sentences.append(
            "Each lower task was scored independently, on the rows where its gold label applies, "
            "and in a cascade, where it sees what the level above predicted."
        )
    sentences += _about_intervals(board)
    seeds = listed(map(str, board.seeds))
    if len(board.seeds) > 1:
        sentences.append(f"The seeds were {seeds}.")
    else:
        sentences.append(f"The seed was {seeds}.")
    return sentences


def _about_intervals(board: Scoreboard) -> list[str]:
    """Describe the methods that made this table's intervals and p-values, and no others."""
    data = board.data
    varies = {
        (column, name): not are_equal(system.scored_runs(data, column))
        for name, system in board.systems.items()
        for column in system.predictions
    }
    tested = [
        any(varies[column, name] for name in pair)
        for column, pairs in board.comparisons.items()
        for pair in pairs
    ]
    with_rare_class = [
        task
        for task, codes in zip(data.hierarchy.names, data.scored.codes.T, strict=True)
        if has_rare_class(np.bincount(codes[codes != NONE]))
    ]
    has_own = any(one.origin for one in board.systems.values() if one is not board.featured)
    also = f", and each of ours with {board.featured.name}" if has_own else ""
    applies = {
        f"The 95% intervals come from a bootstrap with {ROUNDS:,} resamples of the rows.": True,
        f"Since a class has under {RARE_ROWS} scored rows in {listed(with_rare_class or [''])}, "
        "the bootstrap there is Bayesian (Rubin 1981), with a prior of one imaginary row for "
        "each class.": with_rare_class,
        "A single run's interval is the middle 95% of its resampled scores, widened if need be to "
        "hold its own score.": not all(varies.values()),
        "A text and its copies were resampled as one row.": data.scored.families.n_copies,
        "For several runs we report the mean and the standard deviation.": board.has_runs,
        "Where runs differ, the variance between them is added to the bootstrap's, and Student's t "
        "is used, with conservative Welch degrees of freedom.": any(varies.values()),
        f"Each system was compared with the top one{also}. The p-values against one system, in one "
        f"task and scoring, were corrected by Holm's method and judged at {ALPHA}.": tested,
        "Two single runs were compared by a two-sided paired permutation test "
        f"({ROUNDS:,} rounds).": not all(tested),
    }
    return [sentence for sentence, is_true in applies.items() if is_true]


def _cited(citation: Citation | None) -> str:
    """Return what follows a work's name, as in " (Kirk et al. 2023)", or nothing."""
    return f" ({citation.in_brief})" if citation and citation.in_brief else ""
