"""Models that the demo's tests share, and never change."""

import pytest

from baselines.model.model_file import load


@pytest.fixture(scope="session")
def models(sample_models):
    return {name: load(path) for name, path in sample_models.items()}


@pytest.fixture(scope="session", params=["word-lr", "char-svm", "unigram-svm"])
def german(request, offlang, tmp_path_factory):
    posts = {
        "das ist ein schöner Tag und ich bin froh": "ok",
        "du bist so ein Idiot, ein Dummkopf im Islam": "bad",
    }
    rows = [f'"{post} {number}",{label}' for post, label in posts.items() for number in range(10)]
    folder = tmp_path_factory.mktemp("german")
    table, path = folder / "german.csv", folder / "german.offlang"
    table.write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    offlang("train", table, "--labels", "label", "--recipe", request.param, "--out", path)
    return load(path)
