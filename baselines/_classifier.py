"""The recipes as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ._base.arrays import Floats
from ._base.errors import InputError, first_few
from ._data import Data, Rows
from ._data.datasets.fetch import Store
from ._data.loader import Loader
from ._data.reading import Reading
from ._estimator_base import TextEstimator, as_texts
from ._evaluation.audit import Audit, run_audit
from ._model import Model, model_file
from ._model.explanation import Explanation, explain
from ._model.thresholds import decide
from ._taxonomy.harmless import with_harmless
from ._taxonomy.labels import learn_labels, read_for
from ._taxonomy.relabelling import Relabelling
from ._text.languages import detect_language, get_language
from ._training.final_model import train
from ._training.recipes import Recipe, get_recipe

LexiconArgument: TypeAlias = str | os.PathLike[str] | Iterable[str] | Mapping[str, Any] | None


class Classifier(ClassifierMixin, TextEstimator):  # type: ignore[misc]
    """One linear classifier per task over shared features, and their cascade.

    Parameters
    ----------
    recipe : str
        A name from docs/recipes.md.
    language : str or None
        "en", "zh" or any other code. None tells it from the training texts.
    lexicon : path, list of terms, dict of strengths, or what `load_lexicon` returns
        None takes the language's standard lexicon if the data folder has it. Nothing is downloaded.
    C : float or None
        Overrides the regularisation of a plain recipe.
    random_state : int
        The seed.
    harmless : label or None
        The first-level label that means "nothing found". None tells it from the labels, and
        logs a warning if that is a guess.
    identity_terms : path, list of terms or None
        The names that "best-blind" ignores. None takes the package's English or Chinese list.

    Attributes
    ----------
    tasks_ : list of str
    classes_ : array of shape (classes,), or one such array per task
    language_ : str
    thresholds_ : dict or None
        What each threshold gave out of fold; see docs/model-files.md.

    Examples
    --------
    >>> texts = ["nice day", "nice work", "you fool", "you clown", "damn rain", "damn bus"]
    >>> labels = 2 * [["NOT", None]] + 2 * [["OFF", "TIN"]] + 2 * [["OFF", "UNT"]]
    >>> model = Classifier("word-lr").fit(texts, labels)
    >>> model.predict(["nice one", "you bore"]).tolist()
    [['NOT', None], ['OFF', 'TIN']]
    >>> [level.shape for level in model.predict_proba(["you bore"])]
    [(1, 2), (1, 2)]
    """

    # Pickles of release 0.1.0 lack these.
    harmless: Any = None
    identity_terms: LexiconArgument = None

    def __init__(
        self,
        recipe: str = "best",
        *,
        language: str | None = None,
        lexicon: LexiconArgument = None,
        C: float | None = None,
        random_state: int = 0,
        harmless: Any = None,
        identity_terms: LexiconArgument = None,
    ) -> None:
        self.recipe = recipe
        self.language = language
        self.lexicon = lexicon
        self.C = C
        self.random_state = random_state
        self.harmless = harmless
        self.identity_terms = identity_terms

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Learn from (texts,) strings and their labels.

        `y` is (texts,), or (texts, levels) from coarse to fine, with None where a level does not
        apply. A DataFrame's column names become the tasks' names.
        """
        texts, (taxonomy, codes) = as_texts(X), learn_labels(_label_columns(y))
        _require_as_many(texts, codes)
        rows = Rows(list(map(str, range(len(texts)))), texts, codes).labelled("y")
        taxonomy = with_harmless(taxonomy, rows.codes[:, 0], self.harmless)
        language = get_language(self.language) if self.language else detect_language(rows.texts)
        reading = Reading(lexicon=self.lexicon, identity_terms=self.identity_terms)
        data = Data("", "", language.code, taxonomy, rows, is_users=True, reading=reading)
        recipe = self._recipe(language.code)
        if recipe.uses_lexicon:
            data = self._with_lexicon(data, recipe)
        if recipe.ignores_names:
            data = Loader.with_group_names(data)
        model = train(data, recipe, self.random_state, always_summarise=False)
        if self.C is not None:
            model.about["C"] = float(self.C)
        if self.harmless is not None:
            model.about["harmless"] = taxonomy.tasks[0].harmless
        return self._adopt(model)

    def predict(
        self, X: Iterable[str], task: str | None = None, *, threshold: float | None = None
    ) -> NDArray[Any]:
        """Return (texts,) labels, or (texts, levels) cascade labels with None where one stops.

        With `task`, return that task's own label for every text, whatever the level above says.
        With `threshold`, the first level flags a text if any label but the harmless one has at
        least that probability; `thresholds_` says what each gave out of fold.
        """
        scores, model = self._scores(X), self._model
        if task is None and len(model.taxonomy) > 1:
            return model.taxonomy.decode(decide(model, scores, None, threshold))
        level = 0 if task is None else model.taxonomy.level(task)
        return np.asarray(self._classes[level][decide(model, scores, level, threshold)])

    def _gives_probabilities(self) -> bool:
        if hasattr(self, "_model"):
            return self._model.weights.probabilistic
        return get_recipe(self.recipe).learner.gives_probabilities

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Iterable[str]) -> Floats | list[Floats]:
        """Return (texts, classes) probabilities, or one such array per level.

        At a lower level a row sums to less than 1: the rest is the chance of stopping above it.
        """
        scores = self._scores(X)
        return _one_or_all(self._model.taxonomy.probabilities(scores))

    def decision_function(self, X: Iterable[str]) -> Floats | list[Floats]:
        """Return (texts, classes) scores, or (texts,) for two classes; one array per level."""
        scores = self._scores(X) + self._model.weights.offsets
        levels = [scores[:, columns] for columns in self._model.taxonomy.columns]
        return _one_or_all([own[:, 1] - own[:, 0] if own.shape[1] == 2 else own for own in levels])

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Return the share of texts that are right at every level.

        A DataFrame's columns are matched to the tasks by name, and otherwise by position.
        """
        predicted, columns = self.predict(X).astype(object), _label_columns(y)
        taxonomy = self._model.taxonomy
        if len(columns) != len(taxonomy):
            raise InputError(f"expected a column of labels for each of {first_few(self.tasks_)}")
        in_order = map(
            columns.__getitem__, self.tasks_ if set(columns) == set(self.tasks_) else columns
        )
        labels = [
            read_for(task, cells, Relabelling(), is_top=not level)
            for level, (task, cells) in enumerate(zip(taxonomy, in_order, strict=True))
        ]
        for task, own in zip(taxonomy, map(set, labels), strict=True):
            is_anothers = any(own.intersection(other.labels) for other in taxonomy)
            if is_anothers and own.isdisjoint(task.labels):
                raise InputError(f"the label columns must be in the order {first_few(self.tasks_)}")
        gold = np.array(labels, dtype=object).T
        _require_as_many(predicted, gold)
        is_right = (predicted.reshape(gold.shape) == gold).all(axis=1)
        return float(np.average(is_right, weights=sample_weight))

    def explain(self, text: str) -> Explanation:
        """Return the words and lexicon terms behind each level's decision."""
        (text,) = self._checked([text])
        return explain(self._model, text)

    def audit(
        self,
        *,
        detects: str | None = None,
        harmless: Any = None,
        sample: bool = False,
        data: str | os.PathLike[str] | None = None,
    ) -> Audit:
        """Run HateCheck on the first level, as `offlang audit` does; see docs/audit.md."""
        check_is_fitted(self)
        return run_audit(self._model, Store(data, sample), detects, harmless)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which holds no code and needs no data folder."""
        check_is_fitted(self)
        model_file.save(self._model, Path(path))

    def _adopt(self, model: Model) -> Self:
        self._model = model
        self._classes = [_label_array(task.labels) for task in model.taxonomy]
        self.tasks_ = list(model.taxonomy.names)
        self.language_ = model.language
        self.classes_ = _one_or_all(self._classes)
        self.thresholds_ = model.about.get("thresholds")
        return self

    def _checked(self, X: Iterable[str]) -> list[str]:
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        texts = as_texts(X)
        if warning := self._model.warning_for(texts):
            warnings.warn(warning, stacklevel=4)
        return texts

    def _scores(self, X: Iterable[str]) -> Floats:
        texts = self._checked(X)
        return self._model.score(texts)

    def _recipe(self, language: str) -> Recipe:
        recipe = get_recipe(self.recipe, language)
        if self.C is None:
            return recipe
        if (learner := recipe.learner.with_regularisation(self.C)) is None:
            raise InputError(f"the recipe {self.recipe} has no C to set")
        return replace(recipe, learner=learner)

    def _with_lexicon(self, data: Data, recipe: Recipe) -> Data:
        data = Loader(Store(download=False)).with_lexicon(data)
        if self.lexicon is not None or data.lexicon:
            return data
        if get_language(data.language).lexicons:
            warnings.warn(
                f"training without a lexicon: the data folder has none for {data.language!r}. Pass "
                f"lexicon=load_lexicon({data.language!r}) to download it, or lexicon=[] for none.",
                stacklevel=3,
            )
        elif recipe.adds_lexicon_to:
            warnings.warn(
                f"training without a lexicon, so {recipe.name} is the same as "
                f"{recipe.adds_lexicon_to}; pass your own terms as lexicon=",
                stacklevel=3,
            )
        return data


def make_model(
    recipe: str = "best",
    language: str | None = None,
    *,
    lexicon: LexiconArgument = None,
    C: float | None = None,
    random_state: int = 0,
    harmless: Any = None,
    identity_terms: LexiconArgument = None,
) -> Classifier:
    """Return an unfitted `Classifier`, which describes the parameters, for a named recipe.

    >>> from baselines import load_dataset
    >>> rows = load_dataset("olid", sample=True)
    >>> model = make_model("wordchar-svm", "en").fit(rows["text"], rows["a"])
    >>> model.predict(["what a lovely day", "you are an idiot"]).tolist()
    ['NOT', 'OFF']
    """
    get_recipe(recipe)
    return Classifier(
        recipe,
        language=language,
        lexicon=lexicon,
        C=C,
        random_state=random_state,
        harmless=harmless,
        identity_terms=identity_terms,
    )


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Return the fitted `Classifier` in the model file at `path`. Loading runs no code.

    >>> make_model("majority").fit(["a", "b", "c"], ["NOT", "NOT", "OFF"]).save("my.offlang")
    >>> load_model("my.offlang").predict(["anything"]).tolist()
    ['NOT']
    """
    model = model_file.load(Path(path))
    recipe, seed = str(model.about.get("recipe")), model.about.get("seed", 0)
    settings = {name: model.about.get(name) for name in ("C", "harmless")}
    if model.ignored and not (model.ignored.before or model.ignored.after):
        settings["identity_terms"] = list(model.ignored.terms)
    return Classifier(recipe, language=model.language, random_state=seed, **settings)._adopt(model)


def _label_columns(y: Any) -> dict[str, list[Any]]:
    """Name each level's cells, with None for a missing one."""
    if y is None or isinstance(y, str):
        raise InputError("expected labels: one column, or one column per level")
    y = y.to_pandas() if hasattr(y, "to_pandas") else y
    try:
        table = pd.DataFrame(y if hasattr(y, "ndim") else list(y), dtype=object)
    except (TypeError, ValueError):
        raise InputError("expected labels: one column, or one column per level") from None
    names = list(table.columns)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        names = ["label"] if len(names) == 1 else [f"level{i + 1}" for i in range(len(names))]
    if table.empty:
        raise InputError("there are no labels to learn from")

    def label(cell: Any) -> Any:
        if isinstance(cell, list | tuple | set | dict | np.ndarray):
            raise InputError(
                f"a label is one value, not {cell!r}. Give one column per level, or one yes/no "
                "column for each label that a row may list."
            )
        if isinstance(cell, str):
            return str(cell)
        return None if pd.isna(cell) else cell.item() if isinstance(cell, np.generic) else cell

    return {name: list(map(label, table.iloc[:, level])) for level, name in enumerate(names)}


def _require_as_many(texts: Sized, labels: Sized) -> None:
    if len(texts) != len(labels):
        raise InputError(f"there are {len(texts):,} texts but {len(labels):,} rows of labels")


def _label_array(labels: tuple[Any, ...]) -> NDArray[Any]:
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None)


def _one_or_all(levels: list[NDArray[Any]]) -> NDArray[Any] | list[NDArray[Any]]:
    return levels[0] if len(levels) == 1 else levels
