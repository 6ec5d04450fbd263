"""What the releases stored, from the sample and from made-up text.

The files stay for good: never regenerate them.
"""

import gzip
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from baselines import load_model

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "0.1.0-expected.json").read_text(encoding="utf-8"))
TEXTS = EXPECTED["texts"]
# Its texts hold all that a later release reads differently, such as invisible characters.
EXPECTED_0_2 = json.loads((STORED / "0.2.0-expected.json").read_text(encoding="utf-8"))
ANSWERS = {
    "0.2.0": EXPECTED_0_2,
    "0.3.0": json.loads((STORED / "0.3.0-expected.json").read_bytes()),
    "0.4.0": json.loads((STORED / "0.4.0-expected.json").read_bytes()),
}
EXPECTED_VERSION_3 = json.loads((STORED / "v3-expected.json").read_text(encoding="utf-8"))


def unpickled(name, release="0.1.0"):
    return pickle.loads(gzip.decompress((STORED / f"{release}-{name}.pickle.gz").read_bytes()))


def ngrams_found(counter, texts):
    names = counter.get_feature_names_out()
    counts = counter.transform(texts).toarray()
    return [{names[column]: row[column] for column in row.nonzero()[0]} for row in counts]


def assert_same_answers(model, texts, expected):
    assert model.predict(texts).tolist() == expected["labels"]
    np.testing.assert_allclose(model.decision_function(texts), expected["scores"], atol=1e-8)
    for text, tokens, terms in zip(texts, expected["tokens"], expected["terms"], strict=True):
        explained = model.explain(text)
        assert " ".join(explained.tokens) == tokens
        assert [[hit.text, hit.start, hit.end] for hit in explained.levels[0].lexicon] == terms


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@pytest.mark.parametrize(
    ("release", "name"),
    [(release, name) for release in ANSWERS for name in ANSWERS[release]["models"]],
)
def test_the_models_of_a_release_give_the_answers_that_they_gave(release, name, tmp_path):
    stored, answers = STORED / f"{release}-{name}.offlang", ANSWERS[release]
    for model in (load_model(stored), unpickled(name, release)):
        model.save(tmp_path / "again")
        for copy in (model, load_model(tmp_path / "again"), pickle.loads(pickle.dumps(model))):
            assert_same_answers(copy, answers["texts"], answers["models"][name])


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@pytest.mark.parametrize("name", EXPECTED_VERSION_3["models"])
def test_version_3_files_give_the_answers_that_they_gave(name):
    model = load_model(STORED / f"v3-{name}.offlang")
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert_same_answers(copy, EXPECTED_VERSION_3["texts"], EXPECTED_VERSION_3["models"][name])


def test_an_old_model_that_is_fitted_again_takes_todays_text_rules():
    model = unpickled("en-best", "0.2.0")
    assert model.explain("id\u200biot").tokens == ["id", "\u200b", "iot"]
    model.fit(["you idiot", "you fool", "nice day", "nice work"] * 2, [1, 1, 0, 0] * 2)
    assert model.explain("id\u200biot").tokens == ["idiot"]


@pytest.mark.parametrize("name", EXPECTED_0_2["counts"])
def test_char_ngrams_of_release_0_2_count_as_they_did(name):
    counter = unpickled(f"{name}-ngrams", "0.2.0")
    assert ngrams_found(counter, EXPECTED_0_2["texts"]) == EXPECTED_0_2["counts"][name]


def test_a_pickle_of_best_that_had_already_predicted(tmp_path):
    model = unpickled("best")
    model.save(tmp_path / "model")
    for copy in (model, pickle.loads(pickle.dumps(model)), load_model(tmp_path / "model")):
        assert copy.predict(TEXTS).tolist() == EXPECTED["best"]["labels"]
        probabilities = np.hstack(copy.predict_proba(TEXTS))
        np.testing.assert_allclose(probabilities, EXPECTED["best"]["probabilities"], atol=1e-9)
        assert copy.explain(TEXTS[0]).levels[0].label == "OFF"
        assert copy.thresholds_["harmless"] == copy.audit(sample=True).harmless == "NOT"


def test_a_pickle_of_a_plain_recipe_keeps_its_parameters_and_can_be_fitted_again():
    model = unpickled("word-svm")
    assert model.predict(TEXTS).tolist() == EXPECTED["word-svm"]["labels"]
    np.testing.assert_allclose(model.decision_function(TEXTS), EXPECTED["word-svm"]["scores"])
    assert (clone(model).C, clone(model).random_state) == (0.7, 3)
    assert model.fit(["a b", "a b", "c d", "c d"], [0, 0, 1, 1]).predict(["c d"]).tolist() == [1]


@pytest.mark.parametrize("name", ["best", "char-ngrams"])
def test_a_pickle_names_only_the_public_class(name):
    named = []

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            named.append(f"{module}.{name}")
            return super().find_class(module, name)

    Noting(io.BytesIO(pickle.dumps(unpickled(name)))).load()
    public = "baselines.Classifier" if name == "best" else "baselines.features.CharNgrams"
    assert [one for one in named if one.startswith("baselines")] == [public]


def test_a_pickle_of_char_ngrams():
    counter = unpickled("char-ngrams")
    assert ngrams_found(counter, TEXTS) == EXPECTED["char-ngrams"]
    assert counter.vocabulary_[counter.get_feature_names_out()[5]] == 5


def test_a_results_file_is_still_a_reference(offlang, tmp_path):
    reference = STORED / "0.1.0-results.csv"
    result = offlang(
        *("run", "olid", "swsr", "--sample", "--recipes", "majority,char-svm,wordchar-svm-lex"),
        *("--jobs", 1, "--out", tmp_path, "--expect", reference, "--tolerance", 0),
    )
    assert "compared 30 scores" in result.stderr
    now, then = pd.read_csv(tmp_path / "results.csv"), pd.read_csv(reference)
    # The sample has rare classes, whose intervals are wider than the first releases made them.
    bounds = ["macro_f1_low", "macro_f1_high"]
    assert list(now) == list(then)
    assert now.drop(columns=bounds).equals(then.drop(columns=bounds))


@pytest.mark.parametrize("name", ["best", "char-ngrams"])
def test_using_an_estimator_does_not_grow_its_pickle(name):
    estimator = pickle.loads(pickle.dumps(unpickled(name)))
    before = len(pickle.dumps(estimator))
    estimator.explain(TEXTS[0]) if name == "best" else estimator.transform(TEXTS)
    assert len(pickle.dumps(estimator)) == before
    assert b"Trie" not in pickle.dumps(estimator)
