"""Class offsets, which aim calibrated scores at macro-F1."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from baselines import load_dataset, make_model
from baselines.learners.combiner import choose_offsets


def calibrated(priors, seed):
    """Labels with these priors, and their true log odds given a weak, noisy signal."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(priors), size=5000, p=priors)
    return random.normal(np.eye(len(priors))[labels]) + np.log(priors), labels


@pytest.mark.parametrize("priors", [(0.95, 0.05), (0.85, 0.12, 0.03)])
def test_offsets_favour_rare_classes_and_raise_macro_f1_on_new_rows(priors):
    offsets = choose_offsets(*calibrated(priors, seed=0))
    assert (np.diff(offsets) > 0).all()
    scores, labels = calibrated(priors, seed=1)
    before = f1_score(labels, scores.argmax(axis=1), average="macro")
    after = f1_score(labels, (scores + offsets).argmax(axis=1), average="macro")
    assert after > before + 0.04


def test_even_classes_get_next_to_no_offset():
    assert np.abs(choose_offsets(*calibrated((0.5, 0.5), seed=0))).max() < 0.05


def test_best_decides_with_its_offsets():
    texts = load_dataset("olid", sample=True)["text"]
    # So noisy that the rare label is seldom the likelier one.
    is_rare = np.random.default_rng(0).random(len(texts)) < 0.1 + 0.25 * texts.str.contains("you")
    model = make_model("best", "en", lexicon=[]).fit(texts, is_rare)
    assert model.predict(texts).sum() > (model.predict_proba(texts)[:, 1] > 0.5).sum()
