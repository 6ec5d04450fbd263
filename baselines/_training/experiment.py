"""Choosing the recipes for some data, and the lexicon that they count."""

from collections.abc import Sequence
from typing import NamedTuple

from .._base.errors import InputError
from .._base.notes import note
from .._data import Data
from .._data.loader import Loader
from .recipes import Recipe, get_recipe, recipes


class Experiment(NamedTuple):
    """Data, and the recipes to train on it."""

    data: Data
    recipes: list[Recipe]


def plan(
    loader: Loader, data: Data, names: Sequence[str] | None = None, *, cited: bool = True
) -> Experiment:
    """Choose recipes, by default all that the lexicon at hand allows.

    A dataset's scores get cited, so they must not change with what happens to be at hand.
    """
    asked = [get_recipe(name, data.language) for name in dict.fromkeys(names or ())]
    chosen = asked or list(recipes(data.language).values())
    if not any(recipe.uses_lexicon for recipe in chosen):
        return Experiment(data, chosen)
    data = loader.with_lexicon(data, required=cited and not data.is_users)
    if not data.lexicon:
        if needy := [recipe.name for recipe in asked if recipe.adds_lexicon_to]:
            raise InputError(f"{needy[0]} needs a lexicon; name one with --lexicon")
        chosen = [recipe for recipe in chosen if not recipe.adds_lexicon_to]
        note(f"{data.name}: no lexicon, so `best` trains without one; --lexicon takes yours")
    return Experiment(data, chosen)
