"""Mild, model-written texts to start from, each under what it is meant to show."""

from collections.abc import Collection

from .._text.languages import CHINESE, ENGLISH

_EXAMPLES = {
    ENGLISH.code: {
        "At a person": "@USER what a silly take, you fool",
        "Friendly": "Thanks for the lovely talk, see you next week 😊",
        "At a group": "Those people are all liars and hypocrites",
        "No target": "Oh crap, I missed my bus",
        "Negation": "You are not stupid, and you never were",
    },
    CHINESE.code: {
        "友好 friendly": "今天天气真好，我们一起去公园散步吧",
        "刻板印象 stereotype": "女人就应该在家做饭带孩子",
        "贬称 name-calling": "她说话这么凶，像个泼妇",
        "反驳 rebuttal": "谁说女人就应该在家带孩子？这是偏见",
    },
}


def examples_for(languages: Collection[str]) -> list[dict[str, str]]:
    """Return the examples in these languages, or else the English ones."""
    return [
        {"language": language, "title": title, "text": text}
        for language in [known for known in _EXAMPLES if known in languages] or [ENGLISH.code]
        for title, text in _EXAMPLES[language].items()
    ]
