"""The class names in a Hugging Face Parquet file."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from baselines import InputError, load_dataset, load_model
from baselines.datasets.loader import Loader
from baselines.tables.options import ReadOptions

pytestmark = pytest.mark.usefixtures("cases")
BINARY = "class-names-binary.parquet"
THREE = ["hate speech", "offensive language", "neither"]


def class_label(*names):
    return {"names": names, "_type": "ClassLabel"}


def save(labels, feature, name="posts.parquet"):
    table = pa.table({"text": [f"{name} {row}" for row in range(len(labels))], "label": labels})
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    pq.write_table(table.replace_schema_metadata(metadata), name)
    return name


def tasks_of(source, **options):
    return Loader(options=ReadOptions.of(**options)).load(source).hierarchy.tasks


def test_the_names_are_meanings_and_decide_the_harmless_label(offlang):
    (task,) = tasks_of(BINARY)
    assert (task.labels, task.harmless) == (("0", "1"), "1")
    assert task.meanings == {"0": "hate", "1": "nothate"}
    said = offlang("train", BINARY, "--recipe", "word-lr", "--out", "model").stderr
    assert "0 is hate, 1 is nothate" in said
    assert "warning" not in said
    assert load_model("model").thresholds_["harmless"] == 1


@pytest.mark.parametrize(
    ("names", "harmless"),
    [(THREE, "2"), (["misogynous", "other"], None), (["yes", "no"], "1"), (["Clean", "x"], "0")],
)
def test_a_telling_name_wins_however_rare(caplog, names, harmless):
    labels = [0, 0, 0, *range(len(names)), *range(len(names))]
    assert tasks_of(save(labels, class_label(*names)))[0].harmless == harmless
    assert "warning" not in caplog.text


def test_names_that_tell_nothing_give_no_harmless_label():
    assert tasks_of(save([0, 1] * 2, class_label("ironic", "literal")))[0].harmless is None


@pytest.mark.parametrize("named", ["0", "Hate"])
def test_the_user_may_name_the_harmless_label_or_its_class(named):
    assert tasks_of(BINARY, harmless=named)[0].harmless == "0"


@pytest.mark.parametrize(
    ("pairs", "meanings", "harmless"),
    [
        ("0=a,1=a,2=b", {"a": "hate speech or offensive language", "b": "neither"}, "b"),
        ("0=2,2=0", {"0": "neither", "1": "offensive language", "2": "hate speech"}, "0"),
        ("0=1,1=0,2=0", {"0": "offensive language or neither", "1": "hate speech"}, "0"),
        ("1=", {"0": "hate speech", "2": "neither"}, "2"),
    ],
)
def test_the_names_follow_a_map(pairs, meanings, harmless):
    (task,) = tasks_of(save([0, 1, 2] * 2, class_label(*THREE)), map=pairs)
    assert (task.meanings, task.harmless) == (meanings, harmless)


def test_a_cards_meanings_win():
    Path("card.toml").write_text(f'train = "{BINARY}"\n[meanings]\n0 = "attacks a group"')
    (task,) = tasks_of("card.toml")
    assert (task.meanings, task.harmless) == ({"0": "attacks a group", "1": "nothate"}, "1")


@pytest.mark.parametrize("kind", ["Sequence", "List", "a bare list"])
def test_lists_of_class_labels(kind):
    entry = class_label("neutral", "mock", "scorn")
    feature = [entry] if kind == "a bare list" else {"feature": entry, "_type": kind}
    tasks = tasks_of(save([[0], [1], [1, 2]] * 2, feature), multi="label")
    assert [task.name for task in tasks] == ["0", "1", "2"]
    assert [task.question for task in tasks] == ["neutral", "mock", "scorn"]
    assert tasks[0].harmless == "yes"
    (task,) = tasks_of(save([[0], [1]] * 2, feature))
    assert task.meanings == {"0": "neutral", "1": "mock"}


def test_names_behind_a_dotted_path():
    source = save([{"final": 0}, {"final": 1}] * 2, {"final": class_label("toxic", "fine")})
    assert tasks_of(source, labels="label.final")[0].harmless == "1"


def test_minus_one_is_no_label_unless_it_is_mapped():
    source = save([0, 1, -1, 0, 1], class_label("hate", "nothate"))
    assert load_dataset(source)["label"].tolist() == [0, 1, 0, 1]
    assert load_dataset(source, map="-1=1")["label"].tolist() == [0, 1, 1, 0, 1]
    assert load_dataset(BINARY, "test", test=source)["label"].tolist() == [0, 1, 0, 1]


def test_a_file_of_hidden_labels_can_only_be_predicted(offlang, sample_models):
    hidden = save([-1] * 3, class_label("hate", "nothate"))
    assert "`offlang predict`" in offlang("run", hidden, status=2).stderr
    with pytest.raises(InputError, match=r"found '-1'.*probably hidden"):
        load_dataset(BINARY, "test", test=hidden)
    assert len(offlang("predict", sample_models["olid"], hidden).stdout.splitlines()) == 4


def test_a_test_file_that_numbers_the_classes_otherwise_is_refused():
    with pytest.raises(InputError, match="numbers the classes of label as nothate, hate"):
        load_dataset(BINARY, "test", test=save([0, 1], class_label("nothate", "hate")))


@pytest.mark.parametrize("feature", [None, "x", [], {"_type": "ClassLabel"}, {"_type": "List"}])
def test_any_other_description_is_ignored(feature):
    (task,) = tasks_of(save([0, 1] * 2, feature))
    assert (task.meanings, task.harmless) == ({}, "0")


def test_hidden_labels_are_not_scored(offlang, scored):
    Path("pred.txt").write_text("0\n1\n1\n")
    result = scored(save([0, -1, 1], class_label("hate", "nothate")), "pred.txt")
    assert (result["n"], result["macro_f1"]) == (2, 1)
    hidden = save([-1] * 3, class_label("hate", "nothate"))
    assert "every label is -1" in offlang("score", hidden, "pred.txt", status=2).stderr
