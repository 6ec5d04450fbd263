"""Choosing the recipes for some data, and the lexicon that they count."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from .._base.errors import InputError
from .._base.notes import note, warn
from .._base.spelling import clean
from .._data import Data
from .._data.loader import Loader
from .estimators import Estimator
from .recipes import NAMES, Recipe, get_recipe


class Experiment(NamedTuple):
    """Data, and the recipes and users' estimators to train on it."""

    data: Data
    recipes: list[Recipe]
    estimators: tuple[Estimator, ...] = ()

    @property
    def names(self) -> list[str]:
        """The names of the rows that it gives a table."""
        recipe_names = [recipe.name for recipe in self.recipes]
        return recipe_names + [estimator.name for estimator in self.estimators]


def plan(
    loader: Loader,
    data: Data,
    wanted: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    cited: bool = True,
) -> Experiment:
    """Look up the wanted recipes and estimators, and load the word lists that they need.

    By default every recipe is wanted that the lexicon at hand allows. `cited` says that the scores
    may be cited. A known dataset must then have its standard lexicon, so that its scores do not
    depend on which files happen to be at hand.
    """
    named = {} if wanted is None else by_row_name(wanted)
    recipes, estimators = [], []
    for name, choice in (named or by_row_name(NAMES)).items():
        if isinstance(choice, str):
            recipes.append(replace(get_recipe(choice, data.language), name=name))
        else:
            estimators.append(Estimator(name, choice))

    if any(recipe.uses_lexicon for recipe in recipes):
        data = loader.with_lexicon(data, required=cited and not data.is_users)
        if not data.lexicon:
            recipes = _possible_without_lexicon(recipes, were_named=bool(named))
            note(f"{data.name}: no lexicon, so `best` trains without one; --lexicon takes yours")
    if any(recipe.ignores_names for recipe in recipes):
        data = loader.with_group_names(data)
    elif loader.reading.identity_terms is not None:
        warn("--identity-terms changes nothing without the recipe best-blind", under_table=False)
    return Experiment(data, recipes, tuple(estimators))


def _possible_without_lexicon(recipes: list[Recipe], *, were_named: bool) -> list[Recipe]:
    """Drop the recipes that need a lexicon, or refuse if the user asked for one of them."""
    needing_lexicon = [recipe.name for recipe in recipes if recipe.adds_lexicon_to]
    if were_named and needing_lexicon:
        raise InputError(f"{needing_lexicon[0]} needs a lexicon; name one with --lexicon")
    return [recipe for recipe in recipes if not recipe.adds_lexicon_to]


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
