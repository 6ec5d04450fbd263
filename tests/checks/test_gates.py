"""Exit statuses that a build can trust, and files that are never lost."""

import errno
import io
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import baselines
from baselines import load_dataset
from baselines.basics.processes import progress_bar
from baselines.cli.program import main

pytestmark = pytest.mark.usefixtures("cases")
OFFLANG = [sys.executable, "-m", "baselines"]
RUN = "run", "hate-is-commonest.csv", "--recipes", "majority", "--jobs", 1
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/stdout")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("check conflict.csv", 1),
        ("check hate-is-commonest.csv", 0),
        ("score labels-only.gold.txt labels-only.pred.txt --min-macro-f1 0.9 --json", 1),
        ("check absent.csv", 2),
    ],
)
def test_a_closed_pipe_keeps_the_status(arguments, status):
    Path("conflict.csv").write_text("text,label\na,X\na,Y\n")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as closed:
        assert (
            subprocess.call([*OFFLANG, *arguments.split()], stdout=closed, stderr=closed) == status
        )


def test_a_failed_run_keeps_its_reference_and_counts_each_fall_once(offlang):
    offlang(*RUN, "--out", "baseline")
    reference = Path("baseline/results.csv")
    gate = *RUN, "--out", "baseline", "--expect", reference
    assert "Wrote the tables" in offlang(*gate).stderr
    reference.write_text(raised := reference.read_text().replace(",0.", ",0.9"))
    for _ in range(2):
        assert offlang(*gate, status=1).stderr.count(" fell from ") == 1
    assert reference.read_text() == raised


def test_a_share_of_faulty_rows_can_be_allowed(offlang):
    rows = "".join(f"post {number},{'XY'[number % 2]}\n" for number in range(99))
    Path("mine.csv").write_text(f"text,label\n{rows}post 0,Y\n")
    offlang("check", "mine.csv", "--allow", 0.019, status=1)
    assert "warn  conflicting labels" in offlang("check", "mine.csv", "--allow", 0.02).stdout
    Path("test.csv").write_text("text,label\npost 1,Y\n")
    offlang("check", "mine.csv", "--test", "test.csv", "--allow", 0.5, status=1)


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize("name", ["results.csv", "results.tex", "results.png", "references.bib"])
def test_a_users_file_is_never_replaced(offlang, name, after_a_run):
    if after_a_run:
        offlang(*RUN, "--out", ".")
    Path(name).write_text("mine")
    assert name in offlang(*RUN, "--out", ".", status=2).stderr
    assert Path(name).read_text() == "mine"


def test_a_run_does_not_replace_its_input(offlang):
    Path("hate-is-commonest.csv").rename("results.csv")
    assert "would overwrite" in offlang("run", "results.csv", "--out", ".", status=2).stderr


def test_replaced_files_keep_their_mode(offlang):
    train = "train", "fasttext.txt", "--recipe", "majority", "--out", "model"
    for command, path in ((*RUN, "--out", "out"), Path("out/report.html")), (train, Path("model")):
        offlang(*command)
        path.chmod(0o600)
        offlang(*command)
        assert path.stat().st_mode & 0o777 == 0o600


@on_linux
def test_what_the_shell_opened_is_kept(sample_models):
    predict = [*OFFLANG, "predict", sample_models["olid"]]
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([*predict, "named-id.csv", "--out", "/dev/stdout"], stdout=log, check=True)
    assert (logged := Path("log").read_text()).startswith("earlier\nid,a,b,c")
    with open("log") as log:
        assert subprocess.call([*predict, "-", "--lines", "--out", "log"], stdin=log) == 2
    assert Path("log").read_text() == logged


def workers_of(process):
    """Wait for the command's worker processes."""
    while process.poll() is None:
        lists = Path(f"/proc/{process.pid}/task").glob("*/children")
        children = [pid for listing in lists for pid in listing.read_text().split()]
        lines = {int(pid): Path(f"/proc/{pid}/cmdline").read_text() for pid in children}
        # `run` has joblib's workers. Those of `predict` are forked, and keep its command line.
        if workers := [
            pid for pid, line in lines.items() if "popen_loky" in line or "\0predict\0" in line
        ]:
            return workers
        time.sleep(0.05)
    pytest.fail("it ended without workers")


@on_linux
@pytest.mark.parametrize("command", ["run", "predict"])
@pytest.mark.parametrize("victim", ["worker", "program"])
def test_a_killed_process_leaves_a_short_message_and_nothing_else(sample_models, command, victim):
    arguments = ["olid", "swsr", "--sample"]
    if command == "predict":
        Path("long.txt").write_text("\n".join([*load_dataset("olid", sample=True)["text"]] * 3000))
        arguments = [sample_models["olid"], "long.txt"]
    Path("out").mkdir()
    with subprocess.Popen(
        [*OFFLANG, command, *arguments, "--jobs", "2", "--out", "out/new"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        workers = workers_of(process)
        time.sleep(0.5)
        os.kill(workers[0], signal.SIGKILL) if victim == "worker" else process.terminate()
        try:
            printed = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == (3 if victim == "worker" else 143)
    assert "Traceback" not in printed
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)
    assert [path for path in Path("out").rglob("*") if path.name != "new"] == []


def test_a_fall_in_a_redefined_recipe_is_explained(offlang):
    run = "run", "hate-is-commonest.csv", "--recipes", "word-lr", "--jobs", 1
    noise = pd.read_csv(run[1]).assign(label=["a", "b", "c"] * 12)
    offlang(*run, "--out", "baseline")
    noise.to_csv(run[1])
    gate = *run, "--expect", "baseline/results.csv"
    assert "changelog" not in offlang(*gate, status=1).stderr
    Path("baseline/run.json").write_text('{"versions": {"offlang-baselines": "0.1.0"}}')
    assert "from release 0.1.0; docs/changelog.md" in offlang(*gate, status=1).stderr


def test_a_reference_with_another_signature_is_pointed_out(offlang):
    offlang(*RUN, "--out", "baseline")
    gate = *RUN, "--expect", "baseline/results.csv", "--tolerance", 1
    assert "differ" not in offlang(*gate).stderr
    pd.read_csv(RUN[1])[1:].to_csv(RUN[1], index=False)
    assert "differ in their data and seed" in offlang(*gate, "--seed", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "status"), [("check conflict.csv", 1), ("predict MODEL conflict.csv", 0)]
)
def test_a_pipe_that_closed_on_windows_keeps_the_status(
    sample_models, monkeypatch, arguments, status
):
    class ClosedPipe(io.TextIOWrapper):
        def write(self, text):
            if isinstance(text, str) and text:
                raise OSError(errno.EINVAL, "Invalid argument")
            return super().write(text)

    Path("conflict.csv").write_text("text,label\na,X\na,Y\n")
    command = [word.replace("MODEL", str(sample_models["olid"])) for word in arguments.split()]
    with open("pipe", "wb") as file, ClosedPipe(file) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        with pytest.raises(SystemExit) as stop:
            main(command)
    assert stop.value.code == status


@on_linux
def test_a_name_that_the_locale_cannot_spell_is_refused(sample_models):
    with pytest.raises(baselines.InputError, match="PYTHONUTF8=1"):
        baselines.load_model(sample_models["olid"]).save("\ud800")


def test_einval_from_a_file_stays_an_error(offlang, sample_models, monkeypatch):
    def refuse_the_name(source, target):
        raise OSError(errno.EINVAL, "Invalid argument", str(target))

    monkeypatch.setattr(os, "replace", refuse_the_name)
    offlang("predict", sample_models["olid"], "named-id.csv", "--out", "new.csv", status=2)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_progress_bar_is_drawn_only_on_a_terminal(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    with progress_bar("counting", "row", 1) as progress:
        progress.update()
    assert ("counting" in stream.getvalue()) == is_terminal


def test_every_progress_bar_follows_that_rule():
    package = Path(baselines.__file__).parent
    users = [path.name for path in package.rglob("*.py") if b"tqdm" in path.read_bytes()]
    assert users == ["processes.py"]
