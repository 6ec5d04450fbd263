"""What each system is, in words. Every file of a run takes its description from here."""

from ..basics.errors import listed
from ..evaluation.scoreboard import System
from ..features.ngrams import BareCharacters, Cues, Ngrams, Terms
from ..features.weighting import BlockPlan
from ..learners.learner import Majority, OneVsRest
from ..recipes import Recipe

_UNITS = {"word": "word", "char": "character"}


def describe_system(system: System, *, has_lexicon: bool) -> str:
    """Say in brief what a system is, as in "an SVM on words and a lexicon"."""
    if not system.workings:
        return "a system added to the baselines" if system.is_added else "a scikit-learn estimator"
    recipe = system.workings.recipe
    if isinstance(recipe.learner, Majority):
        return "always the commonest label"
    learner = "several SVMs combined,"
    if isinstance(recipe.learner, OneVsRest):
        learner = "logistic regression" if recipe.learner.gives_probabilities else "an SVM"
    description = f"{learner} {_evidence(blocks_in_use(recipe, has_lexicon=has_lexicon))}"
    if recipe.ignores_names:
        description += ", without the names of identity groups"
    return description


def blocks_in_use(recipe: Recipe, *, has_lexicon: bool) -> list[BlockPlan]:
    """Return the blocks that have anything to count, the weightiest first."""
    blocks = [block for block in recipe.blocks if has_lexicon or not block.counted.is_lexicon]
    return sorted(blocks, key=lambda block: -block.scale)


def _evidence(blocks: list[BlockPlan]) -> str:
    """Say what these blocks read in a text, and which n-grams outweigh the others, if any do."""
    kinds = list(dict.fromkeys(map(_kind, blocks)))
    ngrams = [block for block in blocks if isinstance(block.counted, Ngrams | BareCharacters)]
    if len({block.scale for block in ngrams}) > 1:
        return f"mainly on {kinds[0]}, and also on {listed(kinds[1:])}"
    return f"on {listed(kinds)}"


def _kind(block: BlockPlan) -> str:
    match block.counted:
        case Ngrams(unit=unit):
            units = f"{_UNITS[unit]}s"
            return f"counts of {units}" if block.weighting == "counts" else units
        case BareCharacters():
            return "characters"
        case Terms():
            return "a lexicon"
        case Cues():
            return "a few fixed cues"
