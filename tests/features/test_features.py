import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from baselines import InputError, load_dataset
from baselines.features import CharNgrams
from baselines.features.corpus import Corpus
from baselines.features.hashing import PerfectHash
from baselines.features.ngrams import Ngrams, Terms
from baselines.features.weighting import BlockPlan

AWKWARD = st.text(st.sampled_from("abAİß \t\n\0\x1c\u3000女😀\u0301\ud800"), max_size=20)
TEXTS = st.lists(AWKWARD | st.text(max_size=12), min_size=1, max_size=6)
RANGES = st.tuples(st.integers(1, 6), st.integers(1, 6)).map(lambda pair: tuple(sorted(pair)))


@given(TEXTS, TEXTS, st.sampled_from(["char", "char_wb"]), RANGES, st.booleans())
def test_counts_and_columns_equal_count_vectorizers(seen, unseen, analyzer, lengths, lowercase):
    settings = {"analyzer": analyzer, "ngram_range": lengths, "lowercase": lowercase}
    ours, theirs = CharNgrams(**settings), CountVectorizer(**settings)
    if not any(map(theirs.build_analyzer(), seen)):
        with pytest.raises(ValueError, match="empty vocabulary"):
            ours.fit(seen)
        return
    assert (ours.fit_transform(seen) != theirs.fit_transform(seen)).nnz == 0
    assert (ours.transform(unseen) != theirs.transform(unseen)).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_


def test_char_ngrams_is_an_ordinary_transformer():
    counter = clone(CharNgrams(analyzer="char", ngram_range=(1, 2)))
    with pytest.raises(NotFittedError):
        counter.transform(["ab"])
    assert list(counter.fit(["aba"]).get_feature_names_out()) == ["a", "ab", "b", "ba"]
    assert counter.transform([]).shape == (0, 4)
    assert counter.fit(["z"]).transform(["zab"]).toarray().tolist() == [[1]]
    with pytest.raises(InputError, match="not one string"):
        counter.fit("aba")


@pytest.mark.parametrize(("dataset", "language"), [("olid", "en"), ("swsr", "zh")])
@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_block_equals_scikit_learns_tf_idf(dataset, language, unit):
    texts = load_dataset(dataset, sample=True).text.tolist()
    reader = Corpus([], language).preprocessor
    normal = [" ".join(reader.normalise(text.split())) for text in texts]
    analysis = (
        {"analyzer": "char_wb"}
        if unit == "char"
        else {"tokenizer": reader.tokenise, "token_pattern": None}
    )
    theirs = TfidfVectorizer(ngram_range=(1, 3), min_df=2, sublinear_tf=True, **analysis)
    expected = theirs.fit_transform(normal).toarray()

    plan = BlockPlan(Ngrams(unit, 1, 3))
    counts = plan.counted.count(Corpus(texts, language), {})
    block, columns = plan.fit(counts, np.arange(len(texts)))
    order = [theirs.vocabulary_[name] for name in block.vocabulary.names()]
    assert len(order) == expected.shape[1]
    np.testing.assert_allclose(block.weigh(counts.matrix[:, columns]).toarray(), expected[:, order])


def hits(text, language, terms, graded=False):
    counts = Terms(graded).count(Corpus([text], language), {"list": dict.fromkeys(terms, 1.0)})
    found = zip(counts.vocabulary.names(), counts.matrix.toarray()[0], strict=True)
    return {term: count for term, count in found if count}


def test_english_terms_match_whole_words_and_phrases():
    found = hits("Class ASS, big  fool; fools", "en", ["ass", "Big Fool", "fool"])
    assert found == {"ass": 1, "big fool": 1, "fool": 1}
    assert hits("fools", "en", ["fool"], graded=True) == {"fools": 1}


def test_chinese_terms_match_across_word_boundaries():
    assert hits("我喜欢北京，欢北", "zh", ["欢北"]) == {"欢北": 2}


@pytest.mark.parametrize("n_keys", [0, 1, 2, 3, 64, 5000])
@pytest.mark.parametrize("step", [2, 3, 1024, 65_537])
def test_a_perfect_hash_finds_its_keys_and_no_others(n_keys, step):
    keys = step * (np.arange(n_keys) - 2)
    found, slots = PerfectHash(keys).find(np.concatenate([keys + 1, keys]))
    assert found.tolist() == list(range(n_keys, 2 * n_keys))
    assert len(set(slots)) == n_keys
