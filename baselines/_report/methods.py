"""methods.md and references.bib: what was really run, in words for a paper."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from .. import __version__
from .._base.errors import counted
from .._data import CROSS_VALIDATED, SAMPLE_NOTICE, Citation
from .._data.datasets.lexicons import CITATIONS
from .._evaluation.scoreboard import Board
from .._evaluation.systems import System
from .._features.blocks import BlockPlan
from .._features.counting import Ngrams
from .._text.languages import UNKNOWN, get_language
from .._training.recipes import Recipe
from ..metrics._significance import ALPHA, ROUNDS
from .folder import STAMP
from .latex import escape
from .markup import as_markdown
from .sheet import averaging, method

_WEIGHTINGS = {"tfidf": "sublinear TF-IDF of", "counts": "counts of", "totals": "log totals of"}


def methods(boards: Sequence[Board]) -> str:
    """Return a paragraph for each source."""
    parts = [f"<!-- {STAMP} -->", "# Methods"]
    for board in boards:
        sentences = [*_data(board), *_systems(board), *_scoring(board)]
        parts += [
            f"## {as_markdown(board.outcome.data.title)}",
            as_markdown(" ".join(filter(None, sentences))) + f" Signature: `{board.signature}`.",
        ]
    return "\n\n".join(parts) + "\n"


def references(boards: Sequence[Board]) -> str:
    """Return BibTeX entries for the datasets and lexicons that were used."""
    sources = [board.outcome.data for board in boards]
    cited = [data.citation for data in sources] + [
        CITATIONS.get(name) for data in sources for name in data.lexicon
    ]
    entries = dict.fromkeys(_entry(own) for own in cited if own)
    systems = dict.fromkeys(name for board in boards for name in board.outcome.systems)
    advice = (
        f"% The data and lexicons behind the rows {', '.join(systems).replace('@', '')}.\n"
        '% Where the authors end in "others", complete them from the paper.'
    )
    return "\n\n".join([f"% {STAMP}\n{advice}", *entries]) + "\n"


def _data(board: Board) -> list[str]:
    outcome, data = board.outcome, board.outcome.data
    language = get_language(data.language)
    in_language = "" if language is UNKNOWN else f", in {language.name}"
    folds = "" if outcome.folds is None else f" ({outcome.folds.max() + 1} folds)"
    sentences = [
        f"This is the {SAMPLE_NOTICE}." * data.is_sample,
        f"We used {data.title}{_cited(data.citation)}{in_language}, with the "
        f"task{'s' * (len(board.tasks) > 1)} {_listed(board.tasks)}: {method(outcome)}{folds}.",
        "Copies of a text were kept in one fold."
        * (data.is_users and outcome.split in CROSS_VALIDATED),
    ]
    if changes := [f"{old} to {new or 'no label'}" for old, new in data.reading.map.items()]:
        sentences.append(f"Labels were mapped: {_listed(changes)}.")
    if data.reading.cut is not None:
        sentences.append(f"Numeric labels became 1 from {data.reading.cut:g} up, and 0 below.")
    return sentences


def _systems(board: Board) -> list[str]:
    data, systems = board.outcome.data, board.outcome.systems.values()
    sentences = [
        f"The baselines come from offlang-baselines {__version__}, which fits one "
        f"classifier per task."
    ]
    recipes = [own.workings.recipe for own in systems if own.workings]
    if features := [block.counted for recipe in recipes for block in recipe.blocks]:
        reads_words = any(isinstance(own, Ngrams) and own.unit == "word" for own in features)
        is_cut = reads_words and not get_language(data.language).is_spaced
        sentences.append(
            f"Texts were NFKC-normalised and lower-cased{', and jieba found the words' * is_cut}."
        )
    sentences += _recipes(recipes, has_lexicon=bool(data.lexicon))
    sentences += [_own_system(own) for own in systems if not own.workings]
    if lists := [
        f"{name}{_cited(CITATIONS.get(name))}, {counted(len(terms), 'term')}"
        for name, terms in data.lexicon.items()
    ]:
        sentences.append(f"The lexicon was: {'; '.join(lists)}.")
    return sentences


def _recipes(recipes: Sequence[Recipe], *, has_lexicon: bool) -> list[str]:
    """Describe each kind of feature, and each learner, once for all the recipes that share it."""
    readers: defaultdict[str, list[str]] = defaultdict(list)
    users: defaultdict[str, list[str]] = defaultdict(list)
    for recipe in recipes:
        for block in recipe.blocks:
            if has_lexicon or not block.counted.is_lexicon:
                readers[_block(block)].append(recipe.name)
        also = ", and learns once from a repeated text" * recipe.drops_repeats
        users[recipe.learner.describe() + also].append(recipe.name)
    shared: defaultdict[str, list[str]] = defaultdict(list)
    for features, names in readers.items():
        shared[_listed(dict.fromkeys(names))].append(features)
    return [
        *(f"The features of {names} include {_listed(own)}." for names, own in shared.items()),
        *(f"For {_listed(names)}, the classifier uses {own}." for own, names in users.items()),
        *(
            f"For {own.name}, the names of identity groups were first removed from the text."
            for own in recipes
            if own.ignores_names
        ),
    ]


def _own_system(system: System) -> str:
    if not system.is_added:
        return f"{system.name} is the scikit-learn estimator {system.origin}."
    runs = max(map(len, system.predictions.values()))
    return f"{system.name} was scored from its own predictions ({counted(runs, 'run')})."


def _block(block: BlockPlan) -> str:
    return f"{_WEIGHTINGS[block.weighting]} {block.counted}" + f" (scaled by {block.scale:g})" * (
        block.scale != 1
    )


def _scoring(board: Board) -> list[str]:
    outcome = board.outcome
    has_levels = any(parent is not None for parent in outcome.data.taxonomy.parents)
    return [
        f"The metric is macro-F1. {averaging(outcome.data)}",
        "Each lower task was scored independently, on the rows where its gold label applies, and "
        "in a cascade, where it sees what the level above predicted." * has_levels,
        f"The 95% intervals are percentile bootstraps over rows ({ROUNDS:,} resamples), and each "
        f"system was compared with the top one by a two-sided paired permutation test at {ALPHA}, "
        "with no correction for multiple comparisons.",
        "For several runs we report the mean and standard deviation; there, the interval and the "
        "test add the variance between runs to the bootstrap variance over rows, and use Student's "
        "t with conservative Welch degrees of freedom." * board.has_runs,
        f"The seed{'s were' if len(outcome.seeds) > 1 else ' was'} "
        f"{_listed(map(str, outcome.seeds))}.",
    ]


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _cited(citation: Citation | None) -> str:
    return (
        f" ({f'{citation.authors} {citation.year}'.strip() or citation.title})" if citation else ""
    )


def _entry(citation: Citation) -> str:
    if citation.title.lstrip().startswith("@"):
        return citation.title.strip()
    authors = citation.authors.replace(" et al.", " and others")
    if authors.count(" and ") == 1:
        authors = authors.replace(", ", " and ")
    fields = {
        "author": f"{{{escape(authors)}}}"
        if authors and " and " not in authors
        else escape(authors),
        "title": f"{{{escape(citation.title)}}}",
        "booktitle": escape(citation.venue),
        "year": escape(str(citation.year)),
        "note": citation.arxiv and f"arXiv:{escape(citation.arxiv)}",
    }
    first_words = (re.findall("[a-z0-9]+", str(own).lower())[:1] for own in citation[:3])
    name = "".join(word for own in first_words for word in own) or "corpus"
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"@{'inproceedings' if citation.venue else 'misc'}{{{name},\n{lines}}}"
