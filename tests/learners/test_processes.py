"""How many worker processes are started."""

import sys
from types import SimpleNamespace

import joblib
import psutil
import pytest

from baselines import run_benchmark
from baselines.basics.processes import available_bytes, process_count
from baselines.benchmark import memory as capacity
from baselines.benchmark import running

GB = 10**9


@pytest.mark.parametrize(
    ("platform", "jobs", "expected"),
    [("win32", -1, 61), ("win32", 100, 61), ("win32", 3, 3), ("linux", -1, 128), ("linux", 99, 99)],
)
def test_windows_gets_at_most_61(monkeypatch, platform, jobs, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 128)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert process_count(jobs) == expected


V2, V1 = "sys/fs/cgroup", "sys/fs/cgroup/memory"
SYSTEMS = {
    "not Linux": ({}, 16 * GB),
    "no limit": ({"proc/self/cgroup": "0::/", f"{V2}/memory.max": "max"}, 16 * GB),
    "a container, with files in its cache": (
        {
            "proc/self/cgroup": "0::/",
            f"{V2}/memory.max": 4 * GB,
            f"{V2}/memory.current": 3 * GB,
            f"{V2}/memory.stat": f"anon {GB}\ninactive_file {2 * GB}",
        },
        3 * GB,
    ),
    "a batch job, limited higher up": (
        {
            "proc/self/cgroup": "0::/job/step",
            f"{V2}/job/step/memory.max": "max",
            f"{V2}/job/memory.max": 8 * GB,
            f"{V2}/job/memory.current": GB,
        },
        7 * GB,
    ),
    "an older container, which sees its group as the root": (
        {
            "proc/self/cgroup": "5:cpu,cpuacct:/docker/a1\n4:memory:/docker/a1",
            f"{V1}/memory.limit_in_bytes": 2 * GB,
            f"{V1}/memory.usage_in_bytes": GB,
        },
        GB,
    ),
    "a limit above the machine's": (
        {"proc/self/cgroup": "4:memory:/", f"{V1}/memory.limit_in_bytes": 2**63 - 4096},
        16 * GB,
    ),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_available_memory_honours_a_containers_limit(monkeypatch, tmp_path, system):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=16 * GB))
    files, expected = SYSTEMS[system]
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert available_bytes(tmp_path) == expected


@pytest.mark.parametrize(
    ("jobs", "available", "backend", "started"),
    [
        (-1, 100 * GB, "loky", -1),
        (-1, GB, "loky", 3),
        (-1, 0, "loky", 1),
        (6, GB, "loky", 6),
        (-1, GB, "threading", -1),
    ],
)
def test_a_run_takes_fewer_processes_if_memory_is_short_and_says_so(
    monkeypatch, caplog, jobs, available, backend, started
):
    asked_for = []

    def in_this_process(n_jobs, **options):
        asked_for.append(n_jobs)
        return joblib.Parallel(1, **options)

    monkeypatch.setattr(running, "Parallel", in_this_process)
    monkeypatch.setattr(capacity, "effective_n_jobs", lambda jobs: 8)
    monkeypatch.setattr(capacity, "available_bytes", lambda: available)
    with caplog.at_level("INFO", "baselines"), joblib.parallel_config(backend=backend):
        run_benchmark("cold", recipes="majority", sample=True, jobs=jobs)
    assert asked_for == [started]
    assert (f"using {started} of 8 cores" in caplog.text) == (started != jobs)
