"""Planning an experiment: the language, the recipes to train, and the word lists that they need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, runtime_checkable

from ..basics.errors import InputError, MissingDataError, first_few
from ..basics.notes import note, warn
from ..basics.spelling import clean
from ..basics.types import Lexicon
from ..datasets.fetch import DataFolder
from ..datasets.loader import file_checksums
from ..datasets.resources import standard_files, standard_lexicon
from ..features.corpus import Corpus
from ..hierarchy import Hierarchy
from ..labels.numbers import with_whole_numbers
from ..model.linear import Model
from ..recipes import NAMES, Recipe, get_recipe
from ..tables.columns import refuse_held_out_rows
from ..tables.dataset import Dataset, Rows
from ..tables.doubtful_labels import refuse_doubtful_labels
from ..tables.options import ReadOptions
from ..tables.word_lists import as_lexicon
from ..text.group_names import GroupNames
from ..text.languages import detect_language, get_language, named_language
from ..text.rules import current_rules
from ..training import TrainingSet, train
from .estimators import Estimator

# Search this many texts for a lexicon term first. That usually finds one, and saves a full search.
_QUICK_LOOK = 200


@runtime_checkable
class _RecipeWithSettings(Protocol):
    """The attributes of a `Classifier` that planning reads."""

    recipe: str
    C: float | None
    language: str | None
    lexicon: Any
    identity_terms: Any


@dataclass(frozen=True)
class Plan:
    """What to train on some texts.

    - `recipes` are the package's recipes, and `estimators` the user's scikit-learn estimators.
    - `asked` holds the names of the systems that the user asked for, in the order given.
    - `variants` holds a separate plan for each estimator that is a `baselines.Classifier`. Such an
      estimator is trained as a recipe, but with its own language and word lists.
    """

    language: str
    recipes: Sequence[Recipe]
    estimators: Sequence[Estimator] = ()
    lexicon: Lexicon = field(default_factory=dict)
    group_names: GroupNames | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)
    asked: Sequence[str] = ()
    variants: Mapping[str, "Plan"] = field(default_factory=dict)

    @property
    def to_train(self) -> list[Recipe | Estimator]:
        """The recipes and the estimators."""
        return [*self.recipes, *self.estimators]

    @property
    def other_estimators(self) -> list[Estimator]:
        """The estimators that are no variant of a recipe, and so are fitted as they are."""
        return [one for one in self.estimators if one.name not in self.variants]

    def training_set(self, rows: Rows, hierarchy: Hierarchy) -> TrainingSet:
        """Return some labelled rows as the input of training."""
        return TrainingSet(
            rows.texts, rows.codes, hierarchy, self.language, self.lexicon, self.group_names
        )


class Experiment(NamedTuple):
    """A source, and the plan of what to train on it."""

    data: Dataset
    plan: Plan

    @property
    def training(self) -> TrainingSet:
        """The training rows, with their groups and their families of copies."""
        data = self.data
        training = self.plan.training_set(data.train, data.hierarchy)
        return replace(training, groups=data.kept_groups, families=data.train.families)

    def train_model(self, seed: int = 0, n_jobs: int = 1) -> Model:
        """Train the plan's only recipe, and record in the model where its rows came from."""
        data, (recipe,) = self.data, self.plan.recipes
        training = replace(self.training, hierarchy=with_whole_numbers(data.hierarchy))
        model = train(training, recipe, seed, n_jobs=n_jobs)
        about: dict[str, Any] = {}
        rules = data.options.relabelling
        mapped = set().union(*(rules.renamings(task.name, task.labels) for task in data.hierarchy))
        if mapped:
            about["mapped"] = ",".join(sorted(mapped))
        if data.is_users and data.options.under:
            about["under"] = dict(data.options.under)
        dataset = None if data.is_users else data.name
        about |= {"source": data.title, "dataset": dataset, "sample": data.is_sample}
        return replace(model, about=model.about | about)


def plan_experiment(
    folder: DataFolder, data: Dataset, wanted: Any = None, *, cited: bool = True
) -> Experiment:
    """Check that a source can be trained on, and plan the `wanted` recipes and estimators for it.

    `cited` says that the scores may be cited. A known dataset must then have its standard lexicon,
    so that its scores do not depend on which files happen to be at hand.
    """
    refuse_doubtful_labels(data.doubtful_labels)
    options = data.options
    if not data.is_users:
        options = replace(options, language=data.language)
    elif options.split_column is None:
        refuse_held_out_rows(data.name, options.without_named(data.train.columns))
    needs_lexicon = cited and not data.is_users
    plan = make_plan(
        folder, data.name, data.train.texts, options, wanted, needs_lexicon=needs_lexicon
    )
    files = file_checksums([options.lexicon, options.identity_terms], data.checksums)
    return Experiment(data, replace(plan, checksums={**files, **plan.checksums}))


def make_plan(
    folder: DataFolder,
    name: str,
    texts: Sequence[str],
    options: ReadOptions,
    wanted: Any = None,
    *,
    needs_lexicon: bool = False,
) -> Plan:
    """Plan what to train on the texts of the source `name`.

    Without `wanted`, plan the default recipes, except any that need a lexicon which is missing.
    """
    options = replace(options, language=language_of(name, texts, options.language))
    plan = _plan_recipes(folder, name, options, wanted, needs_lexicon)
    variants = {}
    for row in plan.estimators:
        if isinstance(own := row.estimator, _RecipeWithSettings):
            given = {key: getattr(own, key) for key in ("language", "lexicon", "identity_terms")}
            own_options = ReadOptions.of(**given).over(options)
            variant = _plan_recipes(folder, name, own_options, [own.recipe], needs_lexicon)
            recipe = replace(variant.recipes[0].with_regularisation(own.C), name=row.name)
            variants[row.name] = replace(variant, recipes=[recipe])
    if not variants:
        _warn_of_idle_word_lists(plan, texts, options)
    return replace(plan, variants=variants)


def _plan_recipes(
    folder: DataFolder, name: str, options: ReadOptions, wanted: Any, needs_lexicon: bool
) -> Plan:
    """Look the wanted recipes up, and read the word lists that they need."""
    language = named_language(str(options.language)).code
    asked = {} if wanted is None else by_row_name(wanted)
    chosen, estimators = {}, []
    for row_name, choice in (asked or by_row_name(NAMES)).items():
        if isinstance(choice, str):
            chosen[row_name] = get_recipe(choice, language)
        else:
            estimators.append(Estimator(row_name, choice))
    lexicon: Lexicon = {}
    checksums: dict[str, str] = {}
    if any(recipe.uses_lexicon for recipe in chosen.values()):
        lexicon, checksums = find_lexicon(folder, language, options, is_needed=needs_lexicon)
        if not any(lexicon.values()):
            chosen = _without_lexicon(chosen, name, language, were_named=bool(asked))
    recipes = [replace(recipe, name=row_name) for row_name, recipe in chosen.items()]
    ignores_names = any(recipe.ignores_names for recipe in recipes)
    group_names = _group_names(language, options) if ignores_names else None
    return Plan(language, recipes, estimators, lexicon, group_names, checksums, list(asked))


def language_of(name: str, texts: Sequence[str], stated: str | None) -> str:
    """Return the code of the language that the user stated, or else detect it and say so."""
    if stated:
        return named_language(stated).code
    language = detect_language(texts)
    note(f"{name}: the texts seem to be {language.name}; --language overrides that")
    return language.code


def find_lexicon(
    folder: DataFolder, language: str, options: ReadOptions, *, is_needed: bool
) -> tuple[Lexicon, dict[str, str]]:
    """Return the user's own lexicon, or else the standard one with its files' checksums."""
    if options.lexicon is not None:
        return as_lexicon(options.lexicon, options.encoding or "utf-8"), {}
    try:
        return standard_lexicon(language, folder), folder.checksums(
            standard_files(language).values()
        )
    except MissingDataError as error:
        if is_needed:
            raise
        note(str(error).splitlines()[0])
        return {}, {}


def _group_names(language: str, options: ReadOptions) -> GroupNames:
    """Return the group names that `best-blind` ignores: the user's, or else the language's."""
    if options.identity_terms is None:
        return GroupNames.standard(get_language(language))
    word_lists = as_lexicon(options.identity_terms, options.encoding or "utf-8").values()
    return GroupNames(tuple(term for terms in word_lists for term in terms))


def _warn_of_idle_word_lists(plan: Plan, texts: Sequence[str], options: ReadOptions) -> None:
    """Warn if no recipe reads a user's word list, or if none of its terms occurs in the texts."""
    counters = {block.counted for recipe in plan.recipes for block in recipe.blocks}
    term_counters = [counter for counter in counters if counter.is_lexicon]

    def has_term(some: Sequence[str]) -> bool:
        corpus = Corpus(some, plan.language)
        return any(counter.count(corpus, plan.lexicon).matrix.nnz for counter in term_counters)

    if not term_counters:
        options.warn_if_given(["lexicon"], "none of these recipes reads a lexicon")
    elif options.lexicon is not None and any(plan.lexicon.values()):
        terms = first_few([repr(term) for terms in plan.lexicon.values() for term in terms])
        if not (has_term(texts[:_QUICK_LOOK]) or has_term(texts)):
            warn(f"no training text holds a term of --lexicon, whose terms are {terms}")

    names, rules = plan.group_names, current_rules(get_language(plan.language))
    if names is None:
        options.warn_if_given(["identity_terms"], "only the recipe best-blind reads them")
    elif options.identity_terms is not None and not any(names.spans(text, rules) for text in texts):
        terms = first_few([repr(term) for term in names.terms])
        warn(f"no training text holds a term of --identity-terms, whose terms are {terms}")


def _without_lexicon(
    chosen: dict[str, Recipe], source: str, language: str, *, were_named: bool
) -> dict[str, Recipe]:
    """Adapt the recipes to a missing lexicon: rename `best` to `best-nolex`, and drop -lex ones.

    If the user asked for a -lex recipe by name, raise an error instead.
    """
    possible = {}
    for name, recipe in chosen.items():
        if recipe.adds_lexicon_to is None:
            trained = recipe.for_lack_of_lexicon(language)
            possible[trained.name if name == recipe.name else name] = trained
            if trained is not recipe:
                note(
                    f"{source}: no lexicon, so {recipe.name} becomes {trained.name}; "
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
