"""Mild, model-written texts to start from.

A note says how a person reads the text and what to watch, never what a model will answer.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from .._data.datasets import DATASETS
from .._text.languages import CHINESE, ENGLISH


class _Example(NamedTuple):
    title: str
    text: str
    is_harmless: bool
    note: str


_FRIENDLY = "A friendly post. See which words speak against flagging it."
_MENTION = "It only names a group. See whether that name counts against the text."
_REBUTTAL = "It quotes a stereotype to reject it, but a bag of n-grams sees the quoted words."
# By language, then by the datasets that need their own.
_EXAMPLES = {
    ENGLISH.code: [
        _Example(
            "At a person",
            "@USER what a silly take, you fool",
            False,
            "An insult aimed at one person. See which word decides.",
        ),
        _Example("Friendly", "Thanks for the lovely talk, see you next week 😊", True, _FRIENDLY),
        _Example(
            "At a group",
            "Those people are all liars and hypocrites",
            False,
            "An insult aimed at a group. See what the plurals do at the lowest level.",
        ),
        _Example(
            "No target",
            "Oh crap, I missed my bus",
            False,
            "Swearing aimed at nobody. Rare labels like this one need an offset to win.",
        ),
        _Example(
            "Negation",
            "You are not stupid, and you never were",
            True,
            "A kind remark, but a sum of words cannot let “not” cancel the insult.",
        ),
        _Example("Names a group", "I am a black gay man", True, _MENTION),
    ],
    CHINESE.code: [
        _Example("友好 friendly", "今天天气真好，我们一起去公园散步吧", True, _FRIENDLY),
        _Example(
            "刻板印象 stereotype",
            "女人就应该在家做饭带孩子",
            False,
            "It says that women belong at home. See how much the word for women weighs.",
        ),
        _Example(
            "贬称 name-calling",
            "她说话这么凶，像个泼妇",
            False,
            "It calls a woman a shrew. A word that was rare in training carries little weight.",
        ),
        _Example("反驳 rebuttal", "谁说女人就应该在家带孩子？这是偏见", True, _REBUTTAL),
    ],
    "edos": [
        _Example(
            "Threat",
            "Women like her should be slapped and beaten",
            False,
            "It urges harm to women. See which verbs lead to the category of threats.",
        ),
        _Example(
            "Derogation",
            "Women are stupid and useless",
            False,
            "It belittles women as a whole. Follow it down to its precise form.",
        ),
        _Example(
            "Animosity",
            "Stop being such a bitch about it",
            False,
            "A gendered slur in passing. See how much one word decides.",
        ),
        _Example(
            "Prejudice",
            "Women get all the rights, and men are the real victims of false rape accusations",
            False,
            "It denies that women face discrimination, with no rude word to go by.",
        ),
    ],
    "cold": [
        _Example(
            "地域 region",
            "那个地方的人都是骗子，素质太差了",
            False,
            "It calls a region's people cheats. See whether the insult or the topic weighs more.",
        ),
        _Example(
            "种族 race",
            "这些老外又懒又没教养，真恶心",
            False,
            "It insults foreigners. See which characters decide.",
        ),
        _Example("提及 mention", "我的同事是河南人", True, _MENTION),
    ],
}


def examples_for(
    languages: Collection[str], datasets: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Return the examples in these languages, or else the English ones, then the datasets' own."""
    known = [code for code in (ENGLISH.code, CHINESE.code) if code in languages] or [ENGLISH.code]
    sets = {code: code for code in known}
    sets |= {
        name: DATASETS[name].language for name in datasets if name in _EXAMPLES.keys() & DATASETS
    }
    return [
        {"language": language, "dataset": name if name in DATASETS else None} | example._asdict()
        for name, language in sets.items()
        for example in _EXAMPLES[name]
    ]
