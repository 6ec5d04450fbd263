"""The recipes as a scikit-learn estimator."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sized
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .basics.advice import offering
from .basics.errors import InputError, as_seed, first_few
from .basics.types import Floats
from .basics.writing import require_writable
from .benchmark.planning import make_plan
from .checks.audit import Audit, run_audit
from .datasets.fetch import DataFolder
from .datasets.loader import Loader, input_paths
from .features.char_ngrams import TextEstimator, as_texts
from .hierarchy import Hierarchy
from .labels.cells import AS_WRITTEN, learn_labels, read_for
from .labels.harmless import certain_harmless
from .labels.parents import Levels, parse_under
from .migrations import contents_of_pickled
from .model import model_file
from .model.evidence import Explanation
from .model.explanation import explain
from .model.linear import Model
from .model.thresholds import choose_threshold, decide
from .recipes import get_recipe
from .tables.dataset import Rows
from .tables.doubtful_labels import find_unlearnable, refuse_doubtful_labels, refuse_missing_values
from .tables.options import ReadOptions
from .training import train

LexiconArgument: TypeAlias = str | os.PathLike[str] | Iterable[str] | Mapping[str, Any] | None
UnderArgument: TypeAlias = str | Iterable[str] | Mapping[str, str] | None

# The command-line options that are also parameters of `Classifier`.
_KEYWORDS = ("language", "lexicon", "harmless", "identity_terms", "under")
_PREDICT_KEYWORDS = ("harmless", "threshold", "min_precision", "min_recall")


class Classifier(ClassifierMixin, TextEstimator):  # type: ignore[misc]
    """One linear classifier per task over shared features, and their cascade.

    Parameters
    ----------
    recipe : str
        A name from docs/recipes.md.
    language : str or None
        "en", "zh" or any other code. None detects the language from the training texts.
    lexicon : path, list of terms, dict of strengths, or what `load_lexicon` returns
        None takes the language's standard lexicon if the data folder has it. Nothing is downloaded.
    C : float or None
        Overrides the regularisation of a plain recipe.
    random_state : int
        The seed.
    harmless : label or None
        The first-level label that means "nothing found". Thresholds and the audit need this label.
        With None, it is inferred where that is certain, as for a label named "NOT".
    identity_terms : path, list of terms or None
        The names that "best-blind" ignores. None takes the package's English or Chinese list.
    under : "CHILD=PARENT", "CHILD=PARENT:LABEL", a list of those, a dict by child, or None
        States parents among the columns of `y`, as `--under` does. None infers them all.

    Attributes
    ----------
    tasks_ : list of str
    classes_ : array of shape (classes,), or one such array per task
    language_ : str
    thresholds_ : dict or None
        Each threshold's out-of-fold precision and recall; see docs/model-files.md.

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

    # Pickles record this public module, so they still load if the class moves to another file.
    __module__ = "baselines"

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
        under: UnderArgument = None,
    ) -> None:
        self.recipe = recipe
        self.language = language
        self.lexicon = lexicon
        self.C = C
        self.random_state = random_state
        self.harmless = harmless
        self.identity_terms = identity_terms
        self.under = under

    @offering(_KEYWORDS, as_keywords=True)
    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Learn from a list of texts and their labels.

        `y` holds a label for each text. For several tasks it has a column for each level, from
        coarse to fine, with None where a level does not apply. A DataFrame's column names become
        the tasks' names.
        """
        texts = as_texts(X)
        options = ReadOptions.of(**{name: getattr(self, name) for name in _KEYWORDS})
        hierarchy, codes = learn_labels(label_columns(y), under=options.under)
        _require_as_many(texts, codes)
        numbers = [str(row) for row in range(len(texts))]
        rows = Rows(numbers, texts, codes, places=[f"y, row {row}" for row in numbers]).labelled(
            "y"
        )
        refuse_missing_values(hierarchy, [rows], AS_WRITTEN)
        # A class may have a single row here, since scikit-learn's splitters make such folds.
        refuse_doubtful_labels(find_unlearnable(hierarchy, [rows], AS_WRITTEN, fewest_rows=0))
        hierarchy = hierarchy.with_harmless(self._harmless_among(hierarchy))
        wanted = [get_recipe(self.recipe).name]
        plan = make_plan(DataFolder(download=False), "X", rows.texts, options, wanted)
        recipe = plan.recipes[0].with_regularisation(self.C)
        if recipe.name != self.recipe and self.lexicon is None:
            warnings.warn(
                f"training without a lexicon, so this is {recipe.name}. Pass lexicon= your own "
                "terms, or load_lexicon(...) to download the standard one, or [] for none.",
                stacklevel=3,
            )
        seed = self.random_state if self.random_state is None else as_seed(self.random_state)
        model = train(plan.training_set(rows, hierarchy), recipe, seed, always_summarise=False)
        if options.under:
            model.about["under"] = dict(options.under)
        if self.C is not None:
            model.about["C"] = float(self.C)
        if self.harmless is not None:
            model.about["harmless"] = hierarchy.tasks[0].harmless
        return self._adopt(model)

    def predict(
        self,
        X: Iterable[str],
        task: str | None = None,
        *,
        threshold: float | None = None,
        min_precision: float | None = None,
        min_recall: float | None = None,
    ) -> NDArray[Any]:
        """Return a label for each text or, for several tasks, a column of labels for each level.

        Several tasks are predicted as a cascade, with None where a level does not apply.

        - `task` returns only that task's label for every text, whatever the level above says.
        - `threshold` flags a text if the labels other than the harmless one together have at least
          this probability. `thresholds_` has each threshold's out-of-fold figures.
        - `min_precision` or `min_recall` chooses a threshold that can promise that precision or
          recall on texts like the training rows.
        """
        scores, model = self._scores(X), self._model
        if (threshold, min_precision, min_recall) != (None, None, None):
            with offering(_PREDICT_KEYWORDS, as_keywords=True):
                model = model.with_harmless(self.harmless)
                threshold = choose_threshold(model, threshold, min_precision, min_recall)
        if task is None and len(model.hierarchy) > 1:
            return model.hierarchy.decode(decide(model, scores, None, threshold))
        level = 0 if task is None else model.hierarchy.level(task)
        return np.asarray(self._classes[level][decide(model, scores, level, threshold)])

    def _gives_probabilities(self) -> bool:
        """Return True if there is a `predict_proba`, which the plain SVMs lack."""
        if hasattr(self, "_model"):
            return self._model.weights.probabilistic
        return get_recipe(self.recipe).learner.gives_probabilities

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Iterable[str]) -> Floats | list[Floats]:
        """Return probabilities, with a row for each text and a column for each class.

        With several tasks, return a list of such arrays, one for each level. At a lower level, a
        row sums to less than 1. The remainder is the probability that the cascade stops before that
        level.
        """
        scores = self._scores(X)
        return _one_or_all(self._model.hierarchy.probabilities(scores))

    def decision_function(self, X: Iterable[str]) -> Floats | list[Floats]:
        """Return scores, with a row for each text and a column for each class.

        A task with two classes has just one score for each text, which is positive if the second
        class wins. With several tasks, return a list of such arrays, one for each level.
        """
        scores = self._scores(X) + self._model.weights.offsets
        levels = [scores[:, columns] for columns in self._model.hierarchy.columns]
        return _one_or_all([_margin_if_binary(level) for level in levels])

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Return the share of texts that are right at every level.

        A DataFrame's columns are matched to the tasks by name, and otherwise by position.
        """
        predicted = self.predict(X).astype(object)
        gold = self._gold_labels(y)
        _require_as_many(predicted, gold)
        is_right = (predicted.reshape(gold.shape) == gold).all(axis=1)
        return float(np.average(is_right, weights=sample_weight))

    def _gold_labels(self, y: Any) -> NDArray[Any]:
        """Return `y` as an array with a row for each text and a column for each level.

        The columns are in the order of the model's tasks, and labels are spelled as in the model.
        """
        columns = label_columns(y)
        hierarchy = self._model.hierarchy
        if len(columns) != len(hierarchy):
            raise InputError(f"expected a column of labels for each of {first_few(self.tasks_)}")
        names = self.tasks_ if set(columns) == set(self.tasks_) else list(columns)
        levels = Levels.stated_for(hierarchy, parse_under(self._model.about.get("under", ())))
        for task, name in zip(hierarchy, names, strict=True):
            cells = levels.where_it_applies(task.name, columns[name])
            levels.add(task, read_for(task, cells, AS_WRITTEN, is_top=task.parent is None))
        labels = list(levels.columns.values())
        for task, found in zip(hierarchy, map(set, labels), strict=True):
            fits_some_task = any(found.intersection(other.labels) for other in hierarchy)
            if fits_some_task and found.isdisjoint(task.labels):
                raise InputError(f"the label columns must be in the order {first_few(self.tasks_)}")
        return np.array(labels, dtype=object).T

    def weights(self, task: str | None = None) -> pd.DataFrame:
        """Return a task's weights, with a row per feature and a column per label.

        The default is the first task. The rows have a MultiIndex of `kind`, such as "words" or
        "characters", and `feature`.

        >>> texts = ["you fool", "what a fool", "nice day", "nice work"]
        >>> model = Classifier("word-svm", language="en").fit(texts, ["OFF", "OFF", "NOT", "NOT"])
        >>> model.weights()["OFF"].idxmax()
        ('words', 'fool')
        """
        check_is_fitted(self)
        model = self._model
        level = 0 if task is None else model.hierarchy.level(task)
        kinds = [block.kind for block in model.blocks for _ in range(block.width)]
        names = [name for block in model.blocks for name in block.names()]
        return pd.DataFrame(
            model.weights.matrix[:, model.hierarchy.columns[level]].astype(float),
            index=pd.MultiIndex.from_arrays([kinds, names], names=["kind", "feature"]),
            columns=model.hierarchy.tasks[level].labels,
        )

    def explain(self, text: str) -> Explanation:
        """Return the words and lexicon terms behind each level's decision."""
        if not isinstance(text, str) and isinstance(text, Iterable):
            raise InputError(f"explain takes one text as a string, not a {type(text).__name__}")
        (text,) = self._checked([text])
        return explain(self._model, text)

    @offering([*_KEYWORDS, "detects", "sample", "data"], as_keywords=True)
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
        return run_audit(
            self._model.with_harmless(self.harmless), DataFolder(data, sample), detects, harmless
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file, which holds no code and needs no data folder."""
        check_is_fitted(self)
        word_lists = ReadOptions(lexicon=self.lexicon, identity_terms=self.identity_terms)
        require_writable(Path(path), input_paths(Loader(options=word_lists)))
        model_file.save(self._model, Path(path))

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the parameters and what a model file holds, with no class of this package."""
        state = dict(super().__getstate__())
        if "_model" in state:
            state["_model"] = model_file.contents_of(self._model)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(vars(Classifier()) | state)
        if "_model" in state:
            self._adopt(model_file.model_of(*contents_of_pickled(state["_model"])))

    def _adopt(self, model: Model) -> Self:
        """Become a fitted classifier that answers with this model."""
        self._model = model
        self._classes = [_label_array(task.labels) for task in model.hierarchy]
        self.tasks_ = list(model.hierarchy.names)
        self.language_ = model.language
        self.classes_ = _one_or_all(self._classes)
        self.thresholds_ = model.about.get("thresholds")
        return self

    def _checked(self, X: Iterable[str]) -> list[str]:
        """Return the texts as a list, and warn if they are not in the model's language."""
        if not hasattr(self, "_model"):
            check_is_fitted(self)
        texts = as_texts(X)
        warning = self._model.warning_for(texts)
        if warning:
            warnings.warn(warning, stacklevel=4)
        return texts

    def _scores(self, X: Iterable[str]) -> Floats:
        texts = self._checked(X)
        return self._model.score(texts)

    def _harmless_among(self, hierarchy: Hierarchy) -> Any:
        """Return the harmless label that the user named, or else infer it if that is certain."""
        if self.harmless is None:
            return certain_harmless(hierarchy)
        labels = hierarchy.tasks[0].labels
        # `cross_val_predict` and ensembles encode labels as integers, which a name cannot match.
        are_codes = all(type(label) is int for label in labels)
        is_a_name = isinstance(self.harmless, str) and not self.harmless.strip().isdecimal()
        return None if are_codes and is_a_name else self.harmless


def make_model(
    recipe: str = "best",
    language: str | None = None,
    *,
    lexicon: LexiconArgument = None,
    C: float | None = None,
    random_state: int = 0,
    harmless: Any = None,
    identity_terms: LexiconArgument = None,
    under: UnderArgument = None,
) -> Classifier:
    """Return an unfitted `Classifier` for a named recipe. See `Classifier` for the parameters.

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
        under=under,
    )


def load_model(path: str | os.PathLike[str]) -> Classifier:
    """Return the fitted `Classifier` in the model file at `path`. Loading runs no code.

    >>> make_model("majority").fit(["a", "b", "c"], ["NOT", "NOT", "OFF"]).save("my.offlang")
    >>> load_model("my.offlang").predict(["anything"]).tolist()
    ['NOT']
    """
    model = model_file.load(Path(path))
    recipe, seed = str(model.about.get("recipe")), model.about.get("seed", 0)
    settings = {name: model.about.get(name) for name in ("C", "harmless", "under")}
    # Only the package's own lists have words that go before or after a name.
    if model.ignored and not (model.ignored.before or model.ignored.after):
        settings["identity_terms"] = list(model.ignored.terms)
    return Classifier(recipe, language=model.language, random_state=seed, **settings)._adopt(model)


def _require_as_many(texts: Sized, labels: Sized) -> None:
    if len(texts) != len(labels):
        raise InputError(f"there are {len(texts):,} texts but {len(labels):,} rows of labels")


def _label_array(labels: tuple[Any, ...]) -> NDArray[Any]:
    """Return a task's labels as an array: of objects for strings, and of numbers for numbers."""
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None)


def _margin_if_binary(scores: Floats) -> Floats:
    """For two classes, return the second score minus the first, as scikit-learn expects."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def _one_or_all(levels: list[NDArray[Any]]) -> NDArray[Any] | list[NDArray[Any]]:
    """Return the array of the only level, or the list of arrays if there are several levels."""
    return levels[0] if len(levels) == 1 else levels


def label_columns(y: Any) -> dict[str, list[Any]]:
    """Return each level's labels under the level's name, with None for a missing one."""
    table = _label_table(y)
    if table.empty:
        raise InputError("there are no labels to learn from")
    return {
        name: [_plain_label(cell) for cell in table.iloc[:, level]]
        for level, name in enumerate(_level_names(list(table.columns)))
    }


def _label_table(y: Any) -> pd.DataFrame:
    """Turn labels from a list, an array or any library's table into a column for each level."""
    not_labels = InputError("expected labels: one column, or one column per level")
    if y is None or isinstance(y, str):
        raise not_labels
    if hasattr(y, "to_pandas"):
        y = y.to_pandas()
    try:
        return pd.DataFrame(y if hasattr(y, "ndim") else list(y), dtype=object)
    except (TypeError, ValueError):
        raise not_labels from None


def _level_names(columns: list[Any]) -> list[str]:
    """Return the columns' names if they are distinct strings, and otherwise make some up."""
    if all(isinstance(name, str) for name in columns) and len(set(columns)) == len(columns):
        return columns
    if len(columns) == 1:
        return ["label"]
    return [f"level{number}" for number in range(1, len(columns) + 1)]


def _plain_label(cell: Any) -> Any:
    """Return a cell as a built-in Python value, such as an int, or None if it is missing."""
    if isinstance(cell, list | tuple | set | dict | np.ndarray):
        raise InputError(
            f"a label is one value, not {cell!r}. Give one column per level, or one yes/no "
            "column for each label that a row may list."
        )
    if isinstance(cell, str):
        return str(cell)
    if pd.isna(cell):
        return None
    return cell.item() if isinstance(cell, np.generic) else cell
