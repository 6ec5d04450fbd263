"""What is promised of the solvers, and of sharing their fits."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from scipy.special import expit

from baselines import load_dataset, make_model
from baselines.learners import views
from baselines.learners.linear import Solver
from baselines.learners.solving import RowSelection, solve


def test_logistic_regression_reaches_the_optimum_of_its_C():
    features = sparse_random(300, 50, 0.2, "csr", np.float32, np.random.RandomState(0))
    positive = np.arange(300) < 60
    rows = RowSelection.of(features, np.arange(300))
    slope, intercept = solve(Solver("lr", C=2.0), rows, positive, 0)
    errors = np.where(positive, 300 / 120, 300 / 480) * (
        expit(features @ slope + intercept) - positive
    )
    assert np.abs(slope + 2.0 * features.T @ errors).max() < 0.002 < np.abs(slope).max() / 100


def test_the_model_is_the_same_for_any_jobs(offlang, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipes, train = ["best", "char-lr"], ["train", "olid", "--sample", "--recipe"]
    # In a process of its own, since one that has threads must not fork.
    program = "from baselines.cli import main"
    for recipe in recipes:
        offlang(*train, recipe, "--out", f"{recipe}-1")
        arguments = [*train, recipe, "--out", f"{recipe}-2", "--jobs", "2"]
        program += f"; main({arguments}, standalone_mode=False)"
    subprocess.run([sys.executable, "-c", program], check=True)
    for recipe in recipes:
        assert Path(f"{recipe}-1").read_bytes() == Path(f"{recipe}-2").read_bytes()


@pytest.mark.parametrize(
    ("language", "n_labels", "n_rows", "fits_per_label"),
    [
        ("en", 16, 96, 3 * (5 + 1)),
        ("en", 17, 102, 3 + 1),
        ("en", 20, 320, 3 + 1),
        ("de", 17, 102, 2 * (3 + 1)),
    ],
)
@pytest.mark.filterwarnings("ignore:the model has almost no features")
def test_many_classes_get_fewer_fits_however_few_the_rows(
    monkeypatch, language, n_labels, n_rows, fits_per_label
):
    fits = []
    monkeypatch.setattr(views, "solve", lambda *given: fits.append(1) or solve(*given))
    labels = [f"kind{letter}" for letter in "abcdefghijklmnopqrst"[:n_labels]]
    labels *= n_rows // n_labels
    texts = load_dataset("olid", sample=True)["text"][:n_rows] + " " + labels
    assert make_model("best", language, lexicon=[]).fit(texts, labels).score(texts, labels) > 0.9
    assert len(fits) == n_labels * fits_per_label


def test_scoring_and_explaining_start_without_the_solvers(sample_models, tmp_path):
    (gold := tmp_path / "gold.csv").write_text("1,A\n2,B\n")
    for command in (["compare", gold, gold, gold], ["explain", sample_models["olid"], "hello"]):
        arguments = [sys.executable, "-X", "importtime", "-m", "baselines", *command]
        imported = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
        assert "numpy" in imported
        assert not any(
            name in imported for name in ("sklearn", "scipy.optimize", "baselines.report")
        )
