"""What release 0.1.0 stored, from the sample. The files stay for good: never regenerate them."""

import gzip
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from baselines import load_model

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "0.1.0-expected.json").read_text(encoding="utf-8"))
TEXTS = EXPECTED["texts"]


def unpickled(name):
    return pickle.loads(gzip.decompress((STORED / f"0.1.0-{name}.pickle.gz").read_bytes()))


def test_a_pickle_of_best_that_had_already_predicted(tmp_path):
    model = unpickled("best")
    model.save(tmp_path / "model")
    for own in (model, pickle.loads(pickle.dumps(model)), load_model(tmp_path / "model")):
        assert own.predict(TEXTS).tolist() == EXPECTED["best"]["labels"]
        probabilities = np.hstack(own.predict_proba(TEXTS))
        np.testing.assert_allclose(probabilities, EXPECTED["best"]["probabilities"], atol=1e-9)
        assert own.explain(TEXTS[0]).levels[0].label == "OFF"
        assert own.thresholds_["harmless"] == own.audit(sample=True).harmless == "NOT"


def test_a_pickle_of_a_plain_recipe_keeps_its_parameters_and_can_be_fitted_again():
    model = unpickled("word-svm")
    assert model.predict(TEXTS).tolist() == EXPECTED["word-svm"]["labels"]
    np.testing.assert_allclose(model.decision_function(TEXTS), EXPECTED["word-svm"]["scores"])
    assert (clone(model).C, clone(model).random_state) == (0.7, 3)
    assert model.fit(["a b", "a b", "c d", "c d"], [0, 0, 1, 1]).predict(["c d"]).tolist() == [1]


def test_a_pickle_of_char_ngrams():
    counter = unpickled("char-ngrams")
    names = counter.get_feature_names_out()
    counts = counter.transform(TEXTS).toarray()
    found = [{names[column]: row[column] for column in row.nonzero()[0]} for row in counts]
    assert found == EXPECTED["char-ngrams"]
    assert counter.vocabulary_[names[5]] == 5


def test_a_results_file_is_a_reference_and_its_folder_can_be_written_again(offlang, tmp_path):
    reference = STORED / "0.1.0-results.csv"
    shutil.copy(reference, tmp_path / "results.csv")
    result = offlang(
        *("run", "olid", "swsr", "--sample", "--recipes", "majority,char-svm,wordchar-svm-lex"),
        *("--jobs", 1, "--out", tmp_path, "--expect", reference, "--tolerance", 0),
    )
    assert "compared 36 scores" in result.stderr
    assert (tmp_path / "results.csv").read_bytes() == reference.read_bytes()


@pytest.mark.parametrize("name", ["best", "char-ngrams"])
def test_using_an_estimator_does_not_grow_its_pickle(name):
    estimator = pickle.loads(pickle.dumps(unpickled(name)))
    before = len(pickle.dumps(estimator))
    estimator.explain(TEXTS[0]) if name == "best" else estimator.transform(TEXTS)
    assert len(pickle.dumps(estimator)) == before
    assert b"Trie" not in pickle.dumps(estimator)
