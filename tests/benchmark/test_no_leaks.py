"""Nothing is learned from held-out rows."""

from dataclasses import replace

import numpy as np
import pytest

from baselines.benchmark.planning import plan_experiment
from baselines.benchmark.running import train_systems
from baselines.benchmark.splits import outer_folds
from baselines.datasets.fetch import DataFolder
from baselines.datasets.loader import Loader
from baselines.learners.folds import FoldGroups, make_folds
from baselines.training import train

SAMPLE = Loader(DataFolder(sample=True))
RECIPES = ["unigram-svm", "wordchar-lr-lex", "best"]


@pytest.mark.parametrize("name", ["olid", "swsr"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_fold_equals_a_model_that_only_ever_saw_its_training_rows(name, recipe):
    planned = plan_experiment(SAMPLE.folder, SAMPLE.load(name, "cv"), [recipe])
    (systems,) = train_systems([planned], n_jobs=1)
    data = planned.data
    training, held_out = make_folds(data.train.codes, 0, FoldGroups.none(len(data.train)))[2]
    texts = np.array(data.train.texts)
    rows = data.train.select(np.isin(range(len(texts)), training))
    training_set = planned.plan.training_set(rows, data.hierarchy)
    alone = train(training_set, planned.plan.recipes[0], always_summarise=False)
    expected = alone.score(texts[held_out]) + alone.weights.offsets
    assert expected.shape[1] == data.hierarchy.n_labels
    np.testing.assert_allclose(systems[recipe].diagnostics.scores[held_out], expected, atol=1e-6)


def test_other_test_rows_and_labels_change_no_score():
    planned = plan_experiment(SAMPLE.folder, SAMPLE.load("olid"), ["best"])
    test = planned.data.scored
    texts = test.texts[:20] + ["novel words " * 3] * (len(test) - 20)
    other = replace(
        planned.data, held_out={"test": replace(test, texts=texts, codes=test.codes[::-1])}
    )
    trained = train_systems([planned, planned._replace(data=other)], n_jobs=1)
    first, second = (systems["best"].diagnostics.scores[:20] for systems in trained)
    np.testing.assert_array_equal(first, second)


def test_folds_are_stratified_seeded_and_cover_every_row_once():
    codes = SAMPLE.load("swsr").train.codes
    ties = FoldGroups.none(len(codes))
    folds = [held_out for _, held_out in make_folds(codes, 0, ties)]
    assert sorted(np.concatenate(folds)) == list(range(len(codes)))
    for joint in np.unique(codes, axis=0):
        assert np.ptp([(codes[rows] == joint).all(axis=1).sum() for rows in folds]) <= 1
    assert (
        list(folds[0])
        == list(make_folds(codes, 0, ties)[0][1])
        != list(make_folds(codes, 1, ties)[0][1])
    )


def test_grouped_folds_keep_a_post_together():
    data = SAMPLE.load("swsr", "grouped-cv")
    rows = data.train
    folds = outer_folds(data, 0)
    assert len(folds) == 5
    assert all(set(rows.groups[train]).isdisjoint(rows.groups[held]) for train, held in folds)
