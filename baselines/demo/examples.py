"""Mild, model-written texts to start from.

An example says how a person reads the text and what to watch, never what a model will answer:
any model may be on show, and its figures stand beside the tip.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from ..datasets.known import DATASETS
from ..text.languages import CHINESE, ENGLISH

_FRIENDLY = "A friendly post.", "See whether any word counts against the text."
_MENTION = "It only names a group.", "See whether that name counts against the text."
# The dataset whose levels each language's examples were written for.
_WRITTEN_FOR = {ENGLISH.code: "olid", CHINESE.code: "swsr"}


class _Example(NamedTuple):
    """An example text for the page.

    - `reading` says how a person would understand the text.
    - `tip` says what to look for in the model's evidence.
    - `level` is the level whose evidence the tip is about.
    """

    title: str
    text: str
    reading: str
    tip: str
    is_harmless: bool
    level: int = 0


_BY_LANGUAGE = {
    ENGLISH.code: [
        _Example(
            "At a person",
            "@USER what a silly take, you fool",
            "An insult aimed at one person.",
            "See which word weighs most.",
            is_harmless=False,
        ),
        _Example(
            "Friendly",
            "Thanks for the lovely talk, see you next week 😊",
            *_FRIENDLY,
            is_harmless=True,
        ),
        _Example(
            "At a group",
            "Those people are all liars and hypocrites",
            "An insult aimed at a group.",
            "See what the plurals say about the target.",
            is_harmless=False,
            level=2,
        ),
        _Example(
            "No target",
            "Oh crap, I missed my bus",
            "Swearing aimed at nobody.",
            "See which words decide whether it has a target.",
            is_harmless=False,
            level=1,
        ),
        _Example(
            "Negation",
            "You are not stupid, and you never were",
            "A kind remark.",
            "See whether “not” can cancel the insult.",
            is_harmless=True,
        ),
        _Example("Names a group", "I am a black gay man", *_MENTION, is_harmless=True),
    ],
    CHINESE.code: [
        _Example(
            "友好 friendly", "今天天气真好，我们一起去公园散步吧", *_FRIENDLY, is_harmless=True
        ),
        _Example(
            "刻板印象 stereotype",
            "女人就应该在家做饭带孩子",
            "It says that women belong at home.",
            "See how much the word for women weighs.",
            is_harmless=False,
        ),
        _Example(
            "贬称 name-calling",
            "她说话这么凶，像个泼妇",
            "It calls a woman a shrew.",
            "See how much the word for a shrew, 泼妇, weighs.",
            is_harmless=False,
        ),
        _Example(
            "反驳 rebuttal",
            "谁说女人就应该在家带孩子？这是偏见",
            "It quotes a stereotype to reject it.",
            "See whether the quoted words count against the text.",
            is_harmless=True,
        ),
    ],
}
# These datasets have labels that the examples above would not show.
_BY_DATASET = {
    "edos": [
        _Example(
            "Threat",
            "Women like her should be slapped and beaten",
            "It urges harm to women.",
            "See which words decide its category.",
            is_harmless=False,
            level=1,
        ),
        _Example(
            "Derogation",
            "Women are stupid and useless",
            "It belittles women as a whole.",
            "See which words decide its precise form.",
            is_harmless=False,
            level=2,
        ),
        _Example(
            "Animosity",
            "Stop being such a bitch about it",
            "A gendered slur in passing.",
            "See how much the slur weighs.",
            is_harmless=False,
        ),
        _Example(
            "Prejudice",
            "Women get all the rights, and men are the real victims of false rape accusations",
            "It denies that women face discrimination.",
            "See what a model goes by when nobody is called names.",
            is_harmless=False,
        ),
    ],
    "cold": [
        _Example(
            "地域 region",
            "那个地方的人都是骗子，素质太差了",
            "It calls a region's people cheats.",
            "See whether the insult or the topic weighs more.",
            is_harmless=False,
        ),
        _Example(
            "种族 race",
            "这些老外又懒又没教养，真恶心",
            "It insults foreigners.",
            "See which characters decide.",
            is_harmless=False,
        ),
        _Example("提及 mention", "我的同事是河南人", *_MENTION, is_harmless=True),
    ],
}


def examples_for(languages: Collection[str], datasets: Collection[str]) -> list[dict[str, Any]]:
    """Return the examples in these languages, or else the English ones, then the datasets' own."""
    offered_languages = [code for code in _BY_LANGUAGE if code in languages] or [ENGLISH.code]
    groups = [(_BY_LANGUAGE[code], code, _WRITTEN_FOR[code]) for code in offered_languages]
    # Two models may come from one dataset, whose examples are still offered once.
    for name in dict.fromkeys(datasets):
        if name in _BY_DATASET:
            groups.append((_BY_DATASET[name], DATASETS[name].language, name))
    return [
        {**example._asdict(), "language": language, "written_for": dataset}
        for examples, language, dataset in groups
        for example in examples
    ]
