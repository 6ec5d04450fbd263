"""The recipes' blocks of features, as scikit-learn transformers of raw texts.

They wrap the same code that the recipes run. Users import them from `baselines.features`.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix, hstack
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .basics.errors import InputError
from .basics.types import Labels, Lexicon, Sparse
from .benchmark.planning import find_lexicon
from .datasets.fetch import DataFolder
from .features.char_ngrams import TextEstimator, as_texts
from .features.corpus import Corpus
from .features.ngrams import Ngrams, Unit
from .features.weighting import Block, BlockPlan, hit_scales, usual_length
from .model.model_file import blocks_as_values, blocks_of_values, rules_as_values, rules_of_values
from .recipes import LEXICON_BLOCKS
from .tables.options import ReadOptions
from .text.languages import Language, detect_language, named_language


# As a TfidfVectorizer does, they ignore `set_output`, since a DataFrame cannot be sparse.
class _BlockTransformer(TransformerMixin, TextEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Fits the feature blocks that a subclass's `_plan` returns, and concatenates them."""

    language: str | None

    def _plan(self, language: Language) -> tuple[list[BlockPlan], Lexicon]:
        raise NotImplementedError

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary and its IDF."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> csr_matrix:
        """Learn the vocabulary and its IDF, and return the texts' features."""
        texts = as_texts(X)
        if not texts:
            raise InputError("there are no texts to learn from")
        language = (
            detect_language(texts) if self.language is None else named_language(self.language)
        )
        plans, lexicon = self._plan(language)
        corpus = Corpus(texts, language.code)
        self._blocks: list[Block] = []
        kept_counts = []
        for plan in plans:
            counts = plan.counted.count(corpus, lexicon)
            block, columns = plan.fit(counts, rows=None)
            self._blocks.append(block)
            kept_counts.append(counts.matrix[:, columns])
        self._rules, self._usual_length = corpus.preprocessor.rules, usual_length(corpus.lengths)
        self.language_ = language.code
        return self._features(corpus, kept_counts)

    def transform(self, X: Iterable[str]) -> csr_matrix:
        """Return a sparse matrix with a row for each text and a column for each feature."""
        check_is_fitted(self)
        corpus = Corpus(as_texts(X), self.language_, rules=self._rules)
        return self._features(corpus, [block.vocabulary.count(corpus) for block in self._blocks])

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        """Return the name of each column."""
        check_is_fitted(self)
        return np.array([name for block in self._blocks for name in block.names()], dtype=object)

    def _features(self, corpus: Corpus, counts: list[Sparse]) -> csr_matrix:
        scales = hit_scales(corpus.lengths, self._usual_length)
        pairs = zip(self._blocks, counts, strict=True)
        return csr_matrix(hstack([csr_array(block.weigh(some, scales)) for block, some in pairs]))

    def __getstate__(self) -> dict[str, Any]:
        """Pickle plain values, as a model file holds them, and no class of this package."""
        state = dict(super().__getstate__())
        if "_blocks" in state:
            state.update(
                _blocks=blocks_as_values(self._blocks), _rules=rules_as_values(self._rules)
            )
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_blocks" in state:
            self._blocks = list(blocks_of_values(*state["_blocks"]))
            self._rules = rules_of_values(state["_rules"])


def _ngrams(unit: Unit, ngram_range: Any, min_df: Any) -> list[BlockPlan]:
    """Check the parameters, and return the plan of one block of n-grams."""
    is_pair = np.shape(ngram_range) == (2,) and all(isinstance(n, Integral) for n in ngram_range)
    if not (is_pair and 1 <= ngram_range[0] <= ngram_range[1]):
        raise InputError(f"ngram_range is (shortest, longest), such as (1, 2), not {ngram_range!r}")
    if not (isinstance(min_df, Integral) and int(min_df) >= 1):
        raise InputError(f"min_df is a number of texts, from 1 up, not {min_df!r}")
    shortest, longest = map(int, ngram_range)
    return [BlockPlan(Ngrams(unit, shortest, longest, min_df=int(min_df)))]


class WordTfidf(_BlockTransformer):
    """TF-IDF of word n-grams, like `TfidfVectorizer(sublinear_tf=True)` on preprocessed text.

    Parameters
    ----------
    language : str or None
        "en", "zh" or any other code. None detects it. Chinese words come from jieba.
    ngram_range : (shortest, longest)
    min_df : int
        An n-gram is kept if at least so many training texts hold it.

    Examples
    --------
    >>> WordTfidf("en").fit(["You fool!", "you clown!"]).get_feature_names_out().tolist()
    ['!', 'you']
    """

    # Pickles record this public module, so they still load if the class moves to another file.
    __module__ = "baselines.features"

    def __init__(
        self, language: str | None = None, ngram_range: tuple[int, int] = (1, 2), min_df: int = 2
    ) -> None:
        self.language, self.ngram_range, self.min_df = language, ngram_range, min_df

    def _plan(self, language: Language) -> tuple[list[BlockPlan], Lexicon]:
        return _ngrams("word", self.ngram_range, self.min_df), {}


class CharTfidf(_BlockTransformer):
    """TF-IDF of character n-grams inside words.

    It is like `TfidfVectorizer(analyzer="char_wb", sublinear_tf=True)` on preprocessed text.

    The parameters are those of `WordTfidf`. By default `ngram_range` is the language's own: (1, 3)
    for Chinese, and (2, 5) for the others.

    Examples
    --------
    >>> CharTfidf("en", (3, 3)).fit(["idiot", "1d1ot", "idiom"]).get_feature_names_out().tolist()
    [' id', 'dio', 'idi', 'ot ']
    """

    __module__ = "baselines.features"

    def __init__(
        self,
        language: str | None = None,
        ngram_range: tuple[int, int] | None = None,
        min_df: int = 2,
    ) -> None:
        self.language, self.ngram_range, self.min_df = language, ngram_range, min_df

    def _plan(self, language: Language) -> tuple[list[BlockPlan], Lexicon]:
        lengths = language.char_ngrams if self.ngram_range is None else self.ngram_range
        return _ngrams("char", lengths, self.min_df), {}


class LexiconCounts(_BlockTransformer):
    """What a `-lex` recipe adds: TF-IDF of a lexicon's terms, and each word list's total of hits.

    Parameters
    ----------
    lexicon : path, list of terms, dict of strengths, or what `load_lexicon` returns
        None takes the language's standard lexicon from the data folder. Nothing is downloaded.
    language : str or None

    Examples
    --------
    >>> counts = LexiconCounts(["fool", "clown"], "en").fit(["you fool", "nice day"])
    >>> counts.get_feature_names_out().tolist()
    ['fool', 'total of terms']
    """

    __module__ = "baselines.features"

    def __init__(self, lexicon: Any = None, language: str | None = None) -> None:
        self.lexicon, self.language = lexicon, language

    def _plan(self, language: Language) -> tuple[list[BlockPlan], Lexicon]:
        options = ReadOptions(lexicon=self.lexicon)
        folder = DataFolder(download=False)
        lexicon, _ = find_lexicon(folder, language.code, options, is_needed=False)
        if not any(lexicon.values()):
            raise InputError(
                "LexiconCounts has no lexicon to count. Pass it a list of terms, or what "
                "load_lexicon returns, or leave it out."
            )
        return list(LEXICON_BLOCKS), lexicon
