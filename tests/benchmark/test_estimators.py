"""Users' scikit-learn estimators as recipes: how their scores and their seeds are read."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsOneClassifier, OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC, NuSVC

from baselines import load_dataset, metrics, run_benchmark
from baselines.benchmark.estimators import Estimator
from baselines.features import CharNgrams
from baselines.hierarchy import Hierarchy, Task

LABELS = ("ant", "bee", "cow", "dog")


def on_words(classifier):
    return make_pipeline(TfidfVectorizer(), classifier)


def preferences(estimator, n_labels, text):
    """Train on texts that are their own label, and list the labels from the most preferred."""
    labels = LABELS[:n_labels]
    codes = np.tile(np.arange(n_labels), 6)
    texts = [labels[code] for code in codes]
    hierarchy = Hierarchy(Task("animal", labels))
    (ranks,) = Estimator("mine", estimator).rank(hierarchy, texts, codes[:, None], [text], 0)
    return [labels[code] for code in np.argsort(-ranks)]


ONE_VS_ONE = {"kernel": "linear", "decision_function_shape": "ovo"}
WITH_SCORES = {
    "kernel": on_words(SVC()),
    "sparse weights": on_words(SVC(kernel="linear")),
    "pairs": on_words(SVC(**ONE_VS_ONE)),
    "pairs, nu": on_words(NuSVC(nu=0.1, **ONE_VS_ONE)),
    "pairs, by a search": GridSearchCV(
        on_words(SVC()), {"svc__decision_function_shape": ["ovo"]}, cv=KFold(2)
    ),
    "pairs, on our counts": make_pipeline(CharNgrams(), SVC(**ONE_VS_ONE)),
    "wrapped pairs": on_words(OneVsOneClassifier(LinearSVC())),
}


@pytest.mark.parametrize("n_labels", [3, 4])
@pytest.mark.parametrize("kind", WITH_SCORES)
def test_the_second_choice_is_read_from_the_scores(kind, n_labels):
    # Three labels have three pairs, so a score for each pair could pass for one for each label.
    for first, second in [("ant", "cow"), ("cow", "bee"), ("bee", "ant")]:
        text = f"{first} {first} {second}"
        assert preferences(WITH_SCORES[kind], n_labels, text)[:2] == [first, second]


class OddScores(BaseEstimator):
    def fit(self, texts, labels):
        self.classes_ = np.unique(labels)
        return self

    def predict(self, texts):
        return texts

    def decision_function(self, texts):
        return np.zeros((len(texts), 7))


@pytest.mark.parametrize(
    "estimator",
    [
        OddScores(),
        on_words(KNeighborsClassifier()),
        on_words(OutputCodeClassifier(LinearSVC(), code_size=8)),
    ],
)
def test_the_first_choice_is_the_prediction_whatever_the_scores(estimator):
    assert [preferences(estimator, 4, label)[0] for label in LABELS] == list(LABELS)


def test_svc_scores_in_the_table_as_it_does_alone():
    svc = on_words(SVC(**ONE_VS_ONE))
    table = run_benchmark("edos", recipes={"svc": svc}, sample=True, jobs=1)
    train, test = (
        load_dataset("edos", split, sample=True).dropna(subset="c") for split in ("train", "test")
    )
    predicted = svc.fit(train["text"], train["c"]).predict(test["text"])
    (in_table,) = table.query("task == 'c' and scoring == 'independent'")["macro_f1"]
    assert in_table == pytest.approx(metrics.score(test["c"], predicted).macro_f1)


@pytest.mark.parametrize(
    ("random_state", "seeds", "warnings"), [(7, [0, 1], 1), (None, [0, 1], 0), (7, [0], 0)]
)
def test_a_fixed_random_state_is_explained_once(caplog, random_state, seeds, warnings):
    recipes = {"sgd": on_words(SGDClassifier(random_state=random_state))}
    run_benchmark(["olid", "edos"], recipes=recipes, seeds=seeds, sample=True, jobs=1)
    assert caplog.text.count("sgd has a fixed sgdclassifier__random_state") == warnings
