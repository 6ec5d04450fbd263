import joblib
import numpy as np
import pandas as pd
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from baselines import InputError, load_dataset, load_lexicon, load_model, make_model, metrics
from baselines.learners import stack
from baselines.recipes import NAMES

TRAIN, TEST = load_dataset("olid", sample=True), load_dataset("olid", "test", sample=True)
LEVELS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def models(sample_models):
    return {name: load_model(path) for name, path in sample_models.items()}


@pytest.mark.parametrize("recipe", NAMES)
def test_every_recipe_learns(recipe):
    model = make_model(recipe, lexicon=load_lexicon("en", sample=True)).fit(TRAIN.text, TRAIN.a)
    predicted = model.predict(TEST.text)
    if recipe == "majority":
        assert set(predicted) == {"NOT"}
    else:
        assert metrics.score(TEST.a, predicted).macro_f1 > 0.75


def test_unigram_svm_is_word_counts_into_a_default_linear_svc():
    texts = [" ".join(filter(str.isalpha, text.lower().split())) for text in TRAIN.text]
    texts = [text for text in texts if text.isascii()]
    labels = [len(text) % 2 for text in texts]
    theirs = make_pipeline(CountVectorizer(analyzer=str.split), LinearSVC()).fit(texts, labels)
    ours = make_model("unigram-svm").fit(texts, labels)
    expected = theirs.decision_function(texts)
    np.testing.assert_allclose(ours.decision_function(texts), expected, atol=0.02)


def test_several_levels_give_the_cascade(models):
    model = models["olid"]
    predicted = model.predict(TEST.text)
    assert predicted.shape == (len(TEST), 3)
    assert {(a, b, c is None) for a, b, c in predicted} == {
        ("NOT", None, True),
        ("OFF", "UNT", True),
        ("OFF", "TIN", False),
    }
    assert set(model.predict(TEST.text, task="b")) == {"TIN", "UNT"}
    assert model.predict([]).shape == (0, 3)


def test_offsets_move_the_decision_and_not_the_probabilities(sample_models):
    model = load_model(sample_models["olid"])
    before = model.predict_proba(TEST.text)
    model._model.weights.offsets[0] += 100
    assert set(model.predict(TEST.text)[:, 0]) == {"NOT"}
    np.testing.assert_array_equal(model.predict_proba(TEST.text)[0], before[0])
    np.testing.assert_allclose(before[0][:, 0] + before[1].sum(axis=1), 1)


def test_an_svm_claims_no_probabilities():
    assert not hasattr(make_model("word-svm").fit(TRAIN.text, TRAIN.a), "predict_proba")


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (TRAIN.text.tolist(), TRAIN[LEVELS].to_numpy().tolist()),
        (TRAIN.text.to_numpy(dtype=str), TRAIN[LEVELS].fillna("NULL").to_numpy(dtype=str)),
        (TRAIN[["text"]].set_axis(TRAIN.id), TRAIN[LEVELS].astype("category")),
        (TRAIN.text.astype("string"), TRAIN[LEVELS].astype("string")),
    ],
    ids=["lists", "arrays", "frames", "nullable"],
)
def test_any_container_gives_the_same_model(texts, labels):
    expected = make_model("word-lr").fit(TRAIN.text, TRAIN[LEVELS]).predict(TEST.text)
    assert (make_model("word-lr").fit(texts, labels).predict(TEST.text) == expected).all()


@pytest.mark.parametrize("kind", [int, bool, float])
def test_labels_keep_their_type_through_a_file(kind, tmp_path):
    labels = (TRAIN.a == "OFF").to_numpy().astype(kind)
    make_model("word-lr").fit(TRAIN.text, labels).save(tmp_path / "model")
    assert load_model(tmp_path / "model").predict(TEST.text).dtype == labels.dtype


def test_scikit_learns_tools_work(tmp_path):
    model = make_model("wordchar-lr", language="en")
    with pytest.raises(NotFittedError):
        clone(model).predict(["hello"])
    assert cross_val_score(model, TRAIN.text, TRAIN.a, scoring="roc_auc", cv=3).min() > 0.8
    shuffled = KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(model, TRAIN.text, TRAIN[LEVELS], cv=shuffled).min() > 0.5
    assert cross_val_score(model, TRAIN.text, TRAIN[LEVELS].fillna("none"), cv=3).min() > 0.5
    assert cross_val_predict(model, TRAIN.text, TRAIN.a, cv=3, method="predict_proba").shape[1] == 2

    pipeline = make_pipeline(FunctionTransformer(pd.Series), model)
    grid = {"classifier__recipe": ["majority", "word-svm"]}
    search = GridSearchCV(pipeline, grid, scoring="f1_macro", cv=2, n_jobs=2)
    assert search.fit(TRAIN.text, TRAIN.a).best_params_ == {"classifier__recipe": "word-svm"}
    search.predict(TEST.text)
    joblib.dump(search, tmp_path / "search")
    assert (joblib.load(tmp_path / "search").predict(TEST.text) == search.predict(TEST.text)).all()


def test_c_sets_a_plain_recipes_regularisation():
    def spread(C):
        return (
            make_model("word-svm", C=C).fit(TRAIN.text, TRAIN.a).decision_function(TEST.text).std()
        )

    assert spread(0.001) < spread(1) / 10
    with pytest.raises(InputError, match="no C to set"):
        make_model("best", C=1).fit(TRAIN.text, TRAIN.a)


def test_fit_never_downloads_and_says_that_it_has_no_lexicon(monkeypatch):
    monkeypatch.delenv("OFFLANG_OFFLINE")
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: pytest.fail("downloaded"))
    with pytest.warns(UserWarning, match="without a lexicon"):
        assert make_model().fit(TRAIN.text, TRAIN.a).score(TEST.text, TEST.a) > 0.8


def test_a_lexicon_term_counts_even_if_training_never_met_it():
    model = make_model(lexicon=["idiot", "stupid", "zorgle"]).fit(TRAIN.text, TRAIN.a)
    listed, unlisted = model.decision_function(["such a zorgle", "such a zorgly"])
    assert listed > unlisted + 0.1


@pytest.mark.parametrize("recipe", ["best", "wordchar-svm-lex", "majority"])
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["one text"], ["A"]),
        (["a b", "a c", "a d"], ["A", "A", "A"]),
        (["", "", " ", ""], ["A", "B", "A", "B"]),
        (TRAIN.text[:40], ["rare"] * 2 + ["A", "B"] * 19),
        (TRAIN.text[:40], [("A", None)] * 30 + [("B", "only")] * 10),
        (TRAIN.text[:40], [("A", None)] * 38 + [("B", "x"), ("B", "y")]),
    ],
    ids=["one row", "one class", "no text", "two rows", "one class below", "single rows below"],
)
def test_degenerate_data_still_trains(recipe, texts, labels):
    model = make_model(recipe, "en", lexicon=["idiot"]).fit(texts, labels)
    assert set(model.predict(texts).ravel()) <= set(np.ravel(labels))
    assert all(np.isfinite(scores).all() for scores in model.decision_function(texts))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_model("bert"), "no recipe 'bert'"),
        (lambda: make_model("word-lr").fit(["a", "b"], ["A"]), "2 texts but 1"),
        (lambda: make_model("word-lr").fit([1, 2], ["A", "B"]), "not a string"),
        (lambda: make_model("word-lr").fit(TRAIN.text, TRAIN.id), "limit is 100 classes"),
        (lambda: make_model("word-lr").fit(["a" * 1_000_001], ["A"]), "longer than"),
        (lambda: make_model("word-lr").fit([], []), "no labels"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_text_in_another_script_draws_a_warning(models):
    with pytest.warns(UserWarning, match="almost no features"):
        models["olid"].predict(["今天的天气真好"])
    with pytest.warns(UserWarning, match="almost no features"):
        models["swsr"].predict(["what a lovely day"])
    assert len(models["swsr"].predict(["这个app真的不错", "", "😀"])) == 3


PIECES = ["you", "idiot", "Idiots", " ", "\n", "!", "#SoDumb", "&amp;", "&nbsp;", "ooo", "…", "\0"]
PIECES += ["女人", "你们", "女司机", "ｆ", "e\u0301", "¨", "İ", "👍🏽", "&#22899;"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@pytest.mark.parametrize("name", ["olid", "swsr"])
@given(text=TEXT)
def test_an_explanation_sums_to_the_score_and_points_into_the_text(models, name, text):
    levels = models[name].explain(text).levels
    assert [d.label if d.applies else None for d in levels] == list(models[name].predict([text])[0])
    for decision in levels:
        parts = [part.weight for part in (*decision.words, *decision.lexicon)]
        assert sum(parts) + decision.intercept == pytest.approx(decision.score, abs=1e-9)
        assert all(text[word.start : word.end] == word.text for word in decision.words)


def test_an_explanation_finds_the_word_that_matters():
    texts = [
        f"{start}……{word}{end}"
        for start in "甲乙丙丁"
        for end in "吧啊"
        for word in ("天气", "笨蛋")
    ]
    model = make_model("char-lr-lex", lexicon=["笨蛋"]).fit(texts, ["ok", "bad"] * 8)
    (decision,) = model.explain("甲……ｘ笨蛋吧").levels
    assert decision.label == "bad"
    assert max(decision.words, key=lambda word: word.weight).text == "笨蛋"
    assert [(term.text, term.start, term.end) for term in decision.lexicon] == [("笨蛋", 4, 6)]


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@pytest.mark.parametrize("name", ["olid", "swsr"])
@given(texts=st.lists(TEXT, min_size=2, max_size=4))
def test_a_text_scores_the_same_alone_and_in_any_batch(models, name, texts):
    model = models[name]._model
    alone = np.vstack([model.score([text]) for text in texts])
    np.testing.assert_allclose(model.score(texts * 100)[: len(texts)], alone, atol=1e-9)


@pytest.mark.parametrize(("per_label", "scored"), [(1, 128), (10_000, 320)])
def test_a_large_table_stops_its_inner_folds_early_unless_a_label_is_rare(
    monkeypatch, per_label, scored
):
    monkeypatch.setattr(stack, "_ENOUGH_ROWS", 100)
    monkeypatch.setattr(stack, "_ENOUGH_PER_LABEL", per_label)
    rows = load_dataset("olid", sample=True)
    model = make_model("best", "en", lexicon=[]).fit(rows["text"], rows[["a", "b", "c"]])
    assert model.thresholds_["rows"] == scored
    assert model.predict_proba(rows["text"])[0].sum(axis=1) == pytest.approx(1)
    assert (model.predict(rows["text"], "a") == rows["a"]).mean() > 0.9


def test_settings_come_back_from_a_file(tmp_path):
    make_model("word-svm", C=0.7, random_state=np.int64(3)).fit(TRAIN.text, TRAIN.a).save(
        tmp_path / "model"
    )
    loaded = load_model(tmp_path / "model")
    assert (loaded.C, loaded.random_state) == (0.7, 3)


def test_labels_that_a_file_cannot_hold_are_named(tmp_path):
    with pytest.raises(InputError, match="text or numbers, not b'a'"):
        make_model("majority").fit(["x", "y"], [b"a", b"b"]).save(tmp_path / "model")


def test_arrow_columns():
    table = pyarrow.Table.from_pandas(TRAIN)
    expected = make_model("word-svm").fit(TRAIN.text, TRAIN.a).predict(TRAIN.text)
    for rows in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        model = make_model("word-svm").fit(rows["text"], rows["a"])
        assert (model.predict(rows["text"]) == expected).all()
        assert model.score(rows["text"], rows["a"]) == metrics.score(rows["a"], expected).accuracy


def test_score_matches_label_columns_by_name_or_refuses(models):
    model = models["olid"]
    assert model.score(TEST.text, TEST[LEVELS[::-1]]) == model.score(TEST.text, TEST[LEVELS]) > 0.5
    for labels in (TEST[LEVELS[::-1]].to_numpy(), TEST.a, TEST[LEVELS][:5]):
        with pytest.raises(InputError):
            model.score(TEST.text, labels)
    with pytest.raises(InputError, match="one value"):
        make_model("majority").fit(["x", "y"], pd.Series([["a", "b"], ["c"]]))


def test_a_lexicon_recipe_without_one_is_refused():
    with pytest.raises(InputError, match="word-svm-lex needs a lexicon; name one with lexicon="):
        make_model("word-svm-lex", "de").fit(TRAIN.text, TRAIN.a)
