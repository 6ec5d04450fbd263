from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support

from baselines import InputError, metrics

# D and E are only ever predicted.
PAIRS = st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from("ABCDE")), min_size=1)


def exact_macro_f1(pairs, labels):
    """The cards' definition, in fractions: the mean over `labels` of the harmonic mean."""
    total = Fraction(0)
    for label in labels:
        if hits := pairs.count((label, label)):
            precision = Fraction(hits, sum(guess == label for _, guess in pairs))
            recall = Fraction(hits, sum(truth == label for truth, _ in pairs))
            total += 2 / (1 / precision + 1 / recall)
    return float(total / len(labels))


@given(PAIRS)
def test_each_card_averages_over_its_own_classes(pairs):
    gold, predicted = zip(*pairs, strict=True)
    for rule, labels in {"gold": {*gold}, "union": {*gold, *predicted}}.items():
        scores = metrics.score(gold, predicted, classes=rule)
        assert scores.macro_f1 == pytest.approx(exact_macro_f1(pairs, labels), abs=1e-12)
        assert set(scores.per_class) == labels


@given(PAIRS)
def test_the_other_figures_equal_scikit_learns(pairs):
    gold, predicted = map(list, zip(*pairs, strict=True))
    scores = metrics.score(gold, predicted, "union")
    figures = precision_recall_fscore_support(gold, predicted, zero_division=0, average=None)
    weighted = precision_recall_fscore_support(gold, predicted, zero_division=0, average="weighted")
    per_class = [[c.precision, c.recall, c.f1, c.support] for c in scores.per_class.values()]
    np.testing.assert_allclose(per_class, np.transpose(figures), atol=1e-12)
    average = scores.weighted.precision, scores.weighted.recall, scores.weighted_f1
    assert average == pytest.approx(weighted[:3], abs=1e-12)
    assert scores.accuracy == pytest.approx(np.mean([a == b for a, b in pairs]), abs=1e-12)


def test_the_worked_cascade_example_of_the_docs():
    gold = ["TIN", "TIN", "TIN", "UNT", None, None]
    cascade = ["TIN", "TIN", None, "UNT", "UNT", None]
    scores = metrics.score(gold, cascade)
    assert (scores.n, scores.accuracy) == (5, 3 / 5)
    assert scores.per_class["TIN"] == metrics.ClassScores(1, 2 / 3, 0.8, 3)
    assert scores.per_class["UNT"] == metrics.ClassScores(0.5, 1, 2 / 3, 1)
    assert scores.macro_f1 == pytest.approx((0.8 + 2 / 3) / 2)
    assert scores.confusion["TIN"][None] == scores.confusion[None]["UNT"] == 1
    assert None not in metrics.score(gold, cascade, "union").per_class


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical, iter])
def test_any_container_of_labels_works(container):
    assert metrics.score(container([0, 1, 1, 1]), container([0, 1, 1, 0])).accuracy == 0.75


@pytest.mark.parametrize(
    ("gold", "predicted", "classes", "message"),
    [
        (["A"], ["A", "B"], "gold", "differ in number: 1 and 2"),
        ([], [], "gold", "no gold label"),
        (["A"], ["A"], "all", "'gold' or 'union'"),
        (np.array([["A", "B"]]), np.array([["A", "B"]]), "gold", "one task at a time"),
    ],
)
def test_bad_arguments_are_named(gold, predicted, classes, message):
    with pytest.raises(InputError, match=message):
        metrics.score(gold, predicted, classes)


def noisy(random, gold, error_rate):
    return np.where(random.rand(len(gold)) < error_rate, random.randint(3, size=len(gold)), gold)


def test_the_interval_is_that_of_resampled_rows():
    random = np.random.RandomState(0)
    gold = random.randint(3, size=200)
    predicted = noisy(random, gold, 0.4)
    resampled = [
        f1_score(gold[rows], predicted[rows], average="macro")
        for rows in random.randint(200, size=(500, 200))
    ]
    interval = metrics.interval(gold, predicted)
    assert interval == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.012)
    assert (
        interval == metrics.interval(gold, predicted) != metrics.interval(gold, predicted, seed=1)
    )


def test_a_system_against_itself_has_p_of_one():
    result = metrics.compare(*map(list, ["AABBA", "ABBBA", "ABBBA"]))
    assert (result.difference, result.low, result.high, result.p_value) == (0, 0, 0, 1)


def test_p_is_that_of_the_sign_test_when_they_coincide():
    # Only five rows differ, and the first system is right on all: 2 of 32 swaps are as extreme.
    gold = ["A"] * 10 + ["B"] * 10
    assert metrics.compare(gold, gold, ["B"] * 5 + gold[5:]).p_value == pytest.approx(
        2 / 32, abs=0.015
    )


def test_a_real_difference_is_found_and_has_a_sign():
    random = np.random.RandomState(0)
    gold = random.randint(3, size=500)
    good, bad = noisy(random, gold, 0.2), noisy(random, gold, 0.5)
    result, mirrored = metrics.compare(gold, good, bad), metrics.compare(gold, bad, good)
    assert 0 < result.low < result.difference < result.high
    assert result.p_value < 0.001
    assert mirrored.difference == -result.difference


def test_false_alarms_and_coverage_are_about_what_they_claim():
    random = np.random.RandomState(0)
    alarms = covered = 0
    for trial in range(150):
        gold = random.randint(3, size=300)
        first, second = noisy(random, gold, 0.3), noisy(random, gold, 0.3)
        alarms += metrics.compare(gold, first, second, seed=trial).p_value < 0.05
        low, high = metrics.interval(gold, first, seed=trial)
        covered += low <= 0.8 <= high
    assert 2 <= alarms <= 14
    assert 135 <= covered <= 149


def test_predictions_are_read_as_gold_spells_them():
    assert metrics.score([0, 1, 1], ["0", "1", "1.0"]).macro_f1 == 1
    assert metrics.score(["OFF", "NOT"], ["off", "not"]).macro_f1 == 1
    with pytest.raises(InputError, match="probabilities"):
        metrics.score([0, 1], [0.2, 0.9])
    with pytest.raises(InputError, match="one value"):
        metrics.score([["a"], ["b"]], ["a", "b"])


def test_a_rare_class_that_was_missed_may_yet_be_found():
    def interval(n_rare):
        gold = ["common"] * 200 + ["rare"] * n_rare
        return metrics.interval(gold, ["common"] * len(gold))

    # With no hit in the rare class, macro-F1 is under a half.
    assert interval(2)[1] > 0.6
    assert interval(10)[1] < 0.5


def test_a_hundred_classes_get_the_interval_of_a_plain_bootstrap():
    chance = np.random.RandomState(0)
    gold = chance.randint(100, size=6000)
    answers = np.where(chance.rand(6000) < 0.6, gold, chance.randint(100, size=6000))

    def macro_f1(rows):
        hits = np.bincount(gold[rows], gold[rows] == answers[rows])
        return np.mean(2 * hits / (np.bincount(gold[rows]) + np.bincount(answers[rows])))

    by_loop = [macro_f1(chance.randint(6000, size=6000)) for _ in range(1000)]
    expected = np.quantile(by_loop, [0.025, 0.975])
    assert metrics.interval(gold, answers) == pytest.approx(expected, abs=0.002)
