"""Where other libraries and systems behave in ways that are easy to get wrong."""

import csv
import errno
import io
import os
import subprocess
import sys
import warnings
from pathlib import Path

import joblib
import numpy as np
import py3langid
import pytest
from scipy.sparse import csr_matrix
from sklearn import config_context
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import cross_val_predict

from baselines import Classifier, InputError, load_dataset, run_benchmark, training
from baselines.basics.writing import csv_text, replacing
from baselines.features import CharNgrams
from baselines.tables.table_file import TableFile
from baselines.text.languages import detect_language

ROWS = load_dataset("olid", sample=True)


def test_a_word_that_the_program_deletes_from_jieba_stays_a_word():
    rows = load_dataset("swsr", sample=True)
    model = Classifier("word-lr", language="zh").fit(rows.text, rows.binary)
    before = model.predict_proba(rows.text)
    words = {word for text in rows.text[:50] for word in model.explain(text).tokens}
    with warnings.catch_warnings(action="ignore"):
        import jieba.finalseg
    try:
        # This is the global half of `del_word`. The other half would load a second dictionary.
        for word in words:
            jieba.finalseg.add_force_split(word)
        np.testing.assert_array_equal(model.predict_proba(rows.text), before)
    finally:
        jieba.finalseg.Force_Split_Words.clear()


def test_a_named_harmless_label_survives_recoded_labels():
    model = Classifier("word-lr", language="en", harmless="NOT")
    chances = cross_val_predict(model, ROWS.text, ROWS.a, cv=2, method="predict_proba")
    assert chances.shape == (len(ROWS), 2)
    voters = VotingClassifier([("one", model)], voting="soft").fit(ROWS.text, ROWS.a)
    assert set(voters.predict(ROWS.text)) == {"NOT", "OFF"}
    with pytest.raises(InputError, match="no label 'NOT'"):
        model.fit(ROWS.text, ROWS.a == "OFF")


def test_no_label_is_guessed_for_a_name_that_the_codes_lack():
    # Sorted, "OFF" gets the code 0 here, which a yes/no column would call harmless.
    model = Classifier("word-lr", language="en", harmless="fine")
    model.fit(ROWS.text, (ROWS.a == "NOT").astype(int))
    with pytest.raises(InputError, match="no label 'fine'"):
        model.predict(["hello"], threshold=0.5)


def test_char_ngrams_stay_a_sparse_matrix_when_pandas_output_is_asked_for():
    with config_context(transform_output="pandas"):
        assert isinstance(CharNgrams().fit_transform(ROWS.text), csr_matrix)


def test_the_threads_of_blas_are_limited():
    pools = training._thread_pools().select(user_api="blas")
    if not pools.info():
        assert sys.platform == "darwin", "only Apple's Accelerate cannot be limited"
    with training.fitting_alone():
        assert all(pool["num_threads"] == 1 for pool in pools.info())


def test_a_spawned_worker_that_dies_while_starting_is_an_error(tmp_path):
    # Without a guard for `__main__`, each worker dies as it imports the program.
    (tmp_path / "program.py").write_text(
        "from functools import partial\n"
        "from baselines.basics import processes\n"
        "processes._START_METHOD = 'spawn'\n"
        "list(processes.in_processes(partial(max, bytes(10**7)), [b'', b''], 2))\n"
    )
    done = subprocess.run(
        [sys.executable, tmp_path / "program.py"], capture_output=True, text=True, timeout=120
    )
    assert "BrokenProcessPool" in done.stderr


def test_spawned_workers_train_the_same_model(offlang, sample_models, tmp_path, monkeypatch):
    monkeypatch.setattr("baselines.basics.processes._START_METHOD", "spawn")
    offlang("train", "olid", "--sample", "--jobs", 2, "--out", tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == sample_models["olid"].read_bytes()


def test_a_locked_output_is_named_and_stays_whole(tmp_path, monkeypatch):
    def locked(source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))

    (out := tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "replace", locked)
    with pytest.raises(PermissionError, match="another program") as raised, replacing(out):
        pass
    assert raised.value.filename == str(out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_names_the_output(tmp_path):
    with pytest.raises(OSError, match=r"No space.*out"), replacing(tmp_path / "out"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_the_multiprocessing_backend_gives_the_same_table():
    options = {"sample": True, "recipes": ["word-svm"]}
    with joblib.parallel_config(backend="multiprocessing"):
        shared_out = run_benchmark("olid", jobs=2, **options)
    assert shared_out.equals(run_benchmark("olid", jobs=1, **options))


def test_char_ngrams_have_the_narrow_indices_that_the_solvers_need():
    for analyzer in ("char", "char_wb"):
        counter = CharNgrams(analyzer)
        for counts in (counter.fit_transform(ROWS.text), counter.transform(ROWS.text[:2])):
            assert counts.indices.dtype == counts.indptr.dtype == np.int32


def test_an_output_is_made_beside_its_place(tmp_path):
    with replacing(tmp_path / "out") as file:
        # A folder of its own would, on Windows, pass on its private permissions.
        assert Path(file.name).parent == tmp_path.resolve()
        with replacing(tmp_path / "other"):
            pass
        file.write(b"whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "out"]


def test_a_lone_carriage_return_stays_in_its_cell():
    rows = [["1", "one\rtwo"], ["2", "three\r\nfour\r"], ["3", "five"]]
    written = csv_text(rows)
    assert list(csv.reader(io.StringIO(written, newline=""))) == rows
    assert written.endswith("\n3,five\n")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_at_a_terminal_one_ctrl_d_ends_the_input(monkeypatch):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        # What follows the first Ctrl+D is read only if that one was missed.
        keys.write(b"you idiot\n\x04too late\n\x04\x04\x04")
        monkeypatch.setattr(sys, "stdin", stdin)
        assert list(TableFile("-").text_lines()) == ["you idiot\n"]


def test_a_host_programs_choice_of_languages_does_not_reach_us():
    py3langid.set_languages(["de"])
    try:
        assert detect_language(["我们今天去公园散步吧"]).code == "zh"
    finally:
        py3langid.set_languages(None)
