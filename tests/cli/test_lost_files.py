"""No output replaces an input, a read-only file, or a file that the user put in a run's folder."""

import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import pytest

from baselines import InputError, load_model, make_model, run_benchmark
from baselines import training as final_model
from baselines.basics.errors import MissingDataError
from baselines.basics.writing import TERMINATING_SIGNALS
from baselines.cli.program import main
from baselines.datasets import fetch
from baselines.report import folder
from baselines.run import Run
from baselines.tables.options import FILE_OPTIONS, OPTIONS

pytestmark = pytest.mark.usefixtures("cases")
STORED = Path(__file__).parents[1] / "stored"
TABLE = "hate-is-commonest.csv"
MAJORITY = Path("out/predictions/mine/label/majority.csv")
SVM = MAJORITY.with_name("word-svm.csv")
CARD_FILES = ["train.csv", "dev.csv", "test.csv", "terms.txt", "names.txt", "card.toml"]


@pytest.fixture
def run(offlang):
    """Run on a small table into the folder `out`, and return the notes."""

    def invoke(*options, recipes="majority", status=0):
        arguments = TABLE, "--name", "mine", "--recipes", recipes, "--jobs", 1, "--out", "out"
        return offlang("run", *arguments, *options, status=status).stderr

    return invoke


@pytest.fixture
def refused(offlang, monkeypatch):
    """Require exit 2 before any training, with every file as it was. Return the message."""

    def invoke(*arguments):
        before = contents()
        with monkeypatch.context() as patch:
            for owner, name in (Run, "train"), (final_model, "train"):
                patch.setattr(owner, name, lambda *_, **__: pytest.fail("it started to train"))
            message = offlang(*arguments, status=2).stderr
        assert contents() == before
        return message

    return invoke


@pytest.fixture
def refused_run(refused):
    arguments = TABLE, "--name", "mine", "--recipes", "majority,word-svm", "--out", "out"
    return lambda *options: refused("run", *arguments, *options)


@pytest.fixture
def card():
    shutil.copy(TABLE, "train.csv")
    shutil.copy(TABLE, "dev.csv")
    shutil.copy(TABLE, "test.csv")
    Path("terms.txt").write_text("fool\n")
    Path("names.txt").write_text("martians\n")
    Path("card.toml").write_text(
        'train = "train.csv"\ndev = "dev.csv"\ntest = "test.csv"\n'
        'lexicon = "terms.txt"\nidentity_terms = "names.txt"\n'
    )
    return "card.toml"


def contents(top="."):
    return {path: path.read_bytes() for path in Path(top).rglob("*") if path.is_file()}


def listed():
    return json.loads(Path("out/run.json").read_text())["files"]


def unpack_release(release):
    """Make `out` the folder that a release wrote for the recipe majority on TABLE."""
    with zipfile.ZipFile(STORED / f"{release}-folder.zip") as archive:
        archive.extractall("out")


def keep_what_git_keeps():
    shutil.rmtree("out/predictions")
    shutil.rmtree("out/folds")
    Path("out/report.html").unlink()


def test_run_json_lists_every_other_file_with_its_checksum(run):
    run("--seeds", "0,1")
    written = {
        path.relative_to("out").as_posix(): hashlib.sha256(content).hexdigest()
        for path, content in contents("out").items()
        if path.name != "run.json"
    }
    assert listed() == written
    assert {path for path in map(Path, written) if len(path.parts) == 1} <= {*folder.FIXED_FILES}


@pytest.mark.parametrize("earlier", [None, "this release", "0.3.0"])
def test_a_users_predictions_are_not_replaced(run, refused_run, earlier):
    if earlier == "this release":
        run()
    elif earlier:
        unpack_release(earlier)
    SVM.parent.mkdir(parents=True, exist_ok=True)
    SVM.write_text("1,mine\n")
    assert "word-svm.csv, which no earlier run wrote" in refused_run()
    with pytest.raises(InputError, match="no earlier run wrote"):
        run_benchmark(TABLE, name="mine", recipes="word-svm", out="out")


@pytest.mark.parametrize("name", [MAJORITY, "out/results.tex", "out/folds/mine.csv"])
def test_a_listed_file_that_the_user_changed_is_not_replaced(run, refused_run, name):
    run()
    with open(name, "a") as file:
        file.write("my own line\n")
    assert Path(name).name in refused_run()


@pytest.mark.parametrize("how", ["changed", "read-only", "read by this run"])
def test_an_outdated_file_stays_if_it_has_become_the_users(run, how):
    run()
    options = ["--add", f"Old={MAJORITY}"] if how == "read by this run" else []
    if how == "changed":
        MAJORITY.write_text("mine")
    if how == "read-only":
        MAJORITY.chmod(0o444)
    before = MAJORITY.read_bytes()
    run(*options, recipes="word-svm")
    run(recipes="word-svm")
    assert MAJORITY.read_bytes() == before


def test_a_file_that_arrives_during_training_is_not_replaced(run, monkeypatch):
    def train_while_the_user_saves(self, *arguments, train=Run.train):
        Path("out").mkdir()
        Path("out/methods.md").write_text("mine")
        return train(self, *arguments)

    monkeypatch.setattr(Run, "train", train_while_the_user_saves)
    assert "methods.md" in run(status=2)
    assert contents("out") == {Path("out/methods.md"): b"mine"}


def test_the_list_cannot_reach_outside_the_folder(run):
    run()
    Path("notes.txt").write_bytes(b"mine")
    record = json.loads(Path("out/run.json").read_text())
    for name in ("../notes.txt", "predictions/../../notes.txt", str(Path("notes.txt").resolve())):
        record["files"][name] = hashlib.sha256(b"mine").hexdigest()
    Path("out/run.json").write_text(json.dumps(record))
    run()
    assert Path("notes.txt").read_text() == "mine"


@pytest.mark.parametrize("damage", [7, ["results.csv"], {"": 1, "\0": None, "folds": "x"}])
def test_a_damaged_list_vouches_for_nothing(run, refused_run, damage):
    run()
    keep_what_git_keeps()
    Path("out/run.json").write_text(json.dumps({"format": "offlang-run", "files": damage}))
    assert "no earlier run wrote" in refused_run()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("release", [None, "0.3.0", "0.4.0"])
def test_a_fresh_clone_can_be_replaced(run, line_end, release):
    unpack_release(release) if release else run()
    keep_what_git_keeps()
    for path, content in contents("out").items():
        if path.suffix != ".png":
            path.write_bytes(content.replace(b"\n", line_end))
    run(recipes="word-svm")
    assert "word-svm" in Path("out/results.csv").read_text()


def test_a_fresh_clone_does_not_vouch_for_the_users_predictions(run, refused_run):
    run()
    keep_what_git_keeps()
    MAJORITY.parent.mkdir(parents=True)
    MAJORITY.write_text("1,mine\n")
    assert "majority.csv" in refused_run()


def test_the_committed_results_can_be_replaced():
    results = Path(__file__).parents[2] / "results"
    present = {path for path in folder.FIXED_FILES if (results / path).exists()}
    assert folder.RESULTS_CSV in present
    assert present <= folder.files_of_runs(results)


@pytest.mark.parametrize("release", [None, "0.3.0", "0.4.0"])
def test_git_may_bring_other_tables_and_leave_the_ignored_files(run, release):
    run("--seed", 1, recipes="majority,word-svm")
    keep_what_git_keeps()
    Path("out").rename("committed")
    unpack_release(release) if release else run()
    Path("out/results.png").unlink(missing_ok=True)
    shutil.copytree("committed", "out", dirs_exist_ok=True)
    run("--seed", 2)
    assert "majority" in Path("out/report.html").read_text()


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_folder_with_no_list_is_refused_but_serves_as_a_reference(run, refused_run, release):
    unpack_release(release)
    for options in ([], ["--expect", "out/results.csv"]):
        said = refused_run(*options)
        assert "a release before 0.3.0" in said
        assert "move it away" in said
    Path("out").rename("old")
    assert "compared 1 score" in run("--expect", "old/results.csv")


def test_a_releases_folder_is_replaced_but_for_the_users_files(run, refused_run):
    unpack_release("0.3.0")
    Path("out/methods.md").write_text("mine")
    assert "holds methods.md, which" in refused_run()
    Path("out/methods.md").rename("out/my-methods.md")
    run(recipes="word-svm")
    left = {path.relative_to("out").as_posix() for path in contents("out")}
    assert left == {*listed(), "run.json", "my-methods.md"}


@pytest.mark.parametrize("files_moved", [0, 1, 4, 9])
@pytest.mark.parametrize("earlier", [None, "this release", "0.3.0"])
def test_a_run_that_crashed_among_its_files_can_be_repeated(run, monkeypatch, earlier, files_moved):
    if earlier == "this release":
        run()
    elif earlier:
        unpack_release(earlier)
    moved = []

    def failing_replace(source, target, replace=os.replace):
        if len(moved) == files_moved:
            raise OSError("the disk is gone")
        moved.append(replace(source, target))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing_replace)
        run("--seed", 1, recipes="majority,word-svm", status=2)
    run(recipes="majority,word-svm")


@pytest.mark.parametrize("name", ["out/results.csv", "out/run.json", MAJORITY])
def test_a_locked_file_is_named_and_leaves_the_old_run_whole(run, monkeypatch, name):
    def unless_locked(change):
        """Windows lets nobody replace, move or delete a file that Excel has open."""

        def guarded(*paths, **options):
            if Path(name) in map(Path, paths):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]))
            return change(*paths, **options)

        return guarded

    run("--seeds", "0,1")
    before, places = contents("out"), set(Path("out").rglob("*"))
    with monkeypatch.context() as patch:
        for change in ("replace", "rename", "unlink"):
            patch.setattr(os, change, unless_locked(getattr(os, change)))
        said = run(recipes="word-svm", status=2)
    assert f"Error: {name}: Access is denied; if another program has it open" in said
    assert (contents("out"), set(Path("out").rglob("*"))) == (before, places)


def test_a_full_disk_names_its_file_and_leaves_the_old_run_whole(run, monkeypatch):
    def write_until_full(path, content, write=Path.write_bytes):
        if path.name == "report.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    run()
    before = contents("out")
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    assert f"{Path('out/report.html')}: No space left" in run(recipes="word-svm", status=2)
    assert contents("out") == before


def test_no_output_is_made_in_a_private_folder(run, monkeypatch):
    """On Windows the mode 0o700 gives a folder rights that its files keep when they are moved."""
    modes = set()

    def recording_mkdir(path, mode=0o777, mkdir=os.mkdir):
        modes.add(mode)
        mkdir(path, mode)

    monkeypatch.setattr(os, "mkdir", recording_mkdir)
    run()
    assert modes == {0o777}


def test_what_a_killed_run_left_is_cleared_away_only_once_it_is_old(run):
    killed = (
        "import os; from pathlib import Path; from baselines.report.folder import replace_results;"
        "os.replace = lambda *_: os._exit(9); replace_results(Path('out'), [], {}, [])"
    )
    assert subprocess.run([sys.executable, "-c", killed], check=False).returncode == 9
    (left,) = Path("out").glob(".offlang-*")
    run()
    assert list(Path("out").glob(".offlang*")) == [left]
    os.utime(left, (0, 0))
    run()
    assert list(Path("out").glob(".offlang*")) == []


def write_run(name):
    folder.replace_results(
        Path("out"),
        [(Path(file), name.encode()) for file in ("a", "b", name)],
        {"format": folder.RUN_FORMAT},
        [],
    )


def assert_one_whole_run():
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert {path.relative_to("out") for path in files} == folder.files_of_runs(Path("out"))
    name = Path("out/a").read_text()
    assert Path("out/b").read_text() == Path("out", name).read_text() == name
    assert len(files) == 5


def test_two_runs_that_finish_together_leave_one_of_them_whole(monkeypatch):
    def slow_replace(source, target, replace=os.replace):
        time.sleep(0.01)
        replace(source, target)

    monkeypatch.setattr(os, "replace", slow_replace)
    with ThreadPoolExecutor() as threads:
        list(threads.map(write_run, ["first", "second"]))
    assert_one_whole_run()


@pytest.mark.parametrize("number", TERMINATING_SIGNALS, ids=str)
def test_a_signal_waits_until_the_files_are_swapped(monkeypatch, number):
    def interrupted_replace(source, target, replace=os.replace):
        signal.raise_signal(number)
        replace(source, target)

    write_run("first")
    monkeypatch.setattr(os, "replace", interrupted_replace)
    previous = signal.signal(number, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write_run("second")
    signal.signal(number, previous)
    assert Path("out/second").exists()
    assert_one_whole_run()


@pytest.mark.parametrize("name", CARD_FILES)
@pytest.mark.parametrize("command", ["train", "predict", "check"])
def test_no_file_of_a_card_is_replaced(refused, sample_models, card, command, name):
    arguments = {
        "train": [card, "--recipe", "majority", "--test", TABLE, "--out"],
        "predict": [sample_models["olid"], card, "--out"],
        "check": [card, "--suspects"],
    }
    assert "would overwrite" in refused(command, *arguments[command], name)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_an_input_is_that_input(refused, refused_run, link):
    Path("out").mkdir()
    link(Path(TABLE).resolve(), "out/results.md")
    assert "would overwrite" in refused("train", TABLE, "--out", "out/results.md")
    assert "would overwrite" in refused_run()


@pytest.mark.parametrize("name", ["lexicons/baseLexicon.txt", "olid/labels-levela.csv"])
def test_the_standard_files_are_not_replaced(refused, monkeypatch, name):
    monkeypatch.setattr(
        fetch, "_SAMPLE_FOLDER", Path(shutil.copytree(fetch._SAMPLE_FOLDER, "copy"))
    )
    assert "would overwrite" in refused("train", "olid", "--sample", "--out", f"copy/{name}")
    assert "would overwrite" in refused("check", "olid", "--sample", "--suspects", f"copy/{name}")


def test_a_model_added_predictions_and_a_reference_are_inputs(run, refused, refused_run):
    make_model("majority").fit(["a", "b"], ["X", "Y"]).save("model")
    assert "would overwrite" in refused("predict", "model", TABLE, "--out", "model")
    run("--seeds", "0,1")
    assert "would overwrite" in refused_run("--add", f"Old={MAJORITY}")
    Path("out/runs.csv").write_bytes(Path("out/results.csv").read_bytes())
    assert "would overwrite" in refused_run("--expect", "out/runs.csv")


def test_an_edited_reference_is_kept_even_by_a_run_that_passes(run):
    run()
    reference = Path("out/results.csv")
    reference.write_text(lowered := reference.read_text().replace(",0.", ",0.0"))
    assert "Wrote nothing" in run("--expect", reference)
    assert reference.read_text() == lowered


def test_python_does_not_save_a_model_over_a_word_list(card, monkeypatch):
    standard = Path("data/lexicons/baseLexicon.txt")
    standard.parent.mkdir(parents=True)
    standard.write_text("fool\n")
    monkeypatch.setenv("OFFLANG_DATA", "data")
    model = make_model("majority", lexicon="terms.txt", identity_terms=Path("names.txt"))
    model.fit(["a", "b"], ["X", "Y"])
    for path in ("terms.txt", "names.txt", standard):
        with pytest.raises(InputError, match="would overwrite"):
            model.save(path)
    model.save("model")
    load_model("model").save("model")


def test_every_reading_option_that_takes_a_file_is_guarded():
    for command in main.commands.values():
        for option in command.params:
            if option.name in OPTIONS and isinstance(option.type, click.Path):
                assert option.name in FILE_OPTIONS


@pytest.mark.parametrize("name", ["kept", "link"])
def test_a_read_only_file_is_not_replaced(refused, sample_models, name):
    Path("kept").write_text("mine")
    Path("kept").chmod(0o444)
    Path("link").symlink_to("kept")
    assert "read-only" in refused("train", TABLE, "--out", name)
    assert "read-only" in refused("predict", sample_models["olid"], TABLE, "--out", name)
    assert "read-only" in refused("check", TABLE, "--suspects", name)
    with pytest.raises(InputError, match="read-only"):
        load_model(sample_models["olid"]).save(name)


@pytest.mark.parametrize("name", ["out/results.csv", MAJORITY, "out"])
@pytest.mark.parametrize("options", [[], ["--expect", "out/results.csv"]])
def test_read_only_results_are_not_replaced(run, refused_run, name, options):
    run()
    Path(name).chmod(0o555)
    assert "read-only" in refused_run(*options)
    Path(name).chmod(0o755)


def test_an_output_under_a_file_is_refused(refused, refused_run):
    assert "is a file and not a folder" in refused("train", TABLE, "--out", f"{TABLE}/model")
    Path("out").mkdir()
    Path("out/predictions").write_text("mine")
    assert "is a file and not a folder" in refused_run()


def test_a_model_may_be_named_after_its_dataset(offlang):
    Path("olid").write_text("an older model")
    offlang("train", "olid", "--sample", "--recipe", "majority", "--out", "olid")
    assert load_model("olid").tasks_ == ["a", "b", "c"]


def test_a_data_folder_that_cannot_be_written_only_makes_a_download_fail(monkeypatch):
    file = fetch.RemoteFile("terms.txt", fetch.checksum(b"fool"), ("unused",))
    monkeypatch.delenv("OFFLANG_OFFLINE")
    monkeypatch.setattr(fetch, "_fetch", lambda url: b"fool")
    with pytest.raises(MissingDataError):
        fetch.DataFolder(f"{TABLE}/data").get(file)
