"""Each law runs on `--cases` generated tables. The seed of a case is its number."""

import random

import pytest


@pytest.fixture
def rng(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return random.Random(case)
