"""All that differs by language. Elsewhere a language travels as its code."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from .invisible import visible

_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_LETTERS = re.compile(r"[^\W\d_]+")
_COMMON_ENGLISH = frozenset(
    ["the", "and", "you", "your", "are", "that", "this", "with", "have", "what", "they", "of", "it"]
)
_COMMON_ENGLISH_SHARE = 0.03
# Of all the letters. Turkish prose has several times this share.
_DOTLESS_I_SHARE = 0.01
_SAMPLED_TEXTS = 2000
_SAMPLED_CHARS = 500


@dataclass(frozen=True)
class Language:
    """How one language is read. The defaults suit any that parts its words with spaces.

    Only Chinese is not `is_spaced`: jieba finds its words, and terms are matched on its characters.
    `has_dotless_i` says that the small letter of I is ı.
    `inflect` gives the other forms of a term in a word list, such as its plural.
    A cue is a small group of words or characters, with "|" between them, whose total the recipe
    `best` counts. `lexicons` and `audit_suite` are the titles of the language's standard word lists
    and of its HateCheck suite. `before_names` and `after_names` are words that `best-blind` ignores
    together with the name of a group, as in "an Asian person".
    """

    code: str
    name: str
    aliases: tuple[str, ...] = ()
    is_spaced: bool = True
    has_dotless_i: bool = False
    char_ngrams: tuple[int, int] = (2, 5)
    inflect: Callable[[str], Iterable[str]] = lambda term: ()
    word_cues: tuple[str, ...] = ()
    char_cues: tuple[str, ...] = ()
    lexicons: tuple[str, ...] = ()
    audit_suite: str | None = None
    before_names: tuple[str, ...] = ()
    after_names: tuple[str, ...] = ()

    @property
    def has_own_settings(self) -> bool:
        """Whether `best` was designed for this very language. All the others share one design."""
        return self.code in (ENGLISH.code, CHINESE.code)


def _inflect_english(term: str) -> Iterator[str]:
    """Guess a word's forms in -s, -ed and -ing. A wrong guess is harmless, as no text holds it."""
    if not term.isalpha() or len(term) <= 3:
        return
    stem = term.removesuffix("e")
    yield from (f"{term}s", f"{stem}ed", f"{stem}ing")
    if term.endswith("y"):
        yield f"{term[:-1]}ies"
    elif term.endswith(("s", "x", "ch", "sh")):
        yield f"{term}es"


ENGLISH = Language(
    "en",
    "English",
    aliases=("eng",),
    inflect=_inflect_english,
    word_cues=(
        "you|your|you're|youre|yourself|u|ur",
        "he|she|him|her|his|he's|she's|himself|herself",
        "they|them|their|they're|themselves|these|those|all|people",
        "i|me|my|i'm|i've",
        "it|it's|this|that|that's",
        "we|us|our",
    ),
    # Plurals, stars and mentions. Spaces pad every word, so they count the text's length.
    char_cues=("|".join(f"{letter}s " for letter in "bcdefgklmnprtwy"), "*", "@", " "),
    lexicons=("abusive words, base", "abusive words, expanded", "profanity"),
    audit_suite="HateCheck",
    before_names=("a", "an", "north", "south", "east", "west", "southeast", "eastern", "latin"),
    after_names=(
        "people",
        "peoples",
        "person",
        "persons",
        "folk",
        "folks",
        "community",
        "communities",
    ),
)
CHINESE = Language(
    "zh",
    "Chinese",
    aliases=("mandarin", "zho", "chi", "cmn"),
    is_spaced=False,
    char_ngrams=(1, 3),
    char_cues=("你|您", "他|她", "们", "我"),
    lexicons=("SexHateLex",),
    audit_suite="Mandarin HateCheck",
    after_names=(
        "人",
        "们",
        "們",
        "族",
        "裔",
        "籍",
        "者",
        "徒",
        "人士",
        "人员",
        "人群",
        "群体",
        "患者",
    ),
)
TURKISH = Language("tr", "Turkish", aliases=("tur",), has_dotless_i=True)
AZERBAIJANI = Language("az", "Azerbaijani", aliases=("aze",), has_dotless_i=True)
UNKNOWN = Language("und", "neither English nor Chinese")
_BY_NAME = {
    name: language
    for language in (ENGLISH, CHINESE, TURKISH, AZERBAIJANI, UNKNOWN)
    for name in (language.code, language.name.lower(), *language.aliases)
}


def get_language(name: str) -> Language:
    """Look up "zh", "zh-CN", "Chinese" and the like. Any other code gets the defaults."""
    code = re.split("[-_]", name.strip().lower())[0]
    return _BY_NAME.get(code) or Language(code, code)


def detect_language(texts: Sequence[str]) -> Language:
    """Tell the languages that are read in a way of their own from all the others."""
    step = len(texts) // _SAMPLED_TEXTS + 1
    sample = visible(" ".join(text[:_SAMPLED_CHARS] for text in texts[::step]))
    words = _LETTERS.findall(sample.lower())
    n_han = len(_HAN.findall(sample))
    n_other_words = sum(not _HAN.search(word) for word in words)
    # Japanese has Chinese characters too, but mixes them with kana.
    has_little_kana = len(_KANA.findall(sample)) < n_han / 4
    if n_han > n_other_words and has_little_kana:
        return CHINESE
    n_common = sum(word in _COMMON_ENGLISH for word in words)
    if n_common > _COMMON_ENGLISH_SHARE * len(words):
        return ENGLISH
    n_turkish_i = sample.count("ı") + sample.count("İ")
    if n_turkish_i > _DOTLESS_I_SHARE * sum(map(len, words)):
        # Azerbaijani is full of a letter that Turkish lacks.
        return AZERBAIJANI if sample.lower().count("ə") > n_turkish_i / 2 else TURKISH
    return UNKNOWN


def han_positions(text: str) -> list[int]:
    """Return where the Chinese characters stand."""
    return [match.start() for match in _HAN.finditer(text)]
