"""What run_all.sh passes on, with an interpreter that only reports its arguments."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")

REPOSITORY = Path(__file__).parents[1]
RUN = "-m baselines run --out ROOT/results"


@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        ([], {}, f"ROOT/data: {RUN} --or-sample-into ROOT/results/local"),
        ([], {"CI": "true"}, f"ROOT/data: {RUN}"),
        ([], {"OFFLANG_DATA": "mine"}, f"mine: {RUN}"),
        (["olid", "swsr"], {}, f"ROOT/data: {RUN}/local olid swsr"),
        (
            ["--test", "-x"],
            {},
            ": -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal -x",
        ),
    ],
)
def test_only_a_bare_run_writes_the_committed_table(tmp_path, arguments, environment, expected):
    for name in ("run_all.sh", "setup.cfg"):
        shutil.copy(REPOSITORY / name, tmp_path)
    python = tmp_path / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$OFFLANG_DATA: $*"\n')
    python.chmod(0o755)
    printed = subprocess.check_output(
        [tmp_path / "run_all.sh", *arguments],
        env={"PATH": os.environ["PATH"], **environment},
        text=True,
    )
    assert printed.splitlines()[-1].replace(str(tmp_path), "ROOT") == expected
