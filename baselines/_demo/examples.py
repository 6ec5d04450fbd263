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
    note: str
    is_harmless: bool


_FRIENDLY = "A friendly post. See which words speak against flagging it."
_MENTION = "It only names a group. See whether that name counts against the text."
_REBUTTAL = "It quotes a stereotype to reject it, but a bag of n-grams sees the quoted words."
_BY_LANGUAGE = {
    ENGLISH.code: [
        _Example(
            "At a person",
            "@USER what a silly take, you fool",
            "An insult aimed at one person. See which word decides.",
            is_harmless=False,
        ),
        _Example(
            "Friendly",
            "Thanks for the lovely talk, see you next week 😊",
            _FRIENDLY,
            is_harmless=True,
        ),
        _Example(
            "At a group",
            "Those people are all liars and hypocrites",
            "An insult aimed at a group. See what the plurals do at the lowest level.",
            is_harmless=False,
        ),
        _Example(
            "No target",
            "Oh crap, I missed my bus",
            "Swearing aimed at nobody. Rare labels like this one need an offset to win.",
            is_harmless=False,
        ),
        _Example(
            "Negation",
            "You are not stupid, and you never were",
            "A kind remark, but a sum of words cannot let “not” cancel the insult.",
            is_harmless=True,
        ),
        _Example("Names a group", "I am a black gay man", _MENTION, is_harmless=True),
    ],
    CHINESE.code: [
        _Example(
            "友好 friendly", "今天天气真好，我们一起去公园散步吧", _FRIENDLY, is_harmless=True
        ),
        _Example(
            "刻板印象 stereotype",
            "女人就应该在家做饭带孩子",
            "It says that women belong at home. See how much the word for women weighs.",
            is_harmless=False,
        ),
        _Example(
            "贬称 name-calling",
            "她说话这么凶，像个泼妇",
            "It calls a woman a shrew. A word that was rare in training carries little weight.",
            is_harmless=False,
        ),
        _Example(
            "反驳 rebuttal", "谁说女人就应该在家带孩子？这是偏见", _REBUTTAL, is_harmless=True
        ),
    ],
}
# These datasets have labels that the examples above would not show.
_BY_DATASET = {
    "edos": [
        _Example(
            "Threat",
            "Women like her should be slapped and beaten",
            "It urges harm to women. See which verbs lead to the category of threats.",
            is_harmless=False,
        ),
        _Example(
            "Derogation",
            "Women are stupid and useless",
            "It belittles women as a whole. Follow it down to its precise form.",
            is_harmless=False,
        ),
        _Example(
            "Animosity",
            "Stop being such a bitch about it",
            "A gendered slur in passing. See how much one word decides.",
            is_harmless=False,
        ),
        _Example(
            "Prejudice",
            "Women get all the rights, and men are the real victims of false rape accusations",
            "It denies that women face discrimination, with no rude word to go by.",
            is_harmless=False,
        ),
    ],
    "cold": [
        _Example(
            "地域 region",
            "那个地方的人都是骗子，素质太差了",
            "It calls a region's people cheats. See whether the insult or the topic weighs more.",
            is_harmless=False,
        ),
        _Example(
            "种族 race",
            "这些老外又懒又没教养，真恶心",
            "It insults foreigners. See which characters decide.",
            is_harmless=False,
        ),
        _Example("提及 mention", "我的同事是河南人", _MENTION, is_harmless=True),
    ],
}


def examples_for(
    languages: Collection[str], datasets: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Return the examples in these languages, or else the English ones, then the datasets' own."""
    offered_languages = [code for code in _BY_LANGUAGE if code in languages] or [ENGLISH.code]
    examples = []
    for language in offered_languages:
        for example in _BY_LANGUAGE[language]:
            examples.append({"language": language, "dataset": None, **example._asdict()})
    # Two models may come from one dataset, whose examples are still offered once.
    for dataset in dict.fromkeys(datasets):
        for example in _BY_DATASET.get(dataset, []):
            language = DATASETS[dataset].language
            examples.append({"language": language, "dataset": dataset, **example._asdict()})
    return examples
