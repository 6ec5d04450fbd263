"""The benchmark under joblib's Dask backend, on a cluster on loopback."""

import joblib
import pytest

from baselines import run_benchmark

distributed = pytest.importorskip("distributed", reason="needs the dev extra's Dask")


def test_a_cluster_gives_the_same_table():
    options = {"recipes": ["best", "wordchar-svm-lex"], "sample": True}
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.Client(host="127.0.0.1", **settings) as client,
        distributed.get_task_stream(client) as tasks,
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster = run_benchmark(["olid", "swsr"], **options)
    assert any("_fit" in task["key"] for task in tasks.data)
    assert on_cluster.equals(run_benchmark(["olid", "swsr"], **options, jobs=1))
