"""`explain` sums to the score and marks the right characters, whatever is typed."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baselines import load_dataset, load_model, make_model

pytestmark = pytest.mark.filterwarnings("ignore:the model has almost no features")

STORED = Path(__file__).parents[1] / "stored"
TERMS = ["idiot", "バカ", "โง่", "笨蛋", "바보"]
# Ways of typing each term.
TYPED_TERMS = [
    *("idiot", "IDIOT", "id\u200bio\u00adt", "ｉｄｉｏｔ", "id&#105;ot", "id&shy;iot", "𝐢diot"),
    *("バカ", "ﾊﾞｶ", "ハ\u3099カ", "バ\u200bカ", "โง่", "โ\u00adง่", "笨蛋", "笨\u200e蛋"),
    *("바보", "\u1107\u1161\u1107\u1169"),
]
# What changes length when it is normalised, and so would shift all that follows it.
NOISE = [
    *(
        "…",
        "&amp;",
        "&#39;",
        "&nbsp;",
        "sooooo",
        "ｎｏｏｏ",
        "#GoHome",
        "＃GoHome",
        "ﬁ",
        "İ",
        "ΟΣ",
        "ß",
    ),
    *(
        "e\u0301",
        "ทำ",
        "ทำ\u200bไม",
        "㈱",
        "ﾃﾞ",
        "ㅋㅏ",
        "👨\u200d👩",
        "❤\ufe0f",
        "1\ufe0f\u20e3",
        "\u200b",
    ),
    *(
        "\u200c",
        "\u2066",
        "ශ්\u200dරී",
        "女人",
        "女\u200b人",
        "women",
        "wo\u00admen",
        "@you",
        "´",
        " ",
        "\n",
    ),
]
NAMES = ["en", "zh", "tr", "und", "en blind", "zh blind"]
RELEASED = ["en-best-blind", "zh-best-blind", "zh-word-lr-lex", "und-best"]


@pytest.fixture(scope="module")
def models():
    rows = {"zh": load_dataset("swsr", sample=True), "en": load_dataset("olid", sample=True)}
    made = {name: load_model(STORED / f"0.2.0-{name}.offlang") for name in RELEASED}
    for name in NAMES:
        language, _, blind = name.partition(" ")
        table = rows.get(language, rows["en"])[::4]
        texts = [f"{text} {NOISE[row % len(NOISE)]}" for row, text in enumerate(table["text"])]
        model = make_model("best-blind" if blind else "best", language, lexicon=TERMS)
        made[name] = model.fit(texts, table.iloc[:, 2])
    return made


@pytest.mark.parametrize("name", NAMES + RELEASED)
@settings(max_examples=40)
@given(text=st.lists(st.sampled_from(NOISE + TYPED_TERMS), max_size=8).map("".join))
def test_the_parts_sum_to_the_score_and_no_two_overlap(models, name, text):
    explained = models[name].explain(text)
    first = explained.levels[0]
    parts = sum(part.weight for part in (*first.words, *first.lexicon))
    assert parts + first.intercept == pytest.approx(first.score, abs=1e-9)
    done = 0
    for part in sorted((*first.words, *explained.ignored), key=lambda part: part.start):
        assert done <= part.start < part.end
        assert text[part.start : part.end] == part.text
        done = part.end


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=40)
@given(
    before=st.lists(st.sampled_from(NOISE), max_size=4).map("".join),
    term=st.sampled_from(TYPED_TERMS),
    after=st.lists(st.sampled_from(NOISE), max_size=4).map("".join),
)
def test_a_term_is_marked_exactly_where_it_was_typed(models, name, before, term, after):
    if name == "tr":
        term = term.replace("I", "İ")
    found = models[name].explain(f"{before}({term}){after}").levels[0].lexicon
    start = len(before) + 1
    assert [(hit.start, hit.end) for hit in found] == [(start, start + len(term))]


def test_a_term_in_or_after_a_hashtag_is_marked_alone(models):
    (after,) = models["en"].explain("#GoHomeﬁ(idiot)").levels[0].lexicon
    assert (after.start, after.end) == (9, 14)
    found = models["en"].explain("so…#WhatAnIdiotYouAre!").levels[0].lexicon
    assert [(hit.text, hit.start, hit.end) for hit in found] == [("idiot", 10, 15)]


def test_a_name_hides_no_more_than_itself(models):
    explained = models["zh blind"].explain("我\u200b喜欢女\u200b人做菜")
    assert [name.text for name in explained.ignored] == ["女\u200b人"]
    assert [word.text for word in explained.levels[0].words] == ["我", "喜欢", "做菜"]
