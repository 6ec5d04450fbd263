"""`best-blind`: the names of groups change no score, and everything else still does."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import InputError, load_dataset, load_model, make_model
from baselines.text.group_names import GroupNames
from baselines.text.languages import CHINESE, ENGLISH, UNKNOWN
from baselines.text.preprocessing import Preprocessor
from baselines.text.rules import current_rules

NAMES = {"olid": GroupNames.standard(ENGLISH), "swsr": GroupNames.standard(CHINESE)}
READERS = {
    "olid": Preprocessor(ENGLISH, current_rules(ENGLISH), ignored=NAMES["olid"]),
    "swsr": Preprocessor(CHINESE, current_rules(CHINESE), ignored=NAMES["swsr"]),
}
PIECES = {
    "olid": [
        "you ",
        "idiot ",
        "a ",
        "an ",
        "south ",
        "people ",
        "(",
        "'s ",
        "#",
        "women ",
        "-",
        "!",
        "\n",
        "😀",
    ],
    "swsr": ["你", "都是", "笨蛋", "人", "们", "，", " ", "的", "女人", "ok "],
}
pytestmark = pytest.mark.filterwarnings("ignore:the model has almost no features")


@pytest.fixture(scope="module")
def paths(offlang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blind")
    for name in NAMES:
        offlang("train", name, "--sample", "--recipe", "best-blind", "--out", folder / name)
    return {name: folder / name for name in NAMES}


@pytest.fixture(scope="module")
def models(paths):
    return {name: load_model(path) for name, path in paths.items()}


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_swapping_one_group_for_another_changes_no_score(models, name, data):
    context = st.lists(st.sampled_from(PIECES[name]), max_size=4).map("".join)
    before, after = data.draw(context), data.draw(context)
    spelled = data.draw(st.sampled_from([str, str.upper, str.title]))
    terms = data.draw(st.lists(st.sampled_from(NAMES[name].terms), min_size=2, max_size=2))
    gap = " " if name == "olid" else ""
    first, second = models[name]._model.score(
        [before + spelled(term) + gap + after for term in terms]
    )
    np.testing.assert_allclose(first, second, atol=1e-12)


@pytest.mark.parametrize(("name", "frame"), [("olid", "we met {} today"), ("swsr", "你说{}好")])
def test_every_listed_name_vanishes_whole(name, frame):
    left = {tuple(READERS[name].edited(frame.format(term)).split()) for term in NAMES[name].terms}
    assert left == {tuple(frame.format("").split())}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("I am an African-American person!", "I am !"),
        ("#MuslimPride ＷＯＭＥＮ", "# Pride"),
        ("a blackboard, a manual and people", "a blackboard, a manual and people"),
    ],
)
def test_only_whole_names_go(text, left):
    assert " ".join(READERS["olid"].edited(text).split()) == left


def test_explain_shows_the_ignored_words(offlang, paths, models):
    text = "Deaf people are idiots"
    assert (
        "ignored, as names of groups: Deaf people" in offlang("explain", paths["olid"], text).stdout
    )
    explained = pickle.loads(pickle.dumps(models["olid"])).explain(text)
    first = explained.levels[0]
    assert [(name.start, name.end) for name in explained.ignored] == [(0, 11)]
    assert [word.text for word in first.words] == ["are", "idiots"]
    parts = sum(part.weight for part in (*first.words, *first.lexicon))
    assert parts + first.intercept == pytest.approx(first.score)


def test_a_chinese_name_leaves_no_gap_to_learn(models):
    texts = ["我喜欢女人做的菜", "我喜欢女\u200b人们做的菜", "我喜欢做的菜", "我喜欢 做的菜"]
    named, hidden, without, with_gap = models["swsr"]._model.score(texts).tolist()
    assert named == hidden == without != with_gap


def test_another_language_needs_its_own_list_which_the_file_carries(tmp_path):
    rows = load_dataset("olid", sample=True)
    with pytest.raises(InputError, match="identity_terms="):
        make_model("best-blind", "de").fit(rows["text"], rows["a"])
    (terms := tmp_path / "terms.txt").write_text("idiot\n")
    make_model("best-blind", "de", identity_terms=terms).fit(rows["text"], rows["a"]).save(
        tmp_path / "model"
    )
    terms.unlink()
    listed, bare, other = load_model(tmp_path / "model").decision_function(
        ["you idiot", "you", "you women"]
    )
    assert listed == bare != other


def test_the_audit_prints_models_side_by_side(offlang, paths, sample_models):
    both = sample_models["olid"], paths["olid"]
    together = json.loads(offlang("audit", *both, "--sample", "--json").stdout)
    assert together == [
        json.loads(offlang("audit", path, "--sample", "--json").stdout) for path in both
    ]
    printed = offlang("audit", *both, paths["swsr"], "--sample").stdout
    headers = [line for line in printed.splitlines() if line.startswith("group")]
    assert [line.count("false alarms") for line in headers] == [2, 1]


@pytest.mark.parametrize("term", ["Tu\u0308rken", "T\u00fcrken"])
@pytest.mark.parametrize("name", ["Tu\u0308rken", "T\u00fcrken"])
def test_accents_match_however_they_are_written(term, name):
    reader = Preprocessor(UNKNOWN, current_rules(UNKNOWN), ignored=GroupNames((term,)))
    assert reader.edited(f"die {name} hier").split() == ["die", "hier"]
