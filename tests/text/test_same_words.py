"""The same words get the same label, whatever their script, their length or their contacts."""

import html
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import load_dataset, load_lexicon, load_model, make_model, run_benchmark
from baselines.features.corpus import Corpus
from baselines.text.contacts import with_placeholders
from baselines.text.languages import detect_language

CASES = Path(__file__).parents[1] / "cases/text"
pytestmark = pytest.mark.filterwarnings("ignore:the model has almost no features")


def lines(name):
    return (CASES / name).read_text(encoding="utf-8").splitlines()


def words(text, language="en"):
    return Corpus([text], language).words.sequence(0)


@pytest.fixture(scope="module")
def models(sample_models):
    return {name: load_model(path) for name, path in sample_models.items()}


@pytest.fixture(scope="module")
def real_olid(real_data):
    rows = load_dataset("olid", data=real_data)
    return make_model("word-lr", "en").fit(rows["text"], rows["a"])


@pytest.mark.parametrize("recipe", ["best", "best-blind", "word-lr-lex"])
def test_both_chinese_scripts_get_the_same_probabilities(tmp_path, recipe):
    simplified, traditional = (
        pd.read_csv(CASES / f"{name}.csv") for name in ("simplified", "traditional")
    )
    model = make_model(recipe, lexicon=["討厭"], identity_terms=["這個人"])
    model.fit(simplified["text"], simplified["label"]).save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (
        loaded.predict_proba(traditional["text"]) == model.predict_proba(simplified["text"])
    ).all()
    for text in ("他很讨厌", "他很討厭"):
        (hit,) = loaded.explain(text).levels[0].lexicon
        assert (hit.start, hit.end) == (2, 4)
        assert "".join(word.text for word in loaded.explain(text).levels[0].words) == text


def test_only_chinese_is_folded():
    assert words("東京", "zh") == ["东京"]
    assert words("東京", "ja") == ["東京"]


def test_a_long_text_counts_no_more_hits_than_the_longest_in_training(models):
    def from_lexicon(repeats):
        decision = models["olid"].explain("you idiot, what a day " * repeats).levels[0]
        return abs(sum(hit.weight for hit in decision.lexicon))

    assert from_lexicon(1) < from_lexicon(30) == pytest.approx(from_lexicon(300))


@pytest.mark.parametrize("n_chinese", [25, 100])
def test_two_languages_in_one_table_get_both_lexicons(n_chinese):
    english, chinese = (load_dataset(name, sample=True) for name in ("olid", "cold"))
    texts = [*english["text"][:100], *chinese["text"][:n_chinese]]
    assert detect_language(texts).code == detect_language(texts[::-1]).code == "en+zh"
    assert detect_language(texts[:105]).code == "en"
    both = [*load_lexicon("en", sample=True), "SexHateLex"]
    assert list(load_lexicon("en+zh", sample=True)) == both


@pytest.mark.parametrize(
    ("name", "code"), [("short-english", "en"), ("japanese-formal", "ja"), ("traditional", "zh")]
)
def test_the_language_of_a_table(name, code):
    assert detect_language(list(pd.read_csv(CASES / f"{name}.csv")["text"])).code == code


def test_a_model_warns_of_another_language_in_its_own_script(real_olid, real_data):
    with pytest.warns(UserWarning, match="another language"):
        real_olid.predict(lines("german.txt"))
    for name in ("olid", "edos"):
        texts = list(load_dataset(name, "test", data=real_data)["text"])
        assert real_olid._model.warning_for(texts) is None
        assert np.mean([bool(real_olid._model.warning_for([text])) for text in texts]) < 0.01


def test_the_path_of_a_link_flags_nothing(real_olid):
    assert real_olid.predict(lines("link.txt")).tolist() == ["NOT", "NOT"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("see https://example.org/a_b?c=d, ok", "see URL, ok"),
        ("(www.example.org) t.co/Ab1 HTTP://X.ORG/Ü", "(URL) URL URL"),
        ("看http://t.cn/Ab1好笑", "看URL好笑"),
        ("@ana.b: @José, u/some_one and @USER.", "@USER: @USER, @USER and @USER."),
        ("回复@小明:你好 @小红 再见", "回复@USER:你好 @USER 再见"),
        ("a.b+c@mail.example.org.", "@USER."),
        ("07700900123, +44 7700 900123 or (555) 010-0199", "@USER, @USER or @USER"),
        ("电话13800138000找我", "电话@USER找我"),
        ("f@ke and/or 24/7, 1,000,000 in 2016 @ home", None),
        ("x@ox.ac.uk, jo@web.de or mario@libero.it", "@USER, @USER or @USER"),
        ("555-0199, 138-0013-8000, 06.12.34.56.78", "@USER, @USER, @USER"),
        ("//@今天也要加油鸭:好 @小明", "//@USER:好 @USER"),
        ("https://a.org/map/@52.5,13.4?a=1&amp;b=2 https://a.org/x.html", "URL URL"),
        ("an @Ana_1, @ana.idiot, a@b.org.idiot", "an @USER, @USER.idiot, @USER.idiot"),
        ("idiothttps://a.org/x😡idiot", "idiot URL😡idiot"),
        ("b@stard.go h@te.it @SSHOLE an @bomination @小明你这个白痴 哈哈", None),
        ("01.02.2020 10:30, 1000000000, 3.14159265358, (2016) 2017 2018", None),
        ("1939-1945 on 2019-05-12", None),
    ],
)
def test_contacts_become_placeholders(typed, read):
    assert with_placeholders(typed) == (read or typed)
    assert words(typed) == words(read or typed)


def test_no_contact_reaches_a_model_file_or_the_report(offlang, tmp_path):
    offlang("train", CASES / "contacts.csv", "--recipe", "word-lr", "--out", tmp_path / "model")
    stored = zipfile.ZipFile(tmp_path / "model").read("model.json").decode()
    table = pd.read_csv(CASES / "contacts.csv")
    table[["label"]].to_csv(tmp_path / "perfect.csv", index=False)
    added = {"Ours": tmp_path / "perfect.csv"}
    run_benchmark(table, recipes="word-lr", add=added, jobs=1, out=tmp_path / "out")
    page = html.unescape((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    assert "@USER" in page
    private = table["text"].str.findall(r"\d{9,}|\w+(?=@)|(?<= @)\w+").explode().dropna()
    assert len(set(private)) >= 3
    assert not [part for part in set(private) if f'{part}"' in stored or f"{part}@" in page]
    assert "07700900123" not in page


def test_hashtags_and_marks_stay_whole():
    spanish, german, javanese = lines("marks.txt")
    assert words(spanish, "es") == ["#fueramaría", "fuera", "maría"]
    assert words(german, "de") == ["#ausländerraus", "ausländer", "raus"]
    assert words(javanese, "jv") == javanese.split()


PARTS = ["idiot", "women", " ", " ", "@ana", "https://a.org/women", "+44 7700 900123", "a@b.org"]
PARTS += ["#FueraMaría", "討厭", "女人", "\u200b", "ꦱꦸꦒꦼꦁ", "&amp;", "，", "long " * 50]


@pytest.fixture(scope="module", params=["olid", "swsr"])
def blind(request):
    rows = load_dataset(request.param, sample=True)[:100]
    return make_model("best-blind", lexicon=["idiot", "讨厌", "url"]).fit(
        rows["text"], rows.iloc[:, 2]
    )


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_an_explanation_sums_to_the_score_and_marks_what_was_typed(blind, text):
    (decision,) = blind.explain(text).levels
    weights = [part.weight for part in (*decision.words, *decision.lexicon)]
    assert sum(weights) + decision.intercept == pytest.approx(decision.score)
    assert all(text[word.start : word.end] == word.text for word in decision.words)
