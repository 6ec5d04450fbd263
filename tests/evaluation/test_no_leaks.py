"""Nothing is learned from held-out rows."""

from dataclasses import replace

import numpy as np
import pytest

from baselines.datasets.fetch import Store
from baselines.datasets.loader import Loader
from baselines.evaluation.benchmark import outer_folds, train_systems
from baselines.evaluation.planning import plan
from baselines.learners.folds import Ties, make_folds
from baselines.tables.dataset import Rows
from baselines.training import train

SAMPLE = Loader(Store(sample=True))
RECIPES = ["unigram-svm", "wordchar-lr-lex", "best"]


@pytest.mark.parametrize("name", ["olid", "swsr"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_fold_equals_a_model_that_only_ever_saw_its_training_rows(name, recipe):
    planned = plan(SAMPLE, SAMPLE.load(name, "cv"), [recipe])
    (board,) = train_systems([planned], n_jobs=1)
    data = planned.data
    training, held_out = make_folds(data.train.codes, 0, Ties.none(len(data.train)))[2]
    texts = np.array(data.train.texts)
    rows = Rows(list(training), texts[training].tolist(), data.train.codes[training])
    alone = train(replace(data, train=rows), planned.recipes[0], always_summarise=False)
    expected = alone.score(texts[held_out]) + alone.weights.offsets
    assert expected.shape[1] == data.hierarchy.n_labels
    np.testing.assert_allclose(board.systems[recipe].workings.scores[held_out], expected, atol=1e-6)


def test_other_test_rows_and_labels_change_no_score():
    planned = plan(SAMPLE, SAMPLE.load("olid"), ["best"])
    test = planned.data.scored
    texts = test.texts[:20] + ["novel words " * 3] * (len(test) - 20)
    other = replace(
        planned.data, held_out={"test": replace(test, texts=texts, codes=test.codes[::-1])}
    )
    boards = train_systems([planned, replace(planned, data=other)], n_jobs=1)
    first, second = (board.systems["best"].workings.scores[:20] for board in boards)
    np.testing.assert_array_equal(first, second)


def test_folds_are_stratified_seeded_and_cover_every_row_once():
    codes = SAMPLE.load("swsr").train.codes
    ties = Ties.none(len(codes))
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
