"""The named recipes: which blocks of features feed which learner.

A *block* is one set of features, such as word n-grams. A *plain* recipe is one such as `word-svm`.
"""

import math
from dataclasses import dataclass, replace
from numbers import Real

from .basics.errors import InputError
from .features.ngrams import BareCharacters, Cues, Ngrams, Terms
from .features.weighting import BlockPlan
from .learners.learner import Learner, Majority, OneVsRest
from .learners.linear import Solver
from .learners.stack import Stack
from .learners.views import NaiveBayes, Separation, View
from .text.languages import ENGLISH, Language, get_language

HEADLINE = "best"
NO_LEXICON = "-nolex"
_SVM = Solver("svm", C=0.15)
_PLAIN_LEARNERS = {"lr": OneVsRest(Solver("lr", C=2.0), start=_SVM), "svm": OneVsRest(_SVM)}
_DEFAULT_SVM = OneVsRest(Solver("svm", C=1.0, balanced=False, tol=1e-4))

_WORDS = BlockPlan(Ngrams("word", 1, 2))
_UNIGRAM_COUNTS = BlockPlan(Ngrams("word", 1, 1, min_df=1), "counts")
_LEXICON_TERMS = BlockPlan(Terms(), "tfidf", 0.3)
_LEXICON_TOTALS = BlockPlan(Terms(), "totals", 0.3)
LEXICON_BLOCKS = (_LEXICON_TERMS, _LEXICON_TOTALS)

# The rest of these settings are those of `best`, which a first reading can skip.
_GRADED_LEXICON_TOTALS = BlockPlan(Terms(graded=True), "totals", 0.3)
_GENERAL_BLOCKS = (
    replace(_WORDS, scale=0.4, length_power=0.6),
    BlockPlan(BareCharacters(longest=5), scale=1.6, length_power=0.6),
    _GRADED_LEXICON_TOTALS,
)
STACK = Stack(
    views=(
        View(C=0.05),
        View(C=0.5, fallback=1.0),
        View(C=0.1, scaling=NaiveBayes(0.5), fallback=0.5),
    )
)
# For languages other than English and Chinese; docs/languages.md says how it was chosen.
_GENERAL_STACK = Stack(
    views=(
        View(C=0.07, scaling=Separation(weight_for=0.4, weight_against=1), fallback=0.75),
        View(C=0.07, scaling=Separation(weight_for=1, weight_against=0.4), fallback=0.75),
    ),
    views_for_many_labels=2,
)


@dataclass(frozen=True)
class Recipe:
    """Everything that training needs besides the data.

    - `adds_lexicon_to` is set only for a `-lex` recipe, which needs a lexicon. It names the same
      recipe without the lexicon, such as "word-svm" for "word-svm-lex".
    - `is_headline` marks the recipe that leads the tables and the report.
    - `drops_repeats` trains on just one copy of a repeated text, if the copies' labels agree.
    - `ignores_names` takes the names of groups out of every text.
    """

    name: str
    blocks: tuple[BlockPlan, ...]
    learner: Learner
    adds_lexicon_to: str | None = None
    is_headline: bool = False
    drops_repeats: bool = False
    ignores_names: bool = False

    @property
    def uses_lexicon(self) -> bool:
        """Whether any block counts lexicon terms."""
        return any(block.counted.is_lexicon for block in self.blocks)

    def without_lexicon(self) -> "Recipe":
        """Return this recipe with no block of lexicon terms, under a name that says so."""
        blocks = tuple(block for block in self.blocks if not block.counted.is_lexicon)
        name = self.adds_lexicon_to or f"{self.name}{NO_LEXICON}"
        return replace(self, name=name, blocks=blocks, adds_lexicon_to=None)

    def with_regularisation(self, C: float | None) -> "Recipe":
        """Return this plain recipe with another C. None changes nothing."""
        if C is None:
            return self
        if not isinstance(self.learner, OneVsRest):
            raise InputError(f"the recipe {self.name} has no C to set")
        if not (isinstance(C, Real) and 0 < C < math.inf):
            raise InputError(f"C must be a number above 0, not {C!r}")
        solver = replace(self.learner.solver, C=C)
        return replace(self, learner=replace(self.learner, solver=solver))

    def for_lack_of_lexicon(self, language: str) -> "Recipe":
        """Return the recipe to train when there is no lexicon, such as `best-nolex` for `best`.

        The new name keeps the two systems' scores apart. If the language has no standard lexicon,
        `best` is not expected to use one, and so keeps its name.
        """
        expects_one = self.adds_lexicon_to or get_language(language).lexicons
        return self.without_lexicon() if self.uses_lexicon and expects_one else self


def recipes(code: str) -> dict[str, Recipe]:
    """Return every recipe for the language with this code, in the order of the table."""
    language = get_language(code)
    best = _best(language)
    blind = replace(best, name="best-blind", is_headline=False, ignores_names=True)
    listed = [
        Recipe("majority", (), Majority()),
        Recipe("unigram-svm", (_UNIGRAM_COUNTS,), _DEFAULT_SVM),
        *_plain_recipes(language),
        best,
        blind,
        *(replace(recipe.without_lexicon(), is_headline=False) for recipe in (best, blind)),
    ]
    return {recipe.name: recipe for recipe in listed}


def _characters(language: Language) -> BlockPlan:
    """Return the block of character n-grams, of the lengths that suit the language."""
    return BlockPlan(Ngrams("char", *language.char_ngrams))


def _plain_recipes(language: Language) -> list[Recipe]:
    """Pair words, characters and both with LR and an SVM, each without and with the lexicon."""
    characters = _characters(language)
    feature_sets = {"word": (_WORDS,), "char": (characters,), "wordchar": (_WORDS, characters)}
    listed = []
    for features, blocks in feature_sets.items():
        with_lexicon = (*blocks, *LEXICON_BLOCKS)
        for loss, learner in _PLAIN_LEARNERS.items():
            name = f"{features}-{loss}"
            listed.append(Recipe(name, blocks, learner))
            listed.append(Recipe(f"{name}-lex", with_lexicon, learner, adds_lexicon_to=name))
    return listed


def _best(language: Language) -> Recipe:
    """Return `best` as designed for English, for Chinese, or for every other language."""
    if language.has_own_settings:
        blocks, stack = _blocks_of_best(language), STACK
    else:
        blocks, stack = _GENERAL_BLOCKS, _GENERAL_STACK
    return Recipe(HEADLINE, blocks, stack, is_headline=True, drops_repeats=True)


def _blocks_of_best(language: Language) -> tuple[BlockPlan, ...]:
    """Return the blocks for English or Chinese: n-grams, the lexicon, and cues such as "we|us"."""
    characters = _characters(language)
    if language.is_spaced:
        blocks = [_WORDS, characters, _GRADED_LEXICON_TOTALS]
    else:
        # Words add nothing to Chinese characters, and jieba would be most of the time.
        blocks = [
            replace(characters, scale=1.4),
            _LEXICON_TERMS,
            replace(_LEXICON_TOTALS, scale=0.15),
        ]
    for cues in (Cues("word", language.word_cues), Cues("char", language.char_cues)):
        if cues.groups:
            blocks.append(BlockPlan(cues, "totals", 0.15))
    return tuple(blocks)


# The recipes that `offlang run` trains by default.
NAMES = tuple(
    name
    for name, recipe in recipes(ENGLISH.code).items()
    if not recipe.ignores_names and not name.endswith(NO_LEXICON)
)


def get_recipe(name: str, language: str = ENGLISH.code) -> Recipe:
    """Look a recipe up by name."""
    named = recipes(language)
    if not isinstance(name, str) or name not in named:
        raise InputError(f"there is no recipe {name!r}; choose from {', '.join(named)}")
    return named[name]
