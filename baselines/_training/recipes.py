"""The named recipes: which blocks of features feed which learner."""

from dataclasses import dataclass, replace

from .._base.errors import InputError
from .._features.blocks import BlockPlan
from .._features.counting import Cues, Ngrams, Terms
from .._learners.learner import Learner
from .._learners.plain import Majority, OneVsRest
from .._learners.solvers import Solver
from .._learners.stack import Stack
from .._learners.views import View
from .._text.languages import ENGLISH, get_language


@dataclass(frozen=True)
class Recipe:
    """Everything that training needs besides the data.

    `adds_lexicon_to` names the recipe that this one equals but for the lexicon, which it
    therefore needs. The headline recipe leads the tables and the report. With `drops_repeats`,
    a text that always has the same labels is learned from once, however often it occurs.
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


HEADLINE = "best"
_SVM = Solver("svm", C=0.15)
_PLAIN_LEARNERS = {"lr": OneVsRest(Solver("lr", C=2.0), start=_SVM), "svm": OneVsRest(_SVM)}
_DEFAULT_SVM = OneVsRest(Solver("svm", C=1.0, balanced=False, tol=1e-4))
STACK = Stack(
    views=(View(C=0.05), View(C=0.5, fallback=1.0), View(C=0.1, nb_power=0.5, fallback=0.5))
)


def recipes(code: str) -> dict[str, Recipe]:
    """Return every recipe for a language, in the order of the table."""
    language = get_language(code)
    char = BlockPlan(Ngrams("char", *language.char_ngrams))
    word = BlockPlan(Ngrams("word", 1, 2))
    unigrams = BlockPlan(Ngrams("word", 1, 1, min_df=1), "counts")
    lexicon = (BlockPlan(Terms(), "tfidf", 0.3), BlockPlan(Terms(), "totals", 0.3))

    listed = [
        Recipe("majority", (), Majority()),
        Recipe("unigram-svm", (unigrams,), _DEFAULT_SVM),
    ]
    for features, blocks in {"word": (word,), "char": (char,), "wordchar": (word, char)}.items():
        for loss, learner in _PLAIN_LEARNERS.items():
            name = f"{features}-{loss}"
            listed.append(Recipe(name, blocks, learner))
            listed.append(Recipe(f"{name}-lex", (*blocks, *lexicon), learner, adds_lexicon_to=name))

    if language.is_spaced:
        evidence = [word, char, BlockPlan(Terms(graded=True), "totals", 0.3)]
    else:
        # Words add nothing to Chinese characters, and jieba would be most of the time.
        evidence = [replace(char, scale=1.4), lexicon[0], BlockPlan(Terms(), "totals", 0.15)]
    cues = Cues("word", language.word_cues), Cues("char", language.char_cues)
    evidence += [BlockPlan(own, "totals", 0.15) for own in cues if own.groups]
    listed.append(Recipe(HEADLINE, tuple(evidence), STACK, is_headline=True, drops_repeats=True))
    listed.append(replace(listed[-1], name="best-blind", is_headline=False, ignores_names=True))
    return {recipe.name: recipe for recipe in listed}


# The default table.
NAMES = tuple(name for name, recipe in recipes(ENGLISH.code).items() if not recipe.ignores_names)


def get_recipe(name: str, language: str = ENGLISH.code) -> Recipe:
    """Look a recipe up by name."""
    named = recipes(language)
    if name not in named:
        raise InputError(f"there is no recipe {name!r}; choose from {', '.join(named)}")
    return named[name]
