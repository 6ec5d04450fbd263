"""What happens past the size of the datasets, tried on small tables with the limits lowered."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from sklearn.preprocessing import normalize

from baselines import load_dataset, make_model
from baselines.features import slices
from baselines.learners import solving as selection
from baselines.learners import solving as solvers
from baselines.learners import stack, views
from baselines.learners.linear import Solver
from baselines.learners.solving import RowSelection, solve

ROWS = load_dataset("olid", sample=True)
FEATURES = normalize(sparse_random(3000, 1000, 0.03, "csr", random_state=0))


def noisy_labels(share):
    random = np.random.RandomState(0)
    signal = random.normal(FEATURES @ random.normal(size=1000), 0.5)
    return signal > np.quantile(signal, 1 - share)


@pytest.mark.parametrize("recipe", ["majority", "unigram-svm", "wordchar-lr", "best"])
def test_the_size_of_a_slice_changes_nothing(monkeypatch, recipe):
    texts = ["", *ROWS["text"][1:-1], "ha" * 70_000 + " ha" * 300]

    def scores():
        model = make_model(recipe, "en", lexicon=["idiot"]).fit(texts, ROWS["a"])
        return model.decision_function(texts)

    whole = scores()
    monkeypatch.setattr(slices, "_ENTRIES_PER_SLICE", 5000)
    np.testing.assert_array_equal(scores(), whole)


@pytest.mark.parametrize("share", [0.5, 0.06, 0.02, 0.001, 0.999])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_an_svm_fitted_in_parts_is_near_the_optimum(monkeypatch, share, is_scaled):
    positive = noisy_labels(share)[100:]
    costs = 0.15 * len(positive) / 2 / np.where(positive, positive.sum(), (~positive).sum())
    factors = np.linspace(0.5, 1.5, 1000) if is_scaled else None
    rows = RowSelection(FEATURES, np.arange(100, 3000), factors)

    def objective(slope, intercept):
        margins = np.where(positive, 1, -1) * (rows.matrix() @ slope + intercept)
        return (slope @ slope + intercept**2) / 2 + costs @ np.maximum(1 - margins, 0) ** 2

    optimum = objective(*solve(Solver("svm", 0.15, tol=1e-4), rows, positive, 0))
    monkeypatch.setattr(selection, "LARGE", 1000)
    in_parts = objective(*solve(Solver("svm", 0.15), rows, positive, 0))
    # With a class of two or three rows, the optimum is close to 0 and harder to approach.
    slack = 0.1 if share in (0.001, 0.999) else 0.04
    assert optimum < in_parts < optimum * (1 + slack)


def test_a_large_selection_is_never_copied_whole(monkeypatch):
    features = normalize(sparse_random(8000, 500, 0.2, "csr", random_state=0))
    positive = np.arange(7000) % 3 == 0
    monkeypatch.setattr(selection, "LARGE", 1000)
    monkeypatch.setattr(slices, "_ENTRIES_PER_SLICE", 10_000)

    def fit():
        rows = RowSelection.of(features, np.arange(7000)).scaled(np.full(500, 2.0))
        solve(Solver("svm", 0.15), rows, positive, 0)

    fit()  # What it imports is not counted.
    tracemalloc.start()
    fit()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < features.data.nbytes / 2


def test_best_drops_its_first_view_on_a_large_table(monkeypatch):
    used = []

    def recording(solver, *arguments):
        used.append(solver.C)
        return solve(solver, *arguments)

    monkeypatch.setattr(views, "solve", recording)
    monkeypatch.setattr(stack, "LARGE", 1000)
    make_model("best", "en", lexicon=[]).fit(ROWS["text"], ROWS["a"])
    assert set(used) == {0.5, 0.1}


def test_only_well_regularised_svms_are_fitted_in_parts(monkeypatch):
    monkeypatch.setattr(selection, "LARGE", 1000)
    monkeypatch.setattr(solvers, "_fit_in_parts", None)
    for recipe, C in [("unigram-svm", None), ("word-svm", 10)]:
        assert make_model(recipe, C=C).fit(ROWS.text, ROWS.a).score(ROWS.text, ROWS.a) > 0.95


@pytest.mark.parametrize(
    ("recipe", "tasks"), [("wordchar-svm", "abc"), ("char-lr", "abc"), ("best", "a")]
)
def test_a_model_fitted_in_parts_gives_nearly_the_same_labels(monkeypatch, recipe, tasks):
    unseen = load_dataset("olid", "test", sample=True)["text"]

    def labels():
        model = make_model(recipe, "en", lexicon=[]).fit(ROWS["text"], ROWS[list(tasks)])
        return model.predict(unseen)

    whole = labels()
    monkeypatch.setattr(selection, "LARGE", 1000)
    assert (labels() == whole).mean() > 0.95
