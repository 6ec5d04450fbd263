"""What each system's name stands for, in a few words."""

from .._base.errors import listed
from .._evaluation.systems import System
from .._features.counting import Ngrams
from .._learners.plain import Majority, OneVsRest
from .._training.recipes import Recipe

_UNITS = {"word": "words", "char": "characters"}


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
