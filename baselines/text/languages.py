"""The settings of each language, and detecting the language of a table."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any

from ..basics.errors import InputError, listed
from .contacts import prose
from .scripts import visible

_OTHERS = (
    "ar Arabic,bn Bengali,cs Czech,da Danish,de German,el Greek,es Spanish,fa Persian,fi Finnish,"
    "fr French,he Hebrew,hi Hindi,hu Hungarian,id Indonesian,it Italian,ja Japanese,ko Korean,"
    "mr Marathi,nl Dutch,pl Polish,pt Portuguese,ro Romanian,ru Russian,sv Swedish,ta Tamil,"
    "th Thai,uk Ukrainian,ur Urdu,vi Vietnamese"
)

_SAMPLED_TEXTS = (80, 600)
_SAMPLED_CHARS = 300
_SECOND_LANGUAGE_SHARE = 0.1
# In log-likelihood. A short text often fits a neighbouring language a little better than its own.
_CLEARLY_LIKELIER = 8
# Languages that the library tells apart, but that are written and read as one.
_WRITTEN_AS = {"yue": "zh", "wuu": "zh", "pcm": "en"}
_NO_LANGUAGE = "zxx"
_WITH_OWN_RULES = ("english", "chinese", "mandarin", "turkish", "azerbaijani")


@dataclass(frozen=True)
class Language:
    """How one language is read. The defaults suit any language that puts spaces between words.

    - `is_spaced` is False only for Chinese, where jieba finds the words, and lexicon terms are
      matched on characters.
    - `has_dotless_i` is True if the lower case of I is ı, as in Turkish.
    - `has_two_scripts` is True if there are traditional and simplified characters.
    - `inflect` returns the other forms of a lexicon term, such as its plural.
    - `word_cues` and `char_cues` are small groups of words or characters, such as "we|us|our". The
      recipe `best` counts each group's hits as one feature.
    - `lexicons` holds the titles of the language's standard word lists.
    - `audit_suite` is the title of the language's HateCheck suite.
    - `before_names` and `after_names` are words that `best-blind` ignores together with the name of
      a group, such as "an" and "person" in "an Asian person".
    """

    code: str
    name: str
    aliases: tuple[str, ...] = ()
    is_spaced: bool = True
    has_dotless_i: bool = False
    has_two_scripts: bool = False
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
    if not term.isalpha() or term[-1] > "\u024f" or len(term) <= 3:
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
    has_two_scripts=True,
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
    for language in (
        ENGLISH,
        CHINESE,
        TURKISH,
        AZERBAIJANI,
        UNKNOWN,
        *(Language(entry[:2], entry[3:]) for entry in _OTHERS.split(",")),
    )
    for name in (language.code, language.name.lower(), *language.aliases)
}


def get_language(name: str) -> Language:
    """Look up "zh", "zh-CN", "Chinese" and the like, or a mix such as "en+zh".

    Any other code gets the defaults.
    """
    if not isinstance(name, str):
        raise InputError(f"a language is a code such as 'en', not {name!r}")
    if "+" in name:
        return _mixed(*map(get_language, name.split("+")))
    code = re.split("[-_]", name.strip().lower())[0]
    return _BY_NAME.get(code) or Language(code, code)


def named_language(name: str) -> Language:
    """Look up a language that a user named. Raise an error if the name looks misspelt."""
    language = get_language(name)
    for code in set(language.code.split("+")).difference(_BY_NAME):
        is_misspelt = get_close_matches(code, _WITH_OWN_RULES, cutoff=0.8)
        if is_misspelt or not (code.isascii() and code.isalpha()):
            raise InputError(f"there is no language {name!r}; give a code, such as en, zh or de")
    return language


def _mixed(*languages: Language) -> Language:
    """Return the settings for a mix of languages: the general ones, with all their word lists."""
    parts = sorted(set(languages), key=lambda language: language.code)
    if len(parts) == 1:
        return parts[0]
    return Language(
        "+".join(part.code for part in parts),
        listed(part.name for part in parts),
        has_two_scripts=CHINESE in parts,
        inflect=_inflect_english if ENGLISH in parts else UNKNOWN.inflect,
        lexicons=tuple(title for part in parts for title in part.lexicons),
        before_names=tuple(word for part in parts for word in part.before_names),
        after_names=tuple(word for part in parts for word in part.after_names),
    )


def detect_language(texts: Sequence[str]) -> Language:
    """Return the commonest language, with any other that holds over a tenth of the rows."""
    # Sorted, so that the order of the rows cannot change the answer.
    in_order = sorted(texts)
    # A small sample settles most tables, since it shows no other language at all.
    for n_sampled in _SAMPLED_TEXTS:
        main, share_of_other = _languages_in(in_order[:: len(texts) // n_sampled + 1])
        if not share_of_other and main != UNKNOWN.code:
            break
    others = [code for code, share in share_of_other.items() if share > _SECOND_LANGUAGE_SHARE]
    return get_language("+".join([main, *others]))


def _languages_in(texts: Sequence[str]) -> tuple[str, dict[str, float]]:
    """Return the commonest language, and for each other one the share of texts clearly in it."""
    fits = [fit for text in texts if (fit := _log_likelihoods(text[:_SAMPLED_CHARS]))]
    if not fits:
        return UNKNOWN.code, {}
    likeliest = [max(fit, key=fit.__getitem__) for fit in fits]
    [(main, _)] = Counter(likeliest).most_common(1)
    clear = Counter(
        code
        for code, fit in zip(likeliest, fits, strict=True)
        if fit[code] - fit[main] > _CLEARLY_LIKELIER
    )
    return main, {code: n_texts / len(fits) for code, n_texts in clear.items()}


def evidence_against(language: Language, text: str) -> float:
    """Return the log-likelihood of a text's likeliest language minus that of `language`.

    Longer texts give larger values. The result is 0 if `language` fits best, and NaN if the text
    gives no clue or the detector does not know `language`.
    """
    fits = _log_likelihoods(text)
    own = [fits[code] for code in language.code.split("+") if code in fits]
    return max(fits.values()) - max(own) if own else math.nan


def _log_likelihoods(text: str) -> dict[str, float]:
    """Return how well a text fits each language, or nothing if it gives no clue."""
    words = prose(visible(text)).lower()
    if not any(map(str.isalpha, words)):
        return {}
    fits: dict[str, float] = {}
    for code, log_likelihood in _identifier().rank(words):
        if code != _NO_LANGUAGE:
            fits.setdefault(_WRITTEN_AS.get(code, code), log_likelihood)
    # A text with none of the library's features fits every language equally.
    return fits if len(set(fits.values())) > 1 else {}


@cache
def _identifier() -> Any:
    """Load the language detector of the py3langid library, as a copy for this package alone.

    The library also has a global detector, but other code may have limited that to a few languages.
    """
    # Imported here, since it takes half a second and 90 MB to load.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
