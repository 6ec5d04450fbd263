"""What each system is, in words. Every file of a run takes its description from here.

A *block* is one set of a recipe's features, such as word n-grams. A *stack* is the learner of
`best`, which combines several SVMs.
"""

from collections.abc import Sequence

from ..basics.errors import listed
from ..benchmark.systems import Diagnostics, System
from ..features.ngrams import BareCharacters, Cues, Ngrams, Terms
from ..features.weighting import BlockPlan
from ..learners.learner import FitRecord, Majority, OneVsRest
from ..learners.stack import FEW_ROWS, Stack
from ..learners.views import NaiveBayes, Separation, View
from ..recipes import Recipe
from ..tables.dataset import Dataset
from ..text.languages import ENGLISH, Language

_UNITS = {"word": "word", "char": "character"}
SETTINGS_HEADER = ("Recipe", "Features", "Classifier")
_USUAL_MIN_DF = 2


def describe_system(system: System, *, has_lexicon: bool) -> str:
    """Say in brief what a system is, as in "an SVM on words and a lexicon"."""
    if not system.diagnostics:
        return "a system added to the baselines" if system.is_added else "a scikit-learn estimator"
    recipe = system.diagnostics.recipe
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
    """Return a recipe's feature blocks, the largest `scale` first.

    If there is no lexicon, leave out the blocks that need one.
    """
    blocks = [block for block in recipe.blocks if has_lexicon or not block.counted.is_lexicon]
    return sorted(blocks, key=lambda block: -block.scale)


def _evidence(blocks: list[BlockPlan]) -> str:
    """Name the kinds of features in these blocks, as in "on words and characters"."""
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


def settings_row(diagnostics: Diagnostics, *, has_lexicon: bool) -> list[str]:
    """Return a recipe's row in the table of settings, whose terms `explain_features` defines."""
    recipe = diagnostics.recipe
    blocks = blocks_in_use(recipe, has_lexicon=has_lexicon)
    features = "; ".join(dict.fromkeys(map(_block_settings, blocks))) or "none"
    if recipe.ignores_names:
        features += "; the names of identity groups are first removed from the text"
    return [recipe.name, features, _learner_settings(diagnostics)]


def _block_settings(block: BlockPlan) -> str:
    """Name a block, with the settings in which it differs from the usual."""
    settings = []
    match counted := block.counted:
        case Ngrams():
            name = _ngrams(counted.unit, counted.shortest, counted.longest)
            if block.weighting == "counts":
                settings.append("raw counts")
            if counted.min_df != _USUAL_MIN_DF:
                settings.append(f"minimum document frequency {counted.min_df}")
        case BareCharacters():
            name = _ngrams("char", 1, counted.longest)
            settings.append("without accents and user names")
            settings.append("a Hangul syllable or Han character counts as two")
        case Terms():
            name = "lexicon totals" if block.weighting == "totals" else "lexicon terms"
            if counted.graded:
                settings.append("graded")
        case Cues():
            name = "cue totals"
    if block.length_power != 1:
        settings.append(f"pivoted with power {block.length_power:g}")
    if block.scale != 1:
        name += f" × {block.scale:g}"
    return f"{name} ({', '.join(settings)})" if settings else name


def _ngrams(unit: str, shortest: int, longest: int) -> str:
    sizes = f"{shortest}–{longest}" if longest > shortest else str(shortest)
    return f"{_UNITS[unit]} {sizes}-grams"


def _learner_settings(diagnostics: Diagnostics) -> str:
    learner = diagnostics.recipe.learner
    if isinstance(learner, Stack):
        # The number of labels, and so of views, may differ from fold to fold.
        of_folds = (
            "; ".join(map(_view_settings, effort.views)) for effort in diagnostics.fit_records
        )
        views = " or, in some folds, ".join(dict.fromkeys(of_folds))
        return f"stack of balanced linear SVMs ({views})"
    if isinstance(learner, OneVsRest):
        weights = "balanced" if learner.solver.balanced else "unweighted"
        kind = "logistic regression" if learner.gives_probabilities else "linear SVM"
        return f"{weights} {kind} (C = {learner.solver.C:g})"
    return "the commonest training label"


def _view_settings(view: View) -> str:
    match view.scaling:
        case NaiveBayes(power):
            scaling = f"naive Bayes log-count ratios to the power {power:g}"
        case Separation(weight_for, weight_against):
            scaling = (
                f"bi-normal separation, weighted {weight_for:g} for the label and "
                f"{weight_against:g} against it"
            )
        case None:
            return f"C = {view.C:g}"
    return f"C = {view.C:g} on features scaled by {scaling}"


def explain_features(blocks: Sequence[BlockPlan], language: Language) -> list[str]:
    """Return the sentences that define what the table says of these blocks."""
    if not blocks:
        return []
    sentences = [
        f"Unless the table says otherwise, an n-gram is kept if at least {_USUAL_MIN_DF} training "
        "texts hold it, and is weighted by TF-IDF with sublinear term frequency (1 + ln tf) and "
        "smoothed IDF, L2-normalised for each kind of n-gram on its own. The kinds of features are "
        "multiplied by the factor shown, if any, and concatenated."
    ]
    if any(_kind(block) == "characters" for block in blocks):
        sentences.append(
            "Character n-grams are taken from the preprocessed text between spaces, with one "
            "space of padding on each side, as by scikit-learn's char_wb analyzer."
        )
    if any(block.length_power != 1 for block in blocks):
        sentences.append(
            "Pivoting with power p divides a text's weights by its own length to the power p, "
            "times the typical training text's length to the power 1 − p."
        )
    terms = [block for block in blocks if block.counted.is_lexicon]
    if any(block.weighting == "tfidf" for block in terms):
        sentences.append("Lexicon terms are weighted as n-grams are, however rare.")
    if any(block.weighting == "totals" for block in blocks):
        sentences.append(
            "A total is ln(1 + hits), with one for each word list. The hits in a scored text that "
            "is longer than 99% of the training texts are scaled back to that length."
        )
    if any(block.counted == Terms(graded=True) for block in terms):
        inflections = ", and the terms' inflections" if language.inflect is ENGLISH.inflect else ""
        sentences.append(
            "Graded totals also count the strongest half, quarter and so on of each list that "
            f"gives strengths{inflections}."
        )
    if any(isinstance(block.counted, Cues) for block in blocks):
        sentences.append("The cues are a few short, fixed lists, such as pronouns.")
    return sentences


def explain_learners(trained: Sequence[Diagnostics], data: Dataset) -> list[str]:
    """Return the sentences that define what the table says of these recipes' classifiers."""
    learners = [diagnostics.recipe.learner for diagnostics in trained]
    if all(isinstance(learner, Majority) for learner in learners):
        return []
    solvers = [learner.solver for learner in learners if isinstance(learner, OneVsRest)]
    has_stack = any(isinstance(learner, Stack) for learner in learners)
    sentences = [
        "The linear classifiers are scikit-learn's, with an L2 penalty and an intercept. Each "
        "label is learned against the rest, and the highest score wins.",
        "Every C is a fixed value of the package, and this run did not tune it.",
    ]
    if has_stack or any(solver.loss == "svm" for solver in solvers):
        sentences.append("An SVM is LinearSVC with the squared hinge loss.")
    if has_stack or any(solver.balanced for solver in solvers):
        sentences.append("A balanced classifier gives both sides the same total weight.")
    if any(solver.balanced for solver in solvers):
        sentences.append(
            "The C of the plain recipes that are balanced was set by trials on OLID and SWSR."
        )
    if any(effort.is_in_parts for diagnostics in trained for effort in diagnostics.fit_records):
        sentences.append(
            "To save memory, an SVM with a C of at most 0.5 was fitted by block coordinate "
            "descent wherever its training rows had over 32 million non-zero features."
        )
    stacks = [one for one in trained if isinstance(one.recipe.learner, Stack)]
    if has_stack and any(
        data.hierarchy.is_forced(data.train.codes, level).any() for level in data.levels()
    ):
        sentences.append("A stack's SVMs skip the rows whose parent label allows only one label.")
    return sentences + _explain_stack([effort for stack in stacks for effort in stack.fit_records])


def _explain_stack(fit_records: Sequence[FitRecord]) -> list[str]:
    """Say how the stacks of a run were fitted, going by what each fit recorded."""
    if not fit_records:
        return []
    inner_folds = sorted({(one.n_folds_fitted, one.n_inner_folds) for one in fit_records})
    counts = (str(made) if used == made else f"{used} of {made}" for used, made in inner_folds)
    sentences = [
        "A stack has such an SVM for each setting in the table. For each task, the package's own "
        "multinomial logistic regression combines the SVMs' out-of-fold scores for all tasks and "
        "any totals, and class offsets are chosen on its scores for macro-F1. The SVMs are then "
        "fitted again on all the training rows.",
        f"The out-of-fold scores came from {' or '.join(counts)} inner folds.",
    ]
    if small_tasks := list(dict.fromkeys(task for one in fit_records for task in one.small_tasks)):
        sentences.append(
            f"Fewer than {FEW_ROWS} rows had such scores in {listed(small_tasks)}. So there the "
            "combination and the offsets were shrunk towards fixed values."
        )
    if any(effort.n_repeats_dropped for effort in fit_records):
        sentences.append("A stack learned only once from a repeated text whose labels agreed.")
    return sentences
