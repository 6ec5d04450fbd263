"""Planning an experiment: the recipes for some data, and the word lists that they need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..basics.errors import InputError, first_few
from ..basics.notes import note, warn
from ..basics.spelling import clean
from ..datasets.loader import Loader
from ..features.corpus import Corpus
from ..recipes import NAMES, Recipe, get_recipe
from ..tables.columns import refuse_held_out_rows
from ..tables.dataset import Dataset
from ..tables.strays import refuse_strays
from ..text.languages import detect_language, get_language
from ..text.rules import current_rules
from .estimators import Estimator
from .scoreboard import Board

# Most lexicons show a term in so many texts, which spares reading them all.
_QUICK_LOOK = 200


def plan(
    loader: Loader,
    data: Dataset,
    wanted: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    cited: bool = True,
) -> Board:
    """Return a board of the wanted recipes and estimators, and of the data with its word lists.

    By default every recipe is wanted that the lexicon at hand allows. `cited` says that the scores
    may be cited. A known dataset must then have its standard lexicon, so that its scores do not
    depend on which files happen to be at hand.
    """
    refuse_strays(data.strays)
    if data.is_users and data.reading.split_column is None:
        refuse_held_out_rows(data.name, data.reading.without_named(data.train.columns))
    data = with_language(data)
    named = {} if wanted is None else by_row_name(wanted)
    chosen, estimators = {}, []
    for name, choice in (named or by_row_name(NAMES)).items():
        if isinstance(choice, str):
            chosen[name] = get_recipe(choice, data.language)
        else:
            estimators.append(Estimator(name, choice))
    if any(recipe.uses_lexicon for recipe in chosen.values()):
        data = loader.with_lexicon(data, required=cited and not data.is_users)
        if not any(data.lexicon.values()):
            chosen = _without_lexicon(chosen, data, were_named=bool(named))
    recipes = [replace(recipe, name=name) for name, recipe in chosen.items()]
    if any(recipe.ignores_names for recipe in recipes):
        data = loader.with_group_names(data)
    _warn_of_idle_word_lists(data, recipes)
    return Board(data, recipes, estimators)


def _warn_of_idle_word_lists(data: Dataset, recipes: Sequence[Recipe]) -> None:
    """Point out a user's word list that no recipe reads, or of which no term is in any text."""
    reading, texts = data.reading, data.train.texts
    counters = {block.counted for recipe in recipes for block in recipe.blocks}
    term_counters = [counter for counter in counters if counter.is_lexicon]

    def has_term(some: Sequence[str]) -> bool:
        corpus = Corpus(some, data.language)
        return any(counter.count(corpus, data.lexicon).matrix.nnz for counter in term_counters)

    if not term_counters:
        reading.warn_if_given(["lexicon"], "none of these recipes reads a lexicon")
    elif reading.lexicon is not None and any(data.lexicon.values()):
        terms = first_few([repr(term) for terms in data.lexicon.values() for term in terms])
        if not (has_term(texts[:_QUICK_LOOK]) or has_term(texts)):
            warn(f"no training text holds a term of --lexicon, whose terms are {terms}")

    rules = current_rules(get_language(data.language))
    if data.group_names is None:
        reading.warn_if_given(["identity_terms"], "only the recipe best-blind reads them")
    elif reading.identity_terms is not None and not any(
        data.group_names.spans(text, rules) for text in texts
    ):
        terms = first_few([repr(term) for term in data.group_names.terms])
        warn(f"no training text holds a term of --identity-terms, whose terms are {terms}")


def with_language(data: Dataset) -> Dataset:
    """Tell the language of a user's table from its training texts, unless they named it."""
    if not data.is_users or data.reading.language:
        return data
    language = detect_language(data.train.texts)
    note(f"{data.name}: the texts seem to be {language.name}; --language overrides that")
    return replace(data, language=language.code)


def _without_lexicon(
    chosen: dict[str, Recipe], data: Dataset, *, were_named: bool
) -> dict[str, Recipe]:
    """Rename `best`, and drop the recipes that need a lexicon unless the user asked for one."""
    possible = {}
    for name, recipe in chosen.items():
        if recipe.adds_lexicon_to is None:
            trained = recipe.for_lack_of_lexicon(data.language)
            possible[trained.name if name == recipe.name else name] = trained
            if trained is not recipe:
                note(
                    f"{data.name}: no lexicon, so {recipe.name} becomes {trained.name}; "
                    "--lexicon takes yours"
                )
        elif were_named:
            raise InputError(f"{name} needs a lexicon; name one with --lexicon")
    return possible


def by_row_name(wanted: Any) -> dict[str, Any]:
    """Return each wanted recipe or estimator under the name of its row in the table.

    `wanted` is a dict, a list, names with commas between them, or a single estimator.
    """
    if isinstance(wanted, Mapping):
        return {clean(str(name)): choice for name, choice in wanted.items()}
    if isinstance(wanted, str):
        wanted = [name.strip() for name in wanted.split(",")]
    elif hasattr(wanted, "fit"):
        wanted = [wanted]
    elif not isinstance(wanted, Iterable):
        raise InputError(f"recipes must be names or estimators, not {wanted!r}")
    named: dict[str, Any] = {}
    for choice in wanted:
        if isinstance(choice, str):
            named.setdefault(choice, choice)
            continue
        name = type(choice).__name__
        if name in named and named[name] is not choice:
            raise InputError(f"two recipes would both be called {name}; name them in a dict")
        named[name] = choice
    return named
