"""How many worker processes are started."""

import sys

import joblib
import pytest

from baselines._base.processes import process_count


@pytest.mark.parametrize(
    ("platform", "jobs", "expected"),
    [("win32", -1, 61), ("win32", 100, 61), ("win32", 3, 3), ("linux", -1, 128), ("linux", 99, 99)],
)
def test_windows_gets_at_most_61(monkeypatch, platform, jobs, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 128)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert process_count(jobs) == expected
