"""Invisible characters, joiners, emoji, the Turkish i, and word lists in scripts without spaces."""

import re
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines import load_model, make_model
from baselines.basics.spelling import normal_form
from baselines.features.corpus import Corpus
from baselines.migrations import STEPS_OF_REVISION
from baselines.text.rules import Step, TextRules
from baselines.text.scripts import has_invisible, visible, visible_places
from baselines.text.unspaced import comparable_pieces

pytestmark = pytest.mark.filterwarnings("ignore:the model has almost no features")

ZWSP, ZWNJ, ZWJ = "\u200b", "\u200c", "\u200d"
# The first and the last of each range of Unicode's default-ignorable code points, and some more.
INVISIBLE = (
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b\u180f\u200b\u200c\u200d\u200e\u200f\u202a"
    "\u202e\u2060\u2066\u206f\u3164\ufe00\ufe0f\ufeff\uffa0\ufff0\ufff8\U0001bca0\U0001bca3"
    "\U0001d173\U0001d17a\U000e0000\U000e0061\U000e0100\U000e0fff"
)
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
EMOJI = [f"👨{ZWJ}👩{ZWJ}👧", f"🤦🏽{ZWJ}♀\ufe0f", f"🏳\ufe0f{ZWJ}🌈", "❤\ufe0f", "☺\ufe0e", "🇹🇷"]
EMOJI += [SCOTLAND, "1\ufe0f\u20e3", "#\ufe0f\u20e3", "*\ufe0f\u20e3"]
TURKISH = ["sen bir salaksın", "ne kadar rezilsin", "sen bir harikasın", "çok naziksin"]
GERMAN = ["so ein Unsinn", "was für ein Quatsch", "schönes Wetter", "guten Morgen"]


def words(text, language="und"):
    return Corpus([text], language).words.sequence(0)


def fitted(texts, language=None, recipe="wordchar-lr-lex", **settings):
    """A model for which the first half of the texts is rude."""
    labels = ["rude"] * (len(texts) // 2) + ["ok"] * (len(texts) - len(texts) // 2)
    return make_model(recipe, language, **settings).fit(texts * 3, labels * 3)


def hits(model, text):
    return [text[hit.start : hit.end] for hit in model.explain(text).levels[0].lexicon]


@pytest.fixture(scope="module")
def models(sample_models):
    return {name: load_model(path) for name, path in sample_models.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [("olid", "@USER you're a f**king idiot &amp; #SoDumb"), ("swsr", "你们女人都是笨蛋")],
)
def test_an_invisible_character_inside_a_word_changes_no_score(models, name, text):
    hidden = [re.sub(r"(?<=[\w*'])(?=[\w*'])", char, text) for char in (*INVISIBLE, INVISIBLE)]
    plain, *others = models[name]._model.score([text, *hidden])
    np.testing.assert_allclose(others, np.tile(plain, (len(hidden), 1)), atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "\u200eidiot\u200f",
        "\ufeffidiot",
        "id&shy;iot",
        "id&#8203;iot",
        "id&amp;zwnj;iot",
        f"id{ZWJ}{ZWSP}iot",
    ],
)
def test_invisible_characters_beside_a_word_or_as_entities_go_too(text):
    assert words(text, "en") == ["idiot"]


def test_every_format_character_that_draws_nothing_is_known():
    formats = [
        chr(code) for code in range(sys.maxunicode) if unicodedata.category(chr(code)) == "Cf"
    ]
    left = {unicodedata.name(char).split()[0] for char in formats if not has_invisible(char)}
    # These draw a sign, or arrange the signs around them.
    assert left == {"ARABIC", "SYRIAC", "KAITHI", "EGYPTIAN", "INTERLINEAR"}


def test_explain_marks_a_word_with_what_is_hidden_in_it(models):
    text = f"\u200eyou id{ZWSP}i\u00adot!"
    first = models["olid"].explain(text).levels[0]
    assert [word.text for word in first.words] == ["you", f"id{ZWSP}i\u00adot!"]
    assert {(hit.text, hit.start, hit.end) for hit in first.lexicon} == {("idiot", 5, 12)}


@given(st.text(st.sampled_from(f"a1 .*❤\u094d\u0645\u0e01\u20e3{ZWSP}{ZWNJ}{ZWJ}\ufe0f\u00ad")))
def test_what_is_visible_can_be_traced_and_stays_visible(text):
    assert "".join(text[place] for place in visible_places(text)) == visible(text)
    assert visible(visible(text)) == visible(text)


@pytest.mark.parametrize(
    "word",
    [f"ශ්{ZWJ}රී", f"करणार्{ZWJ}या", f"می{ZWNJ}خواهم", f"র{ZWJ}্যাব", f"അവന്{ZWJ}", f"ఫోన్{ZWNJ}లో"],
)
def test_a_joiner_that_belongs_to_a_word_keeps_it_whole(word):
    assert words(f"({word}) {word}") == ["(", word, ")", word]
    assert words(f"{word[:1]}\u00ad{word[1:]}") == [word]


def test_a_joiner_that_changes_no_shape_is_dropped():
    assert words(f"लो{ZWJ}क می{ZWNJ}{ZWNJ}رود") == ["लोक", f"می{ZWNJ}رود"]


def test_a_listed_term_is_found_with_or_without_its_joiner():
    joined, plain = f"بی{ZWNJ}شعور", "بیشعور"
    for term in (joined, plain):
        model = fitted(GERMAN, lexicon=[term])
        assert hits(model, f"{joined} و {plain} و شعور") == [joined, plain]


@pytest.mark.parametrize(("first", "second"), [("คุณ", "โง่"), ("អ្នក", "ល្ងង់"), ("ເຈົ້າ", "ໂງ່")])
def test_in_thai_and_khmer_a_zero_width_space_parts_words_and_nothing_else(first, second):
    parted, whole = first + ZWSP + second, first + second
    assert words(parted) == [first, second]
    model = fitted([whole, first, "ดี", "ดีมาก"], recipe="char-lr-lex", lexicon=[whole])
    assert hits(model, parted) == [parted]
    with_space, without = model.decision_function([parted, whole])
    assert with_space == without


@pytest.mark.parametrize("emoji", EMOJI)
def test_an_emoji_sequence_stays_whole(models, emoji):
    for language in ("en", "und"):
        assert words(f"so {emoji}{emoji} good", language) == ["so", emoji, emoji, "good"]
    shown = models["swsr"].explain(f"好{emoji}好").levels[0].words
    assert [word.text for word in shown] == ["好", emoji, "好"]


@given(st.text(st.sampled_from("ab1_#@'*.!-\x00")))
def test_ascii_text_has_the_tokens_that_it_always_had(text):
    first, current = (
        Corpus([], "en", rules=rules).preprocessor
        for rules in (TextRules(tuple(map(Step, STEPS_OF_REVISION[1]))), None)
    )
    assert current.tokenise(text) == first.tokenise(text)


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (TURKISH, "tr"),
        (TURKISH, "Turkish"),
        (TURKISH, "az"),
        (TURKISH, None),
        (GERMAN, None),
        (GERMAN, "en"),
    ],
)
@pytest.mark.parametrize("listed", [["salaksın", "rezilsin"], ["SALAKSIN", "REZİLSİN"]])
def test_turkish_capitals_find_their_lower_case_words(texts, language, listed):
    model = fitted(texts, language, lexicon=listed)
    spellings = ["salaksın rezilsin", "SALAKSIN REZİLSİN", "SALAKSIN REZI\u0307LSI\u0307N"]
    assert [hits(model, text) for text in spellings] == [text.split() for text in spellings]
    assert len(set(model.decision_function(spellings))) == 1


def test_turkish_keeps_its_two_letters_apart_and_english_keeps_its_capital_i():
    assert words("SIK sık SİK sik", "tr") == ["sık", "sık", "sik", "sik"]
    detected = fitted(TURKISH, lexicon=["sik"])
    assert hits(detected, "sık SIK sik SİK") == ["sik", "SİK"]
    assert words("IDIOT İDİOT", "en") == ["idiot", "idiot"]


@given(st.lists(st.text(st.sampled_from(f"ab バカ่ก!م{ZWNJ}")), max_size=5))
def test_a_batch_has_the_pieces_of_its_words(texts):
    corpus = Corpus(texts, "und")
    for row in range(len(texts)):
        pieces = [piece for word in corpus.words.sequence(row) for piece in comparable_pieces(word)]
        assert corpus.pieces.sequence(row) == pieces


@pytest.mark.parametrize("recipe", ["best", "word-lr-lex"])
@pytest.mark.parametrize("language", [None, "ja", "en"])
def test_a_word_list_finds_its_terms_in_scripts_without_spaces(recipe, language, tmp_path):
    terms = ["バカ", "馬鹿", "โง่", "กู", "ល្ងង់", "ໂງ່", "အရူး", "ass", "Gカス"]
    fitted(GERMAN, language, recipe, lexicon=terms).save(tmp_path / "model")
    model = load_model(tmp_path / "model")
    expected = {
        "君は本当にバカだね": ["バカ"],
        "えっ…ﾊﾞｶな馬鹿": ["ﾊﾞｶ", "馬鹿"],
        "ทำไมคุณโง่มาก": ["โง่"],
        "អ្នកល្ងង់ណាស់ ເຈົ້າໂງ່ຫຼາຍ မင်းအရူးပဲ": ["ល្ងង់", "ໂງ່", "အရူး"],
        "君はassだ、このGカスが": ["ass", "Gカス"],
        # A word inside another word, a term cut by a sign, and a letter with another tone.
        "このclassはバ、カ เงินกู้": [],
    }
    assert {text: hits(model, text) for text in expected} == expected
    named = [hit.text for hit in model.explain("ﾊﾞｶなGカス").levels[0].lexicon]
    assert named == ["バカ", "gカス"]


@pytest.mark.parametrize(
    ("text", "name", "left"),
    [
        ("あのトルコ人が好き", "トルコ人", "あのが好き"),
        ("ฉันชอบผู้หญิงมาก", "ผู้หญิง", "ฉันชอบมาก"),
        (f"die Fr{ZWSP}auen hier", "Frauen", "die hier"),
        ("bu İNGİLİZ iyi", "İngiliz", "bu iyi"),
    ],
)
def test_a_users_list_of_names_follows_the_same_rules(text, name, left):
    model = fitted([left, text, *GERMAN], recipe="best-blind", identity_terms=[name], lexicon=[])
    assert model.explain(text).tokens == model.explain(left).tokens
    with_name, without = model.decision_function([text, left])
    assert with_name == pytest.approx(without, abs=1e-12)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73", "\u0301\uff9e!", "\u0344\u0323"])
def test_sorting_a_long_run_of_marks_first_changes_nothing(marks):
    text = "é a" + marks * 2000
    assert normal_form(text) == unicodedata.normalize("NFKC", text)
