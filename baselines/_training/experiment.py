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
        """The rows that it gives a table."""
        return [own.name for own in self.recipes] + [own.name for own in self.estimators]


def plan(
    loader: Loader,
    data: Data,
    wanted: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    cited: bool = True,
) -> Experiment:
    """Choose recipes, by default all that the lexicon at hand allows.

    A dataset's scores get cited, so they must not change with what happens to be at hand.
    """
    named = _named(() if wanted is None else wanted)
    estimators = tuple(
        Estimator(name, own) for name, own in named.items() if not isinstance(own, str)
    )
    chosen = [
        replace(get_recipe(own, data.language), name=name)
        for name, own in (named or _named(NAMES)).items()
        if isinstance(own, str)
    ]
    if any(recipe.uses_lexicon for recipe in chosen):
        data = loader.with_lexicon(data, required=cited and not data.is_users)
        if not data.lexicon:
            if named and (needy := [recipe.name for recipe in chosen if recipe.adds_lexicon_to]):
                raise InputError(f"{needy[0]} needs a lexicon; name one with --lexicon")
            chosen = [recipe for recipe in chosen if not recipe.adds_lexicon_to]
            note(f"{data.name}: no lexicon, so `best` trains without one; --lexicon takes yours")
    if any(recipe.ignores_names for recipe in chosen):
        data = loader.with_group_names(data)
    elif loader.reading.identity_terms is not None:
        warn("--identity-terms changes nothing without the recipe best-blind")
    return Experiment(data, chosen, estimators)


def _named(wanted: Any) -> dict[str, Any]:
    if isinstance(wanted, Mapping):
        return {clean(str(name)): own for name, own in wanted.items()}
    if isinstance(wanted, str):
        wanted = map(str.strip, wanted.split(","))
    named: dict[str, Any] = {}
    for own in [wanted] if hasattr(wanted, "fit") else wanted:
        name = own if isinstance(own, str) else type(own).__name__
        if named.setdefault(name, own) is not own and not isinstance(own, str):
            raise InputError(f"two recipes would both be called {name}; name them in a dict")
    return named
