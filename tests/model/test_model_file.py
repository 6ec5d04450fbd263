import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import InputError, load_dataset, load_lexicon, load_model, make_model
from baselines.model import model_file

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("name", ["olid", "swsr"])
@pytest.mark.parametrize("recipe", ["best", "wordchar-lr-lex", "unigram-svm", "majority"])
def test_saving_changes_nothing(name, recipe, tmp_path):
    table = load_dataset(name, sample=True)
    lexicon = load_lexicon({"olid": "en", "swsr": "zh"}[name], sample=True)
    model = make_model(recipe, lexicon=lexicon).fit(table.text, table.iloc[:, 2:])
    model.save(tmp_path / "first")
    loaded = load_model(tmp_path / "first")
    assert (loaded.predict(table.text) == model.predict(table.text)).all()
    assert loaded.explain(table.text[0]) == model.explain(table.text[0])
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.parametrize("name", ["olid-best", "swsr-best", "swsr-wordchar-lr-lex"])
def test_version_1_files_predict_as_they_always_did(name):
    """These files were trained on the sample. They stay for good: never regenerate them."""
    expected = json.loads((STORED / "v1-expected.json").read_text(encoding="utf-8"))[name]
    model = load_model(STORED / f"v1-{name}.offlang")
    assert model.predict(expected["texts"]).tolist() == expected["labels"]
    probabilities = np.hstack(model.predict_proba(expected["texts"]))
    np.testing.assert_allclose(probabilities, expected["probabilities"], atol=1e-8)
    assert len(model.thresholds_["points"]) == 101


def test_the_threshold_summary_trades_precision_for_recall(sample_models):
    summary = load_model(sample_models["olid"]).thresholds_
    positives = int((load_dataset("olid", sample=True).a == "OFF").sum())
    assert (summary["harmless"], summary["rows"], summary["positives"]) == ("NOT", 320, positives)
    everything, half = summary["points"][0], summary["points"][50]
    assert (everything["recall"], everything["precision"]) == (1, round(positives / 320, 4))
    assert 0.8 < half["precision"] < 1
    assert half["macro_f1"][1] > everything["macro_f1"][1]
    recalls = [point["recall"] for point in summary["points"]]
    assert recalls == sorted(recalls, reverse=True)


def test_a_failed_save_leaves_the_old_file(sample_models, tmp_path, monkeypatch):
    model, path = load_model(sample_models["olid"]), tmp_path / "model"
    path.write_text("old")

    def full_disk(*_):
        raise OSError("no space")

    monkeypatch.setattr(zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(OSError, match="no space"):
        model.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def altered(source, target, change):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["model.json"])
    change(document, members)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    return target


def array(name, change):
    def apply(_, members):
        buffer = io.BytesIO()
        np.save(buffer, change(np.load(io.BytesIO(members[name]))))
        members[name] = buffer.getvalue()

    return apply


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document, _: document.update(version=0), "unknown format version"),
        (lambda document, _: document.update(version=6), "newer format version 6"),
        (lambda document, _: document.pop("text_rules"), "it lacks 'text_rules'"),
        (lambda document, _: document["text_rules"].update(steps=["stem"]), "not a valid Step"),
        (lambda document, _: document["text_rules"].update(simplified="x"), "unusable pairs"),
        (lambda document, _: document.update(longest_text="9"), "unusable length"),
        (lambda document, _: document.update(format="other"), "not an offlang model"),
        (lambda document, _: document.pop("tasks"), "it lacks 'tasks'"),
        (lambda document, _: document["tasks"][0]["labels"].append("X"), "matrix of the wrong"),
        (lambda document, _: document["tasks"][1].update(parent="c"), "hierarchy"),
        (lambda document, _: document["blocks"][0]["words"].pop(), "do not fit the vocabulary"),
        (lambda document, _: document["blocks"][0].update(weighting="bm25"), "unknown kind"),
        (lambda _, members: members.pop("offsets.npy"), "no offsets.npy"),
        (array("matrix.npy", lambda matrix: matrix[1:]), "matrix of the wrong shape"),
        (array("matrix.npy", lambda matrix: matrix * np.nan), "not finite"),
        (array("matrix.npy", lambda matrix: matrix.astype(object)), "wrong shape or type"),
        (array("grams1.npy", lambda grams: -grams), "do not fit"),
    ],
)
def test_an_inconsistent_file_is_named(sample_models, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_model(altered(sample_models["olid"], tmp_path / "model", change))


@pytest.mark.parametrize("content", [b"", b"id,text\n", pickle.dumps({"a": 1})])
def test_a_foreign_file_is_named(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match="not an offlang model"):
        load_model(tmp_path / "model")


@given(share=st.floats(0.001, 0.9999))
def test_a_truncated_file_is_named(sample_models, tmp_path_factory, share):
    content, path = sample_models["swsr"].read_bytes(), tmp_path_factory.getbasetemp() / "cut"
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="cut short or damaged"):
        load_model(path)


def test_an_oversized_file_is_refused_before_it_is_unpacked(sample_models, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1000)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("unpacked"))
    with pytest.raises(InputError, match="the limit is 1,000"):
        load_model(sample_models["olid"])
