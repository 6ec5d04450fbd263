"""methods.md and references.bib: what was really run, in words for a paper."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from .. import __version__
from ..basics.errors import counted, listed
from ..basics.spelling import printable, unused_name
from ..datasets.resources import CITATIONS
from ..evaluation.scoreboard import Board, System
from ..features.ngrams import Ngrams
from ..features.weighting import BlockPlan
from ..labels.parents import Levels
from ..metrics.resampling import ROUNDS
from ..metrics.significance import ALPHA
from ..recipes import Recipe
from ..tables.citations import Citation, unpaired_braces
from ..tables.dataset import CROSS_VALIDATED, SAMPLE_NOTICE, Dataset
from ..tables.reading import Reading
from ..text.languages import UNKNOWN, get_language
from .descriptions import about_copies, describe_corpus
from .folder import STAMP
from .markup import as_markdown, escape
from .sheet import describe_averaging, describe_split, published_rows

_WEIGHTINGS = {"tfidf": "sublinear TF-IDF of", "counts": "counts of", "totals": "log totals of"}

# BibTeX counts braces even behind a backslash, so a lone one has to be spelled out.
_LONE_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
# A letter that follows no other letter.
_FIRST_LETTER = re.compile(r"(?<![^\W\d_])[^\W\d_]")


def methods(boards: Sequence[Board]) -> str:
    """Return the text of methods.md, which has a paragraph for each source."""
    parts = [f"<!-- {STAMP} -->", "# Methods"]
    for board in boards:
        sentences = [*_about_data(board), *_about_systems(board), *_about_scoring(board)]
        paragraph = as_markdown(" ".join(sentences))
        parts.append(f"## {as_markdown(board.data.title)}")
        parts.append(f"{paragraph} Signature: `{board.signature}`.")
    return "\n\n".join(parts) + "\n"


def _about_data(board: Board) -> list[str]:
    """Say which corpus and tasks were used, how the rows were split, and how labels were read."""
    data = board.data
    corpus = f"{data.title}{_cited(data.citation)}"
    language = get_language(data.language)
    if language is not UNKNOWN:
        corpus += f", in {language.name}"
    tasks = "tasks" if len(board.tasks) > 1 else "task"
    split = describe_split(board)
    if board.folds is not None:
        split += f" ({board.folds.max() + 1} folds)"

    sentences = []
    if data.is_sample:
        sentences.append(f"This is the {SAMPLE_NOTICE}.")
    sentences.append(f"We used {corpus}, with the {tasks} {listed(board.tasks)}: {split}.")
    sentences.append(describe_corpus(board))
    if data.is_users and board.split in CROSS_VALIDATED:
        sentences.append("Copies of a text, exact or near, were kept in one fold.")
    sentences += about_copies(board)
    return sentences + _about_relabelling(data.reading) + _about_stated_levels(data)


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


def _about_systems(board: Board) -> list[str]:
    """Describe the recipes, then the user's own systems, then the lexicon."""
    data, systems = board.data, board.systems.values()
    recipes = [system.workings.recipe for system in systems if system.workings]
    return [
        f"The baselines come from offlang-baselines {__version__}, which fits one "
        "classifier per task.",
        *_about_preprocessing(recipes, data.language),
        *_about_features(recipes, has_lexicon=bool(data.lexicon)),
        *_about_learners(recipes),
        *_about_identity_groups(recipes),
        *(_about_users_system(system) for system in systems if not system.workings),
        *_about_lexicon(data),
    ]


def _about_preprocessing(recipes: Sequence[Recipe], language: str) -> list[str]:
    """Say what was done to the texts, if any recipe reads them."""
    features = [block.counted for recipe in recipes for block in recipe.blocks]
    if not features:
        return []
    reads_words = any(isinstance(kind, Ngrams) and kind.unit == "word" for kind in features)
    if reads_words and not get_language(language).is_spaced:
        return ["Texts were NFKC-normalised and lower-cased, and jieba found the words."]
    return ["Texts were NFKC-normalised and lower-cased."]


def _about_features(recipes: Sequence[Recipe], *, has_lexicon: bool) -> list[str]:
    """Name each kind of feature once, in a sentence about all the recipes that use it."""
    recipes_by_feature: defaultdict[str, list[str]] = defaultdict(list)
    for recipe in recipes:
        for block in recipe.blocks:
            if has_lexicon or not block.counted.is_lexicon:
                recipes_by_feature[_describe_block(block)].append(recipe.name)

    features_by_recipes: defaultdict[str, list[str]] = defaultdict(list)
    for feature, names in recipes_by_feature.items():
        features_by_recipes[listed(dict.fromkeys(names))].append(feature)
    return [
        f"The features of {names} include {listed(features)}."
        for names, features in features_by_recipes.items()
    ]


def _describe_block(block: BlockPlan) -> str:
    """Name one kind of feature, as in "sublinear TF-IDF of word 1–2-grams"."""
    description = f"{_WEIGHTINGS[block.weighting]} {block.counted}"
    settings = []
    if block.scale != 1:
        settings.append(f"scaled by {block.scale:g}")
    if block.length_power != 1:
        settings.append(f"with length normalisation pivoted to the power {block.length_power:g}")
    if settings:
        description += f" ({', '.join(settings)})"
    return description


def _about_learners(recipes: Sequence[Recipe]) -> list[str]:
    """Describe each learner once, in a sentence about all the recipes that use it."""
    recipes_by_learner: defaultdict[str, list[str]] = defaultdict(list)
    for recipe in recipes:
        learner = recipe.learner.describe()
        if recipe.drops_repeats:
            learner += ", and learns once from a repeated text"
        recipes_by_learner[learner].append(recipe.name)
    return [
        f"For {listed(names)}, the classifier uses {learner}."
        for learner, names in recipes_by_learner.items()
    ]


def _about_identity_groups(recipes: Sequence[Recipe]) -> list[str]:
    """Name the recipes that never see the names of identity groups."""
    return [
        f"For {recipe.name}, the names of identity groups were first removed from the text."
        for recipe in recipes
        if recipe.ignores_names
    ]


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
    sentences = [f"The metric is macro-F1. {describe_averaging(board.data)}"]
    if any(task.parent is not None for task in board.hierarchy):
        sentences.append(
            "Each lower task was scored independently, on the rows where its gold label applies, "
            "and in a cascade, where it sees what the level above predicted."
        )
    sentences.append(
        f"The 95% intervals are percentile bootstraps over rows ({ROUNDS:,} resamples), and each "
        f"system was compared with the top one by a two-sided paired permutation test at {ALPHA}, "
        "with no correction for multiple comparisons. Both treat a family of copies as one row."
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


def references(boards: Sequence[Board]) -> str:
    """Return the text of references.bib, with each work once."""
    entries: dict[str, str] = {}
    for citation in _cited_works(boards):
        key = _unused_key(citation, entries)
        if citation.bibtex:
            entries[key] = citation.bibtex.replace(f"{citation.key},", f"{key},", 1)
        else:
            entries[key] = _entry(citation, key)
    systems = dict.fromkeys(name for board in boards for name in board.systems)
    # An @ starts an entry even in a comment.
    rows = ", ".join(systems).replace("@", "")
    heading = f"% {STAMP}\n% The data and lexicons behind the rows {rows}."
    return "\n\n".join([heading, *entries.values()]) + "\n"


def _cited_works(boards: Sequence[Board]) -> list[Citation]:
    """List the datasets, then the lexicons, then the sources of the published rows."""
    sources = [board.data for board in boards]
    citations = [data.citation for data in sources]
    citations += [CITATIONS.get(name) for data in sources for name in data.lexicon]
    citations += [row.citation for board in boards for row in published_rows(board)]
    return [citation for citation in dict.fromkeys(citations) if citation and any(citation)]


def _unused_key(citation: Citation, used: Collection[str]) -> str:
    """Name an entry by the first words of its authors, year and title: kirk2023semeval."""
    first_words = []
    for part in (" ".join(citation.authors), citation.year, citation.title):
        first_words += re.findall("[a-z0-9]+", str(part).lower())[:1]
    return unused_name(citation.key or "".join(first_words) or "corpus", used)


def _entry(citation: Citation, key: str) -> str:
    """Write a citation as a BibTeX entry."""
    fields = {
        "author": " and ".join(map(_author, citation.authors)),
        # Without an author, BibTeX sorts an entry by this.
        "key": "" if citation.authors else key,
        # A second pair of braces keeps the capitals.
        "title": f"{{{_as_tex(citation.title)}}}" if citation.title else "",
        "booktitle": _as_tex(citation.venue),
        "journal": _as_tex(citation.journal),
        "volume": citation.volume,
        "pages": _as_tex(citation.pages),
        "year": _as_tex(str(citation.year)),
        "doi": citation.doi,
        "note": f"arXiv:{_as_tex(citation.arxiv)}" if citation.arxiv else "",
    }
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    kind = "inproceedings" if citation.venue else "misc"
    return f"@{'article' if citation.journal else kind}{{{key},\n{lines}}}"


def _author(name: str) -> str:
    """Write one name. BibTeX reads bytes, and would cut the É of Émile in two for an initial."""

    def kept_whole(letter: re.Match[str]) -> str:
        is_foreign_capital = letter[0].isupper() and not letter[0].isascii()
        return rf"{{\relax {letter[0]}}}" if is_foreign_capital else letter[0]

    return _FIRST_LETTER.sub(kept_whole, _as_tex(name))


def _as_tex(text: str) -> str:
    """Write a field on one line, as text. Only paired braces keep the meaning they have in TeX."""
    text = printable(" ".join(text.split()))
    unpaired = unpaired_braces(text)
    characters = []
    for position, character in enumerate(text):
        if position in unpaired:
            characters.append(_LONE_BRACES[character])
        else:
            characters.append(character if character in "{}" else escape(character))
    return "".join(characters)
