"""Tokens, and telling languages apart."""

import os
import subprocess
import sys

import pytest

from baselines import InputError, make_model
from baselines.features.corpus import Corpus
from baselines.text.languages import detect_language
from baselines.text.unspaced import segment_chinese


def words(text, language):
    tokens = Corpus([text], language).words
    return [tokens.types[i] for i in tokens.ids]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("@USER f**k s*** I’m", "en", ["@user", "f**k", "s***", "i'm"]),
        (
            "#StopTheNoise 👍🏽🇬🇧!",
            "en",
            ["#stopthenoise", "stop", "the", "noise", "👍🏽", "🇬🇧", "!"],
        ),
        ("Sooooo &amp;amp; ｗｉｄｅ cafe\u0301", "en", ["soo", "&", "wide", "café"]),
        ("नमस्ते दुनिया", "hi", ["नमस्ते", "दुनिया"]),
        ("我喜欢北京的天气", "zh", ["我", "喜欢", "北京", "的", "天气"]),
    ],
)
def test_tokens(text, language, expected):
    assert words(text, language) == expected


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["you and the rest of them"], "en"),
        (["@user 你们今天都在做什么 http://t.cn/a"], "zh"),
        (["das ist doch wirklich nicht wahr"], "de"),
        (["今日はとてもいい天気ですね"], "ja"),
        (["y\u200bou an\u00add t\u200bhe rest"], "en"),
        (["sen bir salaksın", "bugün hava güzel"], "tr"),
        (["SEN BİR SALAKSIN, BUGÜN HAVA ÇOK GÜZEL"], "tr"),
        (["sən çox yaxşı adamsan"], "az"),
        (["you and the rest of them in Diyarbakır"], "en"),
        (["das ist doch wirklich nicht wahr"] * 9 + ["Yılmaz"], "de"),
        ([""], "und"),
    ],
)
def test_language_detection(texts, language):
    assert detect_language(texts).code == language


def test_jieba_is_silent_and_leaves_no_cache(tmp_path):
    program = "from baselines.text.unspaced import segment_chinese; assert segment_chinese('今天')"
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (b"", b"", [])


def test_jieba_gets_a_long_run_in_bounded_pieces():
    run = "".join(chr(0x9F00 + i % 50) for i in range(1000)) + "x" * 1000
    tokens = segment_chinese(run)
    assert "".join(tokens) == run
    assert max(map(len, tokens)) <= 200


@pytest.mark.parametrize("typed", ["en.", "ｅｎ", "englsh", "Chineese", "中文", "en+zh."])
def test_a_misspelt_language_is_refused(offlang, cases, typed):
    refusal = offlang("check", "hate-is-commonest.csv", "--language", typed, status=2).stderr
    assert "there is no language" in refusal
    with pytest.raises(InputError, match="there is no language"):
        make_model("majority", typed).fit(["a", "b"], ["x", "y"])


@pytest.mark.parametrize(
    ("typed", "code"), [("English", "en"), ("zh-Hant", "zh"), ("sw", "sw"), ("Swahili", "swahili")]
)
def test_any_other_language_is_taken_as_it_is(typed, code):
    assert make_model("majority", typed).fit(["a", "b"], ["x", "y"]).language_ == code
