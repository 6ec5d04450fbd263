"""The three transformers are the recipes' own blocks, and work with scikit-learn's tools."""

import gzip
import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.svm import LinearSVC

from baselines import InputError, load_dataset, load_lexicon, make_model
from baselines.features import CharTfidf, LexiconCounts, WordTfidf

STORED = Path(__file__).parents[1] / "stored"
POSTS = load_dataset("olid", sample=True)
TERMS = ["idiot", "stupid", "shut up"]
each_transformer = pytest.mark.parametrize(
    "transformer", [WordTfidf(), CharTfidf(), LexiconCounts(TERMS)], ids=repr
)


def agreement_with_the_recipe(name, language, task, **source):
    rows = load_dataset(name, **source).dropna(subset=task)
    train, new = rows[::2], rows["text"][1::2]
    lexicon = load_lexicon(language, **source)
    parts = make_union(WordTfidf(), CharTfidf(), LexiconCounts(lexicon))
    svm = OneVsRestClassifier(LinearSVC(C=0.15, class_weight="balanced"))
    built = make_pipeline(parts, svm).fit(train["text"], train[task])
    recipe = make_model("wordchar-svm-lex", lexicon=lexicon).fit(train["text"], train[task])
    return (built.predict(new) == recipe.predict(new)).mean()


TASKS = [("olid", "en", "a"), ("olid", "en", "c"), ("swsr", "zh", "binary")]


@pytest.mark.parametrize("task", TASKS)
def test_their_union_before_the_svm_is_the_recipe(task):
    assert agreement_with_the_recipe(*task, sample=True) >= 0.98


@pytest.mark.parametrize("task", TASKS)
def test_their_union_is_the_recipe_on_the_real_data(task, real_data):
    assert agreement_with_the_recipe(*task, data=real_data) >= 0.99


@pytest.mark.parametrize(
    ("ours", "options"),
    [
        (WordTfidf("en"), {"ngram_range": (1, 2), "token_pattern": r"\w+"}),
        (CharTfidf("en"), {"ngram_range": (2, 5), "analyzer": "char_wb"}),
        (CharTfidf("en", (3, 3), min_df=1), {"ngram_range": (3, 3), "analyzer": "char_wb"}),
    ],
)
def test_on_plain_words_they_give_what_a_tfidf_vectorizer_gives(ours, options):
    texts = POSTS["text"].str.lower().str.findall(r"\b[a-z]{3,}\b").str.join(" ")
    texts = texts[~texts.str.contains(r"(?:aaa|eee|ooo|url|user)")]
    theirs = TfidfVectorizer(min_df=ours.min_df, sublinear_tf=True, **options)
    found, expected = (
        pd.DataFrame(
            one.fit(texts[::2]).transform(texts[1::2]).toarray(),
            columns=one.get_feature_names_out(),
        )
        for one in (ours, theirs)
    )
    pd.testing.assert_frame_equal(found, expected, check_like=True, check_dtype=False, atol=1e-6)


def test_chinese_is_cut_into_words_and_short_runs_of_characters():
    texts = ["我们去公园散步", "我們去公園跑步"]
    assert "公园" in WordTfidf().fit(texts).get_feature_names_out()
    assert max(map(len, CharTfidf().fit(texts).get_feature_names_out())) == 3


@each_transformer
def test_fit_transform_is_fit_and_then_transform(transformer):
    features = clone(transformer).fit_transform(POSTS["text"])
    fitted = clone(transformer).fit(POSTS["text"])
    np.testing.assert_allclose(features.toarray(), fitted.transform(POSTS["text"]).toarray())
    names = fitted.get_feature_names_out()
    assert len(set(names)) == len(names) == features.shape[1]


def test_they_work_in_a_column_transformer_under_a_grid_search():
    table = POSTS.assign(length=POSTS["text"].str.len() / 100)
    parts = [("words", WordTfidf(), "text"), ("terms", LexiconCounts(TERMS), "text")]
    columns = ColumnTransformer([*parts, ("own", "passthrough", ["length"])])
    grid = {"columntransformer__words__ngram_range": [(1, 1), (1, 2)]}
    search = GridSearchCV(make_pipeline(columns, ComplementNB()), grid, cv=2, error_score="raise")
    search.fit(table, table["a"])
    assert search.best_score_ > 0.7
    names = search.best_estimator_[0].get_feature_names_out()
    assert {"words__idiot", "terms__idiot", "own__length"} <= set(names)


def test_the_learner_takes_sample_weights():
    model = make_pipeline(WordTfidf(), LogisticRegression())
    weights = np.where(POSTS["a"] == "OFF", 1000, 1)
    model.fit(POSTS["text"], POSTS["a"], logisticregression__sample_weight=weights)
    assert model.predict(["a new text"]).tolist() == ["OFF"]


@each_transformer
def test_a_pickle_names_only_the_public_class(transformer):
    fitted = clone(transformer).fit(POSTS["text"])
    features = fitted.transform(POSTS["text"])
    stored = pickle.dumps(fitted)
    strings = {value for _, value, _ in pickletools.genops(stored) if isinstance(value, str)}
    assert {text for text in strings if text.startswith("baselines")} == {"baselines.features"}
    assert (pickle.loads(stored).transform(POSTS["text"]) != features).nnz == 0


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_transformers_of_release_0_5_give_the_features_that_they_gave(language):
    expected = json.loads((STORED / "0.5.0-features.json").read_bytes())[language]
    stored = gzip.decompress((STORED / f"0.5.0-{language}-transformers.pickle.gz").read_bytes())
    # The union itself is not stored, since scikit-learn does not open its older pickles quietly.
    union = FeatureUnion(pickle.loads(stored))
    names = union.get_feature_names_out()
    for text, features in expected.items():
        row = union.transform([text])
        assert dict(zip(names[row.indices], row.data, strict=True)) == pytest.approx(features)


@pytest.mark.parametrize(
    ("transformer", "texts", "fact"),
    [
        (WordTfidf(ngram_range=(2, 1)), ["a b"], "ngram_range"),
        (CharTfidf(ngram_range=3), ["a b"], "ngram_range"),
        (WordTfidf(min_df=0.5), ["a b"], "min_df"),
        (WordTfidf(), [], "no texts"),
        (WordTfidf(), "one text", "text"),
        (LexiconCounts(language="de"), ["du Idiot"], "no lexicon"),
    ],
)
def test_bad_input_is_refused(transformer, texts, fact):
    with pytest.raises(InputError, match=fact):
        transformer.fit(texts)


@each_transformer
def test_it_must_be_fitted_first(transformer):
    with pytest.raises(NotFittedError):
        transformer.transform(["a text"])
