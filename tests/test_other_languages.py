"""`best` in languages other than English and Chinese. The texts are model-written."""

import json
import pickle
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import Classifier, InputError, load_model
from baselines.features.corpus import Corpus
from baselines.features.ngrams import BareCharacters, Ngrams
from baselines.features.weighting import BlockPlan
from baselines.labels.cells import learn_labels
from baselines.recipes import STACK, get_recipe
from baselines.text.languages import get_language
from baselines.training import CountedCorpus, FoldTrainer, TrainingSet

# For each language: how posts begin, and the insults and praises that end them.
PHRASES = {
    "German": (
        ["@anna_k du bist ", "der Typ ist ", "ihr Chef war ", "heute ist er ", "so was von "],
        ["ein Blödmann", "völlig dämlich", "ein Trottel", "zu blöd"],
        ["ein Schatz", "völlig großartig", "ein Könner", "zu gütig"],
    ),
    "Japanese": (
        ["あなたは", "あの人は本当に", "今日の彼は", "君の上司って", "やっぱりこの選手は"],
        ["馬鹿だね", "最低のクズだ", "うざいよ", "気持ち悪いな"],
        ["親切だね", "最高の友達だ", "やさしいよ", "素晴らしいな"],
    ),
    "Korean": (
        ["너는 ", "그 사람은 정말 ", "오늘 그는 ", "우리 팀장은 ", "역시 이 선수는 "],
        ["바보야", "멍청하다", "쓰레기네", "한심하다"],
        ["천사야", "친절하다", "최고네", "훌륭하다"],
    ),
}


def posts(language):
    openings, insults, praises = PHRASES[language]
    rows = [(opening + insult, "OFF") for opening, insult in product(openings, insults)]
    rows += [(opening + praise, "NOT") for opening, praise in product(openings, praises)]
    return pd.DataFrame(rows, columns=["text", "label"])


def fitted(written_in, **settings):
    table = posts(written_in)
    return Classifier(**settings).fit(table.text, table.label)


def ngram_counts(counted, text):
    counts = counted.count(Corpus([text, text], "und"), {})
    return dict(zip(counts.vocabulary.names(), counts.matrix.toarray()[0].tolist(), strict=True))


def model_document(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("model.json"))


@pytest.fixture(scope="module")
def german():
    return fitted("German")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("não é", "nao e"),
        ("ηλίθιος", "ηλιθιος"),
        ("aşağılık", "asagilik"),
        ("głupiec", "glupiec"),
        ("أحمق", "احمق"),
        ("(@anna_k)", "(@bob)"),
    ],
)
def test_bare_characters_lack_accents_and_user_names(typed, plain):
    assert ngram_counts(BareCharacters(5), typed) == ngram_counts(BareCharacters(5), plain)


@pytest.mark.parametrize("text", ["tod@s", "ばかがっぱ", "मूर्ख", "โง่มาก", "hại", "дурной"])
def test_other_marks_and_at_signs_stay(text):
    assert ngram_counts(BareCharacters(5), text) == ngram_counts(Ngrams("char", 1, 5), text)


def test_text_that_follows_a_user_name_without_a_space_is_read():
    assert "ばかだ " in ngram_counts(BareCharacters(5), "@anna_kばかだ")


@pytest.mark.parametrize("word", ["멍청이", "大馬鹿"])
def test_a_sign_for_a_syllable_counts_as_two_letters(word):
    first, second, third = word
    pairs = {f" {first}", first + second, second + third, f"{third} "}
    padded_pairs = {f" {first}{second}", f"{second}{third} "}
    assert set(ngram_counts(BareCharacters(5), word)) == {" ", *word, *pairs, *padded_pairs}


def test_pivoting_leaves_a_longer_text_longer():
    short, long = "a", " ".join("bcdefghijklmnopq")
    words = Ngrams("word", 1, 1)
    counts = words.count(Corpus([short, short, long, long], "und"), {})
    block, _ = BlockPlan(words, scale=2, length_power=0.5).fit(counts, np.arange(4))
    lengths = np.linalg.norm(block.weigh(counts.matrix).toarray(), axis=1)
    # Every word has the same IDF, so the lengths were 1 and 4, whose mean square is 8.5.
    assert lengths == pytest.approx(2 * np.sqrt(np.array([1, 1, 4, 4]) / 8.5**0.5))


@pytest.mark.parametrize("language", ["en", "English", "en-GB", "zh", "zh-TW"])
def test_english_and_chinese_keep_their_settings(language):
    best = get_recipe("best", language)
    assert best.learner == STACK
    assert {block.length_power for block in best.blocks} == {1}
    assert not any(isinstance(block.counted, BareCharacters) for block in best.blocks)


@pytest.mark.parametrize("language", ["de", "ja", "tr", "Korean"])
def test_all_other_languages_share_one_best_and_keep_the_plain_recipes(language):
    assert get_recipe("best", language) == get_recipe("best", "und") != get_recipe("best", "en")
    assert get_recipe("wordchar-svm", language) == get_recipe("wordchar-svm", "en")


@pytest.mark.parametrize("language", PHRASES)
def test_the_command_python_and_a_saved_model_agree(language, offlang, tmp_path):
    table, model = posts(language), fitted(language)
    assert model.predict(table.text).tolist() == table.label.tolist()
    table.to_csv(tmp_path / "posts.csv", index=False)
    offlang("train", tmp_path / "posts.csv", "--out", tmp_path / "trained")
    model.save(tmp_path / "saved")
    copies = [load_model(tmp_path / name) for name in ("trained", "saved")]
    for copy in [*copies, pickle.loads(pickle.dumps(model))]:
        assert (copy.predict_proba(table.text) == model.predict_proba(table.text)).all()
    document = model_document(tmp_path / "trained")
    characters = document["blocks"][1]
    assert (document["version"], document["language"]) == (5, get_language(language).code)
    assert (characters["length_power"], characters["is_bare"]) == (0.6, True)


def test_python_notes_its_guess_at_the_language(caplog):
    with caplog.at_level("INFO", "baselines"):
        assert fitted("German", language="de").language_ == "de"
        assert "seem to be" not in caplog.text
        assert fitted("German").language_ == "de"
    assert "seem to be German; language= overrides that" in caplog.text


def test_the_methods_and_the_signature_follow_the_language(offlang, tmp_path):
    posts("German").to_csv(tmp_path / "posts.csv", index=False)
    run = ["run", tmp_path / "posts.csv", "--recipes", "best", "--jobs", 1, "--out"]
    printed = offlang(*run, tmp_path / "detected").stderr
    assert "the texts seem to be German; --language overrides that" in printed
    printed = offlang(*run, tmp_path / "named", "--language", "en").stderr
    assert "seem to be" not in printed
    detected, named = (
        (tmp_path / folder / "methods.md").read_text(encoding="utf-8")
        for folder in ("detected", "named")
    )
    for setting in (
        "character 1–5-grams",
        "without accents and user names",
        "× 1.6",
        "pivoted with power 0.6",
        "C = 0.07 on features scaled by bi-normal separation, weighted 0.4 for the label and 1",
    ):
        assert setting in detected
        assert setting not in named
    assert "naive Bayes" in named
    assert "naive Bayes" not in detected
    assert detected.partition("Signature")[2] != named.partition("Signature")[2]


@pytest.mark.parametrize(
    "setting", [{"length_power": -1}, {"length_power": "0.6"}, {"is_bare": "no"}]
)
def test_an_unusable_setting_in_a_model_file_is_refused(german, setting, tmp_path):
    german.save(tmp_path / "sound")
    document = model_document(tmp_path / "sound")
    document["blocks"][1] |= setting
    with zipfile.ZipFile(tmp_path / "sound") as sound:
        members = {name: sound.read(name) for name in sound.namelist()}
    with zipfile.ZipFile(tmp_path / "damaged", "w") as damaged:
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            damaged.writestr(name, content)
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "damaged")


def test_an_insult_is_found_without_its_accents(german):
    assert german.predict(["vollig damlich", "vollig gutig"]).tolist() == ["OFF", "NOT"]


@pytest.mark.parametrize(
    ("language", "text", "insult"),
    [
        ("German", "@trottel_99 heute ist er  dämlich", "dämlich"),
        ("Korean", "@bob 오늘 그는 쓰레기네", "쓰레기네"),
    ],
)
def test_the_explanation_marks_the_insult(language, text, insult):
    (decision,) = fitted(language).explain(text).levels
    heaviest = max(decision.words, key=lambda word: word.weight)
    assert (decision.label, text[heaviest.start : heaviest.end]) == ("OFF", insult)


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@given(st.lists(st.sampled_from([*"@ä_ ıİ\t바馬#", "blöd", "@anna", "&nbsp;", "#ZuBlöd"])))
def test_the_explanation_sums_to_the_score(german, parts):
    (decision,) = german.explain("".join(parts)).levels
    explained = decision.intercept + sum(word.weight for word in decision.words)
    assert explained == pytest.approx(decision.score, abs=1e-9)


def test_held_out_rows_teach_nothing():
    table = posts("German")
    hierarchy, codes = learn_labels({"label": table.label.tolist()})
    best = get_recipe("best", "und")
    problem = CountedCorpus.count(TrainingSet(table.text.tolist(), codes, hierarchy, "und"), [best])
    held_out = np.arange(0, len(table), 3)
    train = np.setdiff1d(table.index, held_out)
    scores = FoldTrainer(problem, train, held_out).fit(best, seed=0).held_out
    alone = Classifier().fit(table.text[train], table.label[train])
    assert alone._model.score(table.text[held_out].tolist()) == pytest.approx(scores)


@pytest.mark.filterwarnings("ignore:the model has almost no features")
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["ja", "nö"], ["NOT", "OFF"]),
        (["", "", ""], ["NOT", "OFF", "OFF"]),
        (["gleich", "gleich"], ["NOT", "OFF"]),
        (["gut", "gut so", "mies", "mies so", "hm"], ["NOT", "NOT", "OFF", "OFF", "HATE"]),
    ],
)
def test_a_tiny_table_gives_probabilities(texts, labels):
    probabilities = Classifier(language="de").fit(texts, labels).predict_proba(texts)
    assert probabilities.sum(axis=1) == pytest.approx(1)
