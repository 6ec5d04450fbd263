"""The other downloads: the standard lexicons, and the HateCheck test suites for the audit."""

import pandas as pd

from ..basics.errors import InputError
from ..basics.types import Lexicon
from ..tables.citations import Citation
from ..tables.table_file import TableFile
from ..tables.word_lists import read_word_list
from ..text.languages import get_language
from .fetch import DataFolder, RemoteFile, on_github
from .known import SWSR, SWSR_REPOSITORY, read_strings

_ABUSIVE_WORDS = (
    "uds-lsv/lexicon-of-abusive-words/0a38d2c6df975c98191ad2faecbacca3f4a19e09/Lexicons"
)

STANDARD_FILES = {
    "abusive words, base": on_github(
        "lexicons/baseLexicon.txt",
        "0c28d6d128e18c4183bb4ebae4cc53dfbf3771fbecfd36243e8a8c7c59e7f8c6",
        _ABUSIVE_WORDS,
    ),
    "abusive words, expanded": on_github(
        "lexicons/expandedLexicon.txt",
        "52ce917a4cdc915f3e52fab5d1a2b393579b83906b85f3a3e3965b84cabe71ba",
        _ABUSIVE_WORDS,
    ),
    "profanity": on_github(
        "lexicons/profanity_en.csv",
        "ca4ff7d713a8e6f6ec2616f489cd09f6fb96b8b3af404a207783be58a91f3ede",
        "surge-ai/profanity/77dabf36454fd9b0f85c777c2808d416bc41f797",
    ),
    "SexHateLex": on_github(
        "swsr/SexHateLex.txt",
        "76fa048b699c3b4f0c35a307fc2bddf4364385a839effc4186937eddaa8312c3",
        f"{SWSR_REPOSITORY}/SexHateLex",
    ),
}
_WIEGAND = Citation(
    ("Wiegand, Michael", "Ruppenhofer, Josef", "Schmidt, Anna", "Greenberg, Clayton"),
    2018,
    "Inducing a Lexicon of Abusive Words – A Feature-Based Approach",
    "NAACL",
)
CITATIONS = {
    "abusive words, base": _WIEGAND,
    "abusive words, expanded": _WIEGAND,
    "profanity": Citation(
        ("{Surge AI}",), title="Profanity list, https://github.com/surge-ai/profanity"
    ),
    "SexHateLex": SWSR.citation,
}

_SUITES = {
    "HateCheck": on_github(
        "hatecheck/test_suite_cases.csv",
        "1ecdd9d3289e25a31005b51da88f8467607caf1d66ddcc8227a104e0eb7f84b3",
        "paul-rottger/hatecheck-data/d84302298ceeb34f4b0dde2d8a1f4932c2caa612",
    ),
    "Mandarin HateCheck": on_github(
        "hatecheck/hatecheck_cases_final_mandarin.csv",
        "d094336d73fb3b2817a04cac226687fcf91cb914deccd4d4096a85cf4a147414",
        "rewire-online/multilingual-hatecheck/a03f2caf2023a402d85064bda243e46d280408f0"
        "/MHC%20Final%20Cases",
    ),
}
_SUITE_COLUMNS = {"functionality": "test", "test_case": "text", "target_ident": "group"}


def standard_files(language: str) -> dict[str, RemoteFile]:
    """Return the file of each standard word list of a language. Most languages have none."""
    return {name: STANDARD_FILES[name] for name in get_language(language).lexicons}


def standard_lexicon(language: str, store: DataFolder) -> Lexicon:
    """Read the standard word lists of a language."""
    files = standard_files(language)
    return {name: read_word_list(TableFile(str(store.get(file)))) for name, file in files.items()}


def load_suite(language: str, store: DataFolder) -> tuple[str, pd.DataFrame]:
    """Return the title and the cases of the language's HateCheck suite.

    The cases have the columns test, text, group and is_hateful.
    """
    title = get_language(language).audit_suite
    if title is None:
        raise InputError(
            f"the audit has tests for English and Chinese, and this model's language is "
            f"{language!r}; if it is one of those, train it again with --language en or zh"
        )
    table = read_strings(store.get(_SUITES[title]))
    cases = table[list(_SUITE_COLUMNS)].rename(columns=_SUITE_COLUMNS)
    cases["is_hateful"] = table["label_gold"] == "hateful"
    if store.sample:
        title = f"A stand-in for {title}"
    return title, cases
